"""One verification cycle: the checks, then the pipeline while the operator moves the leaders."""

from spine_lab.debug.verify.cycle import observe

__all__ = ["observe"]
