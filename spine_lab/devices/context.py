"""What a device's checks are given: the computer, the profile, and where each part was seen."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, Protocol, Self, TypeVar

from pydantic import BaseModel, Field, NonNegativeFloat, PositiveFloat

from spine_lab.adapters import Command, Holder, Host, Workspace
from spine_lab.adapters.host import Image
from spine_lab.adapters.operator import Verb, display_name
from spine_lab.devices import ArmKind as ArmKind
from spine_lab.devices.findings import Finding, unusable
from spine_lab.engine.files import Schema

D = TypeVar("D")

PATIENCE_S = 2.0
"""How long a device may be silent before it counts as absent, and not only as unsteady."""

LEAST_RATE = 0.8
"""The share of its stated rate that a topic must keep."""

Bindings = dict[str, dict[str, str]]
"""Where each part was last seen: by part, then by a field such as `port` or `serial`."""


_HOBBY = {"joint_rad": 0.11, "gripper": 0.08, "exercised": 0.2, "lag_s": 0.35}
_HOBBY_SLACK = {"loaded_rad": 0.15, "peak_rad": 0.23}
"""Working SO-101 and Koch arms stay within these: benchmarks/recording_check.py has the figures."""


class Tolerances(Schema):
    """What counts as following. The defaults are an industrial arm's; see `for_arm`."""

    arm: ArmKind | None = None
    """The kind of arm, where its driver does not tell."""
    window_s: PositiveFloat = 10.0
    watch_s: PositiveFloat = 90.0
    """How long the rig is watched, hands off, before a close."""
    joint_rad: PositiveFloat = 0.03
    loaded_rad: NonNegativeFloat = 0.0
    """What a joint that carries the arm's weight may stay off by, if that is over `joint_rad`."""
    peak_rad: NonNegativeFloat = 0.0
    """What a joint may be off by in passing, if that is more again."""
    gripper: PositiveFloat = 0.03
    exercised: PositiveFloat = 0.15
    """How far a leader's channel must move to count as tested."""
    range_share: float = Field(default=0.25, gt=0, le=1)
    """How much of its range, or of half a turn if that is less, each joint must turn through."""
    loop_hz: float = Field(default=9.0, gt=0, le=10)
    """How often a follower must get a new command. Higher rates cannot be told apart."""
    lag_s: PositiveFloat = 0.3
    stale_s: PositiveFloat = 2.0
    picture: PositiveFloat = 6.0
    missed: PositiveFloat = 0.01
    """The share of polls that a device may leave unanswered, once it has missed five."""
    rest_rad: PositiveFloat = 0.04
    rolled_m: PositiveFloat = 0.05
    """How far a drive must roll to count as working."""

    def for_arm(self, kind: ArmKind) -> Self:
        """Fill in what was not given for a kind of arm. A given `joint_rad` holds for any load."""
        kind, given = self.arm or kind, self.model_dump(exclude_unset=True)
        usual = _HOBBY | ({} if "joint_rad" in given else _HOBBY_SLACK) if kind == "hobby" else {}
        return self.model_copy(update={**usual, **given, "arm": kind})


class Rebound(BaseModel, frozen=True):
    """A part was seen somewhere new."""

    event: Literal["rebound"] = "rebound"
    part: str
    field: str
    old: str
    new: str


class ProfileView(Protocol):
    """As much of a profile as a device needs."""

    @property
    def devices(self) -> Mapping[str, object]:
        """The settings of each part that has a driver."""

    @property
    def parts(self) -> Mapping[str, object]:
        """Every part, by name."""

    @property
    def tolerances(self) -> Tolerances:
        """The limits that checks apply."""

    @property
    def environments(self) -> Mapping[str, object]:
        """Where the rig's software runs, by name."""

    def command_in(self, environment: str | None, *argv: str) -> Command:
        """Return a command, to be run in one of those."""

    def path_to_host(self, part: str) -> list[str]:
        """Return `part` and each part between it and the host."""

    def roles(self, part: str) -> set[str]:
        """Return the selectors of `devices.knowledge` that fit a part."""

    def partners(self, part: str) -> list[str]:
        """Return the parts that follow a leader, or those that lead a follower."""

    def configured(self, workspace: Workspace, part: str, field: str) -> Iterator[str]:
        """Yield what the rig's software says that one of a part's bindings is."""

    def instruction(self, workspace: Workspace, part: str, verb: Verb) -> str:
        """Return how a step is done with the rig's own software, if that is known."""


