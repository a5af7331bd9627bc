"""What a twin is made of: the rig.yaml of a folder under sim/rigs."""

from ipaddress import IPv4Interface
from pathlib import Path
from typing import Literal

from spine_lab.adapters.robot import System
from spine_lab.engine import files
from spine_lab.engine.data import shipped
from spine_lab.engine.errors import choose
from spine_lab.profile.interfaces import Servo
from spine_lab.sim.physics.model import Scene

Kind = Literal[
    "ethernet_cable",
    "usb_cable",
    "servo_wire",
    "can_wire",
    "switch",
    "estop",
    "serial_adapter",
    "can_adapter",
    "camera",
    "dobot",
    "piper",
    "dynamixel",
    "feetech",
    "drive",
]

CABLES: tuple[Kind, ...] = ("ethernet_cable", "usb_cable", "servo_wire", "can_wire")
PLUGGABLE: tuple[Kind, ...] = (*CABLES, "can_adapter", "estop")
REPLACEABLE: tuple[Kind, ...] = (*PLUGGABLE, "serial_adapter", "camera")
ARMS: tuple[Kind, ...] = ("dobot", "piper", "dynamixel", "feetech")
POWERED: tuple[Kind, ...] = ("switch", "drive", *ARMS)
USB_IDS: dict[Kind, str] = {
    "serial_adapter": "0403:6014",
    "can_adapter": "1d50:606f",
    "camera": "8086:0b5b",
}


class Part(files.Schema):
    """One part. `via` is the next on the way to the host; `needs` lists its e-stops."""

    kind: Kind
    via: str | None = None
    needs: list[str] = []
    side: str = ""
    role: Literal["leader", "follower"] = "follower"
    address: str = ""
    link: str = ""
    """The name that a CAN adapter's link has once it is set up."""
    baud: int = 0
    servos: dict[str, Servo] = {}
    """By the channel that each one measures or drives. Any other name is an idle servo."""
    preview: str = ""
    """Where the pipeline shows a camera's picture."""

    @property
    def has_joints(self) -> bool:
        """Whether it is an arm, and not only a gripper."""
        return self.kind in ARMS and (not self.servos or "j1" in self.servos)

    @property
    def has_gripper(self) -> bool:
        """Whether it has fingers, or a trigger."""
        return self.kind == "piper" or "gripper" in self.servos


class Ethernet(files.Schema):
    """The host's wired interface."""

    name: str
    address: IPv4Interface


class Program(files.Schema):
    """A command of the rig's run book. One with no `ready` pattern runs to its end."""

    run: str
    ready: str = ""
    serves: System | None = None
    """On a field robot: what does not work without it."""


class RunBook(files.Schema):
    """How the rig's owner starts teleoperation."""

    source: list[str] = []
    site: list[str] = []
    programs: list[Program]


class RigModel(files.Versioned):
    """A kind of rig."""

    scene: Scene
    reach: dict[str, list[float]] = {}
    """How far, in radians, the operator moves each joint of each side's leader."""
    either_way: bool = False
    """Whether each joint may go the other way too: away from where its follower was left."""
    ethernet: Ethernet | None = None
    tty: str = "/dev/ttyUSB"
    parts: dict[str, Part]
    spares: dict[Kind, int]
    run_book: RunBook

    def path_to_host(self, part: str) -> list[str]:
        """Return `part` and each part between it and the host."""
        via = self.parts[part].via
        return [part, *(self.path_to_host(via) if via else [])]

    def adapter_of(self, part: str) -> str:
        """Return the USB adapter that a servo chain hangs on."""
        return next(step for step in self.path_to_host(part) if self.parts[step].kind in USB_IDS)

    def of_kind(self, *kinds: Kind) -> list[str]:
        """Return the parts that are of any of `kinds`."""
        return [name for name, part in self.parts.items() if part.kind in kinds]

    def mirror(self, part: str) -> str | None:
        """Return the same part on the other side, if there is one."""
        side, _, rest = part.partition("_")
        others = (f"{other}_{rest}" for other in self.reach if side in self.reach and other != side)
        return next((name for name in others if name in self.parts), None)


def rig_names() -> list[str]:
    """List the rigs that have a twin."""
    return sorted(path.parent.name for path in shipped("sim", "rigs").glob("*/rig.yaml"))


def rig_folder(name: str) -> Path:
    """Return the folder that a rig's twins are made from."""
    return shipped("sim", "rigs", choose(name, rig_names(), "rig"))


def load_rig(name: str) -> RigModel:
    """Read a rig's description."""
    return files.load(rig_folder(name) / "rig.yaml", RigModel)
