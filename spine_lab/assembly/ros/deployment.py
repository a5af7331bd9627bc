"""What the coordinator and every robot must agree on: the team file and its map."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import quote

import numpy as np

from spine_lab.adapters.graph import SemanticGraph
from spine_lab.adapters.graph_file import as_json, load_graph
from spine_lab.adapters.grid import Pose
from spine_lab.adapters.platforms import PlatformSpec, make_team
from spine_lab.adapters.team_file import RobotConfig, load_team
from spine_lab.engine.errors import InputError, choose
from spine_lab.team.refinement.skills import Skill, equip

MARGIN = 50.0
"""Metres. The default geofence is the map's bounding box, this much wider on each side."""


class Deployment:
    """A validated team file with its map. A `graph` overrides the file's `init_graph`."""

    def __init__(
        self,
        path: str | Path,
        graph: str | Path | SemanticGraph | None = None,
        skills: Iterable[Skill] = (),
    ) -> None:
        team, self.skills = load_team(path), tuple(skills)
        self.specification = team.team_specification
        self.robots = {robot.name: robot for robot in team.robots.values()}
        self.capabilities = {
            c.name: equip(c, self.skills)
            for c in make_team(
                [(r.name, r.type, r.start) for r in team.robots.values()], platforms=team.platforms
            )
        }
        self.platforms = {name: team.platforms[c.platform] for name, c in self.capabilities.items()}
        """By robot, its platform's entry."""
        topics = Counter(robot.behavior_request_pub for robot in self.robots.values())
        if shared := [topic for topic, count in topics.items() if count > 1]:
            raise InputError(
                f"{path}: two robots take orders on {shared[0]}; each needs a namespace"
            )
        graph = graph or team.init_graph
        if not graph:
            raise InputError(f"{path}: name the team's map as init_graph")
        self.prior = prior = graph.copy() if isinstance(graph, SemanticGraph) else load_graph(graph)
        if not (regions := prior.names("region")):
            raise InputError(f"{graph}: the team's map needs a region")
        prior.location = choose(
            team.init_location or prior.location or regions[0], regions, "init_location"
        )
        places = np.array([prior[name]["coords"] for name in prior.graph])
        west, south = (places.min(0) - MARGIN).tolist()
        east, north = (places.max(0) + MARGIN).tolist()
        box = [(west, south), (east, south), (east, north), (west, north)]
        prior.set_geofence(team.geofence_on(prior) or box)
        if not prior.within_geofence(prior[prior.location]["coords"]):
            raise InputError(f"{path}: the start, {prior.location}, lies outside the geofence")
        self.digest = hashlib.sha256(json.dumps(as_json(prior)).encode()).hexdigest()[:12]
        """A hash of the map and geofence, which both ends of a link must share."""

    def is_flown_from_base(self, robot: str) -> bool:
        """Return whether a robot's autonomy runs in the coordinator: a UAV that takes goals."""
        return is_flown_from_base(self.platforms[robot])

    def logbook(self, folder: Path, robot: str) -> Path:
        """Return the path of a robot's logbook for this map."""
        return folder / "robots" / quote(robot, safe="") / f"{self.digest}.jsonl"


def is_flown_from_base(platform: PlatformSpec) -> bool:
    """Return whether a platform is a UAV that takes goals, with no autonomy server on board."""
    return platform.flies and platform.drive in ("uav", "nav2")  # The default, nav2, cannot fly.


def origin_of(uav: RobotConfig) -> Pose:
    """Return the pose of a UAV's frame in the team's frame."""
    return Pose(yaw=uav.turn).to_parent(Pose(-uav.origin[0], -uav.origin[1]))
