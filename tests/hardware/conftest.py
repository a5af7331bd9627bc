import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

collect_ignore_glob = [] if sys.platform == "linux" else ["*"]


@pytest.fixture
def python_38():
    """Return a conda environment with the Python of ROS Noetic."""
    prefix = Path(__file__).parents[2] / ".venv/python38"
    if not prefix.is_dir():
        pytest.skip("run: micromamba create -p .venv/python38 -c conda-forge python=3.8 pyyaml")
    return str(prefix)


def ip(line):
    subprocess.run(["ip", *line.split()], check=True, capture_output=True)


@pytest.fixture
def namespaces():
    """Make one namespace for the computer and one for the robot, joined to nothing else."""
    computer, robot = names = [f"spine-lab-{os.getpid()}-{role}" for role in ("computer", "robot")]
    try:
        ip(f"netns add {computer}")
    except (OSError, subprocess.CalledProcessError):
        pytest.skip("making a network namespace needs iproute2 and root")
    try:
        ip(f"netns add {robot}")
        ip(f"-n {computer} link add enp3s0 type veth peer name lan1 netns {robot}")
        ip(f"-n {computer} address add 192.168.5.10/24 dev enp3s0")
        ip(f"-n {computer} link set enp3s0 up")
        ip(f"-n {computer} link set lo up")
        yield [("ip", "netns", "exec", name) for name in names]
    finally:
        for name in names:
            subprocess.run(["ip", "netns", "delete", name], check=False)


@pytest.fixture
def spine_lab_in():
    """Run a command in a namespace, and return its JSON."""

    def run(namespace, *arguments):
        command = [*namespace, sys.executable, "-m", "spine_lab", *arguments, "--json"]
        return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)

    return run
