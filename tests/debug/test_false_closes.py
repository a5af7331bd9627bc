"""Faults that a short, one-way test would close over. The twin's own truth sees each of them."""

import random
from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest

import spine_lab as sl
from spine_lab.debug.checks.context import CheckContext
from spine_lab.debug.checks.soak import POLL_S, soak
from spine_lab.debug.checks.survey import check_devices
from spine_lab.debug.events import Edited, Performed
from spine_lab.debug.verify.loop_rate import loop_hz, step_rate
from spine_lab.devices.findings import failures
from spine_lab.profile import load_profile

CLIENT, LAUNCHER = "experiments/run_control.py", "experiments/launch_nodes.py"
SEND = r"                follower.follow\(poses\[side\]\)\n"
STARVED = """\
                if poses[side] != self.__dict__.get(side):
                    self.__dict__[side] = poses[side]
                    follower.follow(poses[side])
                    break
"""
LOOP = r"^        started = host.now\(\)\n"


@pytest.mark.parametrize(
    ("path", "pattern", "replacement", "evidence"),
    [
        (LAUNCHER, SEND, STARVED, "follows:right_follower"),
        (
            "xtrainer/follower.py",
            r"pose\[:6\],",
            "[*pose[:5], max(pose[5], 1.5708 if pose[5] > 0 else -1.5708)],",
            "j6 turned only one way",
        ),
        (
            "xtrainer/follower.py",
            r"pose\[:6\],",
            "[*pose[:3], min(max(pose[3], -0.37), 0.33), *pose[4:6]],",
            "j4 turned through only 40° of the 45° needed",
        ),
        (
            "xtrainer/follower.py",
            r"move\(pose\[6\]\)",
            "move(g := min(pose[6], getattr(self, 'g', 1))); self.g = g",
            "gripper ended at 0.05",
        ),
        (CLIENT, "RATE_HZ = 25", "RATE_HZ = 5", "about 5 commands a second"),
        pytest.param(
            CLIENT,
            r"^    while True:\n",
            "    began = host.now()\n    while host.now() < began + 70:\n",
            "runs:teleoperation",
            marks=pytest.mark.full_length,
        ),
        pytest.param(
            CLIENT,
            r"^    while True:\n",
            "    for loop in range(10**9):\n        host.sleep(3 if loop % 1500 == 1499 else 0)\n",
            "showed no new picture",
            marks=pytest.mark.full_length,
        ),
    ],
    ids=["starved", "one way", "narrow", "never opens", "slow", "ends late", "stalls late"],
)
def test_software_is_unhealthy_and_refused_and_then_mended(
    make_twin, rewrite, path, pattern, replacement, evidence
):
    twin = make_twin()
    rewrite(twin, path, pattern, replacement)
    assert not twin.healthy
    case = sl.Case(twin)
    case.start()
    status = case.finish()
    assert (status.closed, evidence in str(status)) == (False, True), status
    assert (case.auto().closed, case.history.operator_actions) == (True, 0)
    assert twin.healthy


@pytest.mark.parametrize("clamp", ["max", "min"])
def test_a_follower_that_cannot_be_watched_is_held_on_both_sides(make_twin, rewrite, clamp):
    twin = make_twin(scenario=sl.Scenario("sound", "so101", []))
    clamped = (
        f"value = {clamp}(value, -17) if name == 'shoulder_lift' else value\n            word ="
    )
    rewrite(twin, "arm.py", "word =", clamped)
    assert not twin.healthy
    assert sl.Case(twin).start().blockers[0].evidence.startswith("shoulder_lift ")


def test_a_slow_loop_is_seen_through_a_relay(make_twin, rewrite):
    twin = make_twin("so101_pair")
    rewrite(twin, "command.sh", "lerobot-teleoperate", "lerobot-teleoperate --fps=4")
    assert not twin.healthy
    assert "about 4 commands a second" in str(sl.Case(twin).start())


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.full_length
def test_a_fault_that_recurs_within_80_s_is_repaired(make_twin, seed):
    rng, rig = random.Random(seed), ["xtrainer", "piper", "so101_pair"][seed % 3]
    fault = rng.choice([fault for fault in sl.catalogue(rig) if fault.every_s])
    twin = make_twin(rig, seed=seed)
    twin.inject(fault.kind, fault.target, every_s=rng.uniform(50, 80))
    assert not twin.healthy
    case = sl.Case(twin)
    assert case.auto().closed
    assert twin.state.parts[fault.target].gap_s == 0
    last = case.history.all(Performed)[-1].proposal
    assert [repair for _, repair in case.status.fixes] == [f"{last.verb} {last.target}"]


