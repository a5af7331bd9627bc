import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import spine_lab as sl
from spine_lab.cli import run
from spine_lab.sim.rig import load_rig
from spine_lab.study.fitting.clips import Clip, recorded_arms, shortened
from spine_lab.study.fitting.replay import Replayer
from spine_lab.study.recordings.trace import Trace, Track

JOINTS = ("shoulder_pan", "shoulder_lift", "elbow_flex", "wrist_flex", "wrist_roll")
TICK = 2 * np.pi / 4096


def commands(seed, seconds=8.0):
    rng, times = np.random.default_rng(seed), np.arange(0, seconds, 1 / 30)
    waves = np.sin(times[:, None, None] * rng.uniform(0.5, 6, (5, 3)) + rng.uniform(0, 6, (5, 3)))
    return times, (0.4 * waves.sum(axis=2)).clip(-0.8, 0.8)


def episode(servos, seed, seconds=8.0, still=()):
    """What an SO-101 twin with some servos does, stepped as a live one is, in encoder steps."""
    times, commanded = commands(seed, seconds)
    commanded[:, list(still)] = 0
    clip = Clip("", times, commanded, commanded, is_held=True)
    angles = Replayer(load_rig("so101_pair").scene, "main").replay(servos, clip, "mujoco")
    return Track(JOINTS, times, commanded, np.round(angles / TICK) * TICK)


def recording(tracks, twin="so101_pair"):
    return Trace(twin, "a test", {str(number): track for number, track in enumerate(tracks)})


@pytest.fixture(scope="module")
def hidden():
    shipped = Replayer(load_rig("so101_pair").scene, "main").shipped
    return [
        replace(shipped[0], delay_s=0.09),
        replace(shipped[1], stiffness=7.0, offset=0.02),
        replace(shipped[2], friction=0.15, damping=1.3),
        replace(shipped[3], max_position=0.4),
        shipped[4],
    ]


@pytest.fixture(scope="module")
def tracks(hidden):
    return [episode(hidden, seed, still=[4]) for seed in range(3)]


@pytest.fixture(scope="module")
def fit(tracks):
    return sl.fit(recording(tracks), ["mujoco", "pybullet"])


@pytest.mark.parametrize("rig", ["xtrainer", "piper"])
def test_a_fit_finds_a_hidden_tuning_and_closes_the_gap(make_twin, tmp_path, rig):
    twin, hidden = make_twin(rig), sl.Tuning(delay_s=0.08, gain=0.4, play=0.01)
    hidden.apply(twin, "right")
    trace = sl.load_trace(sl.record_trace(twin, 6, "right").save(tmp_path / "trace.json"))
    fit = sl.fit(trace)
    assert tuple(fit.parameters.loc["mujoco", "right"]) == pytest.approx(hidden, rel=0.2)
    shipped, fitted = fit.gaps.to_numpy()
    assert (fitted < shipped / 5).all()


def test_each_joint_gets_its_own_numbers(fit):
    values = fit.servos.value["main"]
    assert values["shoulder_pan", "delay_s"] == pytest.approx(0.09, abs=0.005)
    assert values["shoulder_lift", "stiffness"] == pytest.approx(7, rel=0.15)
    assert values["shoulder_lift", "offset"] == pytest.approx(0.02, abs=0.008)
    assert values["elbow_flex", "friction"] == pytest.approx(0.15, rel=0.3)
    assert fit.advice[0].startswith(("wrist_flex stops at 0.39", "wrist_flex stops at 0.40"))
    assert fit.rms_rad["fitted"] < 0.002 < fit.rms_rad["delayed_commands"] / 5


def test_the_truth_is_within_the_stated_uncertainty(fit, hidden):
    for (_, joint, number), row in fit.servos[fit.servos.determined == "yes"].iterrows():
        truth = getattr(hidden[JOINTS.index(joint)], number)
        assert abs(row.value - truth) < 3.5 * row.sd, (joint, number)


def test_a_joint_that_never_moved_is_not_determined_and_the_advice_names_it(fit):
    determined = fit.servos.determined["main"]
    assert set(determined["wrist_roll"]) == {"no"}
    assert determined["shoulder_lift", "stiffness"] == "yes"
    assert "To pin delay_s for wrist_roll, record sudden starts and stops." in fit.advice


def test_the_same_numbers_serve_pybullet(fit):
    gaps = fit.gaps.loc["pybullet", "main"]
    assert gaps.loc["fitted"].max() < 5 < gaps.loc["as shipped"].max() / 5


def test_the_fit_does_not_see_the_episode_that_scores_it(tracks, fit):
    spoilt = replace(tracks[2], measured=tracks[2].measured + 0.3 * (tracks[2].times[:, None] > 1))
    again = sl.fit(recording([*tracks[:2], spoilt]))
    assert again.tunings["mujoco", "main"] == fit.tunings["mujoco", "main"]
    assert again.rms_rad["fitted"] > 0.25


