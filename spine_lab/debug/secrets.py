"""Trades the values of a profile's secret keys for placeholders, and back."""

import base64
import re
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path

from spine_lab.adapters import Workspace
from spine_lab.engine import files
from spine_lab.profile import Profile
from spine_lab.profile.software import software_files

FILE = ".secrets"

PLACEHOLDER = re.compile(r"<hidden [^<>\n]+>")

_A_WORD, _UNMISTAKABLE = 4, 8
"""A secret shorter than the first is hidden only after its key, and than the second only alone."""


class _Known(files.Stored):
    values: dict[str, list[str]] = {}
    """By key, oldest first, in base 64 so that no search or glance turns one up."""


class Secrets:
    """Those in the workspace now, and those that were remembered.

    Remembering keeps a secret hidden when its line is mistyped, and lets a lost file be restored.
    """

    def __init__(self, rig_folder: Path, workspace: Workspace, profile: Profile) -> None:
        self._path = rig_folder / FILE
        self._stored = files.load_json(self._path, _Known) if self._path.exists() else _Known()
        keys = profile.configuration.secrets
        texts = dict(software_files(workspace, profile)) if keys else {}
        self._values = {
            key: list(
                dict.fromkeys([*map(_decode, self._stored.values.get(key, ())), *_find(key, texts)])
            )
            for key in dict.fromkeys([*self._stored.values, *keys])
        }
        self._placeholders = {
            f"<hidden {key}{f' {number + 1}' if number else ''}>": (key, value)
            for key, values in self._values.items()
            for number, value in enumerate(values)
        }

    def remember(self) -> None:
        """Keep them in the rig folder, where only its owner can read them."""
        known = _Known(
            values={key: list(map(_encode, found)) for key, found in self._values.items()}
        )
        if known != self._stored:
            files.write_text(self._path, known.model_dump_json(), mode=0o600)

    def hide(self, text: str) -> str:
        """Replace each secret with its placeholder."""
        for name, (key, value) in sorted(self._placeholders.items(), key=lambda i: -len(i[1][1])):
            if len(value) >= _UNMISTAKABLE:
                before, after = "", ""
            else:
                before = r"(?<!\w)" if len(value) >= _A_WORD else rf"(?i:{re.escape(key)})[^\w\n]*?"
                after = r"(?!\w)"
            pattern = rf"({PLACEHOLDER.pattern})|({before}){re.escape(value)}{after}"
            text = re.sub(pattern, partial(_swap, name), text)
        return text

    def reveal(self, text: str) -> str:
        """Put the secrets back, for writing into the workspace."""
        return PLACEHOLDER.sub(
            lambda found: self._placeholders.get(found[0], ("", found[0]))[1], text
        )


def _swap(placeholder: str, found: re.Match[str]) -> str:
    """Leave a placeholder that is already there, whatever words are in it."""
    return found[1] or found[2] + placeholder


def _find(key: str, texts: Mapping[str, str]) -> Iterator[str]:
    """Yield what follows `key` at the start of a line, be that commented out or mistyped.

    In a shell script it may also be set before a command, and its value is one word.
    """
    line = rf"(?im)^[^\w\n]*(?:export )?{re.escape(key)}\b[\"' \t]*[=:]?[\"' \t]*+"
    value = r"([^\s=:].*?)[\"',]*(?:[ \t]+[#;].*)?[ \t]*$"
    assignment = rf"""\b{re.escape(key)}=(?:"([^"\n]+)"|'([^'\n]+)'|([^\s;&"']+))"""
    for path, text in texts.items():
        words = re.findall(assignment, text) if path.endswith(".sh") else []
        yield from (
            map("".join, words) if words else re.findall(line + value, text.replace("\r", "\n"))
        )


def _encode(value: str) -> str:
    return base64.b64encode(value.encode()).decode()


def _decode(value: str) -> str:
    return base64.b64decode(value).decode()
