"""Lab 1: how a rig talks."""

import itertools
import struct
from functools import lru_cache
from random import Random
from typing import Any

from spine_lab.drivers import dynamixel
from spine_lab.drivers.servo_bus import READ, Packet
from spine_lab.study.labs.exercise import (
    NUMBER,
    NUMBERS,
    NotYet,
    Returns,
    ask,
    exercise,
    expect,
    list_of,
)
from spine_lab.study.labs.traffic import Frame, capture

_READ_FIELDS = ["header"] * 4 + ["id", "length", "length", "instruction"]
_READ_FIELDS += ["address", "address", "count", "count", "CRC", "CRC"]
"""The field that each byte of a read request belongs to."""

_capture = lru_cache(maxsize=8)(capture)


@exercise(
    "The leader's frames are on the same bus. Keep only the follower's three identifiers.",
    "dict(frames) keeps the last frame of each identifier.",
    "The struct format has `>` for big-endian, and `i` for a signed 32-bit number.",
)
def can_joints(answer: Any, rng: Random) -> None:
    frames: list[Frame] = []
    for packets, joints in _capture("can", 30, rng.randrange(10**6))[9::10]:
        frames += rng.sample(packets, len(packets))
        case = f"{len(frames)} frames"
        expect(ask(answer, list(frames), case=case, returns=NUMBERS), joints, case, within=0.01)


@exercise(
    "Try it on b'123456789', which gives 0xFEE8.",
    "Python's integers never overflow, so mask with 0xFFFF after each shift.",
)
def crc16(answer: Any, rng: Random) -> None:
    for data in (b"123456789", b"", *(rng.randbytes(size) for size in (1, 7, 40))):
        got = ask(answer, data, case=repr(data), returns=NUMBER)
        expect(hex(int(got)), hex(int.from_bytes(dynamixel.crc(data), "little")), repr(data))


@exercise(
    "Compare your bytes with the host's in the packet view.",
    "The length counts the instruction, the parameters and the CRC: 7 here.",
)
def read_request(answer: Any, rng: Random) -> None:
    for _ in range(5):
        asked = rng.randint(1, 250), rng.randint(0, 600), rng.choice([1, 2, 4])
        wanted = dynamixel.encode(Packet(asked[0], READ, struct.pack("<HH", *asked[1:])))
        got = ask(answer, *asked, case=str(asked), returns=Returns("bytes", lambda b: bytes([*b])))
        for at, field in enumerate(_READ_FIELDS[: len(got)]):
            if got[at] != wanted[at]:
                raise NotYet(
                    f"for {asked} it gives {got.hex(' ')}: byte {at}, of the {field}, "
                    f"must be {wanted[at]:02x}, not {got[at]:02x}"
                )
        expect(f"{len(got)} bytes", f"{len(wanted)} bytes", str(asked))


@exercise(
    "A status has one byte more than a request before its parameters: the error.",
    "A position can be negative.",
    "Check the size and the CRC before anything else.",
)
def servo_position(answer: Any, rng: Random) -> None:
    for ticks in (rng.randint(0, 4095), rng.randint(-500, -10), rng.randint(4096, 9000)):
        servo = rng.randint(1, 250)
        status = dynamixel.encode_status(Packet(servo, 0, struct.pack("<i", ticks)))
        got = ask(answer, status, case=status.hex(" "), returns=Returns("(id, ticks)", tuple))
        expect(got, (servo, ticks), status.hex(" "))
        flipped = bytearray(status)
        flipped[rng.randint(9, 12)] ^= 1 << rng.randrange(8)
        damaged = {"has one bit flipped": bytes(flipped), "is cut short": status[:6]}
        for damage, packet in damaged.items():
            case = f"a packet that {damage}"
            expect(ask(answer, packet, case=case, returns=None), None, case)


@exercise(
    "Join the chunks first. Where they were cut means nothing.",
    "bytes.find(MAGIC, start) finds the mark. The packet began 48 bytes earlier.",
    "The first mark may belong to a packet whose start you missed, and the last may be unfinished.",
)
def tcp_joints(answer: Any, rng: Random) -> None:
    heard = _capture("tcp", 16, rng.randrange(10**6))[10:]
    whole = b"".join(packets[0].data for packets, _ in heard)
    for missed in (rng.randint(1, 40), rng.randint(100, 1400)):
        stream = whole[missed : -rng.randint(1, 900)]
        cuts = [0, *sorted(rng.sample(range(len(stream)), 9)), len(stream)]
        chunks = [stream[start:end] for start, end in itertools.pairwise(cuts)]
        case = f"four whole packets, in a stream that begins {missed} bytes into another,"
        angles = Returns("a list of lists of angles", list_of(list_of(float)))
        got = ask(answer, chunks, case=case, returns=angles)
        expect(got, [joints for _, joints in heard[1:-1]], case, within=0.01)


EXERCISES = [can_joints, crc16, read_request, servo_position, tcp_joints]
