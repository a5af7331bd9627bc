"""The judge, on arms that are simulated here: a lag, dry friction, sag and an encoder's steps."""

import json
import math
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import spine_lab as sl
from spine_lab.cli import run
from spine_lab.debug.verify.channels import Channel
from spine_lab.debug.verify.following import channel_fault
from spine_lab.debug.verify.window import Motion
from spine_lab.devices.context import Tolerances
from spine_lab.profile import load_profile
from spine_lab.sim.rig import load_rig
from spine_lab.sim.tolerance import tolerance_rad
from spine_lab.study.recordings.trace import Trace, Track

ARM = ("shoulder_pan", "shoulder_lift", "elbow_flex", "wrist_flex", "wrist_roll")
TICK = math.tau / 4096
HOBBY = Tolerances().for_arm("hobby")


def episode(seed, lag_s=0.13, fps=30, seconds=14, slack=1.0):
    """A hand goes from pose to pose. The shoulder and the elbow rest up to 0.1 rad off."""
    rng, times = np.random.default_rng(seed), np.arange(0, seconds, 1 / fps)

    def hand(low, high):
        knots = np.cumsum(rng.uniform(0.8, 1.8, 3 * round(seconds))) - 1.8
        poses = rng.permutation(np.tile(np.linspace(low, high, 4), len(knots)))
        index = np.interp(times, knots, np.arange(len(knots)))
        whole = index.astype(int)
        share = (1 - np.cos(np.pi * np.clip(1.5 * (index - whole), 0, 1))) / 2
        return poses[whole] + share * (poses[whole + 1] - poses[whole])

    commanded = np.column_stack([*(hand(-0.6, 0.6) for _ in ARM), hand(0.05, 0.6)])
    late = np.column_stack([np.interp(times - lag_s, times, column) for column in commanded.T])
    friction = slack * np.array([0.01, 0.05, 0.05, 0.02, 0.01, 0.005])
    measured = late.copy()
    for row in range(1, len(times)):
        measured[row] = measured[row - 1].clip(late[row] - friction, late[row] + friction)
    measured[:, 1:3] += slack * 0.05 * np.cos(measured[:, 1:3])
    joints = (*ARM, "gripper")
    return Track(joints, times, commanded, TICK * np.round(measured / TICK), frozenset(joints[5:]))


def recording(*tracks, twin="so101_pair", robot=""):
    return Trace(twin, "a test", {str(n): track for n, track in enumerate(tracks)}, robot)


def changed(track, joint, change):
    measured, column = track.measured.copy(), track.joints.index(joint)
    measured[:, column] = change(measured[:, column])
    return replace(track, measured=measured)


def found(trace, **options):
    return {(f.joint, f.kind) for f in sl.check_recording(trace, **options).faults}


def noted(trace):
    check = sl.check_recording(trace)
    assert check.faults == []
    return {(note.joint, note.kind) for note in check.notes}


@settings(max_examples=15)
@given(st.integers(0, 10**6), st.floats(0.03, 0.27), st.sampled_from([10, 20, 30, 50, 200]))
def test_a_working_arm_is_healthy_and_its_lag_is_measured(seed, lag_s, fps):
    check = sl.check_recording(recording(episode(seed, lag_s, fps)))
    assert (check.faults, check.notes) == ([], [])
    assert check.as_json()["joints"]["shoulder_pan"]["lag_s"] == pytest.approx(lag_s, abs=0.05)


@settings(max_examples=50)
@given(
    st.integers(0, 10**6),
    st.sampled_from(["stuck", "mirrored", "swapped", "offset", "lag", "dropout"]),
    st.permutations(ARM),
    st.sampled_from([1, -1]),
)
def test_a_fault_is_named_with_its_joint_and_no_other(seed, kind, joints, sign):
    joints = joints[: 1 + (kind == "swapped")]
    size = 0.25 * sign if kind == "offset" else None
    faulty = sl.apply_fault(recording(episode(seed)), kind, *joints, size=size)
    assert found(faulty) == {(joint, kind) for joint in joints}


