"""Gathers the judgements of many episodes into a few verdicts, and finds changes between them."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from spine_lab.debug.judge.episode import Judgement
from spine_lab.debug.judge.joints import at_its_limit
from spine_lab.debug.judge.series import Array, known_median, runs
from spine_lab.debug.judge.tracking import AT_A_STOP, Tracking
from spine_lab.debug.judge.verdict import ALL, Joint, Verdict

CHANGED_SHARE, CHANGED_LAG_S = 0.6, 0.1
"""A change is a step in a joint's offset by this share of its tolerance, or in the arm's lag."""
_STILL = ("stuck", "offset", "strays", "blocked")
"""What a joint that stands at its limit for a whole episode is taken for."""


class Measures(NamedTuple):
    """All that is kept of one joint in one episode. `peak` is the largest error away from stops."""

    lag_s: float = np.nan
    offset: float = np.nan
    peak: float = np.nan
    travel: float = np.nan


class Tally:
    """Takes one episode's judgement at a time, and keeps none of its samples.

    Attributes:
        episodes: The names of those that could be judged.
        joints: By name.
        measures: By joint, then by the episode's place in `episodes`.
    """

    def __init__(self) -> None:
        self.episodes: list[str] = []
        self.joints: dict[str, Joint] = {}
        self.measures: dict[str, dict[int, Measures]] = defaultdict(dict)
        self._worst: dict[tuple[str, str, bool], tuple[Verdict, int]] = {}
        self._seen_in: dict[tuple[str, str, bool], list[int]] = defaultdict(list)
        self._reach: dict[str, tuple[float, float]] = {}
        self._parked: list[tuple[int, Verdict, float, float]] = []

    def add(self, episode: str, judgement: Judgement) -> None:
        """Count an episode."""
        index, faults = len(self.episodes), {v.joint: v for v in judgement.verdicts if v.is_fault}
        self.episodes.append(episode)
        waiting = []
        for tracking in judgement.trackings:
            name = tracking.joint.name
            self.joints[name] = tracking.joint
            peak = float(abs(tracking.errors[tracking.free]).max())
            self.measures[name][index] = Measures(
                tracking.lag_s, tracking.offset, peak, tracking.commanded_travel
            )
            readings = tracking.readings[tracking.known]
            if name not in faults and tracking.is_exercised:
                low, high = self._reach.get(name, (np.inf, -np.inf))
                self._reach[name] = min(low, readings.min()), max(high, readings.max())
            elif (
                name in faults and faults[name].kind in _STILL and (past := _parked_short(tracking))
            ):
                self._parked.append((index, faults[name], float(readings.mean()), past))
                waiting.append(faults[name])
        for verdict in judgement.verdicts:
            if verdict not in waiting:
                self._count(verdict, index)

    def verdicts(self, are_in_order: bool = True) -> list[tuple[Verdict, str]]:
        """Return one verdict for each joint and kind, with the episode in which it is worst.

        With `are_in_order` false the episodes are arms of one rig, and are not compared.
        """
        while self._parked:
            index, verdict, at, past = self._parked.pop()
            low, high = self._reach.get(verdict.joint, (-np.inf, np.inf))
            if at < low + AT_A_STOP if past > 0 else at > high - AT_A_STOP:
                verdict = at_its_limit(self.joints[verdict.joint], at, past)
            self._count(verdict, index)
        found = []
        for key, (verdict, index) in self._worst.items():
            where = self._where(sorted(self._seen_in[key]), index, verdict.size > 0, are_in_order)
            verdict = verdict._replace(evidence=verdict.evidence + where)
            found.append((verdict, self.episodes[index]))
        found += self._changes() if are_in_order else ()
        found += [(verdict, self.episodes[0]) for verdict in self._idle()]
        order = [ALL, *self.joints]
        return sorted(found, key=lambda f: order.index(f[0].joint) if f[0].joint in order else 0)

    def table(self, joint: str) -> Array:
        """Return a joint's `Measures`, with a row for each episode."""
        own = self.measures[joint]
        return np.array([own.get(index, Measures()) for index in range(len(self.episodes))])

    def faults_in(self, episode: str, joint: str) -> list[str]:
        """Return the kinds of fault that a joint has in one episode."""
        return [
            kind
            for (name, kind, is_fault), indices in self._seen_in.items()
            if is_fault and name == joint and any(self.episodes[i] == episode for i in indices)
        ]

    def _count(self, verdict: Verdict, index: int) -> None:
        key = verdict.joint, verdict.kind, verdict.is_fault
        self._seen_in[key].append(index)
        if key not in self._worst or verdict.size > self._worst[key][0].size:
            self._worst[key] = verdict, index

    def _where(self, indices: list[int], worst: int, has_size: bool, are_in_order: bool) -> str:
        names, count = self.episodes, len(indices)
        if len(names) == 1:
            return ""
        if not are_in_order:
            return f" ({', '.join(names[index] for index in indices)})"
        if count == 1:
            return f" (in episode {names[worst]})"
        most = f"; most in {names[worst]}" if has_size else ""
        if count == len(names):
            return f" (in all {count} episodes{most})"
        spans = [
            names[first] if first + 1 == after else f"{names[first]} to {names[after - 1]}"
            for first, after in runs(np.isin(np.arange(len(names)), indices))
        ]
        listed = ", ".join(spans[:4]) + (", ..." if len(spans) > 4 else "")
        return f" (in {count} of {len(names)} episodes: {listed}{most})"

    def _idle(self) -> Iterator[Verdict]:
        """A joint that was never told to move has shown nothing, and neither has such an arm."""
        named = {joint for joint, _, is_fault in self._worst if is_fault}
        idle = [
            joint
            for name, joint in self.joints.items()
            if max(each.travel for each in self.measures[name].values())
            < joint.tolerances.exercised
        ]
        if all(joint in idle for joint in self.joints.values() if not joint.is_gripper):
            yield Verdict(ALL, "idle", "was hardly told to move, so nothing shows that it follows")
            return
        for joint in (joint for joint in idle if joint.name not in named):
            least = joint.amount(joint.tolerances.exercised)
            yield joint.note("idle", f"was never told to move by {least}, so it is not tested")

    def _changes(self) -> Iterator[tuple[Verdict, str]]:
        arm = {name: self.table(name) for name, j in self.joints.items() if not j.is_gripper}
        for name, table in arm.items():
            joint = self.joints[name]
            if step := _step(table[:, 1], CHANGED_SHARE * joint.steady):
                index, before, after = step
                evidence = (
                    f"has an offset of {before:+.2f} rad until episode {self.episodes[index]}, "
                    f"and of {after:+.2f} from there on"
                )
                yield joint.fault("changed", evidence, after - before), self.episodes[index]
        lags = np.transpose([table[:, 0] for table in arm.values()])
        if step := _step(np.array([known_median(each) for each in lags]), CHANGED_LAG_S):
            index, before, after = step
            evidence = (
                f"has a lag of {before:.2f} s until episode {self.episodes[index]}, "
                f"and of {after:.2f} s from there on"
            )
            yield Verdict(ALL, "changed", evidence, abs(after - before)), self.episodes[index]


def _parked_short(tracking: Tracking) -> float:
    """Return how far a joint's commands went past it, if it stood still and they never came back.

    Only the other episodes can tell whether it stood at its limit.
    """
    errors = tracking.errors[tracking.known]
    is_one_way = min(errors.max(), -errors.min()) < AT_A_STOP
    is_parked = is_one_way and tracking.measured_travel < 2 * AT_A_STOP
    return float(errors[abs(errors).argmax()]) if is_parked else 0.0


def _step(values: Array, least: float) -> tuple[int, float, float] | None:
    """Return where values step by `least` or more and stay there, and the medians on each side."""
    places = np.flatnonzero(np.isfinite(values))
    known, count = values[places], len(places)
    if count < 4:
        return None
    sizes = np.arange(2, count - 1)
    sums = np.cumsum(known - known.mean())[sizes - 1]
    split = int(sizes[np.argmax(abs(sums) / np.sqrt(sizes * (count - sizes)))])
    before, after = (np.quantile(side, [0.1, 0.5, 0.9]) for side in np.split(known, [split]))
    is_apart = max(after[0] - before[2], before[0] - after[2]) > least / 2
    if is_apart and abs(after[1] - before[1]) > least:
        return int(places[split]), float(before[1]), float(after[1])
    return None
