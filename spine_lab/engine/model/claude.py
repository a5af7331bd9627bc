"""Claude, through Anthropic's SDK, which retries rate limits and overloads."""

from typing import Any

from spine_lab.engine.model.turns import ModelError, Request, Turn, Usage

DEFAULT_MODEL = "claude-opus-5-6"
MAX_TOKENS = 16_000
"""The limit on one reply's tokens. The SDK requires streaming above 21,333."""


class Claude:
    """A Model on Anthropic's API. The key and base URL default to the SDK's own settings."""

    def __init__(
        self,
        model: str = DEFAULT_MODEL,
        *,
        base_url: str | None = None,
        api_key: str | None = None,
        max_retries: int = 4,
    ) -> None:
        import anthropic

        self.name = model
        self._sdk: Any = anthropic
        self._client: Any = anthropic.Anthropic(
            base_url=base_url, api_key=api_key, max_retries=max_retries
        )
        if not (self._client.api_key or self._client.auth_token or self._client.credentials):
            raise ModelError("Claude needs a key; set ANTHROPIC_API_KEY")

    def reply(self, request: Request) -> Turn:
        """Return the next turn. The system prompt and the conversation so far are cached."""
        strict, cached = self._sdk.transform_schema, {"type": "ephemeral"}
        tools = [
            t | {"input_schema": strict(t["input_schema"]), "strict": True} for t in request.tools
        ]
        try:
            message = self._client.messages.create(
                model=self.name,
                max_tokens=MAX_TOKENS,
                system=[{"type": "text", "text": request.system, "cache_control": cached}],
                messages=request.messages,
                tools=tools or self._sdk.omit,
                output_config={
                    "format": {"type": "json_schema", "schema": strict(request.answer_schema)}
                },
                cache_control=cached,
            )
            return Turn(
                content=[block.to_dict(mode="json") for block in message.content],
                stop_reason=message.stop_reason,
                usage=Usage(
                    requests=1,
                    input=message.usage.input_tokens,
                    output=message.usage.output_tokens,
                    cache_read=message.usage.cache_read_input_tokens or 0,
                    cache_write=message.usage.cache_creation_input_tokens or 0,
                ),
            )
        except self._sdk.AnthropicError as error:
            raise ModelError(f"{self.name} did not answer: {str(error)[:300]}") from None
        except (AttributeError, TypeError, ValueError):
            raise ModelError(f"{self._client.base_url} does not reply as Anthropic's API") from None
