"""The arms and cameras of a LeRobot command, as LeRobot 0.6 and 0.7 read it."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from spine_lab.devices.cameras import Camera
from spine_lab.devices.drafting import ONLY_SIDE, part_name
from spine_lab.devices.registry import device_kinds
from spine_lab.devices.servos.device import ServoChain
from spine_lab.engine.errors import InputError, choose
from spine_lab.profile.command_line import CommandLine
from spine_lab.profile.stacks.draccus import Options


class ArmType(NamedTuple):
    """What one of LeRobot's `type`s stands for. The tuples go by motor."""

    folder: str
    """Of its calibration files."""
    single: str
    """The type of one such arm."""
    models: tuple[int, ...]
    travel_deg: tuple[float | None, ...] = (None,) * 6
    reversed_motors: tuple[str, ...] = ()
    uses_degrees: bool = False

    @property
    def driver(self) -> str:
        """The kind of device that knows its servos' model numbers."""
        return next(
            driver
            for driver, kind in device_kinds().items()
            if issubclass(kind, ServoChain) and set(self.models) <= kind.BUS.MODELS.keys()
        )


def camera_kinds() -> dict[str, type[Camera]]:
    """Return the kinds of camera that LeRobot has a `type` for, by their drivers."""
    kinds = device_kinds().items()
    return {name: kind for name, kind in kinds if issubclass(kind, Camera) and kind.LEROBOT_TYPE}


def _so_types(role: str) -> dict[str, ArmType]:
    # The travels are those of TheRobotStudio's SO-101 URDF. The wrist's roll is not swept.
    travel = (220, 200, 194, 190, None, 110)
    arm = ArmType(f"so_{role}", f"so101_{role}", (777,) * 6, travel, uses_degrees=True)
    so100 = arm._replace(single=f"so100_{role}")
    return {
        f"so101_{role}": arm,
        f"so100_{role}": so100,
        f"bi_so_{role}": arm,
        f"bi_so100_{role}": so100._replace(folder=f"so100_{role}", uses_degrees=False),  # To 0.4.
    }


TYPES = {
    "robot": _so_types("follower")
    | {"koch_follower": ArmType("koch_follower", "koch_follower", (1060, 1060, *[1200] * 4))},
    "teleop": _so_types("leader")
    | {
        "koch_leader": ArmType(
            "koch_leader", "koch_leader", (1190,) * 6, reversed_motors=("elbow_flex",)
        )
    },
}


class Arm(NamedTuple):
    """One arm. `group` is `robot` or `teleop`, and `prefix` what its own options begin with."""

    group: str
    side: str
    prefix: str
    type: ArmType

    @property
    def role(self) -> str:
        """`leader` or `follower`."""
        return "leader" if self.group == "teleop" else "follower"

    @property
    def part(self) -> str:
        """Its name in a profile."""
        return part_name(self.side, self.role)

    @property
    def id_suffix(self) -> str:
        """What LeRobot adds to the id of a pair, for this arm."""
        return "" if self.side == ONLY_SIDE else f"_{self.side}"


class CameraOptions(NamedTuple):
    """One camera. `whole` is the option with the mapping that it is in."""

    part: str
    whole: str
    key: str
    settings: dict[str, Any]


class LeRobotOptions(Options):
    """A command's options, with its `arms`: followers first.

    Raises:
        InputError: It lacks a type, or has one that is not known.
    """

    def __init__(self, line: CommandLine) -> None:
        super().__init__(line)
        self.arms = [arm for group in TYPES for arm in self._arms_of(group)]
        if len(self.arms) == 3:
            raise InputError("--robot.type and --teleop.type must both have one arm, or both two")

    def cameras(self) -> Iterator[CameraOptions]:
        """Yield the robot's cameras, and those of each of its arms."""
        owners = {"robot.cameras": ONLY_SIDE}
        owners |= {f"{arm.prefix}cameras": arm.side for arm in self.arms if arm.group == "robot"}
        for whole, side in owners.items():
            cameras = self.get(whole) or {}
            if not isinstance(cameras, dict) or not all(
                isinstance(c, dict) for c in cameras.values()
            ):
                example = (
                    "{front: {type: opencv, index_or_path: 0, width: 640, height: 480, fps: 30}}"
                )
                raise InputError(f"--{whole} must be a mapping, such as {example}")
            for key, settings in cameras.items():
                name = re.sub(r"\W", "_", key).removesuffix("_camera")
                yield CameraOptions(part_name(side, f"{name}_camera"), whole, key, settings)

    def arm_id(self, arm: Arm) -> str:
        """Return the name of an arm's calibration file. With no id, LeRobot calls it None."""
        given = self.get(f"{arm.group}.id")
        return f"{given}{arm.id_suffix}" if given else "None"

    def calibration_file(self, arm: Arm) -> Path:
        """Return the file that LeRobot will load an arm's calibration from."""
        line, name = self._line, f"{self.arm_id(arm)}.json"
        if folder := self.get(f"{arm.group}.calibration_dir"):
            return line.directory / str(folder) / name  # LeRobot does not expand a ~ here.
        root = line.path("~/.cache")
        for variable, below in (
            ("XDG_CACHE_HOME", "huggingface"),
            ("HF_HOME", "lerobot"),
            ("HF_LEROBOT_HOME", "calibration"),
            ("HF_LEROBOT_CALIBRATION", ""),
        ):
            root = (
                line.path(line.variables[variable]) if variable in line.variables else root
            ) / below
        return (
            root / ("robots" if arm.group == "robot" else "teleoperators") / arm.type.folder / name
        )

    def uses_degrees(self, arm: Arm) -> bool:
        """Say whether an arm's joints are in degrees, and not from -100 to 100 over their range."""
        given = self.get(f"{arm.prefix}use_degrees")
        return (
            arm.type.uses_degrees if given is None else str(given).lower() in ("true", "yes", "1")
        )

    def _arms_of(self, group: str) -> list[Arm]:
        if not isinstance(given := self.get(f"{group}.type"), str):
            raise InputError(f"the command has no --{group}.type")
        name = choose(given, TYPES[group], f"--{group}.type")
        if not name.startswith("bi_"):
            return [Arm(group, ONLY_SIDE, f"{group}.", TYPES[group][name])]
        nested = "arm_" if name.startswith("bi_so100") else "arm_config."
        sides = ("left", "right")
        return [Arm(group, side, f"{group}.{side}_{nested}", TYPES[group][name]) for side in sides]
