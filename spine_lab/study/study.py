"""A study: many trials, stored as they end."""

import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import Any, ClassVar, Self

from tqdm.auto import tqdm

from spine_lab.engine import files
from spine_lab.engine.errors import InputError
from spine_lab.engine.lock import locked
from spine_lab.engine.model import open_model
from spine_lab.study import spending, workers
from spine_lab.study.design import Design
from spine_lab.study.jobs import Job
from spine_lab.study.results import Results
from spine_lab.study.store import Planned, Row, Store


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
        self.jobs = self.design.jobs(Path())

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Read a study file. The files that it names are found from there."""
        study = cls.__new__(cls)
        study.design = files.load(path := Path(path), Design)
        try:
            study.jobs = study.design.jobs(path.parent)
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
        """Roughly what its models will cost."""
        return sum(job.agent.price.of(spending.TYPICAL) for job in self.jobs if job.agent.price)

    def run(
        self, out: str | Path | None = None, *, workers: int | None = None, executor: Any = None
    ) -> Results:
        """Run the trials that a folder does not have yet.

        Args:
            out: The folder. By default a new one under ./studies.
            workers: How many processes to use. By default one for each core.
            executor: A Dask client or any `concurrent.futures.Executor`, in place of those.
        """
        self._check(workers)
        numbered = (Path("studies", f"study-{number}") for number in itertools.count(1))
        folder = Path(out or next(path for path in numbered if not path.exists()))
        folder.mkdir(parents=True, exist_ok=True)
        with locked(folder):
            store = Store(folder)
            plan = Planned(
                keys=[job.key for job in self.jobs], costs=self.design.costs.model_dump()
            )
            if store.plan != plan:
                store.append(plan)
            ended = {key for key, row in store.latest().items() if row.status == "scored"}
            left = [job for job in self.jobs if job.key not in ended]
            done = len(self) - len(left)
            with tqdm(total=len(self), initial=done, unit="trial", disable=None) as progress:
                for row in self._rows(left, store, workers, executor):
                    store.append(row)
                    progress.update()
        return self._results(folder, {job.key: job for job in self.jobs})

    def _check(self, count: int | None) -> None:
        if count is not None and count < 1:
            raise InputError("workers must be 1 or more")
        if self.estimate_usd and self.design.cap_usd is None:
            raise InputError(
                f"its models would cost about ${self.estimate_usd:,.2f}; "
                "set cap_usd to the most that it may spend"
            )
        for agent in (agent for agent in self.design.agents if agent.model):
            open_model(agent.model, agent.base_url)

    def _rows(self, jobs: list[Job], store: Store, count: int | None, given: Any) -> Iterator[Row]:
        """Yield each job's row. Jobs with a model run last, one at a time, to enforce the cap."""
        free = [job for job in jobs if not job.agent.model]
        yield from workers.on_executor(free, given) if given else workers.on_pool(free, count)
        for job in (job for job in jobs if job.agent.model):
            yield spending.attempt_with_model(job, self.design.cap_usd or 0, store)
