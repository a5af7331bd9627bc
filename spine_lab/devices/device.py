"""The base of every kind of device."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack
from typing import ClassVar, NamedTuple

from spine_lab.adapters import Holder, Host, SerialRelay
from spine_lab.devices.context import ArmKind, DeviceContext, ProfileView
from spine_lab.devices.drafting import DraftProfile, Fact, Maker
from spine_lab.devices.findings import Finding
from spine_lab.devices.knowledge import Knowledge
from spine_lab.devices.scanning import Attached, MayOpen, Trouble
from spine_lab.engine.files import Schema

GRIPPER = "gripper"
"""The channel that runs from 0 (closed) to 1 (open). An arm's others are joints, in radians."""
TRAVEL = "travel"
"""A mobile base's one channel, in metres."""
ARM_JOINTS = ("j1", "j2", "j3", "j4", "j5", "j6")

Reader = Callable[[], dict[str, float]]
"""Returns the value of each channel that has a new one."""
Writer = Callable[[Mapping[str, float]], None]
"""Sends some channels their goals."""
Recorder = Callable[[], tuple[tuple[float, ...], tuple[float, ...]] | None]
"""Returns an arm's commanded and measured joint angles, if there are new ones."""
Problem = tuple[str, str]
"""A field of the profile, and what is wrong with it."""


class Expected(NamedTuple):
    """What a setting should say, and why. `reason` leads up to the value: `on the rig it is`."""

    value: str
    reason: str


