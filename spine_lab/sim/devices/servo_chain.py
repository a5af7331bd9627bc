"""Servos on one serial line, which measure a leader, or measure and drive a follower."""

from collections.abc import Iterable
from itertools import takewhile, zip_longest
from typing import Any, ClassVar

from spine_lab.devices.device import GRIPPER
from spine_lab.drivers import servo_bus
from spine_lab.drivers.servo_bus import BROADCAST, Packet
from spine_lab.sim.devices.arm import ArmState, ArmTwin
from spine_lab.sim.devices.device import SerialTwin, Surroundings
from spine_lab.sim.devices.servo import TABLE_SIZE, Servo, ServoSpec
from spine_lab.sim.parts import PartSpec

MOVING_RAD_S = 0.05
MAX_ANSWERS = 64


class ChainSpec(PartSpec):
    """A chain's entry in rig.yaml."""

    baud: int
    servos: dict[str, ServoSpec]
    """By the channel that each measures or drives: j1, j2 and so on, or gripper. Any other name
    is an idle servo."""
    calibration: str = ""
    """Its calibration file, in the workspace."""

    @property
    def has_joints(self) -> bool:
        return "j1" in self.servos

    @property
    def has_gripper(self) -> bool:
        return GRIPPER in self.servos

    @property
    def inner_wires(self) -> list[str]:
        return [servo.via for servo in self.servos.values() if servo.via]

    @property
    def bindings(self) -> dict[str, str]:
        return {"baud": str(self.baud)}

    @property
    def traits(self) -> set[str]:
        traits = super().traits
        if len(self.servos) > 1:
            traits.add("chain")
        if self.calibration:
            is_low_voltage = all(servo.volts < 10 for servo in self.servos.values())
            traits |= {"calibrated", "low_voltage" if is_low_voltage else "high_voltage"}
        return traits


class ChainState(ArmState):
    """In `memory`, each servo's table goes by its channel, and `error` has latched error bits."""

    eeprom: dict[str, str] = {}
    """By channel, in hex: what a servo has stored, if that is not as it was built."""
    mute: str = ""
    """The channel of a servo that is dead."""
    supply_volts: int = 0
    """Of a supply that is not its own."""
    temperature: int = 32
    calibration_copy: str = ""
    """Where a rig that this twin stands in for has the arm's calibration file."""


