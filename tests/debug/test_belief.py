import itertools
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spine_lab.adapters import Step
from spine_lab.debug.belief import posterior
from spine_lab.debug.playbook import Action, better_question, expected_cost

CAUSES = "abcde"
chances = st.fixed_dictionaries({cause: st.floats(0.001, 1) for cause in CAUSES})


def repair(cause, cost):
    return Action(Step("replace", cause), cost, frozenset(cause), {})


@given(chances, st.lists(st.sets(st.sampled_from(CAUSES), min_size=1), min_size=1, max_size=4))
def test_the_posterior_is_that_of_brute_force(priors, conflicts):
    weights = {}
    for present in itertools.product([False, True], repeat=len(CAUSES)):
        world = frozenset(itertools.compress(CAUSES, present))
        prior = math.prod(priors[c] if c in world else 1 - priors[c] for c in CAUSES)
        weights[world] = prior * math.prod(1 if world & c else 0.01 for c in conflicts)
    expected = {
        cause: sum(w for world, w in weights.items() if cause in world) / sum(weights.values())
        for cause in set().union(*conflicts)
    }
    unknowns = {f"unknown{n}": 0.01 for n in range(len(conflicts))}
    conflicts = [{*suspects, other} for suspects, other in zip(conflicts, unknowns, strict=True)]
    found = posterior(priors | unknowns, conflicts)
    assert {c: found[c] for c in found.keys() - unknowns.keys()} == pytest.approx(expected)


def test_a_hundred_independent_failures_are_each_weighed_as_if_alone():
    priors = {f"{mode}{n}": prior for n in range(100) for mode, prior in (("a", 0.03), ("b", 0.01))}
    alone = posterior(priors, [["a0", "b0"]])["a0"]
    conflicts = [[f"a{n}", f"b{n}"] for n in range(100)]
    assert posterior(priors, conflicts)["a99"] == pytest.approx(alone)


@given(chances, st.lists(st.floats(1, 100), min_size=5, max_size=5))
def test_no_order_of_repairs_is_cheaper(chance, costs):
    repairs = list(map(repair, CAUSES, costs))

    def cost_of(order):
        spent = itertools.accumulate(action.cost for action in order)
        return sum(chance[a.step.part] * total for a, total in zip(order, spent, strict=True))

    cheapest = min(map(cost_of, itertools.permutations(repairs)))
    assert expected_cost(repairs, chance) == pytest.approx(cheapest)


@pytest.mark.parametrize(("cost", "is_asked"), [(49, True), (51, False)])
def test_a_question_is_asked_only_if_it_saves_more_than_it_costs(cost, is_asked):
    question = Action(Step("inspect", "a"), cost, frozenset(), {"dark": {"a"}, "lit": set()})
    offered = [repair("a", 100), repair("b", 100), question]
    assert (better_question(offered, {"a": 0.5, "b": 0.5}) is question) == is_asked
