"""What Dynamixel and Feetech buses share: numbered servos, each with a table of registers."""

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import ClassVar, NamedTuple

from spine_lab.adapters import Host, SerialRelay
from spine_lab.engine.errors import DeviceError

PING, READ, WRITE, REBOOT, SYNC_READ, SYNC_WRITE = 0x01, 0x02, 0x03, 0x08, 0x82, 0x83
BROADCAST = 0xFE
TICKS_PER_TURN = 4096
REPLY_TIMEOUT = 0.035
"""Seconds; the vendors' SDKs allow about the same."""
BROADCAST_TIMEOUT = 0.8
"""Servos answer a broadcast one after another, in up to 3 ms for each id."""


class Packet(NamedTuple):
    """A request or a status. `code` is the instruction in one, the error byte in the other."""

    servo: int
    code: int
    data: bytes


def packet_taker(
    split: Callable[[bytes], tuple[list[Packet], int]],
) -> Callable[[bytearray], list[Packet]]:
    """Return a protocol's `take_packets`, given what finds the packets and the bytes used up.

    The same requests and acknowledgements come again and again, so the latest are remembered.
    """
    remembered = functools.lru_cache(maxsize=1024)(split)

    def take_packets(buffer: bytearray) -> list[Packet]:
        """Remove and return the complete packets in `buffer`, skipping noise and corrupt ones."""
        packets, used = remembered(bytes(buffer))
        del buffer[:used]
        return packets.copy()

    return take_packets


class Register(NamedTuple):
    """A little-endian field of a servo's table.

    One that is `signed` is in two's complement. One with a `sign_bit` is in sign and magnitude.
    """

    address: int
    size: int = 1
    sign_bit: int | None = None
    signed: bool = False

    def decode(self, table: bytes | bytearray, start: int = 0) -> int:
        """Return its value in a table, or in a part of one that begins at the address `start`."""
        at = self.address - start
        value = int.from_bytes(table[at : at + self.size], "little", signed=self.signed)
        if self.sign_bit is not None and value >> self.sign_bit & 1:
            return -(value & (1 << self.sign_bit) - 1)
        return value

    def encode(self, value: int) -> bytes:
        """Return the bytes of a value."""
        if self.sign_bit is not None and value < 0:
            value = -value | 1 << self.sign_bit
        return value.to_bytes(self.size, "little", signed=self.signed)


class Registers(NamedTuple):
    """Where a family of servos keeps what both families have. Voltages are in tenths of a volt."""

    model: Register
    firmware: Register
    id: Register
    baud: Register
    mode: Register
    homing_offset: Register
    min_position: Register
    max_position: Register
    min_voltage: Register
    max_voltage: Register
    torque_enable: Register
    torque_limit: Register
    p_gain: Register
    goal: Register
    position: Register
    velocity: Register
    load: Register
    voltage: Register
    temperature: Register
    errors: Register
    moving: Register
    drive_mode: Register | None = None

    @property
    def size(self) -> int:
        """How many bytes of a table hold them all."""
        return max(register.address + register.size for register in self if register)


