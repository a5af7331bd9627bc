"""A study: many trials, stored as they end."""

import itertools
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, ClassVar, Self

from spine_lab.engine import files
from spine_lab.engine.errors import InputError
from spine_lab.engine.lock import locked
from spine_lab.engine.model import open_model
from spine_lab.engine.progress import progress, working
from spine_lab.study import spending
from spine_lab.study.design import Design
from spine_lab.study.fingerprint import keeping_fingerprints
from spine_lab.study.jobs import Job
from spine_lab.study.reads import file_digest
from spine_lab.study.recipes import Recipes
from spine_lab.study.results import Results
from spine_lab.study.store import FILE, Planned, Row, Store, own_code
from spine_lab.study.workers import on_executor, on_pool


class Study:
    """Runs each subject with each agent, engine and operator, on the same seeds."""

    _results: ClassVar[type[Results]] = Results

    def __init__(self, **fields: Any) -> None:
        """Plan a study. docs/studies.md has every field.

        Args:
            **fields: `scenarios`, `faults` or `missions`; and any of `agents`, `physics`,
                `operators`, `severities`, `every_s`, `trials`, `seed`, `costs` and `cap_usd`.
        """
        self.design = files.validate(fields, Design, "Study")
        self._base_folder = Path.cwd()
        self._plan()

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Read a study file. Paths in it are relative to the file."""
        study = cls.__new__(cls)
        study.design = files.load(path := Path(path), Design)
        study._base_folder = path.parent.absolute()
        try:
            study._plan()
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        return study

    def __len__(self) -> int:
        return len(self.jobs)

    def __repr__(self) -> str:
        subjects = len({job.name for job in self.jobs})
        agents = ", ".join(agent.name for agent in self.design.agents)
        paid = f", for about ${self.estimate_usd:,.2f}" if self.estimate_usd else ""
        trials = "trial" if len(self) == 1 else "trials"
        kinds = "subject" if subjects == 1 else "subjects"
        return f"<Study of {len(self):,} {trials}: {subjects:,} {kinds}, by {agents}{paid}>"

    @property
    def estimate_usd(self) -> float:
        """A rough estimate of what the study's models will cost, in dollars."""
        return sum(job.agent.price.of(spending.TYPICAL) for job in self.jobs if job.agent.price)

    def run(
        self, out: str | Path | None = None, *, workers: int | None = None, executor: Any = None
    ) -> Results:
        """Run the trials that a folder does not have yet, for the files and code as they are now.

        Args:
            out: The folder. By default the one under ./studies in which this same study was
                interrupted, or else a new one there.
            workers: How many processes to use. By default one for each core.
            executor: A Dask client or any `concurrent.futures.Executor`, in place of those.
        """
        self._check(workers)
        own_objects = self._plan()
        keys = [job.key for job in self.jobs]
        with _open_store(out, keys) as store, keeping_fingerprints(own_objects):
            for inputs in {j.inputs.digest: j.inputs for j in self.jobs if j.inputs}.values():
                store.keep(inputs)
            costs = self.design.costs.model_dump()
            plan = Planned(keys=keys, costs=costs, outdated=_outdated(store))
            if store.plan != plan or plan.outdated:
                store.append(plan)
            scored = {key for key, row in store.latest().items() if row.status == "scored"}
            left = [job for job in self.jobs if job.key not in scored]
            done = len(self) - len(left)
            with (
                progress(total=len(self), initial=done, unit="trial", delay=0) as bar,
                # A notebook keeps an interrupt's traceback, which would keep the workers alive.
                closing(self._rows(left, store, workers, executor)) as rows,
            ):
                for row in rows:
                    store.append(row)
                    bar.update()
            return self._results(store.path.parent, {job.key: job for job in self.jobs})

    def _plan(self) -> list[object]:
        """List the jobs afresh, and return the user's own objects among them."""
        recipes = Recipes()
        with working("Planning the trials"):
            self.jobs = self.design.jobs(self._base_folder, recipes)
        return recipes.own_objects

    def _check(self, workers: int | None) -> None:
        if workers is not None and workers < 1:
            raise InputError("workers must be 1 or more")
        if self.estimate_usd and self.design.cap_usd is None:
            raise InputError(
                f"its models would cost about ${self.estimate_usd:,.2f}; "
                "set cap_usd to the most that it may spend"
            )
        for agent in (agent for agent in self.design.agents if agent.model):
            open_model(agent.model, agent.base_url)

    def _rows(
        self, jobs: list[Job], store: Store, workers: int | None, executor: Any
    ) -> Generator[Row, None, None]:
        """Yield each job's row. Jobs with a model run last, one at a time, to enforce the cap."""
        free = [job for job in jobs if not job.agent.model]
        yield from on_executor(free, executor) if executor else on_pool(free, workers)
        for job in (job for job in jobs if job.agent.model):
            yield spending.attempt_with_model(job, self.design.cap_usd or 0, store)


@contextmanager
def _open_store(out: str | Path | None, keys: list[str]) -> Iterator[Store]:
    """Lock the given folder; or else the one where these trials are unfinished, or a new one."""
    with ExitStack() as stack:
        for journal in [] if out else sorted(Path("studies").glob(f"study-*/{FILE}")):
            # One that is damaged, or that another process is running, is passed over.
            with suppress(InputError, OSError):
                if _is_unfinished(journal, keys):
                    stack.enter_context(locked(journal.parent, patience_s=0))
                    out = journal.parent
                    break
        folder = Path(out) if out else _new_folder()
        folder.mkdir(parents=True, exist_ok=True)
        stack.enter_context(locked(folder))
        yield Store(folder)


def _is_unfinished(journal: Path, keys: list[str]) -> bool:
    if keys[0].encode() not in journal.read_bytes():  # This is much quicker than parsing it.
        return False
    store = Store(journal.parent)
    ended = {key for key, row in store.latest().items() if row.status != "unanswered"}
    return store.plan is not None and store.plan.keys == keys and not ended.issuperset(keys)


def _new_folder() -> Path:
    Path("studies").mkdir(exist_ok=True)
    for number in itertools.count(1):
        with suppress(FileExistsError):
            (folder := Path("studies", f"study-{number}")).mkdir()
            break
    return folder


def _outdated(store: Store) -> list[str]:
    """Return the keys of the rows whose own code read a file that has since changed.

    Code may read a file once for many trials, so all rows of that code count.
    """
    rows, now = store.latest().values(), cache(file_digest)
    changed = [row for row in rows if any(now(path) != then for path, then in row.reads.items())]
    code = {name for row in changed for name in own_code(row.recipe)}
    return [row.key for row in rows if code and code & own_code(row.recipe)]
