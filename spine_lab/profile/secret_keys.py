"""Keys that look as if they hold a secret, whether or not a profile says so."""

import re

NAME = r"\w*(?:passcode|password|passwd|secret|token|api_?key)"

_ASSIGNMENT = re.compile(rf"(?i)\b({NAME}[\"']?[ \t]*[=:][ \t]*)(?!<hidden )[^\s#][^\r\n]*")


def blank_secrets(text: str) -> str:
    """Blank what is assigned to such a key. Unlike a profile's secrets, it cannot be put back."""
    return _ASSIGNMENT.sub(r"\1<hidden value>", text)
