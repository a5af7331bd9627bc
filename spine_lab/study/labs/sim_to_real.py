"""Lab 7: identify a servo from a recording, and measure what a fault costs a task."""

import math
import tempfile
from contextlib import closing
from random import Random
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import least_squares
from scipy.stats import beta

from spine_lab.assembly.twin import Twin
from spine_lab.study.fitting.tuning import Tuning
from spine_lab.study.labs.exercise import (
    NUMBER,
    NUMBERS,
    NotYet,
    Returns,
    ask,
    exercise,
    expect,
    list_of,
)
from spine_lab.study.recordings.recording import record_trace
from spine_lab.study.recordings.trace import Array
from spine_lab.study.tasks.environment import PickAndPlaceEnv
from spine_lab.study.tasks.episodes import run_episode
from spine_lab.study.tasks.scripted import ScriptedPolicy

RIG = "so101_pair"

SLACK = 1.3
"""How many times the error of a least-squares fit a student's fit may have."""


class Recording(NamedTuple):
    """One joint's commands and readings in radians, at times in seconds."""

    times: Array
    commanded: Array
    measured: Array


def worn_servo(seed: int, seconds: float = 12) -> Recording:
    """Record the base joint of a simulated SO-101, which the seed makes late, soft and loose."""
    rng = Random(seed)
    wear = Tuning(rng.uniform(0.02, 0.15), rng.uniform(0.5, 1), rng.uniform(0.01, 0.04))
    with tempfile.TemporaryDirectory(prefix="spine-lab-") as folder:
        wear.apply(twin := Twin(RIG, seed=seed, folder=folder))
        (track,) = record_trace(twin, seconds).tracks.values()
    return Recording(track.times, track.commanded[:, 0], track.measured[:, 0])


def _predict(
    times: Array, commanded: Array, delay_s: float, lag_s: float, backlash: float
) -> Array:
    delayed = np.interp(times - delay_s, times, commanded)
    setpoint, angles = commanded[0], [commanded[0]]
    for command, step_s in zip(delayed[1:], np.diff(times), strict=True):
        setpoint = min(max(setpoint, command - backlash), command + backlash)
        angles.append(setpoint + (angles[-1] - setpoint) * math.exp(-step_s / lag_s))
    return np.array(angles)


def _errors(numbers: Any, recording: Recording) -> Array:
    return _predict(recording.times, recording.commanded, *numbers) - recording.measured


def _swings(rng: Random) -> tuple[Array, Array]:
    """Return uneven times, and commands that swing about an angle other than zero."""
    times = np.cumsum([rng.uniform(0.02, 0.04) for _ in range(300)])
    waves = (np.sin(rng.uniform(1, 5) * times) for _ in range(3))
    return times, rng.uniform(0.5, 1) + 0.2 * np.sum(list(waves), axis=0)


@exercise(
    "np.interp(times - delay_s, times, commanded) is the command as it was delay_s earlier.",
    "The samples are not evenly spaced, so a shift by a number of samples will not do.",
    "Try each millisecond from 0 to 0.5 s, and keep the one with the least squared error.",
)
def best_delay(answer: Any, rng: Random) -> None:
    for _ in range(4):
        (times, commanded), delay_s = _swings(rng), rng.uniform(0.03, 0.45)
        noise = [rng.gauss(0, 0.003) for _ in times]
        measured = np.interp(times - delay_s, times, commanded) + noise
        case = "a joint that only repeats its commands late"
        got = ask(answer, times, commanded, measured, case=case, returns=NUMBER)
        expect(got, delay_s, case, within=0.004)


@exercise(
    "Begin with the setpoint and the angle both at commanded[0].",
    "np.clip(setpoint, command - backlash, command + backlash) moves it only when it is pushed.",
    "Update the setpoint first, then the angle, with the time since the sample before.",
)
def simulate(answer: Any, rng: Random) -> None:
    times, commanded = _swings(rng)
    for numbers in ((0, 0.2, 0), (0.15, 0.05, 0), (0.07, 0.1, round(rng.uniform(0.03, 0.1), 2))):
        case = "delay_s={}, lag_s={} and backlash={}".format(*numbers)
        got = ask(answer, times.copy(), commanded.copy(), *numbers, case=case, returns=NUMBERS)
        expect(got, _predict(times, commanded, *numbers), case, within=0.002)


@exercise(
    "scipy.optimize.least_squares wants a function from the three numbers to the errors.",
    "Give it bounds: none is negative, and lag_s must stay above zero.",
    "Start near what is likely, such as 0.1 s, 0.1 s and 0.02 rad.",
)
def identify(answer: Any, rng: Random) -> None:
    for _ in range(2):
        seen, unseen = worn_servo(seed := rng.randrange(10**6)), worn_servo(seed, 7)
        case = f"worn_servo({seed})"
        numbers = ask(answer, *map(np.copy, seen), case=case, returns=NUMBERS)
        if len(numbers) != 3 or min(numbers) < 0 or not numbers[1] > 0:
            raise NotYet(f"for {case} it gives {numbers}, not three positive numbers")
        best = least_squares(_errors, [0.1, 0.1, 0.02], bounds=(1e-3, 1), args=[seen]).x
        own, least = (1000 * np.sqrt(np.mean(_errors(n, unseen) ** 2)) for n in (numbers, best))
        if not own <= SLACK * least:
            raise NotYet(
                f"on another motion of {case} its model is {own:.1f} mrad off, "
                f"where {least:.1f} can be reached"
            )


@exercise(
    "env.reset(seed=seed, options={'faults': [('backlash', None, severity)]}) begins an episode.",
    "The policy remembers how far it has got. Call policy.reset() before each episode.",
    "An episode is over when it is terminated or truncated. Only the first is a success.",
)
def successes(answer: Any, rng: Random) -> None:
    outcomes = Returns("a list with True or False for each seed", list_of(bool))
    with closing(PickAndPlaceEnv(RIG)) as env:
        policy = ScriptedPolicy(RIG)
        for severity, count in ((0.2, 2), (1.0, 1), (0.8, 4)):
            seeds = rng.sample(range(1000), count)
            case = f"severity {severity} and the seeds {seeds}"
            got = ask(answer, env, policy, severity, list(seeds), case=case, returns=outcomes)
            options = {"faults": [("backlash", None, severity)]}
            expect(got, [run_episode(env, policy, s, options)["is_success"] for s in seeds], case)


@exercise(
    "scipy.stats.binomtest(successes, trials).proportion_ci().low is the exact lower end.",
    "Go through the severities in rising order, and stop at the first that falls short.",
)
def tolerable(answer: Any, rng: Random) -> None:
    for count in (5, 20, 20, 60, 60, 200):
        severities = rng.sample([0, 0.25, 0.5, 0.75, 1], 5)
        wins = {s: count - rng.randint(0, int(s * count / 3)) for s in severities}
        short = [s for s, won in wins.items() if beta.ppf(0.025, won, count - won + 1) < 0.7]
        wanted = max((s for s in wins if s < min(short, default=math.inf)), default=None)
        outcomes = {
            s: rng.sample([True, False], count, counts=[w, count - w]) for s, w in wins.items()
        }
        case = f"these successes in {count} episodes, {wins}, and needed=0.7"
        expect(ask(answer, outcomes, 0.7, case=case, returns=None), wanted, case)


EXERCISES = [best_delay, simulate, identify, successes, tolerable]
