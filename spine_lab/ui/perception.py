"""The objects in a depth camera's recording, with a picture of boxes and a map of tracks."""

import html
import io
import math
from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd
import PIL.Image
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from spine_lab.adapters.graph import MIN_CONFIDENCE
from spine_lab.engine.errors import InputError
from spine_lab.engine.progress import progress
from spine_lab.hardware.perception.detector import Detector, OwlDetector
from spine_lab.hardware.perception.tracking import MAX_RANGE, Tracker, tidy_labels
from spine_lab.study.perception import objects
from spine_lab.ui.figures import as_data_url, new_figure, show_verbatim
from spine_lab.ui.rendering import styled

COLOURS = ("#1f6fc4", "#c2570c", "#1d7f43", "#8a3fb8", "#b3261e", "#0b7d87", "#6b5b00")
MAX_NAMED = 30
"""With more tracks than this, the map does not name each."""


class TrackedObjects(objects.TrackedObjects):
    """A recording's `tracks`, with a `table` and a `plot`."""

    @property
    def table(self) -> pd.DataFrame:
        """Each track's place in metres, its confidence, and how many frames showed it."""
        columns = ["number", "label", "x", "y", "z", "confidence", "frames"]
        return pd.DataFrame(self.as_json()["tracks"], columns=columns).set_index("number")

    def plot(self, view: int | None = None) -> Figure:
        """Draw the boxes of one of the `views`, by default the fullest, beside the map."""
        if view is None:
            shown = max(self.views, key=lambda v: sum(s.detection.confidence for s in v.sightings))
        elif not -len(self.views) <= view < len(self.views):
            raise InputError(f"the views are numbered from 0 to {len(self.views) - 1}")
        elif not (shown := self.views[view]).jpeg:
            raise InputError(f"nothing was found in {shown.name}, so its image was not kept")
        figure, panels = new_figure(1, 2 if self.usable else 1, 4.8, 4.2)
        self._draw_boxes(panels[0], shown)
        if self.usable:
            self._draw_map(panels[1], shown)
        boxed = {each.detection.label for view in self.views for each in view.sightings}
        for label in sorted(boxed):
            panels[-1].plot([], [], "s", c=self._colour(label), label=label)
        if boxed or self.usable:
            show_verbatim(figure.legend(loc="outside right upper", frameon=False, fontsize=9))
        return figure

    def _colour(self, label: str) -> str:
        return COLOURS[self.labels.index(label) % len(COLOURS)]

    def _draw_boxes(self, axes: Axes, view: objects.View) -> None:
        width, height = view.size
        axes.imshow(PIL.Image.open(io.BytesIO(view.jpeg)), extent=(0, width, height, 0))
        for (label, (left, top, right, bottom), confidence), track in view.sightings:
            colour, size = self._colour(label), (right - left, bottom - top)
            axes.add_patch(Rectangle((left, top), *size, fill=False, ec="white", lw=3))
            axes.add_patch(Rectangle((left, top), *size, fill=False, ec=colour, lw=1.6))
            is_right, is_high = left > 0.9 * width, top < 0.07 * height
            axes.annotate(
                str(track.number) if track and track in self.tracks else f"{confidence:.0%}",
                (right if is_right else left, top),
                (0, -3 if is_high else 3),
                textcoords="offset points",
                ha="right" if is_right else "left",
                va="top" if is_high else "bottom",
                color="white",
                size=8,
                bbox={"fc": colour, "ec": "none", "pad": 1.5},
                parse_math=False,
                annotation_clip=False,
            )
        axes.set_axis_off()
        axes.set_title(view.name, size=10, parse_math=False)

    def _draw_map(self, axes: Axes, view: objects.View) -> None:
        path = np.array([each.pose[:2, 3] for each in self.views if each.pose is not None])
        if len(path) > 1:
            axes.plot(*path.T, ".-", c="#999999", lw=1, ms=3, label="camera's path")
        if view.pose is not None:
            heading = math.degrees(math.atan2(view.pose[1, 2], view.pose[0, 2]))
            axes.plot(*view.pose[:2, 3], "ko", ms=5, label="this view")
            axes.quiver(*view.pose[:2, 3], 1, 0, angles=[heading], scale=12, width=0.006)
        for label in dict.fromkeys(track.label for track in self.tracks):
            own, colour = [t for t in self.tracks if t.label == label], self._colour(label)
            fills = [colour if t.confidence >= MIN_CONFIDENCE else "white" for t in own]
            x, y, _ = np.transpose([track.position for track in own])
            axes.scatter(x, y, 60, c=fills, edgecolors=colour, zorder=3)
        if any(track.confidence < MIN_CONFIDENCE for track in self.tracks):
            axes.plot([], [], "o", c="grey", mfc="white", label="doubtful")
        for track in self.tracks if len(self.tracks) <= MAX_NAMED else ():
            at = track.position[0], track.position[1]
            axes.annotate(str(track.number), at, (6, 3), textcoords="offset points", size=9)
        axes.set(xlabel="x (m)", ylabel="y (m)")
        axes.set_title("Tracks on the map", size=10)
        axes.margins(0.15)
        axes.set_aspect("equal", adjustable="datalim")

    def _repr_html_(self) -> str:
        source = as_data_url(self.plot(), dpi=90)
        text = "".join(f"<p>{html.escape(line)}</p>" for line in (self.summary, *self.notes))
        picture = f'<img alt="Boxes and tracks" style="max-width: 100%" src="{source}">'
        table = self.table.reset_index().to_html(index=False, max_rows=MAX_NAMED, border=0)
        return styled(text + picture + (table if self.tracks else ""))


def track_objects(
    source: objects.Source,
    labels: str | Iterable[str],
    detector: str | Detector | None = None,
    *,
    every_s: float = 0.5,
    max_range: float = MAX_RANGE,
    frame: str = "map",
    topics: Mapping[str, str] | None = None,
    body_axes: bool = False,
) -> TrackedObjects:
    """Find named objects in a depth camera's recording, and put them on the map.

    Args:
        source: An image, a folder of images, a bag, or Frames.
        labels: What to look for, in plain words: a list, or one text with commas.
        detector: An OWL model's name or folder, or a function of an RGB image and the labels that
            returns (label, box, confidence) for each object. A model needs the perception extra.
        every_s: The least time between two frames that are used.
        max_range: Objects that are farther off, in metres, are not placed.
        frame: A bag's fixed tf frame.
        topics: A bag's `image`, `depth` and `camera_info`, if it has several.
        body_axes: Whether the camera's pose has x ahead and z up, and not z ahead and y down.
    """
    if not (labels := tidy_labels(labels)):
        raise InputError("name at least one label to look for")
    frames = objects.read_frames(source, every_s, frame, topics or {}, body_axes)
    tracker = Tracker(detector if callable(detector) else OwlDetector(detector), labels, max_range)
    return TrackedObjects(progress(frames, unit=" frames"), tracker)
