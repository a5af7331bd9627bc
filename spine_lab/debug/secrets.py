"""Replaces secrets with placeholders, and back, in all that is stored, shown or sent."""

import base64
import os
import re
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path

from spine_lab.adapters import Workspace
from spine_lab.engine import files
from spine_lab.engine.errors import InputError
from spine_lab.engine.progress import working
from spine_lab.profile import Profile
from spine_lab.profile.secret_keys import NAME, UNMISTAKABLE, blank_secrets, find_secrets
from spine_lab.profile.software import Software

FILE = ".secrets"

PLACEHOLDER = re.compile(r"<hidden [^<>\n]+>")

_A_WORD = 4
"""A shorter secret is hidden only after its key. Up to UNMISTAKABLE, only as a whole word."""

_NOT_UTF_8, _IN_HEX = re.compile("[\udc80-\udcff]+"), re.compile("⟦((?:[89a-f][0-9a-f])+)⟧")
_FILE_OF_KEYS = re.compile(r"(?i)(^|/)(\.env[^/]*|\.netrc|[^/]*(secret|credential)[^/]*)$")


class _Known(files.Stored):
    values: dict[str, list[str]] = {}
    """By key, oldest first, in base 64 so that no search or glance turns one up."""


class Secrets:
    """Those in the workspace now, and those that were remembered.

    Remembering keeps a secret hidden when its line is mistyped, and lets a lost file be restored.
    """

    def __init__(self, rig_folder: Path, workspace: Workspace, profile: Profile) -> None:
        self._path, self._listed = rig_folder / FILE, profile.configuration.secrets
        self._stored = files.load_json(self._path, _Known) if self._path.exists() else _Known()
        self._values = {key: list(map(_decode, old)) for key, old in self._stored.values.items()}
        self._placeholders: dict[str, tuple[str, str]] = {}
        with working("Reading the software"):
            software = Software(workspace, profile)
            paths = sorted({*software.loaded, *filter(_FILE_OF_KEYS.search, software.paths)})
            self.learn({path: software.text(path) or "" for path in paths})
        self._of_the_environment = {
            name: value
            for name, value in os.environ.items()
            if re.fullmatch(NAME, name, re.IGNORECASE)
            and len(value) >= UNMISTAKABLE
            and not Path(value).is_absolute()
        }

    def learn(self, texts: Mapping[str, str]) -> None:
        """Take note of the secrets in some files, by path.

        One that the profile does not list goes by its file too, so no other can take its place.
        """
        found = [(key, value) for key in self._listed for value in _find(key, texts)]
        for path, text in texts.items():
            where = re.sub(r"[<>]", "", path)
            found += [(f"{key} in {where}", value) for key, value in find_secrets(path, text)]
        known = {value for values in self._values.values() for value in values}
        for key, value in found:
            is_new = value not in known or len(value) < _A_WORD
            if is_new and value not in self._values.get(key, ()) and not PLACEHOLDER.search(value):
                known.add(value)
                self._values.setdefault(key, []).append(value)
        self._placeholders = {
            f"<hidden {key}{f' {number + 1}' if number else ''}>": (key.split(" in ")[0], value)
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
            self._stored = known

    def hide(self, text: str) -> str:
        """Return a file's text as it can be stored, which `reveal` turns back exactly.

        Each secret becomes its placeholder, and bytes that are not UTF-8 go into ⟦hex⟧.
        """
        return _NOT_UTF_8.sub(lambda found: f"⟦{_as_bytes(found[0]).hex()}⟧", self.mask(text))

    def mask(self, text: str) -> str:
        """Replace each known secret with its placeholder, and nothing else."""
        for name, (key, value) in sorted(self._placeholders.items(), key=lambda i: -len(i[1][1])):
            if value not in text:
                continue
            if len(value) >= UNMISTAKABLE:
                before, after = "", ""
            else:
                before = r"(?<!\w)" if len(value) >= _A_WORD else rf"(?i:{re.escape(key)})[^\w\n]*?"
                after = r"(?!\w)"
            pattern = rf"({PLACEHOLDER.pattern})|({before}){re.escape(value)}{after}"
            text = re.sub(pattern, partial(_swap, name), text)
        return text

    def redact(self, text: str, path: str = "") -> str:
        """Return any other text, such as a program's output, with no secret in it, known or not."""
        for name, value in self._of_the_environment.items():
            text = text.replace(value, f"<hidden {name}>")
        return blank_secrets({path: self.hide(text)})[path]

    def reveal(self, text: str) -> str:
        """Put back each secret that is known."""
        text = _IN_HEX.sub(lambda found: _as_text(bytes.fromhex(found[1])), text)
        return PLACEHOLDER.sub(
            lambda found: self._placeholders.get(found[0], ("", found[0]))[1], text
        )

    def for_writing(self, text: str, present: str) -> str:
        """Reveal a text that is to go into a file, which now has the text `present`.

        Raises:
            InputError: A placeholder would be written, since its secret is no longer known.
        """
        revealed = self.reveal(text)
        for placeholder in PLACEHOLDER.findall(revealed):
            if placeholder not in present:
                raise InputError(f"{FILE} no longer has the value of {placeholder}")
        return revealed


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


def _as_bytes(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def _as_text(content: bytes) -> str:
    return content.decode("utf-8", "surrogateescape")


def _encode(value: str) -> str:
    return base64.b64encode(_as_bytes(value)).decode()


def _decode(value: str) -> str:
    return _as_text(base64.b64decode(value))
