"""Scores `recording check` on recordings of working rigs, with and without faults applied.

Usage: recording_check.py FOLDER, with one working rig's recording in each folder in it.
Each rig is scored with tolerances that are computed from the other rigs alone, and then with the
shipped ones.
"""

import json
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, cycle
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from process_cost import run_in_terminal

import spine_lab as sl
from spine_lab.debug.judge.verdict import Joint
from spine_lab.debug.verify.channels import Channel
from spine_lab.debug.verify.following import channel_fault
from spine_lab.debug.verify.monitor import SAMPLE_S
from spine_lab.debug.verify.window import Motion
from spine_lab.devices.context import Tolerances
from spine_lab.devices.device import GRIPPER
from spine_lab.sim.rig import load_rig
from spine_lab.study.recordings.trace import Trace, Track

MOVES_RAD = 0.2
"""A joint moves in an episode if its commands and its readings both range over this much."""
MARGIN = 2.0
"""A tolerance is this many times the worst that the other rigs show in any episode."""
FAULTS = [("stuck", None), ("mirrored", None), ("offset", 0.25), ("offset", -0.25), ("lag", 0.4)]

Given = dict[str, object]


def tolerances_from(rigs: list[Trace]) -> Given:
    """Set the offset, the peak error and the lag from what some working rigs do."""
    loose = {"arm": "hobby", "lag_s": 0.3}
    tables = [
        sl.check_recording(rig, arm=loose).table.query(
            "joint in @joints", local_dict={"joints": next(iter(rig.tracks.values())).arm_joints}
        )
        for rig in rigs
    ]
    seen = pd.concat(tables)
    is_loaded = [Joint(name, Tolerances()).is_loaded for name in seen.joint]
    offsets = seen.offset.abs()
    worst = {
        "joint_rad": offsets[~np.array(is_loaded)].max(),
        "loaded_rad": offsets[is_loaded].max(),
        "peak_rad": seen.peak.max(),
        "lag_s": seen.lag_s.max(),
    }
    return {"arm": "hobby", **{name: round(MARGIN * value, 3) for name, value in worst.items()}}


def episodes(rig: Trace) -> Iterator[tuple[Trace, list[str]]]:
    """Yield each episode as a recording of its own, with the arm joints that move in it."""
    for name, track in rig.tracks.items():
        settled = track.times > 1
        ranges = np.minimum(
            *(np.ptp(v[settled], axis=0) for v in (track.commanded, track.measured))
        )
        moving = [j for j in track.arm_joints if ranges[track.joints.index(j)] >= MOVES_RAD]
        yield replace(rig, tracks={name: track}), moving


def on_the_arm(recording: Trace, tolerances: Given | None) -> list[tuple[str, str]]:
    """Return the joint and kind of each fault that is not a gripper's."""
    grippers = next(iter(recording.tracks.values())).grippers
    faults = sl.check_recording(recording, arm=tolerances).faults
    return [(fault.joint, fault.kind) for fault in faults if fault.joint not in grippers]


def score(name: str, rig: Trace, tolerances: Given | None) -> Iterator[dict[str, object]]:
    """Apply each fault to each joint that moves, in each episode alone."""
    for episode, moving in episodes(rig):
        cases = [(kind, size, (joint,)) for kind, size in FAULTS for joint in moving]
        cases += [("swapped", None, pair) for pair in combinations(moving, 2)]
        for kind, size, joints in cases:
            faults = on_the_arm(sl.apply_fault(episode, kind, *joints, size=size), tolerances)
            named = {joint for joint, _ in faults}
            yield {
                "rig": name,
                "episode": next(iter(episode.tracks)),
                "fault": kind,
                "size": size,
                "joints": joints,
                "right joint": named == set(joints),
                "right kind": set(faults) == {(joint, kind) for joint in joints},
                "found": faults,
            }


def report(title: str, rigs: dict[str, Trace], tolerances: dict[str, Given | None]) -> None:
    """Print the false alarms, the share of faults whose joint alone is named, and each miss."""
    print(f"\n{title}")
    for name, rig in rigs.items():
        alone = sum(bool(on_the_arm(episode, tolerances[name])) for episode, _ in episodes(rig))
        whole = on_the_arm(rig, tolerances[name])
        print(
            f"{name}: faults as a whole: {whole}; episodes with one: {alone} of {len(rig.tracks)}"
        )
    cases = pd.DataFrame(
        row for name, rig in rigs.items() for row in score(name, rig, tolerances[name])
    )
    for by in ("rig", "fault"):
        counts = cases.groupby(by)[["right joint", "right kind"]].sum()
        print(counts.assign(cases=cases.groupby(by).size()))
    right = cases["right joint"]
    print(f"The right joint, and no other: {right.sum()} of {len(cases)} ({right.mean():.2%})")
    if not cases["right kind"].all():
        print(cases[~cases["right kind"]].drop(columns="right kind").to_string(index=False))


