"""A profile under construction, and the evidence for each thing in it."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from spine_lab.adapters import Host
from spine_lab.devices.context import Bindings
from spine_lab.devices.drafting import Fact, Link, Origin
from spine_lab.engine import files
from spine_lab.profile.builder.facts import place_of
from spine_lab.profile.builder.makers import Mentions
from spine_lab.profile.builder.sources import DOCUMENTS
from spine_lab.profile.evidence import Citation
from spine_lab.profile.profile import CATEGORIES
from spine_lab.profile.schema import Place

NO_WRAPPING = -1


class Draft:
    """Plain data by category. A path such as `components.parts.estop` names a place in it."""

    def __init__(
        self,
        sources: Mapping[str, str],
        host: Host | None = None,
        ask: Callable[[str], bool] | None = None,
    ) -> None:
        self.sources, self.host, self._ask = sources, host, ask
        self.mentions = Mentions(sources)
        self.content: dict[str, dict[str, Any]] = {name: {"format": 2} for name in CATEGORIES}
        self.citations: list[Citation] = []
        self.bindings: Bindings = {}
        self.doubts: list[str] = []
        """What had to be guessed, for the operator to see."""
        self.left_out: list[str] = []
        """The devices that the files show, but that are not in it."""
        self.accounted_for: set[str] = set()
        """The ports, addresses and serials that its devices have."""
        self._looked_at: set[str] = set()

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

    def file_cited(self, path: str) -> str | None:
        """Return the file that the value at a path comes from."""
        return next((citation.file for citation in self.citations if citation.about == path), None)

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
        if fact.file.startswith(DOCUMENTS):
            return
        pattern = rule.pop("pattern", None)
        if place := Place(file=fact.file, pattern=pattern) if pattern else place_of(fact, value):
            setting = {"part": part, **place.model_dump(exclude_none=True), **rule}
            self.put(f"configuration.settings.{name}", setting, fact.file, fact.line)
        else:
            why = "is part of a command" if fact.origin == Origin.COMMAND else "is set twice"
            self.doubts.append(f"{fact.where}: {name} {why}, so it cannot be checked or repaired")

    def bind(self, part: str, field: str, fact: Fact, value: str = "") -> None:
        """Note where the rig's software says that a part is. The fact is then accounted for."""
        self.bindings.setdefault(part, {})[field] = value or fact.value
        self.accounted_for.add(fact.value)

    def makers_named(self, fact: Fact, link: Link, role: str = "") -> set[str]:
        """Name the makers of devices on a link that are mentioned nearest to a fact."""
        return self.mentions.nearest(fact, link, role)

    def guess(self, question: str) -> bool:
        """Ask the operator. If nobody is there, the question is a doubt and the answer is no."""
        if self._ask:
            return self._ask(question)
        self.doubts.append(f"{question} Nobody was asked, so it is left out")
        return False

    def is_first_look(self, what: str) -> bool:
        """Say whether this is the first time that anything asks about `what`."""
        is_first = what not in self._looked_at
        self._looked_at.add(what)
        return is_first

    def run_book_says(self, pattern: str) -> bool:
        """Say whether the document with the commands has a pattern in it."""
        texts = (self.sources[path] for path in self.mentions.documents)
        return any(re.search(pattern, text, re.IGNORECASE) for text in texts)

    def text(self, category: str) -> str:
        """Return one category as its file."""
        return files.dump_yaml(self.content[category], default_flow_style=None, width=NO_WRAPPING)

    def write(self, folder: Path) -> None:
        """Write every category."""
        for category in CATEGORIES:
            files.write_text(folder / f"{category}.yaml", self.text(category))
