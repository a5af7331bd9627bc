"""What a twin is made of: the rig.yaml of a folder, under sim/rigs or of the user's."""

import math
from ipaddress import IPv4Interface
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, SerializeAsAny, model_validator

from spine_lab.adapters.operator import System
from spine_lab.engine import files
from spine_lab.engine.data import rig_names as rig_names
from spine_lab.engine.data import shipped
from spine_lab.engine.errors import InputError, choose
from spine_lab.sim.devices.device import DeviceTwin
from spine_lab.sim.devices.registry import twin_kind
from spine_lab.sim.importing.names import field, is_model, needs_expanding
from spine_lab.sim.parts import ADAPTER_USB_IDS, PartSpec
from spine_lab.sim.physics.model import Scene, Vector

INDUSTRIAL_RAD, HOBBY_RAD = 0.05, 0.25
"""How far an arm of each kind may be from its leader, and still work."""
STOP_CLEARANCE = 0.1
"""In radians."""


def _as_its_kind(data: Any) -> Any:
    if not isinstance(data, dict):
        return data
    twin = twin_kind(str(data.get("kind", "")))
    return twin.Spec.model_validate(data) if twin else data


class Ethernet(files.Schema):
    """The host's wired interface."""

    name: str
    address: IPv4Interface


class Program(files.Schema):
    """A command of the rig's run book. One with no `ready` pattern runs to its end."""

    run: str = ""
    run_file: str = ""
    """In place of `run`: a file of the workspace with the command, as the owner types it."""
    ready: str = ""
    serves: System | None = None
    """On a field robot: what does not work without it."""


class RunBook(files.Schema):
    """How the rig's owner starts teleoperation."""

    source: list[str] = []
    site: list[str] = []
    variables: dict[str, str] = {}
    programs: list[Program]


class RigModel(files.Versioned):
    """A kind of rig."""

    scene: Scene
    reach: dict[str, list[float]] = {}
    """For each arm that has a leader: how far, in radians, the operator moves each joint."""
    scale: dict[str, list[float]] = {}
    """For an arm that does not copy its leader: each joint's angle over the leader's."""
    tolerance_rad: float = INDUSTRIAL_RAD
    """How far a follower that works may be from where its leader lately was."""
    working_range_rad: float = 0.9
    """How far each joint of a leader is turned in use, either way from its start pose."""
    tool_zones: dict[str, tuple[Vector, Vector]] = {}
    """For an arm whose fingertips must stay in a box: two corners, in metres from its base."""
    ethernet: Ethernet | None = None
    tty: str = "/dev/ttyUSB"
    parts: dict[str, Annotated[SerializeAsAny[PartSpec], BeforeValidator(_as_its_kind)]]
    spares: dict[str, int] = {}
    """By kind of part, or by a device's noun."""
    stand_ins: dict[str, str] = {}
    """Commands of other people's software, each with the file of sim/stand_ins that plays it."""
    run_book: RunBook

    @model_validator(mode="after")
    def _names_are_known(self) -> "RigModel":
        for name, part in self.parts.items():
            for other in filter(None, [part.via, *part.needs, *part.inner_wires]):
                choose(other, self.parts, f"part at {name},")
            if part.side:
                sides = self.reach if part.role == "leader" else self.scene.arms
                choose(part.side, sides, f"side of {name},")
        for name in self.parts:
            self.path_to_host(name)
        for side, reach in (self.reach | self.scale).items():
            if len(reach) != len(self.scene.arms[choose(side, self.scene.arms, "arm")].rest):
                raise InputError(f"the reach and scale of {side} need a number for each joint")
        return self

    def working_range(self, side: str) -> list[tuple[float, float]]:
        """Return the least and the most angle of each joint of a leader, clear of any stop."""
        mount, ranges = self.scene.arms[side], []
        scales = self.scale.get(side, [1.0] * len(mount.rest))
        for rest, joint, scale in zip(mount.rest, mount.load().joints, scales, strict=True):
            low, high = sorted(math.radians(limit) / scale for limit in joint.limits)
            low = max(low + STOP_CLEARANCE, rest - self.working_range_rad)
            high = min(high - STOP_CLEARANCE, rest + self.working_range_rad)
            ranges.append((min(low, rest), max(high, rest)))
        return ranges

    def twin_of(self, part: str) -> type[DeviceTwin] | None:
        """Return the class that simulates a part, or None if it is wiring."""
        return twin_kind(self.parts[part].kind)

    def noun(self, part: str) -> str:
        """Return what a part is called: `camera`, whatever its make, or else its kind."""
        twin = self.twin_of(part)
        return twin.NOUN if twin else self.parts[part].kind

    def usb_id(self, part: str) -> str | None:
        """Return the vendor and product of a part that is on the USB bus itself."""
        twin = self.twin_of(part)
        usual = twin.USB_ID if twin else ADAPTER_USB_IDS.get(self.parts[part].kind)
        return self.parts[part].usb_id or usual

    def path_to_host(self, part: str) -> list[str]:
        """Return `part` and each part between it and the host."""
        path = [part]
        while via := self.parts[path[-1]].via:
            if via in path:
                raise InputError(f"the path from {part} to the host runs in a circle")
            path.append(via)
        return path

    def adapter_of(self, part: str) -> str:
        """Return the nearest part on its path that is on the USB bus, or else the part itself."""
        return next((step for step in self.path_to_host(part) if self.usb_id(step)), part)

    def of_kind(self, *kinds: str) -> list[str]:
        """Return the parts that are of any of `kinds`."""
        return [name for name, part in self.parts.items() if part.kind in kinds]

    def of_class(self, base: type[DeviceTwin]) -> list[str]:
        """Return the devices whose twins derive from a class."""
        return [name for name in self.parts if issubclass(self.twin_of(name) or object, base)]

    def mirror(self, part: str) -> str | None:
        """Return the same part on the other side, if there is one."""
        side, _, rest = part.partition("_")
        sides = self.scene.arms if side in self.scene.arms else ("leader", "follower")
        others = (f"{other}_{rest}" for other in sides if side in sides and other != side)
        return next((name for name in others if name in self.parts), None)


