"""A twin in real time, behind real sockets and pseudo-terminals."""
