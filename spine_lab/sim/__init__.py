"""The twins: physics, devices, wiring, faults and a simulated operator."""
