"""What Dynamixel and Feetech buses share: numbered servos, each with a table of registers."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import ClassVar, NamedTuple

from spine_lab.adapters import Host
from spine_lab.drivers.exchange import chunks
from spine_lab.engine.errors import DeviceError

PING, READ, WRITE, REBOOT, SYNC_READ, SYNC_WRITE = 0x01, 0x02, 0x03, 0x08, 0x82, 0x83
BROADCAST = 0xFE
TICKS_PER_TURN = 4096
REPLY_TIMEOUT = 0.035
"""Seconds; the vendors' SDKs allow about the same."""


class Packet(NamedTuple):
    """A request or a status. `code` is the instruction in one, the error byte in the other."""

    servo: int
    code: int
    data: bytes


class ServoBus(ABC):
    """The host's end of a servo chain on one serial port."""

    ADDRESS_BYTES: ClassVar[int]
    TORQUE_ENABLE: ClassVar[int]
    _encode: Callable[[Packet], bytes]
    _take_statuses: Callable[[bytearray], list[Packet]]

    def __init__(self, host: Host, path: str, baud: int) -> None:
        self._host = host
        self._stream = host.open_serial(path, baud)

    @abstractmethod
    def positions(self, servos: Sequence[int]) -> dict[int, int]:
        """Return the position, in ticks, of each servo that answers."""

    def ping(self, servo: int) -> int | None:
        """Return a servo's error byte, which is 0 when all is well, or None if it is silent."""
        status = self._ask(Packet(servo, PING, b""), [servo]).get(servo)
        return status.code if status else None

    def read(self, servo: int, address: int, count: int) -> bytes:
        """Return `count` bytes of a servo's registers."""
        data = self._demand(Packet(servo, READ, self._field(address) + self._field(count)))
        if len(data) != count:
            raise DeviceError(f"servo {servo} gave {len(data)} bytes for a read of {count}")
        return data

    def write(self, servo: int, address: int, data: bytes) -> None:
        """Write a servo's registers, and wait for it to acknowledge."""
        self._demand(Packet(servo, WRITE, self._field(address) + data))

    def sync_read(self, servos: Sequence[int], address: int, count: int) -> dict[int, bytes]:
        """Read the same registers of several servos at once. Silent ones are left out."""
        data = self._field(address) + self._field(count) + bytes(servos)
        statuses = self._ask(Packet(BROADCAST, SYNC_READ, data), servos)
        return {s.servo: s.data for s in statuses.values() if len(s.data) == count}

    def sync_write(self, address: int, values: Mapping[int, bytes]) -> None:
        """Write the same registers of several servos at once. None of them answers."""
        count = max(map(len, values.values()))
        listed = b"".join(bytes([servo]) + data for servo, data in values.items())
        data = self._field(address) + self._field(count) + listed
        self._stream.write(self._encode(Packet(BROADCAST, SYNC_WRITE, data)))

    def set_torque(self, servo: int, on: bool) -> None:
        """Switch a servo's motor on or off."""
        self.write(servo, self.TORQUE_ENABLE, bytes([on]))

    def close(self) -> None:
        """Release the port."""
        self._stream.close()

    def _field(self, value: int) -> bytes:
        return value.to_bytes(self.ADDRESS_BYTES, "little")

    def _demand(self, request: Packet) -> bytes:
        status = self._ask(request, [request.servo]).get(request.servo)
        if status is None:
            raise DeviceError(f"no status packet from servo {request.servo}")
        if status.code:
            raise DeviceError(f"servo {request.servo} reports error 0x{status.code:02X}")
        return status.data

    def _ask(self, request: Packet, expected: Sequence[int]) -> dict[int, Packet]:
        self._stream.read(0)  # A late answer to an earlier request must not pass for this one's.
        self._stream.write(self._encode(request))
        buffer = bytearray()
        statuses: dict[int, Packet] = {}
        for chunk in chunks(self._host, self._stream, REPLY_TIMEOUT):
            buffer += chunk
            for status in self._take_statuses(buffer):
                if status.servo in expected and status != request:  # Some adapters echo.
                    statuses[status.servo] = status
            if len(statuses) == len(expected):
                break
        return statuses
