"""What the twins of all arms share: mechanical wear, and worn encoders."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from typing import ClassVar, Protocol

from spine_lab.adapters import Host
from spine_lab.adapters.operator import Verb
from spine_lab.engine.errors import InputError
from spine_lab.sim.devices.device import POWER_VERBS, DeviceTwin
from spine_lab.sim.parts import FaultKind, PartState
from spine_lab.sim.physics.actuator import ServoNumber

BROWNOUT = FaultKind(
    kind="brownout", text="its supply fails for 1.5 s in every 4", sets={"gap_s": 1.5}, every_s=4
)


class ArmState(PartState):
    """Angles are in radians."""

    as_set_up: bool = True
    """Whether the mode or role that it stores is the one that the rig needs."""
    jitter: float = 0.0
    """The most that is added to a leader's readings."""
    zero_error: float = 0.0
    play: float = 0.0
    """Backlash: how far a joint's target must move before the joint does."""
    droop: float = 0.0
    gain: float = 1.0
    """Multiplies the stiffness of its servos."""
    fitted: list[dict[ServoNumber, float]] = []
    """For each joint, the numbers of its servo that a fit has replaced."""
    seized: bool = False
    """Whether its fingers are stuck."""


class ArmClient(Protocol):
    """The host's end of a follower. Its channels are j1, j2 and so on, and the gripper."""

    def send(self, goals: Mapping[str, float]) -> None:
        """Command its own channels, among those given."""

    def read(self) -> dict[str, float]:
        """Return the value of each channel that has a new one."""


class ArmTwin(DeviceTwin):
    """A leader, a follower, or a gripper alone."""

    State = ArmState
    NOUN = "arm"
    VERBS: ClassVar[tuple[Verb, ...]] = ("restore", "calibrate", "service", *POWER_VERBS)
    RENEWS: ClassVar[Mapping[Verb, tuple[str, ...]]] = {
        "restore": ("as_set_up", "gain"),
        "calibrate": ("zero_error",),
        "service": ("gap_s", "jitter", "play", "droop", "delay_s", "seized"),
    }
    FAULTS: ClassVar[Sequence[FaultKind]] = (
        BROWNOUT.model_copy(update={"fits": ["leader"]}),
        FaultKind(
            kind="encoder_noise",
            text="its readings are off by up to 0.3 rad",
            sets={"jitter": 0.3},
            fits=["leader"],
        ),
        FaultKind(
            kind="slipped_encoder",
            text="joint 4 reads 0.15 rad too much",
            sets={"zero_error": 0.15},
            fits=["leader"],
        ),
        FaultKind(
            kind="backlash",
            text="its joints trail by 0.12 rad of backlash",
            sets={"play": 0.12},
            fits=["follower_arm"],
        ),
        FaultKind(
            kind="sag",
            text="joint 2 hangs 0.12 rad off",
            sets={"droop": 0.12},
            fits=["follower_arm"],
        ),
        FaultKind(
            kind="sluggish",
            text="it obeys 1.2 s late",
            sets={"delay_s": 1.2},
            fits=["follower_arm"],
        ),
        FaultKind(
            kind="jammed", text="its fingers are stuck", sets={"seized": True}, fits=["gripper"]
        ),
    )

    def open_client(self, host: Host, port: str, stack: ExitStack) -> ArmClient:
        """Connect to it for a task, over its wire protocol, until `stack` closes.

        `port` is the host's name for its adapter, if it has one. A client may know the `spec`, but
        never the `state`.
        """
        raise InputError(f"a task cannot drive a {self.spec.kind}: its twin has no `open_client`")

    def update(self) -> None:
        spec, state = self.spec, self.state
        if spec.role == "leader":
            leader = self.surroundings.leader
            leader.jitter, leader.zero_error = state.jitter, state.zero_error
            return
        if spec.has_joints:
            self.surroundings.follower.tune(
                state.fitted, state.delay_s, state.gain, state.play, state.droop
            )
        if spec.has_gripper:
            self.surroundings.follower.is_seized = state.seized