def rig_folder(rig: str | Path) -> Path:
    """Return the folder that a rig's twins are made from.

    Args:
        rig: A shipped rig's name, a folder with a rig.yaml, or a model alone. Where a URDF or an
            MJCF is named, the result is a temporary folder that has everything worked out.
    """
    if isinstance(rig, str) and rig.strip().lower() in rig_names():
        return shipped("sim", "rigs", rig.strip().lower())
    path = Path(rig).parent if Path(rig).name == "rig.yaml" else Path(rig)
    is_described = (path / "rig.yaml").is_file()
    if is_described and not needs_expanding(files.load_data(path / "rig.yaml")):
        return path
    if is_described or path.is_dir() or is_model(str(rig)):
        from spine_lab.sim.importing import expansion  # It is slow to import.

        if is_described or not path.is_dir():
            return expansion.expanded(path if is_described else rig)
        if refusal := expansion.refusal(path):
            raise refusal
    try:
        return shipped("sim", "rigs", choose(str(rig), rig_names(), "rig"))
    except InputError as error:
        others = (
            "a folder with a rig.yaml, a URDF, an MJCF, menagerie:NAME or robot_descriptions:NAME"
        )
        raise InputError(f"{error}; or give {others}") from None


def refuse_if_ambiguous(rig: str | Path) -> None:
    """Refuse a shipped rig's name that is also the name of a user's rig in this directory."""
    if isinstance(rig, str) and rig in rig_names() and (path := Path(rig, "rig.yaml")).is_file():
        data = files.load_data(path)
        is_own = path.resolve().parent != rig_folder(rig).resolve()
        if is_own and any(field(data, name) for name in ("model", "arms", "scene")):
            raise InputError(
                f"{rig} is both a shipped rig and a folder here; write ./{rig} for the folder, "
                "or rename it"
            )


def load_rig(rig: str | Path) -> RigModel:
    """Read a rig's description. An arm's model is looked for beside it, then in sim/models."""
    folder = rig_folder(rig)
    path, written = folder / "rig.yaml", Path(rig, "rig.yaml")
    model = files.validate(files.load_data(path), RigModel, written if written.is_file() else path)
    for side, mount in model.scene.arms.items():
        if (own := folder.absolute() / f"{mount.model}.yaml").is_file():
            model.scene.arms[side] = mount.model_copy(update={"model": str(own.with_suffix(""))})
    return model
