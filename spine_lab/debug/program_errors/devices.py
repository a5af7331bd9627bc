"""Programs that ask a device for a mode or a firmware that it does not have."""

import re

from spine_lab.debug.program_errors.output import ProgramError
from spine_lab.debug.program_errors.probe import Probe, where
from spine_lab.devices.cameras import Camera
from spine_lab.devices.findings import Explanation, Replacement

_NO_SUCH_MODE = re.compile(
    r"(?i)couldn't resolve requests|failed to set (fps|capture_)"
    r"|stream configuration is not supported"
)
_RATE = r"(?i)(?:fps|frame_?rate)\w*\W+(?:(?:value|default|int)\W+)?(\d{1,3})\b"


def no_such_mode(probe: Probe, error: ProgramError) -> Explanation | None:
    """Compare the frame rates in the software with that at which the cameras have streamed."""
    context = probe.context
    cameras = [
        d
        for p, d in context.profile.devices.items()
        if isinstance(d, Camera) and p in context.pictures
    ]
    if not (cameras and _NO_SUCH_MODE.search(error.text)):
        return None
    rates = {str(camera.fps) for camera in cameras}
    odd = [line for line in probe.lines(_RATE) if line.found[1] not in rates]
    text = "the program asks a camera for a size, format or frame rate that it does not have"
    step = (
        f"Ask for a mode that the camera has{where(error)}. It streams at {' or '.join(rates)} fps."
    )
    if len(odd) != 1 or len(rates) != 1:
        return Explanation(kind="no_such_mode", text=text, step=step, is_confirmed=False)
    (line,), (rate,) = odd, rates
    return Explanation(
        kind="no_such_mode",
        text=f"the program asks a camera for {line.found[1]} fps, which it does not have",
        step=f"Write {rate} in place of {line.found[1]} at {line}.",
        edit=Replacement(file=line.file, line=line.number, old=line.found[1], new=rate),
        is_confirmed=False,
    )


def refused_firmware(probe: Probe, error: ProgramError) -> Explanation | None:
    """Recognise a program's refusal of a firmware version. No probe can confirm it."""
    if not re.search(
        r"(?i)firmware.*(not supported|requires|too old|must)|unsupported firmware", error.text
    ):
        return None
    step = (
        "Bring the firmware to a version that the program takes, or use the program's edition for "
        "it."
    )
    text = "the program does not take the version of a device's firmware"
    return Explanation(kind="refused_firmware", text=text, step=step, is_confirmed=False)
