"""Puts a cycle together, and leaves the secrets out of its record."""

import base64
import io

import PIL.Image

from spine_lab.adapters import Operator
from spine_lab.adapters.host import Image
from spine_lab.debug.checks import survey
from spine_lab.debug.checks.probe import Probe
from spine_lab.debug.events import Observed
from spine_lab.debug.findings import Finding, Trace, finding
from spine_lab.debug.software import Secrets
from spine_lab.debug.verify import following
from spine_lab.debug.verify.pipeline import Pipeline
from spine_lab.debug.verify.previews import Previews
from spine_lab.debug.verify.signals import Signals
from spine_lab.debug.verify.window import watch

KEPT_OUTPUT = 4000
"""Characters, of each command."""

THUMBNAIL = (160, 120)


def observe(probe: Probe, operator: Operator | None, seal: str) -> Observed:
    """Run a whole cycle with an operator, or without one only the checks that need no motion."""
    host, profile = probe.host, probe.profile
    started, digests = host.now(), host.workspace.digests(profile.software.outputs)
    traces: list[Trace] = []
    with Pipeline(host, profile) as pipeline:
        if operator is None:
            findings = survey(probe)
        elif not operator.confirm(profile.safety.before_motion):
            findings = [*survey(probe), *_untested(probe, "the operator did not allow motion")]
        else:
            pipeline.start("set_up")
            findings = survey(probe)
            measured, traces = _teleoperate(probe, operator, pipeline)
            worked = all(finding.status == "passed" for finding in measured)
            findings += [*pipeline.findings(worked), *measured]
    hide = Secrets(host.workspace, profile).hide
    return Observed(
        is_cycle=operator is not None,
        findings=[f.model_copy(update={"evidence": hide(f.evidence)}) for f in findings],
        seal=seal,
        digests=digests,
        seconds=round(host.now() - started, 2),
        outputs={name: hide(text)[-KEPT_OUTPUT:] for name, text in pipeline.outputs.items()},
        traces=traces,
        pictures={part: _png(picture) for part, picture in probe.pictures.items()},
    )


def _teleoperate(
    probe: Probe, operator: Operator, pipeline: Pipeline
) -> tuple[list[Finding], list[Trace]]:
    signals = Signals(probe)
    operator.rest_leaders()
    signals.read_held()
    pipeline.start("bring_up", "teleoperation")
    if not pipeline.is_teleoperating:
        pipeline.stop()
        return _untested(probe, "the pipeline did not come up"), []
    since, previews = probe.host.now(), Previews(probe)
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
    cameras = previews.findings(until, followed=all(f.status == "passed" for f in follows))
    return [*follows, *cameras], list(following.traces(probe.profile, signals, since, until))


def _untested(probe: Probe, reason: str) -> list[Finding]:
    followers = (part for side in probe.profile.components.sides.values() for part in side.follower)
    return [finding("follows", part, "follows", "readiness").blocked(reason) for part in followers]


def _png(pixels: Image) -> str:
    picture, file = PIL.Image.fromarray(pixels), io.BytesIO()
    picture.thumbnail(THUMBNAIL)
    picture.save(file, "PNG")
    return base64.b64encode(file.getvalue()).decode("ascii")
