"""Finds a setting's value in a file's text, and changes it without touching anything else."""

import re
from functools import lru_cache
from pathlib import PurePosixPath

from spine_lab.profile import syntax
from spine_lab.profile.schema import Place

_HASH_COMMENT = r"""(?P<text>"[^"\n]*"|'[^'\n]*')|(?<![^\s\ufeff])#[^\r\n]*"""
_COMMENTS = {
    **dict.fromkeys((".ini", ".cfg"), r"(?<![^\s\ufeff])[#;][^\r\n]*"),
    **dict.fromkeys((".launch", ".xml"), r"(?s)<!--.*?-->"),
}
_SECTION = re.compile(r"^[ \t]*\[([^\]\r\n]+)\][^\n]*\n?", re.MULTILINE)


def line_end(text: str) -> str:
    """Return what a text's first line ends with."""
    return found[0] if (found := re.search(r"\r\n?|\n", text)) else "\n"


@lru_cache(maxsize=4096)  # A case asks for the same files in every cycle.
def without_comments(path: str, text: str) -> str:
    """Blank out comments and any byte-order mark, keeping every other character in its place.

    A carriage return that ends a line by itself becomes a line feed.
    """

    def blank(match: re.Match[str]) -> str:
        if match.lastgroup == "text":
            return match[0]
        return re.sub(r"[^\r\n]+", lambda line: " " * len(line[0]), match[0])

    pattern = _COMMENTS.get(PurePosixPath(path).suffix.lower(), _HASH_COMMENT)
    return re.sub(pattern, blank, re.sub(r"\r(?!\n)", "\n", text)).replace("\ufeff", " ")


def count(file: str, pattern: str, text: str) -> int:
    """Return how often a pattern matches outside a file's comments."""
    return len(re.findall(pattern, without_comments(file, text), re.MULTILINE))


def _find(setting: Place, text: str) -> slice | None:
    """Return where a setting's value stands. Of several places the last counts, as it would."""
    code = without_comments(setting.file, text)
    if setting.pattern:
        matches = list(re.finditer(setting.pattern, code, re.MULTILINE))
    elif body := _section(setting, code):
        key = re.escape(setting.key or "")
        line = re.compile(rf"^[ \t]*{key}[ \t]*[=:][ \t]*(.*?)[ \t\r]*$", re.MULTILINE | re.I)
        matches = list(line.finditer(code, body.start, body.stop))
    else:
        return None
    return slice(*matches[-1].span(1)) if matches else None


def read(setting: Place, text: str) -> str | None:
    """Return a setting's value, or None if the file does not have it.

    Raises:
        InputError: The setting has a path, and the file cannot be parsed.
    """
    if setting.path:
        whole = syntax.read(setting.file, text, setting.path)
        part = _part(setting, whole)
        return part[1] if part else None
    span = _find(setting, text)
    return text[span] if span else None


def write(setting: Place, text: str, value: str) -> str | None:
    """Return `text` with the setting changed, or None if there is no place for it.

    A missing INI key is added at the top of its section.
    """
    if setting.path:
        if not (part := _part(setting, syntax.read(setting.file, text, setting.path))):
            return None
        whole = part.string[: part.start(1)] + value + part.string[part.end(1) :]
        return syntax.write(setting.file, text, setting.path, whole)
    if span := _find(setting, text):
        return text[: span.start] + value + text[span.stop :]
    if body := _section(setting, without_comments(setting.file, text)):
        newline = line_end(text)
        head = text[: body.start] if text[body.start - 1] in "\r\n" else text + newline
        return f"{head}{setting.key} = {value}{newline}{text[body.start :]}"
    return None


def _part(setting: Place, whole: str | None) -> re.Match[str] | None:
    return None if whole is None else re.search(setting.pattern or "(?s)(.*)", whole)


def _section(setting: Place, code: str) -> slice | None:
    headers = list(_SECTION.finditer(code))
    ends = [header.start() for header in headers[1:]] + [len(code)]
    for header, end in zip(headers, ends, strict=False):
        if header[1] == setting.section:
            return slice(header.end(), end)
    return None
