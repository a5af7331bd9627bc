"""Puts a cycle together, and leaves the secrets out of its record."""

import base64
import io
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace

import PIL.Image

from spine_lab.adapters import Operator
from spine_lab.adapters.host import Image
from spine_lab.debug.checks.context import CheckContext
from spine_lab.debug.checks.dropouts import connection_counts
from spine_lab.debug.checks.soak import soak
from spine_lab.debug.checks.start_pose import judge_zeros, unlock_leaders
from spine_lab.debug.checks.survey import check_devices, offer_to_free, survey
from spine_lab.debug.events import Observed, Trace
from spine_lab.debug.program_errors.output import excerpt
from spine_lab.debug.secrets import Secrets
from spine_lab.debug.verify import following, moving
from spine_lab.debug.verify.channels import Sides
from spine_lab.debug.verify.hands_free import watch
from spine_lab.debug.verify.monitor import Monitor
from spine_lab.debug.verify.pipeline import Pipeline
from spine_lab.debug.verify.servo_order import check_servo_order
from spine_lab.debug.verify.signals import Signals
from spine_lab.debug.verify.silent_leaders import judge_heard
from spine_lab.debug.verify.window import CATCH_UP_S, Motion, Window, apart
from spine_lab.devices.findings import Finding, Id, failures, finding, merged, unusable
from spine_lab.engine.errors import HostError
from spine_lab.profile.software import Software

THUMBNAIL = (320, 240)


def observe(
    context: CheckContext,
    operator: Operator | None,
    seal: str,
    secrets: Secrets,
    brief: bool = False,
) -> Observed:
    """Run a whole cycle with an operator, or without one only the checks that need no motion.

    A rig that passes the first checks is soaked too, unless the look is to be `brief`.
    """
    host, profile = context.host, context.profile
    started, digests = host.now(), Software(host.workspace, profile).digests()
    traces: list[Trace] = []
    outputs: dict[str, str] = {}
    counts = connection_counts(context)
    may_move = operator is not None and operator.confirm(profile.safety.before_motion)
    if operator is not None:
        context.confirm = context.may_open = operator.confirm
        context.permit = operator.permit
    if operator is None:
        findings = survey(context)
        if not (brief or failures(findings)):
            findings += soak(context)
        if not brief:
            findings += _if_it_is_running(context)
    elif not may_move:
        reason = "the operator did not allow motion; without a terminal, that takes --yes"
        findings = [*survey(context), *_untested(context, reason)]
    else:
        offer_to_free(context, operator)
        with Pipeline(context, operator) as pipeline:
            pipeline.start("set_up")
            findings = survey(context)
            unlock_leaders(context, operator)
            operator.rest_leaders()
            if not failures(findings):
                findings = merged(findings, soak(context, at_rest=True, operator=operator))
            if not failures(findings):
                findings += _check_followers(context)
            checks_passed = all(finding.status == "passed" for finding in findings)
            measured, traces = _teleoperate(context, operator, pipeline, checks_passed)
        findings = merged(findings, _with_the_commands(pipeline, measured))
        outputs = pipeline.outputs
        # The wrong joints' motion may also have tripped a guard that ends the pipeline.
        ended_in_motion = checks_passed and traces and not pipeline.had_kept_running
        if ended_in_motion or all(finding.status == "passed" for finding in findings):
            findings = merged(findings, check_servo_order(context, operator))
    observed = Observed(
        is_cycle=may_move,
        findings=_by_socket(context, _with_what_was_noticed(context, findings)),
        seal=seal,
        digests=digests,
        seconds=round(host.now() - started, 2),
        outputs=outputs,
        traces=traces,
        pictures={part: _png(picture) for part, picture in context.pictures.items()},
        counts_before=counts,
        counts_after=connection_counts(context),
    )
    return _for_the_record(observed, secrets)


def keep_watching(
    context: CheckContext, operator: Operator, observed: Observed, seconds: float, secrets: Secrets
) -> Observed:
    """Return an observation with a hands-free watch added: of the devices alone, if it failed."""
    started = context.host.now()
    if observed.passed:
        may_move = observed.is_cycle or operator.confirm(context.profile.safety.before_motion)
        findings, outputs = watch(context, operator, seconds, may_move)
    else:
        findings, outputs = failures(soak(context, seconds=seconds, operator=operator)), {}
    update = {
        "findings": merged(observed.findings, _by_socket(context, findings)),
        "outputs": observed.outputs | outputs,
        "seconds": round(observed.seconds + context.host.now() - started, 2),
        "watched_s": seconds,
        "counts_after": connection_counts(context),
    }
    return _for_the_record(observed.model_copy(update=update), secrets)


