"""Values that look like secrets by where they stand, whether or not a profile says so."""

import re
from collections.abc import Mapping

NAME = (
    r"[\w-]{0,60}(?:pass(?:code|phrase|word|wd)|secret|token|(?:api|access|private)[_-]?key)"
    r"(?:[_-](?:key|value|hash))?"
)

BLANK = "<hidden value>"

_NAMED = rf"\bname=[\"']/?(?:\w+/)*{NAME}[\"']"
_ATTRIBUTE = r"\b(?:value|default)=(?P<quote>[\"'])(?P<value>.+?)(?P=quote)"
_PLACES = [
    re.compile(pattern, re.IGNORECASE | re.MULTILINE)
    for pattern in (
        rf"^(?P<indent>[ \t-]*+){NAME}:[ \t]*(?:[|>][+-]?)?\r?\n(?P<value>(?:(?P=indent) .*\n?)+)",
        rf"\b{NAME}[\"']?\]?[ \t]*(?::=|[=:])[ \t]*+(?![|>][+-]?\s*$)(?P<value>[^\s#][^\r\n]*)",
        rf"(?:--{NAME}|\bsshpass -p|\bAuthorization: \w+) +(?P<value>[^\s-]\S*)",
        rf"{_NAMED}[^<>]*?{_ATTRIBUTE}",
        rf"{_ATTRIBUTE}[^<>]*?{_NAMED}",
        rf"(?:<{NAME}|{_NAMED})\s*>(?P<value>[^<]+)</",
        r"://[^\s/:@]*:(?P<value>[^\s/]+)@",
        r"-----BEGIN [A-Z ]*PRIVATE KEY-----(?P<value>[^-]+)",
    )
]

_UNMISTAKABLE = 8


def blank_secrets(texts: Mapping[str, str]) -> dict[str, str]:
    """Blank each such value, and a long one wherever else it stands. Every line keeps its number.

    Unlike a profile's secrets, these cannot be put back.
    """
    values: set[str] = set()

    def blank(found: re.Match[str]) -> str:
        if (value := found["value"]).lstrip().startswith("<hidden "):
            return found[0]
        values.update(line.strip(" \t\"',") for line in value.splitlines())
        start, end = (at - found.start() for at in found.span("value"))
        return found[0][:start] + re.sub(r"\S[^\r\n]*", BLANK, value) + found[0][end:]

    blanked = dict(texts)
    for place in _PLACES:
        blanked = {path: place.sub(blank, text) for path, text in blanked.items()}
    for value in sorted((v for v in values if len(v) >= _UNMISTAKABLE), key=len, reverse=True):
        blanked = {path: text.replace(value, BLANK) for path, text in blanked.items()}
    return blanked
