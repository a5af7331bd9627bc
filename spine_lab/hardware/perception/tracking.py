"""Joins the detections of successive frames into tracks, for objects that stand still."""

import heapq
import itertools
from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from spine_lab.engine.errors import InputError
from spine_lab.hardware.perception.detector import Detection, Detector
from spine_lab.hardware.perception.frame import Array, Frame
from spine_lab.hardware.perception.locating import DepthView, Placed

MAX_RANGE = 20.0
"""Metres. A stereo camera's depth is too coarse beyond."""

MIN_GATE, GATE_PER_METRE = 0.4, 0.04
"""A detection may join a track that is within its width, or this many metres, and this much more
for each metre of range."""

MIN_HITS, FULL_HITS, RECENT = 2, 3, 10
"""A track counts after two detections, and has its full confidence after three. Of the frames that
should have shown it, this many are remembered."""

MAX_LABELS = 100


class ObjectTrack:
    """One object. Its `position` is the middle of its visible surface, in metres on the map."""

    def __init__(self, number: int, label: str, placed: Placed) -> None:
        self.number, self.label, self.hits = number, label, 0
        self.position, self.width, self.range = placed
        self._weight, self.full_hits = 0.0, FULL_HITS
        self._best: list[float] = []
        self._recent: deque[bool] = deque(maxlen=RECENT)

    @property
    def confidence(self) -> float:
        """The mean of its three best detections, lowered by the frames that missed it.

        Successive frames repeat a detector's mistakes. So more of them never make a track more
        confident than its best detections.
        """
        hit_rate = sum(self._recent) / len(self._recent)
        return sum(self._best) / self.full_hits * min(1, 1.5 * hit_rate)

    def hit(self, placed: Placed, confidence: float) -> None:
        """Take in a detection. A near one counts more, and old ones fade."""
        weight = 1 / max(placed.range, 2) ** 2
        self._weight = self._weight * (1 - 1 / RECENT) + weight
        share = weight / self._weight
        self.position = self.position + share * (placed.position - self.position)
        self.width += share * (placed.width - self.width)
        self.range += share * (placed.range - self.range)
        self._best = heapq.nlargest(FULL_HITS, [*self._best, confidence])
        self._recent.append(True)
        self.hits += 1

    def miss(self) -> None:
        """Note a frame that should have shown it, and did not."""
        self._recent.append(False)

    def __repr__(self) -> str:
        x, y, _ = self.position
        return f"{self.label} {self.number} at ({x:.1f}, {y:.1f}), {self.confidence:.0%}"


class Sighting(NamedTuple):
    """A detection, and the track that it joined. With no depth in range, it has none."""

    detection: Detection
    track: ObjectTrack | None


class Update(NamedTuple):
    """What one frame showed. With a `problem`, nothing in it could be placed on the map."""

    sightings: list[Sighting]
    problem: str = ""


class Tracker:
    """Runs a detector on each frame, and keeps the tracks. `labels` may be changed at any time."""

    def __init__(
        self, detector: Detector, labels: str | Iterable[str] = (), max_range: float = MAX_RANGE
    ) -> None:
        if not max_range > 0:
            raise InputError(f"the greatest range must be above 0 m, not {max_range}")
        self.labels, self._detector, self._max_range = tidy_labels(labels), detector, max_range
        self._tracks: defaultdict[str, list[ObjectTrack]] = defaultdict(list)
        self._numbers = itertools.count(1)

    def tracks(self, min_hits: int = MIN_HITS) -> list[ObjectTrack]:
        """Return the tracks with that many detections, the oldest first."""
        tracks = itertools.chain(*self._tracks.values())
        return sorted((t for t in tracks if t.hits >= min_hits), key=lambda track: track.number)

    def update(self, frame: Frame) -> Update:
        """Detect the objects in a frame, and add them to the tracks."""
        labels = self.labels
        found = self._detector(frame.colour, labels) if labels else ()
        detections = [Detection(*each) for each in found if each[0] in labels]
        try:
            view = DepthView(frame)
        except InputError as problem:
            return Update([Sighting(each, None) for each in detections], str(problem))
        sightings = []
        for label in labels:
            own = [each for each in detections if each.label == label]
            sightings += self._associate(label, own, view)
        return Update(sightings)

    def _associate(self, label: str, found: list[Detection], view: DepthView) -> list[Sighting]:
        tracks, located = self._tracks[label], [view.locate(each.box) for each in found]
        placed = {i: at for i, at in enumerate(located) if at and at.range <= self._max_range}
        indices = list(placed)
        joined = {indices[i]: tracks[j] for i, j in _pairs(list(placed.values()), tracks)}
        for track in tracks:
            if track not in joined.values() and view.shows(
                track.position, track.width, self._max_range
            ):
                track.miss()
        tracks[:] = [track for track in tracks if track.hits >= MIN_HITS or track.confidence > 0]
        for index, at in placed.items():
            if index not in joined:
                joined[index] = ObjectTrack(next(self._numbers), label, at)
                tracks.append(joined[index])
            joined[index].hit(at, found[index].confidence)
        return [Sighting(each, joined.get(index)) for index, each in enumerate(found)]


def _pairs(placed: Sequence[Placed], tracks: Sequence[ObjectTrack]) -> list[tuple[int, int]]:
    """Match detections with tracks one to one, so that two objects side by side stay two."""
    if not placed or not tracks:
        return []
    new, old = _as_rows(placed)[:, None], _as_rows(tracks)[None]
    distance = np.linalg.norm(new[..., :3] - old[..., :3], axis=-1)
    larger = np.maximum(new, old)
    gate = np.maximum(larger[..., 3], MIN_GATE) + GATE_PER_METRE * larger[..., 4]
    rows, columns = linear_sum_assignment(np.minimum(distance**2 - gate**2, 0))
    return [(i, j) for i, j in zip(rows, columns, strict=True) if distance[i, j] < gate[i, j]]


def _as_rows(objects: Sequence[Placed] | Sequence[ObjectTrack]) -> Array:
    return np.array([(*each.position, each.width, each.range) for each in objects])


def tidy_labels(labels: str | Iterable[str]) -> tuple[str, ...]:
    """Return labels in lower case, each once. In one text, commas separate them."""
    given = labels.split(",") if isinstance(labels, str) else labels
    words = (" ".join(label.replace("_", " ").lower().split()) for label in given)
    if len(tidy := tuple(dict.fromkeys(filter(None, words)))) > MAX_LABELS:
        raise InputError(f"a detector takes at most {MAX_LABELS} labels, not {len(tidy)}")
    return tidy
