"""A field twin: a simulated world and team, each robot with its own autonomy server."""

import re
import shutil
import tempfile
import threading
import weakref
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spine_lab.adapters.graph import SemanticGraph
from spine_lab.adapters.graph_file import from_json, is_site_file, load_graph
from spine_lab.adapters.platforms import load_platforms, make_team, shipped_platforms
from spine_lab.adapters.robot import Capabilities, Orders, Report
from spine_lab.adapters.team_file import load_team
from spine_lab.engine import files
from spine_lab.engine.errors import InputError, choose
from spine_lab.engine.model import Budget, ModelChoice, ModelSession, open_model
from spine_lab.engine.progress import working
from spine_lab.sim.field.faults import RIG, ROBOT_FAULTS, WORLD_FAULTS, FieldFault
from spine_lab.sim.field.field import TICK_S, Field
from spine_lab.sim.field.world import load_world, world_from_graph
from spine_lab.sim.physics.engine import ENGINES
from spine_lab.team.refinement import Autonomy, refiners
from spine_lab.team.refinement.health import RepairStatus
from spine_lab.team.refinement.skills import Skill, equip

# These bring in the debugger and the rig twins, which a mission needs only once a robot fails.
if TYPE_CHECKING:
    from spine_lab.assembly.on_board import OnboardRig
    from spine_lab.assembly.twin import Twin

DEFAULT_TEAM = tuple(shipped_platforms())

_STEP_LOCK = threading.Lock()
"""A console's thread may still be running a twin when a cell starts another mission on it."""


class _Radio:
    """A simulated Robot link, which carries messages only while `is_up`."""

    def __init__(self, autonomy: Autonomy, capabilities: Capabilities) -> None:
        self.autonomy, self.capabilities, self.is_up = autonomy, capabilities, True

    def send(self, orders: Orders) -> None:
        with _STEP_LOCK:
            if self.is_up:
                self.autonomy.receive(orders)

    def receive(self) -> list[Report]:
        with _STEP_LOCK:
            return [self.autonomy.report()] if self.is_up else []


