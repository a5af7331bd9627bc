"""Compares twins with recordings of physical SO-101 and Koch arms.

Usage: fit_recordings.py RECORDINGS MJCF. RECORDINGS has the folders that SO101 and KOCH name, and
MJCF is so101_new_calib.xml of TheRobotStudio/SO-ARM100. It prints RMS errors in milliradians, and
the `servo` numbers of sim/models.

Every episode is scored once, by a fit of the other episodes. A rig is scored with defaults that
were taken from the other rigs alone, and its fits start from those.
"""

import sys
import time
from dataclasses import replace
from pathlib import Path

import mujoco
import numpy as np
import pandas as pd

import spine_lab as sl
from spine_lab.sim.physics.actuator import Servo
from spine_lab.sim.physics.engine import ENGINES, Array
from spine_lab.sim.rig import load_rig
from spine_lab.study.fitting import identification
from spine_lab.study.fitting.clips import Clip, recorded_arms, shortened
from spine_lab.study.fitting.replay import Replayer, Servos
from spine_lab.study.recordings.trace import interpolated

SO101, KOCH = ("record-test", "so101-robothon", "so101-sage"), "koch-screwdriver"
FOLDS, SECONDS_PER_RIG = 3, 50
SHIPPED_NUMBERS = ("stiffness", "damping", "friction", "armature", "delay_s", "backlash")


def episodes(folder: Path, rig: str) -> list[Clip]:
    """Return a recording's episodes."""
    (arm,) = recorded_arms(sl.load_trace(folder), load_rig(rig)).values()
    return arm.training + arm.unseen


def bench_servos(replayer: Replayer) -> list[Servo]:
    """Return the Open Duck Mini project's figures for an STS3215, scaled by torque."""
    numbers = np.array([17.8, 0.6, 0.052, 0.028]) / 3
    return [
        Servo(servo.max_torque, *(numbers * servo.max_torque), max_speed=servo.max_speed)
        for servo in replayer.shipped
    ]


def within_stops(clips: list[Clip], servos: Servos) -> list[Clip]:
    """Return clips whose commands stay within some servos' position limits."""
    low, high = np.transpose([(servo.min_position, servo.max_position) for servo in servos])
    return [replace(clip, commanded=clip.commanded.clip(low, high)) for clip in clips]


def defaults(replayer: Replayer, rigs: list[list[Clip]]) -> list[Servo]:
    """Fit some rigs at once, leaving out what belongs to one rig's calibration."""
    start, pooled = bench_servos(replayer), []
    for clips in rigs:
        stops = identification.with_position_limits(start, clips)
        pooled += within_stops(shortened(clips, SECONDS_PER_RIG), stops)
    fixed = ("offset", "max_speed", "max_torque")
    return [each.servo for each in identification.identify(replayer, pooled, start, fixed)]


def vendors_angles(model: mujoco.MjModel, clip: Clip) -> Array:
    """Replay a clip on the vendor's model, as it is."""
    data, angles = mujoco.MjData(model), []
    ticks = np.arange(clip.times[0], clip.times[-1], model.opt.timestep)
    data.qpos[:5] = clip.measured[0]
    for command in clip.commands_at(ticks):
        data.ctrl[:5] = command
        mujoco.mj_step(model, data)
        angles.append(data.qpos[:5].copy())
    return interpolated(clip.times, ticks + model.opt.timestep, np.array(angles))


def score(
    replayer: Replayer, clips: list[Clip], start: Servos, vendors: mujoco.MjModel | None
) -> dict[str, float]:
    """Return each model's RMS error over all the episodes of a rig."""
    errors: dict[str, list[Array]] = {}
    for fold in range(FOLDS):
        training = [clip for index, clip in enumerate(clips) if index % FOLDS != fold]
        prior = identification.with_position_limits(start, training)
        training = shortened(training)
        fitted = [each.servo for each in identification.identify(replayer, training, prior)]
        delays = identification.delay_errors(within_stops(training, prior)).mean(axis=1)
        delay_s = identification.DELAYS_S[delays.argmin()]
        for clip in clips[fold::FOLDS]:
            angles = {
                "delayed commands": clip.delayed(delay_s),
                "delayed, within the stops": within_stops([clip], prior)[0].delayed(delay_s),
            }
            if vendors:
                angles["vendor's model"] = vendors_angles(vendors, clip)
            for physics in ENGINES:
                angles[f"defaults, {physics}"] = replayer.replay(start, clip, physics)
                angles[f"fitted, {physics}"] = replayer.replay(fitted, clip, physics)
            for name, each in angles.items():
                errors.setdefault(name, []).append(each - clip.measured)
    return {name: 1000 * np.sqrt(np.mean(np.concatenate(e) ** 2)) for name, e in errors.items()}


def print_servos(name: str, servos: Servos) -> None:
    """Print a line for each joint of a file in sim/models."""
    print(name)
    for servo in servos:
        numbers = (f"{key}: {round(getattr(servo, key), 4):.3g}" for key in SHIPPED_NUMBERS)
        print(f"    servo: {{{', '.join(numbers)}}}")


def main(folder: Path, mjcf: str) -> None:
    """Print the defaults, the errors, and the time that a fit takes."""
    so101, koch = (Replayer(load_rig(rig).scene, "main") for rig in ("so101_pair", "koch"))
    rigs = {name: episodes(folder / name, "so101_pair") for name in SO101}
    print_servos("so101", defaults(so101, list(rigs.values())))
    print_servos("koch", defaults(koch, [episodes(folder / KOCH, "koch")]))
    vendors, rows = mujoco.MjModel.from_xml_path(mjcf), {}
    for name, clips in rigs.items():
        start = defaults(so101, [other for other in rigs.values() if other is not clips])
        rows[name] = score(so101, clips, start, vendors)
    table = pd.DataFrame(rows).assign(mean=lambda table: table.mean(axis=1))
    table[KOCH] = pd.Series(score(koch, episodes(folder / KOCH, "koch"), bench_servos(koch), None))
    print(table.round(1).to_string())
    for name in (*SO101, KOCH):
        began, trace = time.perf_counter(), sl.load_trace(folder / name)
        summary, seconds = sl.fit(trace).summary, sum(t.times[-1] for t in trace.tracks.values())
        print(f"{summary} Its {seconds:.0f} s took {time.perf_counter() - began:.1f} s.")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
