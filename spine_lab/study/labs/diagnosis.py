"""Lab 4: write a diagnoser, and measure it in a study."""

import itertools
from dataclasses import replace
from functools import cache
from random import Random
from typing import Any

import networkx as nx
import pandas as pd
from scipy import stats

from spine_lab.assembly.scenario import Scenario
from spine_lab.debug.briefing import Briefing
from spine_lab.debug.events import Diagnosed
from spine_lab.sim.faults import Fault, catalogue
from spine_lab.study.labs.exercise import NAMES, NUMBERS, NotYet, ask, exercise, expect
from spine_lab.study.trial import trial


@cache
def _checklist_actions() -> dict[Fault, int]:
    """Return how many actions the checklist takes for each fault of the rover."""
    return {
        fault: trial(Scenario("one", "rover", [fault]), agent="checklist").operator_actions
        for fault in catalogue("rover")
    }


@exercise(
    "Write path(part) first: the part, and each one between it and the host.",
    "With one fault, the culprit is on every failed path, and on no passed one.",
)
def suspects(answer: Any, rng: Random) -> None:
    for _ in range(12):
        via = {f"part_{n}": f"part_{rng.randrange(n)}" if n > 1 else None for n in range(12)}
        tree = nx.DiGraph((parent or "host", part) for part, parent in via.items())
        ends = [part for part in via if not tree[part]]
        silenced = {part: {part, *nx.descendants(tree, part)} & set(ends) for part in via}
        failed = silenced[rng.choice(list(via))]
        wanted = {part for part in via if silenced[part] == failed}
        passed = sorted(set(ends) - failed)
        case = f"failed={sorted(failed)}, passed={passed} and via={via}"
        expect(
            set(ask(answer, via, sorted(failed), passed, case=case, returns=NAMES)), wanted, case
        )


@exercise(
    "Take two neighbours in the order. When does it pay to swap them?",
    "Neither the likeliest nor the quickest goes first, but the best ratio.",
)
def best_order(answer: Any, rng: Random) -> None:
    for _ in range(6):
        weights = {name: rng.random() for name in "abcdef"}
        chances = {name: weight / sum(weights.values()) for name, weight in weights.items()}
        seconds = {name: rng.randint(10, 300) for name in chances}
        order = ask(answer, dict(chances), dict(seconds), case="six repairs", returns=NAMES)
        if sorted(order) != list(chances):
            raise NotYet(f"an order has each repair once, unlike {order}")
        costs = {
            names: sum(
                chances[n] * sum(map(seconds.__getitem__, names[: i + 1]))
                for i, n in enumerate(names)
            )
            for names in itertools.permutations(chances)
        }
        expect(costs[tuple(order)], min(costs.values()), "the expected seconds of its order", 1e-6)


@exercise(
    "Try the corrections, then any `configure`, then the steps for each failure, then the reverts.",
    "A failure whose analyst is `terminal` or `readiness` mostly follows from a `hardware` one.",
    "A step can help only if one of the modes that it cures `breaks` the aspect that failed.",
    "Sort those steps as in exercise 2, by their modes' priors over their seconds.",
    warm_up=_checklist_actions,
)
def diagnoser(answer: Any, rng: Random) -> None:
    def unaided(briefing: Briefing) -> Any:
        return answer(replace(briefing, built_in=Diagnosed()))

    actions = {}
    for fault in catalogue("rover"):
        result = trial(Scenario("one", "rover", [fault]), seed=rng.randrange(10**6), agent=unaided)
        if not (result.closed and result.healthy):
            raise NotYet(f"it does not repair the fault {fault.kind, fault.target}")
        actions[fault] = result.operator_actions
    extra = {fault: actions[fault] - theirs for fault, theirs in _checklist_actions().items()}
    if (total := sum(extra.values())) >= 0:
        worst = max(extra, key=extra.__getitem__)
        raise NotYet(
            f"it repairs every fault, but takes {total} actions more than the checklist in all, "
            f"and {extra[worst]} more on {worst.kind, worst.target}",
            0.5,
        )


@exercise(
    "The rows are in no order. trials.pivot puts each subject's two side by side.",
    "The standard error is the differences' sample deviation over the root of their number.",
    "scipy.stats.t.ppf(0.975, n - 1) is how many standard errors to go each way.",
)
def paired_interval(answer: Any, rng: Random) -> None:
    for count in (5, 30):
        theirs = [rng.randint(1, 12) for _ in range(count)]
        mine = [actions + n % 3 - rng.randint(0, 3) / 2 for n, actions in enumerate(theirs)]
        rows = [
            {"subject": f"fault {n}", "agent": agent, "operator_actions": actions}
            for agent, column in (("mine", mine), ("theirs", theirs))
            for n, actions in enumerate(column)
        ]
        trials = pd.DataFrame(rng.sample(rows, len(rows)))
        got = ask(answer, trials, "mine", "theirs", case=f"{count} pairs", returns=NUMBERS)
        wanted = tuple(stats.ttest_rel(mine, theirs).confidence_interval())
        expect(got, wanted, f"{count} pairs", within=0.005)


EXERCISES = [suspects, best_order, diagnoser, paired_interval]
