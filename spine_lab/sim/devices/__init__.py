"""Devices as state machines: bytes in, bytes out, and no I/O of their own."""
