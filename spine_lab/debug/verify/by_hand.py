"""Commands that the operator runs: those that need root, and those that run all day."""

from spine_lab.adapters import Operator
from spine_lab.debug.checks.context import CheckContext
from spine_lab.devices.can import CanAdapter
from spine_lab.devices.findings import Finding, failures, finding
from spine_lab.profile.schema import Program


def have_run(context: CheckContext, operator: Operator, program: Program) -> bool:
    """Ask for a command unless its effect is there already, and say whether it is there now."""
    if _has_effect(context, program):
        return True
    text = f"Run this in another terminal, in the workspace:\n\n    {program.run}\n\nHave you?"
    if not operator.confirm(text):
        return False
    deadline = context.host.now() + program.timeout_s
    while not _has_effect(context, program):
        if context.host.now() >= deadline:
            return False
        context.host.sleep(0.5)
    return True


def judge_effect(name: str, program: Program, has_effect: bool) -> Finding:
    """Return the finding. A failure is its own cause, so no software is taken back for it."""
    runs = finding("runs", name, "runs", "software")
    subject = f"`{program.run}`, which the operator runs,"
    if has_effect:
        return runs.passed(f"{subject} has had its effect")
    return runs.failed(f"{subject} has not had its effect ({program.effect})")


def _has_effect(context: CheckContext, program: Program) -> bool:
    """For `can_links`, adapters that are missing do not count: no command can bring them up."""
    try:
        if program.effect == "can_links":
            adapters = [p for p, d in context.profile.devices.items() if isinstance(d, CanAdapter)]
            return not failures(CanAdapter.check(context, adapters), "readiness")
        context.host.connect("127.0.0.1", program.awaited_port or 0, 1.0).close()
    except OSError:
        return False
    return True
