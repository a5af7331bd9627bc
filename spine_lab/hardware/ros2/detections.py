"""A robot's end of the link to its detector: labels go out, and tracks and a status come in."""

import itertools
import json
import math
import time
from collections.abc import Generator, Iterator, Sequence

from pydantic import BaseModel, Field

from spine_lab.adapters.graph import MERGE_RADIUS
from spine_lab.adapters.robot import BrokenDown, Track
from spine_lab.adapters.vocabulary import detectable
from spine_lab.hardware.ros2 import messages
from spine_lab.hardware.ros2.node import STRING, Message, Node, log

LABELS, STATUS, TRACK = "detector/labels", "detector/status", "teaming_msgs/msg/Track"

FRAMES_A_VIEW = 4
"""Three frames confirm a track, and one may have been under way when the robot stopped."""

DETECTOR_TIMEOUT_S = 30.0
"""The detector counts as failed after this long without a frame."""


class TrackMessage(BaseModel, allow_inf_nan=False):
    """A track, as JSON."""

    idx: int
    label: str
    x: float
    y: float
    frame: str = ""
    confidence: float = Field(0.8, ge=0, le=1)


class DetectorStatus(BaseModel, frozen=True):
    """What a detector last looked for, how many frames it has used, and why it cannot see now."""

    labels: tuple[str, ...] = ()
    frames: int = 0
    field_of_view: float = Field(math.tau, ge=0.1, le=math.tau)
    """From side to side, in radians."""
    problem: str = ""


class DetectorLink:
    """Works with the vision node, and with a detector that publishes no status."""

    def __init__(self, node: Node, track_topic: str) -> None:
        self._node, self._track_topic, self._labels = node, track_topic, list[str]()
        self._tracks = node.subscribe(track_topic, TRACK if node.has_teaming else STRING)
        self._statuses = node.subscribe(STATUS, STRING, "sensor")
        node.advertise(LABELS, STRING)
        if node.has_teaming:
            self._call_set_labels, self._label_responses = node.create_client(
                "/detector/set_labels", "teaming_msgs/srv/SetLabels"
            )
        self._is_confirmed, self._labels_sent_at = True, -math.inf
        self._latest: dict[int, Track] = {}
        self._numbers: set[int] = set()

    def set_labels(self, labels: Sequence[str]) -> None:
        """Send the detector its labels, and resend them on later calls until it confirms."""
        is_new = list(labels) != self._labels
        if is_new:
            self._labels, self._labels_sent_at = list(labels), -math.inf
            self._node.publish_repeatedly(LABELS, {"data": json.dumps(self._labels)})
        # The vision node reads the topic. SPINE-HT's has the service.
        if self._node.has_teaming and not self._statuses.latest:
            has_agreed = any(response["success"] for response in self._label_responses.take())
            self._is_confirmed = not is_new and (self._is_confirmed or has_agreed)
            if not self._is_confirmed and time.monotonic() > self._labels_sent_at + 2:
                self._call_set_labels({"labels": ",".join(labels)})
                self._labels_sent_at = time.monotonic()

    def tracks(self) -> Iterator[tuple[Track, str]]:
        """Yield what the detector has reported since the last call, each with its frame's name."""
        for message in self._tracks.take():
            try:
                seen = self._read(message)
            except ValueError as error:
                log.warning("a track was ignored: %s", " ".join(str(error).splitlines()[:3]))
                continue
            own = seen.label.lower()
            if label := own if own in self._labels else detectable(own, self._labels):
                track = Track(seen.idx, label, (seen.x, seen.y), seen.confidence)
                yield self._renumbered(track), seen.frame

    def watch(self) -> Generator[None, None, float]:
        """Wait until the detector has looked at the present view, and return its field of view.

        Raises:
            BrokenDown: It does not look. So its silence is not taken for an empty view.
        """
        counts, deadline = set[int](), time.monotonic() + DETECTOR_TIMEOUT_S
        surveyed_at = -math.inf
        while self._labels:
            if time.monotonic() > surveyed_at + 1:
                surveyed_at, published = time.monotonic(), self._node.survey().published
                unlinked = self._problem_with_topic(published)
                has_status = self._node.resolve(STATUS) in published
            if status := self._status():
                problem = unlinked or self._problem_in(status)
                if not problem and status.frames not in counts:
                    counts.add(status.frames)
                    deadline = time.monotonic() + DETECTOR_TIMEOUT_S
                if len(counts) > FRAMES_A_VIEW:
                    return status.field_of_view
            elif not (problem := unlinked or self._problem_without_status(has_status)):
                break
            if time.monotonic() > deadline:
                raise BrokenDown("camera", problem or "its detector has stopped")
            yield
        return math.tau

    def _status(self) -> DetectorStatus | None:
        if not (message := self._statuses.latest):
            return None
        try:
            return DetectorStatus.model_validate_json(message["data"])
        except ValueError:
            return DetectorStatus(problem="its status cannot be read")

    def _problem_in(self, status: DetectorStatus) -> str:
        if status.problem:
            return f"its detector cannot see: {status.problem}"
        missing = [label for label in self._labels if not detectable(label, status.labels)]
        return f"its detector does not look for {missing[0]}" if missing else ""

    def _problem_with_topic(self, published: dict[str, str]) -> str:
        if (topic := self._node.resolve(self._track_topic)) in published:
            return ""
        others = sorted(name for name in published if name.endswith("/tracks"))
        return f"no detector publishes {topic}" + (f"; there is {others[0]}" if others else "")

    def _problem_without_status(self, has_status_topic: bool) -> str:
        if has_status_topic:
            return "its detector gives no status"
        self.set_labels(self._labels)
        return "" if self._is_confirmed else "its detector does not answer on /detector/set_labels"

    def _renumbered(self, track: Track) -> Track:
        """Give a new number to another object under an old index, as after a detector's restart."""
        index, old = track.number, self._latest.get(track.number)
        is_near = old and math.dist(old.position, track.position) <= MERGE_RADIUS
        if old and is_near and old.label == track.label:
            number = old.number
        else:
            number = next(n for n in itertools.count(index) if n not in self._numbers)
        self._numbers.add(number)
        self._latest[index] = track._replace(number=number)
        return self._latest[index]

    def _read(self, message: Message) -> TrackMessage:
        if not self._node.has_teaming:
            return TrackMessage.model_validate_json(message["data"])
        x, y = messages.point_of(message["pose"]["pose"]["position"])
        frame = message["header"]["frame_id"]
        return TrackMessage(idx=message["idx"], label=message["label"], x=x, y=y, frame=frame)
