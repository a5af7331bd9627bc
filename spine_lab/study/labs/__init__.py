"""The teaching labs: their exercises, a class's copies, and grading."""

from spine_lab.study.labs import (
    allocation,
    diagnosis,
    mysteries,
    planning,
    protocols,
    readiness,
    sim_to_real,
)
from spine_lab.study.labs.exercise import Exercise

LABS: dict[int, list[Exercise]] = {
    1: protocols.EXERCISES,
    2: mysteries.EXERCISES,
    3: readiness.EXERCISES,
    4: diagnosis.EXERCISES,
    5: allocation.EXERCISES,
    6: planning.EXERCISES,
    7: sim_to_real.EXERCISES,
}
