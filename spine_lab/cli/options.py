"""The arguments and options that several commands take."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from spine_lab.hardware.ros2 import SYSTEM_PYTHON
from spine_lab.sim.physics import ENGINES

Decorator = Callable[[Any], Any]


def together(*decorators: Decorator) -> Decorator:
    """Return one decorator that does what some would, if written one above the other."""

    def decorate(command: Any) -> Any:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


PATH = click.Path(path_type=Path)
POSITIVE = click.FloatRange(0, min_open=True)

folder_argument = click.argument("folder", metavar="DIR", type=PATH)
physics_option = click.option(
    "--physics",
    type=click.Choice(ENGINES, case_sensitive=False),
    default="mujoco",
    show_default=True,
)
seed_option = click.option(
    "--seed", default=0, show_default=True, help="Varies serials, ports, wrong values and noise."
)
team_argument = click.argument("team_file", metavar="TEAM", type=PATH)
ros_options = together(
    click.option("--python", default=SYSTEM_PYTHON, show_default=True, help="The one with rclpy."),
    click.option("--setup", help="A script to source first, such as ROS's setup.bash."),
)
