"""Lab 1: how a rig talks."""

import math
import struct

HEADER = b"\xff\xff\xfd\x00"
MAGIC = struct.pack("<Q", 0x0123456789ABCDEF)


def can_joints(frames):
    latest = dict(frames)
    data = latest[0x2A5] + latest[0x2A6] + latest[0x2A7]
    return [math.radians(value / 1000) for value in struct.unpack(">6i", data)]


def crc16(data):
    value = 0
    for byte in data:
        value ^= byte << 8
        for _ in range(8):
            value = (value << 1 ^ (0x8005 if value & 0x8000 else 0)) & 0xFFFF
    return value


def read_request(servo, address, count):
    packet = HEADER + struct.pack("<BHBHH", servo, 7, 0x02, address, count)
    return packet + struct.pack("<H", crc16(packet))


def servo_position(packet):
    if len(packet) != 15:
        return None
    header, servo, _length, _instruction, _error, ticks, crc = struct.unpack("<4sBHBBiH", packet)
    return (servo, ticks) if (header, crc) == (HEADER, crc16(packet[:-2])) else None


def tcp_joints(chunks):
    stream = b"".join(chunks)
    first = stream.find(MAGIC, 48) - 48
    return [
        [math.radians(angle) for angle in struct.unpack_from("<6d", stream, start + 432)]
        for start in range(first, len(stream) - 1439, 1440)
    ]