def live_faults(track: Track, stops: dict[str, tuple[float, float]], skip: int) -> dict[str, str]:
    """Replay an episode through a live cycle's gate, which samples ten times a second."""
    every = round(SAMPLE_S / np.median(np.diff(track.times)))
    times, found = track.times[skip % every :: every].tolist(), {}
    for name, commands, readings in zip(
        track.joints, track.commanded.T, track.measured.T, strict=True
    ):
        led, followed = (
            list(zip(times, values[skip % every :: every].tolist(), strict=True))
            for values in (commands, readings)
        )
        own = GRIPPER if name in track.grippers else name
        limits = stops.get(name, (-np.inf, np.inf))
        channel = Channel("follower", own, "leader", led, followed, led, True, True, limits, 1.0)
        motion = Motion(times[0], times[-1], times[-1])
        if fault := channel_fault(channel, motion, Tolerances().for_arm("hobby")):
            found[name] = fault
    return found


def report_live(rigs: dict[str, Trace]) -> None:
    """Print the episodes that the gate for hobby arms refuses, wherever its samples fall.

    A cycle has the stops from the calibration file. Here they are those of the rig's model.
    """
    print("\nThrough the live gate")
    for name, rig in rigs.items():
        arms = load_rig(rig.twin).scene.arms.values() if rig.twin else ()
        limits = [tuple(np.radians(joint.limits)) for arm in arms for joint in arm.load().joints]
        passed = {"arm joints": 0, "with grippers": 0}
        for episode, track in rig.tracks.items():
            stops = dict(zip(track.arm_joints, limits, strict=False))
            faults = {k: v for skip in range(5) for k, v in live_faults(track, stops, skip).items()}
            passed["arm joints"] += faults.keys() <= track.grippers
            passed["with grippers"] += not faults
            if faults:
                print(f"  {name}, {episode}: {faults}")
        print(f"{name}: of {len(rig.tracks)} episodes, these pass: {passed}")


def write_dataset(folder: Path, rig: Trace, count: int) -> int:
    """Repeat a rig's episodes as a LeRobot v3.0 dataset. Return its number of frames."""
    tracks = list(rig.tracks.values())
    feature = {"dtype": "float32", "shape": [len(tracks[0].joints)], "names": tracks[0].joints}
    info = {
        "codebase_version": "v3.0",
        "fps": round(1 / np.median(np.diff(tracks[0].times))),
        "robot_type": rig.robot,
        "features": {"action": feature, "observation.state": feature},
    }
    for part in ("meta", "data/chunk-000"):
        (folder / part).mkdir(parents=True)
    (folder / "meta/info.json").write_text(json.dumps(info))
    table = pa.concat_tables(
        pa.table(
            {
                "action": list(track.commanded.astype("f4")),
                "observation.state": list(track.measured.astype("f4")),
                "timestamp": track.times.astype("f4"),
                "episode_index": np.full(len(track.times), index),
            }
        )
        for index, track in zip(range(count), cycle(tracks))
    )
    pq.write_table(table, folder / "data/chunk-000/file-000.parquet")
    return len(table)


def cost(label: str, rig: Trace, count: int) -> None:
    """Print the time and the peak memory of the command, on so many episodes."""
    with tempfile.TemporaryDirectory() as folder:
        frames = write_dataset(Path(folder), rig, count)
        command = [sys.executable, "-m", "spine_lab", "recording", "check", folder, "--units=rad"]
        took = run_in_terminal(command, Path(folder))
    print(
        f"{count} episodes ({frames:,} frames), {label}: {took.cpu_s:.1f} s of CPU time,", end=" "
    )
    print(f"{took.memory_mb:.0f} MB")


def main(folder: Path) -> None:
    """Print all the figures."""
    traces = {path.name: sl.load_trace(path) for path in sorted(folder.iterdir()) if path.is_dir()}
    rigs = {name: replace(trace, tracks=dict(trace.tracks)) for name, trace in traces.items()}
    held_out: dict[str, Given | None] = {
        name: tolerances_from([rig for other, rig in rigs.items() if other != name])
        for name in rigs
    }
    print("Tolerances without each rig")
    print(pd.DataFrame(held_out).T)
    report("With those", rigs, held_out)
    report("With the shipped tolerances, which have seen every rig", rigs, dict.fromkeys(rigs))
    report_live(rigs)
    longest = max(rigs.values(), key=lambda rig: len(rig.tracks))
    print()
    for count in (50, 500, 2000):
        cost("sound", longest, count)
    cost("every joint late", sl.apply_fault(longest, "lag"), 500)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    pd.set_option("display.width", 250, "display.max_colwidth", 120)
    main(Path(sys.argv[1]))
