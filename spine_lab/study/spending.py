"""Trials with a model: they are recorded, metered, and stopped short of the spending cap."""

import threading

from spine_lab.engine.model import Model, ModelError, Request, Turn, Usage, open_model
from spine_lab.engine.model.claude import MAX_TOKENS
from spine_lab.engine.model.recording import Recorder
from spine_lab.study.agents import Price
from spine_lab.study.jobs import Job
from spine_lab.study.store import Row, Spent, Store

TYPICAL = Usage(input=250_000, output=12_000)
"""What an estimate takes one trial to use. It is a guess: no live model has been measured."""


class _Meter:
    """A Model that makes no request unless the most that it could cost is still under the cap."""

    def __init__(self, model: Model, price: Price, cap_usd: float, store: Store) -> None:
        self.name, self._model, self._price, self._store = model.name, model, price, store
        self._left_usd, self._lock = cap_usd - store.spent_usd, threading.Lock()
        self.usage, self.outage = Usage(), ""

    def reply(self, request: Request) -> Turn:
        size = len(request.model_dump_json().encode())  # No token is shorter than a byte.
        most = self._price.of(Usage(cache_write=size, output=MAX_TOKENS))
        try:
            with self._lock:
                if most and most > self._left_usd:
                    raise ModelError("the next request could pass the spending cap")
                self._left_usd -= most
            turn = self._model.reply(request)
        except ModelError as error:
            self.outage = str(error)
            raise
        with self._lock:
            self.usage += turn.usage
            self._left_usd += most - (usd := self._price.of(turn.usage))
            if usd:
                self._store.append(Spent(usd=usd))
        return turn


def attempt_with_model(job: Job, cap_usd: float, store: Store) -> Row:
    """Run a trial. If the model could not be asked, that is no wrong answer, and has no scores."""
    agent, recording = job.agent, store.recording(job.key)
    recording.unlink(missing_ok=True)
    price = agent.price or Price(input=0, output=0)
    model = Recorder(open_model(agent.model, agent.base_url), recording)
    row = job.attempt(meter := _Meter(model, price, cap_usd, store))
    if meter.outage:
        return job.row("unanswered", meter.outage)
    used = {"tokens": meter.usage.tokens, "usd": round(price.of(meter.usage), 4)}
    return row.model_copy(update={"scores": row.scores | used})
