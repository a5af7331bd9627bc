"""Commands that check a rig and work a case on it."""

import shlex
import shutil
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import spine_lab
from spine_lab.cli.models import model_options
from spine_lab.cli.options import PATH, folder_argument
from spine_lab.cli.outcome import Command, Group, Outcome, rig_in
from spine_lab.engine.errors import InputError

if TYPE_CHECKING:
    from spine_lab.debug import Status


def _outcome(status: "Status", folder: Path, is_right: bool, lead: str = "") -> Outcome:
    """Report a status, and the command that comes next."""
    from spine_lab.assembly.rig_file import twin_folder

    place = shlex.quote(str(folder))
    if status.closed:
        hint = f"Store the incident with: spine-lab closeout {place}"
    elif status.ready:
        hint = f"Close the case with: spine-lab debug finish {place}"
    elif status.next and status.next.edit:
        hint = f"Make this edit with: spine-lab debug after-fix {place} --apply"
    elif status.next:
        reply = "--answer TEXT" if status.next.answers else "--done"
        hint = f"Then: spine-lab debug continue {place} {reply}  (or --cant)"
        if twin := twin_folder(folder):
            bench = place if twin == folder.resolve() else shlex.quote(str(twin))
            action = f"{status.next.verb} {status.next.target}"
            hint = f"Do it with: spine-lab twin do {bench} {action}\n{hint}"
    else:
        hint = f"After a repair of your own: spine-lab debug after-fix {place}"
    if status.can_retry and not status.next:
        hint += f"\nTo be offered the same steps and edits again: spine-lab debug retry {place}"
    return Outcome(status.as_json() | {"hint": hint}, f"{lead}{status}\n\n{hint}", is_right)


@click.command(cls=Command)
@folder_argument
def check(folder: Path) -> Outcome:
    """Run the checks that need no motion."""
    status = spine_lab.check(rig_in(folder))
    return Outcome(status.as_json(), str(status), status.ready)


@click.group(cls=Group)
def debug() -> None:
    """Work a case until the rig teleoperates."""


@debug.command()
@folder_argument
@click.option("--afresh", is_flag=True, help="Store the open case, and begin a new one.")
@model_options
def start(folder: Path, afresh: bool, **agent: Any) -> Outcome:
    """Open a case, or take up the open one, and run a cycle."""
    status = spine_lab.Case(rig_in(folder), **agent).start(afresh)
    return _outcome(status, folder, status.ready)


@debug.command("after-fix")
@folder_argument
@click.option("--apply", is_flag=True, help="Make the proposed edit first.")
@model_options
def after_fix(folder: Path, apply: bool, **agent: Any) -> Outcome:
    """Run a cycle on the files as they are now."""
    status = spine_lab.Case(rig_in(folder), **agent).after_fix(apply)
    return _outcome(status, folder, status.ready)


@debug.command("continue")
@folder_argument
@click.option("--done", is_flag=True, help="The step has been done.")
@click.option("--cant", is_flag=True, help="It cannot be done, or the edit is refused.")
@click.option("--answer", metavar="TEXT", default="", help="The answer to the question.")
@model_options
def proceed(folder: Path, done: bool, cant: bool, answer: str, **agent: Any) -> Outcome:
    """Reply to the proposed step or question."""
    if [done, cant, bool(answer)].count(True) != 1:
        raise InputError("give one of: --done, --cant, --answer TEXT")
    status = spine_lab.Case(rig_in(folder), **agent).proceed(done=not cant, answer=answer)
    return _outcome(status, folder, status.ready)


@debug.command()
@folder_argument
@model_options
def retry(folder: Path, **agent: Any) -> Outcome:
    """Offer again all that was refused, undone, or done to no effect."""
    status = spine_lab.Case(rig_in(folder), **agent).retry()
    return _outcome(status, folder, status.ready)


