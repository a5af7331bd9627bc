"""Gives tasks to robots so that the last one ends soonest."""

from spine_lab.team.allocation.problem import Problem, Robot, Task
from spine_lab.team.allocation.rounds import in_rounds
from spine_lab.team.allocation.schedule import Schedule
from spine_lab.team.allocation.solve import allocate

__all__ = ["Problem", "Robot", "Schedule", "Task", "allocate", "in_rounds"]
