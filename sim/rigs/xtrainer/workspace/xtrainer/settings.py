"""Reads dobot_settings.ini."""

from configparser import ConfigParser, SectionProxy
from pathlib import Path

WORKSPACE = Path(__file__).parents[1]
SIDES = ("left", "right")


def load_settings() -> ConfigParser:
    """Return the settings."""
    settings = ConfigParser(inline_comment_prefixes=("#", ";"), interpolation=None)
    text = (WORKSPACE / "dobot_settings.ini").read_text("utf-8-sig", "replace")
    settings.read_string(text, "settings")
    return settings


def numbers(section: SectionProxy, key: str) -> list[float]:
    """Return a setting that is a list of numbers."""
    return [float(text) for text in section[key].split(",")]
