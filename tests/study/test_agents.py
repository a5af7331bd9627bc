import pytest

import spine_lab as sl
from spine_lab.adapters import Step
from spine_lab.engine.model import Turn
from spine_lab.study.novice import Novice


def on_a_rover(*faults):
    return sl.Scenario("mine", "rover", [sl.find_fault("rover", *f.split()) for f in faults])


def test_the_checklist_tries_parts_that_other_checks_have_cleared():
    scenario = on_a_rover("drive_fault drive")
    assert sl.trial(scenario).operator_actions == 1
    assert sl.trial(scenario, agent="checklist").operator_actions > 3


def test_memory_helps_only_the_agent_that_has_it():
    scenario, agents = on_a_rover("broken camera_cable"), ("experienced", "no_memory")
    assert [sl.trial(scenario, agent=agent).operator_actions for agent in agents] == [1, 2]


@pytest.mark.parametrize(
    ("agent", "closed", "oss"),
    [("built_in", True, 1), ("no_playbook", False, 0), ("no_profile", False, 0.5)],
)
def test_an_ablation_loses_what_it_takes_away(agent, closed, oss):
    result = sl.trial(on_a_rover("unplugged camera_cable", "wrong_node drive"), agent=agent)
    assert (result.closed, result.oss) == (closed, oss)


def test_your_own_diagnoser_chooses_and_the_gate_still_decides():
    def reseats_once(briefing):
        steps = (step for step in briefing.steps if step.target == "camera_cable")
        return next((s for s in steps if s.verb == "reseat" and not briefing.tried(s)), None)

    assert sl.trial(on_a_rover("unplugged camera_cable"), agent=reseats_once).closed
    assert not sl.trial(on_a_rover("broken camera_cable"), agent=reseats_once).closed
    with pytest.raises(sl.InputError, match="a diagnoser returns one of"):
        sl.trial(on_a_rover("latched estop"), agent=lambda briefing: "release")


def test_a_bare_model_acts_through_its_tools_and_a_needless_edit_is_a_wrong_one():
    edit = {"path": "experiments/run_control.py", "old": "RATE_HZ = 25", "new": "RATE_HZ = 30"}
    launch = {"command": "python experiments/launch_nodes.py", "source": ["setup.env"], "site": []}
    calls = [
        ("start", launch),
        ("edit_file", edit),
        ("ask_person", {"verb": "release", "part": "estop"}),
    ]

    def scripted(request):
        if (turn := len(request.messages) // 2) == len(calls):
            assert "192.168.5.1: error!" in str(request.messages)
            return {"works": True, "causes": ["estop"]}
        name, given = calls[turn]
        return Turn(content=[{"type": "tool_use", "id": "1", "name": name, "input": given}])

    result = sl.trial("D-HW1", agent=sl.Agent(name="bare", model=scripted, bare=True))
    assert (result.healthy, result.cause_found, result.subsystem_named) == (True, 1, 1)
    assert (result.operator_actions, result.edits, result.wrong_edits) == (1, 1, 1)
    assert result.modelled_s == 8 + 30 + 50


def test_a_novice_says_done_and_errs_as_often_as_stated(make_twin):
    twin, undone = make_twin(), 0
    with Novice(twin, 0.2, seed=0).connect() as (host, operator):
        for _ in range(200):
            world = host._world
            world.update("estop", latched=True)
            assert operator.perform(Step("release", "estop")).done
            undone += world.state.parts["estop"].latched
    assert 25 < undone < 55
