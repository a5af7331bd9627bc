"""The running field simulation: physics, sensing, faults and the radio."""

import itertools
import math
import random
from collections.abc import Collection, Sequence

from spine_lab.adapters.platforms import Platforms, PlatformSpec
from spine_lab.adapters.robot import Capabilities, System
from spine_lab.adapters.terrain import home_of
from spine_lab.engine.errors import choose
from spine_lab.sim.field.body import LOOSE_TOLERANCE, SimulatedBody
from spine_lab.sim.field.cargo import Cargo
from spine_lab.sim.field.faults import ROBOT_FAULTS, WORLD_FAULTS, FieldFault, apply_fault
from spine_lab.sim.field.physics import STEP_S, Sphere, start_physics
from spine_lab.sim.field.sensors import Sensors
from spine_lab.sim.field.world import FieldWorld
from spine_lab.sim.physics.engine import EngineName

TICK_S, TICKS_PER_SCAN = 0.25, 2
"""Robots steer four times a second, and sense twice."""

LOW_BATTERY_S = 120.0


def _starting_places(
    world: FieldWorld, team: Sequence[Capabilities], specs: Sequence[PlatformSpec]
) -> list[Sphere]:
    """Put the robots in a ring round their home, each on ground that it can use."""
    homes, spheres = [home_of(robot, world.prior) for robot in team], list[Sphere]()
    for number, (home, spec) in enumerate(zip(homes, specs, strict=True)):
        (x, y), count = world.prior[home]["coords"], homes.count(home)
        radius = max(LOOSE_TOLERANCE * 0.6, count / 5)
        angle, ground = homes[:number].count(home) * math.tau / count, world.ground(spec)
        for ring, turn in itertools.product((1, 0.5, 0, 1.5, 2, 3, 5), range(12)):
            bearing = angle + turn * math.tau / 12
            at = x + ring * radius * math.cos(bearing), y + ring * radius * math.sin(bearing)
            others = (other for other in spheres if (other.z > 1) == spec.flies)
            is_free = all(math.dist(at, o[:2]) >= o.radius + spec.radius for o in others)
            if is_free and not (
                ground and (ground.blocker([at]) or ground.blocker([(x, y), at], 0))
            ):
                break
        else:
            at = x, y
        spheres.append(Sphere(*at, spec.altitude, spec.radius))
    return spheres


class Field:
    """A world with its robots. `tracks` has each one's true (time, x, y), twice a second."""

    def __init__(
        self,
        world: FieldWorld,
        team: Sequence[Capabilities],
        faults: Sequence[FieldFault],
        physics: EngineName,
        seed: int,
        platforms: Platforms,
    ) -> None:
        self.world, self.engine, self.now, self._ticks = world, physics, 0.0, 0
        names = [robot.name for robot in team]
        self.platforms = {robot.name: robot.platform for robot in team}
        self._faults = [
            (choose(f.target, names, "robot"), f) for f in faults if f.kind in ROBOT_FAULTS
        ]
        for fault in (fault for fault in faults if fault.kind in WORLD_FAULTS):
            apply_fault(world, fault)
        self.base = world.prior.position(world.prior.start)
        specs = [platforms[robot.platform] for robot in team]
        spheres = _starting_places(world, team, specs)
        self._physics = start_physics(physics, spheres, world.walls())
        self.cargo: Cargo = Cargo(world, lambda name: self.bodies[name].at)
        chargers = [world.prior[name]["coords"] for name in world.prior.charger_regions()]
        self.bodies: dict[str, SimulatedBody] = {
            name: SimulatedBody(
                name,
                spec,
                Sensors(world, self._physics, spec, random.Random(f"{seed}/{name}")),
                sphere[:2],
                lambda: self.now,
                self.cargo,
                chargers,
            )
            for name, spec, sphere in zip(names, specs, spheres, strict=True)
        }
        self.tracks = {name: [(0.0, *body.at)] for name, body in self.bodies.items()}
        self.dead: set[str] = set()
        self.disabled: dict[str, set[System]] = {name: set() for name in names}
        """By robot, the systems that have failed on board."""
        self._external_failures: dict[str, set[System]] = {name: set() for name in names}
        """By robot, the systems that an outside cause, such as mud, keeps from working."""
        self._silent_until: dict[str, float] = {}

    def tick(self) -> None:
        """Advance the simulation by TICK_S."""
        for due in [due for due in self._faults if due[1].at_s <= self.now]:
            self._faults.remove(due)
            self._apply_robot_fault(*due)
        bodies = self.bodies.values()
        velocities = [
            body.steer(
                [
                    o.at
                    for o in bodies
                    if o is not body and abs(o.spec.altitude - body.spec.altitude) < 1
                ],
                TICK_S,
            )
            for body in bodies
        ]
        self._ticks += 1
        steps = round(self._ticks * TICK_S / STEP_S) - round(self.now / STEP_S)
        self.now = self._ticks * TICK_S
        for body, at in zip(bodies, self._physics.drive(velocities, steps), strict=True):
            body.at = at
        if self._ticks % TICKS_PER_SCAN == 0:
            for name, body in self.bodies.items():
                body.sense()
                self.tracks[name].append((self.now, *body.at))

    def in_contact(self) -> set[str]:
        """Return the robots that the base can reach, directly or relayed by others."""
        radios = {
            name: (body.at, body.spec.radio_factor * self.world.radio_range)
            for name, body in self.bodies.items()
            if name not in self.dead and self._silent_until.get(name, 0) <= self.now
            if "radio" not in self.disabled[name]
        }
        reached, senders = set(), [(self.base, self.world.radio_range * 2)]
        for at, reach in senders:
            for name, (there, own) in radios.items():
                if name not in reached and math.dist(at, there) <= min(reach, own):
                    reached.add(name)
                    senders.append((there, own))
        return reached

    def disable(self, name: str, systems: Collection[System]) -> None:
        """Set which of a robot's systems do not work on board."""
        self.disabled[name] = set(systems)
        body, lost = self.bodies[name], self.disabled[name] | self._external_failures[name]
        body.is_stuck, body.is_blind = "drive" in lost, "camera" in lost

    def _apply_robot_fault(self, name: str, fault: FieldFault) -> None:
        body = self.bodies[name]
        match fault.kind:
            case "stuck" | "blind_camera":
                self._external_failures[name].add("drive" if fault.kind == "stuck" else "camera")
                self.disable(name, self.disabled[name])
            case "flat_battery":
                body.charge_s = 0.0
            case "low_battery":
                body.charge_s = min(
                    body.charge_s, LOW_BATTERY_S if fault.for_s is None else fault.for_s
                )
            case "lost_link":
                self._silent_until[name] = self.now + (
                    math.inf if fault.for_s is None else fault.for_s
                )
            case "dead":
                body.cancel()
                self.dead.add(name)
