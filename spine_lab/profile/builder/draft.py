"""A profile under construction, and the evidence for each thing in it."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from spine_lab.adapters import Host
from spine_lab.devices.context import Bindings
from spine_lab.devices.drafting import Fact
from spine_lab.engine import files
from spine_lab.profile.builder.facts import place_of
from spine_lab.profile.builder.sources import DOCUMENTS
from spine_lab.profile.evidence import Citation
from spine_lab.profile.profile import CATEGORIES


class Draft:
    """Plain data by category. A path such as `components.parts.estop` names a place in it."""

    def __init__(self, sources: Mapping[str, str], host: Host | None = None) -> None:
        self.sources, self.host = sources, host
        self.content: dict[str, dict[str, Any]] = {name: {"format": 2} for name in CATEGORIES}
        self.citations: list[Citation] = []
        self.bindings: Bindings = {}
        self.doubts: list[str] = []
        """What had to be guessed, for the operator to see."""

    def get(self, path: str) -> dict[str, Any]:
        """Return the mapping at a path, which is made if need be."""
        found: dict[str, Any] = self.content
        for name in path.split("."):
            found = found.setdefault(name, {})
        return found

    def put(self, path: str, value: Any, file: str = "", line: int = 0) -> None:
        """Set a value, citing the line that it comes from if there is one."""
        parent, _, name = path.rpartition(".")
        self.get(parent)[name] = value
        if file:
            quote = self.sources[file].splitlines()[line - 1].strip("\ufeff \t")
            self.citations.append(Citation(about=path, file=file, line=line, quote=quote))

    def add_parts(self, *chain: tuple[str, str], via: str | None = None) -> None:
        """Add (name, kind) parts, each plugged into the one before."""
        for name, kind in chain:
            self.get("components.parts").setdefault(
                name, {"kind": kind} | ({"via": via} if via else {})
            )
            via = name

    def add_to_side(self, side: str, role: str, part: str) -> None:
        """Make a part one of a side's leaders or followers."""
        self.get(f"components.goals.follows.{side}").setdefault(role, []).append(part)

    def add_setting(self, name: str, part: str, fact: Fact, value: str = "", **rule: Any) -> None:
        """Have the debugger watch a fact, or the part of it that is `value`."""
        if "holds" in rule:
            self.bindings.setdefault(part, {})[rule["holds"]] = value or fact.value
        if fact.file.startswith(DOCUMENTS):
            return
        if place := place_of(fact, self.sources[fact.file], value):
            setting = {"part": part, **place.model_dump(exclude_none=True), **rule}
            self.put(f"configuration.settings.{name}", setting, fact.file, fact.line)
        else:
            self.doubts.append(
                f"{fact.file}:{fact.line}: cannot tell this line from others like it"
            )

    def text(self, category: str) -> str:
        """Return one category as its file."""
        return yaml.safe_dump(
            self.content[category],
            sort_keys=False,
            default_flow_style=None,
            width=math.inf,
            allow_unicode=True,
        )

    def write(self, folder: Path) -> None:
        """Write every category."""
        for category in CATEGORIES:
            files.write_text(folder / f"{category}.yaml", self.text(category))
