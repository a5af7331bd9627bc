"""Finds the file of the workspace that a command runs."""

import re
from typing import Literal, NamedTuple

from spine_lab.profile.path_index import PathIndex

_RUNNERS = ("uv", "pixi", "poetry")
_LAUNCH_FILES = (".launch", ".py", ".xml", ".yaml")


class Script(NamedTuple):
    """What a command runs, as the command names it."""

    kind: Literal["file", "module", "ros"]
    name: str
    position: int
    """Of its word in the command."""
    package: str = ""


def script_of(argv: list[str]) -> Script | None:
    """Return the script, the module or the file of a ROS package that a command runs."""
    start = 2 if argv[0] in _RUNNERS and argv[1:2] == ["run"] else int(argv[0] == "sudo")
    words = [(at, w) for at, w in enumerate(argv) if at >= start and (w == "-m" or w[:1] != "-")]
    names = [word for _, word in words]
    is_python = bool(names and re.fullmatch(r"(?:.*/)?python[\d.]*", names[0]))
    match names:
        case [_, "-m", module, *_] if is_python:
            return Script("module", module, words[2][0])
        case [program, file, *_] if is_python or program in ("bash", "sh"):
            return Script("file", file, words[1][0]) if "." in file else None
        case ["roslaunch", file, *_] if file.endswith(_LAUNCH_FILES):
            return Script("file", file, words[1][0])
        case ["ros2", "launch", file, *_] if file.endswith(_LAUNCH_FILES):
            return Script("file", file, words[2][0])
        case ["roslaunch" | "rosrun", package, file, *_]:
            return Script("ros", file, words[2][0], package)
        case ["ros2", "launch" | "run", package, file, *_]:
            return Script("ros", file, words[3][0], package)
        case [file, *_] if file.endswith((".sh", ".py")):
            return Script("file", file, words[0][0])
    return None


def candidates(script: Script, paths: PathIndex) -> list[str]:
    """List the files that a script may be: those whose paths end most like its name."""
    if script.kind == "module":
        stem = script.name.replace(".", "/")
        return paths.ending_in(f"{stem}.py") + paths.ending_in(f"{stem}/__main__.py")
    if script.kind == "ros":
        alike = paths.ending_in(script.name) + paths.ending_in(f"{script.name}.py")
        in_package = [path for path in alike if script.package in path.split("/")]
        # A package at the top of the workspace has a folder of any name.
        return in_package or [path for path in alike if path.count("/") <= 1]
    return paths.most_like(script.name)
