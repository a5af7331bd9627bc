"""The bring-up loop: observe, triage, repair, verify. It knows a rig only by its profile."""

from spine_lab.debug.case import Case, check
from spine_lab.debug.status import Status

__all__ = ["Case", "Status", "check"]
