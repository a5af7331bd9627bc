"""The fewest operator actions that any policy needs on single faults, given the same first cycle.

Faults that fail the same checks cannot be told apart without the operator. For each such group, the
best order of steps and questions is found by exhaustive search. It knows which faults there are and
how likely each is, minds no cost but the count, and gets every edit for nothing.
"""

import tempfile
from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

from loky import ProcessPoolExecutor

import spine_lab as sl
from spine_lab.adapters.operator import COMPUTER
from spine_lab.sim import operator_actions
from spine_lab.sim.faults.kinds import Condition, Latch, TakenPort
from spine_lab.sim.world import World


class Known(NamedTuple):
    """What one fault shows, what cures it, and how each part looks."""

    failed: frozenset[str]
    cures: frozenset[tuple[str, str]]
    looks: tuple[str, ...]


def examine(scenario: sl.Scenario, seed: int) -> Known:
    """Run the first cycle, and try every step near the fault on a copy of the world."""
    (fault,) = scenario.faults
    if not isinstance(fault, Condition | Latch | TakenPort):
        return Known(frozenset(), frozenset(), ())
    with tempfile.TemporaryDirectory() as folder:
        twin = sl.Twin(scenario=scenario, seed=seed, folder=folder)
        failed = frozenset(f.id for f in sl.Case(twin).start().findings if f.status == "failed")
        world = World(start := twin.state, Path(folder))
    rig, cures = world.rig, {("configure", COMPUTER)}
    looks = tuple(operator_actions.look(rig, part, state) for part, state in start.parts.items())
    if not isinstance(fault, TakenPort):
        steps = [
            (v, p)
            for p in rig.path_to_host(fault.target)
            for v in operator_actions.verbs_for(rig, p)
        ]
        cures = {
            step
            for step in steps
            if _cures(World(start.model_copy(deep=True), Path()), step, fault)
        }
    return Known(failed, frozenset(cures), looks)


def _cures(world: World, step: tuple[str, str], fault: Condition | Latch) -> bool:
    operator_actions.handle(world, *step)
    state = world.state.parts[fault.target]
    if step[0] in ("unplug", "power_off", "swap"):
        return False
    if isinstance(fault, Latch):
        return fault.key not in state.memory
    return getattr(state, fault.attribute) != fault.value


def least_actions(weights: Mapping[Known, float]) -> float:
    """Return the weighted sum of the actions of the best policy."""

    @cache
    def cost(left: frozenset[Known]) -> float:
        if not left:
            return 0.0
        steps = {step for known in left for step in known.cures}
        outcomes = [[frozenset(k for k in left if step not in k.cures)] for step in steps]
        for part in range(len(next(iter(left)).looks)):
            if len(answers := {known.looks[part] for known in left}) > 1:
                outcomes.append([frozenset(k for k in left if k.looks[part] == a) for a in answers])
        return sum(weights[k] for k in left) + min(sum(map(cost, each)) for each in outcomes)

    groups: dict[tuple[frozenset[str], int], set[Known]] = defaultdict(set)
    for known in (known for known in weights if known.cures):
        groups[known.failed, len(known.looks)].add(known)
    return sum(cost(frozenset(group)) for group in groups.values())


def report(results: sl.Results) -> None:
    """Hold each agent of a study of all single faults against the best policy."""
    jobs = sl.Study(faults="all").jobs
    with ProcessPoolExecutor() as pool:
        examined = list(pool.map(examine, *zip(*((j.subject, j.seed) for j in jobs), strict=True)))
    kinds = [(job.subject.rig, job.subject.faults[0].kind) for job in jobs]
    for title, shares in (
        ("each fault", [1.0] * len(jobs)),
        ("each kind", [1 / kinds.count(kind) for kind in kinds]),
    ):
        weights: dict[Known, float] = defaultdict(float)
        for known, share in zip(examined, shares, strict=True):
            weights[known] += share
        best = least_actions(weights) / sum(shares)
        print(f"With {title} as likely as any other, the best policy takes {best:.3f} actions")
        for agent, trials in results.trials.groupby("agent"):
            mean = trials.operator_actions.to_numpy() @ shares / sum(shares)
            print(f"  {agent}: {mean:.3f}, which is {mean / best:.2f} times that")
