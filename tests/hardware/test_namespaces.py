"""The debugger on LinuxHost, with real processes, a veth for a cable, and factory addresses."""

import json
import os
import subprocess
import sys

import pytest

import spine_lab as sl

pytestmark = pytest.mark.system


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


def causes(case):
    return sorted(cause for cause, _ in case.history.fixes())


@pytest.mark.parametrize("scenario", ["D-HY2", "D-SW1", "D-HW1", "D-HW3", "P-HW1"])
def test_it_reaches_the_same_causes_as_in_process(namespaces, serve, make_twin, scenario):
    computer, robot = namespaces
    twin = make_twin(scenario=scenario)
    serve(twin, *["--cable", "lan1"] * scenario.startswith("D"), inside=robot)
    command = [*computer, sys.executable, "-m", "spine_lab", "debug", "auto", twin.folder, "--json"]
    status = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)
    assert (status["blockers"], status["closed"]) == ([], True)
    assert twin.healthy
    in_process = sl.Case(make_twin(scenario=scenario, name="in process"))
    in_process.auto()
    assert causes(sl.Case(twin)) == causes(in_process)
    left_behind = subprocess.check_output(["ip", "netns", "pids", computer[-1]])
    assert left_behind == b""
