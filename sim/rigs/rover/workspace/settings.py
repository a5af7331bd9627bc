"""Reads robot.ini."""

from configparser import ConfigParser
from pathlib import Path

FOLDER = Path(__file__).parent

SETTINGS = ConfigParser()
SETTINGS.read_string((FOLDER / "robot.ini").read_text("utf-8-sig", "replace"), "robot.ini")
