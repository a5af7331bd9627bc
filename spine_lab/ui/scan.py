"""A scan, with its notebook display."""

import re
import shlex
from pathlib import Path

from spine_lab.assembly import scan as plain
from spine_lab.assembly.twin import Twin
from spine_lab.ui.rendering import render_macro, styled
from spine_lab.ui.wording import for_a_notebook


class Scan(plain.Scan, frozen=True):
    """What a scan has found: its `devices`, its `problems`, and the `command` that comes next."""

    def _repr_html_(self) -> str:
        return styled(for_a_notebook(render_macro("scan.results", self, self._as_python())))

    def _as_python(self) -> str:
        """Return the call that does what `command` does."""
        folder, *words = shlex.split(re.sub(r"\s*\\\n\s*", " ", self.command))[3:]
        options = dict(zip(words[::2], words[1::2], strict=True))
        twin = f", twin={options.pop('--twin')!r}" if "--twin" in options else ""
        function = "adopt_command" if "--command" in options else "adopt"
        return f"rig = sl.{function}({', '.join(map(repr, [folder, *options.values()]))}{twin})"


def scan(twin: Twin | str | Path | None = None, *, yes: bool = False) -> Scan:
    """List the servo buses, cameras and CAN links, and say what is wrong. Nothing moves.

    Args:
        twin: A twin, or its folder, to scan in place of this computer.
        yes: Open serial ports that may not be a robot's, without asking.
    """
    return Scan.run(twin, yes)
