"""One bus servo: its table of registers, of which the first part is EEPROM."""

from typing import ClassVar

from pydantic import Field

from spine_lab.drivers.calibration import MotorCalibration
from spine_lab.drivers.servo_bus import TICKS_PER_TURN, Register, Registers, ServoBus
from spine_lab.engine.files import Schema

TABLE_SIZE = 256
VOLTAGE_ERROR, OVERHEATING = 0x01, 0x04


class ServoSpec(Schema):
    """A servo as it was built in and calibrated. It then reads zero + value * ticks_per_unit."""

    id: int = Field(ge=0, le=252)
    zero: float
    ticks_per_unit: float
    via: str | None = None
    """On a daisy chain: the wire that leads into it."""
    motor: str = ""
    """Its name in a calibration file."""
    model: int | None = None
    homing_offset: int = 0
    range: tuple[int, int] = (0, TICKS_PER_TURN - 1)
    drive_mode: int = 0
    volts: float = 12.0
    """What it is made for, and what its own supply gives."""

    @property
    def calibration(self) -> MotorCalibration:
        """What a careful calibration finds."""
        low, high = self.range
        return MotorCalibration(
            id=self.id,
            drive_mode=self.drive_mode,
            homing_offset=self.homing_offset,
            range_min=low,
            range_max=high,
        )


class Servo:
    """The base of both families. Values are a joint's radians, or a gripper's opening."""

    BUS: ClassVar[type[ServoBus]]
    SPEED_UNIT: ClassVar[float]
    """Ticks a second, in one unit of its speed registers."""
    MOTION: ClassVar[range]
    """The addresses of its goal position, and of the speed and acceleration that go with it."""
    MAX_TEMPERATURE = 70

    def __init__(self, spec: ServoSpec, baud: int, eeprom: str = "", table: str = "") -> None:
        """Start it. `eeprom` and `table` are in hex: what it has stored, and all that it had."""
        self.spec, self._built_for_baud = spec, baud
        self.registers: Registers = self.BUS.REGISTERS
        self.table = bytearray(TABLE_SIZE)
        self.eeprom = bytearray.fromhex(eeprom) or self.factory_eeprom()
        if table:
            self.table[:] = bytes.fromhex(table)
        else:
            self.boot()
        self.apply_settings()

    def __getitem__(self, register: Register) -> int:
        return register.decode(self.table)

    def __setitem__(self, register: Register, value: int) -> None:
        self.table[register.address : register.address + register.size] = register.encode(value)

    @property
    def id(self) -> int:
        """The id that it answers to."""
        return self.table[self.registers.id.address]

    @property
    def calibration(self) -> MotorCalibration:
        """What its registers hold, under the id that its joint should have."""
        registers = self.registers
        return MotorCalibration(
            id=self.spec.id,
            drive_mode=self[registers.drive_mode] if registers.drive_mode else 0,
            homing_offset=self[registers.homing_offset],
            range_min=self[registers.min_position],
            range_max=self[registers.max_position],
        )

    def factory_eeprom(self) -> bytearray:
        """Return the EEPROM that it has in a rig that works."""
        running, self.table = self.table, bytearray(TABLE_SIZE)
        registers = self.registers
        self[registers.id] = self.spec.id
        self[registers.baud] = self.BUS.BAUD_CODES[self._built_for_baud]
        self._set_calibration(self.spec.calibration)
        self._set_defaults()
        built, self.table = self.table, running
        return built[: registers.torque_enable.address]

    def boot(self) -> None:
        """Start from its EEPROM, with the torque off."""
        self.table[:] = self.eeprom.ljust(TABLE_SIZE, b"\0")

    def store(self, register: Register, value: int) -> None:
        """Set a register of the EEPROM for good, as its vendor's tool would."""
        self[register] = value
        self.eeprom[register.address : register.address + register.size] = register.encode(value)

    def calibrate(self, calibration: MotorCalibration) -> None:
        """Store a calibration."""
        running, self.table = self.table, self.eeprom
        self._set_calibration(calibration)
        self.table = running
        self._set_calibration(calibration)

    def apply_settings(self) -> None:
        """Work out what follows from its registers. Call it after a change to any but MOTION's."""
        raise NotImplementedError

    def hears(self, baud: int) -> bool:
        """Say whether it is set to a baud rate."""
        return self.BUS.BAUD_CODES.get(baud) == self.table[self.registers.baud.address]

    def errors(self, volts: float, temperature: int, latched: int) -> int:
        """Return its error bits, given its supply, its temperature and those that are latched."""
        registers = self.registers
        if not self[registers.min_voltage] <= 10 * volts <= self[registers.max_voltage]:
            latched |= VOLTAGE_ERROR
        return latched | OVERHEATING if temperature > self.MAX_TEMPERATURE else latched

    def write(self, address: int, data: bytes) -> int:
        """Take a write from the bus, and return the error code of its answer."""
        raise NotImplementedError

    def status_code(self, errors: int) -> int:
        """Return the error byte of an answer, given its error bits."""
        raise NotImplementedError

    def strength(self, errors: int) -> float:
        """Return the share of its torque with which it holds its goal. At 0 it is limp."""
        raise NotImplementedError

    def ticks_at(self, value: float) -> int:
        """Return the position that it reports."""
        raise NotImplementedError

    def goal(self) -> float | None:
        """Return the value that it heads for, or None if its mode has no goal position."""
        raise NotImplementedError

    def goal_speed(self) -> float:
        """Return, in a mode with no goal position, its speed in units a second."""
        raise NotImplementedError

    def show_position(self, value: float) -> None:
        """Put a measured value into its registers."""
        self[self.registers.position] = self.ticks_at(value)

    def _set_defaults(self) -> None:
        raise NotImplementedError

    def _set_calibration(self, calibration: MotorCalibration) -> None:
        registers = self.registers
        self[registers.homing_offset] = calibration.homing_offset
        self[registers.min_position] = calibration.range_min
        self[registers.max_position] = calibration.range_max
        if registers.drive_mode:
            self[registers.drive_mode] = calibration.drive_mode

    def _position_limits(self) -> tuple[int, int]:
        return self[self.registers.min_position], self[self.registers.max_position]