@pytest.mark.parametrize(
    ("kind", "change"),
    [
        ("stuck", lambda angles: np.where(np.arange(len(angles)) < 200, angles, angles[200])),
        ("stuck", np.zeros_like),
        ("scale", lambda angles: 0.5 * angles),
        ("strays", lambda angles: angles + np.random.default_rng(0).normal(0, 0.4, len(angles))),
        ("blocked", lambda angles: angles.clip(min=0.25)),
        ("dropout", lambda angles: angles * np.nan),
    ],
    ids=["freezes", "dead", "calibration", "noise", "blocked", "missing"],
)
def test_a_broken_joint(kind, change):
    assert found(recording(changed(episode(1), "wrist_flex", change))) == {("wrist_flex", kind)}


def test_a_follower_that_never_moves_and_a_leader_that_never_does():
    track = episode(2)
    still = np.tile(track.measured[0], (len(track.times), 1))
    assert found(recording(replace(track, measured=still))) == {(j, "stuck") for j in track.joints}
    assert found(recording(replace(track, measured=still, commanded=still))) == {("all", "idle")}


@pytest.mark.parametrize("shift", [-1, 0, 1])
def test_readings_that_are_the_commands_show_nothing(shift):
    track = episode(3)
    copy = replace(track, measured=np.roll(track.commanded, shift, axis=0))
    assert found(recording(copy)) == {(joint, "copied") for joint in ARM}


def test_a_limit_an_object_a_bump_and_a_late_start_are_no_faults():
    track = episode(4)
    limited = changed(track, "wrist_roll", lambda angles: angles.clip(max=0.25))
    assert noted(recording(limited)) == {("wrist_roll", "limit")}
    holding = changed(track, "gripper", lambda opening: opening.clip(min=0.3))
    assert noted(recording(holding)) == {("gripper", "object")}
    bump = -0.7 * np.sign(track.measured[210, 2]) * np.exp(-(((track.times - 7) / 0.2) ** 2))
    assert noted(recording(changed(track, "elbow_flex", bump.__add__))) == {
        ("elbow_flex", "strays")
    }
    far = np.clip(1 - track.times, 0, None)
    assert noted(recording(changed(track, "elbow_flex", far.__add__))) == set()


def test_only_other_episodes_tell_a_joint_at_its_limit_from_a_stuck_one():
    limited = changed(episode(4), "wrist_roll", lambda angles: angles.clip(max=0.25))
    beyond = limited.commanded.copy()
    beyond[:, 4] = 0.6 + 0.3 * beyond[:, 4]
    parked = changed(replace(limited, commanded=beyond), "wrist_roll", lambda a: 0 * a + 0.25)
    assert found(recording(parked)) == {("wrist_roll", "stuck")}
    assert noted(recording(limited, parked)) == {("wrist_roll", "limit")}


def test_dropouts_however_they_were_stored():
    track = episode(5)
    lost = (track.times > 5) & (track.times < 6)
    cut = replace(
        track, **{n: getattr(track, n)[~lost] for n in ("times", "commanded", "measured")}
    )
    fillings = np.nan, 0.0, track.measured[lost][0]
    filled = [replace(track, measured=np.where(lost[:, None], f, track.measured)) for f in fillings]
    for each in (cut, *filled):
        assert found(recording(each)) == {("all", "dropout")}
    years_later = replace(track, times=track.times + 1e9 * (track.times > 5))
    assert found(recording(years_later)) == {("all", "dropout")}


def test_jitter_is_seen_in_the_times_and_under_lerobots_even_ones():
    track = episode(6)
    uneven = sl.apply_fault(recording(track), "jitter").tracks["0"]
    assert found(recording(uneven)) == {("all", "jitter")}
    assert found(recording(replace(uneven, times=track.times))) == {("all", "jitter")}
    assert found(sl.apply_fault(recording(track), "jitter", size=0.002)) == set()


@pytest.mark.parametrize(
    ("kind", "joints", "size", "named"),
    [("offset", ["wrist_roll"], 0.08, "wrist_roll"), ("lag", [], 0.15, "all")],
)
def test_a_change_between_episodes_that_is_within_tolerance(kind, joints, size, named):
    trace = recording(*map(episode, range(10)))
    assert found(trace) == found(sl.apply_fault(trace, kind, *joints, size=size)) == set()
    later = sl.apply_fault(trace, kind, *joints, size=size, episodes=range(6, 10))
    (fault,) = sl.check_recording(later).faults
    assert (fault.joint, fault.kind, fault.episode) == (named, "changed", "6")


