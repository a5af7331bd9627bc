"""Reads a format 1 profile as format 2. Its files stay as they are, and so does its seal."""

import copy
from typing import Any

from spine_lab.devices.cameras import Camera
from spine_lab.devices.device import TRAVEL
from spine_lab.engine.errors import InputError
from spine_lab.engine.files import validate
from spine_lab.profile.interfaces import Interfaces


def migrated(stored: dict[str, Any]) -> dict[str, Any]:
    """Return the data of each category in format 2. A file that states no format has format 1.

    Format 1 kept its goals in `sides` and in the devices' settings, and it listed the checks.
    """
    data = {name: _with_lower_keys(copy.deepcopy(content)) for name, content in stored.items()}
    old = {name for name, content in data.items() if _is_format_1(content)}
    for name in old:
        data[name]["format"] = 2
    if "diagnostics" in old:
        data["diagnostics"].pop("checks", None)
    components = data.get("components")
    if old.isdisjoint({"components", "interfaces"}) or not isinstance(components, dict):
        return data
    goals = components["goals"] = _with_lower_keys(components.get("goals") or {})
    if not isinstance(goals, dict):
        return data
    if "components" in old and (sides := components.pop("sides", None)):
        goals["follows"] = sides
    if "interfaces" in old:
        _move_goals(data["interfaces"].get("interfaces"), goals)
    if "components" in old and not _with_lower_keys(stored["components"]).get("goals"):
        _add_implied_goals(data.get("interfaces"), goals)
    return data


def _is_format_1(content: Any) -> bool:
    return isinstance(content, dict) and str(content.get("format") or 1) == "1"


def _with_lower_keys(content: Any) -> Any:
    if not isinstance(content, dict):
        return content
    lowered = {str(key).lower(): value for key, value in content.items()}
    return lowered if len(lowered) == len(content) else content  # The schema names a repeat.


def _move_goals(devices: Any, goals: dict[str, Any]) -> None:
    for part in devices if isinstance(devices, dict) else ():
        settings = devices[part] = _with_lower_keys(devices[part])
        if not isinstance(settings, dict):
            continue
        for field, goal in (
            ("preview", "streams"),
            ("rides_on", "streams"),
            ("topic", "publishes"),
        ):
            if value := settings.pop(field, None):
                goals.setdefault(goal, {}).setdefault(part, {})[field] = value


def _add_implied_goals(interfaces: Any, goals: dict[str, Any]) -> None:
    """In format 1 every camera had to stream, and every drive to roll."""
    try:
        devices = validate(interfaces, Interfaces, "").interfaces
    except InputError:
        return  # The doctor reports it.
    for part, device in devices.items():
        if isinstance(device, Camera):
            goals.setdefault("streams", {}).setdefault(part, {})
        elif TRAVEL in device.channels:
            goals.setdefault("moves", {}).setdefault(part, {})
