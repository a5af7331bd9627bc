"""The tools with which an agent works a case. Their docstrings are for the agent."""

import shlex
from pathlib import Path

from spine_lab.adapters import Workspace
from spine_lab.assembly.rig import open_rig, twin_of
from spine_lab.assembly.rig_file import RIG_FILE
from spine_lab.assembly.scan import Scan
from spine_lab.debug import Case, Status
from spine_lab.debug.events import Edited, Performed
from spine_lab.debug.secrets import Secrets
from spine_lab.debug.triage.decision import Decision
from spine_lab.debug.triage.model_context import BRIEF
from spine_lab.engine.model import Refused
from spine_lab.engine.model.read_only_files import PAGE, ReadOnlyFiles
from spine_lab.engine.model.session import MAX_RESULT
from spine_lab.profile import load_profile
from spine_lab.profile.secret_keys import blank_secrets
from spine_lab.sim.layout import WORLD_FILE


class RigTools:
    """The rig of one folder. On a real one, no tool moves anything or changes the workspace."""

    def __init__(self, folder: Path, hint: bool) -> None:
        self._folder, self._hint = folder, hint

    def scan(self) -> str:
        """List the servos, cameras and CAN links that are attached, and what is wrong with them.

        Nothing moves, and nothing is written.
        """
        is_rig = any((self._folder / name).is_file() for name in (RIG_FILE, WORLD_FILE))
        return str(Scan.run(twin_of(open_rig(self._folder)) if is_rig else None))

    def run_cycle(self) -> str:
        """Open a case on the rig, or take up the open one, and run a verification cycle.

        A cycle checks the software and hardware, starts the user's program, and measures whether
        the robot moves as it should. Begin here. While it fails: read_evidence, then propose_step
        or propose_edit, then carry_out. There may be several faults. When it passes, close_case.
        On a real rig only the operator can run it; this then gives the command to pass on.
        """
        return self._shown(self._on_a_twin("start").start())

    def case_status(self) -> str:
        """Say where the case stands, and what to do next. It runs nothing."""
        return self._shown(self._case.status)

    def read_evidence(self, path: str = BRIEF, first_line: int = 1) -> str:
        """Read 200 lines of one file of evidence on the last cycle, which must have failed.

        Start with brief.md: the failed checks, what has been tried, each step that the operator
        can do, and the other files. checks.txt has every check; output/ what the programs printed;
        changes.diff what has changed since the rig last worked; profile/ its parts, wiring, right
        settings, failure modes and procedures; workspace/ the user's software. Secrets are hidden.
        """
        evidence = ReadOnlyFiles(self._case.model_context())
        if path not in evidence.texts:
            raise Refused(f"there is no file {path[:80]!r}; there are:\n{evidence.list_files()}")
        page = _cut(evidence.read_file(path, first_line))
        if (total := len(evidence.texts[path].splitlines())) >= first_line + PAGE:
            page += f"\n(it has {total} lines)"
        return f"{page}\n\nFiles:\n{_cut(evidence.list_files())}" if path == BRIEF else page

    def search_evidence(self, text: str) -> str:
        """Find the lines, in all files of evidence, that contain a text in any letter case."""
        return _cut(ReadOnlyFiles(self._case.model_context()).search(text))

    def propose_step(self, verb: str, part: str, why: str) -> str:
        """Propose one step for the operator, such as `reseat` on a cable. Nothing is done yet.

        brief.md lists each verb with its parts, its cost in a person's time, and what is asked.
        Choose the best chance for its cost. `inspect` asks the operator to look, and changes
        nothing. `why` is the evidence, in one sentence. It replaces any proposal that stands.
        """
        return self._propose(
            Decision(action="step", verb=verb, target=part, old="", new="", why=why)
        )

    def propose_edit(self, file: str, old: str, new: str, why: str) -> str:
        """Propose to replace `old`, which stands once in a workspace file, by `new`.

        Nothing is written yet. Change at most 20 lines, touch no secret, and use only names that
        the file has or had. Never weaken a check, hide an error or drop a device. Changes in
        changes.diff may be the user's own work: leave alone what the evidence does not point at.
        """
        return self._propose(
            Decision(action="edit", verb="", target=file, old=old, new=new, why=why)
        )

    def carry_out(self) -> str:
        """Have the simulated operator carry out the proposal, and run a cycle after a repair.

        An edit is kept only if a check passes because of it. One that is not kept is tried again
        along with your next edit, as one fault may hide another. On a real rig only the operator
        can approve an edit or confirm a step; this then gives the command to pass on.
        """
        proposal = self._case.status.next
        case = self._on_a_twin(*_command_for(self._case.status))
        before = len(case.history.events)
        status = case.carry_out()
        since = case.history.events[before:]
        if reply := next((event for event in since if isinstance(event, Performed)), None):
            said = f"The operator: {reply.answer or ('done' if reply.done else 'cannot do that')}."
        elif any(isinstance(e, Edited) and proposal and e.edit == proposal.edit for e in since):
            said = "The edit was made."
        else:
            said = "The edit was tried, and not kept: it was not shown to make a check pass."
        return self._shown(status, f"{said}\n")

    def retry(self) -> str:
        """Allow again each step and edit that was refused, undone, or done to no effect.

        Call it only if the user says that one was refused by mistake, or not really done.
        """
        return self._shown(self._on_a_twin("retry").retry())

    def close_case(self) -> str:
        """Close the case. That works only if the last cycle passed, and a long watch finds nothing.

        Only a closed case means that the rig works. On a real rig the operator closes it.
        """
        return self._shown(self._on_a_twin("finish").finish())

    @property
    def _case(self) -> Case:
        return Case(open_rig(self._folder), hint=self._hint)

    def _on_a_twin(self, verb: str, *options: str) -> Case:
        if not twin_of((case := self._case).rig):
            raise Refused(f"this is a real rig, so nothing was done. {self._ask(verb, *options)}")
        return case

    def _ask(self, verb: str, *options: str) -> str:
        place = shlex.quote(str(self._folder))
        first = f"read the proposal with `spine-lab debug status {place}`, and " if options else ""
        command = " ".join(["spine-lab debug", verb, place, *options])
        return (
            f"Ask the operator to {first}run `{command}` in their own terminal. Then case_status."
        )

    def _propose(self, decision: Decision) -> str:
        return self._shown(self._case.propose(decision))

    def _shown(self, status: Status, lead: str = "") -> str:
        is_twin = bool(twin_of(open_rig(self._folder)))
        if status.closed:
            advice = "Tell the user what was repaired, and what was not covered."
        elif status.ready:
            advice = "Call close_case." if is_twin else self._ask("finish")
        elif status.next:
            advice = "Call carry_out." if is_twin else self._ask(*_command_for(status))
            advice += " Or propose something else."
        elif status.ledger:
            advice = "Call read_evidence, then propose_step or propose_edit."
        else:
            advice = "Call run_cycle." if is_twin else self._ask("start")
        hidden: dict[str, object] = (
            {} if self._hint else {"ledger": [], "suspects": [], "ruled_out": []}
        )
        text = str(status.model_copy(update=hidden | {"note": "", "help_request": None}))
        profile = load_profile(self._folder / "profile")
        secrets = Secrets(self._folder, Workspace(self._folder / "workspace"), profile)
        return f"{_cut(blank_secrets({BRIEF: secrets.redact(lead + text)})[BRIEF])}\n\n{advice}"


def _command_for(status: Status) -> tuple[str, ...]:
    """Return the `debug` command, and its options, with which the operator acts on a proposal."""
    if not status.next:
        raise Refused("nothing is proposed; call propose_step or propose_edit first")
    if status.next.edit:
        return "after-fix", "--apply"
    return "continue", "--answer TEXT" if status.next.answers else "--done"


def _cut(text: str) -> str:
    return text if len(text) <= MAX_RESULT else f"{text[:MAX_RESULT]}\n(cut off)"
