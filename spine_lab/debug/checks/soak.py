"""Reads every device at once for a whole window, to find what one look cannot: flaws."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby

import numpy as np

from spine_lab.debug.checks.access import holders_of
from spine_lab.debug.checks.cameras import difference
from spine_lab.debug.checks.probe import Probe
from spine_lab.debug.checks.taps import Tap, open_tap
from spine_lab.debug.findings import Finding, finding
from spine_lab.drivers import dobot
from spine_lab.drivers.realsense import Camera
from spine_lab.profile.interfaces import GRIPPER, Dobot, RealSense, ServoChain, channels
from spine_lab.profile.schema import Side

POLL_S = 0.1

DARK = 16
"""A picture with no value above this, of 255, shows nothing."""


@dataclass
class _Watch:
    """What one device gave at each poll, until it failed."""

    read: Tap = dict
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

    @property
    def longest_silence_s(self) -> float:
        silences = (len(list(run)) for answered, run in groupby(self.polls, bool) if not answered)
        return max(silences, default=0) * POLL_S


def soak(probe: Probe, at_rest: bool) -> Iterator[Finding]:
    """Judge each device. If the leaders are known to be `at_rest`, so is what they read there."""
    devices, sides = probe.profile.devices, probe.profile.components.sides
    arms = {part: _Watch() for part in devices if part in probe.seen and channels(devices[part])}
    feeds = {
        part: _Watch()
        for part, device in devices.items()
        if part in probe.seen and isinstance(device, RealSense) and not holders_of(probe, part)
    }
    cameras: dict[str, Camera] = {}
    with ExitStack() as stack:

        def start(part: str, watch: _Watch) -> None:
            if part in arms:
                watch.read = open_tap(probe, part, stack)
                return
            camera = Camera(
                probe.host, probe.bound(part, "serial"), probe.device(part, RealSense).fps
            )
            cameras[part] = stack.enter_context(closing(camera))
            watch.read = lambda: {"frame": frame.number} if (frame := camera.poll()) else {}

        for part, watch in (feeds | arms).items():
            watch.attempt(partial(start, part, watch))
        for _ in range(round(probe.profile.diagnostics.tolerances.window_s / POLL_S)):
            probe.host.sleep(POLL_S)
            for watch in (feeds | arms).values():
                watch.poll()
        pictures = [f for p in feeds for f in _judge_camera(probe, p, feeds[p], cameras.get(p))]
    for part, watch in arms.items():
        yield from _judge_arm(probe, part, watch)
    shaken = set()
    for name, side in sides.items():
        for part in filter(arms.__contains__, side.leader):
            for found in _judge_leader(probe, part, arms[part], side, at_rest):
                if (found.aspect, found.status) == ("quiet", "failed"):
                    shaken |= {p for p in feeds if probe.device(p, RealSense).rides_on == name}
                yield found
    for found in pictures:
        is_moot = found.aspect == "quiet" and found.part in shaken
        yield found.blocked("a noisy leader may be shaking it") if is_moot else found


def _judge_arm(probe: Probe, part: str, watch: _Watch) -> Iterator[Finding]:
    device, limits = probe.profile.devices[part], probe.profile.diagnostics.tolerances
    steady = finding("steady", part, "steady")
    if isinstance(device, ServoChain):
        yield _attached(device.adapter, watch)
        if watch.error:
            return
    missed = sum(len(poll) < len(channels(device)) for poll in watch.polls)
    silence_s = watch.longest_silence_s
    said = f"it missed {missed} of {len(watch.polls)} polls"
    said += f", and was silent for up to {silence_s:.1f} s" * bool(silence_s)
    is_late = silence_s > limits.lag_s + POLL_S / 2
    if watch.error or is_late or missed > limits.missed * len(watch.polls):
        yield steady.failed(watch.error or said)
        return
    yield steady.passed(said, narrowly=missed > 0)
    if isinstance(device, Dobot):
        yield _promptness(probe, part)


def _attached(part: str, watch: _Watch) -> Finding:
    attached = finding("attached", part, "attached")
    if watch.error:
        return attached.failed(f"it failed after {len(watch.polls) * POLL_S:.1f} s: {watch.error}")
    return attached.passed("it stayed on the USB bus")


def _promptness(probe: Probe, part: str) -> Finding:
    """Time the quickest of three answers, so that one lost segment does not count."""
    prompt, host, waits = finding("prompt", part, "prompt"), probe.host, []
    try:
        address = probe.bound(part, "address")
        with closing(dobot.CommandPort(host, address, dobot.DASHBOARD_PORT)) as board:
            for _ in range(3):
                asked = host.now()
                board.ask("RobotMode()")
                waits.append(host.now() - asked)
    except OSError as error:
        return prompt.failed(f"its dashboard does not answer: {error}")
    is_prompt = min(waits) < probe.profile.diagnostics.tolerances.lag_s / 2
    return (prompt.passed if is_prompt else prompt.failed)(f"it answers in {min(waits):.2f} s")


def _judge_leader(
    probe: Probe, part: str, watch: _Watch, side: Side, at_rest: bool
) -> Iterator[Finding]:
    limits = probe.profile.diagnostics.tolerances
    names = (name for name in channels(probe.profile.devices[part]) if name != GRIPPER)
    joints = {name: values for name in names if len(values := watch.values(name)) >= 10}
    if not joints:
        return
    # Second differences, so that a hand which moves it smoothly is not taken for noise.
    noise = max(float(np.median(np.abs(np.diff(values, 2)))) for values in joints.values())
    quiet, said = finding("quiet", part, "quiet"), f"its readings jump by about {noise:.3f} rad"
    if noise > limits.joint_rad:
        yield quiet.failed(said)
        return
    yield quiet.passed(said, narrowly=noise > limits.joint_rad / 3)
    if not (at_rest and side.rest):
        return
    read = {name: float(np.median(joints[name])) for name in joints if name in side.rest}
    off = [name for name in read if abs(read[name] - side.rest[name]) > limits.rest_rad]
    zeroed = finding("zero", part, "calibrated")
    said = "; ".join(f"{name} reads {read[name]:.2f}, not {side.rest[name]:.2f}" for name in off)
    if len(off) > len(read) / 2:
        yield zeroed.blocked(f"it does not seem to be at its start pose: {said}")
    elif off:
        yield zeroed.failed(f"at its start pose {said}")
    else:
        yield zeroed.passed("it reads as it should at its start pose")


def _judge_camera(
    probe: Probe, part: str, watch: _Watch, camera: Camera | None
) -> Iterator[Finding]:
    """Judge a camera that has streamed alone, while the others are still open."""
    limits, together = probe.profile.diagnostics.tolerances, finding("together", part, "unshared")
    if camera is None or not (watch.error or any(watch.polls)):
        yield together.failed(watch.error or "it streams alone, but not beside the other cameras")
        return
    yield together.passed("it streams beside the other cameras")
    steady, silence_s = finding("steady", part, "steady"), watch.longest_silence_s
    if not watch.error and silence_s > limits.stale_s:
        yield steady.failed(f"it sent no frame for {silence_s:.1f} s")
        return
    pictures: list[np.ndarray] = []
    for _ in range(2):
        watch.attempt(lambda: pictures.append(camera.wait_for_frame().pixels()))
    yield _attached(part, watch)
    if watch.error:
        return
    yield steady.passed("its frames kept coming")
    view, brightest = finding("view", part, "view"), np.percentile(pictures[1], 99)
    judge = view.passed if brightest > DARK else view.failed
    yield judge(f"the brightest of its picture is {brightest:.0f} of 255")
    quiet, grain = finding("quiet", part, "quiet"), difference(*pictures)
    said = f"its pixels change by about {grain:.0f} of 255 from frame to frame"
    is_narrow = grain > limits.picture * 2 / 3
    yield quiet.failed(said) if grain > limits.picture else quiet.passed(said, is_narrow)
