"""A teaching lab's notebook interface: checks, hints and bus captures."""

import os
from collections import Counter
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from spine_lab.engine import files
from spine_lab.engine.errors import InputError, choose
from spine_lab.engine.progress import working
from spine_lab.study.labs import LABS, exercises_of
from spine_lab.study.labs.course import STUDENT_FILE, StudentFile
from spine_lab.study.labs.exercise import Verdict
from spine_lab.study.labs.marking import GRADING
from spine_lab.study.labs.traffic import Packet, capture
from spine_lab.ui.mystery import Mystery
from spine_lab.ui.packets import PacketView
from spine_lab.ui.rendering import render_macro, styled


class Verdicts(list[Verdict]):
    """The results of checking some exercises."""

    @property
    def score(self) -> float:
        """The total points, out of one for each exercise."""
        return sum(verdict.score for verdict in self)

    def __repr__(self) -> str:
        lines = [repr(verdict) for verdict in self]
        if len(self) > 1:
            lines.append(f"{self.score:g} of {len(self)} points")
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        return styled(render_macro("labs.verdicts", self))


class Lab:
    """The exercises of one lab notebook, by its number.

    In a class, each student's test cases are generated from the seed in student.json.
    """

    def __init__(self, number: int) -> None:
        if number not in LABS:
            raise InputError(f"there is no lab {number!r}; choose from 1 to {len(LABS)}")
        self.number, self._folder, self._hinted = number, Path.cwd(), Counter[str]()
        self._exercises = {exercise.name: exercise for exercise in exercises_of(number)}
        path = self._folder / STUDENT_FILE
        self._own_seed = files.load_json(path, StudentFile).seed if path.exists() else None
        self.seed = self._own_seed or 0

    def __repr__(self) -> str:
        return f"<Lab {self.number}, with the exercises: {', '.join(self._exercises)}>"

    def check(self, name: str, answer: Any) -> Verdicts:
        """Test the answer to one exercise, and return feedback."""
        exercise = self._exercises[choose(name, self._exercises, "exercise")]
        with working(f"Checking {exercise.name}"):
            return Verdicts([] if os.environ.get(GRADING) else [exercise.mark(answer, self.seed)])

    def check_all(self, answers: Mapping[str, Any]) -> Verdicts:
        """Test the answers to every exercise, given the notebook's `globals()`."""
        return Verdicts(v for name in self._exercises for v in self.check(name, answers.get(name)))

    def hint(self, name: str) -> None:
        """Print an exercise's hints: one more at each call."""
        name = choose(name, self._exercises, "exercise")
        self._hinted[name] += 1
        hints = self._exercises[name].hints
        for number, hint in enumerate(hints[: self._hinted[name]], 1):
            print(f"Hint {number} of {len(hints)}: {hint}")

    def capture(self, bus: str, bursts: int = 1) -> list[Packet]:
        """Return the packets of some bursts of traffic on `can`, `servo` or `tcp`."""
        return [packet for packets, _ in capture(bus, bursts, self.seed) for packet in packets]

    def watch(self, bus: str, decode: Callable[[list[Packet]], Any] | None = None) -> PacketView:
        """Return a live view of a bus, and of what `decode` returns for each burst's packets."""
        return PacketView(bus, self.seed, decode)

    def mystery(self, number: int) -> Mystery:
        """Return a rig with a hidden fault. It is kept in a folder beside the notebook."""
        return Mystery(number, self._own_seed, self._folder)
