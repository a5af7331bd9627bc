"""The profile builder as a widget, in which the operator confirms each part of the draft."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

from spine_lab.adapters.connection import Connectable
from spine_lab.assembly.building import build_profile
from spine_lab.assembly.person import Person
from spine_lab.ui.controls import ButtonRow, Choice, panel
from spine_lab.ui.worker import Worker


class ProfileBuilder:
    """A widget that builds a profile. It takes the arguments of `build_profile`."""

    def __init__(
        self, rig: Connectable, documents: Iterable[str | Path] = (), **options: Any
    ) -> None:
        self.worker = worker = Worker(rig)
        self.commands = ButtonRow(worker.run)
        worker.rows.append(self.commands)
        confirm = Person(worker.dialogue).confirm
        build = partial(build_profile, rig, list(documents), confirm=confirm, **options)
        self.commands.offer([Choice("Build the profile", lambda: repr(build()), is_main=True)])
        self.widget = panel(self.commands.widget, worker.widget)

    def __repr__(self) -> str:
        return "<The profile builder, which shows as a widget>"

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        return {**self.widget._repr_mimebundle_(**options), "text/plain": repr(self)}
