"""Files and programs that are missing, closed to the user, or cannot be parsed."""

import configparser
import json
import os
import re
import shlex
import stat
import tomllib
from difflib import get_close_matches
from pathlib import Path, PurePosixPath
from xml.etree import ElementTree

import yaml

from spine_lab.debug.program_errors.output import ProgramError
from spine_lab.debug.program_errors.probe import Probe, where
from spine_lab.devices.findings import Explanation, Replacement

_PATH_OF = {
    words: (
        rf"{words}: b?'([^']+)'",
        rf"can't open file '([^']+)'.*{words}",
        rf"([^\s:'\"]+)'?: (?:\[Errno \d+\] )?{words}",
    )
    for words in ("No such file or directory", "Permission denied")
}
_PARSER_ERRORS = re.compile(
    r"yaml\.|JSONDecodeError|TOMLDecodeError|ParseError|configparser\.(Parsing|Duplicate|MissingSection)"
)


def missing_file(probe: Probe, error: ProgramError) -> Explanation | None:
    """See that the file is not there, and look for the one that was meant."""
    named = _named(error, "No such file or directory")
    if not named and error.kind == "FileNotFoundError":
        named = "".join(re.findall(r"[\w~.-]*/[\w./-]*\w|[\w-]+\.[a-z]{2,6}\b", error.message)[:1])
    if not named or named.startswith("/dev/"):
        return None
    if explanation := empty_submodule(probe, named):
        return explanation
    if _real(probe, named).exists():
        return None
    paths, name = probe.software.paths, PurePosixPath(named).name
    meant = [path for path in paths if PurePosixPath(path).name == name]
    meant = meant or [path for path in paths if PurePosixPath(path).stem == name]  # As in .example.
    meant = meant or get_close_matches(named, paths, n=1, cutoff=0.85)
    text = f"the file {named} is missing"
    step = f"Put {named} in place, or correct its path{where(error)}."
    if len(meant) != 1:
        return Explanation(kind="missing_file", text=text, step=step)
    if PurePosixPath(meant[0]).stem == name:
        step = f"Run `cp {shlex.quote(meant[0])} {shlex.quote(named)}`, and fill it in."
        return Explanation(kind="missing_file", text=text, step=step)
    is_absolute = Path(named).is_absolute()  # Then the program may run in any folder.
    edit = _replacement(
        probe, named, str(probe.context.host.workspace.root / meant[0]) if is_absolute else meant[0]
    )
    place = f" at {edit.file}, line {edit.line}" if edit else where(error)
    step = f"Write {meant[0]} in place of {named}{place}."
    return Explanation(
        kind="missing_file", text=f"{text}, but {meant[0]} is there", step=step, edit=edit
    )


def empty_submodule(probe: Probe, path: str) -> Explanation | None:
    """Explain a missing path by a git submodule of its name that was never checked out."""
    root = probe.context.host.workspace.root
    names = {_without_separators(name) for name in path.split("/") if len(name) > 2}
    listed = re.findall(r"(?m)^\s*path\s*=\s*(.+?)\s*$", probe.software.text(".gitmodules") or "")
    for folder in (folder for folder in listed if not any((root / folder).glob("*"))):
        own = _without_separators(PurePosixPath(folder).name)
        if any(own in name or name in own for name in names):
            text = f"the git submodule {folder} has not been checked out"
            step = "Run `git submodule update --init --recursive` in the workspace."
            return Explanation(kind="empty_submodule", text=text, step=step)
    return None


def missing_program(probe: Probe, error: ProgramError) -> Explanation | None:
    """Recognise the shell's `command not found`, which Windows line ends can also cause."""
    if re.search(r"\\r'|\^M", error.text):
        scripts = (path for path in probe.texts if not path.endswith(".py"))
        if path := next((path for path in scripts if "\r\n" in probe.texts[path]), None):
            text = f"{path} has Windows line ends, which the shell takes for part of its words"
            step = f"Run `sed -i 's/\\r$//' {shlex.quote(path)}`."
            return Explanation(kind="line_ends", text=text, step=step)
    if not (missing := re.search(r"([^\s:]+): (?:command )?not found$", error.text)):
        return None
    step = (
        f"Install {missing[1]}, or name in the profile's software.yaml the conda environment or "
        "the setup file that has it."
    )
    return Explanation(kind="missing_program", text=f"{missing[1]} is not on the PATH", step=step)


