"""A soak test: reads all devices at once for a while, to find loss, noise and dropouts."""

import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby

import numpy as np

from spine_lab.adapters import CameraStream, Operator
from spine_lab.debug.checks.context import CheckContext
from spine_lab.debug.checks.start_pose import judge_zeros
from spine_lab.devices.cameras import Camera, demand_frame, pixel_difference
from spine_lab.devices.context import Tolerances
from spine_lab.devices.device import GRIPPER, Device, Reader
from spine_lab.devices.findings import Finding, finding
from spine_lab.profile import Profile
from spine_lab.profile.schema import Follows

POLL_S = 0.1

HANDS_OFF = "Hands off: every device is being read."

RECURRING = 5
"""This many silences are a fault, however short each is."""

DARK = 16
"""A picture with no value above this, of 255, shows nothing."""


@dataclass
class _Watch:
    """What one device gave at each poll, until it failed."""

    read: Reader = dict
    polls: list[dict[str, float]] = field(default_factory=list)
    error: str = ""

    def attempt(self, act: Callable[[], object]) -> None:
        try:
            if not self.error:
                act()
        except OSError as error:
            self.error = str(error)

    def poll(self) -> None:
        self.attempt(lambda: self.polls.append(self.read()))

    def values(self, channel: str) -> list[float]:
        return [poll[channel] for poll in self.polls if channel in poll]


def longest_silence_s(answers: Iterable[object]) -> float:
    """Return the longest time for which polls brought nothing."""
    silences = (len(list(run)) for answered, run in groupby(answers, bool) if not answered)
    return max(silences, default=0) * POLL_S


def drops_out(answers: Sequence[object], device: Device, limits: Tolerances) -> bool:
    """Say whether a device's silences would make a follower lurch to catch up.

    One that must be asked may miss a few single polls, but one that streams has then been cut off.
    """
    silences = sum(not answered for answered, _ in groupby(answers, bool))
    is_long = longest_silence_s(answers) > limits.lag_s / 2 - POLL_S / 4
    forgiven = limits.missed * len(answers) if device.EXCLUSIVE else 0
    return is_long or (silences >= RECURRING and silences > forgiven)


def soak(
    context: CheckContext,
    at_rest: bool = False,
    seconds: float | None = None,
    operator: Operator | None = None,
) -> Iterator[Finding]:
    """Read every device for some `seconds`, by default the profile's window, and judge each.

    With `at_rest`, also check the zeros of the leaders' encoders. An `operator` is shown the wait.
    """
    seconds = seconds or context.profile.tolerances.window_s
    goals = context.profile.goals
    devices = {
        p: device
        for p, device in context.profile.devices.items()
        if p in context.seen and not device.NEEDS_PIPELINE
    }
    if not devices:
        return
    arms = {part: _Watch() for part, device in devices.items() if device.channels}
    feeds = {
        part: _Watch()
        for part, device in devices.items()
        if isinstance(device, Camera) and not device.holders(context, part)
    }
    streams: dict[str, CameraStream] = {}
    with ExitStack() as stack:

        def start(part: str, watch: _Watch) -> None:
            if part in arms:
                watch.read = devices[part].open(context, part, stack)
                return
            stream = context.device(part, Camera).start(context, part)
            streams[part] = stack.enter_context(closing(stream))
            watch.read = lambda: {"frame": frame.number} if (frame := stream.next_frame(0)) else {}

        watches = feeds | arms
        for part, watch in watches.items():
            watch.attempt(partial(start, part, watch))
        polls, dither = round(seconds / POLL_S), random.Random(0)
        for poll in range(polls):
            if operator and poll % 10 == 0:
                operator.show_wait(HANDS_OFF, poll * POLL_S, seconds)
            # One pause in ten is random, so that the polls cannot keep step with a fault.
            context.host.sleep(POLL_S * (1 if poll % 10 else dither.uniform(0.5, 1.5)))
            for watch in watches.values():
                watch.poll()
        if operator:
            operator.show_wait(HANDS_OFF, seconds, seconds)
        pictures = [f for p in feeds for f in _judge_camera(context, p, feeds[p], streams.get(p))]
    pictures = _suspect_every_hub(
        pictures,
        refused=[p for p, w in feeds.items() if w.error and not w.polls],
        profile=context.profile,
    )
    for part, watch in arms.items():
        if not devices[part].is_silent_at_rest:
            yield from _judge_arm(context, part, watch)
    shaken = set()
    for name, side in goals.follows.items():
        for part in filter(arms.__contains__, side.leader):
            for found in _judge_leader(context, part, arms[part], side, at_rest):
                if (found.aspect, found.status) == ("quiet", "failed"):
                    shaken |= {p for p, goal in goals.streams.items() if goal.rides_on == name}
                yield found
    for found in pictures:
        is_shaken = found.aspect == "quiet" and found.part in shaken
        yield found.blocked("a noisy leader may be shaking it") if is_shaken else found


