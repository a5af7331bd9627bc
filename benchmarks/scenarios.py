"""The 12 published scenarios, on both engines and over three seeds."""

import itertools
import statistics
import sys
from concurrent.futures import ProcessPoolExecutor

from spine_lab import scenario_names, trial
from spine_lab.sim.physics.engine import ENGINES

SEEDS = (0, 1, 2)

if __name__ == "__main__":
    plan = itertools.product(scenario_names(), ENGINES, SEEDS)
    with ProcessPoolExecutor() as pool:
        trials = list(pool.map(trial, *zip(*plan, strict=True)))
    print("| Scenario | Closed and healthy | OSS | Cycles | Edits | Operator actions |")
    print("|---|---|---|---|---|---|")
    for name, group in itertools.groupby(trials, lambda result: result.scenario):
        own = list(group)
        solved = sum(result.closed and result.healthy for result in own)
        oss, *counts = (
            statistics.mean(getattr(result, field) for result in own)
            for field in ("oss", "cycles", "edits", "operator_actions")
        )
        means = " | ".join(f"{count:.3g}" for count in counts)
        print(f"| {name} | {solved} of {len(own)} | {oss:.2f} | {means} |")
    actions = sum(result.operator_actions for result in trials)
    faults = sum(result.physical_faults for result in trials)
    print(f"\n{actions} operator actions for {faults} physical faults: {actions / faults:.2f} each")
    sys.exit(not all(result.closed and result.healthy for result in trials))
