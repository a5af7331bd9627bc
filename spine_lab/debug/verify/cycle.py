"""Puts a cycle together, and leaves the secrets out of its record."""

import base64
import io
from contextlib import ExitStack, closing

import PIL.Image

from spine_lab.adapters import Operator
from spine_lab.adapters.host import Image
from spine_lab.debug.checks import ros, survey
from spine_lab.debug.checks.access import offer_to_free, unusable
from spine_lab.debug.checks.probe import Probe
from spine_lab.debug.checks.soak import soak
from spine_lab.debug.events import Observed
from spine_lab.debug.findings import Finding, Trace, failures, finding
from spine_lab.debug.secrets import Secrets
from spine_lab.debug.verify import following
from spine_lab.debug.verify.nudge import nudge_followers
from spine_lab.debug.verify.pipeline import Pipeline
from spine_lab.debug.verify.previews import Previews
from spine_lab.debug.verify.rolling import judge_drives
from spine_lab.debug.verify.servo_order import check_servo_order
from spine_lab.debug.verify.signals import Signals
from spine_lab.debug.verify.window import watch
from spine_lab.engine.errors import HostError

KEPT_OUTPUT = 4000
"""Characters, of each command."""

THUMBNAIL = (160, 120)


def observe(
    probe: Probe, operator: Operator | None, seal: str, secrets: Secrets, brief: bool = False
) -> Observed:
    """Run a whole cycle with an operator, or without one only the checks that need no motion.

    A rig that passes the first checks is watched for flaws too, unless the look is to be `brief`.
    """
    host, profile = probe.host, probe.profile
    started, digests = host.now(), host.workspace.digests(profile.software.outputs)
    traces: list[Trace] = []
    outputs: dict[str, str] = {}
    may_move = operator is not None and operator.confirm(profile.safety.before_motion)
    if operator is None:
        findings = survey(probe)
        findings += [] if brief or failures(findings) else soak(probe, at_rest=False)
    elif not may_move:
        reason = "the operator did not allow motion; without a terminal, that takes --yes"
        findings = [*survey(probe), *_untested(probe, reason)]
    else:
        offer_to_free(probe, operator)
        with Pipeline(probe, operator) as pipeline:
            pipeline.start("set_up")
            findings = survey(probe)
            operator.rest_leaders()
            findings += [] if failures(findings) else soak(probe, at_rest=True)
            findings += [] if failures(findings) else nudge_followers(probe)
            measured, traces = _teleoperate(probe, operator, pipeline)
        worked = all(finding.status == "passed" for finding in measured)
        findings, outputs = [*findings, *pipeline.findings(worked), *measured], pipeline.outputs
        if all(finding.status == "passed" for finding in findings):
            findings += check_servo_order(probe, operator)
    hide = secrets.hide
    return Observed(
        is_cycle=may_move,
        findings=[f.model_copy(update={"evidence": hide(f.evidence)}) for f in findings],
        seal=seal,
        digests=digests,
        seconds=round(host.now() - started, 2),
        outputs={name: hide(text)[-KEPT_OUTPUT:] for name, text in outputs.items()},
        traces=traces,
        pictures={part: _png(picture) for part, picture in probe.pictures.items()},
    )


def _teleoperate(
    probe: Probe, operator: Operator, pipeline: Pipeline
) -> tuple[list[Finding], list[Trace]]:
    signals = Signals(probe)
    signals.read_held()
    pipeline.start("bring_up", "teleoperation")
    if not pipeline.is_teleoperating:
        return _untested(probe, "the pipeline did not come up"), []
    with ExitStack() as stack:
        try:
            topics = list(probe.profile.topics)
            tap = stack.enter_context(closing(ros.open_tap(probe, topics))) if topics else None
        except HostError as error:
            return [unusable("ros", str(error)), *_untested(probe, "ROS cannot be watched")], []
        since, previews = probe.host.now(), Previews(probe, tap)
        turns = watch(probe, operator, signals, previews)
        until = probe.host.now()
        previews.note_holders({process.pid for process in pipeline.processes.values()})
    pipeline.stop()
    signals.read_held()
    follows = [
        result
        for side, turn in turns.items()
        for result in following.judge_side(probe.profile, signals, side, turn)
    ]
    followed = all(result.status == "passed" for result in follows)
    published = ros.judge_arms(probe.profile, tap.latest(), followed) if tap else ()
    cameras = previews.findings(until, followed)
    traces = list(following.traces(probe.profile, signals, since, until))
    return [*follows, *judge_drives(probe.profile, signals), *published, *cameras], traces


def _untested(probe: Probe, reason: str) -> list[Finding]:
    followers = (part for side in probe.profile.components.sides.values() for part in side.follower)
    checks = [*(("follows", p) for p in followers), *(("rolls", p) for p in probe.profile.drives)]
    return [finding(*check, "follows", "readiness").blocked(reason) for check in checks]


def _png(pixels: Image) -> str:
    picture, file = PIL.Image.fromarray(pixels), io.BytesIO()
    picture.thumbnail(THUMBNAIL)
    picture.save(file, "PNG")
    return base64.b64encode(file.getvalue()).decode("ascii")
