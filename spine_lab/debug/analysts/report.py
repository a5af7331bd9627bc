"""What an analyst is given, and what it gives back."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import get_args

from spine_lab.adapters import Step
from spine_lab.debug.edits import Edit
from spine_lab.debug.events import Observed, Proposal
from spine_lab.debug.secrets import Secrets
from spine_lab.devices.findings import Aspect, Id
from spine_lab.profile import Profile

WORKSPACE = "workspace"
"""The part that is blamed for a change to the software that the profile does not model."""

DISABLING: tuple[Aspect, ...] = tuple(aspect for aspect in get_args(Aspect) if aspect != "side")
"""The aspects whose failure stops a part working. A part on the wrong side works."""


@dataclass(frozen=True)
class Evidence:
    """All that an analyst sees. There is no Host in it, so there is nothing that it can do."""

    profile: Profile
    observed: Observed
    software: Mapping[str, str]
    """The text of the workspace's code and settings, by path."""
    known_good: Mapping[str, str]
    secrets: Secrets
    root: Path
    """Where the workspace is."""
    known_modes: Mapping[str, int] = field(default_factory=dict)
    """The permissions that the known-good files had."""


@dataclass(frozen=True)
class Cause:
    """Something that may be wrong: `part` has lost the aspect that it `breaks`."""

    id: Id
    part: str
    breaks: Aspect
    text: str
    prior: float
    edit: Edit | None = None
    step: Step | None = None
    """For a cause on the computer, which no playbook covers: what the operator can do about it."""
    advice: str = ""
    """What the checks have to add to the step that cures it."""
    is_a_guess: bool = False
    """Whether its edit, though it takes back no change, must be shown to be needed."""

    def as_edit(self, why: str) -> Proposal:
        """Propose its edit. One that takes back a change is made on suspicion."""
        assert self.edit
        what = "Try a change to" if self.is_a_guess else "Change"
        if self.part == WORKSPACE:
            what = "Try without the change at"
        text = f"{what} {self.edit.place()} of {self.edit.file}."
        return Proposal(
            kind="edit",
            verb="edit",
            target=self.edit.file,
            text=f"Try with {self.edit.file} restored." if self.edit.creates else text,
            why=why,
            cause=self.id,
            edit=self.edit,
            is_trial=self.is_a_guess or self.part == WORKSPACE,
        )


@dataclass(frozen=True)
class Clue:
    """A failed finding, which any cause that breaks one of `aspects` of one of `parts` explains."""

    finding: Id
    parts: Collection[str]
    aspects: Collection[Aspect]
    is_direct: bool
    """A direct clue has a cause of its own. Any other may only follow from another's."""
    alternatives: Collection[tuple[str, Aspect]] = ()
    """Other parts, each with the one aspect whose loss would explain it too."""

    @cached_property
    def losses(self) -> set[tuple[str, Aspect]]:
        """Each part and aspect whose loss would explain it."""
        return {*product(self.parts, self.aspects), *self.alternatives}

    def fits(self, cause: Cause) -> bool:
        """Say whether a cause would explain this clue."""
        return (cause.part, cause.breaks) in self.losses


@dataclass(frozen=True)
class Report:
    """One analyst's reading."""

    clues: list[Clue] = field(default_factory=list)
    causes: list[Cause] = field(default_factory=list)
    doubts: dict[Id, float] = field(default_factory=dict)
    """Causes that no check has failed on, but which may upset the pipeline. Each has the factor by
    which what was seen raises its prior."""