def _suspect_every_hub(
    findings: list[Finding], refused: list[str], profile: Profile
) -> list[Finding]:
    """Suspect every camera's cable: the one that was refused bandwidth only started last."""
    together = [f for f in findings if f.aspect == "unshared"] if refused else []
    paths = [step for f in together for step in profile.path_to_host(f.part)]
    update = {"is_narrow": True, "alternatives": tuple((step, "unshared") for step in paths)}
    return [f.model_copy(update=update) if f in together else f for f in findings]


def _judge_arm(context: CheckContext, part: str, watch: _Watch) -> Iterator[Finding]:
    device, limits = context.profile.devices[part], context.profile.tolerances
    steady = finding("steady", part, "steady")
    if usb_part := device.usb_part(part):
        yield _attached(usb_part, watch)
        if watch.error:
            return
    channels = len(device.channels)
    answers = [len(poll) >= channels for poll in watch.polls]
    missed, silence_s = answers.count(False), longest_silence_s(answers)
    said = f"it missed {missed} of {len(watch.polls)} polls"
    if silence_s:
        said += f", and was silent for up to {silence_s:.1f} s"
    if watch.error or drops_out(answers, device, limits):
        yield steady.failed(watch.error or said)
        return
    yield steady.passed(said, narrowly=missed > 0)
    yield from device.check_latency(context, part)


def _attached(part: str, watch: _Watch) -> Finding:
    attached = finding("attached", part, "attached")
    if watch.error:
        return attached.failed(f"it failed after {len(watch.polls) * POLL_S:.1f} s: {watch.error}")
    return attached.passed("it stayed on the USB bus")


def encoder_noise(readings: Sequence[float]) -> float:
    """Return the median second difference, or 0 for readings that seldom turn back.

    A hand that moves smoothly makes second differences too, if the polls come unevenly.
    """
    steps = np.diff(readings)
    turns_often = np.mean(steps[1:] * steps[:-1] < 0) > 0.15
    return float(np.median(np.abs(np.diff(steps)))) if turns_often else 0.0


def _judge_leader(
    context: CheckContext, part: str, watch: _Watch, side: Follows, at_rest: bool
) -> Iterator[Finding]:
    limits = context.profile.tolerances
    names = (name for name in context.profile.devices[part].channels if name != GRIPPER)
    joints = {name: values for name in names if len(values := watch.values(name)) >= 10}
    if not joints:
        return
    noise = max(map(encoder_noise, joints.values()))
    quiet, said = finding("quiet", part, "quiet"), f"its readings jump by about {noise:.3f} rad"
    if noise > 0.4 * limits.joint_rad:  # More than that shakes a follower out of its tolerance.
        yield quiet.failed(said)
        return
    yield quiet.passed(said, narrowly=noise > limits.joint_rad / 5)
    if at_rest and side.rest:
        read = {name: float(np.median(values)) for name, values in joints.items()}
        yield judge_zeros(context, part, side, read)


def _judge_camera(
    context: CheckContext, part: str, watch: _Watch, camera: CameraStream | None
) -> Iterator[Finding]:
    """Judge a camera that has streamed alone, while the others are still open."""
    limits, together = context.profile.tolerances, finding("together", part, "unshared")
    if camera is None or not any(watch.polls):
        reason = f": {watch.error}" if watch.error else ""
        yield together.failed(f"it streams alone, but not beside the other cameras{reason}")
        return
    yield together.passed("it streams beside the other cameras")
    steady, silence_s = finding("steady", part, "steady"), longest_silence_s(watch.polls)
    if not watch.error and silence_s > limits.stale_s:
        yield steady.failed(f"it sent no frame for {silence_s:.1f} s")
        return
    pictures: list[np.ndarray] = []
    for _ in range(2):
        watch.attempt(lambda: pictures.append(demand_frame(camera).pixels()))
    yield _attached(part, watch)
    if watch.error:
        return
    yield steady.passed("its frames kept coming")
    view, brightest = finding("view", part, "view"), np.percentile(pictures[1], 99)
    yield view.judged(
        bool(brightest > DARK), f"the brightest of its picture is {brightest:.0f} of 255"
    )
    quiet, grain = finding("quiet", part, "quiet"), pixel_difference(*pictures)
    said = f"its pixels change by about {grain:.0f} of 255 from frame to frame"
    is_narrow = grain > limits.picture * 2 / 3
    yield quiet.failed(said) if grain > limits.picture else quiet.passed(said, is_narrow)
