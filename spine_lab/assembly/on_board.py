"""What is inside one robot of a field twin, and the crew that lays hands on it."""

import math
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

from spine_lab.adapters import Step
from spine_lab.assembly.repair import Repair
from spine_lab.assembly.twin import Twin
from spine_lab.debug.events import Observed, Proposal
from spine_lab.profile import load_profile
from spine_lab.sim import truth
from spine_lab.sim.field.faults import RIG
from spine_lab.sim.field.field import Field
from spine_lab.sim.session import scratch_copy
from spine_lab.team.refinement.health import RepairStatus

WALK, OTHER_STEP_S = 1.4, 60.0
"""The crew's metres a second, and its seconds for a step that no playbook has."""


class OnBoard:
    """A rig twin, made when it is first needed. What does not work in it fails in the field."""

    def __init__(
        self, field: Field, name: str, folder_for: Callable[[str], Path], seed: int, has_crew: bool
    ) -> None:
        self._field, self._name, self._has_crew = field, name, has_crew
        self._folder_for, self._seed = folder_for, seed
        self._crew_at = field.base

    @cached_property
    def rig(self) -> Twin:
        """Its parts, workspace, profile and cases."""
        folder = self._folder_for(self._name)
        return Twin(RIG, physics=self._field.engine, seed=self._seed, folder=folder)

    @cached_property
    def _repair(self) -> Repair:
        return Repair(self.rig)

    def inject(self, kind: str, part: str) -> None:
        """Give it one of the rig's faults."""
        self.rig.inject(kind, part)
        self._take_effect()

    def step_repair(self, is_waiting: bool) -> RepairStatus | None:
        """Be its Mechanic, and charge the field for the time that the crew and the cycles take."""
        case, seconds = self._repair.case, 0.0
        journal, before = case.journal, len(case.history.events)
        if self._has_crew and is_waiting and (step := case.status.next) and not step.edit:
            seconds = self._lend_a_hand(step)
        if (visit := self._repair()) is None:
            return None
        events = case.history.events[before if case.journal is journal else 0 :]
        seconds += sum(event.seconds for event in events if isinstance(event, Observed))
        if visit.state in ("repaired", "unrepairable"):
            self._crew_at = self._field.base
        self._take_effect()
        return visit._replace(seconds=seconds)

    def _lend_a_hand(self, proposal: Proposal) -> float:
        """Walk to the robot and do one step. Return how long that takes."""
        assert proposal.verb != "edit"
        with self.rig.stage() as stage:
            reply = stage.operator.perform(Step(proposal.verb, proposal.target))
        self._repair.case.proceed(done=reply.done, answer=reply.answer)
        profile, at = load_profile(self.rig.folder / "profile"), self._field.bodies[self._name].at
        takes = (
            playbook.seconds
            for playbook in profile.procedures.playbooks
            if playbook.verb == proposal.verb
            and proposal.target in profile.select(playbook.applies_to)
        )
        metres, self._crew_at = math.dist(self._crew_at, at), at
        return metres / WALK + next(takes, OTHER_STEP_S)

    def _take_effect(self) -> None:
        with scratch_copy(self.rig.folder) as stage:
            self._field.disable(self._name, truth.lost_systems(stage))
