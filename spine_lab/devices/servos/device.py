"""A servo chain as a device: its check, its failure modes and its repairs."""

import math
from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from typing import ClassVar

from spine_lab.adapters import Host
from spine_lab.devices import knowledge
from spine_lab.devices.context import PATIENCE_S, DeviceContext, at_socket, held_by
from spine_lab.devices.device import GRIPPER, Reader, Writer
from spine_lab.devices.drafting import DraftProfile, Fact
from spine_lab.devices.findings import Finding, finding, unusable
from spine_lab.devices.knowledge import FOLLOWER, Knowledge, mode, signature, step
from spine_lab.devices.registry import device_kinds
from spine_lab.devices.scanning import Attached, MayOpen, Trouble
from spine_lab.devices.servos.chain import TICKS_PER_RADIAN, ChainSettings, Readout
from spine_lab.devices.servos.control import judge_control
from spine_lab.devices.servos.drafting import Family, add_chains
from spine_lab.devices.servos.health import at_other_bauds, judge_chain, wrong_ids
from spine_lab.devices.servos.scan import scan_ports
from spine_lab.devices.servos.search import Search
from spine_lab.drivers.servo_bus import ServoBus
from spine_lab.engine.errors import DeviceError, HostError

NUDGE_RAD = 0.1
_NO_DRIVER = "but has no serial port; brltty may have claimed it: sudo apt remove brltty"


class ServoChain(ChainSettings):
    """The base of both families."""

    TELLTALE_KEY: ClassVar[str] = ""
    """A setting beside a port that shows its servos to be of this family."""
    ARM = "hobby"
    KNOWLEDGE = Knowledge(
        {
            **knowledge.ARM_MODES,
            # USB does not power the servos, and in public reports their supply is the usual cause.
            "unpowered": mode("connected", 0.05, "has no motor power"),
            "slipped_horn": mode(
                "calibrated",
                0.003,
                "has a wrong zero: a horn has slipped, or was calibrated askew",
                FOLLOWER,
            ),
            "alarm": knowledge.ALARM,
            "brownout": knowledge.BROWNOUT,
            "held_back": mode(
                "obeys",
                0.003,
                "ignores its goals: its torque is off, or its speed or torque limit is 0",
                FOLLOWER,
            ),
            "dead_servo": mode("complete", 0.003, "has a servo that has failed"),
            "new_servo": mode("complete", 0.0005, "has a servo with the wrong id"),
            "mixed_ids": mode("numbered", 0.005, "has servos with the wrong ids or baud rate"),
            "wrong_supply": mode("supply", 0.005, "has a supply of the wrong voltage"),
            "miscalibrated": mode("calibration", 0.02, "has a missing or wrong calibration"),
            "wrong_servo": mode("compatible", 0.005, "has a servo of another model or firmware"),
            "wrong_registers": mode(
                "mode", 0.005, "has a servo that is not set up to hold a position", FOLLOWER
            ),
        },
        [
            knowledge.IS_IT_LIT,
            knowledge.POWER_ON,
            step(
                "power_cycle",
                45,
                "alarm unpowered",
                "Support the {part}, which may drop. Free it of any load and let it cool, then "
                "switch its power off and on again.",
            ),
            step(
                "change_supply",
                60,
                "wrong_supply",
                "Support the {part}, which may drop. Give it a supply of the voltage that is "
                "printed on its servos.",
            ),
            step("calibrate", 300, "slipped slipped_horn miscalibrated", "Calibrate the {part}."),
            step(
                "restore",
                180,
                "new_servo mixed_ids wrong_registers held_back",
                "Set up the servos of the {part} again, one at a time, each with the id of its "
                "joint, and with its maker's mode, gains, speed and torque limit.",
            ),
            step(
                "service",
                600,
                f"brownout dead_servo wrong_servo {knowledge.WEAR}",
                knowledge.SERVICE,
            ),
        ],
        [
            signature(
                "could not open port|Failed to set torque|motor check failed|Failed to sync|servo "
                "\\d+ reports error|RxPacketError"
            )
        ],
    )

    @classmethod
    def check(cls, context: DeviceContext, parts: list[str]) -> Iterator[Finding]:
        """Find each chain and judge its servos, or else say how far its connection reaches."""
        search = Search(context, parts)
        for part in parts:
            if part in search.lost:
                yield from _judge_lost(context, part, search)
                continue
            adapter = context.device(part, ServoChain).adapter
            yield finding("usb", adapter, "connected").passed("its serial port is there")
            yield from judge_chain(context, part)

    def check_motion(self, context: DeviceContext, part: str) -> Iterator[Finding]:
        """Turn the last joint a little, see how soon it goes, and turn it back.

        One that does not go at all is left to the cycle's larger moves, which tell why.
        """
        joints = [channel for channel in self.servos if channel != GRIPPER]
        if not joints:
            return
        joint, lag_s = joints[-1], context.profile.tolerances.lag_s
        servo, (zero, _) = self.servos[joint].id, self.scales(context, part)[joint]
        # A lost packet proves nothing about time, and the soak has judged the losses.
        with suppress(OSError, KeyError), closing(self.connect(context, part)) as bus:
            (had_torque,) = bus.read(servo, bus.REGISTERS.torque_enable.address, 1)
            start = self.take_hold(bus, servo)
            try:
                nudge = math.copysign(NUDGE_RAD * TICKS_PER_RADIAN, start - zero)
                self.send_to(bus, servo, round(start - nudge))
                asked, has_moved = context.host.now(), False
                while not has_moved and context.host.now() < asked + PATIENCE_S:
                    context.host.sleep(lag_s)
                    has_moved = abs(bus.positions([servo])[servo] - start) > abs(nudge) / 3
                waited_s = context.host.now() - asked
            finally:
                self.send_to(bus, servo, start)
                if not had_torque:
                    context.host.sleep(lag_s)
                    bus.set_torque(servo, False)
            if has_moved:
                evidence = f"told to turn {NUDGE_RAD} rad, {joint} did so within {waited_s:.1f} s"
                yield finding("prompt", part, "prompt").judged(waited_s < 1.5 * lag_s, evidence)

    def take_hold(self, bus: ServoBus, servo: int) -> int:
        """Get a servo ready for a goal, without moving it, and return where it is."""
        return bus.positions([servo])[servo]

    def send_to(self, bus: ServoBus, servo: int, ticks: int) -> None:
        """Give one servo a goal."""
        bus.sync_write(bus.REGISTERS.goal.address, {servo: bus.REGISTERS.goal.encode(ticks)})

    def check_after_failing(
        self, context: DeviceContext, part: str, channels: Collection[str]
    ) -> Iterator[Finding]:
        readout = Readout()
        with closing(self.connect(context, part)) as bus:
            readout.read(bus, self.ids)
        yield judge_control(context, part, readout, channels)

    def open_drive(
        self, context: DeviceContext, part: str, stack: ExitStack
    ) -> tuple[Reader, Writer]:
        bus = stack.enter_context(closing(self.connect(context, part)))
        scales, goal = self.scales(context, part), self.BUS.REGISTERS.goal
        stack.enter_context(_holding(bus, self._holding_ids))

        def send(goals: Mapping[str, float]) -> None:
            ticks = {self.servos[c].id: scales[c][0] + scales[c][1] * v for c, v in goals.items()}
            bus.sync_write(goal.address, {s: goal.encode(round(t)) for s, t in ticks.items()})

        return lambda: self._to_channels(bus.positions(self.ids), scales), send

    def radians_per_unit(self, context: DeviceContext, part: str) -> dict[str, float]:
        scales, calibrated = self.scales(context, part), self.read_calibration(context, part)
        joints = (name for name in scales if name in calibrated and name != GRIPPER)
        return {name: scales[name][1] / TICKS_PER_RADIAN for name in joints}

    @classmethod
    def scan(cls, host: Host, may_open: MayOpen) -> Iterator[Attached | Trouble]:
        kinds = device_kinds().items()
        families = {driver: kind.BUS for driver, kind in kinds if issubclass(kind, ServoChain)}
        return scan_ports(host, may_open, families)

    @classmethod
    def recognise(cls, draft: DraftProfile, facts: list[Fact]) -> None:
        families = {
            driver: Family(kind.BUS, kind.MAKER.name if kind.MAKER else driver, kind.TELLTALE_KEY)
            for driver, kind in device_kinds().items()
            if issubclass(kind, ServoChain)
        }
        add_chains(draft, facts, families)


