"""How a follower fails says where the fault is, on a rig with no known-good copy."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import spine_lab as sl
from spine_lab.debug.events import Performed
from spine_lab.debug.judge.series import fit
from spine_lab.debug.verify.mapping import best_mapping
from spine_lab.drivers.feetech import FeetechBus
from spine_lab.sim.physics.actuator import Servo, setpoints

FOLLOWER = "xtrainer/follower.py"


def start(twin):
    (twin.folder / "known_good.json").unlink(missing_ok=True)
    return sl.Case(twin).start()


@pytest.mark.parametrize(
    ("rig", "fault", "cause"),
    [
        ("xtrainer", "backlash left_follower", "backlash:left_follower"),
        ("xtrainer", "sluggish right_follower", "sluggish:right_follower"),
        ("piper", "sag left_follower", "sagging:left_follower"),
        ("piper", "jammed right_follower", "jammed:right_follower"),
        ("so101_pair", "sluggish follower", "sluggish:follower"),
    ],
)
def test_backlash_sag_lag_and_a_jam_are_told_apart(make_twin, rig, fault, cause):
    likeliest = start(make_twin(rig, fault)).suspects[0]
    assert (likeliest.id, 0.7 < likeliest.probability < 0.9) == (cause, True)


def test_backlash_is_no_sag_in_an_arm_that_waits_where_the_last_cycle_left_it(make_twin):
    twin = make_twin("xtrainer", "backlash right_follower")
    assert [start(twin).suspects[0].id for _ in range(2)] == ["backlash:right_follower"] * 2


@settings(max_examples=15)
@given(st.integers(0, 12), st.floats(0, 0.3), st.floats(-0.2, 0.2))
def test_the_fit_finds_what_the_twins_actuator_was_given(lag, backlash, sag):
    commands = np.sin(np.arange(0, 25, 0.1)).clip(-0.8, 0.8)
    servo = Servo(1, 1, 1, delay_s=lag * 0.1, backlash=backlash, offset=sag)
    angles = np.array(setpoints(servo, commands, 0.1))
    found = fit(commands, angles, np.arange(len(angles)) >= 20, 0.1)
    assert found[:3] == pytest.approx((lag * 0.1, backlash, sag), abs=0.011)


@pytest.mark.parametrize(
    ("sent", "said"),
    [
        ("[*pose[:3], -pose[3], *pose[4:6]]", "turns j4 of the left follower"),
        ("[*pose[:3], 0.6 * pose[3], *pose[4:6]]", "scales its commands to j4"),
        ("[*pose[:3], 0.3 + pose[3], *pose[4:6]]", "wrong offset to its commands to j4"),
        ("[pose[0], pose[3], pose[2], pose[1], *pose[4:6]]", "the angle of another joint"),
    ],
)
def test_wrong_commands_clear_the_arm(make_twin, rewrite, sent, said):
    twin = make_twin()
    rewrite(twin, FOLLOWER, r"pose\[:6\]", sent)
    rewrite(twin, "xtrainer/guards.py", r"not low <= value <= high", "False")
    rewrite(twin, "xtrainer/guards.py", r"= 0.6, 0.9", "= 9, 9")
    assert said in start(twin).suspects[0].text
    case = sl.Case(twin)
    case.auto()
    assert {event.proposal.verb for event in case.history.all(Performed)} == {"configure"}


@pytest.mark.parametrize(
    ("mapping", "symptom"),
    [
        (lambda led: 0.6 * led, "scaled"),
        (lambda led: (3 * led).clip(-1, 1), "scaled"),
        (lambda led: led - 0.2, "shifted"),
        (lambda led: led.clip(-0.3, 0.5), "clipped"),
        (lambda led: led**2, None),
    ],
)
def test_a_scale_an_offset_and_a_limit_are_told_apart(mapping, symptom):
    led = np.sin(np.arange(0, 9, 0.1))
    assert (best_mapping(led, mapping(led), 0.03) or [None])[0] == symptom


@pytest.mark.parametrize(
    ("path", "old", "new", "said", "is_sure"),
    [
        (FOLLOWER, r"move\(pose\[6\]", "move(pose[6] / 100", "scales its commands to the", True),
        (FOLLOWER, r"move\(pose\[6\]", "move(1 - pose[6]", "gripper the wrong way", True),
        (FOLLOWER, r"move\(pose\[6\]", "move(1.0", "sends no commands to the left gr", False),
        ("xtrainer/leader.py", r"servo, is_locked", "servo, 1", "torque of the left leader", True),
    ],
)
def test_only_a_symptom_that_shows_its_cause_is_sure(
    make_twin, rewrite, path, old, new, said, is_sure
):
    twin = make_twin()
    rewrite(twin, path, old, new)
    first = start(twin).suspects[0]
    assert (said in first.text, first.probability > 0.8) == (True, is_sure), first


def test_a_register_that_differs_from_its_siblings_is_named(make_twin):
    twin = make_twin("so101_pair")
    with twin.stage() as stage:
        bus = FeetechBus(stage.host, twin.state.parts["follower_adapter"].node, 1_000_000)
        bus.write(2, 48, (110).to_bytes(2, "little"))
        bus.close()
    status = start(twin)
    assert "the torque limit of servo 2 (shoulder_lift) is 110" in status.next.text
    assert sl.Case(twin).auto().closed


def test_a_loop_that_waits_for_a_slow_camera_is_not_sealed_as_working(make_twin, rewrite):
    twin = make_twin("so101")
    rewrite(twin, "configs/bimanual.yaml", r'"\n      fps: 30', '"\n      fps: 5')
    built = sl.build_profile(twin)
    assert (built.passed_live, "runs at 5 Hz" in str(built)) == (False, True)


def test_with_no_spare_two_cables_are_swapped_to_see_which_part_has_failed(make_twin):
    twin = make_twin("xtrainer", "broken left_leader_cable")
    with twin.stage() as stage:
        stage.world.state.spares.clear()
    case = sl.Case(twin)
    status = case.auto()
    assert "swap" in [event.proposal.verb for event in case.history.all(Performed)]
    assert (status.suspects[0].id, status.suspects[0].probability > 0.9) == (
        "broken_cable:right_leader_cable",
        True,
    )


def test_unknown_grows_as_repairs_fail(make_twin):
    case = sl.Case(make_twin("xtrainer", "unplugged left_follower_cable"))
    status, chances = case.start(), []
    for _ in range(6):  # The operator says "done", and does nothing.
        chances += [s.probability for s in status.suspects if s.id.kind == "unknown"][:1]
        status = case.proceed()
    assert (chances == sorted(chances), chances[-1] > 4 * chances[0]) == (True, True)


def test_the_joint_whose_zero_is_off_is_named_by_eye(make_twin):
    (blocker,) = start(make_twin("so101_pair", "slipped_encoder leader")).blockers
    assert "the zero of wrist_flex is" in blocker.evidence


@pytest.mark.parametrize(
    ("change", "said"), [("[..., ::-1]", "red and blue"), ("[::-1]", "upside down")]
)
def test_a_mistake_in_every_preview_is_one_cause(make_twin, rewrite, change, said):
    twin = make_twin()
    spoilt = f"save_preview(type(frame)(0, lambda: frame.pixels(){change}),"
    rewrite(twin, "xtrainer/cameras.py", r"save_preview\(frame,", spoilt)
    ((title, blockers),) = start(twin).groups()
    assert (said in title, len(blockers)) == (True, 3)
