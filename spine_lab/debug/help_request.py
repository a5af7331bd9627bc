"""A short report on a failure of unknown cause, to paste into a forum or give to a model."""

import platform
import re
from collections import Counter
from collections.abc import Iterator
from importlib.metadata import version

from spine_lab.adapters.operator import display_name
from spine_lab.debug.analysts.hardware import sound_devices
from spine_lab.debug.analysts.report import Evidence
from spine_lab.debug.events import UNKNOWN, Diagnosed, Performed
from spine_lab.debug.history import History
from spine_lab.debug.program_errors.output import excerpt
from spine_lab.devices.findings import failures

OUTPUT_CHARACTERS = 1600


def is_needed(diagnosed: Diagnosed) -> bool:
    """Say whether some failure has no likely cause, or nothing is left to try."""
    return bool(diagnosed.ruled_out) or any(entry.cause is None for entry in diagnosed.ledger)


def help_request(evidence: Evidence, history: History, diagnosed: Diagnosed) -> str:
    """Return it as Markdown, with no secret, and without the user's name in any path."""
    text = evidence.secrets.redact("\n".join(_lines(evidence, history, diagnosed)) + "\n")
    text = text.replace(f"{evidence.root}/", "")
    return re.sub(r"/(?:home|Users|media)/[^/\s]+", "~", text)


def _lines(evidence: Evidence, history: History, diagnosed: Diagnosed) -> Iterator[str]:
    profile, observed = evidence.profile, evidence.observed
    drivers = Counter(device.driver for device in profile.devices.values())
    yield f"# {profile.identity.name} does not work\n"
    yield f"- Devices: {', '.join(f'{count} {driver}' for driver, count in drivers.items())}"
    yield f"- Computer: {platform.system()} {platform.release()}, spine_lab {version('spine-lab')}"
    for name, program in profile.pipeline.commands.items():
        command = program.run or evidence.software.get(program.run_file or "", "")
        yield f"- {name}: {_as_code(' '.join(command.split()))}"
    yield "\n## What fails\n"
    yield from (
        f"- {found.id}: {_as_code(found.evidence)}" for found in failures(observed.findings)
    )
    for found in failures(observed.findings, "terminal"):
        output = excerpt(observed.outputs.get(found.part, ""), OUTPUT_CHARACTERS)
        yield f"\n{found.part} printed:\n"
        yield from (f"    {line}" for line in output.splitlines() or ["(nothing)"])
    yield "\n## What is known\n"
    if names := list(map(display_name, sound_devices(profile, observed.findings))):
        yield f"- Every check passes on: {', '.join(names)}."
    yield f"- It has {'worked before' if evidence.known_good else 'never been seen to work'}."
    for suspect in [s for s in diagnosed.suspects if s.id.kind != UNKNOWN][:3]:
        yield f"- Suspected at {suspect.probability:.0%}: {_as_code(suspect.text)}"
    for event in history.all(Performed):
        outcome = event.answer or ("done" if event.done else "not possible")
        yield f"- Tried: {_as_code(event.proposal.text)} ({outcome})"
    if tried := history.tried_edits():
        yield (
            f"- Tried: {len(tried)} edit(s), to {', '.join(sorted({edit.file for edit in tried}))}"
        )


def _as_code(text: str) -> str:
    """Return text that Markdown shows as it is."""
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {' '.join(text.split())} {fence}"
