"""Holds a conversation until a model's answer fits a schema and passes a check, within a budget."""

import base64
import inspect
import re
import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError, create_model

from spine_lab.engine.errors import SpineError
from spine_lab.engine.model.turns import Json, Model, ModelError, Request, Turn, Usage

MAX_RESULT = 12_000
"""The most characters of a tool's result that a model gets."""

S = TypeVar("S", bound=BaseModel)
T = TypeVar("T")
Tool = Callable[..., str]
"""A function with typed parameters and a docstring. It is all that a model can do."""

_CUT_SHORT = {
    "max_tokens": "Your reply was cut off, and nothing in it was used. Answer more briefly.",
    "schema_enforcement_failed": "Your reply did not fit the schema, and was not used. Try again.",
}
_HOPELESS = {
    "refusal": "refused to answer",
    "model_context_window_exceeded": "ran out of context",
}


class Refused(SpineError):
    """An answer or a tool call is not acceptable. The model is told why."""


@dataclass(frozen=True)
class Budget:
    """`tokens` is for all conversations together, and `rounds` is for each one.

    It is looked at before each request, so those under way can take it over.
    """

    tokens: int = 2_000_000
    rounds: int = 12


class ModelSession:
    """A model and its budget. Conversations may run side by side."""

    def __init__(self, model: Model, budget: Budget) -> None:
        self.model, self._budget = model, budget
        self.usage = Usage()
        self._lock = threading.Lock()

    def ask(
        self,
        system: str,
        prompt: str,
        schema: type[S],
        tools: Sequence[Tool] = (),
        check: Callable[[S], object] = lambda answer: None,
        jpeg: bytes = b"",
    ) -> S:
        """Return an answer that fits `schema`, and for which `check` does not raise Refused.

        The model sees the picture `jpeg`, if there is one, before the prompt.

        Raises:
            ModelError: There was none, and the message says why.
        """
        by_name = {tool.__name__: (tool, _parameters(tool)) for tool in tools}
        described = [
            {
                "name": name,
                "description": inspect.getdoc(tool),
                "input_schema": shape.model_json_schema(),
            }
            for name, (tool, shape) in by_name.items()
        ]
        picture = {
            "type": "base64",
            "media_type": "image/jpeg",
            "data": base64.b64encode(jpeg).decode(),
        }
        shown = [{"type": "image", "source": picture}, {"type": "text", "text": prompt}]
        messages: list[Json] = [{"role": "user", "content": shown if jpeg else prompt}]
        complaint = "it kept calling tools"
        for _ in range(self._budget.rounds):
            turn = self._reply(
                Request(
                    system=system,
                    messages=messages,
                    answer_schema=schema.model_json_schema(),
                    tools=described,
                )
            )
            said: Json = {"role": "assistant", "content": turn.content}
            calls = [block for block in turn.content if block.get("type") == "tool_use"]
            if turn.stop_reason in _CUT_SHORT or not (calls or turn.text.strip()):
                complaint = _CUT_SHORT.get(turn.stop_reason, "Your reply was empty.")
                messages = [*messages, {"role": "user", "content": complaint}]
            elif turn.stop_reason == "pause_turn":
                messages = [*messages, said]
            elif calls:
                results = [_call(by_name, block) for block in calls]
                messages = [*messages, said, {"role": "user", "content": results}]
            else:
                try:
                    answer = schema.model_validate_json(_unfenced(turn.text))
                    check(answer)
                except (ValidationError, Refused) as error:
                    complaint = _explain(error)
                else:
                    return answer
                messages = [
                    *messages,
                    said,
                    {"role": "user", "content": f"Not accepted: {complaint}"},
                ]
        rounds = self._budget.rounds
        raise ModelError(f"{self.model.name} gave no usable answer in {rounds} rounds: {complaint}")

    def each(self, work: Callable[[Any], T], items: Iterable[Any]) -> list[T]:
        """Hold several conversations at once, and return their results in order."""
        with ThreadPoolExecutor(max_workers=9) as pool:
            return list(pool.map(work, items))

    def _reply(self, request: Request) -> Turn:
        if self.usage.tokens >= self._budget.tokens:
            raise ModelError(f"the budget of {self._budget.tokens:,} tokens is spent")
        turn = self.model.reply(request)
        with self._lock:
            self.usage += turn.usage
        if turn.stop_reason in _HOPELESS:
            raise ModelError(f"{self.model.name} {_HOPELESS[turn.stop_reason]}")
        if turn.stop_reason not in (
            "end_turn",
            "stop_sequence",
            "tool_use",
            "pause_turn",
            *_CUT_SHORT,
        ):
            raise ModelError(f"{self.model.name} stopped with the reason {turn.stop_reason!r}")
        return turn


def _parameters(tool: Tool) -> type[BaseModel]:
    fields: dict[str, Any] = {
        name: (parameter.annotation, ...)
        for name, parameter in inspect.signature(tool).parameters.items()
    }
    return create_model(tool.__name__, **fields)


def _call(tools: dict[str, tuple[Tool, type[BaseModel]]], block: Json) -> Json:
    result = {"type": "tool_result", "tool_use_id": block.get("id")}
    try:
        if (name := str(block.get("name"))) not in tools:
            raise Refused(f"there is no tool {name!r}; there are: {', '.join(tools)}")
        tool, shape = tools[name]
        text = tool(**dict(shape.model_validate(block.get("input")))) or "(nothing)"
    except (ValidationError, Refused) as error:
        return result | {"content": _explain(error), "is_error": True}
    return result | {"content": text[:MAX_RESULT] + "\n(cut off)" * (len(text) > MAX_RESULT)}


def _unfenced(text: str) -> str:
    return re.sub(r"\A```\w*|```\Z", "", text.strip())


def _explain(error: ValidationError | Refused) -> str:
    if isinstance(error, Refused):
        return str(error)
    problems = error.errors()[:3]
    return "; ".join(f"{'.'.join(map(str, p['loc'])) or 'JSON'}: {p['msg']}" for p in problems)
