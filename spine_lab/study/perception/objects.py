"""Runs the tracker over a recording, and keeps what each frame showed."""

import dataclasses
import io
import itertools
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import PIL.Image

from spine_lab.adapters.graph import MIN_CONFIDENCE
from spine_lab.engine.errors import HostError, InputError
from spine_lab.hardware.perception.frame import OPTICAL_IN_BODY, Array, Frame
from spine_lab.hardware.perception.tracking import FULL_HITS, MIN_HITS, Sighting, Tracker
from spine_lab.study.perception import folder

Source = str | Path | Iterable[Frame]


class View(NamedTuple):
    """What one frame showed. `jpeg` is a small copy of its image, which had that `size`."""

    name: str
    sightings: list[Sighting]
    pose: Array | None
    problem: str
    size: tuple[int, int]
    jpeg: bytes


def read_frames(
    source: Source, every_s: float, map_frame: str, topics: Mapping[str, str], body_axes: bool
) -> Iterator[Frame]:
    """Return a source's frames. One that has none is refused at once, before any model loads."""
    if not isinstance(source, str | Path):
        frames = iter(source)
    elif not (path := Path(source).expanduser()).exists():
        raise InputError(f"{path}: there is no such file or folder")
    elif path.suffix.lower() in (".bag", ".mcap", ".db3") or (path / "metadata.yaml").is_file():
        if not find_spec("rosbags"):
            raise HostError("reading a bag needs: pip install 'spine-lab[recordings]'")
        from spine_lab.study.perception.bag import read_bag

        frames, body_axes = read_bag(path, every_s, map_frame, topics, body_axes), False
    else:
        frames = folder.read_folder(path, every_s)
    if (first := next(frames, None)) is None:
        name = source if isinstance(source, str | Path) else "the source"
        raise InputError(f"{name} has no images: give an image, a folder of them, or a bag")
    frames = itertools.chain([first], frames)
    return map(_from_body_axes, frames) if body_axes else frames


def _from_body_axes(frame: Frame) -> Frame:
    pose = None if frame.pose is None else frame.pose @ OPTICAL_IN_BODY
    return dataclasses.replace(frame, pose=pose)


class TrackedObjects:
    """The `tracks` of a recording, and the `views` that they came from."""

    def __init__(self, frames: Iterable[Frame], tracker: Tracker) -> None:
        self.labels, self.views = tracker.labels, list[View]()
        for number, frame in enumerate(frames, 1):
            sightings, problem = tracker.update(frame)
            picture, file = PIL.Image.fromarray(frame.colour), io.BytesIO()
            size, name = picture.size, frame.name or f"frame {number}"
            if sightings or number == 1:
                picture.thumbnail((640, 640))
                picture.save(file, "JPEG", quality=88)
            pose = None if problem else frame.pose
            self.views.append(View(name, sightings, pose, problem, size, file.getvalue()))
        self.usable = sum(not view.problem for view in self.views)
        """How many frames had a depth image and a pose."""
        self.tracks = tracker.tracks(min(MIN_HITS, self.usable))
        for track in self.tracks:
            track.full_hits = min(FULL_HITS, self.usable)  # There may be no more frames.

    @property
    def notes(self) -> list[str]:
        """Why the tracks may not be all that there is."""
        problems = [view.problem for view in self.views if view.problem]
        notes = []
        if problems:
            ((commonest, _),) = Counter(problems).most_common(1)
            notes.append(f"Not on the map: {len(problems)} of the frames, as {commonest}.")
        tracks = [s.track for view in self.views if not view.problem for s in view.sightings]
        if unplaced := tracks.count(None):
            notes.append(f"Boxes with no depth in range: {unplaced}.")
        if once := len(set(filter(None, tracks)) - set(self.tracks)):
            notes.append(f"Seen in one frame only, and left out: {once}.")
        return notes

    @property
    def summary(self) -> str:
        """How many objects were found, in one sentence."""
        boxed = [each.detection for view in self.views for each in view.sightings]
        counts = Counter(
            (each.label, each.confidence >= MIN_CONFIDENCE)
            for each in (self.tracks if self.usable else boxed)
        )
        found = ", ".join(
            f"{label}: {counts[label, True]}"
            + (f" (and {counts[label, False]} doubtful)" if counts[label, False] else "")
            for label in self.labels
        )
        frames = f"{len(self.views)} frame{'s' if len(self.views) > 1 else ''}"
        return f"{'Objects' if self.usable else 'Boxes'} in {frames}. {found}."

    def as_json(self) -> dict[str, Any]:
        """Return the tracks, each frame's boxes, and the notes."""
        tracks = [
            {"number": track.number, "label": track.label}
            | dict(zip("xyz", track.position.round(2).tolist(), strict=True))
            | {"confidence": round(track.confidence, 2), "frames": track.hits}
            for track in self.tracks
        ]
        boxes = [
            {"frame": view.name, "label": label, "box": [round(edge) for edge in box]}
            | {"confidence": round(confidence, 2), "track": track and track.number}
            for view in self.views
            for (label, box, confidence), track in view.sightings
        ]
        return {"tracks": tracks, "boxes": boxes, "notes": self.notes}

    def __repr__(self) -> str:
        return "\n".join([self.summary, *(f"  {track}" for track in self.tracks), *self.notes])
