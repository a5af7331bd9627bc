"""Closes a case whose last cycle passed, unless a last look and a long watch find something."""

from collections.abc import Iterator
from itertools import pairwise

from spine_lab.adapters.operator import display_name
from spine_lab.debug.analysts import software
from spine_lab.debug.analysts.report import WORKSPACE
from spine_lab.debug.case_runner import CaseRunner
from spine_lab.debug.case_status import changed_since_cycle, edits_since
from spine_lab.debug.checks.context import CheckContext
from spine_lab.debug.checks.dropouts import dropouts
from spine_lab.debug.coverage import covered, not_covered
from spine_lab.debug.events import Closed, Diagnosed, Observed
from spine_lab.debug.known_good import record_known_good
from spine_lab.devices.findings import Finding, failures, merged


def close(runner: CaseRunner) -> None:
    """Close the case, or journal and diagnose what stands in the way."""
    history = runner.history
    if history.verified and history.last(Observed, Diagnosed) is history.verified:
        runner.settle()
    if (proof := runner.history.verified) is None:
        return
    observed, context = runner.look(runner.history.seal, with_motion=False, brief=True)
    observed = _with(observed, list(_changes_since(runner, proof, context)))
    if observed.passed and runner.history.closed:
        return
    went_away = _went_away(runner, proof)
    if observed.passed:
        observed = _with(observed, list(_intermittent(runner, proof, observed, went_away)))
    seconds = runner.profile.tolerances.watch_s * (2 if went_away else 1)
    if observed.passed and proof.watched_s < seconds:
        observed = runner.watch(observed, context, seconds)
        observed = _with(observed, list(filter(None, [edits_since(runner.folder, proof)])))
    if not observed.passed:
        runner.record(observed, context)
        runner.settle()
        return
    findings = merged(proof.findings, observed.findings)
    unjudged = _changed_since_it_worked(runner, proof)
    record_known_good(runner.folder, runner.workspace, runner.profile)
    runner.journal.append(
        Closed(
            covered=list(covered(findings)),
            not_covered=list(not_covered(runner.profile, findings, went_away, unjudged)),
            seconds=observed.seconds,
        )
    )


def _changes_since(runner: CaseRunner, proof: Observed, context: CheckContext) -> Iterator[Finding]:
    for moved in context.rebound:
        yield changed_since_cycle(
            moved.part, f"its {moved.field} became {moved.new} after the last cycle"
        )
    for part, (_, socket) in context.in_another_socket.items():
        yield changed_since_cycle(part, f"it went to USB socket {socket} after the last cycle")
    context.rebound.clear()  # The next cycle finds them again, and can ask the operator.
    yield from filter(None, [edits_since(runner.folder, proof)])


def _changed_since_it_worked(runner: CaseRunner, proof: Observed) -> list[str]:
    """List the files that differ from the known-good ones, in more than checked settings."""
    causes = software.analyse(runner.evidence(proof)).causes
    return sorted({cause.id.subject for cause in causes if cause.part == WORKSPACE})


def _went_away(runner: CaseRunner, proof: Observed) -> list[Finding]:
    """Return what has failed or dropped out since the last repair, on the same software."""
    since = runner.history.since_the_last_repair().all(Observed)
    since = [observed for observed in since if observed.digests == proof.digests]
    failed = [f for observed in since for f in failures(observed.findings)]
    for earlier, later in pairwise(since):
        failed += dropouts(runner.profile, earlier.counts_after, later.counts_before)
    return merged([], (found for found in failed if found.analyst != "software"))


def _intermittent(
    runner: CaseRunner, proof: Observed, now: Observed, went_away: list[Finding]
) -> Iterator[Finding]:
    """Yield a failure for each dropout or passing fault that the operator did not cause."""
    operator = runner.rig.operator
    if lost := list(dropouts(runner.profile, proof.counts_after, now.counts_before)):
        names = ", the ".join(display_name(found.part) for found in lost)
        question = "Did you unplug that, switch it off, or restart the computer?"
        if not operator.permit(f"Since the last cycle, the {names} went and came back. {question}"):
            yield from lost
    listed = "".join(f"\n    {found.id}: {found.evidence}" for found in went_away)
    if went_away and operator.permit(
        f"No repair is on record for:\n{listed}\n\nDid that go away by itself?"
    ):
        for found in went_away:
            evidence = f"this came and went by itself: {found.evidence}"
            aspect = "steady" if found.aspect in ("connected", "complete") else found.aspect
            yield found.model_copy(update={"evidence": evidence, "aspect": aspect})


def _with(observed: Observed, findings: list[Finding]) -> Observed:
    return observed.model_copy(update={"findings": merged(observed.findings, findings)})
