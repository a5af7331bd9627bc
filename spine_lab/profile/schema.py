"""The files of a profile, other than interfaces.yaml. docs/profiles.md describes each field."""

import re
from typing import Literal

from pydantic import Field, PositiveFloat, field_validator, model_validator

from spine_lab.devices.context import Tolerances
from spine_lab.devices.knowledge import FailureMode, Playbook, Regex, Signature
from spine_lab.engine.files import Schema, Versioned
from spine_lab.profile import syntax


class Category(Versioned):
    """One file of a profile."""

    format: int = 2


class Identity(Category):
    """What the rig is called."""

    name: str
    description: str = ""


class Part(Schema):
    """A thing that a person can point at."""

    kind: str
    via: str | None = None
    """The next part on the way to the host."""
    needs: list[str] = []
    """Parts off that path that can stop this one, such as an e-stop."""


class Mapped(Schema):
    """A follower's channel must be at `scale` times the leader's `channel`, plus `offset`."""

    channel: str | None = None
    """By default, the one of the same name."""
    scale: float = 1.0
    offset: float = 0.0

    @field_validator("scale")
    @classmethod
    def _not_zero(cls, scale: float) -> float:
        if scale == 0:
            raise ValueError("a scale cannot be 0")
        return scale


class Follows(Schema):
    """The parts whose channels lead, and those whose channels must follow."""

    leader: list[str] = Field(min_length=1)
    follower: list[str] = Field(min_length=1)
    mapping: dict[str, Mapped] = {}
    """By the follower's channel. One that is not listed follows the leader's of its own name."""
    rest: dict[str, float] = {}
    """What each of the leader's joints reads at its start pose, in radians."""

    def source(self, channel: str) -> Mapped:
        """Return how a follower's channel is led, with the leader's channel filled in."""
        mapped = self.mapping.get(channel, Mapped())
        return mapped.model_copy(update={"channel": mapped.channel or channel})


class Moves(Schema):
    """A part that the pipeline moves by itself."""

    channels: list[str] = []
    """Those that must move. By default, all."""


class Streams(Schema):
    """A camera that the pipeline keeps streaming."""

    preview: str | None = None
    """An image file in the workspace that the running pipeline keeps fresh."""
    rides_on: str | None = None
    """The side whose follower carries it."""


class Publishes(Schema):
    """A ROS 1 topic, of Image or JointState, on which the running pipeline publishes a part."""

    topic: str
    hz: PositiveFloat | None = None


class Goals(Schema):
    """What a rig that works does. `follows` goes by side, and the others by part."""

    follows: dict[str, Follows] = {}
    moves: dict[str, Moves] = {}
    streams: dict[str, Streams] = {}
    publishes: dict[str, Publishes] = {}


class Components(Category):
    """The parts, how they connect, and what they must do."""

    parts: dict[str, Part]
    goals: Goals = Goals()


class Environment(Schema):
    """Where commands run, and which modules must come from there."""

    interpreter: str | None = None
    conda: str | None = None
    source: list[str] = []
    site: list[str] = []
    imports: list[str] = []
    variables: dict[str, str] = {}
    directory: str | None = None
    """Where commands run, if not in the workspace."""


class Software(Category):
    """The workspace's environments, and the paths that running it writes to."""

    environments: dict[str, Environment] = {}
    outputs: list[str] = []
    ros1: str | None = None
    """The environment in which ROS 1 topics can be read."""


class Place(Schema):
    """Where one value stands in the workspace: at a path, an INI key, a pattern or an option."""

    file: str
    path: list[str] | None = None
    """The keys and list positions that lead to it. With one, `pattern` picks a part of it."""
    section: str | None = None
    key: str | None = None
    pattern: Regex | None = None
    option: str | None = None
    """An option of the command in the file, as its software stack names it."""

    @model_validator(mode="after")
    def _located(self) -> "Place":
        if sum(map(bool, (self.section and self.key, self.path or self.pattern, self.option))) != 1:
            raise ValueError("give either path, or section and key, or pattern, or option")
        if self.path and not syntax.is_structured(self.file):
            raise ValueError(f"path needs a file that ends in one of: {', '.join(syntax.FORMATS)}")
        if self.pattern and re.compile(self.pattern).groups != 1:
            raise ValueError("pattern must have exactly one group, around the value")
        return self


