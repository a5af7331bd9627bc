import re

import pytest

import spine_lab as sl
from spine_lab.adapters import Command
from spine_lab.sim import truth
from spine_lab.sim.layout import HOME
from spine_lab.sim.rig import rig_names

ONE_OF_EACH_KIND = {(rig, f.kind): f for rig in rig_names() for f in sl.catalogue(rig)}


def condition_of(stage):
    """Return all that a twin's health depends on: its world, its workspace and its user's files."""
    world = stage.world.snapshot().model_dump(exclude={"draws"})
    for part in world["parts"].values():
        del part["disconnects"]
        if not part["gap_s"]:
            del part["period_s"], part["phase_s"]
    folders = stage.folder / "workspace", stage.folder / HOME
    files = (path for folder in folders for path in sorted(folder.rglob("*")) if path.is_file())
    return repr(world), *((path.relative_to(stage.folder), path.read_bytes()) for path in files)


@pytest.fixture(scope="session")
def found_healthy():
    return set()


@pytest.mark.parametrize(("rig", "kind"), ONE_OF_EACH_KIND)
def test_a_fault_makes_the_twin_unhealthy_until_it_is_mended(make_twin, found_healthy, rig, kind):
    """Most mends leave one and the same twin, whose health is then tested only once."""
    fault = ONE_OF_EACH_KIND[rig, kind]
    twin = make_twin(rig, f"{fault.kind} {fault.target}")
    assert not twin.healthy
    with twin.stage() as stage:
        fault.mend(stage)
        if (condition := condition_of(stage)) not in found_healthy:
            assert truth.complaints(stage) == []
            found_healthy.add(condition)


@pytest.mark.parametrize(
    ("fault", "text"),
    [
        ("latched estop", "192.168.5.1: error!"),
        ("unplugged control_cable", "timed out"),
        ("unplugged left_gripper_wire", "Failed to set torque mode for Feetech with ID 21"),
        ("unpowered left_leader", "Failed to set torque mode for Dynamixel with ID 1"),
        ("frozen top_camera", "Error: please check the top camera!"),
        ("usb2_link top_camera_cable", "Couldn't resolve requests"),
    ],
)
def test_the_stack_fails_in_the_vendors_words(make_twin, fault, text):
    with make_twin("xtrainer", fault).stage() as stage:
        processes = []
        for script in ("experiments/launch_nodes.py", "experiments/run_control.py"):
            processes.append(stage.host.start(Command(("python", script), ("setup.env",))))
            stage.host.sleep(6)
        assert text in "".join(process.output() for process in processes)


def test_a_twins_folder_names_neither_its_scenario_nor_its_faults(make_twin):
    twin = make_twin(scenario="D-HY2")
    texts = [path.read_text() for path in twin.folder.rglob("*") if path.is_file()]
    assert not any(re.search("D-HY2|wrong_subnet", text) for text in texts)
    assert "unplugged" not in (twin.folder / ".twin/world.json").read_text()


def test_seeds_vary_serials_ports_and_wrong_values(make_twin):
    twins = [make_twin(scenario="D-HY2", seed=seed, name=str(seed)) for seed in range(3)]
    assert len({twin.state.parts["top_camera"].serial for twin in twins}) == 3
    assert len({twin.state.parts["left_leader_adapter"].node for twin in twins}) > 1
    launchers = {(t.folder / "workspace/experiments/launch_nodes.py").read_text() for t in twins}
    assert len(launchers) > 1


@pytest.mark.parametrize(
    ("pattern", "replacement", "complaint"),
    [
        (r"left = (\d+)\nright = (\d+)", r"left = \2\nright = \1", "left.ppm does not show"),
        (r"joint_signs = 1, 1", "joint_signs = 1, -1", "the left follower does not follow"),
        (r"pos = 2048, 3055", "pos = 3055, 2048", "the left follower does not follow"),
    ],
)
def test_the_truth_sees_what_runs_but_is_wrong(make_twin, rewrite, pattern, replacement, complaint):
    twin = make_twin()
    rewrite(twin, "dobot_settings.ini", pattern, replacement)
    before = twin.state
    assert complaint in " ".join(twin.complaints())
    assert twin.state == before
