"""Tables whose every change is kept with its time, so that a view can show any moment."""

from collections import defaultdict
from typing import Any

Row = tuple[float, str, str, Any]
"""From this time on, in this table, this key has this JSON value."""


class Tables:
    """The `latest` value of each key, by table, and the `rows` that have led to it."""

    def __init__(self) -> None:
        self.time = 0.0
        self.rows: list[Row] = []
        self.latest: dict[str, dict[str, Any]] = defaultdict(dict)

    def put(self, table: str, key: str, value: Any) -> None:
        """Set a value from now on. None removes the key."""
        if self.latest[table].get(key) == value:
            return
        self.rows.append((self.time, table, key, value))
        if value is None:
            del self.latest[table][key]
        else:
            self.latest[table][key] = value

    def update(self, table: str, key: str, **fields: Any) -> None:
        """Change some fields of a value."""
        self.put(table, key, self.latest[table].get(key, {}) | fields)

    def append(self, table: str, value: Any) -> None:
        """Add a value under the next number."""
        self.put(table, str(len(self.latest[table])), value)
