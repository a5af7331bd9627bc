"""Reads the command graph and its environment from the run book in a rig's documents."""

import os
import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any

from spine_lab.adapters import Workspace
from spine_lab.devices.drafting import Fact, words_of
from spine_lab.engine.errors import InputError
from spine_lab.profile.builder.draft import Draft
from spine_lab.profile.builder.sources import is_prose
from spine_lab.profile.command_line import CommandLine
from spine_lab.profile.stacks import load_stack, stack_claiming

ENVIRONMENT = "stack"

_PROGRAMS = r"(?:sudo )?(?:python3?|bash)|ros(?:core|launch|run)|source|conda activate|lerobot-\w+"
_COMMAND = re.compile(rf"\s*(?:\d+[.)]\s+)?`?(?:\$ )?((?:{_PROGRAMS})\b[^`#]*)")
_SET_UP = {"config", "setup", "activate"}
_CHORES = {"install", "pip", "apt", "find", "offset", "calibrate", "train", "inference", "record"}


def add_commands(draft: Draft, workspace: Workspace) -> None:
    """Take the commands, in their order, of the document that has the most."""
    books = (
        list(_commands_in(path, text, workspace))
        for path, text in draft.sources.items()
        if is_prose(path)
    )
    environment: dict[str, Any] = {}
    commands = draft.get("pipeline.commands")
    for file, line, run in max(books, key=len, default=[]):
        words = run.split()
        if stack_claiming(words) and any(
            stack_claiming(p["run"].split()) for p in commands.values()
        ):
            continue  # To teleoperate and to record are two ways to do one thing.
        if words[0] == "source":
            environment["source"] = list(dict.fromkeys([*environment.get("source", ()), words[1]]))
        elif words[0] == "conda":
            environment["conda"] = words[2]
        elif (name := _name(words)) not in commands:
            program = _program(run, name, _needs_root(draft, words)) | {
                "after": list(commands)[-1:]
            }
            draft.put(f"pipeline.commands.{name}", program, file, line)
    if not commands:
        draft.doubts.append("no document has the commands that start the rig; add one that does")
    for program in list(commands.values())[-1:]:
        program["stage"] = "teleoperation"
    sites = {
        path.partition("site-packages/") for path in workspace.files() if "site-packages/" in path
    }
    if len(folders := {before + "site-packages" for before, _, _ in sites}) == 1:
        packages = {rest.removesuffix("/__init__.py") for _, _, rest in sites}
        imported = re.findall(r"(?m)^\s*(?:from|import) (\w+)", "\n".join(draft.sources.values()))
        environment |= {"site": list(folders), "imports": sorted(packages.intersection(imported))}
    draft.put(f"software.environments.{ENVIRONMENT}", environment)


def add_stacks(draft: Draft, workspace: Workspace) -> bool:
    """Let a software stack draft the devices of a command that is its own. Say whether one did."""
    for name, program in draft.get("pipeline.commands").items():
        if (claimed := stack_claiming(program["run"].split())) is None:
            continue
        stack = load_stack(claimed)
        variables = {key: os.environ[key] for key in stack.VARIABLES if key in os.environ}
        try:
            line = CommandLine.parse(program["run"], variables, workspace.root)
            program |= stack.draft(draft, line, None) | {"stack": claimed}
        except InputError as error:
            draft.doubts.append(f"{name}: {error}")
            continue
        if variables:
            draft.put(f"software.environments.{ENVIRONMENT}.variables", variables)
        draft.doubts.append(
            f"{name}: to have its ports repaired, use `spine-lab rig new --command`"
        )
        return True
    return False


def _logical_lines(text: str) -> Iterator[tuple[int, str]]:
    """Yield each line with its number, joined to those that a backslash continues it on."""
    lines = enumerate(text.splitlines(), start=1)
    for number, line in lines:
        while line.rstrip().endswith("\\"):
            line = f"{line.rstrip()[:-1].rstrip()} {next(lines, (0, ''))[1].strip()}"
        yield number, line


def _commands_in(path: str, text: str, workspace: Workspace) -> Iterator[tuple[str, int, str]]:
    """Yield the lines that run something. A script must be one that the workspace has."""
    for number, line in _logical_lines(text):
        found = _COMMAND.match(line)
        run = found[1].strip() if found else ""
        if not run or (words_of(run) & _CHORES and not stack_claiming(run.split())):
            continue
        scripts = [word for word in run.split() if word.endswith((".py", ".sh"))]
        needs_more = {"source": 2, "conda": 3, "roscore": 1}.get(run.split()[0], 2)
        is_bare = run.split()[0].removesuffix("3") in ("python", "bash") and not scripts
        if (
            len(run.split()) >= needs_more
            and not is_bare
            and all((workspace.root / s).is_file() for s in scripts)
        ):
            yield path, number, run


def _name(words: list[str]) -> str:
    files = [word for word in words if word.endswith((".py", ".sh", ".launch"))]
    return re.sub(r"\W", "_", PurePosixPath(files[-1] if files else words[0]).stem)


def _needs_root(draft: Draft, words: list[str]) -> bool:
    scripts = (draft.sources.get(word, "") for word in words if word.endswith(".sh"))
    return "sudo" in words or any(re.search(r"\bsudo\b", script) for script in scripts)


def _program(run: str, name: str, needs_root: bool) -> dict[str, Any]:
    stage = "set_up" if words_of(name) & _SET_UP else "bring_up"
    program = {"stage": stage, "run": run, "environment": ENVIRONMENT}
    if name == "roscore":
        return program | {"operator_run": True, "effect": "port 11311"}
    if needs_root:
        return program | {"operator_run": True, "effect": "can_links"}
    return program


def add_software_settings(draft: Draft, facts: list[Fact]) -> None:
    """Watch the ports that two commands must agree on, and the files that launch files name."""
    owners = {
        word: name
        for name, program in reversed(draft.get("pipeline.commands").items())
        for word in program["run"].split()
    }
    first: dict[tuple[str, ...], tuple[str, Fact]] = {}
    order = list(draft.get("pipeline.commands"))
    for fact in sorted(
        (f for f in facts if f.file in owners), key=lambda f: order.index(owners[f.file])
    ):
        command, key = owners[fact.file], re.sub(r"\W", "_", fact.names[-1].lower())
        if "port" in fact.words and fact.value.isdecimal():
            server, served = first.setdefault(fact.names, (command, fact))
            if server != command and served.value == fact.value:
                draft.add_setting(f"{server}_{key}", server, served)
                draft.add_setting(f"{command}_{key}", command, fact, same_as=f"{server}_{key}")
        elif "/" in fact.value and fact.value in draft.sources:
            draft.add_setting(key, command, fact, names_a_file=True)