def _for_the_record(observed: Observed, secrets: Secrets) -> Observed:
    hide = secrets.redact

    def hidden(found: Finding) -> Finding:
        if why := found.explanation:
            edit = why.edit and why.edit.model_copy(
                update={"old": secrets.hide(why.edit.old), "new": secrets.hide(why.edit.new)}
            )
            why = why.model_copy(
                update={"text": hide(why.text), "step": hide(why.step), "edit": edit}
            )
        return found.model_copy(update={"evidence": hide(found.evidence), "explanation": why})

    findings = list(map(hidden, observed.findings))
    outputs = {name: excerpt(hide(text)) for name, text in observed.outputs.items()}
    return observed.model_copy(update={"findings": findings, "outputs": outputs})


def _with_the_commands(pipeline: Pipeline, measured: list[Finding]) -> list[Finding]:
    """Add the commands' findings. While one fails, a part that stood still cannot be judged.

    Nor can one that is off its leader: it may have been left where it was last told to go.
    """
    unexplained = [
        found
        for found in failures(measured, "readiness")
        if found.aspect in ("follows", "stream") and not found.explanation
    ]
    idle = [found for found in unexplained if found.symptom in (None, "idle", "locked")]
    commands = list(pipeline.findings(was_idle=bool(idle)))
    if failed := [found.part for found in failures(commands, "terminal")]:
        reason = f"it cannot be judged until {failed[0]} runs"
        left = idle + [found for found in unexplained if found.symptom == "mismapped"]
        measured = [
            found.blocked(reason).model_copy(update={"symptom": None}) if found in left else found
            for found in measured
        ]
    return [*commands, *measured]


def _with_what_was_noticed(context: CheckContext, findings: list[Finding]) -> list[Finding]:
    """Add the readers' failures, and block those behind a part with two sources of commands."""
    upset = {found.part for found in context.noticed}
    return merged(
        (
            found.blocked("another source of commands is in the way")
            if found.status == "failed"
            and not upset.isdisjoint(context.profile.path_to_host(found.part)[1:])
            else found
            for found in findings
        ),
        context.noticed,
    )


def _by_socket(context: CheckContext, findings: list[Finding]) -> list[Finding]:
    """Report a unit's faults under the part whose socket it is in, if two may be swapped.

    If the rig works, only their plugs were swapped, and the new sockets are stored.
    """
    moved = context.in_another_socket
    if all(finding.status == "passed" for finding in findings):
        if any(finding.id.kind == "follows" for finding in findings):
            for part, (_, socket) in moved.items():
                context.saw(part, {"usb_port": socket})
        return findings
    places = {other: part for part, (other, _) in moved.items()}
    places |= {part: other for part, (other, _) in moved.items()}
    return [
        found.model_copy(update={"part": place, "id": Id(found.id.kind, place)})
        if found.analyst == "hardware" and (place := places.get(found.part))
        else found
        for found in findings
    ]


def _if_it_is_running(context: CheckContext) -> list[Finding]:
    """Check the devices that need the pipeline. If none is there, the user has not started it."""
    before, findings = set(context.seen), check_devices(context, needing_the_pipeline=True)
    if context.seen != before or failures(findings, "software"):
        return findings
    return [found.blocked(f"{found.evidence}; start the pipeline, or a case") for found in findings]


def _check_followers(context: CheckContext) -> Iterator[Finding]:
    """Have the followers that no relay will show test themselves."""
    profile = context.profile
    if not any(program.stack for program in profile.pipeline.commands.values()):
        for side in profile.goals.follows.values():
            for part in side.follower:
                yield from profile.devices[part].check_motion(context, part)


