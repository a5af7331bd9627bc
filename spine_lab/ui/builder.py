"""The profile builder as a widget, in which the operator confirms each part of the draft."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

from spine_lab.adapters.connection import Connectable
from spine_lab.assembly.building import QUESTIONS, build_profile
from spine_lab.assembly.person import Person
from spine_lab.ui.rendering import render_macro
from spine_lab.ui.screen import ButtonRow, Choice, Screen
from spine_lab.ui.wording import for_a_notebook
from spine_lab.ui.worker import Worker


class ProfileBuilder:
    """A widget that builds a profile. It takes the arguments of `build_profile`."""

    def __init__(
        self, rig: Connectable, documents: Iterable[str | Path] = (), **options: Any
    ) -> None:
        self.screen = self.widget = Screen(render_macro("console.builder", rig.folder.name))
        self.worker = Worker(rig, self.screen)
        self.commands = ButtonRow(self.screen, "replies", self.worker.run)
        self._build = partial(build_profile, rig, list(documents), confirm=self._confirm, **options)
        self.commands.offer([Choice("Build the profile", self._run, True, "Building")])
        self._reach(-1)

    def _run(self) -> None:
        self.screen.show(next="")
        self._reach(0)
        build = self._build()
        if not build.problems:
            self._reach(len(QUESTIONS) + 1)
        self.screen.show(next=for_a_notebook(render_macro("console.built", build)))

    def _confirm(self, text: str) -> bool:
        """Ask the operator. Any question but the three is about a guess in the first draft."""
        asked = [n for n, question in enumerate(QUESTIONS.values()) if text.endswith(question)]
        self._reach(asked[0] if asked else 0)
        is_confirmed = Person(self.worker.dialogue).confirm(text)
        if is_confirmed and asked:
            self._reach(asked[0] + 1)
        return is_confirmed

    def _reach(self, step: int) -> None:
        self.screen.show(steps=render_macro("console.steps", step))

    def __repr__(self) -> str:
        return "<The profile builder, which shows as a widget>"

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        return self.widget.displayed_as(repr(self))
