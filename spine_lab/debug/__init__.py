"""The bring-up loop: observe, triage, repair, verify. It knows a rig only by its profile."""

from importlib import import_module
from typing import TYPE_CHECKING

from spine_lab.debug.status import Status

__all__ = ["Case", "Status", "check"]

if TYPE_CHECKING:
    from spine_lab.debug.case import Case, check
else:

    def __getattr__(name: str) -> object:
        """Load the debugger on first use, as reading a journal does not need it."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module("spine_lab.debug.case"), name)
