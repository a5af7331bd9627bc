"""Watches the pictures that the running pipeline shows, since it has the cameras to itself."""

import io
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from itertools import pairwise

import numpy as np
import PIL.Image

from spine_lab.adapters.host import Image
from spine_lab.adapters.operator import display_name
from spine_lab.debug.checks.context import CheckContext
from spine_lab.debug.checks.ros import silence
from spine_lab.devices.cameras import Camera, pixel_difference
from spine_lab.devices.findings import Explanation, Finding, finding
from spine_lab.drivers.ros1 import Topic, TopicTap


class Previews:
    """When each camera's preview changed, and what it showed between the operator's turns."""

    def __init__(self, context: CheckContext, tap: TopicTap | None, stack: ExitStack) -> None:
        self._context, self._tap = context, tap
        self._cameras = context.profile.goals.streams
        self._topics = {part: goal.topic for part, goal in context.profile.goals.publishes.items()}
        devices = {part: context.device(part, Camera) for part in self._cameras}
        self._feeds = {
            p: d.open_preview(context, stack) for p, d in devices.items() if d.NEEDS_PIPELINE
        }
        self._topics |= dict.fromkeys(self._feeds, "its topic")
        locate = context.host.workspace.locate
        self._files = {p: str(locate(c.preview)) for p, c in self._cameras.items() if c.preview}
        self._content = {part: self._read(part) for part in self._cameras}
        self._changes = {part: [context.host.now()] for part in self._cameras}
        self._stills: dict[str, list[Image | None]] = {part: [] for part in self._cameras}
        self._held: set[str] = set()

    def sample(self) -> None:
        """Note which previews have changed."""
        for part in self._cameras:
            if (content := self._read(part)) and content != self._content[part]:
                self._content[part] = content
                self._changes[part].append(self._context.host.now())

    def are_newer_than(self, time: float) -> bool:
        """Say whether every preview has changed since `time`."""
        shown = (p for p, camera in self._cameras.items() if p in self._topics or camera.preview)
        return all(self._changes[part][-1] > time for part in shown)

    def take_stills(self) -> None:
        """Keep what each preview shows now."""
        for part, content in self._content.items():
            still = None
            with suppress(OSError, ValueError), PIL.Image.open(io.BytesIO(content)) as picture:
                still = np.asarray(picture.convert("RGB"))
            self._stills[part].append(still)

    def note_holders(self, groups: set[int]) -> None:
        """Note which cameras the pipeline, whose commands have these pids, has open now."""
        for part in self._cameras:
            with suppress(OSError):
                holders = self._context.profile.devices[part].holders(self._context, part)
                if any(holder.group in groups for holder in holders):
                    self._held.add(part)

    def freshness(self, until: float) -> Iterator[Finding]:
        """Judge whether each camera's pictures kept coming, once the pipeline has stopped."""
        context = self._context
        for part, camera in self._cameras.items():
            fresh = finding("preview", part, "stream", "readiness")
            gap = float(np.diff([*(at for at in self._changes[part] if at <= until), until]).max())
            topic = self._topics.get(part)
            source = topic or camera.preview
            if (
                topic
                and self._tap
                and part not in self._feeds
                and (reason := silence(self._tap.latest(), topic))
            ):
                yield fresh.failed(reason)
            elif not topic and part not in self._held:
                yield fresh.failed("the pipeline does not have the camera open")
            elif not source:
                # The pipeline shows no pictures, so the camera is read again now that it is free.
                read = context.device(part, Camera).judge_stream(context, part, fresh)
                unseen = (
                    "where it looks, and what the pipeline gets from it, which shows no preview"
                )
                yield read.model_copy(update={"not_covered": unseen})
            elif gap > context.profile.tolerances.stale_s or self._stills[part][-1] is None:
                yield fresh.failed(f"{source} showed no new picture for {gap:.1f} s")
            else:
                yield fresh.passed(f"{source} was never older than {gap:.1f} s")

    def findings(self, until: float, followed: bool) -> Iterator[Finding]:
        """Judge each preview's freshness, and whether a fresh one was of the right camera."""
        for fresh in self.freshness(until):
            yield fresh
            part, last = fresh.part, self._stills[fresh.part][-1]
            if fresh.status == "passed" and last is not None:
                may_be_moving = self._cameras[part].rides_on and not followed
                if not (part in self._topics or may_be_moving):
                    yield self._likeness(part, last)
                self._context.pictures[part] = last
                if side := self._cameras[part].rides_on:
                    yield self._role(part, side, followed)

    def _likeness(self, part: str, shown: Image) -> Finding:
        """Check that a preview showed what its own camera sees, now that nothing moves."""
        likeness = finding("likeness", part, "stream", "readiness")
        read = self._context.device(part, Camera).judge_stream(self._context, part, likeness)
        if read.status != "passed":
            return read
        tolerance = self._context.profile.tolerances.picture
        seen = {
            camera: np.asarray(PIL.Image.fromarray(picture).resize(shown.shape[1::-1]))
            for camera, picture in self._context.pictures.items()
        }
        own = seen.pop(part)
        apart = pixel_difference(own, shown)
        result = likeness.judged(
            apart <= tolerance, f"its preview differs from its own picture by {apart:.0f} of 255"
        )
        if result.status == "failed":
            for mistake, picture in _mistakes(own, seen).items():
                if pixel_difference(picture, shown) <= tolerance:
                    text = f"the software shows {mistake}"
                    step = f"Correct the code that shows {mistake}."
                    return result.explained(Explanation(kind="wrong_picture", text=text, step=step))
        return result

    def _role(self, part: str, side: str, followed: bool) -> Finding:
        """Check that a wrist camera's view changed most while its own arm moved."""
        role = finding("role", part, "side", "readiness")
        stills = [still.astype(float) for still in self._stills[part] if still is not None]
        if not followed or len(stills) < len(self._stills[part]):
            return role.blocked("it takes both arms moving in view to tell")
        changes = [abs(after - before).mean() for before, after in pairwise(stills)]
        by_side = dict(zip(self._context.profile.goals.follows, changes, strict=False))
        own = by_side.pop(side)
        other = max(by_side.values(), default=0.0)
        evidence = f"its view changed by {own:.0f} as the {side} arm moved, else by {other:.0f}"
        return role.judged(own > 2 * other, evidence)

    def _read(self, part: str) -> bytes:
        if part in self._feeds:
            return self._feeds[part]()
        if self._tap and (topic := self._topics.get(part)):
            return self._tap.latest().topics.get(topic, Topic()).picture
        if part in self._files:
            with suppress(OSError), io.FileIO(self._files[part]) as file:
                return file.readall()
        return b""


def _mistakes(own: Image, others: dict[str, Image]) -> dict[str, Image]:
    """Return what a camera's preview would show after each of the usual mistakes."""
    return {
        "pictures with red and blue traded, as between RGB and BGR": own[..., ::-1],
        "pictures upside down": own[::-1],
        "pictures mirrored": own[:, ::-1],
        "pictures turned by 180°": own[::-1, ::-1],
    } | {f"the {display_name(name)} in another's place": seen for name, seen in others.items()}
