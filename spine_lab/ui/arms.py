"""The replay widget: one time cursor over the arms in 3D, the joints' plots and the cameras.

A console makes one, places it, and gives it the cycles at each refresh:

    replay = ArmReplay.of_rig(case.rig, profile, can_drag=True)
    replay.show(case.history.cycles, profile)

`show` sends nothing to the browser while the cycles are the same, and goes to the newest when
there is one more.
"""

from collections.abc import Sequence
from typing import Self

import traitlets

from spine_lab.assembly.twin import Twin
from spine_lab.debug.events import Observed
from spine_lab.devices.device import GRIPPER
from spine_lab.engine.errors import InputError
from spine_lab.profile import Profile
from spine_lab.sim.rig import load_rig
from spine_lab.study.recordings.trace import Trace
from spine_lab.ui.dragging import Dragging
from spine_lab.ui.rig_model import Json, joint_names, rig_model, scene_of
from spine_lab.ui.runs import of_cycle, of_trace
from spine_lab.ui.widget import View


class ArmReplay(View):
    """A replay of a case's cycles, or of a recording.

    Attributes:
        cycle: The number of the cycle that is shown, from 1.
        compare: The number of a cycle to show beside it, or 0.
        joints: For each arm whose leader can be dragged, the names of its channels.
        time: Where the cursor was left, in seconds. Set it to move the cursor.
    """

    module = "replay.js"
    rig = traitlets.Dict(None, allow_none=True).tag(sync=True)
    runs = traitlets.List[Json]().tag(sync=True)
    joints = traitlets.Dict().tag(sync=True)
    cycle = traitlets.Int(0).tag(sync=True)
    compare = traitlets.Int(0).tag(sync=True)
    time = traitlets.Float(0).tag(sync=True)
    _cycles: tuple[Observed, ...] = ()

    def __repr__(self) -> str:
        return f"<A replay of: {', '.join(run['title'] for run in self.runs) or 'nothing yet'}>"

    @classmethod
    def of_rig(
        cls, rig: object, profile: Profile, like: str | None = None, can_drag: bool = False
    ) -> Self:
        """Return one with no cycles yet. A real rig with no known model gets no 3D view.

        With `can_drag`, the user may teleoperate a copy of a twin by dragging its leaders.
        """
        scene = scene_of(rig, profile, like)
        replay = cls(rig=rig_model(scene) if scene else None)
        if scene and can_drag and isinstance(rig, Twin) and like in (None, rig.state.rig):
            replay.joints = _led_channels(rig, profile)
            dragging = Dragging(rig.folder, replay.send)
            replay.on_msg(lambda _, message, buffers: dragging.receive(message))
        return replay

    @classmethod
    def of_trace(cls, trace: Trace) -> Self:
        """Return the replay of a recorded run, or of a dataset's first episode."""
        if not trace.twin:
            raise InputError("a replay needs a twin of the arm, and this trace names none")
        twin = load_rig(trace.twin)
        model = rig_model(twin.scene)
        return cls(rig=model, runs=[of_trace(trace, twin, model)], cycle=1)

    def show(self, cycles: Sequence[Observed], profile: Profile) -> None:
        """Take a case's cycles, oldest first."""
        if tuple(cycles) == self._cycles:
            return
        kept = self.runs if tuple(cycles[: len(self._cycles)]) == self._cycles else []
        self._cycles = tuple(cycles)
        numbered = list(enumerate(cycles, 1))[len(kept) :]
        with self.hold_sync():
            self.runs = [*kept, *(of_cycle(n, c, profile, self.rig) for n, c in numbered)]
            self.cycle, self.compare = len(cycles), self.compare if kept else 0


def _led_channels(twin: Twin, profile: Profile) -> dict[str, list[str]]:
    """Name the channels of each arm that has a leader: as the profile does, or else the model."""
    rig, channels = load_rig(twin.state.rig), {}
    for side in rig.reach:
        model, goal = rig.scene.arms[side].load(), profile.goals.follows.get(side)
        names = joint_names(profile, goal) if goal else []
        joints = names if len(names) == len(model.names) else model.names
        channels[side] = [*joints, GRIPPER] if model.gripper.stroke else joints
    return channels
