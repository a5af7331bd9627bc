"""Finds secrets by where they stand or how they look, whether or not a profile lists them."""

import functools
import re
from collections.abc import Iterator, Mapping

_KINDS_OF_KEY = ("api", "access", "private", "auth", "licence", "license")
_KINDS_OF_PASS = ("sudo", "root", "ssh", "db", "wifi", "user", "admin")

NAME = (
    r"(?!(?:max|min|num|use|pad|bos|eos)_)"
    r"(?:[\w-]{0,60}(?:pass(?:code|phrase|word|wd)|secret|token|credentials?"
    rf"|(?:{'|'.join(_KINDS_OF_KEY)})[_-]?key)"
    r"|(?:[\w-]{0,60}[_-])?(?:pwd|psk)"
    rf"|[\w-]{{0,60}}(?:{'|'.join(_KINDS_OF_PASS)})[_-]?pass)"
    r"(?:[_-](?:key|value|hash))?"
)

BLANK = "<hidden value>"

UNMISTAKABLE = 8
"""A secret of this length is hidden wherever it stands."""

_KEY = rf"(?<![\w-])-{{0,2}}(?P<key>{NAME})"
_IS = r"""["']?\]?(?:: *str)?[ \t]*(?::=|[=:])[ \t]*+"""
_QUOTED = r"""[rb]?(?P<quote>["'])(?P<value>(?:\\.|(?!(?P=quote)).)+)(?P=quote)"""
_NAMED = rf"""\bname=["']/?(?:\w+/)*(?P<key>{NAME})["']"""
_ATTRIBUTE = rf"\b(?:value|default)={_QUOTED}"

_BY_NAME = (
    rf"{_KEY}{_IS}{_QUOTED}",
    rf"""(?:getenv|environ\.get|setdefault)\(["']{_KEY}["'], *{_QUOTED}""",
    rf"(?:--(?P<key>{NAME})|\bsshpass -p|\bAuthorization\W+\w+)"
    r" +[\"']?(?P<value>[^\s\"'{-][^\s\"']*)",
    rf"{_NAMED}[^<>]*?{_ATTRIBUTE}",
    rf"{_ATTRIBUTE}[^<>]*?{_NAMED}",
    rf"<(?P<key>{NAME})\s*>(?P<value>[^<]+)</",
    rf"{_NAMED}\s*>(?P<value>[^<]+)</",
)
_WORDS_OF_NAMES = (
    *("passcode", "passphrase", "passw", "secret", "credential", "pwd", "psk"),
    *("sshpass", "authorization"),
    *(f"{word}{gap}key" for word in _KINDS_OF_KEY for gap in ("", "_", "-")),
    *(f"{word}{gap}pass" for word in _KINDS_OF_PASS for gap in ("", "_", "-")),
)
_BY_LOOK = {
    "://": r"://[^\s/:@]*:(?P<value>[^\s/]+)@",
    "private key": r"-----BEGIN [A-Z ]*PRIVATE KEY-----(?P<value>[^-]+)",
    "sudo": r"""\becho +["']?(?P<value>[^\s"'|]+)["']? *\| *sudo +-S""",
    # Any kind of key, if its value is a long run of letters and digits.
    rf"""key{_IS}["']?[a-z\d]{{20}}""": (
        rf"""(?<![\w-])(?P<key>[\w-]{{0,60}}key){_IS}["']?(?P<value>(?=[a-z]*\d)[a-z\d]{{20,}})\b"""
    ),
    "hf_|sk-|github_pat_|aiza": (
        r"\b(?P<value>hf_[a-z\d]{30,}|sk-[\w-]{30,}|github_pat_\w{30,}|AIza[\w-]{35})"
    ),
    "eyj": r"\b(?P<value>eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]+)",
}
"""Each is slow, so it is tried only on a text that has its quick pattern, in lower case."""
_IN_A_SHELL = (rf"""{_KEY}=(?P<value>[^\s;&"']+)""",)
_IN_SETTINGS = (
    rf"^(?P<indent>[ \t-]*+)(?P<key>{NAME}):[ \t]*(?:[|>][+-]?)?\r?\n"
    r"(?P<value>(?:(?P=indent) .*\n?)+)",
    rf"""{_KEY}{_IS}(?![|>][+-]?\s*$)(?P<value>[^\s#"'{{\[][^\r\n]*?)"""
    r"(?:[ \t]+[#;].*|,)?[ \t\r]*$",
)
_NO_SECRET = re.compile(
    r"(?i:true|false|yes|no|none|null)|~|<hidden .*|\$[{(].*|\$[A-Z_]+|[~.]?/.*/.*|\{.*\}"
)
"""A switch, a placeholder, a variable, or the path of a file."""


