"""A program's variables and search path, as bash and Python would make them."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from string import Template

from spine_lab.adapters import Command, Workspace
from spine_lab.sim.layout import USER_SITE


class _Unset(dict[str, str]):
    def __missing__(self, name: str) -> str:
        return ""


@dataclass(frozen=True)
class Environment:
    """What a program inherits."""

    workspace: Workspace
    variables: dict[str, str]
    site: tuple[str, ...] = ()
    installed: Mapping[str, Path] = field(default_factory=dict)
    """The commands besides `python`, each with its script."""
    directory: str | None = None

    @property
    def user_site(self) -> Path:
        """Where `pip install --user` puts packages."""
        return Path(self.variables["HOME"], USER_SITE)

    def entered(self, command: Command) -> "Environment":
        """Return the environment after the command's files have been sourced.

        Only `export NAME=value` and `unset NAME` have an effect.

        Raises:
            ValueError: A file is missing, or has a quote that never closes.
        """
        variables = _Unset(self.variables | dict(command.variables))
        for path in command.source:
            for line in self.workspace.read(path).removeprefix("\ufeff").splitlines():
                match shlex.split(line, comments=True):
                    case ["export", *assignments]:
                        for name, _, value in (text.partition("=") for text in assignments):
                            variables[name] = Template(value).safe_substitute(variables)
                    case ["unset", *names]:
                        for name in set(names) - {"HOME"}:
                            variables.pop(name, None)
        site, directory = command.site or self.site, command.directory or self.directory
        return replace(self, variables=dict(variables), site=site, directory=directory)

    def search_path(self, script: str) -> list[Path]:
        """Return the folders that a script's imports are looked for in, in order."""
        root = self.workspace.root
        listed = self.variables.get("PYTHONPATH", "").split(":")
        return [
            (root / script).parent,
            *(root / folder for folder in listed if folder),
            *([] if self.variables.get("PYTHONNOUSERSITE") else [self.user_site]),
            *(root / folder for folder in self.site),
        ]