class Device(Schema):
    """One entry of interfaces.yaml. Its fields are its settings, and its methods all that it does.

    A kind of device is a subclass, under the entry point group `spine_lab.devices`. Only `check`
    must be written.
    """

    driver: str

    KNOWLEDGE: ClassVar[Knowledge] = Knowledge()
    FAMILY: ClassVar[str | None] = None
    """Kinds of one family are checked in one call, since they compete for the same ports."""
    ARM: ClassVar[ArmKind] = "industrial"
    """The kind of arm whose tolerances hold for it, as a follower."""
    EXCLUSIVE: ClassVar[bool] = False
    """Whether only one program at a time can have it open."""
    COUNTS_TURNS: ClassVar[bool] = False
    """Whether a joint can read a whole turn more or less in one and the same pose."""
    NEEDS_PIPELINE: ClassVar[bool] = False
    """Whether it can be reached only through the running pipeline, and is checked beside that."""
    MAKER: ClassVar[Maker | None] = None
    """How the builder tells its units from those of other makers on the same kind of link."""
    TWIN_RIG: ClassVar[str | None] = None
    """The shipped twin that can replay a recording of it, if that has as many joints."""

    PACKAGES: ClassVar[Mapping[str, str]] = {}
    """The PyPI package of each module that programs drive it with, to suggest if one is missing."""

    @property
    def channels(self) -> tuple[str, ...]:
        """The joints, the gripper or the travel whose values it reports."""
        return ()

    @property
    def is_silent_at_rest(self) -> bool:
        """Whether it may send nothing unless it is moved."""
        return False

    @property
    def leads_directly(self) -> bool:
        """Whether what it sends is itself its follower's command, with no program between."""
        return False

    @property
    def inner_wires(self) -> list[str]:
        """The parts that its checks go through, besides those on its path to the host."""
        return []

    def problems(self, part: str, profile: ProfileView) -> Iterable[Problem]:
        """Yield what the doctor must report about its settings."""
        return ()

    @classmethod
    def check(cls, context: DeviceContext, parts: list[str]) -> Iterator[Finding]:
        """Find the parts, call `context.saw` for each that answers, and judge them.

        It must move nothing, enable nothing and write to no device.
        """
        raise NotImplementedError

    def open(self, context: DeviceContext, part: str, stack: ExitStack) -> Reader:
        """Start to read the channels of a part that has been seen, until `stack` closes."""
        raise NotImplementedError

    def overhear(
        self, context: DeviceContext, part: str, relay: SerialRelay
    ) -> tuple[Reader, Reader] | None:
        """Read positions, and goals, from another program's traffic on its port, if that can be."""
        return None

    def read_goals(self, context: DeviceContext, part: str) -> dict[str, float]:
        """Return where each channel of an exclusive follower was last told to go."""
        return {}

    def open_recorder(self, context: DeviceContext, part: str, stack: ExitStack) -> Recorder:
        """Start to read commands and positions beside the pipeline, if it reports both."""
        raise NotImplementedError

    def open_drive(
        self, context: DeviceContext, part: str, stack: ExitStack
    ) -> tuple[Reader, Writer]:
        """Take over an exclusive follower, which holds its pose until it is sent a goal."""
        raise NotImplementedError

    def radians_per_unit(self, context: DeviceContext, part: str) -> dict[str, float]:
        """Return the true size of each joint's unit, where a pipeline's ranges stretch it."""
        return {}

    def holders(self, context: DeviceContext, part: str) -> list[Holder]:
        """List the processes that have an exclusive device open."""
        return []

    def usb_part(self, part: str) -> str | None:
        """Return the part that has dropped off the USB bus if reading raises an error."""
        return None

    def limits(self, context: DeviceContext, part: str) -> dict[str, tuple[float, float]]:
        """Return the stops of each joint whose stops are known, in radians."""
        return {}

    def connection_count(self, context: DeviceContext, part: str) -> int | None:
        """Return a number that changes whenever a part goes away and comes back, if one is kept.

        For a part on the USB bus, that is its address.
        """
        socket = context.bound(part, "usb_port")
        on_the_bus = context.host.usb_devices() if socket else []
        return next((device.address for device in on_the_bus if device.usb_port == socket), None)

    def check_latency(self, context: DeviceContext, part: str) -> Iterable[Finding]:
        """Time it, once it has been seen to be steady. Nothing may move."""
        return ()

    def check_motion(self, context: DeviceContext, part: str) -> Iterable[Finding]:
        """Test a follower that cannot be watched in the pipeline, and leave it as it was."""
        return ()

    def test_drive(self) -> tuple[str, ...]:
        """Return the command that moves it by a little until it is stopped, if it has one."""
        return ()

    def check_after_failing(
        self, context: DeviceContext, part: str, channels: Collection[str]
    ) -> Iterable[Finding]:
        """Read what the pipeline has left in a follower, some of whose channels did not follow."""
        return ()

    def is_locked(self, context: DeviceContext, part: str) -> bool:
        """Say whether a leader's motors hold it, so that it cannot be moved by hand."""
        return False

    def unlock(self, context: DeviceContext, part: str) -> None:
        """Switch those motors off. The operator has agreed."""

    def corrected_zeros(
        self, context: DeviceContext, part: str, errors: Mapping[str, float]
    ) -> tuple[str, str] | None:
        """Return a field and its right value, if the rig's settings are why some joints read off.

        `errors` has how many radians too much each joint reads at the start pose.
        """
        return None

    def unidentified_joints(self, context: DeviceContext, part: str) -> list[str]:
        """Return a leader's joints from the base on, if only motion can tell which is which."""
        return []

    def expected_setting(
        self, context: DeviceContext, part: str, field: str, value: str
    ) -> Expected:
        """Return what a setting that `holds` a field should say, given what it says now."""
        reason = "on the rig it is" if part in context.seen else "when last seen, it was"
        return Expected(context.bound(part, field), reason)

    @classmethod
    def scan(cls, host: Host, may_open: MayOpen) -> Iterable[Attached | Trouble]:
        """Find every unit of this kind, or of its family, and what is wrong with each.

        There is no profile. It must move nothing, and write to no device.
        """
        return ()

    @classmethod
    def look_alikes(cls, host: Host) -> tuple[str, set[str]] | None:
        """Return a binding field and its value for each attached unit, if units look alike.

        `rig new` has each part unplugged in turn, to see which value goes.
        """
        return None

    @classmethod
    def recognise(cls, draft: DraftProfile, facts: list[Fact]) -> None:
        """Add to a draft each device of this kind that the values in a rig's files show."""


def among(
    where: str, names: Iterable[str | None], choices: Iterable[str], what: str
) -> Iterator[Problem]:
    """Yield a problem for each name that is not one of the choices."""
    valid = list(dict.fromkeys(choices))
    for name in names:
        if name is not None and name not in valid:
            yield where, f"unknown {what} {name!r}; choose from: {', '.join(valid)}"
