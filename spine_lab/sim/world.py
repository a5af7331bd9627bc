"""A twin's world: parts that conduct or do not, and the devices and bodies behind them."""

import heapq
import itertools
from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from spine_lab.adapters.host import Image
from spine_lab.sim import message_loss
from spine_lab.sim.devices.dobot import Controller
from spine_lab.sim.devices.dobot_ports import Connection
from spine_lab.sim.devices.drive import DriveBus
from spine_lab.sim.devices.piper import FollowerArm, PiperPair
from spine_lab.sim.devices.servos import DynamixelChain, FeetechChain, ServoChain
from spine_lab.sim.leader import Leader
from spine_lab.sim.physics.bodies import Bodies
from spine_lab.sim.rig import ARMS, load_rig
from spine_lab.sim.state import PartState, WorldState

PIXEL_NOISE = 2
"""The most that a camera's sensor adds to or takes from a value of 0 to 255."""


class World:
    """A WorldState, running. Change it through `update`, which works out what follows."""

    def __init__(self, state: WorldState) -> None:
        self.state = state
        self.rig = rig = load_rig(state.rig)
        self.tick_s = rig.scene.tick_s
        self.ticks, self.now = state.ticks, state.ticks * self.tick_s
        self.bodies = Bodies(rig.scene, state.physics)
        if state.followers:
            self.bodies.place(state.followers, [0.0] * len(state.followers))
        self.noise = noise = state.rng()
        self._sensor = np.random.default_rng(noise.getrandbits(64))
        self.leaders = {
            side: Leader(pose, lambda: self.now, noise) for side, pose in state.leaders.items()
        }
        self.controllers: dict[str, Controller] = {}
        self.connections: list[Connection] = []
        self.chains: dict[str, ServoChain] = {}
        self.buses: dict[str, PiperPair] = {}
        """By side."""
        self.drive: DriveBus | None = None
        for name in rig.parts:
            self._build(name)
        self.live: set[str] = set()
        """The parts that the host can reach."""
        self.dropouts: Counter[str] = Counter()
        """How often each part has gone away. What was opened before that is dead."""
        self.flaws: dict[str, list[PartState]] = {}
        """For each device that has any, the flawed parts on its way to the host."""
        self._flickering: dict[str, bool] = {}
        """Each USB cable that cuts out, and whether it has just now."""
        self._agenda: list[tuple[float, int, Callable[[], None]]] = []
        self._serial = itertools.count()
        self._settle()

    def update(self, part: str, **changes: Any) -> None:
        """Change a part's condition."""
        for field, value in changes.items():
            setattr(self.state.parts[part], field, value)
        self._settle()

    def advance(self, until: float) -> None:
        """Run the devices and the physics up to a time, in seconds."""
        while (due := (self.ticks + 1) * self.tick_s) <= until:
            self.ticks += 1
            self.now = due
            if self._agenda or self._flickering:
                self._catch_up()
            for controller in self.controllers.values():
                controller.tick()
            for bus in self.buses.values():
                bus.tick(self.ticks)
            if self.drive:
                self.drive.tick()
            self.bodies.step()
            for connection in self.connections:
                connection.tick(due)
        self.now = until

    def bus_on(self, adapter: str) -> PiperPair | DriveBus:
        """Return the CAN bus that an adapter is on."""
        return self.drive or self.buses[self.rig.parts[adapter].side]

    def carries(self, device: str) -> bool:
        """Say whether a message to or from a device gets through just now."""
        return device not in self.flaws or message_loss.passes(
            self.flaws[device], self.now, self.noise
        )

    def later(self, time: float, act: Callable[[], None]) -> None:
        """Have something happen at a time."""
        heapq.heappush(self._agenda, (time, next(self._serial), act))

    def photograph(self, camera: str) -> Image:
        """Return what a camera's sensor makes of the scene."""
        state = self.state.parts[camera]
        scene, most = self.bodies.view(camera) * (not state.capped), PIXEL_NOISE + int(state.jitter)
        grain = self._sensor.integers(-most, most + 1, scene.shape)
        noisy: Image = np.clip(scene + grain, 0, 255).astype(np.uint8)
        return noisy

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

    def _build(self, name: str) -> None:
        part, memory = self.rig.parts[name], self.state.parts[name].memory
        if part.kind == "drive":
            self.drive = DriveBus(memory, self.tick_s, partial(self.carries, name))
        if not part.side:
            return
        leader, follower = self.leaders[part.side], self.bodies.arms[part.side]
        if part.kind == "dobot":
            self.controllers[name] = Controller(follower, memory, self.tick_s)
        elif part.kind == "piper" and part.role == "follower":
            self.buses[part.side] = PiperPair(leader, FollowerArm(follower, memory, self.tick_s))
        elif part.kind in ("dynamixel", "feetech"):
            chain = DynamixelChain if part.kind == "dynamixel" else FeetechChain
            arm = leader if part.role == "leader" else follower
            self.chains[name] = chain(part, arm, memory)

    def _settle(self) -> None:
        live = {p for p in self.rig.parts if all(map(self.conducts, self.rig.path_to_host(p)))}
        self.dropouts.update(self.live - live)
        self.live = live
        parts = self.state.parts
        flawed = {name for name, state in parts.items() if message_loss.is_flawed(state)}
        paths = {name: self.rig.path_to_host(name) for name in parts} if flawed else {}
        self.flaws = {
            name: found
            for name, path in paths.items()
            if (found := [parts[step] for step in path if step in flawed])
        }
        self._flickering = {n: False for n in self.rig.of_kind("usb_cable") if parts[n].gap_s}
        for name in self.rig.parts:
            self._enumerate(name)
            self._supply(name)
            self._wear(name)

    def _catch_up(self) -> None:
        """Do what is due. A USB cable that cuts out kills all that was open behind it."""
        while self._agenda and self._agenda[0][0] <= self.now:
            heapq.heappop(self._agenda)[2]()
        for cable, was_out in self._flickering.items():
            self._flickering[cable] = message_loss.in_gap(self.state.parts[cable], self.now)
            if self._flickering[cable] and not was_out:
                self.dropouts.update(p for p in self.rig.parts if cable in self.rig.path_to_host(p))

    def _wear(self, name: str) -> None:
        """Give an arm its mechanical condition."""
        part, state = self.rig.parts[name], self.state.parts[name]
        if part.kind not in ARMS:
            return
        if part.role == "leader":
            leader = self.leaders[part.side]
            leader.jitter, leader.zero_error = state.jitter, state.zero_error
            return
        arm = self.bodies.arms[part.side]
        if part.has_joints:
            arm.tune(state.delay_s, state.gain, state.play, state.droop)
        if part.has_gripper:
            arm.is_seized = state.seized

    def _enumerate(self, name: str) -> None:
        """Name what has come onto the USB bus, and forget what has left it."""
        kind, state = self.rig.parts[name].kind, self.state.parts[name]
        if name not in self.live:
            state.frozen, state.wedged, state.holder = False, False, ""
        if state.wedged:
            state.bitrate = None
        if name not in self.live or not state.bound:
            state.node, state.bitrate = "", None
        elif kind in ("serial_adapter", "can_adapter") and not state.node:
            prefix = "can" if kind == "can_adapter" else self.rig.tty
            taken = {other.node for other in self.state.parts.values()}
            names = (f"{prefix}{number}" for number in itertools.count())
            state.node = next(node for node in names if node not in taken)

    def _supply(self, name: str) -> None:
        """Tell a device about its power, its e-stops and its wire."""
        part, state = self.rig.parts[name], self.state.parts[name]
        pressed = any(self.state.parts[e].latched or not self.conducts(e) for e in part.needs)
        attached = all(map(self.conducts, self.rig.path_to_host(name)[:2]))
        if part.kind == "dobot":
            self.controllers[name].supply(state.powered, pressed)
        elif part.kind == "drive" and self.drive:
            self.drive.acknowledges, self.drive.is_stopped = attached, pressed
        elif part.kind == "piper":
            bus = self.buses[part.side]
            setattr(bus, f"{part.role}_attached", attached)
            bus.flawed[part.role] = partial(self.carries, name) if name in self.flaws else None
            if part.role == "follower":
                bus.follower.is_a_follower = state.as_set_up
            if part.role == "follower" and not state.powered:
                bus.follower.set_enabled(False)
        elif part.servos:
            wires = {channel: servo.via for channel, servo in part.servos.items() if servo.via}
            cut = [channel for channel, wire in wires.items() if wire not in self.live]
            self.chains[name].cut_off([*cut, state.mute])
        if not state.powered:
            state.memory.clear()
            if part.servos:
                self.chains[name].reset()
