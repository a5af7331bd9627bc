"""The Dobot TCP protocol, V3. On the wire, angles are degrees and lengths are millimetres."""

import json
import math
import re
import struct
from collections.abc import Sequence
from contextlib import closing
from enum import IntEnum
from typing import NamedTuple

from spine_lab.adapters import Host
from spine_lab.drivers.exchange import chunks
from spine_lab.engine.errors import DeviceError

DASHBOARD_PORT, MOTION_PORT, FEEDBACK_PORT, HTTP_PORT = 29999, 30003, 30004, 22000
ESTOP_ALARMS = frozenset({116, 165, 166, 1008, 12288, 12289, 49153, 49154, 49155})
NOT_IN_TCP_MODE, OCCUPIED = "Control Mode Is Not Tcp", "has been occupied"
"""What a command port may say in place of an answer."""
TIMEOUT = 3.0

PACKET_SIZE = 1440
MAGIC_AT, MAGIC = 48, struct.pack("<Q", 0x0123456789ABCDEF)
MODE_AT, TARGETS_AT, JOINTS_AT, POSE_AT, ALARM_AT = 24, 192, 432, 624, 1029

_NOT_IN_TCP_MODE, _OCCUPIED = NOT_IN_TCP_MODE.encode(), OCCUPIED.encode()
_OCCUPIED_MESSAGE = re.compile(rb"[ -~]{0,60}" + _OCCUPIED)
_FEEDBACK = struct.Struct(
    f"<{TARGETS_AT}x6d{JOINTS_AT - TARGETS_AT - 48}x6d{POSE_AT - JOINTS_AT - 48}x3d"
)
_REPLY = re.compile(rb"(-?\d+),\{(.*?)\},(\w+)\(.*?\);", re.DOTALL)


class RefusalError(DeviceError):
    """A command port takes no requests. The message is the controller's own."""


class Mode(IntEnum):
    """The values of RobotMode that a teleoperated arm goes through."""

    DISABLED = 4
    IDLE = 5
    RUNNING = 7
    ALARM = 9


class Feedback(NamedTuple):
    """The fields of one feedback packet that teleoperation needs."""

    mode: int
    alarm: bool
    joints: tuple[float, ...]
    """Radians."""
    position: tuple[float, ...]
    """Of the tool, in metres from the base."""
    targets: tuple[float, ...]
    """The angles at which the joints are aimed."""


def take_feedback(buffer: bytearray) -> Feedback | None:
    """Remove the complete packets from `buffer`, and return the newest of them."""
    start = buffer.rfind(MAGIC, MAGIC_AT, max(0, len(buffer) - PACKET_SIZE + MAGIC_AT + 8))
    if start < 0:
        del buffer[:-PACKET_SIZE]
        return None
    start -= MAGIC_AT
    *degrees, x, y, z = _FEEDBACK.unpack_from(buffer, start)
    radians = tuple(map(math.radians, degrees))
    targets, joints = radians[:6], radians[6:]
    mode, alarm = buffer[start + MODE_AT], bool(buffer[start + ALARM_AT])
    feedback = Feedback(mode, alarm, joints, (x / 1000, y / 1000, z / 1000), targets)
    del buffer[: start + PACKET_SIZE]
    return feedback


class FeedbackPort:
    """Listens to the packets that a controller pushes every 8 ms. Any number may listen."""

    def __init__(self, host: Host, address: str, timeout: float = TIMEOUT) -> None:
        self._host = host
        self._stream = host.connect(address, FEEDBACK_PORT, timeout, latest_only=True)
        self._buffer = bytearray()

    def latest(self, timeout: float) -> Feedback | None:
        """Return the newest packet since the last call, or None after `timeout` seconds."""
        for chunk in chunks(self._host, self._stream, timeout):
            self._buffer += chunk
            if feedback := take_feedback(self._buffer):
                return feedback
        return None

    def close(self) -> None:
        """Disconnect."""
        self._stream.close()


class CommandPort:
    """A connection to the dashboard port or the motion port."""

    def __init__(self, host: Host, address: str, port: int, timeout: float = TIMEOUT) -> None:
        self._host = host
        self._stream = host.connect(address, port, timeout)

    def send(self, request: str) -> None:
        """Send a request without waiting. Firmwares differ on whether ServoJ is answered."""
        _raise_refusal(self._stream.read(0))
        self._stream.write(request.encode("ascii"))

    def ask(self, request: str, timeout: float = TIMEOUT) -> tuple[int, str]:
        """Return the ErrorID, which is 0 for success, and the text of the values."""
        self.send(request)
        name = request.partition("(")[0].lower().encode()
        received = b""
        for chunk in chunks(self._host, self._stream, timeout):
            received = (received + chunk)[-4096:]
            _raise_refusal(received)
            for error, values, echoed in _REPLY.findall(received):
                if echoed.lower() == name:
                    return int(error), values.decode("ascii", "replace")
        raise TimeoutError("timed out")

    def alarms(self) -> list[int]:
        """Return the ids of the controller's and the servos' alarms."""
        return [int(number) for number in re.findall(r"-?\d+", self.ask("GetErrorID()")[1])]

    def move_to(self, joints: Sequence[float], timeout: float) -> None:
        """Move to joint angles in radians at the set speed, and return on arrival."""
        self.ask(f"JointMovJ({_degrees(joints)})")
        self.ask("Sync()", timeout)

    def servo_to(self, joints: Sequence[float], seconds: float) -> None:
        """Stream one set of joint angles in radians, to be reached in `seconds`."""
        self.send(f"ServoJ({_degrees(joints)},{seconds:f},gain=500)")

    def close(self) -> None:
        """Disconnect."""
        self._stream.close()


def firmware_version(host: Host, address: str) -> tuple[int, ...]:
    """Return a controller's firmware version, the third entry of its /settings/version."""
    request = f"POST /settings/version HTTP/1.0\r\nHost: {address}\r\nContent-Length: 0\r\n\r\n"
    with closing(host.connect(address, HTTP_PORT, TIMEOUT)) as stream:
        stream.write(request.encode("ascii"))
        received = b""
        for chunk in chunks(host, stream, TIMEOUT):
            received = (received + chunk)[-4096:]
            if received.rstrip().endswith(b"}"):
                break
    try:
        version = list(json.loads(received.partition(b"\r\n\r\n")[2]).values())[2]
        return tuple(int(number) for number in re.findall(r"\d+", version)[:4])
    except (ValueError, IndexError, AttributeError, TypeError):
        raise DeviceError(f"{address} did not report a firmware version") from None


def _raise_refusal(received: bytes) -> None:
    if _NOT_IN_TCP_MODE in received:
        raise RefusalError(NOT_IN_TCP_MODE)
    if _OCCUPIED in received and (message := _OCCUPIED_MESSAGE.search(received)):
        raise RefusalError(message[0].decode("ascii"))


def _degrees(joints: Sequence[float]) -> str:
    return "{:f},{:f},{:f},{:f},{:f},{:f}".format(*map(math.degrees, joints))
