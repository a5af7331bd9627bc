"""The vision node: from a depth camera's topics to the tracks that a robot listens for."""

import json
import re
import time
from collections import deque
from collections.abc import Callable, Sequence

from pydantic import TypeAdapter

from spine_lab.adapters.graph import MIN_CONFIDENCE
from spine_lab.engine.errors import HostError, InputError
from spine_lab.hardware.perception.detector import Detector
from spine_lab.hardware.perception.frame import Frame
from spine_lab.hardware.perception.images import image_type
from spine_lab.hardware.perception.ros_camera import CAMERA_INFO, RosCamera
from spine_lab.hardware.perception.tracking import MIN_HITS, ObjectTrack, Tracker, tidy_labels
from spine_lab.hardware.ros2.detections import LABELS, STATUS, TRACK, DetectorStatus, TrackMessage
from spine_lab.hardware.ros2.node import STRING, Message, Node, log
from spine_lab.hardware.ros2.transforms import Transforms

KEPT_S = 2.0
"""How long an image may wait for its depth and its pose."""

PROBLEM_AFTER_S = 3.0
"""A problem is reported once no frame has been usable for this long."""

_LABEL_LIST = TypeAdapter(list[str])


class VisionNode:
    """Publishes each track that a frame confirms, and a status that says whether it can see.

    Args:
        node: In the robot's namespace. It reads `image`, `depth`, `camera_info` and tf.
        track_topic: Where it publishes.
        map_frame: The fixed frame in which it places objects.
        labels: What it looks for whatever the mission.
        rate: The most frames a second that it takes.
        body_axes: Whether the images' frame has x ahead, against ROS's convention.
    """

    def __init__(
        self,
        node: Node,
        track_topic: str,
        map_frame: str,
        labels: Sequence[str] = (),
        rate: float = 3.0,
        body_axes: bool = False,
    ) -> None:
        if not node.has_tf:
            raise HostError("the vision node needs tf2_msgs; source ROS's setup.bash with --setup")
        self._node, self._map_frame = node, map_frame
        self._always = self._labels = tidy_labels(labels)
        kept = max(round(KEPT_S * rate), 2)
        self._camera = camera = RosCamera(Transforms(node), map_frame, body_axes, kept)
        self._colours: deque[Message] = deque(maxlen=kept)
        self._waiting = self._colours.copy()
        self._topics = {name: node.resolve(name) for name in ("image", "depth", "camera_info")}
        self._watch_images("image", self._colours, rate)
        self._watch_images("depth", camera.depths, rate)
        self._info = node.subscribe("camera_info", CAMERA_INFO, "sensor", every_s=1.0)
        self._publish_track = node.advertise(track_topic, TRACK if node.has_teaming else STRING)
        self._publish_status = node.advertise(STATUS, STRING)
        node.watch(LABELS, STRING, self._on_labels)
        if node.has_teaming:
            node.serve("detector/set_labels", "teaming_msgs/srv/SetLabels", self._on_set_labels)
        self._status, self._used_at = DetectorStatus(), time.monotonic()
        self._problem_after_s = PROBLEM_AFTER_S * max(1, 1 / rate)
        self._class_ids: dict[str, int] = {}

    def run(self, load_detector: Callable[[], Detector], max_range: float) -> None:
        """Serve until interrupted."""
        self._report(problem="it is loading its model")
        tracker = Tracker(load_detector(), max_range=max_range)
        self._used_at = time.monotonic()
        while True:
            self._node.check()
            self.step(tracker)
            time.sleep(0.05)

    def step(self, tracker: Tracker) -> None:
        """Process the newest image that has its depth and its pose, if there is one."""
        tracker.labels = self._labels
        try:
            frame, stamp = self._take_frame()
            update = tracker.update(frame)
            if update.problem:
                raise InputError(update.problem)
        except InputError as problem:
            if time.monotonic() > self._used_at + self._problem_after_s:
                self._report(problem=str(problem))
            return
        for _, track in update.sightings:
            if track and track.hits >= MIN_HITS:
                self._publish(track, stamp)
        assert frame.intrinsics
        self._used_at = time.monotonic()
        self._report(
            labels=tracker.labels,
            frames=self._status.frames + 1,
            field_of_view=frame.intrinsics.field_of_view,
            problem="",
        )

    def _take_frame(self) -> tuple[Frame, Message]:
        """Return the newest complete frame and its stamp, and drop the images up to it."""
        self._camera.info = self._info.latest
        self._waiting.extend(self._colours.popleft() for _ in range(len(self._colours)))
        inputs = {"image": self._waiting, "depth": self._camera.depths}
        for name, topic in self._topics.items():
            if not inputs.get(name, self._camera.info):
                raise InputError(f"nothing with a new stamp comes on {topic}")
        for index in reversed(range(len(self._waiting))):
            try:
                frame = self._camera.frame(colour := self._waiting[index])
            except InputError:
                if index == 0:
                    raise
            else:
                break
        for _ in range(index + 1):
            self._waiting.popleft()
        return frame, colour["header"]["stamp"]

    def _publish(self, track: ObjectTrack, stamp: Message) -> None:
        x, y, z = track.position.tolist()
        if not self._node.has_teaming:
            message = TrackMessage(
                idx=track.number,
                label=track.label,
                x=x,
                y=y,
                frame=self._map_frame,
                confidence=track.confidence,
            )
            self._publish_track({"data": json.dumps(message.model_dump() | {"z": z})})
        elif track.confidence >= MIN_CONFIDENCE:  # A Track has no confidence, and counts as sure.
            self._publish_track(
                {
                    "header": {"stamp": stamp, "frame_id": self._map_frame},
                    "idx": track.number,
                    "class_id": self._class_ids.setdefault(track.label, len(self._class_ids)),
                    "label": track.label,
                    "pose": {"pose": {"position": {"x": x, "y": y, "z": z}}},
                }
            )

    def _report(self, **changes: object) -> None:
        old, self._status = self._status, self._status.model_copy(update=changes)
        if self._status == old:
            return
        # The times in a problem change with each frame.
        is_new = _without_numbers(self._status.problem) != _without_numbers(old.problem)
        if self._status.problem and is_new:
            log.warning("the detector cannot see: %s", self._status.problem)
        elif not self._status.problem and (old.problem or old.labels != self._status.labels):
            log.info("the detector looks for: %s", ", ".join(self._status.labels) or "nothing yet")
        self._publish_status(message := {"data": self._status.model_dump_json()})
        self._node.publish_repeatedly(STATUS, message)

    def _watch_images(self, name: str, recent: deque[Message], rate: float) -> None:
        kind = image_type(self._topics[name])
        self._node.watch(name, kind, lambda message, _: recent.append(message), "camera", 1 / rate)

    def _on_labels(self, message: Message, _: float) -> None:
        try:
            self._labels = tidy_labels([*self._always, *_LABEL_LIST.validate_json(message["data"])])
        except ValueError as error:
            log.warning("labels were ignored: %s", " ".join(str(error).splitlines()[:2]))

    def _on_set_labels(self, request: Message, respond: Callable[[Message], None]) -> None:
        try:
            self._labels = tidy_labels([*self._always, *request["labels"].split(",")])
        except InputError as error:
            log.warning("labels were ignored: %s", error)
            respond({"success": False})
        else:
            respond({"success": True})


def _without_numbers(text: str) -> list[str]:
    return re.findall(r"[^\W\d]+", text)
