"""Chains of Dynamixel and Feetech servos: register tables behind one serial line."""

import math
import struct
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection
from typing import Any, ClassVar

from spine_lab.drivers import dynamixel, feetech, servo_bus
from spine_lab.drivers.servo_bus import BROADCAST, Packet
from spine_lab.profile.interfaces import ARM_JOINTS, GRIPPER, Servo
from spine_lab.sim.leader import Leader
from spine_lab.sim.physics.bodies import Follower
from spine_lab.sim.rig import Part

_TABLE_SIZE = 256
_POSITIONS = struct.Struct("<i4xi")
"""A Dynamixel's present position and its position trajectory, which the X-Trainer reads."""


class ServoChain(ABC):
    """Servos that measure a leader, or measure and drive a follower."""

    ADDRESS_BYTES: ClassVar[int]
    ID: ClassVar[int]
    BAD_INSTRUCTION: ClassVar[int]
    BAD_ADDRESS: ClassVar[int]
    _take_requests: Callable[[bytearray], list[Packet]]
    _encode: Callable[[Packet], bytes]

    def __init__(self, part: Part, arm: Leader | Follower, memory: dict[str, Any]) -> None:
        self._part, self._arm, self._memory = part, arm, memory
        self._buffer = bytearray()
        self._cut_off: Collection[str] = ()
        count = len(arm.pose()) - 1 if isinstance(arm, Leader) else len(arm.joints)
        self._channels = (*ARM_JOINTS[:count], GRIPPER)
        self.reset()

    def reset(self) -> None:
        """Start from the registers that are remembered, or else from the factory's."""
        self._tables = {
            channel: bytearray.fromhex(self._memory.get(channel, "")) or self._new_table(servo)
            for channel, servo in self._part.servos.items()
        }
        self._index()

    def cut_off(self, channels: Collection[str]) -> None:
        """Silence the servos that lie beyond a break in the chain, and no others."""
        self._cut_off = channels
        self._index()

    def _index(self) -> None:
        self._by_id = {t[self.ID]: c for c, t in self._tables.items() if c not in self._cut_off}

    def receive(self, data: bytes, baud: int) -> bytes:
        """Take bytes that were sent at `baud`, and return the servos' answers."""
        if baud != self._part.baud:
            return b""
        self._buffer += data
        return b"".join([self._obey(request) for request in self._take_requests(self._buffer)])

    @abstractmethod
    def _new_table(self, servo: Servo) -> bytearray: ...

    @abstractmethod
    def _show_position(self, table: bytearray, ticks: int) -> None: ...

    def _identity(self, table: bytearray) -> bytes:
        return b""

    def _refuses(self, table: bytearray, address: int) -> bool:
        return False

    def _obey(self, request: Packet) -> bytes:
        size, by_id = self.ADDRESS_BYTES, self._by_id
        address = int.from_bytes(request.data[:size], "little")
        count = int.from_bytes(request.data[size : 2 * size], "little")
        rest = request.data[2 * size :]
        addressed = by_id.keys() if request.servo == BROADCAST else by_id.keys() & {request.servo}
        match request.code:
            case servo_bus.PING:
                answers = [Packet(i, 0, self._identity(self._tables[by_id[i]])) for i in addressed]
            case servo_bus.READ | servo_bus.SYNC_READ:
                self._measure()
                asked = rest if request.code == servo_bus.SYNC_READ else addressed
                answers = [self._read(i, by_id[i], address, count) for i in asked if i in by_id]
            case servo_bus.WRITE:
                answers = [
                    self._write(i, by_id[i], address, request.data[size:]) for i in addressed
                ]
                answers = [] if request.servo == BROADCAST else answers
            case servo_bus.SYNC_WRITE:
                for start in range(0, len(rest), count + 1):
                    if (servo := rest[start]) in by_id:
                        self._write(servo, by_id[servo], address, rest[start + 1 :][:count])
                answers = []
            case servo_bus.REBOOT:
                answers = [Packet(i, 0, b"") for i in addressed]
            case _:
                answers = [Packet(i, self.BAD_INSTRUCTION, b"") for i in addressed]
        if error := self._memory.get("error"):
            answers = [answer._replace(code=error) for answer in answers]
        return b"".join(map(self._encode, answers))

    def _measure(self) -> None:
        arm = self._arm
        values = arm.sense() if isinstance(arm, Leader) else [*arm.joints, arm.opening]
        for channel, value in zip(self._channels, values, strict=True):
            if servo := self._part.servos.get(channel):
                ticks = round(servo.zero + value * servo.ticks_per_unit)
                self._show_position(self._tables[channel], ticks)

    def _read(self, servo: int, channel: str, address: int, count: int) -> Packet:
        if address + count >= _TABLE_SIZE - 2:
            return Packet(servo, self.BAD_ADDRESS, b"")
        return Packet(servo, 0, bytes(self._tables[channel][address : address + count]))

    def _write(self, servo: int, channel: str, address: int, data: bytes) -> Packet:
        table = self._tables[channel]
        if address + len(data) > _TABLE_SIZE or self._refuses(table, address):
            return Packet(servo, self.BAD_ADDRESS, b"")
        table[address : address + len(data)] = data
        self._memory[channel] = table.hex()
        if address <= self.ID:
            self._index()
        return Packet(servo, 0, b"")


