"""Draws the pictures of twins.md and faults.md: `python docs/pictures/rigs.py`."""

import contextlib
import io
import re
import tempfile
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import PIL.Image

from spine_lab.sim.physics.bodies import Bodies
from spine_lab.sim.physics.model import Viewpoint
from spine_lab.sim.rig import load_rig

DOCS = Path(__file__).resolve().parents[1]


def run_example(page: str, index: int = 0) -> dict[str, Any]:
    """Run one of a page's examples in an empty folder, and return its variables."""
    examples = re.findall(r"(?s)```python\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"))
    variables: dict[str, Any] = {}
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        exec(examples[index], variables)
    return variables


def save(name: str) -> None:
    """Write the current figure with a palette, which keeps the file small."""
    buffer = io.BytesIO()
    plt.savefig(buffer, dpi=110, bbox_inches="tight")
    plt.close()
    PIL.Image.open(buffer).convert("RGB").quantize(255).save(DOCS / "images" / name, optimize=True)


def twins() -> None:
    """Draw the followers of three shipped rigs, at rest."""
    views = {
        "so101_pair": ([0.55, -0.55, 0.42], [0.2, 0, 0.1]),
        "piper": ([1.15, -0.85, 0.85], [0.2, 0, 0.12]),
        "xtrainer": ([1.7, -1.2, 1.2], [0.2, 0, 0.2]),
    }
    _, panels = plt.subplots(1, 3, figsize=(9, 2.6), layout="constrained")
    for panel, (rig, (at, toward)) in zip(panels, views.items(), strict=True):
        bodies = Bodies(load_rig(rig).scene, "mujoco")
        panel.imshow(bodies.render(Viewpoint(at=at, toward=toward, up=(0, 0, 1)), 560, 420, 0.8))
        panel.set_title(rig, family="monospace")
        panel.axis("off")
    save("twins.png")


def backlash() -> None:
    """Plot one joint of the recording that the example makes."""
    (track,) = run_example("faults.md")["trace"].tracks.values()
    _, axes = plt.subplots(figsize=(7, 2.6))
    axes.plot(track.times, track.commanded[:, 0], label="commanded")
    axes.plot(track.times, track.measured[:, 0], label="measured")
    axes.set(xlabel="Simulated time (s)", ylabel=f"{track.joints[0]} (rad)")
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, frameon=False)
    axes.spines[["top", "right"]].set_visible(False)
    save("backlash.png")


if __name__ == "__main__":
    twins()
    backlash()
