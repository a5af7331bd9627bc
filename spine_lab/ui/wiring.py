"""Lays out a profile's parts as a tree that grows from the host, with the suspects marked."""

from collections import Counter
from dataclasses import dataclass

from spine_lab.adapters.operator import display_name
from spine_lab.debug import Status
from spine_lab.debug.analysts.report import WORKSPACE
from spine_lab.profile import Profile

WIDTH, HEIGHT, COLUMN, ROW, MARGIN = 196, 24, 212, 31, 74
"""Pixels: a box, the grid that boxes stand on, and the room for the host."""

WORTH_SHOWING = 0.02


@dataclass(frozen=True)
class Box:
    """A part. `wire` is the SVG path that leads to it."""

    label: str
    x: int
    y: int
    wire: str
    state: str
    """One of suspect, failed, passed or plain."""
    mark: str


@dataclass(frozen=True)
class Diagram:
    """The boxes, and the size in pixels that holds them."""

    boxes: list[Box]
    width: int
    height: int
    box_width: int = WIDTH
    box_height: int = HEIGHT


def diagram(profile: Profile, status: Status) -> Diagram:
    """Place every part, and the workspace under them."""
    needed_by = {need: name for name, part in profile.parts.items() for need in part.needs}
    parents = {name: part.via for name, part in profile.parts.items()} | {WORKSPACE: None}
    chances: Counter[str] = Counter()
    for suspect in status.suspects:
        chances.update({suspect.part: suspect.probability})
    boxes: list[Box] = []
    rows = 0

    def add(name: str, x: int, y: int, wire: str) -> None:
        results = {
            finding.status
            for finding in status.findings
            if finding.part == name and finding.aspect != "setting"
        }
        if chances[name] >= WORTH_SHOWING:
            state, mark = "suspect", f"{min(1, chances[name]):.0%}"
        elif "failed" in results:
            state, mark = "failed", "✗"
        else:
            state, mark = ("passed", "✓") if "passed" in results else ("plain", "")
        boxes.append(Box(display_name(name), x, y, wire, state, mark))

    def place(name: str, x: int, joint_y: int) -> None:
        nonlocal rows
        y = rows * ROW + 2
        add(name, x, y, f"M{x - 16} {joint_y + HEIGHT // 2}h8V{y + HEIGHT // 2}H{x}")
        children = [child for child, via in parents.items() if via == name]
        for child in children:
            place(child, x + COLUMN, y)
        rows += not children
        for need in (need for need, user in needed_by.items() if user == name):
            add(need, x, rows * ROW + 2, f"M{x + WIDTH // 2} {y + HEIGHT}V{rows * ROW + 2}")
            rows += 1

    for root in (name for name, via in parents.items() if via is None and name not in needed_by):
        place(root, MARGIN, 2)
    return Diagram(boxes, max(box.x for box in boxes) + WIDTH + 2, rows * ROW)
