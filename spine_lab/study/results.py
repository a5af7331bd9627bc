"""The results of a study, from its folder or from an export."""

import itertools
import tempfile
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from spine_lab.engine.data import shipped
from spine_lab.engine.errors import InputError
from spine_lab.engine.progress import working
from spine_lab.study import tables
from spine_lab.study.costs import LIMIT_S, time_scores
from spine_lab.study.spreadsheets import escape_formula
from spine_lab.study.store import FILE, INPUTS, Row, Store

if TYPE_CHECKING:
    from spine_lab.study.jobs import Job

MAX_EXPORT_BYTES = 2_000_000_000


class Results:
    """A study's results. Every table comes from `trials`, a DataFrame with a row per trial."""

    def __init__(self, path: str | Path, jobs: Mapping[str, "Job"] | None = None) -> None:
        """Open a study's folder, or a file that `export` wrote."""
        self.folder, self._jobs = Path(path), jobs or {}
        if self.folder.is_file():
            self._unpacked = tempfile.TemporaryDirectory(prefix="spine-lab-")
            _unpack(self.folder, self._unpacked.name)
            self.folder = Path(self._unpacked.name)
        self._store = Store(self.folder)
        with working("Reading the trials"):
            self._rows, self._events = self._store.rows(), self._store.events()
        if not any(isinstance(event, Row) for event in self._events):
            raise InputError(f"{path}: holds no trials; expected a study's folder or its export")

    def __len__(self) -> int:
        return len(self._rows)

    def __repr__(self) -> str:
        return self._overview().to_string()

    def _repr_html_(self) -> str:
        return self._overview().to_html()

    def _overview(self) -> pd.DataFrame:
        """Return the table, with a column for each group if there are only a few."""
        table = self.table()
        return table.T if len(table) <= 4 else table

    @cached_property
    def trials(self) -> pd.DataFrame:
        """A DataFrame of each trial's labels, scores and versions, as the study last ran."""
        if not self._rows:
            raise InputError(
                f"{self.folder}: the study has changed, and no trial has ended since; "
                "run it again, or see `outdated` for the earlier rows"
            )
        return pd.DataFrame(map(_record, self._rows))

    @cached_property
    def outdated(self) -> pd.DataFrame:
        """A DataFrame of the scored trials whose inputs have changed. No table counts them."""
        current = set(map(id, self._rows))
        rows = [e for e in self._events if isinstance(e, Row) and id(e) not in current]
        return pd.DataFrame([_record(row) for row in rows if row.status == "scored"])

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
        from spine_lab.engine.model.recording import Replay
        from spine_lab.study.jobs import Job  # It imports the twins, which no table needs.

        if not 0 <= row < len(self):
            raise InputError(f"there is no row {row}; they run from 0 to {len(self) - 1}")
        stored = self._rows[row]
        if not stored.recipe:
            raise InputError(f"row {row} is from a real rig, which cannot be replayed")
        if not (job := self._jobs.get(stored.key)):
            files = stored.recipe.get("files")
            job = Job.from_recipe(stored.recipe, self._store.inputs(files) if files else None)
        model = Replay(self._store.recording(stored.key)) if job.agent.model else None
        return job.run(model, Path(folder) if folder else None)

    def export(self, path: str | Path) -> Path:
        """Write one zip file: the trials, their worlds, rigs and replies, and the tables as CSV."""
        if (path := Path(path)).exists():
            raise InputError(f"{path}: already exists")
        try:
            with (
                tempfile.TemporaryDirectory(prefix=".new-", dir=path.parent) as scratch,
                working("Exporting"),
            ):
                draft = Path(scratch, path.name)
                with zipfile.ZipFile(draft, "x", zipfile.ZIP_DEFLATED) as archive:
                    for name, content in itertools.chain(self._files(), self._sheets()):
                        archive.writestr(name, content)
                draft.rename(path)
        except OSError as error:
            raise InputError(f"{path}: cannot be written: {error.strerror}") from None
        return path

    def _files(self) -> Iterator[tuple[str, bytes]]:
        """Yield the journal as far as these results have read it, and what its rows need."""
        with self._store.path.open("rb") as journal:
            yield FILE, b"".join(itertools.islice(journal, 1 + len(self._events)))
        for row in self._rows:
            if (file := self._store.recording(row.key)).exists():
                yield file.relative_to(self.folder).as_posix(), file.read_bytes()
        for files in sorted({row.recipe["files"] for row in self._rows if "files" in row.recipe}):
            for name, content in self._store.inputs(files).without_secrets().contents.items():
                yield f"{INPUTS}/{files}/{name}", content

    def _sheets(self) -> Iterator[tuple[str, bytes]]:
        agents = list(self.trials.agent.unique())
        summary = self.summary()
        summary.columns = pd.Index([" ".join(name).strip() for name in summary.columns])
        sheets = {"trials": self.trials.rename_axis("row"), "summary": summary}
        if pairs := {other: self.compare(agents[0], other) for other in agents[1:]}:
            alike = ["pairs", "first", "other", "difference", "low", "high", "p"]
            named = {other: table.set_axis(alike, axis=1) for other, table in pairs.items()}
            sheets["comparisons"] = pd.concat(named, names=["against", "score"])
        for name, sheet in sheets.items():
            text = sheet.reset_index().map(escape_formula).to_csv(index=False)
            yield f"{name}.csv", text.encode("utf-8-sig")


def published() -> pd.DataFrame:
    """Return SPINE's published results on real rigs. Do not compare their times with a twin's."""
    return pd.read_csv(shipped("datasets", "published.csv"), comment="#", index_col="scenario")


def _record(row: Row) -> dict[str, Any]:
    """Flatten a row. A trial that crashed is no success: it is censored, and its OSS is 0."""
    limit_s = row.recipe.get("costs", {}).get("limit_s", LIMIT_S)
    scores = row.scores
    if row.status == "failed":
        scores = time_scores(False, limit_s, limit_s)
        if "rig" in row.labels:
            scores["oss"] = 0.0
    ending = {"limit_s": limit_s, "status": row.status, "error": row.error, "key": row.key}
    return row.labels | scores | ending | row.versions


def _unpack(path: Path, folder: str) -> None:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_EXPORT_BYTES:
                raise InputError(f"{path}: holds more than {MAX_EXPORT_BYTES:,} bytes")
            archive.extractall(folder)
    except zipfile.BadZipFile as error:
        raise InputError(f"{path}: not a study's export: {error}") from None
