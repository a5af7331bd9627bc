"""The counts that the system keeps of parts that went away and came back, with nobody looking."""

from collections.abc import Iterator, Mapping
from contextlib import suppress

from spine_lab.debug.checks.context import CheckContext
from spine_lab.devices.findings import Finding, finding
from spine_lab.profile import Profile


def connection_counts(context: CheckContext) -> dict[str, int]:
    """Read each part's count, if it has one."""
    counts = {}
    for part, device in context.profile.devices.items():
        with suppress(OSError):  # The checks report a computer that cannot say.
            if (count := device.connection_count(context, part)) is not None:
                counts[part] = count
    return counts


def dropouts(
    profile: Profile, before: Mapping[str, int], after: Mapping[str, int]
) -> Iterator[Finding]:
    """Yield a failure for each part whose count has changed."""
    for part in (part for part in after if before.get(part, after[part]) != after[part]):
        found = finding("dropout", profile.devices[part].usb_part(part) or part, "attached")
        on_its_way = tuple((step, "steady") for step in profile.path_to_host(found.part))
        yield found.failed(
            "the computer lost it, and found it again, between two cycles"
        ).model_copy(update={"alternatives": on_its_way})
