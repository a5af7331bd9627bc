"""The widget of the rig consoles: a frame of HTML, with panes and rows of buttons to fill."""

import itertools
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import traitlets

from spine_lab.ui.widget import View

Work = Callable[[], object]


@dataclass(frozen=True)
class Choice:
    """A button. The `is_main` one is highlighted, and `doing` is shown while its work runs."""

    label: str
    work: Work
    is_main: bool = False
    doing: str = "Working"
    tip: str = ""


@dataclass(frozen=True)
class Button:
    """A choice that is on offer."""

    key: int
    choice: Choice
    run: Callable[[Choice], object]

    def click(self) -> None:
        """Do what a click does."""
        self.run(self.choice)


class Screen(View):
    """In its `frame`, `data-pane` marks the place of a pane, and `data-row` that of some buttons.

    Attributes:
        part: The part that is selected. A click on anything with `data-part` sets it.
        busy: What is being done, while the buttons wait for it.
    """

    module = "screen.js"
    frame = traitlets.Unicode().tag(sync=True)
    panes = traitlets.Dict().tag(sync=True)
    rows = traitlets.Dict().tag(sync=True)
    part = traitlets.Unicode().tag(sync=True)
    busy = traitlets.Unicode().tag(sync=True)

    def __init__(self, frame: str) -> None:
        super().__init__(frame=frame)
        self._buttons: dict[str, list[Button]] = {}
        self._keys, self._changing = itertools.count(), threading.Lock()
        self.on_msg(self._clicked)

    def show(self, **panes: str) -> None:
        """Put HTML, already escaped, in some panes."""
        with self._changing:
            self.panes = self.panes | panes

    def offer(self, row: str, choices: list[Choice], run: Callable[[Choice], object]) -> None:
        """Replace a row's buttons. A late click on an old one does nothing."""
        with self._changing:
            buttons = self._buttons[row] = [Button(next(self._keys), c, run) for c in choices]
            shown = [[b.key, b.choice.label, b.choice.is_main, b.choice.tip] for b in buttons]
            self.rows = self.rows | {row: shown}

    def buttons(self, row: str) -> dict[str, Button]:
        """Return a row's buttons, by label."""
        return {button.choice.label: button for button in self._buttons.get(row, [])}

    def displayed_as(self, text: str) -> dict[str, Any]:
        """Return what a notebook shows: this screen or, where there are no widgets, a text."""
        data, _ = self._repr_mimebundle_() or ({}, {})
        return {**data, "text/plain": text}

    def open_page(self, name: str, page: bytes) -> None:
        """Open a page in a tab of its own, and give it to each link that has `data-page`."""
        self.send({"page": name}, [page])

    def _clicked(self, _: object, message: dict[str, Any], __: object) -> None:
        for button in itertools.chain(*list(self._buttons.values())):
            if button.key == message.get("click"):
                button.click()


@dataclass(frozen=True)
class ButtonRow:
    """One row of a screen's buttons, which passes a clicked one's choice to `run`."""

    screen: Screen
    name: str
    run: Callable[[Choice], object] = lambda choice: choice.work()

    @property
    def buttons(self) -> dict[str, Button]:
        """The buttons, by label."""
        return self.screen.buttons(self.name)

    def offer(self, choices: list[Choice]) -> None:
        """Replace the buttons."""
        self.screen.offer(self.name, choices, self.run)
