"""Records a model's replies, and plays them back to the same requests with no model."""

import hashlib
import threading
from collections import defaultdict, deque
from pathlib import Path

from pydantic import BaseModel, TypeAdapter

from spine_lab.engine.errors import InputError
from spine_lab.engine.journal import Journal
from spine_lab.engine.model.turns import Model, ModelError, Request, Turn


class _Exchange(BaseModel):
    model: str
    request: str
    """The request's digest, so that replay does not depend on the order in which threads ask."""
    turn: Turn


_EXCHANGES = TypeAdapter(_Exchange)


def _digest(request: Request) -> str:
    return hashlib.sha256(request.model_dump_json().encode()).hexdigest()


class Recorder:
    """A Model that passes requests on to another, and adds each reply to a file."""

    def __init__(self, model: Model, path: str | Path) -> None:
        self.name, self._model = model.name, model
        self._journal, self._lock = Journal(Path(path), _EXCHANGES), threading.Lock()
        if Path(path).exists() and Path(path).stat().st_size and not self._journal.events():
            raise InputError(f"{path}: exists, and is not a recording")

    def reply(self, request: Request) -> Turn:
        """Return the wrapped model's turn, and record it."""
        turn = self._model.reply(request)
        with self._lock:
            self._journal.append(_Exchange(model=self.name, request=_digest(request), turn=turn))
        return turn


class Replay:
    """A Model that answers from a Recorder's file."""

    def __init__(self, path: str | Path) -> None:
        if not (exchanges := Journal(Path(path), _EXCHANGES).events()):
            raise InputError(f"{path}: there is no such recording")
        self.name = f"replay of {exchanges[0].model}"
        self._turns: dict[str, deque[Turn]] = defaultdict(deque)
        for exchange in exchanges:
            self._turns[exchange.request].append(exchange.turn)

    def reply(self, request: Request) -> Turn:
        """Return the recorded turn."""
        if not (turns := self._turns[_digest(request)]):
            raise ModelError("the recording has no reply to this request; the run has diverged")
        return turns.popleft()
