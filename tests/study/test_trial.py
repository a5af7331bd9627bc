import pytest

import spine_lab as sl
from spine_lab.study.scores import share_resolved


def test_the_published_scenarios_are_all_there():
    assert len(sl.scenario_names()) == 12
    assert sum(len(sl.load_scenario(name).faults) for name in sl.scenario_names()) == 23


@pytest.mark.parametrize(("physics", "seed"), [("mujoco", 1), ("pybullet", 2)])
def test_every_published_scenario_is_solved_in_few_operator_actions(physics, seed):
    trials = [sl.trial(name, physics, seed) for name in sl.scenario_names()]
    assert [t.scenario for t in trials if not (t.closed and t.healthy and t.oss == 1)] == []
    assert sum(t.operator_actions for t in trials) <= 2 * sum(t.physical_faults for t in trials)


def test_the_oss_counts_each_fault_that_is_gone(make_twin):
    scenario = sl.load_scenario("D-HY2")
    twin = make_twin(scenario=scenario)
    assert share_resolved(twin, scenario) == 0
    twin.do("replace", "control_cable")
    assert share_resolved(twin, scenario) == 0.5
