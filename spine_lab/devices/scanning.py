"""What a device reports when it looks for its own kind, with no profile."""

from collections.abc import Callable, Iterator

from pydantic import BaseModel

from spine_lab.adapters import Host
from spine_lab.devices.context import held_by

MayOpen = Callable[[str], bool]
"""Puts a question to the user, before something is sent to what may not be a robot."""


class ServoReading(BaseModel, frozen=True):
    """What one servo says of itself."""

    id: int
    model: str
    firmware: str
    volts: float
    temperature_c: int
    errors: list[str]
    calibration: tuple[int, int, int]
    """Its homing offset, and its least and most position."""


class Attached(BaseModel, frozen=True):
    """Something that is plugged in. `kind` is the driver that a profile would give it."""

    kind: str
    port: str
    description: str
    usb_port: str = ""
    baud: int | None = None
    servos: list[ServoReading] = []
    mode: tuple[int, int, float] | None = None
    """For a camera that may be the robot's: a width, a height and a frame rate that it has."""


class Trouble(BaseModel, frozen=True):
    """Something that is wrong, and what to do about it."""

    part: str
    evidence: str
    advice: str

    @classmethod
    def of_the_computer(cls, part: str, error: OSError) -> "Trouble":
        """Make one of an error. A HostError's message ends with its cure."""
        evidence, _, cure = str(error).partition("; ")
        cure = cure or "replug it, and scan again"
        return cls(part=part, evidence=evidence, advice=f"{cure[0].upper()}{cure[1:]}.")


def held(host: Host, port: str) -> Iterator[Trouble]:
    """Yield a trouble for each program that has a port or a camera open."""
    for holder in host.holders(port):
        advice = f"Close that program, or run `kill {holder.pid}`."
        yield Trouble(part=port, evidence=held_by(holder), advice=advice)
