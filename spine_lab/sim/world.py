"""A twin's world: wiring, power and transports, and the devices and bodies behind them."""

import heapq
import itertools
import math
import random
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from spine_lab.adapters import CanFrame
from spine_lab.adapters.host import Image
from spine_lab.engine.errors import choose
from spine_lab.sim import message_loss
from spine_lab.sim.can_bus import CanBus, CanNode
from spine_lab.sim.devices.cameras import VideoTwin
from spine_lab.sim.devices.device import CanTwin, DeviceTwin, SerialTwin, TcpSession
from spine_lab.sim.leader import Leader
from spine_lab.sim.noise import Noise
from spine_lab.sim.parts import ADAPTER_USB_IDS
from spine_lab.sim.physics.bodies import Bodies
from spine_lab.sim.physics.follower import Follower
from spine_lab.sim.physics.tabletop import Tabletop
from spine_lab.sim.rig import load_rig
from spine_lab.sim.state import WorldState, free_node

T = TypeVar("T", bound=DeviceTwin)


class World:
    """A WorldState, running. Change it through `update`, which works out what follows."""

    def __init__(
        self, state: WorldState, workspace: Path, tabletop: Tabletop | None = None
    ) -> None:
        self.state, self.workspace = state, workspace
        self.rig = rig = load_rig(state.rig)
        self.tick_s = rig.scene.tick_s
        self.ticks, self.now = state.ticks, state.ticks * self.tick_s
        self.bodies = Bodies(rig.scene, state.physics, tabletop)
        if state.followers:
            self.bodies.place(state.followers, [0.0] * len(state.followers))
        self.leaders = {
            side: self.new_hand(pose, f"{side} leader") for side, pose in state.leaders.items()
        }
        self.hands: dict[str, Leader] = {}
        """By side: where the operator's hands are carrying a limp follower."""
        self.live: set[str] = set()
        """The parts that the host can reach."""
        self.dropouts = Counter(dict.fromkeys(["", *rig.parts], 0))
        """How often each part has gone away. What was opened before that is dead."""
        self.lossy: dict[str, message_loss.LossyPath] = {}
        """For each part that has any, those on its way to the host that lose messages."""
        self.tcp_sessions: list[TcpSession] = []
        """Those that are ticked. Each leaves the list once it is idle."""
        self.can_buses = {
            name: CanBus(rig.parts[name].bitrate, lambda: self.ticks, self.tick_s)
            for name in rig.of_kind("can_adapter")
        }
        """By adapter."""
        self._paths = {name: rig.path_to_host(name) for name in rig.parts}
        self._flickering: dict[str, bool] = {}
        """Each USB or Ethernet cable that cuts out, and whether it has just now."""
        self._agenda: list[tuple[float, int, Callable[[], None]]] = []
        self._serial = itertools.count()
        self.devices: dict[str, DeviceTwin] = {}
        for name, spec in rig.parts.items():
            if twin := rig.twin_of(name):
                device = self.devices[name] = twin(
                    spec, state.parts[name], _Surroundings(self, name)
                )
                if isinstance(device, CanTwin):
                    self.can_buses[rig.adapter_of(name)].nodes[name] = CanNode(device)
        self.serial_lines = {
            adapter: {
                n: d for n, d in self.devices_of(SerialTwin).items() if adapter in self._paths[n]
            }
            for adapter in rig.of_kind("serial_adapter")
        }
        """By adapter: the devices behind it."""
        self._ticking = [d for d in self.devices.values() if type(d).tick is not DeviceTwin.tick]
        self._propagate()

    def devices_of(self, base: type[T]) -> dict[str, T]:
        """Return the devices whose twins derive from a class."""
        return {name: device for name, device in self.devices.items() if isinstance(device, base)}

    def update(self, part: str, **changes: Any) -> None:
        """Change a part's condition.

        Raises:
            InputError: The part has no such field. The message lists those that it has.
        """
        state = self.state.parts[part]
        for field, value in changes.items():
            setattr(state, choose(field, type(state).model_fields, f"field of {part},"), value)
        self._propagate()

    def new_hand(self, pose: list[float], name: str) -> Leader:
        """Return a hand that holds an arm at a pose."""
        return Leader(pose, lambda: self.now, Noise(self.state.seed, name))

    def advance(self, until: float) -> None:
        """Run the devices and the physics up to a time, in seconds."""
        bodies, tick_s = self.bodies, self.tick_s
        while (due := (self.ticks + 1) * tick_s) <= until:
            if bodies.is_asleep and self._skip_idle_ticks(until):
                continue
            self.ticks += 1
            self.now = due
            if self._agenda or self._flickering or self.hands:
                self._catch_up()
            for device in self._ticking:
                device.tick()
            bodies.step()
            if self.tcp_sessions:
                for session in self.tcp_sessions:
                    session.tick(due)
                self.tcp_sessions = [s for s in self.tcp_sessions if not s.is_idle()]
            for bus in self.can_buses.values():
                for inbox in bus.every_tick:
                    bus.report_to(inbox)
        self.now = until

    def carries(self, device: str) -> bool:
        """Say whether one more message to or from a device gets through just now."""
        return device not in self.lossy or self.lossy[device].passes_next(self.ticks * self.tick_s)

    def later(self, time: float, act: Callable[[], None]) -> None:
        """Have something happen at a time."""
        heapq.heappush(self._agenda, (time, next(self._serial), act))

    def conducts(self, part: str) -> bool:
        """Say whether a part passes signals, whatever lies between it and the host."""
        state = self.state.parts[part]
        return state.plugged and state.powered and not state.broken

    def snapshot(self) -> WorldState:
        """Return a copy of the state, with the arms where they are now."""
        self.state.leaders = {side: leader.pose() for side, leader in self.leaders.items()}
        self.state.ticks = self.ticks
        self.state.followers = list(self.bodies.positions)
        return self.state.model_copy(deep=True)

    def close(self) -> None:
        """Free the physics engine."""
        self.bodies.engine.close()

    def _skip_idle_ticks(self, until: float) -> bool:
        """Pass over the ticks in which nothing will happen, and say whether there were any."""
        if self._flickering or self.hands or self.tcp_sessions:
            return False
        for device in self._ticking:
            if not device.is_idle():
                return False
        for bus in self.can_buses.values():
            if bus.every_tick:
                return False
        if self._agenda:
            until = min(until, self._agenda[0][0] - self.tick_s)
        last = math.floor(until / self.tick_s)
        if last * self.tick_s > until:  # The division has rounded up.
            last -= 1
        if last <= self.ticks:
            return False
        self.ticks = last
        return True

    def _propagate(self) -> None:
        """Work out what the host can reach and what loses messages, and tell the devices."""
        parts, paths = self.state.parts, self._paths
        live = {name for name, path in paths.items() if all(map(self.conducts, path))}
        self.dropouts.update(self.live - live)
        for name in self.live - live:
            parts[name].disconnects += 1
        self.live = live
        losing = {name for name, state in parts.items() if message_loss.loses_messages(state)}
        self.lossy = {
            name: message_loss.LossyPath(
                [parts[step] for step in path if step in losing],
                Noise(self.state.seed, f"{name} wiring"),
            )
            for name, path in paths.items()
            if not losing.isdisjoint(path)
        }
        cables = self.rig.of_kind("usb_cable", "ethernet_cable")
        self._flickering = {n: self._flickering.get(n, False) for n in cables if parts[n].gap_s}
        for name in parts:
            self._enumerate(name)
        for adapter, bus in self.can_buses.items():
            for name, node in bus.nodes.items():
                node.is_attached = all(
                    map(self.conducts, paths[name][: paths[name].index(adapter)])
                )
                node.lossy = self.lossy.get(name)
            bus.update()
        for device in self.devices.values():
            if not device.state.powered:
                device.state.memory.clear()
            device.update()

    def _catch_up(self) -> None:
        """Do what is due. A USB cable that cuts out kills all that was open behind it."""
        while self._agenda and self._agenda[0][0] <= self.now:
            heapq.heappop(self._agenda)[2]()
        for cable, was_out in self._flickering.items():
            self._flickering[cable] = message_loss.in_gap(self.state.parts[cable], self.now)
            if self._flickering[cable] and not was_out:
                behind = [name for name, path in self._paths.items() if cable in path]
                for name in behind:
                    self.state.parts[name].disconnects += 1
                if self.rig.parts[cable].kind == "usb_cable":
                    self.dropouts.update(behind)
        for side, hand in list(self.hands.items()):
            arm = self.bodies.arms[side]
            arm.carry(hand.pose() if arm.is_limp else None)
            if not arm.is_limp:  # Hands let go once the motors take over.
                del self.hands[side]

    def _enumerate(self, name: str) -> None:
        """Name what has come onto the USB bus, and forget what has left it."""
        state = self.state.parts[name]
        if name not in self.live:
            state.wedged, state.holder = False, ""
        if state.wedged:
            state.bitrate = None
        is_adapter = self.rig.parts[name].kind in ADAPTER_USB_IDS
        if name not in self.live or not state.bound:
            state.node, state.bitrate = "", None
        elif not state.node and (is_adapter or isinstance(self.devices.get(name), VideoTwin)):
            state.node = free_node(self.rig, self.state, name)


