import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import spine_lab as sl
from spine_lab.devices.canopen import CanopenDrive
from spine_lab.devices.knowledge import mode
from spine_lab.devices.registry import device_kinds

EXAMPLE = Path(__file__).parents[2] / "examples/lift"
NO_START_POSE = ["slipped_encoder"]
"""A profile that was made from a command does not know what a leader reads at rest."""
RIGS = {
    "can": ("piper", []),
    "canopen": ("rover", []),
    "dobot": ("xtrainer", []),
    "dynamixel": ("koch", NO_START_POSE),
    "ethernet": ("rover", []),
    "feetech": ("so101_pair", NO_START_POSE),
    "opencv": ("koch", []),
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


def test_a_package_outside_adds_a_device_by_its_entry_points_alone(tmp_path):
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
    code = f"""
import spine_lab as sl
sl.device_contract("lift", {str(EXAMPLE / "rig")!r})
print(*sorted({{fault.kind for fault in sl.catalogue({str(EXAMPLE / "rig")!r})}}))
"""
    variables = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), str(EXAMPLE)])}
    kinds = subprocess.check_output([sys.executable, "-Bc", code], env=variables, text=True).split()
    assert {"blocked", "unplugged", "unpowered", "packet_loss", "bus_off"} <= set(kinds)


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