@debug.command("record-step")
@folder_argument
@click.argument("verb")
@click.argument("part")
def record_step(folder: Path, verb: str, part: str) -> Outcome:
    """Say that you did something to a part unasked, for the history and the report."""
    return _outcome(spine_lab.Case(rig_in(folder)).record_step(verb, part), folder, True)


@debug.command()
@folder_argument
def finish(folder: Path) -> Outcome:
    """Close the case, if its last cycle passed and a hands-free watch finds nothing."""
    status = spine_lab.Case(rig_in(folder)).finish()
    return _outcome(status, folder, status.closed)


@debug.command()
@folder_argument
@model_options
def auto(folder: Path, **agent: Any) -> Outcome:
    """Carry out each proposal, until the case closes or nothing is left to try."""
    from spine_lab.ui import account

    case = spine_lab.Case(rig_in(folder), **agent)
    status = case.auto()
    return _outcome(status, folder, status.closed, lead=f"{account.as_text(case.history)}\n")


@debug.command()
@folder_argument
def evidence(folder: Path) -> Outcome:
    """Write what an agent may read about the last cycle, with the secrets hidden."""
    from spine_lab.adapters import Workspace
    from spine_lab.engine import files

    case = spine_lab.Case(rig_in(folder))
    texts, place = case.model_context(), case.journal.path.with_name("evidence")
    shutil.rmtree(place, ignore_errors=True)
    for path, text in texts.items():
        files.write_text(Workspace(place).locate(path), text, mode=0o600)
    return Outcome({"folder": str(place), "files": list(texts)}, f"Wrote {place}")


@debug.command()
@folder_argument
@click.argument("verb")
@click.argument("target")
@click.option("--old", default="", help="For `edit`: text that stands once in the file TARGET.")
@click.option("--new", default="", help="For `edit`: what replaces it.")
@click.option("--why", required=True, help="The evidence, in one sentence.")
def propose(folder: Path, verb: str, target: str, **texts: str) -> Outcome:
    """Propose an edit or a playbook step of your own, in place of the diagnoser's."""
    from spine_lab.debug.triage.decision import Decision

    decision = Decision(
        action="edit" if verb == "edit" else "step", verb=verb, target=target, **texts
    )
    return _outcome(spine_lab.Case(rig_in(folder)).propose(decision), folder, True)


@debug.command()
@folder_argument
def undo(folder: Path) -> Outcome:
    """Undo the latest edit."""
    return _outcome(spine_lab.Case(rig_in(folder)).undo(), folder, True)


@debug.command()
@folder_argument
def status(folder: Path) -> Outcome:
    """Show where the case stands, and run nothing."""
    from spine_lab.assembly.rig_file import twin_folder
    from spine_lab.debug.case_status import case_status
    from spine_lab.debug.journals import Journals

    twin_folder(folder)  # It refuses a folder that holds no rig.
    standing = case_status(folder.resolve(), Journals(folder.resolve()).latest)
    return _outcome(standing, folder, standing.ready)


@click.command(cls=Command)
@folder_argument
def closeout(folder: Path) -> Outcome:
    """End the case, and store it in the incident memory."""
    from spine_lab.debug.events import ClosedOut

    case = spine_lab.Case(rig_in(folder))
    data = case.closeout().as_json()
    resolved = bool((ended := case.history.last(ClosedOut)) and ended.resolved)
    text = "resolved, with its fixes" if resolved else "unresolved; no fix is remembered"
    return Outcome(data | {"resolved": resolved}, f"Stored the incident as {text}.", resolved)


@click.command(cls=Command)
@folder_argument
@click.option("--out", type=PATH, help="By default, beside the journal.")
def report(folder: Path, out: Path | None) -> Outcome:
    """Write the latest case as one HTML file."""
    path = spine_lab.Case(rig_in(folder)).report(out)
    return Outcome({"report": str(path)}, f"Wrote {path}")


COMMANDS = (check, debug, closeout, report)