class ServoChain(ArmTwin, SerialTwin):
    """The protocol and the motors. Two servos that answer at once corrupt each other."""

    Spec = ChainSpec
    State = ChainState
    NOUN = "servos"
    SERVO: ClassVar[type[Servo]]
    BAD_INSTRUCTION: ClassVar[int]
    BAD_ADDRESS: ClassVar[int]
    WAITS_ITS_TURN: ClassVar[bool] = False
    """Whether a servo answers a Sync Read only after the one before it in the list has."""
    encode_status: ClassVar["staticmethod[[tuple[int, int, bytes]], bytes]"]
    """Returns the bytes of an answer, given its id, error byte and data."""

    def __init__(self, spec: Any, state: Any, surroundings: Surroundings) -> None:
        super().__init__(spec, state, surroundings)
        self.servos = {
            channel: self.SERVO(
                servo, spec.baud, state.eeprom.get(channel, ""), state.memory.get(channel, "")
            )
            for channel, servo in spec.servos.items()
        }
        self._leads = spec.role == "leader"
        self._has_joints = any(channel != GRIPPER for channel in spec.servos)
        count = (
            len(surroundings.leader.pose()) - 1
            if self._leads
            else len(surroundings.follower.joints)
        )
        self._indices = {f"j{joint + 1}": joint for joint in range(count)} | {GRIPPER: -1}
        self._encoders = [
            (servo.show_position, self._indices[channel])
            for channel, servo in self.servos.items()
            if channel in self._indices
        ]
        self._buffer = bytearray()
        self._listening: dict[int, dict[int, list[str]]] = {}
        """By baud rate and then by id, the channels of the servos that hear."""
        self._powered: list[str] = list(self.servos)
        self._status_codes: dict[str, int] = {}
        self._strengths: dict[str, float] = {}
        self._latched = state.memory.get("error", 0)
        self._turning: set[str] = set()
        self._sensed: list[float] = []
        self._answers: dict[tuple[bytes, int], bytes] = {}
        """Requests that changed nothing are answered alike, for as long as the joints rest."""
        self._changes = 0

    def identity(self, servo: Servo) -> bytes:
        """Return the data of an answer to a ping."""
        return b""

    def update(self) -> None:
        """A break in the daisy chain takes the power from every servo beyond it."""
        super().update()
        was_powered, self._powered = self._powered, []
        is_fed = self.state.powered
        for channel, servo in self.servos.items():
            if servo.spec.via:
                is_fed = is_fed and self.surroundings.conducts(servo.spec.via)
            if is_fed and channel != self.state.mute:
                self._powered.append(channel)
            elif channel in was_powered:
                servo.boot()
                self.state.memory.pop(channel, None)
        self._latched = self.state.memory.get("error", 0)
        for channel in self.servos:
            self._refresh(channel)

    def receive(self, data: bytes, baud: int) -> bytes:
        if self._latched != self.state.memory.get("error", 0):
            self.update()
        sensed = self._values()
        if sensed != self._sensed or self._buffer or len(self._answers) > MAX_ANSWERS:
            self._sensed = sensed
            self._answers.clear()
        elif (answer := self._answers.get((data, baud))) is not None:
            return answer
        is_whole, changes = not self._buffer, self._changes
        answer = self._work_out(data, baud)
        if self._changes != changes:
            self._answers.clear()
        elif is_whole and not self._buffer:
            self._answers[data, baud] = answer
        return answer

    def save(self, channel: str) -> None:
        """Put a servo's registers into the state, and have them take effect."""
        servo = self.servos[channel]
        if channel in self._powered:
            self.state.memory[channel] = servo.table.hex()
        self.state.eeprom[channel] = servo.eeprom.hex()
        self._refresh(channel)

    def _work_out(self, data: bytes, baud: int) -> bytes:
        if baud not in self._listening:
            self._listening[baud] = {}
            for channel in self._powered:
                if self.servos[channel].hears(baud):
                    self._listening[baud].setdefault(self.servos[channel].id, []).append(channel)
        if not (by_id := self._listening[baud]):
            return b""
        self._buffer += data
        answers = b""
        for request in self.SERVO.BUS.take_packets(self._buffer):
            answers += self._obey(request, by_id)
        return answers

    def _obey(self, request: Packet, by_id: dict[int, list[str]]) -> bytes:
        asked, instruction, data = request
        size = self.SERVO.BUS.ADDRESS_BYTES
        address = int.from_bytes(data[:size], "little")
        count = int.from_bytes(data[size : 2 * size], "little")
        rest = data[2 * size :]
        if instruction == servo_bus.SYNC_WRITE:
            for start in range(0, len(rest), count + 1):
                for channel in by_id.get(rest[start], ()):
                    self._write(channel, address, rest[start + 1 : start + 1 + count])
            return b""
        ids: Iterable[int]
        if instruction == servo_bus.SYNC_READ:
            ids = takewhile(by_id.__contains__, rest) if self.WAITS_ITS_TURN else rest
        else:
            ids = sorted(by_id) if asked == BROADCAST else (asked,)
        is_read = instruction in (servo_bus.READ, servo_bus.SYNC_READ)
        if is_read:
            self._measure(range(address, address + count))
        answers, end = b"", address + count
        for servo in ids:
            on_the_wire = b""
            for channel in by_id.get(servo, ()):
                if is_read and end < TABLE_SIZE - 2:
                    code, data = 0, bytes(self.servos[channel].table[address:end])
                else:
                    code, data = self._carry_out(channel, request, address)
                answer = self.encode_status((servo, code | self._status_codes[channel], data))
                on_the_wire = _on_one_wire(on_the_wire, answer) if on_the_wire else answer
            answers += on_the_wire
        return b"" if asked == BROADCAST and instruction == servo_bus.WRITE else answers

    def _carry_out(self, channel: str, request: Packet, address: int) -> tuple[int, bytes]:
        """Return the error code and the data with which a servo answers all but a valid read."""
        servo = self.servos[channel]
        match request.code:
            case servo_bus.WRITE:
                return self._write(channel, address, request.data[servo.BUS.ADDRESS_BYTES :]), b""
            case servo_bus.READ | servo_bus.SYNC_READ:
                return self.BAD_ADDRESS, b""
            case servo_bus.PING:
                return 0, self.identity(servo)
            case servo_bus.REBOOT:
                servo.boot()
                self._latched = 0
                self.state.memory.pop("error", None)
                self.save(channel)
                self.update()
                return 0, b""
        return self.BAD_INSTRUCTION, b""

    def _write(self, channel: str, address: int, data: bytes) -> int:
        servo, end = self.servos[channel], address + len(data)
        if end > TABLE_SIZE:
            return self.BAD_ADDRESS
        had_torque = servo.table[servo.registers.torque_enable.address]
        if had_torque and address in servo.MOTION and end - 1 in servo.MOTION:
            # This is most of the traffic, and it changes nothing but the aim.
            before = servo.table[address:end]
            code = servo.write(address, data)
            if servo.table[address:end] != before:
                self.state.memory[channel] = servo.table.hex()
                self._changes += 1
            self._aim(channel)
            return code
        if not had_torque and channel in self._indices:  # So that the torque comes on in place.
            servo[servo.registers.goal] = servo.ticks_at(self._sensed[self._indices[channel]])
        code = servo.write(address, data)
        self.save(channel)
        return code

    def _values(self) -> list[float]:
        if self._leads:
            return self.surroundings.leader.sense()
        arm = self.surroundings.follower
        return [*arm.joints, arm.opening] if self._has_joints else [arm.opening]

    def _measure(self, asked: range) -> None:
        """Update the positions and, if they are among the addresses asked, the speeds and loads."""
        values, registers = self._sensed, self.SERVO.BUS.REGISTERS
        for show_position, joint in self._encoders:
            show_position(values[joint])
        motion = registers.velocity, registers.load, registers.moving
        if self._leads or not any(register.address in asked for register in motion):
            return
        arm = self.surroundings.follower
        for channel, servo in self.servos.items():
            if channel != GRIPPER and (index := self._indices.get(channel)) is not None:
                speed = arm.speeds[index]
                ticks_per_s = speed * servo.spec.ticks_per_unit
                servo[registers.velocity] = round(ticks_per_s / servo.SPEED_UNIT)
                servo[registers.load] = round(1000 * arm.load(index))
                servo[registers.moving] = int(abs(speed) > MOVING_RAD_S)

    def _refresh(self, channel: str) -> None:
        """Work out a servo's errors, and set its motor as they and its registers say."""
        servo, state = self.servos[channel], self.state
        registers, volts = servo.registers, state.supply_volts or servo.spec.volts
        self._changes += 1
        self._answers.clear()
        self._listening = {}
        servo.apply_settings()
        if channel in self._powered and channel in self._indices:  # It measures as it starts.
            servo.show_position(self._values()[self._indices[channel]])
        errors = servo.errors(volts, state.temperature, self._latched)
        self._status_codes[channel] = servo.status_code(errors)
        servo[registers.errors], servo[registers.voltage] = errors, round(10 * volts)
        servo[registers.temperature] = state.temperature
        if self._leads:
            joints = (self.servos[c] for c in self._powered if c != GRIPPER)
            self.surroundings.leader.lock(any(joint[registers.torque_enable] for joint in joints))
        if self._leads or channel not in self._indices:
            return
        strength = 0.0
        if channel in self._powered and servo[registers.torque_enable]:
            strength = servo.strength(errors) * min(1.0, volts / servo.spec.volts)
        self._strengths[channel] = strength
        if channel != GRIPPER:
            self.surroundings.follower.set_strength(self._indices[channel], strength)
        self._aim(channel)

    def _aim(self, channel: str) -> None:
        if not self._strengths.get(channel):
            return
        goal = self.servos[channel].goal()
        if goal is not None:
            self._set_target(channel, goal)
        elif channel not in self._turning:
            self._turning.add(channel)
            self._turn(channel, self._values()[self._indices[channel]])

    def _turn(self, channel: str, value: float) -> None:
        """Advance a servo that runs at a speed, for as long as it does."""
        servo, tick_s = self.servos[channel], self.surroundings.tick_s
        if not self._strengths[channel] or servo.goal() is not None:
            self._turning.discard(channel)
            return
        reached = self._set_target(channel, value + servo.goal_speed() * tick_s)
        self.surroundings.later(tick_s / 2, lambda: self._turn(channel, reached))

    def _set_target(self, channel: str, value: float) -> float:
        arm = self.surroundings.follower
        if channel == GRIPPER:
            arm.grip(value)
            return min(max(value, 0.0), 1.0)
        return arm.aim_joint(self._indices[channel], value)


def _on_one_wire(one: bytes, other: bytes) -> bytes:
    """Return what the host gets of two answers that are sent at once: a low bit wins."""
    if one == other:
        return one
    mixed = [a & b for a, b in zip_longest(one, other, fillvalue=0xFF)]
    return bytes(mixed[:-1])  # Their clocks differ too, so the framing is lost.
