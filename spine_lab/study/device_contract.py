"""One test that any kind of device can be put through, with its twin."""

import subprocess
import sys
import tempfile
from collections.abc import Collection, Iterator
from contextlib import ExitStack
from pathlib import Path

from spine_lab.assembly.building import build_profile
from spine_lab.assembly.twin import Twin
from spine_lab.debug import Case
from spine_lab.debug.checks.context import CheckContext
from spine_lab.debug.checks.survey import survey
from spine_lab.devices.knowledge import WIRING
from spine_lab.devices.registry import device_kind
from spine_lab.engine.errors import InputError
from spine_lab.profile import Profile, load_bindings, load_profile
from spine_lab.sim.faults import catalogue
from spine_lab.sim.operator_actions import verbs_for
from spine_lab.sim.rig import load_rig

_IMPORTS_A_TWIN = """
import sys
from spine_lab.devices.registry import device_kind
device_kind(sys.argv[1])
print(*(name for name in sys.modules if name.startswith("spine_lab.sim")), end="")
"""


def device_contract(driver: str, rig: str | Path, unseen: Collection[str] = ()) -> None:
    """Test a device plug-in: its checks must pass when sound, and its faults must be repaired.

    Args:
        driver: The device's name, under the entry point group `spine_lab.devices`.
        rig: The name or the folder of a rig that has such a part.
        unseen: The kinds of fault that its checks are known to miss.

    Raises:
        AssertionError: It lists each way in which the device falls short.
    """
    with tempfile.TemporaryDirectory(prefix="spine-lab-") as scratch:
        twin = _new_twin(rig, Path(scratch, "sound"))
        profile = load_profile(twin.folder / "profile")
        parts = [part for part, device in profile.devices.items() if device.driver == driver]
        if not parts:
            raise InputError(f"the profile of {rig} has no part with the driver {driver}")
        problems = [
            *_imports_no_twin(driver),
            *_knows_its_repairs(twin, profile, parts[-1]),
            *_checks_a_sound_part(twin, profile, parts[-1]),
            *_is_repaired(rig, parts[-1], unseen, Path(scratch)),
        ]
    if problems:
        raise AssertionError(f"{driver}: " + "\n".join(problems))


def _new_twin(rig: str | Path, folder: Path) -> Twin:
    twin = Twin(rig, folder=folder)
    if not (folder / "profile").exists():
        build_profile(twin)
    return twin


def _imports_no_twin(driver: str) -> Iterator[str]:
    command = [sys.executable, "-c", _IMPORTS_A_TWIN, driver]
    if imported := subprocess.run(command, capture_output=True, text=True, check=True).stdout:
        yield f"to load it imports the twins' own code: {imported.split()[0]}"


def _knows_its_repairs(twin: Twin, profile: Profile, part: str) -> Iterator[str]:
    own = device_kind(profile.devices[part].driver).KNOWLEDGE
    cured = {mode for step in (*own.playbooks, *WIRING.playbooks) for mode in step.cures}
    for mode in own.failure_modes.keys() - cured:
        yield f"no step cures its failure mode {mode}"
    for mode in {mode for step in own.playbooks for mode in step.cures} - own.failure_modes.keys():
        yield f"a step cures {mode}, which is not one of its failure modes"
    for name, failure in own.failure_modes.items():
        merged = profile.diagnostics.failure_modes.get(name, failure)
        if merged.breaks != failure.breaks:
            yield f"its failure mode {name} has the name of another, which breaks {merged.breaks}"
    possible = verbs_for(load_rig(twin.state.rig), part)
    for step in profile.procedures.playbooks:
        if part in profile.select(step.applies_to) and step.verb not in possible:
            yield f"its twin cannot take the step {step.verb}"


def _checks_a_sound_part(twin: Twin, profile: Profile, part: str) -> Iterator[str]:
    device = profile.devices[part]
    with twin.stage() as stage:
        stage.host.sleep(1.0)  # What a device does by itself at power-on is not the check's doing.
        before = stage.world.snapshot().parts[part]
        for attempt in ("at first", "a second time, so it may have left something open"):
            context = CheckContext(stage.host, profile, load_bindings(twin.folder), {})
            wrong = [f for f in survey(context) if f.part == part and f.status != "passed"]
            if wrong or part not in context.seen:
                yield f"a sound part does not pass {attempt}: {wrong[0].evidence if wrong else ''}"
                return
        if stage.world.snapshot().parts[part] != before:
            yield "its check writes to the device"
        with ExitStack() as stack:
            values: dict[str, float] = {}
            if device.channels:
                read = device.open(context, part, stack)
                stage.host.sleep(0.5)
                values = read()
        if values.keys() != set(device.channels):
            yield f"it reads {sorted(values)}, but its channels are {sorted(device.channels)}"


def _is_repaired(
    rig: str | Path, part: str, unseen: Collection[str], scratch: Path
) -> Iterator[str]:
    """Inject each fault of the part, and pull each plug on its way to the host."""
    path = load_rig(rig).path_to_host(part)
    faults = [
        fault
        for fault in catalogue(rig)
        if not fault.is_in_files
        and fault.kind not in unseen
        and (fault.target == part or (fault.target in path and fault.kind == "unplugged"))
    ]
    for number, fault in enumerate(faults):
        twin = _new_twin(rig, scratch / str(number))
        twin.inject(fault.kind, fault.target)
        if twin.healthy:
            yield f"{fault} leaves the twin healthy; make the rig's programs use the part"
        elif not Case(twin).auto().closed:
            yield f"{fault} is not repaired"
        elif not twin.healthy:
            yield f"a case closes over {fault}"
