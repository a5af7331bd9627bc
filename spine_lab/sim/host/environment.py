"""A program's variables and search path, as bash and Python would make them."""

import shlex
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from string import Template

from spine_lab.adapters import Command, Workspace
from spine_lab.engine.files import demand_file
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
            demand_file(file := self.workspace.root / path, shown_as=path)
            for line in file.read_text("utf-8-sig", "surrogateescape").split("\n"):
                match shlex.split(line, comments=True):
                    case ["export", *assignments]:
                        for name, _, value in (text.partition("=") for text in assignments):
                            variables[name] = Template(value).safe_substitute(variables)
                    case ["unset", *names]:
                        for name in set(names) - {"HOME"}:
                            variables.pop(name, None)
        site, directory = command.site or self.site, command.directory or self.directory
        return replace(self, variables=dict(variables), site=site, directory=directory)

    def search_path(self, script: str, options: Collection[str]) -> list[Path]:
        """Return the folders that a script's imports are looked for in, under Python's options."""
        root, given = self.workspace.root, {"-E", "-P", "-s"} if "-I" in options else options
        variables = {} if "-E" in given else self.variables
        return [
            *([] if "-P" in given else [(root / script).resolve().parent]),
            *(root / folder for folder in variables.get("PYTHONPATH", "").split(":") if folder),
            *([] if "-s" in given or variables.get("PYTHONNOUSERSITE") else [self.user_site]),
            *(root / folder for folder in self.site),
        ]
