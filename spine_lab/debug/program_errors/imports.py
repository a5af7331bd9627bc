"""Modules and libraries that are missing, or that this version of Python does not have."""

import collections.abc
import re
import shlex
import typing
from dataclasses import replace
from difflib import get_close_matches
from pathlib import PurePosixPath

from spine_lab.adapters import ImportOrigin
from spine_lab.debug.program_errors.environment import (
    export,
    known_packages,
    origin_of,
    pip_install,
    requirement_for,
)
from spine_lab.debug.program_errors.files import empty_submodule
from spine_lab.debug.program_errors.output import ProgramError
from spine_lab.debug.program_errors.probe import Probe, where
from spine_lab.devices.findings import Explanation

_OF_ROS = re.compile(
    r"ros\w*|rcl\w+|tf2?(_\w+)?|cv_bridge|ament_\w+|launch(_\w+)?|\w+_(msgs|srvs|interfaces)"
)
_MISSING = re.compile(r"No module named '?([\w.]+)")
_REMOVED = {
    **dict.fromkeys(("asyncore", "distutils", "imp", "pkgutil.ImpImporter"), "3.12"),
    **dict.fromkeys(("audioop", "cgi", "imghdr", "pipes", "telnetlib"), "3.13"),
    **dict.fromkeys(("asyncio.coroutine", "inspect.getargspec"), "3.11"),
    **{f"collections.{name}": "3.10" for name in collections.abc.__all__},
    "time.clock": "3.8",
    **dict.fromkeys(("ConfigParser", "Queue", "StringIO", "Tkinter", "cPickle", "thread"), "3"),
}
"""Each with the first Python that is without it."""
_ADDED = {"tomllib", "zoneinfo", "enum.StrEnum", "functools.cache", "itertools.pairwise"}
_ADDED |= {"datetime.UTC", *(f"typing.{name}" for name in typing.__all__)}
_NEWER_TYPING = re.compile(
    r"'(type|ABCMeta)' object is not subscriptable"
    r"|unsupported operand type\(s\) for \|: '(type|_Gen)"
)


def other_python_version(probe: Probe, error: ProgramError) -> Explanation | None:
    """Recognise a name of the standard library that only another version of Python has."""
    quoted = re.findall(r"'([\w.]+)'", error.message)
    name = ""
    if re.search("No module named|^module .* has no attribute", error.message):
        name = ".".join(quoted[:2])
    elif error.message.startswith("cannot import name"):
        name = ".".join(quoted[1::-1])
    file = error.frames[-1].file if error.frames else "the program"
    if name in _REMOVED:
        text = f"{file} needs a Python older than {_REMOVED[name]}, which dropped {name}"
        step = f"Update {file}, or the package that it is in. Or else use an older Python."
    elif name in _ADDED or _NEWER_TYPING.search(error.message):
        text = f"{file} needs a newer Python than the one that runs {probe.run.name}"
        step = "Make its environment again, with the version of Python that its README asks for."
    else:
        return None
    return Explanation(kind="python_version", text=text, step=step)


def missing_module(probe: Probe, error: ProgramError) -> Explanation | None:
    """Ask the program's own Python for the module, and look for it in the workspace."""
    if not (missing := _MISSING.search(error.message)):
        return None
    module = missing[1].partition(".")[0]
    origin = origin_of(probe, module)
    if explanation := empty_submodule(probe, missing[1].replace(".", "/")):
        return explanation
    if origin:
        return None if "." in missing[1] else _under_another_python(module, origin)
    endings = (f"/{module}/__init__.py", f"/{module}.py")
    everything = probe.context.host.workspace.files()
    for path, ending in ((path, ending) for ending in endings for path in everything):
        if f"/{path}".endswith(ending):
            return _off_the_path(probe, module, f"/{path}".removesuffix(ending).lstrip("/"))
    if _OF_ROS.fullmatch(module):
        step = (
            f"Source ROS's setup.bash, and your workspace's, before {probe.run.name} starts. If "
            f"{module} is one of your own packages, build it first."
        )
        return Explanation(
            kind="missing_module", text=f"ROS's {module} is not sourced or built", step=step
        )
    own = {PurePosixPath(path).stem for path in probe.software.paths if path.endswith(".py")}
    known = sorted(own | set(known_packages()))
    if module not in known and (alike := get_close_matches(module, known, n=1, cutoff=0.85)):
        text = f"there is no module {module}, but there is {alike[0]}"
        step = f"Import {alike[0]} in place of {module}{where(error)}."
        return Explanation(kind="missing_module", text=text, step=step)
    wanted = requirement_for(probe, module) or known_packages().get(module)
    command = pip_install(probe, wanted or module.replace("_", "-"))
    step = f"Run `{command}` {probe.in_its_environment()}."
    if not wanted:
        step += " Check that name first: a package may be called otherwise than its module."
    return Explanation(
        kind="missing_module", text=f"the module {module} is not installed", step=step
    )


def undefined_name(probe: Probe, error: ProgramError) -> Explanation | None:
    """See whether a name's import has failed in silence, or was never written."""
    undefined = re.match(r"name '(\w+)' is not defined", error.message)
    if not (undefined and error.place):
        return None
    name = undefined[1]
    imports = probe.lines(
        rf"^[ \t]+(?:from +(\w+)[\w.]* +import|import +(\w+))(?=.*\b{name}\b|(?<=\b{name}))"
    )
    for line in (line for line in imports if error.place.file.endswith(line.file)):
        module = line.found[1] or line.found[2]
        missing = replace(error, message=f"No module named '{module}'")
        if not origin_of(probe, module) and (why := missing_module(probe, missing)):
            return why.model_copy(update={"text": f"{why.text}, and {line} goes on without it"})
    return Explanation(
        kind="undefined_name",
        text=f"the code{where(error)} uses {name}, which it has neither imported nor defined",
        step=f"Import or define {name}, or correct its spelling{where(error)}.",
    )


def missing_library(probe: Probe, error: ProgramError) -> Explanation | None:
    """Recognise the dynamic loader's report of a missing shared library."""
    if not (
        missing := re.search(r"(lib[\w.+-]+\.so[\d.]*): cannot open shared object", error.text)
    ):
        return None
    step = (
        f"Install the package that has {missing[1]} (`apt-file search {missing[1]}` names it), or "
        "add its folder to LD_LIBRARY_PATH."
    )
    return Explanation(
        kind="missing_library", text=f"the library {missing[1]} is missing", step=step
    )


def _under_another_python(module: str, origin: ImportOrigin) -> Explanation:
    return Explanation(
        kind="other_python",
        text=(
            f"the program runs under another Python than the one that has {module} at {origin.path}"
        ),
        step="Start it with that Python: see the first line of its script, and any `python` in it.",
        is_confirmed=False,
    )


def _off_the_path(probe: Probe, module: str, folder: str) -> Explanation:
    root = probe.context.host.workspace.root
    step, edit = export(probe, f'PYTHONPATH="$PYTHONPATH:{folder or "."}"')
    if any((root / folder / name).is_file() for name in ("setup.py", "pyproject.toml")):
        step = (
            f"Run `{probe.python()} -m pip install -e {shlex.quote(folder or '.')}` "
            f"{probe.in_its_environment()}."
        )
    text = f"{module} is in {folder or 'the workspace'}, which is not on Python's search path"
    return Explanation(kind="off_the_path", text=text, step=step, edit=edit)
