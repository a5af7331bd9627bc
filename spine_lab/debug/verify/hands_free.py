"""The long watch before a close, which catches faults that come and go."""

from collections.abc import Iterator
from contextlib import ExitStack

from spine_lab.adapters import Move, Operator
from spine_lab.adapters.operator import display_name
from spine_lab.debug.checks.context import CheckContext
from spine_lab.debug.checks.soak import drops_out, longest_silence_s, soak
from spine_lab.debug.checks.start_pose import unlock_leaders
from spine_lab.debug.checks.survey import check_devices
from spine_lab.debug.verify.monitor import Monitor
from spine_lab.debug.verify.pipeline import Pipeline
from spine_lab.debug.verify.signals import Signals
from spine_lab.debug.verify.silent_leaders import judge_steady, silent_leaders
from spine_lab.devices.findings import Finding, failures, finding, merged, unusable
from spine_lab.engine.errors import HostError

WATCH = "watch"
"""The check whose finding says what was watched."""


def watch(
    context: CheckContext, operator: Operator, seconds: float, may_move: bool
) -> tuple[list[Finding], dict[str, str]]:
    """Watch the running pipeline, then the devices themselves if that has not shown them all.

    Return the findings, and what each command printed.
    """
    goals, signals = context.profile.goals, Signals(context)
    findings: list[Finding] = []
    outputs: dict[str, str] = {}
    watched, not_covered = [], f"A fault that comes less often than every {seconds:g} s"
    if goals.moves or not may_move:
        reason = "it moves the robot by itself" if goals.moves else "motion was not allowed"
        not_covered += f"; a pipeline that fails after a while, as {reason}"
    else:
        with Pipeline(context, operator) as pipeline:
            findings = list(_watch_pipeline(context, operator, pipeline, signals, seconds))
        findings, outputs = [*pipeline.findings(was_idle=False), *findings], pipeline.outputs
        watched.append("the running pipeline")
        for part in silent_leaders(context, signals):
            share = 1 - sum(map(bool, signals.answers[part])) / len(signals.answers[part])
            when = "which was mostly at rest" if share > 0.5 else "while it paused"
            if share:
                not_covered += f"; dropouts of the {display_name(part)}, {when}"
    if not watched or failures(findings) or not _has_shown_everything(context, signals):
        findings = merged(findings, soak(context, seconds=seconds, operator=operator))
        watched.append("every device")
    summary = finding(WATCH, "rig", "sealed", "software").passed(
        f"Watched for {seconds:g} s: {', then '.join(watched)}"
    )
    return [
        *merged(findings, context.noticed),
        summary.model_copy(update={"not_covered": not_covered}),
    ], outputs


def _watch_pipeline(
    context: CheckContext, operator: Operator, pipeline: Pipeline, signals: Signals, seconds: float
) -> Iterator[Finding]:
    host, profile = context.host, context.profile
    pipeline.start("set_up")
    unlock_leaders(context, operator)
    operator.rest_leaders()
    pipeline.start("bring_up", "teleoperation")
    if pipeline.is_teleoperating:
        yield from check_devices(context, needing_the_pipeline=True)
    starts = [profile.procedures.teleoperate.replace("{side}", s) for s in profile.goals.follows]
    devices, goals = profile.devices, profile.goals.follows
    swayed = [s for s in goals if any(devices[part].is_silent_at_rest for part in goals[s].leader)]
    then = "keep the leaders swaying, as they may send nothing at rest" if swayed else "hands off"
    text = " ".join([*starts, f"Then {then}: the running pipeline is being watched."])
    with ExitStack() as stack:
        try:
            monitor = Monitor(context, pipeline, signals, stack)
        except HostError as error:
            yield unusable("ros", str(error))
            return
        for side in goals:
            operator.begin(
                Move(side, 1.0, text, seconds, "sway" if side in swayed else "hands_off")
            )
        while (elapsed_s := host.now() - monitor.since) < seconds and pipeline.is_teleoperating:
            operator.show_wait(text, elapsed_s, seconds)
            monitor.sample_for(min(1.0, seconds - elapsed_s))
        operator.show_wait(text, seconds, seconds)
        monitor.take_stills()
        monitor.end()
    pipeline.stop()
    if pipeline.had_kept_running:
        yield from _judge_silences(context, signals)
        yield from (found for found in monitor.judge_topics(False) if found.status != "blocked")
        yield from monitor.previews.freshness(monitor.until)


def _judge_silences(context: CheckContext, signals: Signals) -> Iterator[Finding]:
    """A relayed part is heard only when the pipeline asks it, so its silence may be a stall."""
    limits = context.profile.tolerances
    for part, answers in signals.answers.items():
        silence_s = longest_silence_s(answers)
        said = f"beside the pipeline, it was silent for up to {silence_s:.1f} s"
        if context.profile.devices[part].is_silent_at_rest:
            yield judge_steady(context, part, answers)
        elif part in signals.relayed:
            polled = finding("polled", part, "stream", "readiness")
            yield polled.judged(silence_s < limits.stale_s, said)
        else:
            steady = finding("steady", part, "steady")
            yield steady.judged(not drops_out(answers, context.profile.devices[part], limits), said)


def _has_shown_everything(context: CheckContext, signals: Signals) -> bool:
    """Say whether any device that dropped out would have been noticed beside the pipeline.

    A software stack stops when a camera does.
    """
    profile, goals = context.profile, context.profile.goals
    has_stack = any(program.stack for program in profile.pipeline.commands.values())
    arms = [part for part, device in profile.devices.items() if device.channels]
    return all(part in signals.answers for part in arms) and all(
        has_stack
        or camera.preview
        or part in goals.publishes
        or profile.devices[part].NEEDS_PIPELINE
        for part, camera in goals.streams.items()
    )
