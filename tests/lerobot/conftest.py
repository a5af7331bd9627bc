"""Real LeRobot, in environments of its own that `make lerobot` installs."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

ENVIRONMENTS = Path(__file__).parents[2] / ".venv" / "lerobot"
UNPRIVILEGED_AND_OFFLINE = [
    *("unshare", "--net", "setpriv", "--bounding-set=-all", "--inh-caps=-all", "--no-new-privs")
]
WEBCAM = "{front: {type: opencv, index_or_path: 0, width: 640, height: 480, fps: 30}}"


class LateTwin(Exception):
    """A test failed after its twin had answered late. LeRobot ends at one such reply."""


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    try:
        return (yield)
    except Exception as failure:
        if "bench" in item.funcargs:
            said = item.funcargs["capfd"].readouterr().err
            if "ms late" in said:
                raise LateTwin(said) from failure
            sys.stderr.write(said)
        raise


def pytest_itemcollected(item):
    """Run a test once more after a LateTwin, and after no other failure."""
    if "bench" in item.fixturenames:
        item.add_marker(pytest.mark.flaky(reruns=1, only_rerun="LateTwin"))


class Bench:
    """A served twin, and a user's terminal with one version of LeRobot on its PATH."""

    def __init__(self, twin, endpoints, version, watch_briefly):
        self._watch_briefly = watch_briefly
        self.twin, self.ports, self.home = twin, endpoints, twin.folder.parent
        self.calibration = twin.folder / "workspace/calibration"
        self.variables = {
            "PATH": f"{ENVIRONMENTS / version / 'bin'}:/usr/bin:/bin",
            "HOME": str(self.home),
            "HF_HUB_OFFLINE": "1",
            "HF_LEROBOT_CALIBRATION": str(self.calibration),
        }

    def command(self, arms="so101", program="lerobot-teleoperate", **changes):
        """Return a command as a user types it. In a change, `__` stands for a dot."""
        flags = {
            "robot.type": f"{arms}_follower",
            "robot.port": self.ports["follower"],
            "robot.id": "follower",
            "robot.cameras": WEBCAM,
            "teleop.type": f"{arms}_leader",
            "teleop.port": self.ports["leader"],
            "teleop.id": "leader",
        } | {name.replace("__", "."): value for name, value in changes.items()}
        lines = [f"--{name}={shlex.quote(str(value))}" for name, value in flags.items()]
        return " \\\n    ".join([program, *lines])

    def start(self, command, **options):
        """Start a command with no privilege and no network. It sees the twin's webcams."""
        return subprocess.Popen(
            [*UNPRIVILEGED_AND_OFFLINE, "bash", "-c", f"exec env --default-signal=INT {command}"],
            env=self.variables
            | {"PYTHONPATH": str(self.twin.folder / ".twin/opencv"), "PYTHONUNBUFFERED": "1"},
            cwd=self.home,
            text=True,
            **{"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
            | options,
        )

    def spine_lab(self, *words):
        done = subprocess.run(
            [
                *UNPRIVILEGED_AND_OFFLINE,
                sys.executable,
                "-m",
                "spine_lab",
                *map(str, words),
                "--json",
            ],
            env=self.variables,
            cwd=self.home,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=600,
        )
        assert done.returncode in (0, 1), done.stdout + done.stderr
        return json.loads(done.stdout)

    def new_rig(self, command, is_watched_in_full=False):
        made = self.spine_lab("rig", "new", "rig", "--command", command, "--twin", self.twin.folder)
        if not is_watched_in_full:
            self._watch_briefly(self.home / "rig")
        return made


@pytest.fixture
def bench(capfd, make_twin, serve, watch_briefly):
    def open_bench(version, rig="so101_pair"):
        if not (ENVIRONMENTS / version / "bin/lerobot-teleoperate").exists():
            pytest.skip("needs `make lerobot`")
        if os.geteuid() != 0:
            pytest.skip("needs root, to make a network namespace")
        twin = make_twin(rig)
        return Bench(twin, serve(twin), version, watch_briefly)

    return open_bench
