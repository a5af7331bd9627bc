"""The twins of devices. Each is a state machine: bytes in, bytes out, and no I/O of its own."""
