"""The results of a study, from its folder or from an export."""

import tempfile
import zipfile
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from spine_lab.engine.data import shipped
from spine_lab.engine.errors import InputError
from spine_lab.engine.model.recording import Replay
from spine_lab.study import tables
from spine_lab.study.jobs import Job
from spine_lab.study.store import FILE, Store

MAX_EXPORT_BYTES = 2_000_000_000


class Results:
    """A study's results. Every table comes from `trials`, a DataFrame with a row per trial."""

    def __init__(self, path: str | Path, jobs: Mapping[str, Job] | None = None) -> None:
        """Open a study's folder, or a file that `export` wrote."""
        self.folder, self._jobs = Path(path), jobs or {}
        if self.folder.is_file():
            self._unpacked = tempfile.TemporaryDirectory(prefix="spine-lab-")
            _unpack(self.folder, self._unpacked.name)
            self.folder = Path(self._unpacked.name)
        self._store = Store(self.folder)
        self._rows = self._store.rows()
        if not self._rows:
            raise InputError(f"{path}: holds no trials; expected a study's folder or its export")

    def __len__(self) -> int:
        return len(self._rows)

    def __repr__(self) -> str:
        table = self.table()
        return (table.T if len(table) <= 4 else table).to_string()

    @cached_property
    def trials(self) -> pd.DataFrame:
        """Labels, scores and versions. A trial that crashed is no success, and has an OSS of 0."""
        records = []
        for row in self._rows:
            lost = {"success": False} | ({"oss": 0.0} if "rig" in row.labels else {})
            scores = lost if row.status == "failed" else row.scores
            ending = {"status": row.status, "error": row.error, "key": row.key}
            records.append(row.labels | scores | ending | row.versions)
        return pd.DataFrame(records)

    def count(self, status: str) -> int:
        """Count the trials that were `scored`, `failed` or `unanswered`."""
        return sum(row.status == status for row in self._rows)

    def summary(self, by: str | Sequence[str] = ()) -> pd.DataFrame:
        """Return each score's mean and 95% interval, by default for all that the study varies."""
        names = [by] if isinstance(by, str) else list(by)
        return tables.summary(self.trials, names or tables.factors(self.trials))

    def table(self, by: str | Sequence[str] = ()) -> pd.DataFrame:
        """Return the summary, formatted as text."""
        return tables.format_summary(self.summary(by))

    def compare(self, one: Any, other: Any, on: str = "agent") -> pd.DataFrame:
        """Return the paired differences, `one` minus `other`, with 95% intervals and p-values."""
        return tables.compare(self.trials, one, other, on)

    def replay(self, row: int, folder: str | Path | None = None) -> dict[str, Any]:
        """Run a row again and return its scores. A model's replies come from their recording.

        A `folder` keeps the twin with its case, or the mission's journal.
        """
        if not 0 <= row < len(self):
            raise InputError(f"there is no row {row}; they run from 0 to {len(self) - 1}")
        stored = self._rows[row]
        if not stored.recipe:
            raise InputError(f"row {row} is from a real rig, which cannot be replayed")
        job = self._jobs.get(stored.key) or Job.from_recipe(stored.recipe)
        model = Replay(self._store.recording(stored.key)) if job.agent.model else None
        return job.run(model, Path(folder) if folder else None)

    def export(self, path: str | Path) -> Path:
        """Write one zip file with the trials, the models' replies, and the tables as CSV."""
        agents = list(self.trials.agent.unique())
        summary = self.summary()
        summary.columns = pd.Index([" ".join(name).strip() for name in summary.columns])
        sheets = {"trials": self.trials.rename_axis("row"), "summary": summary}
        if pairs := {other: self.compare(agents[0], other) for other in agents[1:]}:
            alike = ["pairs", "first", "other", "difference", "low", "high", "p"]
            named = {other: table.set_axis(alike, axis=1) for other, table in pairs.items()}
            sheets["comparisons"] = pd.concat(named, names=["against", "score"])
        replies = [file for row in self._rows if (file := self._store.recording(row.key)).exists()]
        if Path(path).exists():
            raise InputError(f"{path}: already exists")
        with zipfile.ZipFile(path, "x", zipfile.ZIP_DEFLATED) as archive:
            for file in (self.folder / FILE, *replies):
                archive.write(file, file.relative_to(self.folder))
            for name, sheet in sheets.items():
                text = sheet.reset_index().map(escape_formula).to_csv(index=False)
                archive.writestr(f"{name}.csv", text.encode("utf-8-sig"))
        return Path(path)


def published() -> pd.DataFrame:
    """Return SPINE's own results, on real rigs and with people. A twin's times do not compare."""
    return pd.read_csv(shipped("datasets", "published.csv"), comment="#", index_col="scenario")


def escape_formula(value: Any) -> Any:
    """Quote any text that a spreadsheet would take for a formula."""
    is_risky = isinstance(value, str) and value.startswith(tuple("=+-@\t\r"))
    return f"'{value}" if is_risky else value


def _unpack(path: Path, folder: str) -> None:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_EXPORT_BYTES:
                raise InputError(f"{path}: holds more than {MAX_EXPORT_BYTES:,} bytes")
            archive.extractall(folder)
    except zipfile.BadZipFile as error:
        raise InputError(f"{path}: not a study's export: {error}") from None