def test_a_twin_keeps_the_fitted_servos_and_a_fault_adds_to_them(make_twin, fit, tmp_path):
    twin = make_twin("so101_pair")
    fit.apply(twin)
    twin.inject("sluggish", "follower")
    with sl.Twin.open(twin.folder).stage() as stage:
        pan, _, _, wrist, _ = stage.world.bodies.arms["main"].servos
    assert (pan.delay_s, wrist.max_position) == pytest.approx((1.29, 0.4), abs=0.01)
    with pytest.raises(sl.InputError, match="5 joints, and this follower has 6"):
        fit.apply(sl.Twin("piper", folder=tmp_path / "other"), "left")


def test_joints_are_matched_by_name_and_arms_by_side(tracks):
    track, order = tracks[0], [2, 0, 1, 3, 4]
    names = [f"{side}_{JOINTS[index]}" for side in ("right", "left") for index in order]
    angles = np.hstack([track.commanded[:, order], -track.commanded[:, order]])
    both = recording([Track(tuple(names), track.times, angles, angles)] * 2)
    arms = recorded_arms(both, load_rig("so101_pair"))
    assert (arms["right"].training[0].commanded == track.commanded).all()
    assert (arms["left"].unseen[0].commanded == -track.commanded).all()


def test_dropouts_and_another_zero_still_give_a_fit(tracks):
    flawed = []
    for track in tracks:
        zeros = np.array([2.0, 0, 0, 0, 0])
        commanded, measured = track.commanded + zeros, track.measured + zeros
        measured[:3], measured[100:120, 1], commanded[50, 2] = np.nan, np.nan, np.nan
        flawed.append(replace(track, commanded=commanded, measured=measured))
    fit = sl.fit(recording(flawed))
    assert fit.rms_rad["fitted"] < fit.rms_rad["delayed_commands"] / 2
    assert "shoulder_pan goes past the twin's stops" in fit.advice[0]


def test_an_arm_that_never_sags_is_followed_through_a_brisker_motion_than_the_fit_saw():
    rng, times, tracks = np.random.default_rng(41), np.arange(900) / 30, []
    for _ in range(2):
        rates, phases = rng.uniform(0.3, 2.5, (2, 5, 3))
        commanded, late = (
            0.3 * np.sin((times - lag_s)[:, None, None] * rates + 3 * phases).sum(axis=2)
            for lag_s in (0, 0.1)
        )
        angles = commanded, late + rng.normal(0, TICK, late.shape)
        tracks.append(Track(JOINTS, times, *(np.round(each / TICK) * TICK for each in angles)))
    assert sl.fit(recording(tracks)).rms_rad["fitted"] < 2 * TICK


@pytest.mark.parametrize("physics", ["mujoco", "pybullet"])
def test_a_servo_may_be_stronger_than_the_shipped_one(physics):
    replayer, times = Replayer(load_rig("so101_pair").scene, "main"), np.arange(0, 0.5, 0.01)
    pan, *others = replayer.shipped
    flywheel = replace(pan, max_torque=10, stiffness=1000, damping=10, armature=10, max_speed=100)
    step = np.tile([1.0, 0, 0, 0, 0], (len(times), 1))
    clip = Clip("", times, step, 0 * step, is_held=True)
    angles = replayer.replay([flywheel, *others], clip, physics)
    assert angles[-1, 0] == pytest.approx(0.5 * 10 / 10 * times[-1] ** 2, rel=0.1)


def test_a_long_recording_is_sampled_from_end_to_end():
    times = np.arange(0, 3600, 0.1)
    angles = np.zeros((len(times), 5))
    pieces = shortened([Clip("", times, angles, angles, is_held=True)])
    assert sum(piece.seconds for piece in pieces) == pytest.approx(120, rel=0.05)
    assert (pieces[0].times[0], pieces[-1].times[-1]) == (0, times[-1])


def test_what_cannot_be_fitted_is_refused(tracks):
    still = replace(tracks[0], commanded=0 * tracks[0].commanded)
    for trace, words in (
        (recording([still] * 2), "hardly moves"),
        (recording(tracks, twin=""), "say which rig"),
        (recording(tracks, twin="piper"), "has 6 joints, and the recording has 5"),
    ):
        with pytest.raises(sl.InputError, match=words):
            sl.fit(trace)


def test_the_command_fits_a_table(tracks, tmp_path, capsys):
    track = tracks[0]
    columns = [f"{kind}_{joint}" for kind in ("command", "position") for joint in JOINTS]
    table = pd.DataFrame(np.hstack([track.commanded, track.measured]), columns=columns)
    table.assign(time=track.times).to_csv(file := tmp_path / "run.csv", index=False)
    assert run(["recording", "fit", str(file), "--rig", "so101_pair", "--json"]) == 0
    rms = json.loads(capsys.readouterr().out)["rms_rad"]
    assert rms["fitted"] < min(rms["shipped"], rms["delayed_commands"]) / 3


def test_the_display_keeps_a_recordings_words_as_text(fit):
    shown = replace(fit, trace=replace(fit.trace, source="<b>$x^$"))
    assert "&lt;b&gt;" in shown._repr_html_()
    assert shown.plot()._repr_png_().startswith(b"\x89PNG")