def test_many_episodes_give_one_line_in_memory_that_does_not_grow():
    def check(count):
        trace = sl.apply_fault(recording(*[episode(7)] * count), "stuck", "elbow_flex")
        tracemalloc.start()
        text, peak = repr(sl.check_recording(trace)), tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return text, peak

    check(2)
    (_, few), (text, many) = check(10), check(60)
    assert (text.count("stayed at"), "in all 60 episodes" in text) == (1, True)
    assert many - few < 50 * episode(7).measured.nbytes / 5


def test_tolerances_follow_the_robot_and_say_so():
    stiff = sl.apply_fault(recording(episode(8, slack=0)), "offset", "elbow_flex", size=0.06)
    assert found(replace(stiff, twin="piper")) == {("elbow_flex", "offset")}
    assert found(stiff) == set()
    unknown = replace(stiff, twin="", robot="newbot")
    assert "hobby arms, as the robot 'newbot' is not known" in repr(sl.check_recording(unknown))
    assert found(unknown, arm={"joint_rad": 0.05}) == {("elbow_flex", "offset")}
    assert found(unknown, arm="industrial") == {("elbow_flex", "offset")}


def test_a_loaded_joint_may_sag_further():
    trace = recording(episode(8, slack=0))
    assert found(sl.apply_fault(trace, "offset", "shoulder_lift", "shoulder_pan", size=0.13)) == {
        ("shoulder_pan", "offset")
    }


@pytest.mark.full_length
def test_a_profiles_tolerances_come_from_its_followers_unless_given(make_twin):
    kinds = {
        rig: load_profile(make_twin(rig, name=rig).folder / "profile").tolerances
        for rig in ("xtrainer", "koch")
    }
    assert (kinds["xtrainer"].joint_rad, kinds["xtrainer"].peak_rad) == (0.03, 0)
    assert kinds["koch"] == HOBBY
    given = Tolerances(joint_rad=0.05).for_arm("hobby")
    assert (given.joint_rad, given.loaded_rad, given.peak_rad, given.lag_s) == (0.05, 0, 0, 0.35)


def refused_live(track, tolerances=HOBBY):
    """Replay a track as a cycle would have sampled it."""
    times, faults = track.times[::3].tolist(), set()
    for name, *columns in zip(track.joints, track.commanded.T, track.measured.T, strict=True):
        led, followed = (list(zip(times, c[::3].tolist(), strict=True)) for c in columns)
        channel = Channel("arm", name, "leader", led, followed, led, True, True, (-9, 9), 1.0)
        if channel_fault(channel, Motion(0, times[-1], times[-1]), tolerances):
            faults.add(name)
    return faults


@pytest.mark.parametrize("seed", range(5))
def test_the_live_gate_passes_a_hobby_arm_and_no_fault_of_it(seed):
    track, joint = episode(seed, lag_s=0.1 + 0.04 * seed), ARM[seed]
    assert refused_live(track) == set()
    assert refused_live(track, Tolerances()) >= {"shoulder_lift", "elbow_flex"}
    for kind in ("stuck", "mirrored", "offset", "lag"):
        assert refused_live(sl.apply_fault(recording(track), kind, joint).tracks["0"]) == {joint}


def test_in_a_cycle_only_a_stop_far_from_the_start_pose_is_a_limit():
    track = episode(4)
    wide = track.commanded.copy()
    wide[:, 4] = 1.7 * np.sin(track.times / 2)
    track = changed(replace(track, commanded=wide), "wrist_roll", lambda _: wide[:, 4])
    assert refused_live(changed(track, "wrist_roll", lambda a: a.clip(max=1.2))) == set()
    assert refused_live(changed(track, "wrist_roll", lambda a: a.clip(max=0.8))) == {"wrist_roll"}


