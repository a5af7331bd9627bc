"""The console for debugging a rig by hand in lab 2: probes and operator actions, but no advice."""

from functools import cached_property, partial
from typing import Any

from spine_lab.assembly.twin import Twin
from spine_lab.debug import Status
from spine_lab.debug.events import Observed
from spine_lab.profile import load_profile
from spine_lab.study.labs import mysteries
from spine_lab.ui.account import Passage, step_in_words
from spine_lab.ui.bench import Bench, verbs_of_twin
from spine_lab.ui.rendering import render_macro
from spine_lab.ui.rig_screen import RigScreen
from spine_lab.ui.screen import ButtonRow, Choice
from spine_lab.ui.worker import Worker


class MysteryConsole:
    """The screen of one mystery."""

    def __init__(self, mystery: mysteries.Mystery) -> None:
        self._mystery, self._seen = mystery, list[Observed]()
        profile = load_profile(mystery.folder / "profile")
        self._view = view = RigScreen(Twin.open(mystery.folder), profile, "Failed checks")
        self.screen, self.replay, self.widget = view.screen, view.replay, view.widget
        self.worker = worker = Worker(mystery, self.screen, after=self._refresh)
        self.bench = Bench(self.screen, verbs_of_twin(mystery), mystery.do, worker.run)
        self.probes = ButtonRow(self.screen, "replies", worker.run)
        self.probes.offer(
            [
                Choice("Probe", partial(self._probe, False), is_main=True, doing="Probing"),
                Choice("Run a cycle", partial(self._probe, True), doing="Running a cycle"),
            ]
        )
        self._refresh()

    def _probe(self, with_motion: bool) -> None:
        self._seen.append(self._mystery.probe(with_motion))

    def _refresh(self) -> None:
        last, actions = self._seen[-1] if self._seen else None, self._mystery.actions.events()
        works = bool(last and last.is_cycle and last.passed)
        status = Status(findings=last.findings if last else [], ready=works)
        place = f"{self._mystery.folder.name}, actions so far: {len(actions)}"
        steps = [Passage(f"{step_in_words(action.verb, action.part)}.") for action in actions]
        self._view.show(
            status,
            [seen for seen in self._seen if seen.is_cycle],
            state=render_macro(
                "console.state", "ready" if works else "open", status.headline, place
            ),
            next=render_macro("console.mystery", last),
            suspects=render_macro("console.evidence", status.blockers),
            history=render_macro("console.history", steps),
        )
        self.bench.refresh(status)


class Mystery(mysteries.Mystery):
    """A rig with hidden faults. As the last line of a notebook cell, it shows its console."""

    @cached_property
    def console(self) -> MysteryConsole:
        """The widgets for probing the rig and acting on its parts."""
        return MysteryConsole(self)

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        return {**self.console.widget._repr_mimebundle_(**options), "text/plain": repr(self)}
