"""One verification cycle: the checks, then the pipeline while the operator moves the leaders."""

from spine_lab.debug.verify.cycle import keep_watching, observe

__all__ = ["keep_watching", "observe"]
