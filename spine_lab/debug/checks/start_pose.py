"""Gets the leaders to their start pose, and checks that they read its angles there."""

import math
from collections.abc import Mapping
from contextlib import suppress

from spine_lab.adapters import Operator
from spine_lab.adapters.operator import display_name
from spine_lab.debug.checks.context import CheckContext
from spine_lab.devices.findings import Finding, Id, finding
from spine_lab.profile.schema import Follows


def unlock_leaders(context: CheckContext, operator: Operator) -> None:
    """Offer to free each leader that a program, which has ended, has left locked."""
    leaders = (part for side in context.profile.goals.follows.values() for part in side.leader)
    for part in filter(context.seen.__contains__, leaders):
        device = context.profile.devices[part]
        question = (
            f"The {display_name(part)} is locked by its motors. Take hold of it, as it will go "
            "limp. Switch them off?"
        )
        with suppress(OSError):  # The checks report a part that does not answer.
            if device.is_locked(context, part) and operator.confirm(question):
                device.unlock(context, part)


def judge_zeros(
    context: CheckContext, part: str, side: Follows, read: Mapping[str, float]
) -> Finding:
    """Judge a leader's calibration by what it reads at its start pose."""
    zeroed, name = finding("zero", part, "calibrated"), display_name(part)
    errors = {
        joint: math.remainder(read[joint] - angle, math.tau)
        for joint, angle in side.rest.items()
        if joint in read
    }
    off = {
        j: error for j, error in errors.items() if abs(error) > context.profile.tolerances.rest_rad
    }
    if not off:
        return zeroed.passed("it reads as it should at its start pose")
    said = "; ".join(f"{j} reads {side.rest[j] + off[j]:.2f}, not {side.rest[j]:.2f}" for j in off)
    if correction := context.profile.devices[part].corrected_zeros(context, part, off):
        return _wrong_setting(
            context, part, *correction, f"at the start pose of the {name}, {said}"
        )
    # Most joints off is more often a pose than a calibration, so that takes a deliberate answer.
    ask = context.permit if len(off) > len(errors) / 2 else context.confirm
    if not ask(f"On the {name}, {said}. Is it really at its start pose?"):
        return zeroed.blocked(f"it does not seem to be at its start pose: {said}")
    return zeroed.failed(f"at its start pose {said}")


def _wrong_setting(context: CheckContext, part: str, field: str, right: str, said: str) -> Finding:
    settings = context.profile.configuration.settings
    name = next(
        n for n, setting in settings.items() if (setting.part, setting.holds) == (part, field)
    )
    result = Finding(id=Id("setting", name), part=part, aspect="setting", analyst="software")
    return result.failed(f"{said}, which {field} in {settings[name].file} accounts for", right)
