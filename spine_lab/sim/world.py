"""A twin's world: parts that conduct or do not, and the devices and bodies behind them."""

import itertools
from collections import Counter
from typing import Any

import numpy as np

from spine_lab.adapters.host import Image
from spine_lab.sim.devices.dobot import Controller
from spine_lab.sim.devices.dobot_ports import Connection
from spine_lab.sim.devices.piper import FollowerArm, PiperPair
from spine_lab.sim.devices.servos import DynamixelChain, FeetechChain, ServoChain
from spine_lab.sim.leader import Leader
from spine_lab.sim.physics.bodies import Bodies
from spine_lab.sim.rig import load_rig
from spine_lab.sim.state import WorldState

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
        noise = state.dice()
        self._sensor = np.random.default_rng(noise.getrandbits(64))
        self.leaders = {
            side: Leader(pose, lambda: self.now, noise) for side, pose in state.leaders.items()
        }
        self.controllers: dict[str, Controller] = {}
        self.connections: list[Connection] = []
        self.chains: dict[str, ServoChain] = {}
        self.buses: dict[str, PiperPair] = {}
        """By side."""
        for name in rig.parts:
            self._build(name)
        self.live: set[str] = set()
        """The parts that the host can reach."""
        self.dropouts: Counter[str] = Counter()
        """How often each part has gone away. What was opened before that is dead."""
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
            for controller in self.controllers.values():
                controller.tick()
            for bus in self.buses.values():
                bus.tick(self.ticks)
            self.bodies.step()
            for connection in self.connections:
                connection.tick(due)
        self.now = until

    def photograph(self, camera: str) -> Image:
        """Return what a camera's sensor makes of the scene."""
        scene = self.bodies.view(camera)
        grain = self._sensor.integers(-PIXEL_NOISE, PIXEL_NOISE + 1, scene.shape)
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
        for name in self.rig.parts:
            self._enumerate(name)
            self._supply(name)

    def _enumerate(self, name: str) -> None:
        """Name what has come onto the USB bus, and forget what has left it."""
        kind, state = self.rig.parts[name].kind, self.state.parts[name]
        if name not in self.live:
            state.node, state.bitrate, state.frozen = "", None, False
        elif kind in ("serial_adapter", "can_adapter") and not state.node:
            prefix = "can" if kind == "can_adapter" else self.rig.tty
            taken = {other.node for other in self.state.parts.values()}
            names = (f"{prefix}{number}" for number in itertools.count())
            state.node = next(node for node in names if node not in taken)

    def _supply(self, name: str) -> None:
        """Tell a device about its power, its e-stops and its wire."""
        part, state = self.rig.parts[name], self.state.parts[name]
        if part.kind == "dobot":
            pressed = any(self.state.parts[estop].latched for estop in part.needs)
            self.controllers[name].supply(state.powered, pressed)
        elif part.kind == "piper":
            bus = self.buses[part.side]
            attached = all(map(self.conducts, self.rig.path_to_host(name)[:2]))
            setattr(bus, f"{part.role}_attached", attached)
            if part.role == "follower" and not state.powered:
                bus.follower.set_enabled(False)
        elif part.servos:
            wires = {channel: servo.via for channel, servo in part.servos.items() if servo.via}
            self.chains[name].cut_off([c for c, wire in wires.items() if wire not in self.live])
        if not state.powered:
            state.memory.clear()
            if part.servos:
                self.chains[name].reset()