@dataclass
class DeviceContext:
    """What the checks of one cycle share."""

    host: Host
    profile: ProfileView
    bindings: Bindings
    seen: set[str] = field(default_factory=set, kw_only=True)
    """The parts that have answered."""
    rebound: list[Rebound] = field(default_factory=list, kw_only=True)
    pictures: dict[str, Image] = field(default_factory=dict, kw_only=True)
    confirm: Callable[[str], bool] = field(default=lambda text: True, kw_only=True)
    """Asks the operator. Checks that have none store nothing, and go on as if told yes."""
    permit: Callable[[str], bool] = field(default=lambda text: False, kw_only=True)
    """Asks what only a person can answer. With nobody there, the answer is no."""
    may_open: Callable[[str], bool] = field(default=lambda text: False, kw_only=True)
    """Asks before anything is sent to a port that may not be the rig's."""
    noticed: list[Finding] = field(default_factory=list, kw_only=True)
    """The failures that readers have met while they read."""
    shared: dict[str, object] = field(default_factory=dict, kw_only=True)
    """What the parts of one kind have open between them."""
    in_another_socket: dict[str, tuple[str, str]] = field(default_factory=dict, kw_only=True)
    """By part whose unit was found in another part's socket: that part, and the socket."""

    def device(self, part: str, kind: type[D]) -> D:
        """Return a part's settings, which the doctor has made sure are of this kind."""
        device = self.profile.devices[part]
        assert isinstance(device, kind)
        return device

    def bound(self, part: str, name: str) -> str:
        """Return where a part was last seen, or nothing if it never was."""
        return self.bindings.get(part, {}).get(name, "")

    def configured(self, part: str, name: str) -> list[str]:
        """Return what the rig's software says that one of a part's bindings is."""
        return list(self.profile.configured(self.host.workspace, part, name))

    def guesses(self, part: str, name: str) -> list[str]:
        """Return what the software says of a part that was never seen. Motion tests it later."""
        return [] if self.bound(part, name) else self.configured(part, name)

    def instruction(self, part: str, verb: Verb) -> str:
        """Return how a step is done with the rig's own software, if that is known."""
        return self.profile.instruction(self.host.workspace, part, verb)

    def saw(self, part: str, where: Mapping[str, str] | None = None) -> None:
        """Note that a part answered, and where."""
        self.seen.add(part)
        for name, new in (where or {}).items():
            old = self.bound(part, name)
            if old != new:
                self.rebound.append(Rebound(part=part, field=name, old=old, new=new))
                self.bindings.setdefault(part, {})[name] = new

    def takes_the_place(self, part: str, unit: str) -> bool:
        """Ask whether a unit that has not been seen before is now a part."""
        name = display_name(part)
        return self.confirm(f"The {name} is gone, and {unit} is new. Is that now the {name}?")

    def is_on_usb(self, part: str) -> bool:
        """Say whether anything is in the socket where a part was last seen."""
        socket = self.bound(part, "usb_port")
        return any(device.usb_port == socket for device in self.host.usb_devices())

    def judge_held_camera(self, part: str, holder: Holder, frames: Finding) -> Finding:
        """Judge a camera that another process has open."""
        return unusable(part, held_by(holder))


def held_by(holder: Holder) -> str:
    """Describe a process that is in the way."""
    return f"process {holder.pid} (`{holder.command[:120]}`) has it open"


def at_socket(socket: str) -> str:
    """Say where something was expected, if that is known."""
    return f" at USB socket {socket}" if socket else ""


def pair_up(
    parts: Sequence[str], spare: Sequence[D], *clues: Mapping[str, Sequence[D]]
) -> dict[str, D]:
    """Pair parts with devices by each clue in turn.

    If one part is left over, and one of the `spare` devices, they are a pair too.
    """
    pairs: dict[str, D] = {}
    for clue in clues:
        for part in parts:
            free = [device for device in clue[part] if device not in pairs.values()]
            if part not in pairs and free:
                pairs[part] = free[0]
    lost = [part for part in parts if part not in pairs]
    strays = [device for device in spare if device not in pairs.values()]
    if len(lost) == len(strays) == 1:
        pairs[lost[0]] = strays[0]
    return pairs
