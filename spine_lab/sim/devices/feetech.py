"""The twin of a chain of Feetech STS3215 servos."""

from spine_lab.drivers import feetech
from spine_lab.drivers.servo_bus import TICKS_PER_TURN, Register
from spine_lab.sim.devices.arm import BROWNOUT
from spine_lab.sim.devices.servo import Servo
from spine_lab.sim.devices.servo_upkeep import OVERLOAD, ServoChainTwin

STS3215 = 777
MAX_TORQUE, UNLOADING_CONDITION = Register(16, 2), Register(19)
GOAL_VELOCITY = Register(46, 2, sign_bit=15)
FULL_P_GAIN = 16


class FeetechServo(Servo):
    """It reports its position less its homing offset, within one turn."""

    BUS = feetech.FeetechBus
    SPEED_UNIT = 1.0
    MOTION = range(feetech.ACCELERATION, feetech.TORQUE_LIMIT)

    def boot(self) -> None:
        super().boot()
        self[self.registers.torque_limit] = self[MAX_TORQUE]

    def write(self, address: int, data: bytes) -> int:
        self.table[address : address + len(data)] = data
        if address < len(self.eeprom) and not self.table[feetech.LOCK]:
            stored = data[: len(self.eeprom) - address]
            self.eeprom[address : address + len(stored)] = stored
        if address <= feetech.GOAL_POSITION < address + len(data):
            self.table[feetech.TORQUE_ENABLE] = 1  # A goal switches an STS servo's motor on.
        return 0

    def status_code(self, errors: int) -> int:
        return errors

    def strength(self, errors: int) -> float:
        if errors & self[UNLOADING_CONDITION]:
            return 0.0
        share = min(self[self.registers.torque_limit], 1000) / 1000
        return share * min(1.0, self[self.registers.p_gain] / FULL_P_GAIN)

    def apply_settings(self) -> None:
        spec, registers = self.spec, self.registers
        self._zero = spec.zero + spec.homing_offset - self[registers.homing_offset]
        self._limits = self._position_limits() if self[registers.mode] == 0 else None
        """Of its goal position, if its mode has one."""

    def ticks_at(self, value: float) -> int:
        return round(self._zero + value * self.spec.ticks_per_unit) % TICKS_PER_TURN

    def goal(self) -> float | None:
        if self._limits is None:
            return None
        spec, (low, high) = self.spec, self._limits
        ticks = min(max(self[self.registers.goal], low), high) - self._zero
        # Of the angles that read alike, it is the one within half a turn of mid-range.
        lowest = (sum(spec.range) - TICKS_PER_TURN) / 2 - spec.zero
        return ((ticks - lowest) % TICKS_PER_TURN + lowest) / spec.ticks_per_unit

    def goal_speed(self) -> float:
        return self[GOAL_VELOCITY] / self.spec.ticks_per_unit

    def _set_defaults(self) -> None:
        registers = self.registers
        self.table[:2] = 3, 10  # The firmware's version.
        self[registers.model] = self.spec.model or STS3215
        self[registers.min_voltage] = 40
        self[registers.max_voltage] = 140 if self.spec.volts > 10 else 80
        self[registers.p_gain], self[MAX_TORQUE] = 32, 1000
        self[UNLOADING_CONDITION] = 0x2C  # Overheating, overcurrent and overload.
        self[Register(8)], self[Register(13)] = 1, self.MAX_TEMPERATURE


class FeetechTwin(ServoChainTwin):
    """Such as either arm of an SO-101, or an X-Trainer's gripper."""

    SERVO = FeetechServo
    BAD_INSTRUCTION = BAD_ADDRESS = 0
    FAULTS = (*ServoChainTwin.FAULTS, BROWNOUT, OVERLOAD.model_copy(update={"fits": ["follower"]}))

    encode_status = staticmethod(feetech.encode)
