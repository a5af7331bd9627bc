"""The seams between the debugger and a rig, and the values that cross them."""

from spine_lab.adapters.host import (
    CameraInfo,
    CameraStream,
    CanBus,
    CanFrame,
    Command,
    Frame,
    Holder,
    Host,
    ImportOrigin,
    Link,
    Listener,
    Process,
    SerialPort,
    Stream,
    UsbDevice,
    this_host,
)
from spine_lab.adapters.operator import Move, Operator, Reply, Step
from spine_lab.adapters.workspace import Workspace

__all__ = [
    "CameraInfo",
    "CameraStream",
    "CanBus",
    "CanFrame",
    "Command",
    "Frame",
    "Holder",
    "Host",
    "ImportOrigin",
    "Link",
    "Listener",
    "Move",
    "Operator",
    "Process",
    "Reply",
    "SerialPort",
    "Step",
    "Stream",
    "UsbDevice",
    "Workspace",
    "this_host",
]
