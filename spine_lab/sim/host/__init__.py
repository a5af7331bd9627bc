"""The Host of a twin: programs, sockets and devices, in one process and on a virtual clock."""

from spine_lab.sim.host.twin_host import TwinHost

__all__ = ["TwinHost"]
