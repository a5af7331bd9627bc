"""An agent's decision, and the rules by which it becomes a proposal or goes back."""

import keyword
import re
from typing import Literal

from pydantic import BaseModel, Field

from spine_lab.debug import playbook
from spine_lab.debug.analysts.report import Evidence
from spine_lab.debug.edits import Edit
from spine_lab.debug.events import Diagnosed, Edited, Performed, Proposal
from spine_lab.debug.history import History
from spine_lab.debug.secrets import PLACEHOLDER
from spine_lab.debug.triage.model_context import shown
from spine_lab.devices.findings import Id
from spine_lab.engine.model import Refused
from spine_lab.profile.secret_keys import blank_secrets
from spine_lab.profile.settings import line_end, without_comments

MAX_LINES = 20

_REACHES_OUT = re.compile(r"\.\./|~/|\w+://[^\s\"']+|\$\(|[`|;&>]")
_SHELL = (".sh", ".bash", ".env")


class Decision(BaseModel):
    """One edit to a file, one step for the operator, or that there is nothing to propose."""

    action: Literal["edit", "step", "stop"]
    target: str = Field(description="The file's path in the workspace, or the part.")
    verb: str = Field(description="For a step: its verb. Otherwise empty.")
    old: str = Field(description="For an edit: text that stands exactly once in the file.")
    new: str = Field(description="For an edit: what replaces it.")
    why: str = Field(description="The evidence, in one sentence.")


def to_proposal(
    decision: Decision, evidence: Evidence, history: History, diagnosed: Diagnosed
) -> Proposal | None:
    """Return the proposal that a decision amounts to.

    Raises:
        Refused: It breaks a rule, which the message names.
    """
    why = " ".join(evidence.secrets.redact(decision.why).split())[:500].rstrip(".")
    if decision.action == "edit":
        return _edit(decision, why, evidence, history, diagnosed)
    return _step(decision, why, evidence, history, diagnosed) if decision.action == "step" else None


def _step(
    decision: Decision, why: str, evidence: Evidence, history: History, diagnosed: Diagnosed
) -> Proposal:
    wanted = decision.verb, decision.target
    actions = [a for a in playbook.offered(evidence) if (a.step.verb, a.step.part) == wanted]
    if not actions:
        raise Refused("the playbook has no such step; the brief lists each verb with its parts")
    spent = playbook.spent(evidence.profile, history)
    if (action := next((a for a in actions if a.key not in spent), None)) is None:
        raise Refused("that step has been tried enough, or could not be done")
    cured = [suspect.id for suspect in diagnosed.suspects if suspect.id in action.cures]
    return action.proposed(why, cured[0] if cured else action.cause)


def _edit(
    decision: Decision, why: str, evidence: Evidence, history: History, diagnosed: Diagnosed
) -> Proposal:
    path = (
        decision.target
        if decision.target in evidence.software
        else decision.target.removeprefix("workspace/")
    )
    if path not in evidence.software:
        raise Refused("only the workspace's existing files of code and settings can be edited")
    text = shown(evidence.software, evidence)[path]
    old, new = (re.sub(r"\r?\n", line_end(text), part) for part in (decision.old, decision.new))
    if not old or text.count(old) != 1 or old == new:
        raise Refused(f"`old` must stand once in {path}, not {text.count(old)} times, and change")
    edit = Edit.between(path, text, text.replace(old, new), evidence.secrets)
    demand_modest(edit, f"{text}\n{shown(evidence.known_good, evidence).get(path, '')}")
    lately = history.since_the_last_retry()
    tried = [e.edit for e in lately.all(Edited)] + [e.proposal.edit for e in lately.all(Performed)]
    if edit in tried or edit in lately.since_the_last_repair().tried_edits():
        raise Refused("that edit has been made or refused before")
    same = diagnosed.proposal if diagnosed.proposal and diagnosed.proposal.edit == edit else None
    return Proposal(
        kind="edit",
        verb="edit",
        target=path,
        text=f"Change {edit.place()} of {path}.",
        why=why,
        cause=same.cause if same else Id("changed", path),
        edit=edit,
        is_trial=same.is_trial if same else True,
    )


def demand_modest(edit: Edit, before: str) -> None:
    """Refuse an edit that does more than correct. The pipeline will run what it writes."""
    old, new = "".join(edit.old), "".join(edit.new)
    if max(len(edit.old), len(edit.new)) > MAX_LINES or len(new) > 200 * MAX_LINES:
        raise Refused(f"an edit changes at most {MAX_LINES} lines")
    if PLACEHOLDER.search(old + blank_secrets({edit.file: new})[edit.file]):
        raise Refused("a line that holds a secret cannot be edited")
    code = without_comments(edit.file, new)
    signs = {s for s in _REACHES_OUT.findall(code) if len(s) > 1 or edit.file.endswith(_SHELL)}
    if added := sorted(sign for sign in signs if sign not in old):
        raise Refused(f"an edit cannot reach outside the workspace or run more: {added[0]}")
    if edit.file.endswith((".py", *_SHELL)):
        plain = re.sub(r"""(?m)(?<![a-zA-Z])("[^"\n]*"|'[^'\n]*')|^export \w+=\S*""", "", code)
        known = {*_names(without_comments(edit.file, before)), *keyword.kwlist}
        if strangers := sorted(_names(plain) - known):
            raise Refused(f"code may use only names that its file has or had, not {strangers[0]}")


def _names(code: str) -> set[str]:
    return set(re.findall(r"(?<!\w)[^\W\d]\w*", code))
