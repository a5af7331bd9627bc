"""Finds each joint's servo from clips, by regularised least squares on rollouts.

The joints hardly affect each other's errors. So one rollout changes a number in every joint at
once, and each joint takes its own Levenberg-Marquardt steps.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import lsq_linear

from spine_lab.sim.physics.actuator import Servo, ServoNumber
from spine_lab.sim.physics.engine import Array
from spine_lab.study.fitting.clips import Clip
from spine_lab.study.fitting.replay import Replayer, Servos
from spine_lab.study.fitting.unknowns import UNKNOWNS, Unknown, coordinates, servo_at

ITERATIONS = 14
SAMPLE_S = 1.0
"""Against the prior, this long weighs as one sample, or as more if the errors are noise."""
LEAST_SAMPLES = 20
LEAST_ERROR = 0.0001
"""In radians. No fit counts as better than this."""
OUTLIER = 3.0
"""Errors beyond this many times a joint's RMS, as in a collision, count less than squared."""
BEYOND_A_LIMIT = 0.12
"""In radians. Sag and friction do not leave a joint so far short."""
DELAYS_S = np.arange(0, 1.5, 0.005)

_PRIOR_SD, _STEPS, _LEAST = np.array([(u.prior_sd, u.step, u.least) for u in UNKNOWNS]).T
_DAMPINGS = np.array([0.01, 1, 100])
"""Each step tries these multiples of the damping that last did best."""


@dataclass(frozen=True)
class Estimate:
    """One joint's servo, with the covariance of its coordinates."""

    servo: Servo
    covariance: Array

    def sd(self, name: ServoNumber) -> float:
        """Return the standard deviation of a number, in its own unit."""
        place = coordinates(self.servo)
        moved = [getattr(servo_at(p, self.servo), name) for p in place + np.diag(_STEPS)]
        slopes = (np.array(moved) - getattr(self.servo, name)) / _STEPS
        return float(np.sqrt(slopes @ self.covariance @ slopes))

    def verdict(self, unknown: Unknown) -> str:
        """Say whether the recording makes a number three times surer than the prior did."""
        shares = np.sqrt(np.diag(self.covariance)) / _PRIOR_SD
        sure = {each.name for each, share in zip(UNKNOWNS, shares, strict=True) if share < 1 / 3}
        if unknown.name not in sure:
            return "no"
        return "over stiffness" if unknown.is_ratio and "stiffness" not in sure else "yes"


def delay_errors(clips: Sequence[Clip]) -> Array:
    """Return, by each of DELAYS_S and by joint, the mean square error of the delayed commands."""
    measured = np.concatenate([clip.measured for clip in clips])
    delayed = (np.concatenate([clip.delayed(delay) for clip in clips]) for delay in DELAYS_S)
    return np.array([np.nanmean((each - measured) ** 2, axis=0) for each in delayed])


def with_position_limits(servos: Servos, clips: Sequence[Clip]) -> list[Servo]:
    """Limit each servo where its joint stood at its extreme while the command stayed beyond."""
    measured = np.concatenate([clip.measured for clip in clips])
    now, before = (np.concatenate([clip.delayed(delay) for clip in clips]) for delay in (0, 0.3))
    limited = list(servos)
    ends: tuple[tuple[ServoNumber, int], ...] = ("min_position", -1), ("max_position", 1)
    for name, sign in ends:
        extremes = np.nanmax(sign * measured, axis=0)
        is_beyond = np.minimum(sign * now, sign * before) > extremes + BEYOND_A_LIMIT
        is_stopped = is_beyond & (sign * measured > extremes - 0.03)
        for joint in np.flatnonzero(is_stopped.sum(axis=0) >= 3):
            stop = float(np.median(measured[is_stopped[:, joint], joint]))
            limited[joint] = replace(limited[joint], **{name: stop})
    return limited


