"""The Feetech SMS/STS servo protocol."""

import struct
from collections.abc import Sequence

from spine_lab.drivers.servo_bus import Packet, ServoBus

HEADER = b"\xff\xff"

MODEL, ID, BAUD, TORQUE_ENABLE, ACCELERATION, GOAL_POSITION = 3, 5, 6, 40, 41, 42
MAX_POSITION, TORQUE_LIMIT, PRESENT_POSITION, VOLTAGE = 11, 48, 56, 62
BAUD_CODES = {1_000_000: 0, 500_000: 1, 115_200: 4, 57_600: 6}


def encode(packet: Packet) -> bytes:
    """Return the bytes of a request or a status; the two are framed alike."""
    body = bytes([packet.servo, len(packet.data) + 2, packet.code]) + packet.data
    return HEADER + body + bytes([~sum(body) & 0xFF])


def take_packets(buffer: bytearray) -> list[Packet]:
    """Remove and return the complete packets in `buffer`, skipping noise and corrupt ones."""
    packets: list[Packet] = []
    while (start := buffer.find(HEADER)) >= 0:
        del buffer[:start]
        if len(buffer) < 4:
            return packets
        servo, length = buffer[2:4]
        plausible = servo != 0xFF and length >= 2
        if plausible and len(buffer) < 4 + length:
            return packets
        if plausible and sum(buffer[2 : 4 + length]) & 0xFF == 0xFF:
            packets.append(Packet(servo, buffer[4], bytes(buffer[5 : 3 + length])))
            del buffer[: 4 + length]
        else:
            del buffer[:1]
    del buffer[: 1 - len(HEADER)]
    return packets


def to_ticks(raw: bytes) -> int:
    """Decode a position word, whose top bit is the sign."""
    word = int.from_bytes(raw, "little")
    return -(word & 0x7FFF) if word & 0x8000 else word


def to_word(ticks: int) -> int:
    """Encode a position as a word whose top bit is the sign."""
    return -ticks | 0x8000 if ticks < 0 else ticks


class FeetechBus(ServoBus):
    """A chain of SMS/STS servos."""

    ADDRESS_BYTES = 1
    TORQUE_ENABLE = TORQUE_ENABLE
    _encode = staticmethod(encode)
    _take_statuses = staticmethod(take_packets)

    def positions(self, servos: Sequence[int]) -> dict[int, int]:
        """Return the position, in ticks, of each servo that answers."""
        found = self.sync_read(servos, PRESENT_POSITION, 2)
        return {servo: to_ticks(raw) for servo, raw in found.items()}

    def move(self, servo: int, ticks: int) -> None:
        """Send a servo to a position at its full speed."""
        self.write(servo, ACCELERATION, struct.pack("<BHHH", 0, to_word(ticks), 0, 0))
