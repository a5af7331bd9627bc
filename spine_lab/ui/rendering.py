"""Renders the Jinja templates. All text in them is escaped."""

import functools
from pathlib import Path
from typing import Any

import jinja2

from spine_lab.adapters.operator import display_name
from spine_lab.engine import files
from spine_lab.engine.errors import InputError


@functools.cache
def templates() -> jinja2.Environment:
    """Return the Jinja environment for the files in templates/."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("spine_lab.ui"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["display_name"] = display_name
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}  # Keys keep their order.
    return environment


def render_macro(name: str, *arguments: Any) -> str:
    """Render a macro of pieces.html or, for a name such as `team.map`, of another template."""
    file, _, macro = name.rpartition(".")
    module = templates().get_template(f"{file or 'pieces'}.html").module
    return str(getattr(module, macro)(*arguments))


def styled(html: str) -> str:
    """Wrap HTML with the style sheet, for a notebook cell's output."""
    return f'{render_macro("style")}<div class="spine">{html}</div>'


def save_page(path: str | Path, template: str, **fields: Any) -> Path:
    """Write a self-contained HTML page, and return its path."""
    try:
        files.write_text(Path(path), templates().get_template(template).render(**fields))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    return Path(path)
