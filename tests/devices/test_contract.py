import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import spine_lab as sl
from spine_lab.devices.canopen import CanopenDrive
from spine_lab.devices.knowledge import mode
from spine_lab.devices.registry import device_kinds

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples/lift"
NO_START_POSE = ["slipped_encoder"]
"""A profile that was made from a command does not know what a leader reads at rest."""
RIGS = {
    "can": ("rover", []),
    "canopen": ("rover", []),
    "dobot": ("xtrainer", []),
    "dynamixel": ("koch", NO_START_POSE),
    "ethernet": ("rover", []),
    "feetech": ("so101_pair", NO_START_POSE),
    "opencv": ("so101_pair", []),
    "piper": ("piper", []),
    "realsense": ("rover", []),
}


WITHOUT_A_TWIN = {"ros2_base", "ros2_camera", "ros2_joints", "ros2_sensor"}
"""The tests in tests/ros run these on real rclpy."""


@pytest.mark.parametrize("driver", sorted(set(device_kinds()) - WITHOUT_A_TWIN))
def test_each_shipped_device_keeps_the_contract(driver):
    sl.device_contract(driver, *RIGS[driver])


def test_a_device_that_falls_short_is_told_how(monkeypatch):
    check, knowledge = CanopenDrive.check, CanopenDrive.KNOWLEDGE
    modes = {**knowledge.failure_modes, "rusty": mode("follows", 0.01, "is rusty")}
    monkeypatch.setattr(CanopenDrive, "KNOWLEDGE", knowledge._replace(failure_modes=modes))

    def misses_alarms(cls, context, parts):
        return (finding for finding in check(context, parts) if finding.aspect != "alarm")

    monkeypatch.setattr(CanopenDrive, "check", classmethod(misses_alarms))
    with pytest.raises(
        AssertionError, match=r"(?s)no step cures .* rusty.*drive_fault.* not repaired"
    ):
        sl.device_contract("canopen", "rover")


def run_with_the_lift(tmp_path, package, *arguments):
    """Run Python with the example's entry points, and with its code from the folder `package`."""
    project = tomllib.loads((EXAMPLE / "pyproject.toml").read_text())["project"]
    installed = tmp_path / "spine_lab_lift-0.1.0.dist-info"
    installed.mkdir()
    (installed / "METADATA").write_text(f"Name: {project['name']}\nVersion: 0.1.0\n")
    (installed / "entry_points.txt").write_text(
        "".join(
            f"[{group}]\n{name} = {target}\n"
            for group, entries in project["entry-points"].items()
            for name, target in entries.items()
        )
    )
    variables = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, [tmp_path, package, ROOT]))}
    command = [sys.executable, "-B", *arguments]
    return subprocess.run(command, env=variables, cwd=tmp_path, capture_output=True, text=True)


def test_a_package_outside_adds_a_device_by_its_entry_points_alone(tmp_path):
    code = f"""
import spine_lab as sl
sl.device_contract("lift", {str(EXAMPLE / "rig")!r})
print(*sorted({{fault.kind for fault in sl.catalogue({str(EXAMPLE / "rig")!r})}}))
"""
    ran = run_with_the_lift(tmp_path, EXAMPLE, "-c", code)
    kinds = set(ran.stdout.split())
    assert {"blocked", "unplugged", "unpowered", "packet_loss", "bus_off"} <= kinds, ran.stderr


def test_a_device_that_is_no_arm_camera_or_base_counts_in_its_twins_health(tmp_path):
    package = shutil.copytree(EXAMPLE, tmp_path / "package")
    twin = package / "spine_lab_lift/sim/lift.py"
    twin.write_text(
        twin.read_text().replace("(CanTwin, MobileBase):", "(CanTwin):\n    metres = 0")
    )
    program = package / "rig/workspace/raise_and_lower.py"  # It must outlive a silent bus.
    program.write_text(program.read_text().replace("bus.send(", "str("))
    code = f"""
import spine_lab as sl
rig = sl.Twin({str(package / "rig")!r})
for fault, cure in (("blocked", "service"), ("unpowered", "power_on")):
    rig.inject(fault, "lift")
    print(*rig.complaints())
    rig.do(cure, "lift")
print(rig.healthy)
"""
    ran = run_with_the_lift(tmp_path, package, "-c", code)
    expected = ["the lift: something is in its way", "the lift cannot be reached", "True"]
    assert ran.stdout.splitlines() == expected, ran.stderr


def test_a_plug_in_that_is_broken_or_absent_is_named_with_the_cure(tmp_path):
    code = "import sys; from spine_lab.cli import main; sys.exit(main())"
    new = "twin", "new", "my-lift", "--rig", str(EXAMPLE / "rig")
    ran = run_with_the_lift(tmp_path, tmp_path / "gone", "-c", code, *new)
    assert "No module named 'spine_lab_lift'; repair or uninstall the package" in ran.stderr
    assert "Traceback" not in ran.stderr
    with pytest.raises(sl.InputError, match=r"unknown kind 'lift'.*install the package"):
        sl.catalogue(EXAMPLE / "rig")


def test_a_check_is_given_the_host_and_nothing_behind_it(make_twin, monkeypatch):
    given = []
    monkeypatch.setattr(
        CanopenDrive,
        "check",
        classmethod(lambda cls, context, parts: given.append(context.host) or []),
    )
    sl.check(make_twin("rover"))
    assert [name for name in vars(given[0]) if name.startswith("_")] == []
    assert given[0].links()
