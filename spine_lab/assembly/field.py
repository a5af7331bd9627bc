"""A field twin: a simulated world and team, each robot with its own autonomy server."""

import threading
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from spine_lab.adapters.graph import SemanticGraph
from spine_lab.adapters.graph_file import from_json, load_graph
from spine_lab.adapters.robot import Capabilities, Orders, Report
from spine_lab.adapters.team_file import load_team
from spine_lab.engine import files
from spine_lab.engine.errors import choose
from spine_lab.engine.model import Budget, Consultant, ModelChoice, open_model
from spine_lab.sim.field.faults import FieldFault
from spine_lab.sim.field.field import TICK_S, Field
from spine_lab.sim.field.platforms import muster
from spine_lab.sim.field.world import load_world, world_of
from spine_lab.sim.physics.engine import ENGINES
from spine_lab.team.refinement import Autonomy, refiners

EVERY_KIND = ("spot", "husky", "jackal", "uav")

_TURN = threading.Lock()
"""A console's thread may still be running a twin when a cell starts another mission on it."""


class _Radio:
    """A Robot: a link that carries messages only while `is_up`."""

    def __init__(self, autonomy: Autonomy, capabilities: Capabilities) -> None:
        self.autonomy, self.capabilities, self.is_up = autonomy, capabilities, True

    def send(self, orders: Orders) -> None:
        with _TURN:
            if self.is_up:
                self.autonomy.receive(orders)

    def receive(self) -> list[Report]:
        with _TURN:
            return [self.autonomy.report()] if self.is_up else []


class FieldTwin:
    """A Team. `field` holds the truth, which no planner gets."""

    is_real = False

    def __init__(
        self,
        world: str | Path | SemanticGraph | dict[str, Any] = "campus",
        robots: Sequence[str] | str | Path = EVERY_KIND,
        *,
        faults: Iterable[FieldFault | Mapping[str, Any]] = (),
        physics: str = "mujoco",
        seed: int = 0,
        radio_range: float | None = None,
        refine_with: ModelChoice | None = None,
    ) -> None:
        """Make a world with a team in it.

        Args:
            world: A shipped world's name, `random`, a world file, or a graph or its JSON file.
            robots: Platforms, such as `spot`, or the path of a SPINE-HT team file.
            faults: Each with a `kind` and a `target`.
            physics: `mujoco` or `pybullet`.
            seed: Of the sensors' noise, and of a random world.
            radio_range: In metres, in place of the world's own.
            refine_with: A model that chooses the robots' behaviours. By default none does.
        """
        if isinstance(world, dict):
            world = from_json(world)
        if not isinstance(world, SemanticGraph) and Path(world).suffix.lower() == ".json":
            world = load_graph(world)
        truth = world_of(world) if isinstance(world, SemanticGraph) else load_world(world, seed)
        truth.radio_range = truth.radio_range if radio_range is None else radio_range
        if isinstance(robots, str) and not Path(robots).suffix:
            robots = robots.replace(",", " ").split()
        named: Sequence[str | tuple[str, str]]
        if isinstance(robots, str | Path):
            listed = load_team(robots)
            named = [(robot.name, robot.type) for robot in listed.robots.values()]
            if listed.init_location in truth.prior.names("region"):
                truth.prior.location = listed.init_location
        else:
            named = robots
        team = muster(named)
        spoilers = [
            f if isinstance(f, FieldFault) else files.validate(f, FieldFault, "a fault")
            for f in faults
        ]
        self.prior = truth.prior
        self.field = Field(truth, team, spoilers, choose(physics, ENGINES, "physics"), seed)
        consultant = Consultant(open_model(refine_with), Budget()) if refine_with else None
        refiner = refiners.by_model(consultant) if consultant else refiners.built_in
        self.robots = [
            _Radio(Autonomy(self.field.bodies[r.name], r, self.prior, refiner), r) for r in team
        ]

    def __repr__(self) -> str:
        return f"<FieldTwin: {', '.join(self.field.bodies)}, on {self.prior!r}>"

    def now(self) -> float:
        """Return the twin's time."""
        return self.field.now

    def wait(self, seconds: float) -> None:
        """Let time pass."""
        with _TURN:
            for _ in range(round(seconds / TICK_S)):
                for radio in self.robots:
                    if radio.capabilities.name not in self.field.dead:
                        radio.autonomy.tick()
                self.field.tick()
        in_contact = self.field.in_contact()
        for radio in self.robots:
            radio.is_up = radio.capabilities.name in in_contact
