"""The Feetech SMS/STS servo protocol."""

import functools
import struct

from spine_lab.drivers.servo_bus import Packet, Register, Registers, ServoBus, packet_taker

HEADER = b"\xff\xff"

MODEL, ID, BAUD, TORQUE_ENABLE, ACCELERATION, GOAL_POSITION = 3, 5, 6, 40, 41, 42
MAX_POSITION, TORQUE_LIMIT, PRESENT_POSITION, VOLTAGE = 11, 48, 56, 62
LOCK = 55
"""While it is 1, what is written below TORQUE_ENABLE is lost with the power."""
BAUD_CODES = {1_000_000: 0, 500_000: 1, 250_000: 2, 128_000: 3, 115_200: 4, 76_800: 5, 57_600: 6}
REGISTERS = Registers(
    model=Register(MODEL, 2),
    firmware=Register(0, 2),
    id=Register(ID),
    baud=Register(BAUD),
    mode=Register(33),
    homing_offset=Register(31, 2, sign_bit=11),
    min_position=Register(9, 2),
    max_position=Register(MAX_POSITION, 2),
    min_voltage=Register(15),
    max_voltage=Register(14),
    torque_enable=Register(TORQUE_ENABLE),
    torque_limit=Register(TORQUE_LIMIT, 2),
    p_gain=Register(21),
    goal=Register(GOAL_POSITION, 2, sign_bit=15),
    position=Register(PRESENT_POSITION, 2, sign_bit=15),
    velocity=Register(58, 2, sign_bit=15),
    load=Register(60, 2, sign_bit=10),
    voltage=Register(VOLTAGE),
    temperature=Register(63),
    errors=Register(65),
    moving=Register(66),
)


@functools.lru_cache(maxsize=1024)
def encode(packet: tuple[int, int, bytes]) -> bytes:
    """Return the bytes of a Packet. A request and a status are framed alike."""
    servo, code, data = packet
    body = b"%c%c%c%b" % (servo, len(data) + 2, code, data)
    return b"%b%b%c" % (HEADER, body, ~sum(body) & 0xFF)


def _split(data: bytes) -> tuple[list[Packet], int]:
    packets, at = list[Packet](), 0
    while (start := data.find(HEADER, at)) >= 0:
        if len(data) < start + 4:
            return packets, start
        servo, length = data[start + 2 : start + 4]
        is_plausible, end = servo != 0xFF and length >= 2, start + 4 + length
        if is_plausible and len(data) < end:
            return packets, start
        if is_plausible and sum(data[start + 2 : end]) & 0xFF == 0xFF:
            packets.append(Packet(servo, data[start + 4], data[start + 5 : end - 1]))
            at = end
        else:
            at = start + 1
    return packets, max(at, len(data) + 1 - len(HEADER))


take_packets = packet_taker(_split)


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
    REGISTERS = REGISTERS
    TUNING = {
        "D gain": Register(22),
        "I gain": Register(23),
        "clockwise dead zone": Register(26),
        "counterclockwise dead zone": Register(27),
        "acceleration": Register(ACCELERATION),
        "goal speed": Register(46, 2, sign_bit=15),
    }
    BAUD_CODES = BAUD_CODES
    POSITION_MODES = (0,)
    ERROR_BITS = {
        0x01: "an input voltage error",
        0x02: "an angle sensor error",
        0x04: "overheating",
        0x08: "overcurrent",
        0x20: "an overload",
    }
    MODELS = {777: "STS3215", 2825: "STS3250", 11272: "SM8512BL"}
    encode = staticmethod(encode)
    take_packets = staticmethod(take_packets)

    def move(self, servo: int, ticks: int) -> None:
        """Send a servo to a position at its full speed."""
        self.write(servo, ACCELERATION, struct.pack("<BHHH", 0, to_word(ticks), 0, 0))
