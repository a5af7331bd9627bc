import json
import pickle
import subprocess
import sys

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import spine_lab as sl

TICK = 2 * np.pi / 4096
SPANS = np.array([2504, 2276, 2184, 2162, 4095])
UNITS = {
    "radians": lambda angles: angles,
    "degrees": np.degrees,
    "normalized": lambda angles: angles / TICK * 200 / SPANS,
    "ticks": lambda angles: np.round(angles / TICK + 2048),
}


def write(folder, episodes, actions, states=None, version="v3.0", robot="so101_follower"):
    """Each episode is its times, actions and states."""
    tables = [
        pa.table(
            {
                "action": pa.array(action.tolist(), pa.list_(pa.float32())),
                "observation.state": pa.array(state.tolist(), pa.list_(pa.float32())),
                "timestamp": pa.array(times, pa.float32()),
                "episode_index": [number] * len(times),
            }
        )
        for number, (times, action, state) in enumerate(episodes)
    ]
    (data := folder / "data" / "chunk-000").mkdir(parents=True)
    if version == "v3.0":
        pq.write_table(pa.concat_tables(tables), data / "file-000.parquet", row_group_size=333)
    else:
        for number, table in enumerate(tables):
            pq.write_table(table, data / f"episode_{number:06}.parquet")
    _, action, state = episodes[0]
    features = {
        "action": {"dtype": "float32", "shape": action.shape[1:], "names": actions},
        "observation.state": {
            "dtype": "float32",
            "shape": state.shape[1:],
            "names": states or actions,
        },
        "observation.images.top": {"dtype": "video", "shape": [480, 640, 3]},
    }
    info = {"codebase_version": version, "robot_type": robot, "fps": 50, "features": features}
    (folder / "meta").mkdir()
    (folder / "meta" / "info.json").write_text(json.dumps(info))
    return folder


def episode(run, convert=lambda angles: angles):
    return run.times, convert(run.commanded), convert(run.measured)


@pytest.mark.parametrize("version", ["v2.0", "v2.1", "v3.0"])
@pytest.mark.parametrize("units", UNITS)
def test_each_version_and_unit_gives_radians(tmp_path, motion, assert_same, version, units):
    runs = [motion(seed) for seed in range(12)]
    names = [f"{joint}.pos" for joint in runs[0].joints]
    write(tmp_path, [episode(run, UNITS[units]) for run in runs], names, version=version)
    trace = sl.load_trace(tmp_path)
    assert (trace.twin, list(trace.tracks)) == ("so101_pair", [str(n) for n in range(12)])
    for number in (11, 0, 5, 6):
        assert_same(trace.tracks[str(number)], runs[number], atol=1e-3)
    assert_same(pickle.loads(pickle.dumps(trace)).tracks["3"], runs[3], atol=1e-3)


@pytest.mark.parametrize(
    "layout",
    [
        lambda names: {"motors": names},
        lambda names: [names],
        lambda names: {name: index for index, name in reversed(list(enumerate(names)))},
        lambda names: [f"main_{name}" for name in names],
        lambda names: None,
    ],
)
def test_each_layout_of_names(tmp_path, motion, assert_same, layout):
    run, opening = motion(), np.linspace(0, 100, 200)[:, None]
    times, action, state = episode(run, lambda angles: np.hstack([np.degrees(angles), opening]))
    write(tmp_path, [(times, action, state)], layout([*run.joints, "gripper"]))
    (track,) = sl.load_trace(tmp_path).tracks.values()
    assert_same(track, run)
    assert track.grippers == {"gripper"}
    np.testing.assert_allclose(track.measured[:, -1:], opening / 100, atol=1e-6)


def test_channels_are_matched_by_name_and_the_rest_is_listed(tmp_path, motion, assert_same):
    run = motion(joints=6)
    actions = [f"Leader_{joint}.pos" for joint in run.joints]
    states = [f"{joint}.{what}" for what in ("vel", "pos") for joint in run.joints[::-1]]
    state = np.hstack([run.commanded * 7, run.measured[:, ::-1]])
    trace = sl.load_trace(
        write(tmp_path, [(run.times, run.commanded, state)], actions, states, robot="ur5")
    )
    assert_same(trace.tracks["0"], run)
    assert trace.twin == ""
    assert trace.left_out == {f"{joint}.vel": "a velocity" for joint in run.joints}


