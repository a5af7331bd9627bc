"""The bench. On a twin it is the operator's hands; on a real rig it notes what they have done."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from spine_lab.adapters import Reply
from spine_lab.adapters.operator import COMPUTER, VERBS, Verb, display_name
from spine_lab.assembly.twin import Twin
from spine_lab.debug import Status, playbook
from spine_lab.debug.analysts.report import WORKSPACE
from spine_lab.profile import Profile
from spine_lab.sim.operator_actions import verbs_for
from spine_lab.sim.rig import load_rig
from spine_lab.ui.account import step_in_words
from spine_lab.ui.rendering import render_macro
from spine_lab.ui.screen import ButtonRow, Choice, Screen
from spine_lab.ui.wiring import chances

Verbs = Mapping[str, Sequence[Verb]]

_LABELS = {("configure", COMPUTER): "End stray programs"}


def verbs_of_twin(twin: Twin) -> Verbs:
    """Return what can be done to each part of a twin, and at its computer."""
    rig = load_rig(twin.state.rig)
    return {part: verbs_for(rig, part) for part in (*rig.parts, COMPUTER)}


def verbs_of_profile(profile: Profile) -> Verbs:
    """Return the repairs that a profile knows for each part."""
    steps = dict.fromkeys(a.key for a in playbook.actions(profile) if not a.answers)
    known = {p: [v for v in VERBS if (v, p) in steps] or ["service"] for p in profile.parts}
    return known | {COMPUTER: ["configure"]}


class Bench:
    """Pick a part, and do something to it. It shows only what a person would see."""

    def __init__(
        self,
        screen: Screen,
        verbs: Verbs,
        do: Callable[[str, str], Reply],
        run: Callable[[Choice], None],
        is_twin: bool = True,
    ) -> None:
        self._screen, self.parts, self._do, self._is_twin = screen, verbs, do, is_twin
        self._status, self._said = Status(), ""
        self._asked: tuple[str, str] | None = None
        self.verbs = ButtonRow(screen, "verbs", run)
        screen.show(parts=render_macro("console.parts", list(verbs)))
        screen.observe(self._selected, "part")
        screen.part = next(iter(verbs))

    @property
    def part(self) -> str:
        """The part that is selected, here and in the wiring diagram."""
        return self._screen.part

    @part.setter
    def part(self, name: str) -> None:
        self._screen.part = name

    def refresh(self, status: Status, asked: tuple[str, str] | None = None) -> None:
        """Show the suspects, and turn to the verb and the part that are newly asked for."""
        if status.findings != self._status.findings:
            self._said = ""
        is_new, self._status, self._asked = asked != self._asked, status, asked
        if is_new and asked and asked[1] in self.parts:
            self.part = asked[1]
        self._offer()

    def label(self, verb: str, part: str) -> str:
        """Return the words on a step's button."""
        special = _LABELS.get((verb, part)) if self._is_twin else None
        return special or display_name(verb).capitalize()

    def _selected(self, _: object) -> None:
        self._said = ""
        self._offer()

    def _offer(self) -> None:
        part = self.part
        chance = chances(self._status).get(WORKSPACE if part == COMPUTER else part)
        choices = [
            Choice(
                self.label(verb, part),
                partial(self._handle, verb, part),
                (verb, part) == self._asked,
            )
            for verb in self.parts.get(part, ())
        ]
        self.verbs.offer(choices)
        html = render_macro("console.bench", part, chance, self._said, self._is_twin, bool(choices))
        self._screen.show(bench=html)

    def _handle(self, verb: str, part: str) -> None:
        reply = self._do(verb, part)
        outcome = reply.answer or ("done" if self._is_twin else "noted")
        self._said = f"{step_in_words(verb, part)}: {outcome}."
