"""The errors that spine_lab raises on purpose."""

from collections.abc import Iterable
from typing import TypeVar

Name = TypeVar("Name", bound=str)


class SpineError(Exception):
    """Base of every error whose message is meant for the user."""


class InputError(SpineError, ValueError):
    """A file, name or request is not valid. The message says what would be."""


class DeviceError(SpineError, OSError):
    """A device was silent, or answered with something other than what was asked for."""


class HostError(SpineError, OSError):
    """The computer lacks a library, a driver or a privilege. The message gives the cure."""


def choose(name: str, choices: Iterable[Name], what: str, advice: str = "") -> Name:
    """Return the choice that `name` spells, in any letter case.

    Raises:
        InputError: There is none. The message lists the choices, and ends with any `advice`.
    """
    spelled = {choice.casefold(): choice for choice in choices}
    try:
        return spelled[name.strip().casefold()]
    except KeyError:
        listing = ", ".join(spelled.values()) or "(there are none)"
        message = f"unknown {what} {name[:80]!r}; choose from: {listing}"
        raise InputError(f"{message}; {advice}" if advice else message) from None
