"""Triage by a model: four analysts read, a lead proposes, and the engine decides."""

from spine_lab.debug.triage.panel import consult

__all__ = ["consult"]
