"""Dynamixel Protocol 2.0, with the X-series register table."""

import functools
import struct

from spine_lab.drivers.exchange import chunks
from spine_lab.drivers.servo_bus import (
    REPLY_TIMEOUT,
    Packet,
    Register,
    Registers,
    ServoBus,
    packet_taker,
)

HEADER = b"\xff\xff\xfd\x00"
STATUS = 0x55
MAX_LENGTH = 1024

MODEL, FIRMWARE, ID, BAUD, TORQUE_ENABLE = 0, 6, 7, 8, 64
PRESENT_POSITION, POSITION_TRAJECTORY, VOLTAGE = 132, 140, 144
BAUD_CODES = {57_600: 1, 115_200: 2, 1_000_000: 3, 2_000_000: 4}
ALERT = 0x80
"""The bit of a status's error byte which says that the `errors` register is not 0."""
REGISTERS = Registers(
    model=Register(MODEL, 2),
    firmware=Register(FIRMWARE),
    id=Register(ID),
    baud=Register(BAUD),
    mode=Register(11),
    homing_offset=Register(20, 4, signed=True),
    min_position=Register(52, 4, signed=True),
    max_position=Register(48, 4, signed=True),
    min_voltage=Register(34, 2),
    max_voltage=Register(32, 2),
    torque_enable=Register(TORQUE_ENABLE),
    torque_limit=Register(100, 2),
    p_gain=Register(84, 2),
    goal=Register(116, 4, signed=True),
    position=Register(PRESENT_POSITION, 4, signed=True),
    velocity=Register(128, 4, signed=True),
    load=Register(126, 2, signed=True),
    voltage=Register(VOLTAGE, 2),
    temperature=Register(146),
    errors=Register(70),
    moving=Register(122),
    drive_mode=Register(10),
)

BUTTON_QUERY = b"\xaa\x55\xaa"
"""An X-Trainer leader's handle answers this on the same port, outside the protocol."""

_MARK, _STUFFED = HEADER[:3], HEADER[:3] + b"\xfd"
_START = struct.Struct("<4sBH")
"""The header, the id, and the length of the rest."""
_POSITIONS = 16_384
"""How many statuses are kept. An arm's servos report the same few thousand again and again."""


def _crc_of_byte(byte: int) -> int:
    value = byte << 8
    for _ in range(8):
        value = (value << 1) ^ 0x8005 if value & 0x8000 else value << 1
    return value & 0xFFFF


_CRC_TABLE = [_crc_of_byte(byte) for byte in range(256)]


def crc(data: bytes) -> bytes:
    """Return the CRC-16 (polynomial 0x8005, unreflected) of `data`, as it is sent."""
    value = 0
    for byte in data:
        value = (value << 8 & 0xFFFF) ^ _CRC_TABLE[value >> 8 ^ byte]
    return value.to_bytes(2, "little")


@functools.lru_cache(maxsize=256)
def encode(packet: tuple[int, int, bytes]) -> bytes:
    """Return the bytes of a request, given as a Packet."""
    servo, code, data = packet
    body = (b"%c%b" % (code, data)).replace(_MARK, _STUFFED)
    framed = _START.pack(HEADER, servo, len(body) + 2) + body
    return framed + crc(framed)


@functools.lru_cache(maxsize=_POSITIONS)
def encode_status(packet: tuple[int, int, bytes]) -> bytes:
    """Return the bytes of a status, given as a Packet."""
    servo, code, data = packet
    return encode.__wrapped__((servo, STATUS, b"%c%b" % (code, data)))


@functools.lru_cache(maxsize=_POSITIONS)
def _decode(framed: bytes) -> Packet | None:
    if len(framed) < 10 or crc(framed[:-2]) != framed[-2:]:
        return None
    body = framed[7:-2].replace(_STUFFED, _MARK)
    if body[0] == STATUS:
        return Packet(framed[4], body[1], body[2:]) if len(body) > 1 else None
    return Packet(framed[4], body[0], body[1:])


def _split(data: bytes) -> tuple[list[Packet], int]:
    packets, at, padded = [], 0, data + bytes(_START.size)
    while (start := data.find(HEADER, at)) >= 0:
        at = start + _START.size + padded[start + 5] + 256 * padded[start + 6]
        if at <= len(data) and (packet := _decode(data[start:at])):
            packets.append(packet)
        elif len(data) < at <= start + MAX_LENGTH and data.find(HEADER, start + 1) < 0:
            return packets, start  # The rest of it is yet to come.
        else:
            at = start + 1
    return packets, max(at, len(data) + 1 - len(HEADER))


take_packets = packet_taker(_split)


class DynamixelBus(ServoBus):
    """A chain of X-series servos."""

    ADDRESS_BYTES = 2
    REGISTERS = REGISTERS
    TUNING = {
        "D gain": Register(80, 2),
        "I gain": Register(82, 2),
        "profile acceleration": Register(108, 4),
        "profile velocity": Register(112, 4),
    }
    BAUD_CODES = BAUD_CODES
    POSITION_MODES = (3, 4, 5)
    ERROR_BITS = {
        0x01: "an input voltage error",
        0x04: "overheating",
        0x08: "an encoder error",
        0x10: "an electrical fault",
        0x20: "an overload",
    }
    MODELS = {
        1020: "XM430-W350",
        1060: "XL430-W250",
        1070: "XC430-W150",
        1110: "XH540-W150",
        1120: "XM540-W270",
        1190: "XL330-M077",
        1200: "XL330-M288",
        1210: "XC330-T181",
        1220: "XC330-T288",
    }
    encode = staticmethod(encode)
    take_packets = staticmethod(take_packets)

    def buttons(self) -> tuple[bool, bool] | None:
        """Say whether the handle's buttons A and B are pressed, or None if it is silent."""
        self._stream.write(BUTTON_QUERY)
        reply = b""
        for chunk in chunks(self._host, self._stream, REPLY_TIMEOUT):
            reply += chunk
            if len(reply) >= 2 and reply[0] ^ reply[1] == 0xFF:
                return not reply[0] & 0xF0, not reply[0] & 0x0F
        return None
