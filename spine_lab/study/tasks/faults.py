"""Which of a rig's faults can act on a task: those that change a part which its policy uses."""

import copy
from collections.abc import Mapping, Sequence
from typing import Any

from spine_lab.assembly.twin import Twin
from spine_lab.engine.errors import InputError, choose
from spine_lab.sim.faults import Fault, catalogue
from spine_lab.sim.session import scratch_copy
from spine_lab.sim.world import World
from spine_lab.study.tasks.connection import followers

FaultRequest = str | Sequence[Any] | Mapping[str, Any]
"""A kind, or the arguments of `Twin.inject` in order or by name."""

_BANDWIDTH = {"usb2", "on_hub"}
"""These limit several streams at once, or a faster one than a task's."""


class TaskFaults:
    """Finds out by injecting each fault into a copy of a twin, when it is first asked about."""

    def __init__(self, twin: Twin, side: str, camera: str | None) -> None:
        self._twin, self._side, self._camera = twin, side, camera
        self._catalogue = catalogue(twin.state.rig)
        self._acts: dict[tuple[str, str], bool] = {}

    def all(self) -> list[Fault]:
        """List those that can act."""
        self._try(self._catalogue)
        return list(filter(self._can_act, self._catalogue))

    def find(self, request: FaultRequest) -> Fault:
        """Return one. With no target, it is the first of its kind that can act."""
        try:
            if isinstance(request, Mapping):
                return self._find(**request)
            return self._find(request) if isinstance(request, str) else self._find(*request)
        except (TypeError, AttributeError):
            raise InputError(
                f"a fault is (kind, target, severity), as for `Twin.inject`, not {request!r:.80}"
            ) from None

    def _find(
        self,
        kind: str,
        target: str | None = None,
        severity: float = 1.0,
        every_s: float | None = None,
    ) -> Fault:
        kind = choose(kind, (fault.kind for fault in self._catalogue), "kind of fault")
        fitting = {fault.target: fault for fault in self._catalogue if fault.kind == kind}
        wanted = [fitting[choose(target, fitting, "target")]] if target else fitting.values()
        if found := next(filter(self._can_act, wanted), None):
            return found.at(severity, every_s)
        others = [name for name, fault in fitting.items() if self._can_act(fault)]
        used = f"the {self._side} follower" + (f" and {self._camera}" if self._camera else "")
        advice = f"; aim it at: {', '.join(others)}" if others else ""
        raise InputError(
            f"{kind} of {target or ' or '.join(fitting)} cannot affect this task, which uses only "
            f"{used}, and no leader, other camera, program or file{advice}"
        )

    def _can_act(self, fault: Fault) -> bool:
        self._try([fault])
        return self._acts[fault.kind, fault.target]

    def _try(self, faults: Sequence[Fault]) -> None:
        """Inject each new fault. One copy serves for as long as mending restores all its parts."""
        waiting = [fault for fault in faults if (fault.kind, fault.target) not in self._acts]
        while waiting:
            with scratch_copy(self._twin.folder) as stage:
                world = stage.world
                healthy, used = copy.deepcopy(world.state.parts), self._used_state(world)
                while waiting and world.state.parts == healthy:
                    fault = waiting.pop()
                    fault.inject(stage)
                    self._acts[fault.kind, fault.target] = self._used_state(world) != used
                    fault.mend(stage)

    def _used_state(self, world: World) -> dict[str, Any]:
        used = set()
        for part in filter(None, [*followers(world, self._side), self._camera]):
            spec = world.rig.parts[part]
            used |= {*world.rig.path_to_host(part), *spec.inner_wires, *spec.needs}
        return {part: world.state.parts[part].model_dump(exclude=_BANDWIDTH) for part in used}
