"""The Host of a real rig: Linux, with its processes, sockets and devices."""
