"""A study of how often a policy succeeds as a fault gets worse."""

import itertools
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from spine_lab.engine.errors import InputError, choose
from spine_lab.engine.progress import progress
from spine_lab.sim.faults import Fault
from spine_lab.sim.physics.engine import ENGINES
from spine_lab.study import workers as executors
from spine_lab.study.design import MAX_TRIALS
from spine_lab.study.intervals import mean_interval
from spine_lab.study.tasks.environment import PickAndPlaceEnv, Tunes
from spine_lab.study.tasks.episodes import Episodes, Policy
from spine_lab.study.tasks.scripted import ScriptedPolicy

SEVERITIES = (0.0, 0.25, 0.5, 0.75, 1.0)
SEEDS_PER_JOB = 10
GROUPS = ["physics", "twin", "severity"]


@dataclass(frozen=True)
class FaultCost:
    """The episodes of such a study, with a row for each."""

    rig: str
    fault: Fault
    episodes: pd.DataFrame

    def __repr__(self) -> str:
        return f"On the {self.rig} twin, {self.fault}:\n{self.table().round(2)}"

    def table(self) -> pd.DataFrame:
        """Return the share of episodes that succeeded, with its exact 95% interval.

        `time_s` is the mean time that a success took.
        """
        rows = {}
        for key, group in self.episodes.groupby(GROUPS, sort=False):
            share = mean_interval(group.success, list(map(str, group.seed)), (0, 1))
            rows[key] = len(group), *share, group.time_s[group.success].mean()
        index = pd.MultiIndex.from_tuples(list(rows), names=GROUPS)
        columns = ["episodes", "success", "low", "high", "time_s"]
        return pd.DataFrame(list(rows.values()), index=index, columns=columns)


def fault_cost(
    rig: str | Path,
    kind: str,
    target: str | None = None,
    *,
    severities: Iterable[float] | None = None,
    physics: str | Sequence[str] = "mujoco",
    tuning: Tunes | None = None,
    policy: Policy | None = None,
    seeds: int | Iterable[int] = 20,
    workers: int | None = None,
    executor: Any = None,
    **options: Any,
) -> FaultCost:
    """Run pick and place at each severity of a fault, on the same seeds.

    Args:
        rig: A name, or a folder with a rig.yaml.
        kind: The fault's kind, as for `Twin.inject`.
        target: The faulty part. By default the first that affects the task.
        severities: Multiples of its usual size, where 0 is a healthy twin. By default five from 0
            to 1, or those two if it has no size.
        physics: One engine, or several.
        tuning: A fit. The fitted twin then runs beside the shipped one.
        policy: Turns an observation into an action. By default a `ScriptedPolicy`.
        seeds: How many episodes for each point, or their seeds.
        workers: How many processes to use. By default one for each core.
        executor: A Dask client or any `concurrent.futures.Executor`, in place of those.
        **options: For the environment: `side`, `camera`, `rate_hz` and `limit_s`.
    """
    named = [physics] if isinstance(physics, str) else physics
    engines = list(dict.fromkeys(choose(name, ENGINES, "physics") for name in named))
    with closing(PickAndPlaceEnv(rig, tuning=tuning, **options)) as env:
        fault = env.fault((kind, target))
        if policy is None:
            policy = ScriptedPolicy(rig, side=env.arm.side, rate_hz=env.rate_hz)
    usual = SEVERITIES if fault.is_graded else (0, 1)
    sizes = sorted({float(s) for s in (usual if severities is None else severities)})
    for size in filter(None, sizes):
        fault.at(size)
    twins = [("as shipped", None), *([] if tuning is None else [("fitted", tuning)])]
    listed = _list_seeds(seeds, len(engines) * len(twins) * len(sizes))
    if workers is not None and workers < 1:
        raise InputError("workers must be 1 or more")
    jobs: list[Episodes] = []
    for engine, (twin, fitted), size in itertools.product(engines, twins, sizes):
        labels = dict(zip(GROUPS, (engine, twin, size), strict=True))
        faults = [*options.get("faults", ()), *([(fault.kind, fault.target, size)] if size else [])]
        each = options | {
            "rig": env.arm.rig,
            "physics": engine,
            "tuning": fitted,
            "faults": faults,
        }
        for first in range(0, len(listed), SEEDS_PER_JOB):
            batch = listed[first : first + SEEDS_PER_JOB]
            jobs.append(Episodes(len(jobs), labels, each, policy, batch))
    results = (
        executors.on_executor(jobs, executor) if executor else executors.on_pool(jobs, workers)
    )
    ended, total = {}, sum(len(job.seeds) for job in jobs)
    with progress(total=total, unit="episode") as bar, closing(results):
        for number, rows in results:
            ended[number] = rows
            bar.update(len(rows))
    episodes = pd.DataFrame([row for number in sorted(ended) for row in ended[number]])
    return FaultCost(env.arm.rig.name, fault, episodes)


def _list_seeds(seeds: int | Iterable[int], points: int) -> list[int]:
    given = range(seeds) if isinstance(seeds, int | np.integer) else seeds
    listed = list(dict.fromkeys(map(int, itertools.islice(given, MAX_TRIALS + 1))))
    if not 1 <= points * len(listed) <= MAX_TRIALS or min(listed) < 0:
        raise InputError(
            f"a study needs an engine, a severity and a seed of 0 or more, "
            f"and has at most {MAX_TRIALS:,} episodes"
        )
    return listed