def _teleoperate(
    context: CheckContext, operator: Operator, pipeline: Pipeline, checks_passed: bool
) -> tuple[list[Finding], list[Trace]]:
    host, profile, signals = context.host, context.profile, Signals(context)
    sides = Sides(context, signals)
    signals.read_held()
    pipeline.start("bring_up", "teleoperation", checks_passed=checks_passed)
    if not pipeline.is_teleoperating:
        return _untested(context, "the pipeline did not come up"), []
    if failures(beside := check_devices(context, needing_the_pipeline=True)):
        return [*beside, *_untested(context, "the checks beside the pipeline must pass first")], []
    try:
        monitor, motion = _measure(context, operator, pipeline, sides)
    except HostError as error:
        return [unusable("ros", str(error)), *_untested(context, "ROS cannot be watched")], []
    since, follows = monitor.since, following.judge(context, sides, motion)
    is_open = all(found.symptom == "off_goal" for found in failures(follows))
    if pipeline.had_kept_running and is_open and not all(map(sides.is_live, profile.goals.follows)):
        unlock_leaders(context, operator)
        operator.rest_leaders()
        pipeline.start("bring_up", "teleoperation")
        monitor, motion = _measure(context, operator, pipeline, sides, again=True)
        follows = merged(following.judge(context, sides, motion), failures(follows))
    if pipeline.had_kept_running and moving.may_have_come_back(profile, signals):
        pipeline.start("bring_up", "teleoperation")
        host.sleep((monitor.until - monitor.since) / 3)
        pipeline.stop()
        signals.read_held()
    followed = all(result.status == "passed" for result in follows)
    moved, published = moving.judge_moves(profile, signals), monitor.judge_topics(followed)
    cameras = monitor.previews.findings(monitor.until, followed)
    traces = list(following.traces(context, sides, since, monitor.until))
    by_eye = following.judge_by_eye(profile, motion) if followed else ()
    heard = judge_heard(context, signals) if pipeline.had_kept_running else ()
    goals = profile.goals.follows
    zeros = [
        judge_zeros(context, goals[side].leader[0], goals[side], pose)
        for side, pose in motion.at_rest.items()
    ]
    registers = following.after_failing(context, follows)
    return [
        *beside,
        *heard,
        *zeros,
        *follows,
        *registers,
        *by_eye,
        *moved,
        *published,
        *cameras,
    ], traces


def _measure(
    context: CheckContext, operator: Operator, pipeline: Pipeline, sides: Sides, again: bool = False
) -> tuple[Monitor, Motion]:
    """Have the leaders moved, then stop the pipeline and read the devices that it held."""
    if pipeline.relays:
        context.host.sleep(CATCH_UP_S)
    with ExitStack() as stack:
        monitor = Monitor(context, pipeline, sides.signals, stack)
        sides.signals.listen_to_commands(stack)
        window = Window(context, operator, sides, monitor)
        motion = window.exercise(again)
        monitor.end()
        if pipeline.is_teleoperating:
            motion = replace(motion, looked_unlike=window.compare_by_eye())
        for side, goal in context.profile.goals.follows.items():
            leader = goal.leader[0]
            is_unchecked = goal.rest and context.profile.devices[leader].is_silent_at_rest
            if pipeline.is_teleoperating and (pipeline.relays or is_unchecked):
                why = "Its follower is about to go limp." if pipeline.relays else ""
                pose = window.bring_back(side, why)
                if is_unchecked and apart(goal.rest, pose) > context.profile.tolerances.rest_rad:
                    pose |= window.bring_back(side, "Lift it a little, and put it down again.")
                if pose and is_unchecked:
                    motion = replace(motion, at_rest={**motion.at_rest, side: pose})
                monitor.retake_stills()
    pipeline.stop()
    sides.signals.read_held()
    return monitor, motion


def _untested(context: CheckContext, reason: str) -> list[Finding]:
    """Return a blocker for each goal that needs the pipeline to run."""
    profile, goals = context.profile, context.profile.goals
    followers = (part for side in goals.follows.values() for part in side.follower)
    pending = [finding("follows", part, "follows", "readiness") for part in followers]
    pending += [moving.begin_finding(profile, part) for part in goals.moves]
    if not pending:
        parts = dict.fromkeys([*goals.streams, *goals.publishes])
        pending = [finding("preview", part, "stream", "readiness") for part in parts]
    return [result.blocked(reason) for result in pending]


def _png(pixels: Image) -> str:
    picture, file = PIL.Image.fromarray(pixels), io.BytesIO()
    picture.thumbnail(THUMBNAIL)
    picture.save(file, "PNG")
    return base64.b64encode(file.getvalue()).decode("ascii")
