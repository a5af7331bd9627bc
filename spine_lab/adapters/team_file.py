"""Reads SPINE-HT's team YAML. Keys that are of no use here are ignored."""

from pathlib import Path

from pydantic import BaseModel

from spine_lab.engine import files


class Listed(BaseModel):
    """One robot. Its `type` is its platform."""

    name: str
    type: str


class TeamFile(BaseModel):
    """The coordinator's parameters."""

    init_location: str | None = None
    robots: dict[str, Listed]


class _Node(BaseModel):
    ros__parameters: TeamFile


class _Whole(BaseModel):
    spine_ht_node: _Node


def load_team(path: str | Path) -> TeamFile:
    """Read a team file."""
    return files.load(Path(path), _Whole).spine_ht_node.ros__parameters