def no_permission(probe: Probe, error: ProgramError) -> Explanation | None:
    """Read the permissions of the file, or of the nearest folder that there is."""
    if not (named := _named(error, "Permission denied")):
        return None
    real = _real(probe, named)
    there = next(path for path in (real, *real.parents) if os.path.lexists(path))
    status = there.stat()
    shown = shlex.quote(named if there == real else os.path.relpath(there, _real(probe, "")))
    text = f"this user may not use {shown}, whose permissions are {stat.filemode(status.st_mode)}"
    if stat.S_ISCHR(status.st_mode):
        step = f"Run `sudo usermod -aG {there.group()} $USER`, and log in again."
    elif status.st_uid != os.getuid():
        step = (
            f"It belongs to another user. Run `sudo chown -R $USER {shown}`, or use another place."
        )
    elif status.st_mode & 0o600 != 0o600:
        step = f"Run `chmod u+rwX {shown}`."
    elif not status.st_mode & stat.S_IXUSR and not error.kind:
        step = f"Run `chmod +x {shown}`."
    else:
        text = f"this user may not use {named}"
        step = f"Give this user the right to {named}, or use another place."
        return Explanation(kind="no_permission", text=text, step=step, is_confirmed=False)
    return Explanation(kind="no_permission", text=text, step=step)


def broken_syntax(probe: Probe, error: ProgramError) -> Explanation | None:
    """Name the line that Python could not read, or parse the settings again to find it."""
    if error.kind in ("SyntaxError", "IndentationError", "TabError") and error.frames:
        file, line, _ = error.frames[-1]
        text = f"Python cannot read line {line} of {file}: {error.message}"
        step = f"Correct line {line} of {file}. If it is right, it needs a newer Python."
        return Explanation(kind="broken_syntax", text=text, step=step)
    if not _PARSER_ERRORS.search(error.kind):
        return None
    for path, content in probe.software.texts().items():
        if problem := _parsing_problem(path, content):
            return Explanation(
                kind="broken_syntax",
                text=f"{path} cannot be parsed: {problem}",
                step=f"Correct {path}: {problem}.",
            )
    return None


def _parsing_problem(path: str, content: str) -> str:
    try:
        match PurePosixPath(path).suffix:
            case ".yaml" | ".yml":
                list(yaml.compose_all(content, yaml.SafeLoader))
            case ".json":
                json.loads(content)
            case ".toml":
                tomllib.loads(content)
            case ".xml" | ".launch":
                ElementTree.fromstring(content)
            case ".ini" | ".cfg":
                configparser.ConfigParser().read_string(content, path)
    except yaml.MarkedYAMLError as error:
        return (
            f"{error.problem}, at line {error.problem_mark.line + 1 if error.problem_mark else 1}"
        )
    except (ValueError, SyntaxError, configparser.Error, yaml.YAMLError) as error:
        return " ".join(str(error).split())[:200]
    return ""


def _named(error: ProgramError, words: str) -> str:
    found = (re.search(pattern, error.text) for pattern in _PATH_OF[words])
    return next((match[1] for match in found if match), "")


def _real(probe: Probe, named: str) -> Path:
    folder = probe.context.host.workspace.root / (probe.run.command.directory or "")
    return folder / Path(named).expanduser()


def _replacement(probe: Probe, named: str, meant: str) -> Replacement | None:
    """Return the edit, if the wrong path stands once. Code may add the folders that both share."""
    wrong, right = named.split("/"), meant.split("/")
    for skipped in (n for n in range(min(len(wrong), len(right))) if wrong[:n] == right[:n]):
        old, new = "/".join(wrong[skipped:]), "/".join(right[skipped:])
        match list(probe.lines(rf"(?<![\w./-]){re.escape(old)}(?![\w./-])")):
            case [line]:
                return Replacement(file=line.file, line=line.number, old=old, new=new)
    return None


def _without_separators(name: str) -> str:
    return re.sub("[-_]", "", name.lower())
