"""Shared widgets: a styled panel, and a row of buttons that changes with the state."""

from collections.abc import Callable
from dataclasses import dataclass

import ipywidgets as widgets

from spine_lab.ui.rendering import render_macro

Work = Callable[[], object]


def panel(*parts: widgets.Widget) -> widgets.Widget:
    """Stack some widgets, in the style of the templates."""
    style = widgets.HTML(render_macro("style"), layout={"display": "none"})
    return widgets.VBox([style, *parts], layout={"max_width": "980px"}).add_class("spine")


@dataclass(frozen=True)
class Choice:
    """A button's label and action. The `is_main` one is highlighted."""

    label: str
    work: Work
    is_main: bool = False


class ButtonRow:
    """A row of buttons, which passes a clicked button's action to `run`."""

    def __init__(self, run: Callable[[Work], object]) -> None:
        self._run = run
        self._disabled = False
        self.widget = widgets.HBox(layout={"flex_flow": "row wrap"})

    @property
    def buttons(self) -> dict[str, widgets.Button]:
        """The buttons, by label."""
        return {button.description: button for button in self.widget.children}

    def offer(self, choices: list[Choice]) -> None:
        """Replace the buttons."""
        old = self.widget.children
        self.widget.children = [self._button(choice) for choice in choices]
        for button in old:
            button.close()

    def disable(self, disabled: bool) -> None:
        """Grey the buttons out, or bring them back."""
        self._disabled = disabled
        for button in self.widget.children:
            button.disabled = disabled

    def _button(self, choice: Choice) -> widgets.Button:
        button = widgets.Button(
            description=choice.label,
            button_style="primary" if choice.is_main else "",
            disabled=self._disabled,
            layout={"width": "auto", "min_width": "84px"},
        )
        button.on_click(lambda _: self._run(choice.work))
        return button
