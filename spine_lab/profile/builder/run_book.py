"""Follows a document's statements as a shell would, to learn where and how each command runs."""

import os
import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path

from spine_lab.engine.errors import InputError
from spine_lab.profile.builder.documents import Statement, statements_in
from spine_lab.profile.builder.scripts import candidates, script_of
from spine_lab.profile.builder.sources import DOCUMENTS
from spine_lab.profile.command_line import CommandLine
from spine_lab.profile.path_index import PathIndex
from spine_lab.profile.stacks import stack_claiming

_NUMBERED_STEP = re.compile(r"(?i)\W*(?:step|terminal|终端|步骤)\s*\w")
_PLACEHOLDER = re.compile(r"<[^<>]+>|/path/to/|^\.\.\.$|(?:^|[=/_])(?i:your_|xxx)")


@dataclass(frozen=True)
class Terminal:
    """What the statements before a command have set up. Paths are from the workspace's top."""

    directory: str = "."
    conda: str | None = None
    source: tuple[str, ...] = ()
    variables: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True)
class Step:
    """One command of a run book."""

    file: str
    statement: Statement
    argv: list[str]
    terminal: Terminal
    script: str | None = None
    """The file of the workspace that it runs."""
    gaps: list[str] = field(default_factory=list)
    """The placeholders and unknown variables in it."""
    is_missing: bool = False
    """Whether it names a file that the workspace does not have."""

    @property
    def where(self) -> str:
        """Its file and line."""
        return f"{self.file}:{self.statement.line}"


def sections_of(path: str, text: str, paths: PathIndex) -> list[list[Step]]:
    """Return a source's commands, grouped by heading. Steps under one heading stay together."""

    def heading(step: Step) -> tuple[str, ...]:
        headings = step.statement.headings
        return headings[:-1] if headings and _NUMBERED_STEP.match(headings[-1]) else headings

    sections = []
    for _, group in groupby(_steps(path, text, paths), heading):
        steps = list(group)
        shown = [step for step in steps if not step.statement.is_in_a_sentence]
        is_enough = any(script_of(step.argv) or stack_claiming(step.argv) for step in shown)
        sections.append(shown if is_enough else steps)
    return sections


def _steps(path: str, text: str, paths: PathIndex) -> Iterator[Step]:
    terminal, sourced_under = Terminal(), None
    known = {"HOME": str(Path.home()), "PATH": os.environ.get("PATH", os.defpath)}
    last = Statement(0, "")
    for statement in statements_in(path, text):
        if statement.headings != last.headings:
            terminal = replace(terminal, directory=".", variables=())
        last, as_root = statement, statement.text.startswith("sudo ")
        # With `true` after it, a statement that only sets the scene parses as a command line.
        said = statement.text.removeprefix("sudo ")
        is_scene = re.match(r"(?:cd|source|\.|export|(?:conda|mamba|micromamba) activate)\s", said)
        line = _parse(f"{said}\ntrue" if is_scene else said, known)
        if line is None and (line := _parse(f"{said}\ntrue", known)) is None:
            if script_of(words := said.replace("\\\n", " ").split()) or "-" in words[0]:
                line = _parse(
                    re.sub(r"\$\([^()]*\)|`[^`]*`|\$\{\w+[^\w}][^}]*\}", "$_", said), known
                )
            if line is None:
                continue
        assigned = {k: v for k, v in line.variables.items() if known.get(k) != v}
        if line.argv != ["true"]:
            if line.argv[1:] == ["deactivate"]:
                terminal = replace(terminal, conda=None)
                continue
            gaps = [word for word in line.argv if _PLACEHOLDER.search(word)]
            gaps += [f"${name}" for name in sorted(line.unset)]
            own = replace(terminal, variables=(*terminal.variables, *assigned.items()))
            argv = ["sudo"] * as_root + line.argv
            yield _located(Step(path, statement, argv, own, gaps=gaps), paths)
        elif line.conda:
            terminal = replace(terminal, conda=line.conda)
        elif line.source:
            if not re.search(r"[/.]", line.source[0]) or line.source[0].endswith("rc"):
                continue  # A sentence about source code, or the user's .bashrc.
            file = _from_top(terminal.directory, line.source[0])
            earlier = terminal.source if sourced_under == statement.headings else ()
            terminal = replace(terminal, source=tuple(dict.fromkeys([*earlier, file])))
            sourced_under = statement.headings
        elif line.directory != Path():
            folder = _folder(terminal.directory, line.directory.as_posix(), paths)
            terminal = replace(terminal, directory=folder)
        elif not line.unset:
            known |= assigned
            if said.startswith("export"):
                terminal = replace(terminal, variables=(*terminal.variables, *assigned.items()))


def _parse(text: str, variables: dict[str, str]) -> CommandLine | None:
    try:
        return CommandLine.parse(text, variables, Path())
    except InputError:
        return None


def _folder(present: str, named: str, paths: PathIndex) -> str:
    """Return the folder that `cd` means. Its path may begin with the author's own folders."""
    parts = named.split("/")
    choices = [posixpath.join(present, named), *("/".join(parts[n:]) for n in range(len(parts)))]
    return next((f for f in map(posixpath.normpath, choices) if f in paths.folders), ".")


def _from_top(directory: str, named: str) -> str:
    if not named.startswith("/"):
        return posixpath.normpath(posixpath.join(directory, named))
    path = Path(named)
    return f"~/{path.relative_to(Path.home())}" if path.is_relative_to(Path.home()) else named


def _located(step: Step, paths: PathIndex) -> Step:
    """Find a step's script, and have the step run in the folder from which it names that."""
    script = script_of(step.argv)
    if script is None:
        return replace(step, terminal=replace(step.terminal, directory="."))
    found = candidates(script, paths)
    if script.kind != "file":
        only = found[0] if len(found) == 1 else None
        top = only and only.partition(script.name.replace(".", "/"))[0].rstrip("/")
        directory = top if top and script.kind == "module" and top != "src" else "."
        return replace(step, script=only, terminal=replace(step.terminal, directory=directory))
    beside = "." if step.file.startswith(DOCUMENTS) else posixpath.dirname(step.file) or "."
    for directory in (step.terminal.directory, ".", beside):
        if (file := posixpath.normpath(posixpath.join(directory, script.name))) in paths:
            return replace(step, script=file, terminal=replace(step.terminal, directory=directory))
    if len(found) != 1:
        return replace(step, is_missing=True)
    argv, named = list(step.argv), posixpath.normpath(script.name)
    if found[0].endswith(f"/{named}"):
        directory = found[0].removesuffix(f"/{named}")
    else:
        directory, argv[script.position] = ".", found[0] if script.position else f"./{found[0]}"
    terminal = replace(step.terminal, directory=directory)
    return replace(step, argv=argv, script=found[0], terminal=terminal)
