"""Lays out a profile's parts as a tree that grows from the computer, with the suspects marked."""

from dataclasses import dataclass

from spine_lab.adapters.operator import COMPUTER, display_name
from spine_lab.debug import Status
from spine_lab.debug.analysts.report import WORKSPACE
from spine_lab.profile import Profile

HEIGHT, ROW, GAP, PADDING = 17, 20, 10, 12
"""Pixels: a box, a row, the wire between two boxes, and the room beside a label."""
LETTERS = dict.fromkeys("fijlrt -", 3.9) | dict.fromkeys("mw", 10.0)
"""About how many pixels wide those are that are not 6.7."""

WORTH_SHOWING = 0.02


@dataclass(frozen=True)
class Chance:
    """How likely a part is to be at fault: its causes, in words and per cent, and their sum."""

    causes: list[tuple[str, int]]

    @property
    def percent(self) -> int:
        """The sum, of the figures as they are shown."""
        return min(100, sum(percent for _, percent in self.causes))

    def __str__(self) -> str:
        return " + ".join(f"{text} {percent}%" for text, percent in self.causes)


def chances(status: Status) -> dict[str, Chance]:
    """Return each part that is a suspect, the likeliest first."""
    causes: dict[str, list[tuple[str, int]]] = {}
    for suspect in status.suspects:
        text = suspect.text.removeprefix(f"the {display_name(suspect.part)} ").removeprefix("is ")
        if percent := round(100 * suspect.probability):
            causes.setdefault(suspect.part, []).append((text, percent))
    ranked = sorted(causes, key=lambda part: -Chance(causes[part]).percent)
    found = {part: Chance(causes[part]) for part in ranked}
    return {part: c for part, c in found.items() if c.percent >= 100 * WORTH_SHOWING}


@dataclass(frozen=True)
class Box:
    """A part. `wire` is the SVG path that leads to it, and `label` may be short for its name."""

    part: str
    label: str
    x: int
    y: int
    width: int
    wire: str
    state: str
    """One of suspect, failed, passed or plain."""
    mark: str
    chance: Chance | None


@dataclass(frozen=True)
class Diagram:
    """The boxes, and the size in pixels that holds them."""

    boxes: list[Box]
    width: int
    height: int
    box_height: int = HEIGHT


def diagram(profile: Profile, status: Status) -> Diagram:
    """Place the computer, its software, and every part."""
    layout = _Layout(profile, status)
    computer = layout.add(COMPUTER, "computer", 1, 0, "")
    x = computer.width + GAP + 4
    for name, part in profile.parts.items():
        if part.via is None and name not in layout.needed:
            layout.place(name, x, computer)
    row = layout.rows
    layout.add(WORKSPACE, "software", 1, row, f"M12 {2 + HEIGHT}V{2 + row * ROW}")
    width = max(box.x + box.width for box in layout.boxes)
    return Diagram(layout.boxes, width + 2, (row + 1) * ROW + 2)


class _Layout:
    """Gives each chain of parts a row, and each part the width of its words."""

    def __init__(self, profile: Profile, status: Status) -> None:
        self._profile, self._status, self._chances = profile, status, chances(status)
        self.needed = {need for part in profile.parts.values() for need in part.needs}
        self.boxes: list[Box] = []
        self.rows = 0

    def add(self, name: str, label: str, x: int, row: int, wire: str) -> Box:
        findings = (f for f in self._status.findings if f.part == name and f.aspect != "setting")
        results = {finding.status for finding in findings}
        if chance := self._chances.get(name):
            state, mark = "suspect", f"{chance.percent}%"
        elif "failed" in results:
            state, mark = "failed", "✗"
        else:
            state, mark = ("passed", "✓") if "passed" in results else ("plain", "")
        words = sum(LETTERS.get(letter, 6.7) for letter in label)
        width = round(PADDING + words + (6 + 8 * len(mark) if mark else 0))
        part = COMPUTER if name == WORKSPACE else name
        self.boxes.append(Box(part, label, x, row * ROW + 2, width, wire, state, mark, chance))
        return self.boxes[-1]

    def place(self, name: str, x: int, parent: Box) -> None:
        start = f"M{parent.x + parent.width} {parent.y + HEIGHT / 2}"
        wire = f"{start}H{x - GAP // 2}V{self.rows * ROW + 2 + HEIGHT / 2}H{x}"
        box = self.add(name, self._label(name, parent), x, self.rows, wire)
        end = x + box.width + GAP
        if children := self._children(name):
            for child in children:
                self.place(child, end, box)
        else:
            self.rows += 1
        for need in self._profile.parts[name].needs:
            if all(other.part != need for other in self.boxes):
                wire = f"M{x + 12} {box.y + HEIGHT}V{self.rows * ROW + 2}"
                self.add(need, display_name(need), x, self.rows, wire)
                self.rows += 1

    def _children(self, name: str) -> list[str]:
        """Return what is plugged into a part, with the devices first."""
        children = [child for child, part in self._profile.parts.items() if part.via == name]
        return sorted(children, key=lambda child: child not in self._profile.devices)

    def _label(self, name: str, parent: Box) -> str:
        """Leave out the name of the device that a part serves, and a word that only repeats."""
        stem, _, number = name.rpartition("_")
        if number.isdecimal() and parent.part.startswith(f"{stem}_"):
            return number
        devices = self._profile.devices
        served = [d for d in devices if name.startswith(f"{d}_") and name not in devices]
        return display_name(name.removeprefix(f"{max(served, key=len)}_") if served else name)
