"""A server with an OpenAI-style /chat/completions, such as llama.cpp, vLLM or Ollama."""

import json
from collections.abc import Iterator
from typing import Any

from spine_lab.engine.model.turns import Json, ModelError, Request, Turn, Usage

_STOP_REASONS = {"length": "max_tokens", "content_filter": "refusal"}


class OpenAICompatible:
    """A Model on an OpenAI-style server. `base_url` usually ends in /v1.

    Many servers cannot enforce a reply's schema and allow tool calls too. With `use_tools` the
    schema is only described in the prompt; without it the tools are left out. ModelSession
    validates the reply in both cases.
    """

    def __init__(
        self,
        model: str,
        *,
        base_url: str,
        api_key: str = "none",
        use_tools: bool = True,
        max_tokens: int = 4096,
    ) -> None:
        import httpx2

        self.name, self._use_tools, self._max_tokens = model, use_tools, max_tokens
        self._url = f"{base_url.rstrip('/')}/chat/completions"
        self._client = httpx2.Client(headers={"Authorization": f"Bearer {api_key}"}, timeout=600)
        self._failures = (httpx2.HTTPError, httpx2.InvalidURL)

    def reply(self, request: Request) -> Turn:
        """Return the next turn."""
        try:
            response = self._client.post(self._url, json=self._body(request))
            if response.is_error:
                raise ModelError(
                    f"{self.name} answered {response.status_code}: {response.text[:300]}"
                )
            return _turn(response.json())
        except self._failures as error:
            raise ModelError(f"{self.name} did not answer: {error}") from None
        except (AttributeError, LookupError, TypeError, ValueError):
            raise ModelError(f"{self._url} does not reply with a chat completion") from None

    def _body(self, request: Request) -> Json:
        schema = json.dumps(request.answer_schema)
        system = f"{request.system}\n\nAnswer in JSON of this schema: {schema}"
        messages = [{"role": "system", "content": system}]
        messages += [each for message in request.messages for each in _translate(message)]
        body: Json = {"model": self.name, "messages": messages, "max_tokens": self._max_tokens}
        if self._use_tools and request.tools:
            functions = (
                {
                    "name": t["name"],
                    "description": t["description"],
                    "parameters": t["input_schema"],
                }
                for t in request.tools
            )
            return body | {"tools": [{"type": "function", "function": f} for f in functions]}
        shape = {"name": "answer", "schema": request.answer_schema}
        return body | {"response_format": {"type": "json_schema", "json_schema": shape}}


def _translate(message: Json) -> Iterator[Json]:
    if isinstance(blocks := message["content"], str):
        yield message
    elif message["role"] == "user" and blocks[0]["type"] == "image":
        url = "data:{media_type};base64,{data}".format_map(blocks[0]["source"])
        yield message | {"content": [{"type": "image_url", "image_url": {"url": url}}, *blocks[1:]]}
    elif message["role"] == "user":
        for block in blocks:
            yield {
                "role": "tool",
                "tool_call_id": block["tool_use_id"],
                "content": block["content"],
            }
    else:
        calls = [
            {
                "id": block["id"],
                "type": "function",
                "function": {"name": block["name"], "arguments": json.dumps(block["input"])},
            }
            for block in blocks
            if block["type"] == "tool_use"
        ]
        yield {"role": "assistant", "content": Turn(content=blocks).text} | (
            {"tool_calls": calls} if calls else {}
        )


def _turn(completion: Json) -> Turn:
    choice, usage = completion["choices"][0], completion.get("usage") or {}
    calls = [
        {
            "type": "tool_use",
            "id": call["id"],
            "name": call["function"]["name"],
            "input": _arguments(call),
        }
        for call in choice["message"].get("tool_calls") or ()
    ]
    return Turn(
        content=[{"type": "text", "text": choice["message"].get("content") or ""}, *calls],
        stop_reason=_STOP_REASONS.get(
            choice.get("finish_reason"), "tool_use" if calls else "end_turn"
        ),
        usage=Usage(
            requests=1,
            input=usage.get("prompt_tokens", 0),
            output=usage.get("completion_tokens", 0),
        ),
    )


def _arguments(call: Json) -> Any:
    """Pass on arguments that are not JSON as they are, for the tool to refuse."""
    try:
        return json.loads(call["function"]["arguments"])
    except ValueError:
        return call["function"]["arguments"]