def test_the_command_and_its_page(tmp_path, capsys):
    sound = recording(episode(9), episode(10), episode(11))
    assert run(["recording", "check", str(sound.save(tmp_path / "sound.json"))]) == 0
    assert capsys.readouterr().out.startswith("Healthy, in 3 episodes")
    name = "<b>$x^$"
    tracks = {k: replace(t, joints=(name, *t.joints[1:])) for k, t in sound.tracks.items()}
    path = sl.apply_fault(replace(sound, tracks=tracks), "stuck", name).save(tmp_path / "bad.json")
    page = tmp_path / "check.html"
    assert run(["recording", "check", str(path), "--json", "--report", str(page)]) == 1
    data = json.loads(capsys.readouterr().out)
    assert (data["healthy"], [f["joint"] for f in data["faults"]]) == (False, [name])
    html = page.read_text("utf-8")
    assert (html.count("data:image/png"), name in html, "&lt;b&gt;$x^$" in html) == (2, False, True)


@pytest.mark.parametrize(
    ("call", "said"),
    [
        (lambda t: sl.apply_fault(t, "rusty"), "choose from: stuck"),
        (lambda t: sl.apply_fault(t, "stuck", "knee"), "choose from: shoulder_pan"),
        (lambda t: sl.apply_fault(t, "swapped", "wrist_roll"), "two joints"),
        (lambda t: sl.apply_fault(t, "lag", size=-1), "cannot be -1"),
        (lambda t: sl.apply_fault(t, "lag", episodes=[7]), "no episode '7'"),
        (lambda t: sl.check_recording(t, arm="toy"), "choose from: industrial, hobby"),
        (lambda t: sl.check_recording(t, "degrees"), "in radians"),
        (lambda t: sl.check_recording(t).plot(7), "no episode '7'"),
        (lambda t: sl.check_recording(recording(episode(0, seconds=0.6, fps=5))), "no episode"),
    ],
)
def test_bad_input_is_named(call, said):
    with pytest.raises(sl.InputError, match=said):
        call(recording(episode(0, seconds=3)))


@settings(max_examples=60)
@given(st.integers(0, 10**6), st.integers(5, 60), st.floats(0, 0.9), st.floats(-0.02, 0.2))
def test_any_numbers_get_a_verdict_or_a_message(seed, rows, missing, least_period):
    rng = np.random.default_rng(seed)
    times = np.cumsum(rng.uniform(least_period, 0.2, rows).round(rng.integers(1, 4)))
    values = rng.normal(0, 1, (2, rows, 3)).cumsum(axis=1).round(rng.integers(-1, 3))
    values[rng.random(values.shape) < missing] = rng.choice([np.nan, np.inf, 0])
    track = Track(("a", "b", "grip"), times, *values, frozenset({"grip"}))
    try:
        check = sl.check_recording(recording(track))
    except sl.InputError:
        assert np.ptp(times) < 0.5
    else:
        json.dumps(check.as_json(), allow_nan=False)
        assert "nan" not in repr(check)


@pytest.mark.parametrize("rig", ["so101_pair", "koch", "piper", "xtrainer"])
def test_the_gate_is_tighter_than_a_twin_that_states_no_tolerance(rig):
    model = load_rig(rig)
    unstated = model.model_construct(**{k: v for k, v in model if k != "tolerance_rad"})
    truth = tolerance_rad(unstated, next(iter(model.scene.arms)))
    gate = Tolerances().for_arm(
        "hobby" if "tolerance_rad" in model.model_fields_set else "industrial"
    )
    assert truth / 2 < max(gate.joint_rad, gate.peak_rad) < truth


def test_stiff_servos_on_a_hobby_bus_get_the_tolerance_of_their_gate():
    model = load_rig("so101_pair")
    unstated = model.model_construct(**{k: v for k, v in model if k != "tolerance_rad"})
    unstated.scene.arms["main"] = load_rig("piper").scene.arms["left"]
    assert tolerance_rad(unstated, "main") == 0.25


def test_an_offset_is_named_even_where_all_joints_swing_alike(make_twin):
    sl.Tuning(delay_s=0.04, gain=0.6).apply(twin := make_twin("so101_pair"))
    trace = sl.record_trace(twin, seconds=6)
    for joint in next(iter(trace.tracks.values())).arm_joints:
        faults = sl.check_recording(sl.apply_fault(trace, "offset", joint, size=0.25)).faults
        assert [(fault.joint, fault.kind) for fault in faults] == [(joint, "offset")]
