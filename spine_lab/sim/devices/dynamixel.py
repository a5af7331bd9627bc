"""The twin of a chain of Dynamixel X-series servos."""

import struct

from spine_lab.drivers import dynamixel
from spine_lab.drivers.servo_bus import TICKS_PER_TURN, Register
from spine_lab.sim.devices.servo import VOLTAGE_ERROR, Servo
from spine_lab.sim.devices.servo_upkeep import OVERLOAD, ServoChainTwin

XL330_M288 = 1200
PWM_LIMIT, FULL_PWM = Register(36, 2), 885
GOAL_VELOCITY = Register(104, 4, signed=True)
POSITION_AND_TRAJECTORY = struct.Struct("<i4xi")
POSITION_MODE = 3
DATA_LIMIT_ERROR, ACCESS_ERROR = 6, 7


class DynamixelServo(Servo):
    """It reports its position, reversed if its drive mode says so, plus its homing offset.

    The count runs on past a turn. It is folded into one turn at power-on, and in position mode
    whenever the torque comes on.
    """

    BUS = dynamixel.DynamixelBus
    SPEED_UNIT = 0.229 / 60 * TICKS_PER_TURN
    MOTION = range(GOAL_VELOCITY.address, 120)

    _folded_by: int | None = None
    """The whole turns, in ticks, that its count leaves out. None until it has started."""

    def boot(self) -> None:
        super().boot()
        self._folded_by = None
        self[self.registers.torque_limit], self[self.registers.p_gain] = self[PWM_LIMIT], 400

    def write(self, address: int, data: bytes) -> int:
        goal = self.registers.goal
        stored = data[: max(0, len(self.eeprom) - address)]
        if stored and self[self.registers.torque_enable]:
            return ACCESS_ERROR
        if (address, len(data), self[self.registers.mode]) == (
            goal.address,
            goal.size,
            POSITION_MODE,
        ):
            ticks = goal.decode(data, address)
            low, high = self._position_limits()
            if not low <= ticks <= high:
                return DATA_LIMIT_ERROR
        had_torque = self[self.registers.torque_enable]
        self.table[address : address + len(data)] = data
        if self[self.registers.torque_enable] > had_torque:
            self._fold()
        self.eeprom[address : address + len(stored)] = stored
        return 0

    def status_code(self, errors: int) -> int:
        return dynamixel.ALERT if errors else 0

    def strength(self, errors: int) -> float:
        if errors & ~VOLTAGE_ERROR or self[self.registers.p_gain] == 0:
            return 0.0
        return min(self[self.registers.torque_limit], FULL_PWM) / FULL_PWM

    def apply_settings(self) -> None:
        spec, registers = self.spec, self.registers
        assert registers.drive_mode
        unshifted, offset = spec.zero - spec.homing_offset, self[registers.homing_offset]
        if self[registers.drive_mode] & 1 == spec.drive_mode:
            self._zero, self._ticks_per_unit = unshifted + offset, spec.ticks_per_unit
        else:
            self._zero = TICKS_PER_TURN - 1 - unshifted + offset
            self._ticks_per_unit = -spec.ticks_per_unit

    def ticks_at(self, value: float) -> int:
        ticks = round(self._zero + value * self._ticks_per_unit)
        if self._folded_by is None:
            self._folded_by = self._whole_turns(ticks)
        return ticks - self._folded_by

    def show_position(self, value: float) -> None:
        """The X-Trainer reads the trajectory, which is the position while the torque is off."""
        ticks = self.ticks_at(value)
        POSITION_AND_TRAJECTORY.pack_into(self.table, dynamixel.PRESENT_POSITION, ticks, ticks)

    def goal(self) -> float | None:
        if self[self.registers.mode] not in self.BUS.POSITION_MODES:
            return None
        ticks = self[self.registers.goal] + (self._folded_by or 0)
        return (ticks - self._zero) / self._ticks_per_unit

    def goal_speed(self) -> float:
        return self[GOAL_VELOCITY] * self.SPEED_UNIT / self._ticks_per_unit

    def _whole_turns(self, ticks: int) -> int:
        return (ticks - self[self.registers.homing_offset]) // TICKS_PER_TURN * TICKS_PER_TURN

    def _fold(self) -> None:
        """Fold the count. The goal has just been set to the position, and goes with it."""
        if self[self.registers.mode] == POSITION_MODE and self._folded_by is not None:
            turns = self._whole_turns(self[self.registers.goal])
            self._folded_by += turns
            self[self.registers.goal] -= turns

    def _set_defaults(self) -> None:
        registers = self.registers
        self[registers.model], self[registers.firmware] = self.spec.model or XL330_M288, 52
        self[registers.mode], self[PWM_LIMIT] = POSITION_MODE, FULL_PWM
        limits = (60, 140) if self.spec.volts > 10 else (35, 70)
        self[registers.min_voltage], self[registers.max_voltage] = limits


class DynamixelTwin(ServoChainTwin):
    """Such as either arm of a Koch, or an X-Trainer's leader, whose buttons share the line."""

    SERVO = DynamixelServo
    BAD_INSTRUCTION, BAD_ADDRESS = 2, ACCESS_ERROR
    WAITS_ITS_TURN = True
    FAULTS = (*ServoChainTwin.FAULTS, OVERLOAD)
    encode_status = staticmethod(dynamixel.encode_status)

    def identity(self, servo: Servo) -> bytes:
        return bytes(
            [*servo.table[dynamixel.MODEL : dynamixel.MODEL + 2], servo.table[dynamixel.FIRMWARE]]
        )

    def receive(self, data: bytes, baud: int) -> bytes:
        if data == dynamixel.BUTTON_QUERY and baud == self.spec.baud:
            is_held = self.spec.role == "leader" and self.surroundings.leader.button
            return b"\x01\xfe" if is_held else b"\x11\xee"
        return super().receive(data, baud)
