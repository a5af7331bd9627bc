"""As a stranger meets it: installed outside the checkout, with no extras, on any kind of laptop."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
NEWEST = ROOT / ".venv/python313/bin/python"

NOT_ON_WINDOWS = """
import os, sys
for name in ("fcntl", "termios", "pty", "tty", "grp", "pwd", "resource"):
    sys.modules[name] = None
for name in ("fork", "killpg", "setsid", "getuid", "geteuid", "symlink", "mkfifo"):
    delattr(os, name)
"""
WORK = """
import spine_lab as sl
from spine_lab.cli import run

assert sl.trial("P-HY1").healthy and run(["demo"]) == 0
pressed = {"kind": "latched", "target": "spot_1 estop"}
mission = sl.Mission("Go to the quad.", sl.FieldTwin(robots=["spot"], faults=[pressed])).run()
assert mission.answer.outcome == "done" and sl.Lab(1).capture("servo")
"""
OWN_CODE = """
import spine_lab as sl

class Tripped(sl.Fault):
    def inject(self, stage):
        stage.world.update(self.target, powered=False)
    def mend(self, stage):
        stage.world.update(self.target, powered=True)

class Echo:
    def __call__(self, briefing):
        return briefing.built_in.proposal

scenario = sl.Scenario("own", "rover", [Tripped("tripped", "radio", domain="hardware")])
trials = sl.Study(scenarios=[scenario], agents=[Echo()], trials=2).run("my study", workers=2).trials
assert trials.success.all(), trials.error
"""


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]
    return done.stdout


def test_twins_use_nothing_that_windows_lacks_and_name_their_encodings(tmp_path):
    """Libraries choose by sys.platform, so they are loaded before anything is taken away."""
    libraries = (
        "import click, cvxpy, filelock, IPython, ipywidgets, loky, mujoco, psutil, tqdm.auto"
    )
    strict = "import warnings; warnings.filterwarnings('error', '', EncodingWarning, 'spine_lab')"
    code = "\n".join([libraries, strict, NOT_ON_WINDOWS, WORK])
    assert "Closed" in run(sys.executable, "-X", "warn_default_encoding", "-c", code, cwd=tmp_path)


def test_spawned_workers_take_a_notebooks_classes_in_a_folder_with_spaces(tmp_path):
    import nbformat
    from nbclient import NotebookClient

    (folder := tmp_path / "my cöurse").mkdir()
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(OWN_CODE)])
    NotebookClient(notebook, resources={"metadata": {"path": folder}}).execute()
    assert (folder / "my study/trials.jsonl").read_text().count('"scored"') == 2


@pytest.mark.install
@pytest.mark.parametrize("version", ["3.11", "3.13"])
@pytest.mark.parametrize("platform", ["windows", "aarch64-apple-darwin", "x86_64-apple-darwin"])
def test_every_dependency_has_a_wheel(platform, version):
    command = [sys.executable, "-m", "uv", "pip", "compile", ROOT / "pyproject.toml"]
    target = [
        "--python-platform",
        platform,
        "--python-version",
        version,
        "--python",
        sys.executable,
    ]
    assert re.search(r"(?m)^mujoco(-core)?==", run(*command, *target, "--only-binary", ":all:"))


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """Return a new repository of the tree as it stands, committed or not."""
    folder = tmp_path_factory.mktemp("repository")
    shutil.copytree(
        ROOT, folder, ignore=shutil.ignore_patterns(".git", ".venv"), dirs_exist_ok=True
    )
    author = "-c", "user.name=test", "-c", "user.email=test@example.invalid"
    for words in (["init"], ["add", "."], [*author, "commit", "-m", "All"]):
        run("git", *words, cwd=folder)
    return folder


@pytest.mark.install
@pytest.mark.parametrize("source", ["wheel", "git"])
@pytest.mark.parametrize("python", [Path(sys.executable), NEWEST], ids=["this", "3.13"])
def test_it_works_outside_the_checkout(python, source, repository, tmp_path):
    if not python.exists():
        pytest.skip("run: micromamba create -p .venv/python313 -c conda-forge python=3.13")
    package = f"git+{repository.as_uri()}"
    if source == "wheel":
        run(sys.executable, "-m", "pip", "wheel", "--no-deps", "-w", tmp_path, repository)
        package = next(tmp_path.glob("*.whl"))
    home = tmp_path / "my home"
    run(python, "-m", "venv", home)
    run(sys.executable, "-m", "uv", "pip", "install", "--python", home / "bin/python", package)
    inside = {"cwd": home, "env": os.environ | {"PYTHONPATH": "", "PYTHONIOENCODING": "ascii"}}
    assert "the twin is healthy" in run(home / "bin/spine-lab", "demo", **inside)
    copied = json.loads(run(home / "bin/spine-lab", "notebooks", "--no-open", "--json", **inside))
    assert len(copied["copied"]) == len(list((ROOT / "notebooks").glob("**/[0-9l]*.ipynb")))
    for lab in (1, 5):
        code = (ROOT / f"solutions/lab{lab}.py").read_text("utf-8")
        code += f"import spine_lab; print(spine_lab.Lab({lab}).check_all(globals()).score)"
        assert float(run(home / "bin/python", "-c", code, **inside)) == 5
    (home / "dataset/meta").mkdir(parents=True)
    (home / "dataset/meta/info.json").write_text("{}")
    for needs_an_extra in ("trial D-HW1 --physics pybullet", "recording check dataset"):
        command = [home / "bin/spine-lab", *needs_an_extra.split()]
        refusal = subprocess.run(command, capture_output=True, text=True, check=False, **inside)
        assert (refusal.returncode, "pip install" in refusal.stderr) == (2, True)
    shutil.rmtree(home)
