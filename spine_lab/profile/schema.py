"""The files of a profile, other than interfaces.yaml. docs/profiles.md describes each field."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, PositiveFloat, model_validator

from spine_lab.adapters.operator import Verb
from spine_lab.engine.files import Schema, Versioned


def _compiles(pattern: str) -> str:
    try:
        re.compile(pattern)
    except re.error as error:
        raise ValueError(f"not a regular expression: {error}") from None
    return pattern


Regex = Annotated[str, AfterValidator(_compiles)]

BindingField = Literal["address", "port", "baud", "serial", "usb_port"]

Aspect = Literal[
    "connected",
    "complete",
    "attached",
    "steady",
    "prompt",
    "quiet",
    "calibrated",
    "numbered",
    "mode",
    "bandwidth",
    "unshared",
    "stream",
    "view",
    "released",
    "alarm",
    "follows",
    "side",
    "configured",
    "runs",
    "setting",
    "imports",
    "usable",
    "sealed",
]
"""What a check can find right or wrong about a part, and what a failure mode can break."""


class Identity(Versioned):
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


class Side(Schema):
    """The parts whose channels lead, and those whose channels must follow."""

    leader: list[str] = Field(min_length=1)
    follower: list[str] = Field(min_length=1)
    rest: dict[str, float] = {}
    """What each of the leader's joints reads at its start pose, in radians."""


class Components(Versioned):
    """The parts and how they connect."""

    parts: dict[str, Part]
    sides: dict[str, Side] = {}


class Environment(Schema):
    """Where commands run, and which modules must come from there."""

    interpreter: str | None = None
    conda: str | None = None
    source: list[str] = []
    site: list[str] = []
    imports: list[str] = []


class Software(Versioned):
    """The workspace's environments, and the paths that running it writes to."""

    environments: dict[str, Environment] = {}
    outputs: list[str] = []
    ros1: str | None = None
    """The environment in which ROS 1 topics can be read."""


class Place(Schema):
    """Where one value stands in the workspace: at an INI key, or in a pattern's one group."""

    file: str
    section: str | None = None
    key: str | None = None
    pattern: Regex | None = None

    @model_validator(mode="after")
    def _located(self) -> "Place":
        if bool(self.section and self.key) == bool(self.pattern):
            raise ValueError("give either section and key, or pattern")
        if self.pattern and re.compile(self.pattern).groups != 1:
            raise ValueError("pattern must have exactly one group, around the value")
        return self


class Setting(Place):
    """A value that belongs to a part or a command, and what it must be."""

    part: str
    holds: BindingField | None = None
    equals: str | None = None
    same_as: str | None = None
    names_a_file: bool = False

    @model_validator(mode="after")
    def _one_rule(self) -> "Setting":
        if sum(map(bool, (self.holds, self.equals, self.same_as, self.names_a_file))) > 1:
            raise ValueError("give at most one of: holds, equals, same_as, names_a_file")
        return self


class Configuration(Versioned):
    """The settings that the debugger understands, and the keys whose values it must not repeat."""

    settings: dict[str, Setting] = {}
    secrets: list[str] = []


class Playbook(Schema):
    """One step for the operator. `{part}` in the text stands for the part's name."""

    verb: Verb
    applies_to: list[str] = Field(min_length=1)
    text: str
    seconds: PositiveFloat
    """What it costs. A step that costs twice as much must be twice as likely to help."""
    cures: list[str] = []
    answers: dict[str, list[str]] = {}
    """For a question: the failure modes that each answer reveals."""


class Procedures(Versioned):
    """What to ask of the operator."""

    teleoperate: str = "Take hold of the {side} leader."
    playbooks: list[Playbook] = []


class Safety(Versioned):
    """What the operator confirms before anything moves."""

    before_motion: str


class Check(Schema):
    """One kind of readiness check, on each of some parts."""

    kind: Literal["ethernet", "controller", "servos", "can_adapter", "can_arm", "drive", "camera"]
    parts: list[str] = Field(min_length=1)


class FailureMode(Schema):
    """One way in which a part fails."""

    applies_to: list[str] = Field(min_length=1)
    breaks: Aspect
    prior: float = Field(gt=0, lt=1)
    text: str


class Signature(Schema):
    """Terminal output that points at some parts."""

    pattern: Regex
    parts: list[str]


class Tolerances(Schema):
    """What counts as following. Raising `joint_rad` or `gripper` lets more error pass."""

    window_s: PositiveFloat = 10.0
    joint_rad: PositiveFloat = 0.03
    gripper: PositiveFloat = 0.03
    exercised: PositiveFloat = 0.15
    """How far a leader's channel must move to count as tested."""
    lag_s: PositiveFloat = 0.3
    stale_s: PositiveFloat = 2.0
    picture: PositiveFloat = 6.0
    missed: PositiveFloat = 0.1
    """The share of polls that a device may leave unanswered."""
    rest_rad: PositiveFloat = 0.04
    rolled_m: PositiveFloat = 0.05
    """How far a drive must roll to count as working."""


class Diagnostics(Versioned):
    """The readiness checks, and what their failures may mean."""

    checks: list[Check]
    failure_modes: dict[str, FailureMode] = {}
    signatures: list[Signature] = []
    tolerances: Tolerances = Tolerances()


class Program(Schema):
    """One command of the pipeline. Set-up runs to its end; the other stages keep running."""

    stage: Literal["set_up", "bring_up", "teleoperation"]
    run: str
    after: list[str] = []
    environment: str | None = None
    ready: Regex | None = None
    """Output that lets the next command start. It never counts as success."""
    timeout_s: PositiveFloat = 20.0
    operator_run: bool = False
    """The operator runs it, when its `effect` is missing, and it is never stopped."""
    effect: str | None = None

    @model_validator(mode="after")
    def _has_its_effect(self) -> "Program":
        port = re.fullmatch(r"port ([1-9]\d{0,4})", self.effect or "")
        is_known = self.effect == "can_links" or bool(port and int(port[1]) < 2**16)
        if self.operator_run != is_known or (self.effect and not is_known):
            raise ValueError("operator_run goes with an effect: `can_links`, or `port NUMBER`")
        return self


class Pipeline(Versioned):
    """The command graph."""

    commands: dict[str, Program] = Field(min_length=1)


class Manifest(Versioned):
    """The fingerprint of each file when the doctor last passed the profile."""

    files: dict[str, str]
