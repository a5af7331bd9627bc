"""Every fault of each rig alone, then random mixes of two to five, on MuJoCo."""

import random
import sys
from concurrent.futures import ProcessPoolExecutor

from spine_lab import catalogue, trial
from spine_lab.assembly.scenario import Scenario
from spine_lab.sim.rig import rig_names

MIXES_PER_RIG = 50


def report(title: str, scenarios: list[Scenario]) -> bool:
    """Run each scenario on its own seed, print the tally, and say whether all were solved."""
    with ProcessPoolExecutor() as pool:
        seeds = range(len(scenarios))
        trials = list(pool.map(trial, scenarios, ["mujoco"] * len(scenarios), seeds))
    solved = [result.closed and result.healthy for result in trials]
    false_closes = sum(result.closed and not result.healthy for result in trials)
    print(
        f"{title}: {sum(solved)} of {len(trials)} closed and healthy, {false_closes} closed falsely"
    )
    for scenario, seed, was_solved in zip(scenarios, seeds, solved, strict=True):
        if not was_solved:
            print(f"  seed {seed}: {scenario}")
    return all(solved)


if __name__ == "__main__":
    dice = random.Random(0)
    alone = [Scenario("one", rig, "", (fault,)) for rig in rig_names() for fault in catalogue(rig)]
    mixes = [
        Scenario("mix", rig, "", tuple(dice.sample(catalogue(rig), dice.randint(2, 5))))
        for rig in rig_names()
        for _ in range(MIXES_PER_RIG)
    ]
    sys.exit(not report("Single faults", alone) & report("Mixes", mixes))
