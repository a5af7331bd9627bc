"""Lab 1: how a rig talks."""

import itertools
import struct
from random import Random
from typing import Any

from spine_lab.drivers import dynamixel
from spine_lab.drivers.servo_bus import READ, Packet
from spine_lab.study.labs.exercise import exercise, expect, given
from spine_lab.study.labs.traffic import capture


@exercise(
    "The leader's frames are on the same bus. Keep only the follower's three identifiers.",
    "dict(frames) keeps the last frame of each identifier.",
    "The struct format has `>` for big-endian, and `i` for a signed 32-bit number.",
)
def can_joints(answer: Any, rng: Random) -> None:
    frames: list[tuple[int | None, bytes]] = []
    for packets, joints in capture("can", 30, rng.randrange(10**6))[9::10]:
        frames += [(packet.identifier, packet.data) for packet in rng.sample(packets, len(packets))]
        expect(given(answer(list(frames))), joints, f"{len(frames)} frames", within=0.01)


@exercise(
    "Try it on b'123456789', which gives 0xFEE8.",
    "Python's integers never overflow, so mask with 0xFFFF after each shift.",
)
def crc16(answer: Any, rng: Random) -> None:
    for data in (b"123456789", b"", *(rng.randbytes(size) for size in (1, 7, 40))):
        expect(given(answer(data)), int.from_bytes(dynamixel.crc(data), "little"), repr(data))


@exercise(
    "Compare your bytes with the host's in the packet view.",
    "The length counts the instruction, the parameters and the CRC: 7 here.",
)
def read_request(answer: Any, rng: Random) -> None:
    for _ in range(5):
        asked = rng.randint(1, 250), rng.randint(0, 600), rng.choice([1, 2, 4])
        wanted = dynamixel.encode(Packet(asked[0], READ, struct.pack("<HH", *asked[1:])))
        expect(bytes(given(answer(*asked))).hex(" "), wanted.hex(" "), str(asked))


@exercise(
    "A status has one byte more than a request before its parameters: the error.",
    "A position can be negative.",
    "Check the size and the CRC before anything else.",
)
def servo_position(answer: Any, rng: Random) -> None:
    for ticks in (rng.randint(0, 4095), rng.randint(-500, -10), rng.randint(4096, 9000)):
        servo = rng.randint(1, 250)
        status = dynamixel.encode_status(Packet(servo, 0, struct.pack("<i", ticks)))
        expect(tuple(given(answer(status))), (servo, ticks), status.hex(" "))
        flipped = bytearray(status)
        flipped[rng.randint(9, 12)] ^= 1 << rng.randrange(8)
        expect(answer(bytes(flipped)), None, "a packet with one bit flipped")
        expect(answer(status[:6]), None, "a packet that is cut short")


@exercise(
    "Join the chunks first. Where they were cut means nothing.",
    "bytes.find(MAGIC, start) finds the mark. The packet began 48 bytes earlier.",
    "The first mark may belong to a packet whose start you missed, and the last may be unfinished.",
)
def tcp_joints(answer: Any, rng: Random) -> None:
    heard = capture("tcp", 16, rng.randrange(10**6))[10:]
    whole = b"".join(packets[0].data for packets, _ in heard)
    for missed in (rng.randint(1, 40), rng.randint(100, 1400)):
        stream = whole[missed : -rng.randint(1, 900)]
        cuts = [0, *sorted(rng.sample(range(len(stream)), 9)), len(stream)]
        chunks = [stream[start:end] for start, end in itertools.pairwise(cuts)]
        case = f"four whole packets, in a stream that begins {missed} bytes into another,"
        expect(given(answer(chunks)), [joints for _, joints in heard[1:-1]], case, within=0.01)


EXERCISES = [can_joints, crc16, read_request, servo_position, tcp_joints]
