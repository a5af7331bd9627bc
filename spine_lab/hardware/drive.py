"""What a drive back end must offer, and how one is found: the entry points `spine_lab.drives`."""

import inspect
from collections.abc import Mapping
from typing import Protocol, runtime_checkable

from spine_lab.adapters.grid import Grid, Pose
from spine_lab.adapters.team_file import RobotConfig
from spine_lab.engine.errors import InputError
from spine_lab.engine.plugins import load_plugin
from spine_lab.hardware.ros2.node import Node

GROUP = "spine_lab.drives"


class Drive(Protocol):
    """A robot's motion controller. Poses are in the robot's own odometry frame.

    If it has a `close()`, that is called at the end.
    """

    @property
    def tolerance(self) -> float:
        """The greatest distance from the goal, in metres, that counts as arrival."""

    @property
    def pose(self) -> Pose | None:
        """The latest pose, or None until there is odometry."""

    @property
    def frame(self) -> str:
        """The ROS name of the odometry frame."""

    def go(self, goal: Pose | None) -> None:
        """Start driving to a goal or, with None, stop. This never raises BrokenDown."""

    def tend(self) -> None:
        """Renew the current command, or the stop. Call this a few times a second."""

    def is_under_way(self) -> bool:
        """Return whether the goal is neither reached nor aborted, or raise BrokenDown."""


@runtime_checkable
class Navigator(Protocol):
    """A Drive that judges arrival itself, and that may abort for reasons besides an obstacle."""

    def has_succeeded(self) -> bool:
        """Return whether the goal that has just ended was reached."""

    def turn(self, goal: Pose) -> None:
        """As `go`, for a goal whose heading matters."""


@runtime_checkable
class MaskReader(Protocol):
    """A Drive that can plan round keep-outs."""

    def keep_out(self, mask: Grid) -> None:
        """Keep the paths from now on out of the occupied cells."""


def open_drive(name: str, node: Node, robot: RobotConfig, options: Mapping[str, str]) -> Drive:
    """Start a back end. Its entry point takes the node, the robot's entry, and its own options."""
    make = load_plugin(GROUP, name, "drive")
    try:
        inspect.signature(make).bind(node, robot, **options)
    except TypeError as error:
        known = ", ".join(list(inspect.signature(make).parameters)[2:]) or "none"
        raise InputError(f"the drive {name}: {error}; its options are: {known}") from None
    drive: Drive = make(node, robot, **options)
    return drive
