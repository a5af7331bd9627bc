"""All that changes in a twin's world. It says how things are, never how they came to be so."""

import random
from typing import Any

from pydantic import BaseModel, model_validator

from spine_lab.drivers import piper
from spine_lab.engine.files import Stored
from spine_lab.sim.physics.engine import EngineName
from spine_lab.sim.rig import USB_IDS, Kind, load_rig


class PartState(BaseModel):
    """The condition of one part. A field that makes no sense for its kind keeps its default."""

    plugged: bool = True
    broken: bool = False
    powered: bool = True
    latched: bool = False
    frozen: bool = False
    usb2: bool = False
    on_hub: bool = False
    capped: bool = False
    wedged: bool = False
    seized: bool = False
    as_set_up: bool = True
    """Whether the mode or role that it stores is the one that the rig needs."""
    mute: str = ""
    """The channel of a servo that does not answer."""
    drop_share: float = 0.0
    gap_s: float = 0.0
    """It passes nothing for this long in every `period_s`, from `phase_s` on."""
    period_s: float = 1.0
    phase_s: float = 0.0
    delay_s: float = 0.0
    jitter: float = 0.0
    """The most that is added to a reading: radians, or a pixel's levels."""
    zero_error: float = 0.0
    play: float = 0.0
    """How far, in radians, a joint's target must move before the joint does."""
    droop: float = 0.0
    gain: float = 1.0
    """Multiplies the stiffness of an arm's servos."""
    permitted: bool = True
    bound: bool = True
    """Whether a driver has taken it."""
    addressed: bool = True
    """Of a switch: whether the host has an address on its subnet."""
    holder: str = ""
    """The command of a program from outside the pipeline that has it open."""
    serial: str = ""
    usb_port: str = ""
    node: str = ""
    """What the host calls it, such as /dev/ttyUSB0 or can0. Empty while it is off the bus."""
    bitrate: int | None = None
    """Of a CAN link that is up."""
    memory: dict[str, Any] = {}
    """A device's registers, which last as long as its power does."""


class WorldState(Stored):
    """The content of .twin/world.json."""

    rig: str
    physics: EngineName
    seed: int
    draws: int = 0
    ticks: int = 0
    parts: dict[str, PartState]
    spares: dict[Kind, int]
    leaders: dict[str, list[float]]
    """Each side's joint angles, then its trigger."""
    followers: list[float] = []
    taken_ports: list[int] = []
    """The TCP ports on which programs from outside the pipeline listen."""

    @model_validator(mode="after")
    def _fits_its_rig(self) -> "WorldState":
        rig = load_rig(self.rig)
        if odd := (self.parts.keys() ^ rig.parts.keys()) | (self.leaders.keys() ^ rig.reach.keys()):
            raise ValueError(f"it does not fit the {self.rig} rig in: {', '.join(sorted(odd))}")
        return self

    def rng(self) -> random.Random:
        """Return a new generator, the next in the sequence that the seed fixes."""
        self.draws += 1
        return random.Random(f"{self.seed}/{self.draws}")

    def new_serial(self) -> str:
        """Return a 12-digit camera serial."""
        return str(self.rng().randrange(10**11, 10**12))


def new_state(rig_name: str, physics: EngineName, seed: int) -> WorldState:
    """Return a rig in working order. The seed deals out its serials, sockets and port numbers."""
    rig = load_rig(rig_name)
    state = WorldState(
        rig=rig_name,
        physics=physics,
        seed=seed,
        parts={name: PartState() for name in rig.parts},
        spares=dict(rig.spares),
        leaders={side: [*mount.rest, 1.0] for side, mount in rig.scene.arms.items()},
    )
    rng = state.rng()
    on_usb = rig.of_kind(*USB_IDS)
    for name, socket in zip(on_usb, rng.sample(range(1, 13), len(on_usb)), strict=True):
        state.parts[name].usb_port = f"{2 if rig.parts[name].kind == 'camera' else 1}-{socket}"
    adapters = rig.of_kind("serial_adapter")
    for number, name in enumerate(rng.sample(adapters, len(adapters))):
        state.parts[name].node = f"{rig.tty}{number}"
    for name in rig.of_kind("can_adapter"):
        state.parts[name].node, state.parts[name].bitrate = rig.parts[name].link, piper.BITRATE
    for name in rig.of_kind("camera"):
        state.parts[name].serial = state.new_serial()
    return state
