"""What the checks of one cycle share."""

from dataclasses import dataclass, field
from typing import TypeVar

from spine_lab.adapters import Host
from spine_lab.adapters.host import Image
from spine_lab.debug.events import Rebound
from spine_lab.profile import Bindings, Profile
from spine_lab.profile.schema import BindingField

D = TypeVar("D")

PATIENCE_S = 2.0
"""How long a device may be silent before it counts as absent, and not only as unsteady."""


@dataclass
class Probe:
    """A rig under examination."""

    host: Host
    profile: Profile
    bindings: Bindings
    known_good: dict[str, str]
    seen: set[str] = field(default_factory=set)
    """The parts that have answered."""
    rebound: list[Rebound] = field(default_factory=list)
    pictures: dict[str, Image] = field(default_factory=dict)

    def device(self, part: str, kind: type[D]) -> D:
        """Return a part's interface, which the doctor has made sure is of this kind."""
        device = self.profile.devices[part]
        assert isinstance(device, kind)
        return device

    def bound(self, part: str, name: BindingField) -> str:
        """Return where a part was last seen, or nothing if it never was."""
        return self.bindings.get(part, {}).get(name, "")

    def saw(self, part: str, where: dict[BindingField, str] | None = None) -> None:
        """Note that a part answered, and where."""
        self.seen.add(part)
        for name, new in (where or {}).items():
            if (old := self.bound(part, name)) != new:
                self.rebound.append(Rebound(part=part, field=name, old=old, new=new))
                self.bindings.setdefault(part, {})[name] = new


def match(parts: list[str], candidates: list[D], *clues: dict[str, list[D]]) -> dict[str, D]:
    """Pair parts with devices by each clue in turn. One of each left over must be a pair too."""
    pairs: dict[str, D] = {}
    for clue in clues:
        for part in parts:
            free = [device for device in clue[part] if device not in pairs.values()]
            if part not in pairs and free:
                pairs[part] = free[0]
    lost = [part for part in parts if part not in pairs]
    strays = [device for device in candidates if device not in pairs.values()]
    if len(lost) == len(strays) == 1:
        pairs[lost[0]] = strays[0]
    return pairs
