"""Runs a policy's episodes. This is all that a study's worker needs to import."""

import copy
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any, Literal

from spine_lab.engine.errors import SpineError
from spine_lab.study.tasks.environment import Observation, PickAndPlaceEnv

Policy = Callable[[Observation], Any]
"""Returns an action. If it has a method `reset`, that is called before each episode."""


def run_episode(
    env: PickAndPlaceEnv, policy: Policy, seed: int, options: dict[str, Any] | None = None
) -> dict[str, Any]:
    """Run a policy until it succeeds or its time is up, and return the last `info`."""
    observation, info = env.reset(seed=seed, options=options)
    if hasattr(policy, "reset"):
        policy.reset()
    terminated = truncated = False
    while not (terminated or truncated):
        observation, _, terminated, truncated, info = env.step(policy(observation))
    return info


@dataclass(frozen=True)
class Episodes:
    """A job: some seeds, at one severity on one twin."""

    number: int
    labels: dict[str, Any]
    options: dict[str, Any]
    policy: Policy
    seeds: Sequence[int]

    def run_to_row(self) -> tuple[int, list[dict[str, Any]]]:
        """Return its number, and a row for each episode."""
        policy, rows = copy.deepcopy(self.policy), []
        with closing(PickAndPlaceEnv(**self.options)) as env:
            for seed in self.seeds:
                info = run_episode(env, policy, seed)
                row = {"seed": seed, "success": info["is_success"], "time_s": info["time_s"]}
                rows.append(self.labels | row | {"errors": info["errors"]})
        return self.number, rows

    def row(self, status: Literal["failed"], error: str) -> tuple[int, list[dict[str, Any]]]:
        """End the study, since an error is not a failure at the task."""
        where = ", ".join(f"{name} {value}" for name, value in self.labels.items())
        raise SpineError(f"an episode could not be run ({where}): {error}")
