"""What the debugger needs of a rig, be it a twin or a robot."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple, Protocol

from spine_lab.adapters.host import Host
from spine_lab.adapters.operator import Operator


class Connection(NamedTuple):
    """A rig that is open for work: its computer, and whoever stands at it."""

    host: Host
    operator: Operator


class Connectable(Protocol):
    """A folder with workspace/, profile/ and cases/, and a way to reach the rig itself."""

    @property
    def folder(self) -> Path:
        """The rig folder."""

    def connect(self) -> AbstractContextManager[Connection]:
        """Open the rig, with its folder locked against other commands."""