class ServoBus:
    """The host's end of a servo chain on one serial port."""

    ADDRESS_BYTES: ClassVar[int]
    REGISTERS: ClassVar[Registers]
    TUNING: ClassVar[dict[str, Register]]
    """By name: the other registers that shape a move."""
    BAUD_CODES: ClassVar[dict[int, int]]
    POSITION_MODES: ClassVar[tuple[int, ...]]
    """The operating modes in which a servo goes to its goal position."""
    ERROR_BITS: ClassVar[dict[int, str]]
    """What each bit of the `errors` register means."""
    MODELS: ClassVar[dict[int, str]]
    """By the number in the `model` register."""
    encode: ClassVar["staticmethod[[tuple[int, int, bytes]], bytes]"]
    take_packets: ClassVar["staticmethod[[bytearray], list[Packet]]"]

    def __init__(self, host: Host, path: str, baud: int) -> None:
        self._host = host
        self._stream = host.open_serial(path, baud)
        self.was_garbled = False
        """Whether the last request drew bytes that were no answer, as two servos of one id give."""

    def positions(self, servos: Sequence[int]) -> dict[int, int]:
        """Return the position, in ticks, of each servo that answers."""
        return self.values(servos, self.REGISTERS.position)

    def values(self, servos: Sequence[int], register: Register) -> dict[int, int]:
        """Return one register of each servo that answers. One alone need not know Sync Read."""
        if len(servos) > 1:
            found = self.sync_read(servos, register.address, register.size)
        else:
            status = self.query(servos[0], register.address, register.size)
            is_whole = status and len(status.data) == register.size
            found = {status.servo: status.data} if status and is_whole else {}
        return {servo: register.decode(raw, register.address) for servo, raw in found.items()}

    def ping(self, servo: int) -> int | None:
        """Return a servo's error byte, which is 0 when all is well, or None if it is silent."""
        # A ping proper will not do: Feetech's is the same bytes as the answer "voltage error".
        status = self.query(servo, self.REGISTERS.id.address, 1)
        return status.code if status else None

    def scan(self) -> list[int]:
        """Return every id that answers a broadcast ping."""
        return sorted(self._ask((BROADCAST, PING, b""), range(BROADCAST), BROADCAST_TIMEOUT))

    def query(self, servo: int, address: int, count: int) -> Packet | None:
        """Return a servo's answer to a read, whatever error it reports, or None if it is silent."""
        request = servo, READ, self._field(address) + self._field(count)
        return self._ask(request, [servo]).get(servo)

    def read(self, servo: int, address: int, count: int) -> bytes:
        """Return `count` bytes of a servo's registers."""
        data = self._demand(servo, self.query(servo, address, count))
        if len(data) != count:
            raise DeviceError(f"servo {servo} gave {len(data)} bytes for a read of {count}")
        return data

    def write(self, servo: int, address: int, data: bytes) -> None:
        """Write a servo's registers, and wait for it to acknowledge."""
        request = servo, WRITE, self._field(address) + data
        self._demand(servo, self._ask(request, [servo]).get(servo))

    def sync_read(self, servos: Sequence[int], address: int, count: int) -> dict[int, bytes]:
        """Read the same registers of several servos at once. Silent ones are left out."""
        data = self._field(address) + self._field(count) + bytes(servos)
        statuses = self._ask((BROADCAST, SYNC_READ, data), servos)
        return {
            servo: status.data for servo, status in statuses.items() if len(status.data) == count
        }

    def sync_write(self, address: int, values: Mapping[int, bytes]) -> None:
        """Write the same registers of several servos at once. None of them answers."""
        count = max(map(len, values.values()))
        listed = b"".join(bytes([servo]) + data for servo, data in values.items())
        data = self._field(address) + self._field(count) + listed
        self._stream.write(self.encode((BROADCAST, SYNC_WRITE, data)))

    def set_torque(self, servo: int, on: bool) -> None:
        """Switch a servo's motor on or off."""
        self.write(servo, self.REGISTERS.torque_enable.address, bytes([on]))

    def close(self) -> None:
        """Release the port."""
        self._stream.close()

    def _field(self, value: int) -> bytes:
        return value.to_bytes(self.ADDRESS_BYTES, "little")

    def _demand(self, servo: int, status: Packet | None) -> bytes:
        if status is None:
            raise DeviceError(f"no status packet from servo {servo}")
        if status.code:
            raise DeviceError(f"servo {servo} reports error 0x{status.code:02X}")
        return status.data

    def _ask(
        self,
        request: tuple[int, int, bytes],
        expected: Sequence[int],
        timeout: float = REPLY_TIMEOUT,
    ) -> dict[int, Packet]:
        self._stream.read(0)  # A late answer to an earlier request must not pass for this one's.
        sent = self.encode(request)
        self._stream.write(sent)
        buffer, received = bytearray(), b""
        statuses: dict[int, Packet] = {}
        deadline = self._host.now() + timeout
        while timeout > 0 and (chunk := self._stream.read(timeout)):
            buffer += chunk
            received = (received + chunk)[: 2 * len(sent)]
            for status in self.take_packets(buffer):
                if status.servo in expected and status != request:  # Some adapters echo.
                    statuses[status.servo] = status
            if len(statuses) == len(expected):
                break
            timeout = deadline - self._host.now()
        self.was_garbled = not statuses and received not in (b"", sent)
        return statuses


class PositionSniffer:
    """Picks positions and goals out of another program's traffic with a chain."""

    def __init__(self, family: type[ServoBus], relay: SerialRelay) -> None:
        self._family, self._relay = family, relay
        self._requests, self._replies = bytearray(), bytearray()
        self._asked = range(0)
        """The addresses that the latest request reads."""
        self.goals: dict[int, int] = {}
        """The newest goal position, in ticks, that each servo was sent."""

    def positions(self) -> dict[int, int]:
        """Return the newest position, in ticks, of each servo that was read since the last call."""
        family, position = self._family, self._family.REGISTERS.position
        found = {}
        for is_request, data in self._relay.traffic():
            if is_request:
                self._requests += data
                for request in family.take_packets(self._requests):
                    self._asked = self._addresses(request)
                    self._note_goals(request)
                continue
            self._replies += data
            asked = self._asked
            has_position = (
                position.address in asked and position.address + position.size - 1 in asked
            )
            for status in family.take_packets(self._replies):
                if has_position and status.servo != BROADCAST and len(status.data) == len(asked):
                    found[status.servo] = position.decode(status.data, asked.start)
        return found

    def _note_goals(self, request: Packet) -> None:
        size, goal = self._family.ADDRESS_BYTES, self._family.REGISTERS.goal
        start = int.from_bytes(request.data[:size], "little")
        writes = {request.servo: request.data[size:]} if request.code == WRITE else {}
        if request.code == SYNC_WRITE:
            count = int.from_bytes(request.data[size : 2 * size], "little")
            listed = request.data[2 * size :]
            places = range(0, len(listed), count + 1)
            writes = {listed[at]: listed[at + 1 : at + 1 + count] for at in places}
        for servo, data in writes.items():
            if start <= goal.address <= start + len(data) - goal.size:
                self.goals[servo] = goal.decode(data, start)

    def _addresses(self, request: Packet) -> range:
        if request.code not in (READ, SYNC_READ):
            return range(0)
        size = self._family.ADDRESS_BYTES
        start = int.from_bytes(request.data[:size], "little")
        return range(start, start + int.from_bytes(request.data[size : 2 * size], "little"))