class DynamixelChain(ServoChain):
    """XL330 servos in a leader arm, with the handle's buttons on the same line."""

    ADDRESS_BYTES, ID, BAD_INSTRUCTION, BAD_ADDRESS = 2, dynamixel.ID, 2, 7
    _take_requests = staticmethod(dynamixel.take_packets)
    _encode = staticmethod(dynamixel.encode_status)

    def receive(self, data: bytes, baud: int) -> bytes:
        """Take bytes that were sent at `baud`, and return the servos' or the handle's answer."""
        if data == dynamixel.BUTTON_QUERY and baud == self._part.baud:
            held = isinstance(self._arm, Leader) and self._arm.button
            return b"\x01\xfe" if held else b"\x11\xee"
        return super().receive(data, baud)

    def _new_table(self, servo: Servo) -> bytearray:
        table = bytearray(_TABLE_SIZE)
        table[dynamixel.MODEL : dynamixel.MODEL + 2] = (1200).to_bytes(2, "little")
        table[dynamixel.FIRMWARE], table[dynamixel.ID] = 52, servo.id
        table[dynamixel.BAUD], table[dynamixel.VOLTAGE] = dynamixel.BAUD_CODES[self._part.baud], 50
        return table

    def _show_position(self, table: bytearray, ticks: int) -> None:
        _POSITIONS.pack_into(table, dynamixel.PRESENT_POSITION, ticks, ticks)

    def _identity(self, table: bytearray) -> bytes:
        return bytes([*table[dynamixel.MODEL : dynamixel.MODEL + 2], table[dynamixel.FIRMWARE]])

    def _refuses(self, table: bytearray, address: int) -> bool:
        return address < dynamixel.TORQUE_ENABLE and bool(table[dynamixel.TORQUE_ENABLE])


class FeetechChain(ServoChain):
    """STS servos. Those on a follower drive its joints or its fingers."""

    ADDRESS_BYTES, ID, BAD_INSTRUCTION, BAD_ADDRESS = 1, feetech.ID, 0, 0
    _take_requests = staticmethod(feetech.take_packets)
    _encode = staticmethod(feetech.encode)

    def _new_table(self, servo: Servo) -> bytearray:
        table = bytearray(_TABLE_SIZE)
        table[feetech.MODEL : feetech.MODEL + 2] = (777).to_bytes(2, "little")
        table[feetech.ID], table[feetech.VOLTAGE] = servo.id, 120
        table[feetech.BAUD] = feetech.BAUD_CODES[self._part.baud]
        struct.pack_into("<H", table, feetech.MAX_POSITION, servo.stamp or 4095)
        return table

    def _show_position(self, table: bytearray, ticks: int) -> None:
        raw = feetech.to_word(ticks).to_bytes(2, "little")
        table[feetech.PRESENT_POSITION : feetech.PRESENT_POSITION + 2] = raw

    def _write(self, servo: int, channel: str, address: int, data: bytes) -> Packet:
        status = super()._write(servo, channel, address, data)
        sets_goal = address <= feetech.GOAL_POSITION < address + len(data)
        if sets_goal and "error" not in self._memory and isinstance(arm := self._arm, Follower):
            table, scale = self._tables[channel], self._part.servos[channel]
            table[feetech.TORQUE_ENABLE] = 1  # A goal switches an STS servo's motor on.
            goal = feetech.to_ticks(bytes(table[feetech.GOAL_POSITION :][:2]))
            value = (goal - scale.zero) / scale.ticks_per_unit
            if channel == GRIPPER:
                arm.grip(value)
            else:
                joints = arm.setpoint
                joints[self._channels.index(channel)] = value
                arm.approach(arm.within_limits(joints), math.inf)
        return status
