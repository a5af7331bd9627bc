"""Faults that a single look, or a running pipeline, does not show."""

import pytest

import spine_lab as sl
from spine_lab.drivers.dynamixel import ID, DynamixelBus


@pytest.mark.parametrize(
    ("rig", "fault", "check", "step"),
    [
        (
            "xtrainer",
            "packet_loss left_leader_wire",
            "steady:left_leader",
            "replace left_leader_wire",
        ),
        (
            "xtrainer",
            "loose_contact top_camera_cable",
            "attached:top_camera",
            "reseat top_camera_cable",
        ),
        (
            "xtrainer",
            "latency network_switch",
            "prompt:left_follower",
            "power_cycle network_switch",
        ),
        ("xtrainer", "slipped_encoder left_leader", "zero:left_leader", "calibrate left_leader"),
        ("xtrainer", "dead_servo right_leader", "every_servo:right_leader", "service right_leader"),
        ("xtrainer", "overload left_gripper", "alarm:left_gripper", "power_cycle left_gripper"),
        ("xtrainer", "wrong_mode left_follower", "mode:left_follower", "restore left_follower"),
        (
            "xtrainer",
            "no_permission right_gripper_adapter",
            "host:right_gripper",
            "configure right_gripper",
        ),
        ("xtrainer", "stale_server launcher", "runs:robot_server", "configure computer"),
        ("piper", "encoder_noise left_leader", "quiet:left_leader", "service left_leader"),
        ("piper", "sag right_follower", "follows:right_follower", "service right_follower"),
        (
            "piper",
            "bus_off left_can_adapter",
            "can_errors:left_can_adapter",
            "reseat left_can_adapter",
        ),
        ("piper", "wrong_role left_follower", "mode:left_follower", "restore left_follower"),
        ("piper", "covered_lens front_camera", "view:front_camera", "service front_camera"),
        (
            "piper",
            "shared_hub front_camera_cable",
            "together:front_camera",
            "move front_camera_cable",
        ),
        ("so101", "dead_servo left_leader", "every_servo:left_leader", "service left_leader"),
        ("so101", "sluggish left_follower", "prompt:left_follower", "service left_follower"),
        ("so101", "slipped_encoder right_leader", "zero:right_leader", "calibrate right_leader"),
    ],
)
def test_a_check_shows_it_and_the_first_step_cures_it(make_twin, rig, fault, check, step):
    twin = make_twin(scenario=sl.Scenario("", rig, [sl.find_fault(rig, *fault.split())]))
    case = sl.Case(twin)
    status = case.start()
    assert check in [blocker.id for blocker in status.blockers]
    assert f"{status.next.verb} {status.next.target}" == step
    twin.do(*step.split())
    assert case.proceed().ready


@pytest.mark.full_length
def test_a_slight_loss_is_suspected_when_it_ends_the_pipeline(make_twin):
    twin = make_twin(seed=1)
    twin.inject("packet_loss", "left_gripper_wire", severity=0.04)
    status = sl.Case(twin).start()
    assert any("no status packet" in blocker.evidence for blocker in status.blockers)
    assert status.next.target == "left_gripper_wire"
    assert ":left_gripper" in status.suspects[0].id  # Not the arm that was left where it stood.


@pytest.mark.full_length
def test_a_noisy_rig_closes_untouched():
    mild = [f.at(0.03) for f in sl.catalogue("piper") if f.is_graded and not f.every_s]
    result = sl.trial(sl.Scenario("noisy", "piper", mild))
    assert (result.closed, result.healthy, result.cycles) == (True, True, 1)


def test_a_correction_is_not_taken_back_for_a_failure_that_remains():
    faults = [("shadowed_package", "pinocchio"), ("sag", "right_follower")]
    result = sl.trial(sl.Scenario("", "piper", [sl.find_fault("piper", *f) for f in faults]))
    assert (result.closed, result.edits, result.operator_actions) == (True, 1, 1)


def test_servos_with_each_others_ids_are_found_by_the_order_in_which_they_turn(make_twin):
    twin = make_twin()
    with twin.stage() as stage:
        bus = DynamixelBus(stage.host, twin.state.parts["left_leader_adapter"].node, 2_000_000)
        for old, new in ((2, 99), (6, 2), (99, 6)):
            bus.write(old, ID, bytes([new]))
    case = sl.Case(twin)
    (blocker,) = case.start().blockers
    assert blocker.evidence.endswith("j1, j5, j3, j4, j2, j6") and not twin.healthy
    assert case.auto().closed and twin.healthy
