"""The checks that need no motion. They enable nothing and write to no device."""

from collections.abc import Callable, Iterator

from spine_lab.debug.checks import cameras, can, network, servos, software
from spine_lab.debug.checks.access import unusable
from spine_lab.debug.checks.probe import Probe
from spine_lab.debug.findings import Finding

_KINDS: dict[str, Callable[[Probe, list[str]], Iterator[Finding]]] = {
    "ethernet": network.check_ethernet,
    "controller": network.check_controllers,
    "servos": servos.check_chains,
    "can_adapter": can.check_adapters,
    "can_arm": can.check_arms,
    "drive": can.check_drives,
    "camera": cameras.check_cameras,
}
"""In the order in which they run: each may build on what those before it saw."""


def survey(probe: Probe) -> list[Finding]:
    """Run the profile's checks on the hardware, then hold the software against what was seen."""
    findings: list[Finding] = []
    for kind, run in _KINDS.items():
        checks = probe.profile.diagnostics.checks
        if parts := [part for check in checks if check.kind == kind for part in check.parts]:
            try:
                findings.extend(run(probe, list(dict.fromkeys(parts))))
            except OSError as error:
                findings.append(unusable(parts[0], str(error)))
    return [*findings, *software.check_settings(probe), *software.check_imports(probe)]
