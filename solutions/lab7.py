"""Lab 7: sim to real."""

import numpy as np
from scipy import optimize, stats


def best_delay(times, commanded, measured):
    def error(delay_s):
        return np.sum((np.interp(times - delay_s, times, commanded) - measured) ** 2)

    return min(np.arange(0, 0.5, 0.001), key=error)


def simulate(times, commanded, delay_s, lag_s, backlash):
    late = np.interp(times - delay_s, times, commanded)
    angles = np.full(len(times), setpoint := commanded[0])
    for now in range(1, len(times)):
        setpoint = np.clip(setpoint, late[now] - backlash, late[now] + backlash)
        share = 1 - np.exp((times[now - 1] - times[now]) / lag_s)
        angles[now] = angles[now - 1] + share * (setpoint - angles[now - 1])
    return angles


def identify(times, commanded, measured):
    def errors(numbers):
        return simulate(times, commanded, *numbers) - measured

    return optimize.least_squares(errors, [0.1, 0.1, 0.02], bounds=(0.001, 1)).x


def successes(env, policy, severity, seeds):
    outcomes = []
    for seed in seeds:
        observation, _ = env.reset(seed=seed, options={"faults": [("backlash", None, severity)]})
        policy.reset()
        terminated = truncated = False
        while not (terminated or truncated):
            observation, _, terminated, truncated, _ = env.step(policy(observation))
        outcomes.append(terminated)
    return outcomes


def tolerable(outcomes, needed):
    greatest = None
    for severity, episodes in sorted(outcomes.items()):
        if stats.binomtest(sum(episodes), len(episodes)).proportion_ci().low < needed:
            break
        greatest = severity
    return greatest