@contextmanager
def _holding(bus: ServoBus, servos: list[int]) -> Iterator[None]:
    """Hold servos where they are. After an error they go on holding, so that no arm falls."""
    registers = bus.REGISTERS
    positions, were_on = bus.positions(servos), bus.values(servos, registers.torque_enable)
    if silent := [servo for servo in servos if servo not in positions or servo not in were_on]:
        raise DeviceError(f"no status packet from servo {silent[0]}")
    for servo in servos:
        with suppress(DeviceError):  # A joint on its stop may be past its limit, which some refuse.
            bus.write(servo, registers.goal.address, registers.goal.encode(positions[servo]))
        bus.set_torque(servo, True)
    yield
    for servo in servos:
        bus.set_torque(servo, bool(were_on[servo]))


def _judge_lost(context: DeviceContext, part: str, search: Search) -> Iterator[Finding]:
    chain, own = context.device(part, ServoChain), search.own_ports(part)
    adapter = finding("usb", chain.adapter, "connected")
    servos = finding("servos", part, "connected")
    if not own and (len(search.free) < len(search.lost) or part in search.strangers):
        socket = context.bound(chain.adapter, "usb_port")
        missing = f"there is no serial adapter for it{at_socket(socket)}"
        if context.is_on_usb(chain.adapter):
            yield unusable(chain.adapter, f"it is at USB socket {socket}, {_NO_DRIVER}")
        elif stranger := search.strangers.get(part):
            yield adapter.failed(f"{missing}; the servos on {stranger} hold another calibration")
        elif search.foreign:
            others = ", ".join(port.path for port in search.foreign)
            yield adapter.failed(f"{missing}; {others} may not be the rig's, and was not opened")
        else:
            yield adapter.failed(missing)
        yield servos.blocked("its serial port is missing")
        return
    yield adapter.passed("its serial port is there")
    paths = [port.path for port in own or search.free]
    error = next((search.errors[path] for path in paths if path in search.errors), None)
    holders = [holder for path in paths for holder in context.host.holders(path)]
    if holders:
        yield unusable(part, f"its port is busy: {held_by(holders[0])}; end that process")
    elif isinstance(error, HostError):
        yield unusable(part, str(error))
    elif elsewhere := own and at_other_bauds(context, part, own[0].path, chain.ids):
        yield wrong_ids(context, part, elsewhere)
    else:
        yield servos.failed(str(error or f"none of servos {chain.ids} answers, on any port"))
