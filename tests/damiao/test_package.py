import os
import shutil
from pathlib import Path

import pytest

from spine_lab.engine.data import template_names

HERE = Path(__file__).parent
PYTEST = "-m", "pytest", "-q", "-p", "no:cacheprovider", HERE / "with_the_package.py"


def test_the_device_and_its_twin(python, tmp_path):
    assert " passed" in python(*PYTEST, "--basetemp", tmp_path)


def test_it_is_not_offered_as_a_template():
    assert "piper" in template_names() and "damiao" not in template_names()


@pytest.mark.install
def test_pip_installs_it_and_every_fault_is_repaired(python, spine_lab, rig, tmp_path, monkeypatch):
    source, site, twin = shutil.copytree(rig.parent, tmp_path / "a"), tmp_path / "b", tmp_path / "c"
    python("-m", "pip", "install", "--no-deps", "--target", site, source)
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(map(str, [HERE.parents[1], site])))
    spine_lab("twin", "new", twin, "--rig", rig)
    spine_lab("twin", "inject", twin, "duplicate_id", "follower")
    assert not spine_lab("check", twin)["ready"]
    assert spine_lab("debug", "auto", twin)["closed"]
    assert "1 passed" in python(*PYTEST, "--basetemp", tmp_path / "d", "-m", "install")
