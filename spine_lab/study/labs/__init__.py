"""The teaching labs: their exercises, a class's copies, and grading."""

from importlib import import_module

from spine_lab.study.labs.exercise import Exercise

LABS = {
    1: "protocols",
    2: "mysteries",
    3: "readiness",
    4: "diagnosis",
    5: "allocation",
    6: "planning",
    7: "sim_to_real",
}
"""By a lab's number, the module that has its exercises."""


def exercises_of(lab: int) -> list[Exercise]:
    """Return a lab's exercises, without importing what the other labs need."""
    return list(import_module(f"{__name__}.{LABS[lab]}").EXERCISES)
