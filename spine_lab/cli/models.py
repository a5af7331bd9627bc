"""The options that name a model."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from spine_lab.cli.options import PATH, together
from spine_lab.engine.budget import Budget
from spine_lab.engine.errors import InputError

_options = together(
    click.option(
        "--model", help="claude, a claude-... id, openai:NAME, local:NAME or replay:FILE."
    ),
    click.option("--base-url", help="Where the model is served."),
    click.option("--effort", help="How hard Claude thinks: low, medium, high, xhigh or max."),
    click.option("--record", type=PATH, help="Record the model's replies in this file."),
    click.option(
        "--tokens", type=click.IntRange(1), default=Budget.tokens, help="The model's token budget."
    ),
    click.option(
        "--rounds",
        type=click.IntRange(1),
        default=Budget.rounds,
        help="The most model requests in one conversation.",
    ),
)


def model_options(command: Callable[..., Any]) -> Any:
    """Give a command the options, and pass it the `model` and the `budget` that they make."""

    @_options
    @functools.wraps(command)
    def with_model(
        model: str | None,
        base_url: str | None,
        effort: str | None,
        record: Path | None,
        tokens: int,
        rounds: int,
        **rest: Any,
    ) -> Any:
        from spine_lab.engine.model import open_model
        from spine_lab.engine.model.recording import Recorder

        if not model and (base_url or effort or record):
            raise InputError("--base-url, --effort and --record go with --model")
        opened = open_model(model, base_url or None, effort) if model else None
        opened = Recorder(opened, record) if opened and record else opened
        return command(model=opened, budget=Budget(tokens, rounds), **rest)

    return with_model
