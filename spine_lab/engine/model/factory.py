"""Opens a Model by name. No model is used unless the user names one."""

import json
from collections.abc import Callable
from typing import Any

from spine_lab.engine.errors import InputError
from spine_lab.engine.model.claude import DEFAULT_MODEL, Claude
from spine_lab.engine.model.openai_style import OpenAICompatible
from spine_lab.engine.model.recording import Replay
from spine_lab.engine.model.turns import Model, ModelError, Request, Turn

ModelChoice = str | Model | Callable[[Request], Any]


class _CallableModel:
    """A Model that wraps a callable, which returns a Turn, JSON text or plain data."""

    def __init__(self, function: Callable[[Request], Any]) -> None:
        self.name, self._function = getattr(function, "__name__", "callable"), function

    def reply(self, request: Request) -> Turn:
        try:
            answer = self._function(request)
        except Exception as error:
            raise ModelError(f"{self.name} raised {error!r}") from error
        if isinstance(answer, Turn):
            return answer
        text = answer if isinstance(answer, str) else json.dumps(answer, default=str)
        return Turn(content=[{"type": "text", "text": text}])


def open_model(
    choice: ModelChoice, base_url: str | None = None, effort: str | None = None
) -> Model:
    """Open a Model, a callable, or a name: `claude`, its id, or `openai:`, `local:`, `replay:`."""
    if not isinstance(choice, str):
        return choice if isinstance(choice, Model) else _CallableModel(choice)
    kind, _, rest = choice.partition(":")
    if choice == "claude" or choice.startswith("claude-"):
        return Claude(
            DEFAULT_MODEL if choice == "claude" else choice, base_url=base_url, effort=effort
        )
    if effort:
        raise InputError("only Claude takes an effort")
    if kind == "replay":
        return Replay(rest)
    if kind == "local" and rest:
        from spine_lab.engine.model.local import LocalVisionModel

        return LocalVisionModel(rest)
    if kind == "openai" and base_url:
        return OpenAICompatible(rest, base_url=base_url)
    choices = "claude, a claude-... id, openai:NAME with a base URL, local:NAME, replay:FILE"
    raise InputError(f"cannot open the model {choice!r}; choose from: {choices}")
