"""Real models on scikit-image's photographs, with no network once the weights are on disk."""

import json
import math
import subprocess
from pathlib import Path

import pytest

pytestmark = pytest.mark.system

TRUTH = {
    "person": (10 + (190 - 256) / 600 * 4, 24),
    "cup": (10 + (292 - 300) / 600 * 1.5, 21.5),
    "motorcycle": (10.19, 22.39),  # Its engine: the measured depth around pixel (390, 300).
}


@pytest.fixture
def run(perception_python):
    script = Path(__file__).with_name("real_models.py")
    return lambda *words: json.loads(subprocess.check_output([*perception_python, script, *words]))


def test_objects_in_photographs_are_put_on_the_map_within_30_cm(run):
    found = run("photographs")
    for label, truth in TRUTH.items():
        best = max(found[label]["tracks"], key=lambda track: track["confidence"])
        error = math.dist((best["x"], best["y"]), truth)
        print(f"{label}: {error:.2f} m off")
        assert (best["label"], error < 0.3) == (label, True)
        assert [box["label"] for box in found[label]["boxes"] if box["confidence"] > 0.6] == [label]


def test_a_small_local_model_answers_about_what_is_there(run):
    motorcycle, boat = run("questions", "motorcycle", "boat")
    assert ("red" in motorcycle.lower(), boat) == (True, None)
