"""interfaces.yaml: how the host reaches each device, and so where each signal comes from."""

from ipaddress import IPv4Address, IPv4Network
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, PositiveFloat, PositiveInt

from spine_lab.engine.files import Schema, Versioned

GRIPPER = "gripper"
"""The channel that runs from 0 (closed) to 1 (open). An arm's others are joints, in radians."""

TRAVEL = "travel"
"""A drive's one channel, in metres."""

ARM_JOINTS = ("j1", "j2", "j3", "j4", "j5", "j6")


class Ethernet(Schema):
    """What the host's wired interface is plugged into."""

    driver: Literal["ethernet"]
    subnet: IPv4Network


class Dobot(Schema):
    """A Dobot controller, bound to an `address`. Its feedback port is tapped live."""

    driver: Literal["dobot"]
    factory_address: IPv4Address | None = None
    """Where to look for one that has never been seen."""


class Servo(Schema):
    """One servo of a chain. Its channel's value is (ticks - zero) / ticks_per_unit."""

    id: int = Field(ge=0, le=252)
    zero: float
    ticks_per_unit: float
    via: str | None = None
    """On a daisy chain: the wire that leads into it."""
    stamp: int | None = None
    """What it holds at its chain's `stamp_address`."""


class ServoChain(Schema):
    """Servos bound to a `port` and a `baud`. They are read before and after the pipeline."""

    driver: Literal["dynamixel", "feetech"]
    adapter: str
    bauds: list[PositiveInt] = Field(min_length=1)
    servos: dict[str, Servo] = Field(min_length=1)
    stamp_address: int | None = Field(default=None, ge=0, le=250)
    """A two-byte register, such as a calibrated limit, that tells look-alike chains apart."""


class CanAdapter(Schema):
    """A USB-to-CAN adapter, bound to a `usb_port`, and what set-up must make of its link."""

    driver: Literal["can"]
    link: str
    bitrate: PositiveInt


class Piper(Schema):
    """A PiPER arm, tapped live on its adapter's bus."""

    driver: Literal["piper"]
    role: Literal["leader", "follower"]
    adapter: str
    topic: str | None = None
    """A ROS 1 topic of JointState, on which the running pipeline must publish it."""


class Drive(Schema):
    """A mobile robot's CiA 402 drive, tapped live on its adapter's bus."""

    driver: Literal["canopen"]
    adapter: str
    node: int = Field(ge=1, le=127)
    ticks_per_metre: PositiveFloat


class RealSense(Schema):
    """A camera, bound to a `serial` and a `usb_port`."""

    driver: Literal["realsense"]
    fps: PositiveInt
    needs_usb3: bool = False
    rides_on: str | None = None
    """The side whose follower carries it."""
    preview: str | None = None
    """An image file in the workspace that the running pipeline keeps fresh."""
    topic: str | None = None
    """A ROS 1 topic of Image, on which it is measured while ROS holds it."""


def _lower_driver(data: Any) -> Any:
    if not isinstance(data, dict):
        return data
    fields = {str(key).lower(): value for key, value in data.items()}
    return fields | {"driver": str(fields.get("driver", "")).lower()}


Interface = Annotated[
    Ethernet | Dobot | ServoChain | CanAdapter | Piper | Drive | RealSense,
    Field(discriminator="driver"),
    BeforeValidator(_lower_driver),
]


class Interfaces(Versioned):
    """Each device's interface, by part name."""

    interfaces: dict[str, Interface]


def channels(interface: Interface) -> tuple[str, ...]:
    """Return the joints, and the gripper, whose positions an interface reports."""
    match interface:
        case Dobot():
            return ARM_JOINTS
        case Piper():
            return (*ARM_JOINTS, GRIPPER)
        case Drive():
            return (TRAVEL,)
        case ServoChain():
            return tuple(interface.servos)
    return ()
