"""A scan, with its notebook display."""

from pathlib import Path

from spine_lab.assembly import scan as plain
from spine_lab.assembly.twin import Twin
from spine_lab.ui.rendering import render_macro, styled


class Scan(plain.Scan, frozen=True):
    """What a scan has found: its `devices`, its `problems`, and the `command` that comes next."""

    def _repr_html_(self) -> str:
        return styled(render_macro("scan.results", self))


def scan(twin: Twin | str | Path | None = None, *, yes: bool = False) -> Scan:
    """List the servo buses, cameras and CAN links, and say what is wrong. Nothing moves.

    Args:
        twin: A twin, or its folder, to scan in place of this computer.
        yes: Open serial ports that may not be a robot's, without asking.
    """
    return Scan.run(twin, yes)
