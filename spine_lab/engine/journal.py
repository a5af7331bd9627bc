"""An append-only event log: one JSON object a line, under a header with the format's version."""

import json
import os
from datetime import UTC, datetime
from pathlib import Path
from typing import Generic, TypeVar

from pydantic import BaseModel, TypeAdapter

from spine_lab.engine import files
from spine_lab.engine.errors import InputError

FORMAT = 1

E = TypeVar("E", bound=BaseModel)


class Journal(Generic[E]):
    """The events of one case or mission. An event exists once its line is complete."""

    def __init__(self, path: Path, events: TypeAdapter[E]) -> None:
        self.path = path
        self._adapter = events
        self._events: list[E] = []
        self._size = 0

    def events(self) -> list[E]:
        """Return every event so far, those that other processes appended included."""
        self._read_new_lines()
        return list(self._events)

    def _read_new_lines(self) -> None:
        if self.path.exists():
            with self.path.open("rb") as file:
                file.seek(self._size)
                for line in file:
                    if not line.endswith(b"\n"):
                        break
                    self._take(line)
                    self._size += len(line)

    def append(self, event: E) -> None:
        """Add an event durably, in place of any line that a killed writer left unfinished."""
        wall_time = datetime.now(UTC).isoformat(timespec="milliseconds")
        try:
            fields = json.loads(event.model_dump_json())
        except ValueError:
            raise InputError(f"{self.path}: only valid UTF-8 text can be recorded") from None
        line = json.dumps({**fields, "wall_time": wall_time}) + "\n"
        self._read_new_lines()
        if self._size == 0:
            files.write_text(
                self.path, json.dumps({"event": "journal", "format": FORMAT}) + "\n" + line
            )
            return
        with self.path.open("r+b") as file:
            file.truncate(self._size)
            file.seek(self._size)
            file.write(line.encode())
            file.flush()
            os.fsync(file.fileno())

    def _take(self, line: bytes) -> None:
        try:
            if self._size > 0:
                self._events.append(self._adapter.validate_json(line))
                return
            found = json.loads(line)["format"]
        except (ValueError, KeyError, TypeError):
            number = len(self._events) + 2 if self._size else 1
            raise InputError(f"{self.path}: line {number} is not a journal event") from None
        files.demand_format(self.path, found, FORMAT)
