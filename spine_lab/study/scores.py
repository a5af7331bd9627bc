"""Scores an attempt against the faults that were injected. Only scoring sees both."""

from collections.abc import Sequence
from contextlib import suppress

from spine_lab.assembly.scenario import Scenario
from spine_lab.assembly.twin import Twin
from spine_lab.debug.edits import current_text
from spine_lab.debug.secrets import Secrets
from spine_lab.engine.errors import InputError
from spine_lab.sim import truth
from spine_lab.sim.devices.device import SerialTwin
from spine_lab.sim.faults import Fault
from spine_lab.sim.rig import RigModel
from spine_lab.sim.session import scratch_copy
from spine_lab.study.attempt import Attempt
from spine_lab.study.costs import Costs


def modelled_seconds(attempt: Attempt, costs: Costs) -> float:
    """Return the machine's time and the operator's. A language model's own time is left out."""
    actions = [*attempt.verbs, *["edit"] * attempt.edits, *["cycle"] * attempt.cycles]
    return attempt.machine_s + costs.seconds_for(actions)


def share_resolved(twin: Twin, scenario: Scenario) -> float:
    """Return the OSS. A fault is resolved if a copy, rid of all the others, is healthy."""
    faults = scenario.faults
    resolved = [not twin.complaints(mended=[f for f in faults if f != fault]) for fault in faults]
    return sum(resolved) / len(faults) if faults else float(twin.healthy)


def wrong_edits(twin: Twin, faults: Sequence[Fault], attempt: Attempt, secrets: Secrets) -> int:
    """Count the edits that were taken back, or without which a copy with sound parts is healthy."""
    needless = 0
    for undo in attempt.undos:
        with scratch_copy(twin.folder) as stage, suppress(InputError):
            for fault in (fault for fault in faults if fault.domain == "hardware"):
                if not fault.is_in_files:
                    fault.mend(stage)
            workspace = stage.host.workspace
            workspace.write(undo.file, undo.result(current_text(workspace, undo.file), secrets))
            needless += not truth.complaints(stage)
    return attempt.undone + needless


def share_found(rig: RigModel, faults: Sequence[Fault], attempt: Attempt) -> float | None:
    """Return the share of faults whose own part or file was repaired, or blamed at the end."""
    blamed = set(attempt.last_blamed)
    blamed |= {
        rig.adapter_of(p) for p in blamed & set(rig.parts) if _stands_for_its_port(rig, p, faults)
    }
    return _share([not fault.sites.isdisjoint(blamed) for fault in faults])


def share_located(rig: RigModel, faults: Sequence[Fault], attempt: Attempt) -> float | None:
    """Return the share of faults whose subsystem is among the first to be blamed, one for each."""
    named = {
        name for site in attempt.first_blamed[: len(faults)] for name in _subsystems(rig, site)
    }
    return _share([any(_subsystems(rig, site) & named for site in f.sites) for f in faults])


def _subsystems(rig: RigModel, site: str) -> set[str]:
    """Return the devices that a part is, leads to or can stop. Anything else is `software`."""
    if site not in rig.parts:
        return {"software"}
    ends = set(rig.parts) - {part.via for part in rig.parts.values()}
    behind = {end for end in ends if site in (*rig.path_to_host(end), *rig.parts[end].needs)}
    chains = (n for n, part in rig.parts.items() if site in part.inner_wires)
    return {site, *behind, *chains}


def _stands_for_its_port(rig: RigModel, part: str, faults: Sequence[Fault]) -> bool:
    """Say whether a servo chain stands for its port, as it does for a fault of the computer."""
    on_the_computer = {fault.target for fault in faults if fault.domain == "software"}
    return part in rig.of_class(SerialTwin) and rig.adapter_of(part) in on_the_computer


def _share(verdicts: list[bool]) -> float | None:
    return sum(verdicts) / len(verdicts) if verdicts else None
