import pytest

import spine_lab as sl
from spine_lab.study.scores import share_resolved


def test_the_published_scenarios_are_all_there():
    assert len(sl.scenario_names()) == 12
    assert sum(len(sl.load_scenario(name).faults) for name in sl.scenario_names()) == 23


@pytest.mark.parametrize(
    ("physics", "seed", "names"),
    [
        ("mujoco", 1, sl.scenario_names()),
        ("pybullet", 2, ["D-HY2", "P-HY1"]),
        pytest.param("mujoco", 1, sl.scenario_names(), marks=pytest.mark.system),
        pytest.param("pybullet", 2, sl.scenario_names(), marks=pytest.mark.system),
    ],
    ids=["mujoco", "pybullet", "mujoco in full", "pybullet in full"],
)
def test_the_published_scenarios_are_solved_in_few_operator_actions(physics, seed, names):
    trials = [sl.trial(name, physics, seed) for name in names]
    assert [t.scenario for t in trials if not (t.closed and t.healthy and t.oss == 1)] == []
    assert sum(t.operator_actions for t in trials) <= 2 * sum(t.physical_faults for t in trials)


def test_the_oss_counts_each_fault_that_is_gone(make_twin):
    scenario = sl.load_scenario("D-HY2")
    twin = make_twin(scenario=scenario)
    assert share_resolved(twin, scenario) == 0
    twin.do("replace", "control_cable")
    assert share_resolved(twin, scenario) == 0.5
