"""Queries a model until its answer fits a schema and passes a check, within a budget."""

import base64
import inspect
import json
import re
import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError, create_model

from spine_lab.engine.budget import Budget
from spine_lab.engine.errors import SpineError
from spine_lab.engine.model.turns import (
    MAX_REPLY_TOKENS,
    REPLY_TOKENS,
    Json,
    Model,
    ModelError,
    Request,
    Turn,
    Usage,
)

MAX_RESULT = 12_000
"""A tool's result is truncated to this many characters."""

S = TypeVar("S", bound=BaseModel)
T = TypeVar("T")
Tool = Callable[..., str]
"""A function with typed parameters and a docstring. A model can act only through these."""

_RETRY_PROMPTS = {
    "max_tokens": "Your reply was cut off, and nothing in it was used. Answer more briefly.",
    "schema_enforcement_failed": "Your reply did not fit the schema, and was not used. Try again.",
}
_FATAL_STOP_REASONS = {
    "refusal": "refused to answer",
    "model_context_window_exceeded": "ran out of context",
}


class Refused(SpineError):
    """An answer or a tool call is not acceptable. The model is told why."""


class ModelSession:
    """A model with its budget and usage so far. Conversations may run in parallel."""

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
            ModelError: The model gave no acceptable answer. The message says why.
        """
        by_name = {tool.__name__: (tool, _parameters(tool)) for tool in tools}
        tool_specs = [
            {
                "name": name,
                "description": inspect.getdoc(tool),
                "input_schema": parameters.model_json_schema(),
            }
            for name, (tool, parameters) in by_name.items()
        ]
        image = {
            "type": "base64",
            "media_type": "image/jpeg",
            "data": base64.b64encode(jpeg).decode(),
        }
        with_image = [{"type": "image", "source": image}, {"type": "text", "text": prompt}]
        messages: list[Json] = [{"role": "user", "content": with_image if jpeg else prompt}]
        rejection, max_tokens = "it kept calling tools", REPLY_TOKENS
        for _ in range(self._budget.rounds):
            turn = self._reply(
                Request(
                    system=system,
                    messages=messages,
                    answer_schema=schema.model_json_schema(),
                    tools=tool_specs,
                    max_tokens=max_tokens,
                )
            )
            if turn.stop_reason == "max_tokens":
                max_tokens = min(2 * max_tokens, MAX_REPLY_TOKENS)
            assistant_turn: Json = {"role": "assistant", "content": turn.content}
            calls = [block for block in turn.content if block.get("type") == "tool_use"]
            if turn.stop_reason in _RETRY_PROMPTS or not (calls or turn.text.strip()):
                rejection = _RETRY_PROMPTS.get(turn.stop_reason, "Your reply was empty.")
                messages = [*messages, {"role": "user", "content": rejection}]
            elif turn.stop_reason == "pause_turn":
                messages = [*messages, assistant_turn]
            elif calls:
                results = [_run_tool(by_name, block) for block in calls]
                messages = [*messages, assistant_turn, {"role": "user", "content": results}]
            else:
                try:
                    answer = schema.model_validate_json(_last_json_object(turn.text))
                    check(answer)
                except (ValidationError, Refused) as error:
                    rejection = _explain(error)
                else:
                    return answer
                messages = [
                    *messages,
                    assistant_turn,
                    {"role": "user", "content": f"Not accepted: {rejection}"},
                ]
        rounds = self._budget.rounds
        raise ModelError(f"{self.model.name} gave no usable answer in {rounds} rounds: {rejection}")

    def each(self, work: Callable[[Any], T], items: Iterable[Any]) -> list[T]:
        """Run `work` on each item in parallel, and return the results in order."""
        with ThreadPoolExecutor(max_workers=9) as pool:
            return list(pool.map(work, items))

    def _reply(self, request: Request) -> Turn:
        if self.usage.tokens >= self._budget.tokens:
            raise ModelError(f"the budget of {self._budget.tokens:,} tokens is spent")
        turn = self.model.reply(request)
        with self._lock:
            self.usage += turn.usage
        if turn.stop_reason in _FATAL_STOP_REASONS:
            why = f" ({turn.stop_details[:300]})" if turn.stop_details else ""
            raise ModelError(f"{self.model.name} {_FATAL_STOP_REASONS[turn.stop_reason]}{why}")
        if turn.stop_reason not in (
            "end_turn",
            "stop_sequence",
            "tool_use",
            "pause_turn",
            *_RETRY_PROMPTS,
        ):
            raise ModelError(f"{self.model.name} stopped with the reason {turn.stop_reason!r}")
        return turn


def _parameters(tool: Tool) -> type[BaseModel]:
    fields: dict[str, Any] = {
        name: (parameter.annotation, ...)
        for name, parameter in inspect.signature(tool).parameters.items()
    }
    return create_model(tool.__name__, **fields)


def _run_tool(tools: dict[str, tuple[Tool, type[BaseModel]]], block: Json) -> Json:
    result = {"type": "tool_result", "tool_use_id": block.get("id")}
    try:
        if (name := str(block.get("name"))) not in tools:
            raise Refused(f"there is no tool {name!r}; there are: {', '.join(tools)}")
        tool, parameters = tools[name]
        text = tool(**dict(parameters.model_validate(block.get("input")))) or "(nothing)"
    except (ValidationError, Refused) as error:
        return result | {"content": _explain(error), "is_error": True}
    if len(text) > MAX_RESULT:
        text = text[:MAX_RESULT] + "\n(cut off)"
    return result | {"content": text}


def _last_json_object(text: str) -> str:
    """Leave out a reply's thinking, code fence and prose. A broken object is left to be refused."""
    if not text.lstrip().startswith("{"):
        text = text.split("</think>", 1)[-1]
    opening, start, end = re.compile(r'\{\s*["}]'), 0, 0
    while found := opening.search(text, end):
        try:
            start, end = found.start(), json.JSONDecoder().raw_decode(text, found.start())[1]
        except (ValueError, RecursionError):
            return text[found.start() :]
    return text[start:end] or text


def _explain(error: ValidationError | Refused) -> str:
    if isinstance(error, Refused):
        return str(error)
    problems = error.errors()[:3]
    return "; ".join(f"{'.'.join(map(str, p['loc'])) or 'JSON'}: {p['msg']}" for p in problems)
