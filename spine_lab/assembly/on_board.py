"""The rig on board one robot of a field twin, and the simulated crew that repairs it."""

import math
from pathlib import Path

from spine_lab.adapters import Step
from spine_lab.assembly.repair import DebuggerRepairHook
from spine_lab.assembly.twin import Twin
from spine_lab.debug.events import Proposal
from spine_lab.debug.history import History
from spine_lab.profile import load_profile
from spine_lab.sim import truth
from spine_lab.sim.field.faults import RIG
from spine_lab.sim.field.field import Field
from spine_lab.sim.session import scratch_copy
from spine_lab.team.refinement.health import RepairStatus

WALKING_SPEED, DEFAULT_STEP_S = 1.4, 60.0
"""The crew's speed in m/s, and its time for a step that is in no playbook."""


class OnboardRig:
    """A robot's rig twin. A system that fails in it also fails in the field."""

    def __init__(self, field: Field, name: str, folder: Path, seed: int, has_crew: bool) -> None:
        self._field, self._name, self._has_crew = field, name, has_crew
        self.rig = Twin(RIG, physics=field.engine, seed=seed, folder=folder)
        self._repair, self._crew_at = DebuggerRepairHook(self.rig), field.base

    def inject(self, kind: str, part: str) -> None:
        """Inject one of the rig's faults."""
        self.rig.inject(kind, part)
        self._sync_failures()

    def step_repair(self, is_waiting: bool) -> RepairStatus | None:
        """Act as the RepairHook, and add the time that the crew and the cycles take."""
        case, seconds = self._repair.case, 0.0
        journal, before = case.journal, len(case.history.events)
        if self._has_crew and is_waiting and (step := case.status.next) and not step.edit:
            seconds = self._perform_step(step)
        status = self._repair()
        if status is None:
            return None
        events = case.history.events[before if case.journal is journal else 0 :]
        seconds += History(events).machine_s
        if status.state in ("repaired", "unrepairable"):
            self._crew_at = self._field.base
        self._sync_failures()
        return status._replace(seconds=seconds)

    def _perform_step(self, proposal: Proposal) -> float:
        """Walk to the robot and do one step. Return the time taken, in seconds."""
        assert proposal.verb != "edit"
        with self.rig.stage() as stage:
            reply = stage.operator.perform(Step(proposal.verb, proposal.target))
        self._repair.case.proceed(done=reply.done, answer=reply.answer)
        profile, at = load_profile(self.rig.folder / "profile"), self._field.bodies[self._name].at
        durations = (
            playbook.seconds
            for playbook in profile.procedures.playbooks
            if playbook.verb == proposal.verb
            and proposal.target in profile.select(playbook.applies_to)
        )
        metres, self._crew_at = math.dist(self._crew_at, at), at
        return metres / WALKING_SPEED + next(durations, DEFAULT_STEP_S)

    def _sync_failures(self) -> None:
        with scratch_copy(self.rig.folder) as stage:
            self._field.disable(self._name, truth.lost_systems(stage))