class Setting(Place):
    """A value that belongs to a part or a command, and what it must be."""

    part: str
    holds: str | None = None
    equals: str | None = None
    same_as: str | None = None
    counts: Regex | None = None
    """It must be the number of matches of this in its own file, comments apart."""
    names_a_file: bool = False
    optional: bool = False
    """Whether the file may leave it out."""

    @model_validator(mode="after")
    def _one_rule(self) -> "Setting":
        rules = self.holds, self.equals, self.same_as, self.counts, self.names_a_file
        if sum(map(bool, rules)) > 1:
            raise ValueError("give at most one of: holds, equals, same_as, counts, names_a_file")
        return self


class Configuration(Category):
    """The settings that the debugger understands, and the keys whose values it must not repeat."""

    settings: dict[str, Setting] = {}
    secrets: list[str] = []


class Procedures(Category):
    """What to ask of the operator."""

    teleoperate: str = "Take hold of the {side} leader."
    playbooks: list[Playbook] = []
    from_devices: bool = True
    """Whether the devices' own steps are offered too."""


class Safety(Category):
    """What the operator confirms before anything moves."""

    before_motion: str


class Diagnostics(Category):
    """What a failed check may mean."""

    from_devices: bool = True
    """Whether the devices' own failure modes and signatures apply too."""
    failure_modes: dict[str, FailureMode] = {}
    signatures: list[Signature] = []
    tolerances: Tolerances = Tolerances()


class Program(Schema):
    """One command of the pipeline. Set-up runs to its end; the other stages keep running."""

    stage: Literal["set_up", "bring_up", "teleoperation"]
    run: str = ""
    run_file: str | None = None
    """In place of `run`: a file of the workspace with the command, which can so be repaired."""
    test_drive: str | None = None
    """In place of `run`: a part whose device has a command of its own that moves it."""
    stack: str | None = None
    """The software stack that the command belongs to, such as `lerobot`."""
    after: list[str] = []
    environment: str | None = None
    ready: Regex | None = None
    """Output that lets the next command start. It never counts as success."""
    failed: Regex | None = None
    """Output after which it counts as having ended, for a program that outlives its errors."""
    timeout_s: PositiveFloat = 20.0
    operator_run: bool = False
    """The operator runs it, when its `effect` is missing, and it is never stopped."""
    effect: str | None = None

    @property
    def awaited_port(self) -> int | None:
        """The TCP port that its `effect` names."""
        port = re.fullmatch(r"port ([1-9]\d{0,4})", self.effect or "")
        return int(port[1]) if port and int(port[1]) < 2**16 else None

    @model_validator(mode="after")
    def _has_one_command(self) -> "Program":
        if sum(map(bool, (self.run.strip(), self.run_file, self.test_drive))) != 1:
            raise ValueError("give either run or run_file, or else test_drive")
        if self.run_file and not self.stack:
            raise ValueError("run_file goes with a stack")
        return self

    @model_validator(mode="after")
    def _has_its_effect(self) -> "Program":
        is_known = self.effect == "can_links" or self.awaited_port is not None
        if self.operator_run != is_known or (self.effect and not is_known):
            raise ValueError("operator_run goes with an effect: `can_links`, or `port NUMBER`")
        return self


class Pipeline(Category):
    """The command graph."""

    commands: dict[str, Program] = Field(min_length=1)


class Manifest(Versioned):
    """The fingerprint of each file when the doctor last passed the profile."""

    files: dict[str, str]
