"""Reads a team file: SPINE-HT's team YAML, or its parameters alone. Unused keys are ignored."""

from ipaddress import IPv4Address
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, Field, PrivateAttr, model_validator

from spine_lab.adapters.constraints import position_of
from spine_lab.adapters.graph import Point, SemanticGraph
from spine_lab.adapters.platforms import Platforms, load_platforms, shipped_platforms
from spine_lab.engine import files

_TOPICS = {
    "behavior_request_pub": "/to_{}/behavior_request",
    "behavior_request_ack_sub": "/{}/behavior_request_ack",
    "behavior_result_sub": "/{}/behavior_result",
    "behavior_result_ack_pub": "/to_{}/behavior_result_ack",
    "graph_viz_topic": "/{}/graph_viz",
    "track_topic": "/{}/grounding_dino_node/tracks",
    "local_costmap_topic": "/{}/local_costmap/costmap_throttled",
    "goal_topic": "/to_{}/goal",
    "graph_topic": "/{}/graph",
    "odom_topic": "/{}/odom",
}


class _CaseInsensitive(BaseModel, allow_inf_nan=False):
    @model_validator(mode="before")
    @classmethod
    def _lower_keys(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        return {str(key).lower(): value for key, value in data.items() if value is not None}


class RobotConfig(_CaseInsensitive):
    """One robot's entry. `type` is its platform. Topics default to SPINE-HT's names."""

    name: str
    type: str
    start: str = ""
    """The region where it starts, if not with the others."""
    namespace: str = ""
    subscription_prefix: str = ""
    """What a bridge puts before `behavior_request` on the robot, such as /basestation/to_io/."""
    nav_target_frame: str = "map"
    behavior_request_pub: str = ""
    behavior_request_ack_sub: str = ""
    behavior_result_sub: str = ""
    behavior_result_ack_pub: str = ""
    graph_viz_topic: str = ""
    track_topic: str = ""
    local_costmap_topic: str = ""
    goal_topic: str = ""
    graph_topic: str = ""
    odom_topic: str = ""
    origin: Point = (0, 0)
    turn: float = 0.0
    """The last five fields are for a UAV. Its point p is Rot(turn) (p - origin) on the map."""

    @model_validator(mode="after")
    def _fill_default_topics(self) -> Self:
        self.namespace = "/" + (self.namespace.strip("/") or self.name)
        for key, pattern in _TOPICS.items():
            setattr(self, key, getattr(self, key) or pattern.format(self.namespace[1:]))
        return self


class MochaHost(files.Schema):
    """A computer's address on the mesh and, if it has a Rajant radio, that radio's own."""

    address: IPv4Address
    radio: IPv4Address | None = None


class TeamFile(_CaseInsensitive):
    """The coordinator's parameters. A path is relative to the team file's folder."""

    init_graph: Path | None = None
    init_location: str | None = None
    team_specification: str = Field(default="", max_length=10_000)
    geofence: list[Point] = Field(default=[], max_length=1000)
    robots: dict[str, RobotConfig]
    mocha: dict[str, MochaHost] = {}
    """By robot, and for `basestation`."""
    own_platforms: dict[str, Any] | Path = Field(default={}, validation_alias="platforms")
    """The user's entries, or the file that has them."""
    _platforms: Platforms = PrivateAttr(default_factory=shipped_platforms)

    @property
    def platforms(self) -> Platforms:
        """The shipped platforms and the user's, by name."""
        return self._platforms

    def geofence_on(self, graph: SemanticGraph) -> list[Point]:
        """Return the geofence in metres, or the map's own. Its corners may be in degrees."""
        return [position_of(corner, graph) for corner in self.geofence] or graph.geofence


class _Node(_CaseInsensitive):
    ros__parameters: TeamFile


class _Document(_CaseInsensitive):
    spine_ht_node: _Node

    @model_validator(mode="before")
    @classmethod
    def _take_the_only_node(cls, data: Any) -> Any:
        """The node has other names in earlier releases of SPINE-HT, or is ROS's wildcard."""
        nodes = list(data.values()) if isinstance(data, dict) else []
        if len(nodes) == 1 and isinstance(nodes[0], dict) and "ros__parameters" in nodes[0]:
            name = next(iter(data))
            return {"spine_ht_node": files.validate(nodes[0], _Node, name)}
        return data


def load_team(path: str | Path) -> TeamFile:
    """Read a team file."""
    data, folder = files.load_data(Path(path)), Path(path).parent
    if isinstance(data, dict) and "robots" in map(str.lower, map(str, data)):
        team = files.validate(data, TeamFile, path)
    else:
        team = files.validate(data, _Document, path).spine_ht_node.ros__parameters
    team.init_graph = team.init_graph and folder / team.init_graph.expanduser()
    own = team.own_platforms
    team._platforms = load_platforms(
        folder / own.expanduser() if isinstance(own, Path) else own, path
    )
    return team
