"""What the debugger needs of a rig, be it a twin or a robot."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import Protocol

from spine_lab.adapters import Host, Operator


class Connection(Protocol):
    """A rig that is open for work."""

    @property
    def host(self) -> Host:
        """Its computer."""

    @property
    def operator(self) -> Operator:
        """Whoever stands at it."""


class Rig(Protocol):
    """A folder with workspace/, profile/ and cases/, and a way to reach the rig itself."""

    @property
    def folder(self) -> Path:
        """The rig folder."""

    def connect(self) -> AbstractContextManager[Connection]:
        """Open the rig, with its folder locked against other commands."""
