"""Incident memory: what was wrong with this rig before, and what was verified to fix it."""

import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from spine_lab.engine.errors import InputError
from spine_lab.engine.files import demand_format

FILE = "memory.sqlite"
FORMAT = 1

HALFWAY = 50
"""After this many verified fixes, a cause's prior has gone half of the way to 1."""

_TABLES = f"""
BEGIN;
CREATE TABLE incidents (id TEXT PRIMARY KEY, case_name TEXT NOT NULL, resolved INTEGER NOT NULL);
CREATE TABLE fixes (incident TEXT REFERENCES incidents, cause TEXT NOT NULL, repair TEXT NOT NULL);
PRAGMA user_version = {FORMAT};
COMMIT;
"""


def raised(prior: float, fixes: int) -> float:
    """Return a cause's prior, given how often it has been fixed before."""
    return prior + (1 - prior) * fixes / (fixes + HALFWAY)


class Memory:
    """The incidents of one rig folder."""

    def __init__(self, rig_folder: Path) -> None:
        self.path = rig_folder / FILE

    def store(self, incident: str, case_name: str, fixes: Iterable[tuple[str, str]] | None) -> None:
        """Keep an incident once, with its (cause, repair) pairs, or None if it was not resolved."""
        with self._open() as database:
            row = (incident, case_name, fixes is not None)
            if database.execute("INSERT OR IGNORE INTO incidents VALUES (?, ?, ?)", row).rowcount:
                rows = [(incident, *fix) for fix in fixes or ()]
                database.executemany("INSERT INTO fixes VALUES (?, ?, ?)", rows)

    def counts(self) -> Counter[str]:
        """Return how many incidents each cause was fixed in."""
        if not self.path.exists():
            return Counter()
        with self._open() as database:
            query = "SELECT cause, count(DISTINCT incident) FROM fixes GROUP BY cause"
            return Counter(dict(database.execute(query).fetchall()))

    def fixes_of(self, causes: Sequence[str]) -> list[tuple[str, str]]:
        """Return the ten latest (cause, repair) pairs whose cause is one of `causes`."""
        if not self.path.exists():
            return []
        with self._open() as database:
            rows = database.execute("SELECT cause, repair FROM fixes ORDER BY rowid DESC")
            return list(dict.fromkeys(row for row in rows if row[0] in causes))[:10]

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.path)) as database, database:
                (found,) = database.execute("PRAGMA user_version").fetchone()
                if found == 0:
                    database.executescript(_TABLES)
                else:
                    demand_format(self.path, found, FORMAT)
                yield database
        except sqlite3.DatabaseError as error:
            raise InputError(f"{self.path}: {error}") from None
