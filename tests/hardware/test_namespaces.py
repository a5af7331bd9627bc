"""The debugger on LinuxHost, with real processes, a veth for a cable, and factory addresses."""

import subprocess

import pytest

import spine_lab as sl

pytestmark = pytest.mark.system


def causes(case):
    return sorted(cause for cause, _ in case.history.fixes())


@pytest.mark.parametrize("scenario", ["D-HY2", "D-SW1", "D-HW1", "D-HW3", "P-HW1"])
def test_it_reaches_the_same_causes_as_in_process(
    namespaces, spine_lab_in, serve, make_twin, watch_briefly, scenario
):
    computer, robot = namespaces
    twin = make_twin(scenario=scenario)
    watch_briefly(twin.folder)
    serve(twin, *["--cable", "lan1"] * scenario.startswith("D"), inside=robot)
    status = spine_lab_in(computer, "debug", "auto", twin.folder)
    assert (status["blockers"], status["closed"]) == ([], True)
    assert twin.healthy
    in_process = sl.Case(make_twin(scenario=scenario, name="in process"))
    in_process.auto()
    assert causes(sl.Case(twin)) == causes(in_process)
    left_behind = subprocess.check_output(["ip", "netns", "pids", computer[-1]])
    assert left_behind == b""
