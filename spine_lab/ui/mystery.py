"""The console for debugging a rig by hand in lab 2: probes and operator actions, but no advice."""

from functools import cached_property, partial
from typing import Any

import ipywidgets as widgets

from spine_lab.assembly.twin import Twin
from spine_lab.debug import Status
from spine_lab.debug.events import Observed
from spine_lab.profile import load_profile
from spine_lab.study.labs import mysteries
from spine_lab.ui.arms import ArmReplay
from spine_lab.ui.bench import Bench
from spine_lab.ui.controls import ButtonRow, Choice, panel
from spine_lab.ui.rendering import render_macro
from spine_lab.ui.views import evidence_panels
from spine_lab.ui.worker import Worker


class MysteryConsole:
    """The widgets of one mystery."""

    def __init__(self, mystery: mysteries.Mystery) -> None:
        self._mystery, self._seen = mystery, Observed(is_cycle=False, findings=[])
        self._profile = load_profile(mystery.folder / "profile")
        self.replay = ArmReplay.of_rig(Twin.open(mystery.folder), self._profile)
        self.worker = worker = Worker(mystery, after=self._refresh)
        self.probes, self.bench = ButtonRow(worker.run), Bench(mystery, worker.run)
        probe, cycle = partial(self._probe, False), partial(self._probe, True)
        self.probes.offer([Choice("Probe", probe, is_main=True), Choice("Run a cycle", cycle)])
        worker.rows += [self.probes, self.bench.verbs]
        self._headline, self._blockers = widgets.HTML(), widgets.HTML()
        titles = list(self._panels())
        self._tabs = widgets.Tab([widgets.HTML() for _ in titles], titles=titles)
        controls = self.probes.widget, self.bench.widget, worker.widget
        self.widget = panel(self._headline, *controls, self._blockers, self.replay, self._tabs)
        self._refresh()

    def _probe(self, with_motion: bool) -> str:
        self._seen = self._mystery.probe(with_motion)
        self.replay.show([self._seen], self._profile)
        if not self._seen.passed:
            return ""
        return "It teleoperates." if with_motion else "All is well at rest. Run a cycle."

    def _panels(self) -> dict[str, str]:
        return evidence_panels(self._profile, Status(findings=self._seen.findings), self._seen)

    def _refresh(self) -> None:
        count, folder = len(self._mystery.actions.events()), self._mystery.folder.name
        text = f"{folder}, {count} {'action' if count == 1 else 'actions'} so far"
        self._headline.value = render_macro("headline", self._profile.identity.name, text)
        blockers = Status(findings=self._seen.findings).blockers
        self._blockers.value = render_macro("checks", blockers) if blockers else ""
        for tab, html in zip(self._tabs.children, self._panels().values(), strict=True):
            tab.value = html


class Mystery(mysteries.Mystery):
    """A rig with hidden faults. As the last line of a notebook cell, it shows its console."""

    @cached_property
    def console(self) -> MysteryConsole:
        """The widgets for probing the rig and acting on its parts."""
        return MysteryConsole(self)

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        return {**self.console.widget._repr_mimebundle_(**options), "text/plain": repr(self)}
