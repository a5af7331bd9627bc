"""What a twin asks of a physics engine. Joints are numbered as the description's servos are."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from spine_lab.sim.physics import ENGINES as ENGINES
from spine_lab.sim.physics import EngineName as EngineName
from spine_lab.sim.physics.actuator import Servo
from spine_lab.sim.physics.tabletop import BlockState

Array = NDArray[np.float64]
RANGE = 5.0
"""How far a ray goes, in metres."""


class Engine(Protocol):
    """Rigid bodies under gravity, driven by position servos. Only on a Tabletop do they collide."""

    links: list[str]

    def step(self, targets: Sequence[float]) -> None:
        """Advance one tick with the servos aimed at `targets`."""

    def joints(self) -> tuple[list[float], list[float], list[float]]:
        """Return each joint's position, velocity and motor effort."""

    def place(self, positions: Sequence[float], velocities: Sequence[float]) -> None:
        """Set the state."""

    def set_servo(self, joint: int, servo: Servo) -> None:
        """Change a joint's torque limit, stiffness, damping, friction and armature."""

    def pose(self, link: str) -> tuple[list[float], list[float]]:
        """Return a link's position, and its rotation matrix row by row."""

    def cast(self, origin: Array, directions: Array) -> tuple[NDArray[np.int32], Array]:
        """Return the index in `links` that each unit ray hits (-1 for none) and its distance."""

    def block(self) -> BlockState:
        """Return the state of a Tabletop's block."""

    def touching_block(self) -> set[str]:
        """Return the links that press on a Tabletop's block."""

    def close(self) -> None:
        """Free the engine's memory."""
