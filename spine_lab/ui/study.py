"""A study whose results have plots, and which says how to resume when it is interrupted."""

from pathlib import Path
from typing import Any, cast

from spine_lab.study import study
from spine_lab.ui.interrupts import interruptible
from spine_lab.ui.results import Results


class Study(study.Study):
    """Compares agents on simulated faults or missions, giving each the same problems and seeds."""

    _results = Results

    def run(
        self, out: str | Path | None = None, *, workers: int | None = None, executor: Any = None
    ) -> Results:
        """Run the trials that are missing or outdated, and return all the results.

        Args:
            out: The study's folder. By default it resumes or starts one under ./studies.
            workers: The number of processes. By default, one per core.
            executor: A Dask client or any `concurrent.futures.Executor`, to use instead.
        """
        with interruptible("The trials that had ended are stored. Run it again, and it resumes."):
            return cast(Results, super().run(out, workers=workers, executor=executor))
