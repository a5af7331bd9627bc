"""The short forms in which people write places, lists and times, as types for a schema."""

import re
from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BeforeValidator

from spine_lab.adapters.degrees import read_degrees
from spine_lab.adapters.graph import Point
from spine_lab.engine.errors import InputError

_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?"
_POINT = re.compile(rf"\(?\s*({_NUMBER})(?:\s*,\s*|\s+)({_NUMBER})\s*\)?")
_SPAN = re.compile(r"(\d+\.?\d*|\.\d+)\s*(h(?:ours?|rs?)?|min(?:utes?|s)?|s(?:ec(?:ond)?s?)?)\s*")


def renamed(data: Mapping[Any, Any], aliases: Mapping[str, str]) -> dict[str, Any]:
    """Return a mapping with each field under its own name, in lower case."""
    fields: dict[str, Any] = {}
    for key, value in data.items():
        name = re.sub(r"[-\s]+", "_", str(key).strip().lower())
        if (name := aliases.get(name, name)) in fields:
            raise InputError(f"field {name!r} is given twice")
        fields[name] = value
    return fields


def as_list(value: Any) -> Any:
    """Return a list as it is, and anything else as a list of one."""
    return value if isinstance(value, list | tuple | set | frozenset) else [value]


def as_places(value: Any) -> Any:
    """Return one place, or text with commas between some, as a list."""
    if isinstance(value, str) and not (_POINT.fullmatch(value.strip()) or read_degrees(value)):
        return re.findall(r"\([^()]*\)|[^,\s][^,]*", value)
    is_pair = isinstance(value, list | tuple) and len(value) == 2
    is_point = is_pair and (all(map(_is_number, value)) or _as_degrees(value))
    return [value] if is_point else as_list(value)


def _is_number(value: Any) -> bool:
    return not isinstance(value, list | tuple | dict) and bool(re.fullmatch(_NUMBER, str(value)))


def _as_degrees(value: Any) -> str | None:
    """Return a place that is written as a latitude and a longitude, as one text."""
    if isinstance(value, dict) and len(value) == 2:
        value = [f"{key} {angle}" for key, angle in value.items()]
    if isinstance(value, list | tuple) and all(isinstance(part, str) for part in value):
        value = ", ".join(value)
    return value.strip() if isinstance(value, str) and read_degrees(value) else None


def _place(value: Any) -> Any:
    if degrees := _as_degrees(value):
        return degrees
    if not isinstance(value, str):
        if isinstance(value, list | tuple) and len(value) == 2 and all(map(_is_number, value)):
            return value
        raise InputError(f"a place is a name, or x and y in metres, or degrees, not {value!r:.80}")
    return point.groups() if (point := _POINT.fullmatch(value.strip())) else value.strip()


def _names(value: Any) -> Any:
    return re.findall(r"[^,\s](?:[^,]*[^,\s])?", value) if isinstance(value, str) else value


def _seconds(value: Any) -> Any:
    if not isinstance(value, str) or _is_number(value.strip()):
        return value
    text = " ".join(value.lower().split())
    if not text or len(text) > 80 or _SPAN.sub("", text):
        raise InputError(f"write a time as 90, 90 s, 10 min or 1 h 30 min, not {value[:80]!r}")
    return sum(float(n) * {"h": 3600, "m": 60, "s": 1}[unit[0]] for n, unit in _SPAN.findall(text))


Place = Annotated[str | Point, BeforeValidator(_place)]
"""A node of the graph, x and y in metres, or a latitude and a longitude as text."""

Places = Annotated[tuple[Place, ...], BeforeValidator(as_places)]
Names = Annotated[tuple[str, ...], BeforeValidator(_names)]
Seconds = Annotated[float, BeforeValidator(_seconds)]