def identify(
    replayer: Replayer,
    clips: Sequence[Clip],
    prior: Servos,
    fixed: Collection[ServoNumber] = (),
    on_step: Callable[[], object] = lambda: None,
) -> list[Estimate]:
    """Return the most probable servo of each joint, given clips and the servos expected before."""
    measured = np.concatenate([clip.measured for clip in clips])
    samples = max(sum(clip.seconds for clip in clips) / SAMPLE_S, LEAST_SAMPLES)

    def errors_at(variants: Array) -> Array:
        """Take places by variant, joint and unknown. Return errors by joint, variant and time."""
        servos = [list(map(servo_at, places, prior)) for places in variants]
        return np.moveaxis(np.nan_to_num(replayer.roll_out(servos, clips) - measured), 2, 0)

    lags_s = DELAYS_S[delay_errors(clips).argmin(axis=0)]
    joints = [_Joint(coordinates(guess), samples) for guess in map(_guess, prior, lags_s)]
    # The limits bite only now and then, and freed too soon they stand in for the lag.
    for held in ({*fixed, "max_speed", "max_torque"}, fixed):
        free = [index for index, unknown in enumerate(UNKNOWNS) if unknown.name not in held]
        steps = np.vstack([np.zeros(len(UNKNOWNS)), np.diag(_STEPS)[free]])
        for _ in range(ITERATIONS // 2):
            around = errors_at(np.array([joint.place for joint in joints]) + steps[:, None])
            trials = [j.propose(errors, free) for j, errors in zip(joints, around, strict=True)]
            gains = list(
                map(_Joint.take_best, joints, trials, errors_at(np.swapaxes(trials, 0, 1)))
            )
            on_step()
            if max(gains) < 0.5:
                break
    return [
        Estimate(servo_at(joint.place, servo), joint.covariance)
        for joint, servo in zip(joints, prior, strict=True)
    ]


def _guess(servo: Servo, lag_s: float) -> Servo:
    """Take half of any lag beyond the servo's own for delay, and half for a lower stiffness."""
    trailing_s = servo.damping / servo.stiffness
    more_s = max(lag_s - servo.delay_s - trailing_s, 0) / 2
    stiffness = servo.damping / (trailing_s + more_s)
    return replace(servo, delay_s=servo.delay_s + more_s, stiffness=stiffness)


def _independent_samples(errors: Array) -> float:
    """Return the effective sample size, from the autocorrelation up to its first zero."""
    products = np.fft.irfft(abs(np.fft.rfft(errors, 2 * len(errors))) ** 2)[: len(errors)]
    alike = products[: np.argmax(np.append(products, 0) <= 0)]
    return len(errors) / max(2 * float(alike.sum()) / (products[0] or 1) - 1, 1)


class _Joint:
    """One joint's search. Its cost is the negative log posterior, with the noise's size unknown."""

    def __init__(self, prior: Array, samples: float) -> None:
        self.place, self.covariance = prior, np.diag(_PRIOR_SD**2)
        self._prior, self._least_samples, self._damping = prior, samples, 1e-3
        self._cost = self._scale = self._samples = np.inf

    def propose(self, errors: Array, free: list[int]) -> Array:
        """Take the errors here and a step along each free unknown. Return places to try."""
        here, sd = errors[0], _PRIOR_SD[free]
        self._scale = OUTLIER * np.sqrt(np.mean(here**2) + LEAST_ERROR**2)
        independent = _independent_samples(here)
        self._samples = max(independent, self._least_samples)
        self._cost = self._cost_of(self.place, here)
        weights = (1 + (here / self._scale) ** 2) ** -0.25
        weights *= np.sqrt(self._samples / len(here) / self._variance(here))
        slopes = ((errors[1:] - here) * weights).T * sd / _STEPS[free]
        rows = np.vstack([slopes, np.eye(len(free))])
        wanted = -np.concatenate([weights * here, (self.place - self._prior)[free] / sd])
        information = slopes.T @ slopes * independent / self._samples
        covariance = np.linalg.inv(information + np.eye(len(free)))
        self.covariance[np.ix_(free, free)] = covariance * np.outer(sd, sd)
        bounds = np.maximum((_LEAST - self.place)[free] / sd, -2), 2
        trials = np.tile(self.place, (len(_DAMPINGS), 1))
        for trial, damping in zip(trials, self._damping * _DAMPINGS, strict=True):
            damped = np.vstack([rows, np.diag(np.sqrt(damping * (rows**2).sum(axis=0)))])
            step = lsq_linear(damped, np.pad(wanted, (0, len(free))), bounds, "bvls").x
            trial[free] = np.maximum(trial[free] + step * sd, _LEAST[free])
        return trials

    def take_best(self, trials: Array, errors: Array) -> float:
        """Move to the best of some places if it is better, and return by how much."""
        costs = list(map(self._cost_of, trials, errors))
        if min(costs) < self._cost:
            self.place = trials[np.argmin(costs)]
            self._damping = np.clip(self._damping * _DAMPINGS[np.argmin(costs)], 1e-4, 1)
        else:
            self._damping = 1
        return self._cost - min(costs)

    def _variance(self, errors: Array) -> float:
        softened = 2 * self._scale**2 * (np.sqrt(1 + (errors / self._scale) ** 2) - 1)
        return float(softened.mean()) + LEAST_ERROR**2

    def _cost_of(self, place: Array, errors: Array) -> float:
        surprise = np.sum(((place - self._prior) / _PRIOR_SD) ** 2)
        return float(self._samples * np.log(self._variance(errors)) + surprise) / 2