def test_units_that_do_not_show_are_asked_for(tmp_path, motion, assert_same):
    run, rng = motion(), np.random.default_rng(0)
    for angles in (run.commanded, run.measured):
        angles += rng.uniform(-TICK, TICK, angles.shape)
    folder = write(tmp_path / "smooth", [episode(run, UNITS["normalized"])], list(run.joints))
    with pytest.raises(sl.InputError, match=r"units are not known.*units="):
        sl.load_trace(folder)
    with pytest.raises(sl.InputError, match="calibration file"):
        sl.load_trace(folder, "normalized")
    ranges = {
        j: {"range_min": 0, "range_max": int(s)} for j, s in zip(run.joints, SPANS, strict=True)
    }
    (tmp_path / "follower.json").write_text(json.dumps(ranges))
    assert_same(sl.load_trace(folder, tmp_path / "follower.json").tracks["0"], run)


@pytest.mark.parametrize("seed", range(20))
def test_units_are_right_or_asked_for_whatever_the_size_of_the_motion(tmp_path, motion, seed):
    rng, run = np.random.default_rng(seed), motion(seed)
    size, units = rng.choice([0.03, 0.1, 0.5, 1]), rng.choice(list(UNITS))
    for angles in (run.commanded, run.measured):
        angles[:] = TICK * np.round(size * angles / TICK)
    write(tmp_path, [episode(run, UNITS[units])], list(run.joints), robot="other")
    try:
        track = sl.load_trace(tmp_path).tracks["0"]
    except sl.InputError as error:
        assert "units=" in str(error) and size < 0.5
    else:
        np.testing.assert_allclose(track.measured, run.measured, atol=2e-3)


def test_commands_that_are_no_positions_are_refused(tmp_path, motion):
    run = motion(joints=6)
    pose = ["x", "y", "z", "roll", "pitch", "yaw"]
    with pytest.raises(sl.InputError, match="end-effector poses"):
        sl.load_trace(write(tmp_path / "pose", [episode(run)], pose, list(run.joints)))
    deltas = run.times, run.commanded - run.measured, run.measured
    with pytest.raises(sl.InputError, match="deltas"):
        sl.load_trace(write(tmp_path / "deltas", [deltas], list(run.joints)))


def test_a_damaged_file_is_named_and_the_other_episodes_are_read(tmp_path, motion):
    runs = [motion(seed) for seed in range(3)]
    write(tmp_path, [episode(run) for run in runs], list(runs[0].joints), version="v2.1")
    _, cut, pointer = sorted(tmp_path.rglob("*.parquet"))
    cut.write_bytes(cut.read_bytes()[:500])
    pointer.write_text("version https://git-lfs.github.com/spec/v1\n")
    trace = sl.load_trace(tmp_path)
    assert list(trace.tracks) == ["0"]
    assert [why[:11] for why in trace.left_out.values()] == ["damaged or ", "a Git LFS p"]


def test_one_file_of_a_dataset_is_read_with_its_names(tmp_path, motion, assert_same):
    runs = [motion(seed) for seed in range(2)]
    write(tmp_path, [episode(run) for run in runs], list(runs[0].joints), version="v2.1")
    trace = sl.load_trace(next(tmp_path.rglob("episode_000001.parquet")))
    assert list(trace.tracks) == ["1"]
    assert_same(trace.tracks["1"], runs[1])


def test_the_last_numbered_motor_of_each_known_arm_is_its_gripper(tmp_path, motion):
    names = [f"arm{arm}_j{joint}" for arm in (1, 2) for joint in range(1, 7)]
    write(tmp_path, [episode(motion(joints=12), UNITS["ticks"])], names, robot="so101_bimanual")
    assert sl.load_trace(tmp_path).tracks["0"].grippers == {"arm1_j6", "arm2_j6"}


def test_a_parent_folder_leads_to_its_one_dataset(tmp_path, motion):
    run = motion()
    write(tmp_path / "me" / "first", [episode(run)], list(run.joints))
    assert len(sl.load_trace(tmp_path).tracks) == 1
    write(tmp_path / "me" / "second", [episode(run)], list(run.joints))
    with pytest.raises(sl.InputError, match="me/first, me/second"):
        sl.load_trace(tmp_path)


def test_it_needs_pyarrow_alone(tmp_path, motion):
    run = motion()
    write(tmp_path / "dataset", [episode(run)], list(run.joints))
    (tmp_path / "run.bag").touch()
    program = """
import sys
sys.modules.update(dict.fromkeys(["h5py", "mcap", "rosbags", "torch", "lerobot"]))
import spine_lab as sl
print(sl.load_trace(sys.argv[1] + "/dataset"))
sl.load_trace(sys.argv[1] + "/run.bag")
"""
    done = subprocess.run([sys.executable, "-c", program, tmp_path], capture_output=True, text=True)
    assert "1 episode of 5 joints" in done.stdout
    assert "needs mcap; run: pip install" in done.stderr
