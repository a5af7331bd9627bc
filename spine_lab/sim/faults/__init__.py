"""Faults: changes to a twin's world or its files. Their symptoms follow by themselves."""

from spine_lab.sim.faults.catalogue import catalogue, find_fault
from spine_lab.sim.faults.kinds import Fault

__all__ = ["Fault", "catalogue", "find_fault"]
