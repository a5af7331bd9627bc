"""A team's pre-flight check, with its notebook display."""

from collections.abc import Sequence
from pathlib import Path

from spine_lab.assembly.ros import preflight as plain
from spine_lab.hardware.ros2.node import Ros
from spine_lab.ui.rendering import render_macro, styled


class Preflight(plain.Preflight, frozen=True):
    """Whether a team is `ready`, and the `checks` of each of its `robots`."""

    def _repr_html_(self) -> str:
        return styled(render_macro("preflight.results", self))


def preflight(
    team_file: str | Path,
    robots: str | Sequence[str] = (),
    *,
    python: str = Ros.python,
    setup: str | None = None,
    wait_s: float = 10.0,
) -> Preflight:
    """Say which topic, transform or server each robot of a team lacks. No command is sent.

    Args:
        team_file: SPINE-HT's team file.
        robots: The names of those to check. By default, all.
        python: The Python that has rclpy.
        setup: A script to source first, such as ROS's setup.bash.
        wait_s: How long something gets to appear.
    """
    names = [robots] if isinstance(robots, str) else robots
    return Preflight.run(team_file, names, Ros(python, setup), wait_s)
