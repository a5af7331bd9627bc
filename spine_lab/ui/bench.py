"""A twin's bench, where the user is the operator's hands."""

from collections.abc import Callable
from functools import partial

import ipywidgets as widgets

from spine_lab.adapters.operator import display_name
from spine_lab.assembly.twin import Twin
from spine_lab.sim.operator_actions import verbs_for
from spine_lab.sim.rig import load_rig
from spine_lab.ui.controls import ButtonRow, Choice, Work


class Bench:
    """Pick a part, and do something to it. It shows only what a person would see."""

    def __init__(self, twin: Twin, run: Callable[[Work], None]) -> None:
        self._twin, self._rig = twin, load_rig(twin.state.rig)
        self._asked: tuple[str, str] | None = None
        self.part = widgets.Dropdown(
            options=[(display_name(name), name) for name in self._rig.parts],
            description="Bench",
            style={"description_width": "initial"},
            layout={"width": "250px"},
        )
        self.verbs = ButtonRow(run)
        self.widget = widgets.HBox(
            [self.part, self.verbs.widget],
            layout={
                "flex_flow": "row wrap",
                "padding": "6px",
                "margin": "8px 0 0",
                "border": "1px dashed #8a8f98",
            },
        )
        self.part.observe(lambda _: self._offer(), "value")
        self._offer()

    def refresh(self, asked: tuple[str, str] | None) -> None:
        """Turn to the verb and the part that the case asks for, when that is something new."""
        if asked != self._asked:
            self._asked = asked
            if asked and asked[1] in self._rig.parts:
                self.part.value = asked[1]
            self._offer()

    def _offer(self) -> None:
        part = self.part.value
        self.verbs.offer(
            [
                Choice(
                    verb.replace("_", " ").capitalize(),
                    partial(self._do, verb, part),
                    is_main=(verb, part) == self._asked,
                )
                for verb in verbs_for(self._rig, part)
            ]
        )

    def _do(self, verb: str, part: str) -> str:
        reply = self._twin.do(verb, part)
        return (
            f"{display_name(verb).capitalize()} the {display_name(part)}: {reply.answer or 'done'}."
        )