class FieldTwin:
    """A simulated Team. `field` holds the ground truth, which no planner sees."""

    is_real = False

    @working("Building the twin")
    def __init__(
        self,
        world: str | Path | SemanticGraph | dict[str, Any] = "campus",
        robots: Sequence[str] | str | Path = DEFAULT_TEAM,
        *,
        faults: Iterable[FieldFault | Mapping[str, Any]] = (),
        physics: str = "mujoco",
        seed: int = 0,
        radio_range: float | None = None,
        prior: SemanticGraph | None = None,
        refine_with: ModelChoice | None = None,
        repair: bool = True,
        crew: bool = True,
        folder: str | Path | None = None,
        skills: Iterable[Skill] = (),
        platforms: str | Path | Mapping[str, Any] | None = None,
    ) -> None:
        """Make a world with a team in it.

        Args:
            world: A shipped world's name, `random`, a world file, a graph, or a site's file.
            robots: Platforms, such as `spot`, or the path of a SPINE-HT team file.
            faults: Faults to inject, each a mapping with a `kind` and a `target`.
            physics: `mujoco` or `pybullet`.
            seed: Seeds the sensor noise, and a random world.
            radio_range: Overrides the world's radio range, in metres.
            prior: Overrides the map that the team starts with.
            refine_with: A model that chooses the robots' behaviours. By default none does.
            repair: Whether the debugger opens a case on a ground robot that fails.
            crew: Whether a simulated crew does the steps of such a case. If not, you do.
            folder: Where each robot's rig folder goes. By default they are thrown away.
            skills: Your own Skills, in addition to the built-in ones.
            platforms: Your own kinds of robot, as a mapping or a file, if no team file has them.
        """
        if isinstance(world, dict):
            world = from_json(world)
        if not isinstance(world, SemanticGraph) and is_site_file(Path(world)):
            world = load_graph(world)
        true_world = (
            world_from_graph(world) if isinstance(world, SemanticGraph) else load_world(world, seed)
        )
        true_world.radio_range = true_world.radio_range if radio_range is None else radio_range
        if isinstance(robots, str) and not Path(robots).suffix:
            robots = robots.replace(",", " ").split()
        named: Sequence[str | tuple[str, ...]]
        self.specification, specs = "", load_platforms(platforms or {})
        if isinstance(robots, str | Path):
            team_file = load_team(robots)
            self.specification = team_file.team_specification
            specs = team_file.platforms if team_file.own_platforms else specs
            named = [(robot.name, robot.type, robot.start) for robot in team_file.robots.values()]
            prior = prior and prior.copy()
            for graph in filter(None, (true_world.prior, prior)):
                if team_file.init_location in graph.names("region"):
                    graph.location = team_file.init_location
                graph.set_geofence(team_file.geofence_on(graph))
        else:
            named = robots
        self.skills = tuple(skills)
        team = [
            equip(robot, self.skills) for robot in make_team(named, true_world.radio_range, specs)
        ]
        field_faults = [
            f if isinstance(f, FieldFault) else files.validate(f, FieldFault, "a fault")
            for f in faults
        ]
        self.prior = prior or true_world.prior
        self.field = Field(
            true_world, team, field_faults, choose(physics, ENGINES, "physics"), seed, specs
        )
        model_session = ModelSession(open_model(refine_with), Budget()) if refine_with else None
        refiner = refiners.by_model(model_session) if model_session else refiners.built_in
        self._seeds = {r.name: seed + n for n, r in enumerate(team) if not r.flies}
        self._has_crew, self._rigs = crew, dict[str, "OnboardRig"]()
        self._rigs_folder = Path(folder) if folder else None
        self._pending_faults = [
            self._schedule(f) for f in field_faults if f.kind not in (*WORLD_FAULTS, *ROBOT_FAULTS)
        ]
        self.robots = []
        for robot in team:
            is_repaired = repair and not robot.flies
            repair_hook = partial(self._step_repair, robot.name) if is_repaired else None
            autonomy = Autonomy(
                self.field.bodies[robot.name],
                robot,
                self.prior,
                refiner,
                repair_hook,
                skills=self.skills,
            )
            self.robots.append(_Radio(autonomy, robot))

    def __repr__(self) -> str:
        return f"<FieldTwin: {', '.join(self.field.bodies)}, on {self.prior!r}>"

    def rig(self, robot: str) -> "Twin":
        """Return a ground robot's onboard rig, with its profile and its cases."""
        return self._on_board(choose(robot, self._seeds, "ground robot")).rig

    def now(self) -> float:
        """Return the simulated time, in seconds."""
        return self.field.now

    def wait(self, seconds: float) -> None:
        """Advance the simulation."""
        with _STEP_LOCK:
            for _ in range(round(seconds / TICK_S)):
                for due in [due for due in self._pending_faults if due[0] <= self.now()]:
                    self._pending_faults.remove(due)
                    self._on_board(due[1]).inject(*due[2:])
                for radio in self.robots:
                    if "radio" in self.field.disabled[radio.capabilities.name]:
                        radio.autonomy.health.report_failure("radio", "its radio link is down")
                    if radio.capabilities.name not in self.field.dead:
                        radio.autonomy.tick()
                self.field.tick()
        in_contact = self.field.in_contact()
        for radio in self.robots:
            is_verified = "radio" not in radio.autonomy.health.broken
            radio.is_up = is_verified and radio.capabilities.name in in_contact

    def _on_board(self, robot: str) -> "OnboardRig":
        from spine_lab.assembly.on_board import OnboardRig

        if robot not in self._rigs:
            folder, seed = self._folder_for(robot), self._seeds[robot]
            self._rigs[robot] = OnboardRig(self.field, robot, folder, seed, self._has_crew)
        return self._rigs[robot]

    def _step_repair(self, robot: str, is_waiting: bool) -> RepairStatus | None:
        return self._on_board(robot).step_repair(is_waiting)

    def _schedule(self, fault: FieldFault) -> tuple[float, str, str, str]:
        """Return an onboard fault as (time, robot, kind, part)."""
        from spine_lab.sim.faults import find_fault

        if len(words := fault.target.replace(",", " ").split()) != 2:
            raise InputError(f"{fault.kind} needs a robot and a part, not {fault.target!r}")
        robot = choose(words[0], self._seeds, "ground robot")
        return fault.at_s, robot, fault.kind, find_fault(RIG, fault.kind, words[1]).target

    def _folder_for(self, robot: str) -> Path:
        if self._rigs_folder is None:
            self._rigs_folder = Path(tempfile.mkdtemp(prefix="spine-lab-"))
            weakref.finalize(self, shutil.rmtree, self._rigs_folder, ignore_errors=True)
        return self._rigs_folder / re.sub(r"\W", "_", robot)
