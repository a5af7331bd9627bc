"""An operator who makes mistakes."""

import random
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from spine_lab.adapters import Operator, Reply, Step
from spine_lab.adapters.connection import Connection
from spine_lab.assembly.twin import Twin
from spine_lab.sim.operator_actions import verbs_for
from spine_lab.sim.rig import load_rig


class Novice:
    """The operator of a twin, who gets a share of the steps and questions wrong.

    Half of the time the step is left undone. Otherwise another is done, which may do harm: the
    same on another part, or another on the same part. The reply is `done` all the same.
    """

    def __init__(self, twin: Twin, error_rate: float, seed: int) -> None:
        self.folder, self._twin, self._error_rate = twin.folder, twin, error_rate
        self._rng = random.Random(f"novice/{seed}")
        rig = load_rig(twin.state.rig)
        self._steps = [Step(verb, part) for part in rig.parts for verb in verbs_for(rig, part)]
        self._expert: Operator

    @contextmanager
    def connect(self) -> Iterator[Connection]:
        """Open the twin, with the novice in place of its own operator."""
        with self._twin.connect() as rig:
            self._expert = rig.operator
            yield Connection(rig.host, self)

    def perform(self, step: Step) -> Reply | None:
        """Do one step, or answer one question, perhaps wrongly."""
        rng = self._rng
        if rng.random() >= self._error_rate:
            return self._expert.perform(step)
        if step.answers:
            right = self._expert.perform(step) or Reply(False)
            return Reply(True, rng.choice([a for a in step.answers if a != right.answer] or [""]))
        if rng.random() < 0.5:
            near = [s for s in self._steps if (s.verb == step.verb) != (s.part == step.part)]
            self._expert.perform(rng.choice(near))
        return Reply(True)

    def __getattr__(self, method: str) -> Any:
        return getattr(self._expert, method)
