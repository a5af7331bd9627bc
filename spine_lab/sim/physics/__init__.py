"""Arms under gravity, on MuJoCo or PyBullet, from one description."""

from typing import Literal, get_args

EngineName = Literal["mujoco", "pybullet"]
ENGINES: tuple[EngineName, ...] = get_args(EngineName)
