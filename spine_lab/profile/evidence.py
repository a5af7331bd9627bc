"""evidence.yaml: where a built profile's claims come from, and what the operator confirmed."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from pydantic import PositiveInt

from spine_lab.engine import files

FILE, SOURCES = "evidence.yaml", "sources.json"


class Citation(files.Schema):
    """A line of a source, in support of the place in the profile that it is `about`."""

    about: str
    file: str
    line: PositiveInt
    quote: str

    def flaw(self, sources: Mapping[str, str]) -> str | None:
        """Say why it does not hold, if it does not."""
        if self.file not in sources:
            return f"there is no source {self.file!r}"
        lines = sources[self.file].splitlines()
        if not self.quote.strip() or self.quote not in "".join(lines[self.line - 1 : self.line]):
            return f"{self.file}:{self.line} does not say {self.quote[:80]!r}"
        return None


class Record(files.Versioned):
    """How a profile was built."""

    citations: list[Citation] = []
    confirmed: list[str] = []
    """The categories that the operator has confirmed."""
    drafted: dict[str, str] = {}
    """The fingerprint of each file as the builder wrote it, which shows later edits by hand."""


class Sources(files.Stored):
    """The cited texts as they were then, with their secrets hidden."""

    texts: dict[str, str]


def load_record(folder: Path) -> Record:
    """Read a profile's record. One that was written by hand has an empty one."""
    return files.load(folder / FILE, Record) if (folder / FILE).exists() else Record()


def cited_texts(folder: Path) -> dict[str, str]:
    """Read the sources that a profile cites."""
    return files.load_json(folder / SOURCES, Sources).texts if (folder / SOURCES).exists() else {}


def broken_citations(folder: Path) -> Iterator[tuple[str, str]]:
    """Yield where each citation that does not hold stands, and why it does not."""
    sources = cited_texts(folder)
    for index, citation in enumerate(load_record(folder).citations):
        if flaw := citation.flaw(sources):
            yield f"{FILE}: citations[{index}]", flaw
