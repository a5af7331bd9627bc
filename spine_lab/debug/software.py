"""Which of a workspace's files are software, and how to keep the secrets in them."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from spine_lab.adapters import Workspace
from spine_lab.engine.errors import InputError
from spine_lab.profile import Profile

CODE = (".py", ".sh", ".bash")
SETTINGS = (".ini", ".cfg", ".conf", ".env", ".yaml", ".yml", ".json", ".toml", ".xml", ".launch")

_SHORTEST = 4
"""A shorter secret is hidden only after its key: elsewhere it would be some other word."""


def software_files(workspace: Workspace, profile: Profile) -> Iterator[tuple[str, str]]:
    """Yield the path and text of each readable file of code or settings."""
    for path in workspace.files(profile.software.outputs):
        if PurePosixPath(path).suffix.lower() in (*CODE, *SETTINGS):
            try:
                yield path, workspace.read(path)
            except InputError:
                continue


class Secrets:
    """Trades the values of the profile's secret keys for placeholders, and back."""

    def __init__(self, workspace: Workspace, profile: Profile) -> None:
        self._found: dict[str, tuple[str, str]] = {}
        keys = profile.configuration.secrets
        texts = (
            [text.replace("\r", "\n") for _, text in software_files(workspace, profile)]
            if keys
            else []
        )
        for key in keys:
            line = rf"(?im)^[^\w\n]*(?:export )?{re.escape(key)}\b[\"' \t]*[=:]?[\"' \t]*"
            value = r"(\S.*?)[\"',]*(?:[ \t]+[#;].*)?[ \t\r]*$"
            values = dict.fromkeys(v for text in texts for v in re.findall(line + value, text))
            for number, secret in enumerate(values):
                self._found[f"<hidden {key}{f' {number + 1}' if number else ''}>"] = key, secret

    def hide(self, text: str) -> str:
        """Replace each secret with its placeholder."""
        for placeholder, (key, value) in sorted(self._found.items(), key=lambda i: -len(i[1][1])):
            bare = len(value) >= _SHORTEST
            before = r"(?<!\w)" if bare else rf"(?i:{re.escape(key)})[^\w\n]*?"
            text = re.sub(rf"({before}){re.escape(value)}(?!\w)", rf"\g<1>{placeholder}", text)
        return text

    def reveal(self, text: str) -> str:
        """Put the secrets back, for writing into the workspace."""
        for placeholder, (_, value) in self._found.items():
            text = text.replace(placeholder, value)
        return text