class _Surroundings:
    """The Surroundings of one device."""

    def __init__(self, world: World, name: str) -> None:
        self._world, self._name, self._spec = world, name, world.rig.parts[name]
        self.tick_s, self.workspace = world.tick_s, world.workspace
        self.rng = random.Random(f"{world.state.seed}/{name}/{world.ticks}")
        self.noise = Noise(world.state.seed, name)
        self._bus = world.can_buses.get(world.rig.adapter_of(name))

    @property
    def leader(self) -> Leader:
        return self._world.leaders[self._spec.side]

    @property
    def follower(self) -> Follower:
        return self._world.bodies.arms[self._spec.side]

    def now(self) -> float:
        return self._world.now

    def ticks(self) -> int:
        return self._world.ticks

    def later(self, seconds: float, act: Callable[[], None]) -> None:
        self._world.later(self._world.now + seconds, act)

    def is_stopped(self) -> bool:
        world = self._world
        return any(world.state.parts[e].latched or not world.conducts(e) for e in self._spec.needs)

    def is_reachable(self) -> bool:
        return self._name in self._world.live

    def conducts(self, wire: str) -> bool:
        return self._world.conducts(wire)

    def view(self) -> Image:
        return self._world.bodies.view(self._name)

    def send_can(self, frames: list[CanFrame]) -> None:
        assert self._bus
        self._bus.send(frames, self._bus.nodes[self._name])
