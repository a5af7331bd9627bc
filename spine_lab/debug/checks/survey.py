"""Has each kind of device check its parts, then compares the settings with what they found."""

from contextlib import suppress

from spine_lab.adapters import Operator
from spine_lab.adapters.operator import display_name
from spine_lab.debug.checks import software
from spine_lab.debug.checks.context import CheckContext
from spine_lab.devices.context import held_by
from spine_lab.devices.findings import Finding, unusable
from spine_lab.engine.errors import HostError
from spine_lab.profile import Profile


def survey(context: CheckContext) -> list[Finding]:
    """Run every check that needs no motion, no waiting and no pipeline."""
    findings = check_devices(context, needing_the_pipeline=False)
    return [*findings, *software.check_settings(context), *software.check_imports(context)]


def check_devices(context: CheckContext, needing_the_pipeline: bool) -> list[Finding]:
    """Check the devices that can be reached only through the pipeline, or else the others."""
    findings: list[Finding] = []
    for parts in _families(context.profile):
        device = context.profile.devices[parts[0]]
        try:
            if needing_the_pipeline == device.NEEDS_PIPELINE:
                findings.extend(device.check(context, parts))
        except OSError as error:
            findings.append(unusable(parts[0], str(error)))
    return findings


def offer_to_free(context: CheckContext, operator: Operator) -> None:
    """End each process that holds a device which the pipeline needs, if the operator allows it."""
    for part, device in context.profile.devices.items():
        if part in context.profile.goals.publishes:
            continue
        with suppress(HostError):  # The checks report it.
            for holder in device.holders(context, part):
                question = f"The {display_name(part)} is needed, but {held_by(holder)}. End it?"
                if operator.permit(question):
                    context.host.end(holder)


def _families(profile: Profile) -> list[list[str]]:
    """Group the parts that are checked together. A part comes after those that lead to it."""
    families: dict[str, dict[str, None]] = {}
    for part in profile.devices:
        for step in reversed(profile.path_to_host(part)):
            if device := profile.devices.get(step):
                families.setdefault(device.FAMILY or device.driver, {})[step] = None
    return [list(parts) for parts in families.values()]
