"""Reads robot.ini."""

from configparser import ConfigParser
from pathlib import Path

FOLDER = Path(__file__).parent

SETTINGS = ConfigParser()
SETTINGS.read(FOLDER / "robot.ini", encoding="utf-8-sig")
