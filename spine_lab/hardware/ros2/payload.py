"""SPINE-HT's payload syntax: `[{key: (value, type), ...}, ...]`.

It has no escapes and no nesting. So text is percent-encoded, and a nested value is JSON in such a
text, under a key that ends in `_json`.
"""

import json
import re
from collections.abc import Callable
from typing import Any
from urllib.parse import quote, unquote

_FIELD = re.compile(r"(\w+): \(([^()]*), (\w+)\)")
_READERS: dict[str, Callable[[str], Any]] = {
    "str": unquote,
    "string": unquote,
    "int": int,
    "float": float,
    "bool": "true".__eq__,
}


def dumps(records: list[dict[str, Any]]) -> str:
    """Write some records of JSON's types."""
    written = (", ".join(_field(*item) for item in record.items()) for record in records)
    return "[" + ", ".join(f"{{{fields}}}" for fields in written) + "]"


def loads(text: str) -> list[dict[str, Any]]:
    """Read some records.

    Raises:
        ValueError: A value does not fit its type.
    """
    bodies = re.findall(r"\{([^{}]*)\}", text)
    return [dict(_read(*field) for field in _FIELD.findall(body)) for body in bodies]


def _field(key: str, value: Any) -> str:
    if isinstance(value, bool | int | float):
        return f"{key}: ({json.dumps(value)}, {type(value).__name__})"
    if not isinstance(value, str):
        key, value = f"{key}_json", json.dumps(value, separators=(",", ":"))
    text = quote(value, safe=" ")
    return f"{key}: ({text if text.isidentifier() else json.dumps(text)}, str)"


def _read(key: str, written: str, kind: str) -> tuple[str, Any]:
    if kind not in _READERS:
        raise ValueError(f"unknown type {kind!r}")
    value = _READERS[kind](written.strip('"'))
    return (key[:-5], json.loads(value)) if key.endswith("_json") else (key, value)