def is_a_secrets_name(name: str) -> bool:
    """Say whether a key or a variable is named as one that holds a secret."""
    return bool(re.fullmatch(NAME, name, re.IGNORECASE))


def may_name_a_secret(text: str) -> bool:
    """Say quickly whether a text may have such a name in it."""
    folded = text.casefold()
    return any(word in folded for word in _WORDS_OF_NAMES) or bool(
        re.search("token(?![a-z])", folded)
    )


def find_secrets(path: str, text: str) -> Iterator[tuple[str, str]]:
    """Yield each secret's key and value. One of several lines comes line by line."""
    for key, start, stop in _places(path, text):
        yield key, text[start:stop]


def blank_secrets(texts: Mapping[str, str]) -> dict[str, str]:
    """Blank each secret, and a long one wherever else it stands. Every line keeps its number."""
    values = {value for path, text in texts.items() for _, value in find_secrets(path, text)}
    long = sorted((value for value in values if len(value) >= UNMISTAKABLE), key=len, reverse=True)
    blanked = {}
    for path, text in texts.items():
        pieces, end = [], 0
        for start, stop in sorted(place[1:] for place in _places(path, text)):
            if start >= end:
                pieces += [text[end:start], BLANK]
            end = max(end, stop)
        blanked[path] = "".join([*pieces, text[end:]])
        for value in long:
            blanked[path] = blanked[path].replace(value, BLANK)
    return blanked


@functools.lru_cache(maxsize=4096)  # A case looks through the same files in every cycle.
def _places(path: str, text: str) -> tuple[tuple[str, int, int], ...]:
    return tuple(_search(path, text))


def _search(path: str, text: str) -> Iterator[tuple[str, int, int]]:
    """Yield each key, with where its value starts and stops. In Python that is a literal."""
    for pattern in _tokens_of_services():
        for found in pattern.finditer(text):
            yield "token", *found.span()
    folded = text.casefold()
    patterns = [pattern for quick, pattern in _BY_LOOK.items() if re.search(quick, folded)]
    if may_name_a_secret(text):
        patterns = [*_BY_NAME, *patterns]
        if not path.endswith(".py"):
            patterns += _IN_A_SHELL if path.endswith((".sh", ".bash")) else _IN_SETTINGS
    for place in patterns:
        for found in re.finditer(place, text, re.IGNORECASE | re.MULTILINE):
            key = found.groupdict().get("key") or "secret"
            for line in re.compile(r"\S(?:[^\r\n]*\S)?").finditer(text, *found.span("value")):
                if not _NO_SECRET.fullmatch(line[0]):
                    yield key, *line.span()


@functools.cache
def _tokens_of_services() -> list[re.Pattern[str]]:
    # Imported late, as it takes as long as numpy.
    from detect_secrets.plugins import (
        aws,
        azure_storage_key,
        discord,
        github_token,
        gitlab_token,
        pypi_token,
        sendgrid,
        slack,
        stripe,
        telegram_token,
    )

    detectors = (
        aws.AWSKeyDetector,
        azure_storage_key.AzureStorageKeyDetector,
        discord.DiscordBotTokenDetector,
        github_token.GitHubTokenDetector,
        gitlab_token.GitLabTokenDetector,
        pypi_token.PypiTokenDetector,
        sendgrid.SendGridDetector,
        slack.SlackDetector,
        stripe.StripeDetector,
        telegram_token.TelegramBotTokenDetector,
    )
    return [pattern for detector in detectors for pattern in detector().denylist]
