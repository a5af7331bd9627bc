"""Messages between the nodes and the master. As in ROS, each is binary, after its length."""

import marshal
from typing import Any


def pack(value: Any) -> bytes:
    """Return the bytes of a plain value."""
    message = marshal.dumps(value)
    return len(message).to_bytes(2, "big") + message


def unpack(data: bytes) -> tuple[list[Any], bytes]:
    """Return the whole values in some bytes, and the bytes that are left."""
    values = []
    while len(data) >= (end := 2 + int.from_bytes(data[:2], "big")):
        values.append(marshal.loads(data[2:end]))
        data = data[end:]
    return values, data