@pytest.mark.parametrize("cable", ["left_leader_cable", "top_camera_cable", "control_cable"])
def test_a_dropout_between_the_cycle_and_the_close_has_been_counted(make_twin, cable):
    twin = make_twin()
    case = sl.Case(twin)
    assert case.start().ready
    with twin.stage() as stage:
        stage.world.update(cable, gap_s=0.5, period_s=1e5, phase_s=stage.world.now + 1)
        stage.host.sleep(3)
    assert not twin.healthy
    status = case.finish()
    assert (status.closed, status.blockers[0].id.kind) == (False, "dropout")
    assert status.next.target == cable


@pytest.mark.parametrize("hz", [2, 3.3, 5, 6.5, 8, 12])
def test_the_rate_of_a_loop_is_told_from_the_targets_that_it_sets(hz):
    times = np.arange(0.013, 20, 0.02)
    assert step_rate(times, np.sin(np.floor(times * hz) / hz)[:, None]) == pytest.approx(
        hz, rel=0.03
    )


@pytest.mark.parametrize(("polls", "hz"), [("x" * 80 + "." * 20, 10), (".x" * 40 + "." * 20, 5)])
def test_the_silence_after_a_program_has_died_does_not_lower_its_rate(polls, hz):
    answers = [{"j1": 0.0} if poll == "x" else {} for poll in polls]
    signals = SimpleNamespace(relayed={"leader"}, answers={"leader": answers})
    assert loop_hz(signals, [SimpleNamespace(led_by="leader")]) == pytest.approx(hz)


def test_a_hand_that_pauses_is_not_taken_for_a_slow_loop():
    times = np.arange(0, 20, 0.02)
    ticks = np.round(np.clip(np.sin(3 * times), -0.8, 0.8) * 652)
    assert step_rate(times, ticks[:, None] / 652) == np.inf


def test_a_slipped_horn_that_both_encoders_agree_on_is_seen_by_the_operator(make_twin):
    twin = make_twin("so101_pair", "slipped_encoder leader")
    assert not twin.healthy
    assert sl.Case(twin).auto().fixes == [("slipped:leader", "calibrate leader")]
    assert twin.healthy


@pytest.mark.parametrize(("rig", "part"), [("xtrainer", "left_leader"), ("piper", "left_follower")])
@pytest.mark.full_length
def test_a_dropout_of_under_half_a_second_is_repaired(make_twin, rig, part):
    twin = make_twin(rig)
    twin.inject("brownout", part, severity=0.28, every_s=78)
    assert twin.state.parts[part].gap_s == pytest.approx(0.42)
    assert (sl.Case(twin).auto().closed, twin.state.parts[part].gap_s) == (True, 0)


def test_a_dropout_shorter_than_a_poll_is_seen_whatever_its_phase(make_twin):
    twin = make_twin("xtrainer")
    twin.inject("brownout", "right_leader", severity=0.05, every_s=4)
    with twin.connect() as connection:
        context = CheckContext(connection.host, load_profile(twin.folder / "profile"), {}, {})
        list(check_devices(context, needing_the_pipeline=False))
        for _ in range(4):
            connection.host.sleep(POLL_S / 4)
            found = failures(soak(context, at_rest=False, seconds=90))
            assert [(f.part, f.aspect) for f in found] == [("right_leader", "steady")]


@pytest.mark.full_length
def test_a_pipeline_that_ends_before_its_first_poll_is_diagnosed():
    targets = {"brownout": "leader", "loose_contact": "follower_wire_1"}
    faults = [sl.find_fault("so101_pair", *fault).at(1, 33) for fault in targets.items()]
    result = sl.trial(sl.Scenario("two", "so101_pair", faults), seed=957850)
    assert (result.closed, result.healthy) == (True, True)


@pytest.fixture(scope="module")
def closed(tmp_path_factory):
    """Return the case of a healthy rig, which is worked only once."""

    @cache
    def case_of(rig):
        case = sl.Case(sl.Twin(rig, folder=tmp_path_factory.mktemp("my rig")))
        case.auto()
        return case

    return case_of


@pytest.mark.parametrize("rig", ["xtrainer", "piper"])
@pytest.mark.full_length
def test_a_healthy_rig_closes_untouched_after_a_full_window(closed, rig):
    case = closed(rig)
    assert case.status.closed
    assert (case.history.all(Edited), case.history.all(Performed)) == ([], [])
    (cycle,) = case.history.cycles
    assert len(cycle.traces) == 2 * 7
    assert all(trace.follower[-1][0] >= 10 for trace in cycle.traces)


@pytest.mark.full_length
def test_a_close_says_what_it_covered_and_what_it_could_not(closed):
    case = closed("xtrainer")
    status, report = sl.Case(case.rig).status, case.report().read_text()
    said = {"covered": " ".join(status.covered), "not_covered": " ".join(status.not_covered)}
    assert "through at least 51° and 29% of its range" in said["covered"]
    assert "90 s: the running pipeline, then every device" in said["covered"]
    assert "E-stop: no check" in said["not_covered"]
    assert "Left gripper, right gripper: how it moves between" in said["not_covered"]
    assert status.as_json()["not_covered"] == status.not_covered
    assert "less often than every 90 s" in report
