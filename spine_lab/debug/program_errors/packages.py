"""Packages that are there, but from the wrong place or project, or of the wrong version."""

import re
import sys
from difflib import get_close_matches
from typing import NamedTuple

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from spine_lab.adapters import ImportOrigin
from spine_lab.debug.program_errors.environment import (
    Package,
    export,
    known_packages,
    origin_of,
    package_names,
    pip_install,
    read_package,
    requirement_for,
)
from spine_lab.debug.program_errors.output import ProgramError
from spine_lab.debug.program_errors.probe import Probe, where
from spine_lab.devices.findings import Explanation

MOST_MODULES = 10
_OF_A_MODULE = (
    r"No module named '?(?P<module>\w+)\.(?P<name>[\w.]+)",
    r"cannot import name '(?P<name>\w+)' from (?:partially initialized module )?'(?P<module>\w+)",
    r"module '(?P<module>\w+)[\w.]*' has no attribute '(?P<name>\w+)'",
)
_OF_AN_OBJECT = (
    r"'(?:(?P<module>\w+)\.[\w.]*?)?(?P<owner>\w+)'(?: object)? has no attribute '(?P<name>\w+)'",
    r"(?P<owner>(?:\w+\.)?\w+)\(\) got (?:an unexpected keyword|multiple values for) argument "
    r"'(?P<name>\w+)'",
    r"(?P<owner>(?:\w+\.)?\w+)\(\) (?:missing \d+ required|takes .* (?:was|were) given"
    r"|takes no arguments)",
    r"(?P<owner>\w+)\(\): incompatible (?:function|constructor) arguments",
)
_BUILT_FOR_ANOTHER = re.compile(
    r"undefined symbol|version `[\w.]+' not found|_ARRAY_API|dtype size changed|multiarray failed"
)
_IN_A_PACKAGE = re.compile(r"(?:site|dist)-packages/(\w+)")


class _Lack(NamedTuple):
    """What an error says is lacking: a `name` in a module, or in a class or function of one."""

    module: str = ""
    owner: str = ""
    name: str = ""


def wrong_package(probe: Probe, error: ProgramError) -> Explanation | None:
    """See where the package that lacks something comes from, whose it is, and which version."""
    lack = _lack(error)
    if lack is None and not _BUILT_FOR_ANOTHER.search(error.message):
        return None
    found = []
    for module in _modules(probe, error, lack):
        if origin := origin_of(probe, module):
            package = read_package(probe, module, origin, lack.owner if lack else "")
            found.append((module, origin, package))
    if lack and not lack.module:  # Without its source, only the requirements can tell.
        found = [each for each in found if each[2].is_defined] or found
    for module, origin, package in found:
        if explanation := (
            _misplaced(probe, module, origin)
            or _namesake(probe, module, package)
            or _unwanted(probe, module, package)
        ):
            return explanation
    for module, origin, package in found:
        if lack is None:
            return Explanation(
                kind="wrong_version",
                text=f"{_named(module, package)} at {origin.path} was built for other libraries",
                step=f"Install the version of {module} that {probe.run.name} was written for.",
                is_confirmed=False,
            )
        if lack.module or package.is_defined:
            return _misfit(probe, error, lack._replace(module=module), origin, package)
    # An installed package's own error says enough of a module that could not be looked at.
    if lack and lack.module and _user(error, lack.module):
        return _misfit(probe, error, lack, None, Package())
    return None


def _lack(error: ProgramError) -> _Lack | None:
    for form in (*_OF_A_MODULE, *_OF_AN_OBJECT):
        if found := re.search(form, error.message):
            lack = _Lack(**found.groupdict(""))
            called = re.findall(r"\b([A-Z]\w*)\(", error.frames[-1].code) if error.frames else []
            if lack.owner == "__init__":  # Before 3.10, Python leaves the class out.
                return lack._replace(owner=f"{called[0]}.__init__") if called else None
            return None if lack.owner == "NoneType" else lack
    return None


def _modules(probe: Probe, error: ProgramError, lack: _Lack | None) -> list[str]:
    """List those that the error may be about, the nearest first."""
    if lack and lack.module:
        return [lack.module]
    files = [frame.file for frame in reversed(error.frames)]
    modules = _IN_A_PACKAGE.findall(" ".join([error.message, *files]))
    if lack:
        sources = [text for path, text in probe.texts.items() if path in " ".join(files)]
        code = "\n".join([*sources, *probe.texts.values()])
        modules += re.findall(r"(?m)^\s*(?:from|import) +(\w+)", code)
    elif re.search("numpy|_ARRAY_API", error.message):
        modules.append("numpy")
    return [m for m in dict.fromkeys(modules) if m not in sys.stdlib_module_names][:MOST_MODULES]


def _misfit(
    probe: Probe, error: ProgramError, lack: _Lack, origin: ImportOrigin | None, package: Package
) -> Explanation:
    """Name the code that uses something, and the package that does not have it so."""
    module, (lacking, near) = lack.module, _what_it_lacks(error, lack, package)
    user, place = _user(error, module), where(error)
    is_own = origin and origin.path in probe.software.paths and probe.software.is_own(origin.path)
    other = f"the workspace's {module}" if is_own else f"the installed {_named(module, package)}"
    text = f"{user or f'the code{place}'} and {other} do not fit each other: {lacking}"
    if user:
        upgrade = f"{probe.python()} -m pip install --upgrade {package_names(user)[0]}"
        step = (
            f"Run `{upgrade}`, or else install the version of {module} that {user} was written for."
        )
    elif is_own:
        step = f"Bring {module} and the code{place} to one version."
    else:
        step = (
            f"Install the version or build of {package_names(module)[0]} that the code was written "
            f"for, or change the code{place}."
        )
    return Explanation(
        kind="wrong_version",
        text=text,
        step=f"{step} The nearest name that it has is {near}." if near else step,
        # An object of the user's own may lack something for any number of reasons.
        is_confirmed=bool(near or not (is_own and lack.owner) or error.kind == "TypeError"),
    )


def _what_it_lacks(error: ProgramError, lack: _Lack, package: Package) -> tuple[str, str]:
    """Say it in words, and return the nearest name that there is."""
    name, others = lack.name, [other for other in package.names if other != lack.name]
    squeezed = name.replace("_", "").lower()
    longer = (n for n in package.beside if n != name and squeezed in n.replace("_", "").lower())
    near = "".join(get_close_matches(name, others, n=1, cutoff=0.7))
    if error.kind == "TypeError":
        takes = f"takes ({', '.join(package.names)})" if package.is_defined else "takes others"
        given = f", and not {name}" if name and name not in package.names else ""
        return f"{lack.owner.removesuffix('.__init__')} {takes}{given}", near
    near = near or (
        min(longer, key=lambda n: (not n.lower().startswith("get"), len(n)), default="")
        if len(squeezed) > 4
        else ""
    )
    return f"{lack.owner or lack.module} has no {name}", near


def _user(error: ProgramError, module: str) -> str:
    """Name the installed package that has called for something of another."""
    for frame in reversed(error.frames):  # NumPy raises the error from its own code.
        if (user := "".join(_IN_A_PACKAGE.findall(frame.file)[:1])) != module:
            return user
    return ""


def _named(module: str, package: Package) -> str:
    return f"{module} {package.version}".strip()


def _misplaced(probe: Probe, module: str, origin: ImportOrigin) -> Explanation | None:
    hides = f"{origin.path} hides the {module} at {origin.hides}"
    if origin.in_user_site and origin.hides:
        step, edit = export(probe, "PYTHONNOUSERSITE=1")
        return Explanation(kind="hidden_package", text=hides, step=step, edit=edit)
    built_for = re.search(r"/python(\d\.\d+)/", origin.path)
    if built_for and origin.python and built_for[1] != origin.python:
        text = f"Python {origin.python} loads {origin.path}, which is for Python {built_for[1]}"
        step = (
            f"Take {origin.path.partition(f'/{module}')[0]} out of PYTHONPATH, or use Python "
            f"{built_for[1]}."
        )
        return Explanation(kind="hidden_package", text=text, step=step)
    if origin.hides:
        own = origin.path.removesuffix("/__init__.py")
        return Explanation(
            kind="hidden_package",
            text=hides,
            step=f"Rename {own}, or take its folder out of PYTHONPATH.",
        )
    return None


def _namesake(probe: Probe, module: str, package: Package) -> Explanation | None:
    """See whether another project than the right one has brought a module of this name."""
    wanted = known_packages().get(module)
    for name, version, installer in package.providers if wanted else ():
        # Conda has names of its own, and opencv-python-headless is a build of opencv-python.
        words = set(canonicalize_name(name).split("-"))
        if installer != "conda" and not words.issuperset(package_names(module)[0].split("-")):
            pip = f"{probe.python()} -m pip"
            return Explanation(
                kind="wrong_package",
                text=f"the module {module} comes from the wrong package: {name} {version} is "
                f"installed, and {wanted} is needed",
                step=f"Run `{pip} uninstall {name}` and then `{pip} install --force-reinstall "
                f"{wanted}` {probe.in_its_environment()}.",
            )
    return None


def _unwanted(probe: Probe, module: str, package: Package) -> Explanation | None:
    """Compare the installed version with the workspace's requirements."""
    wanted, version = requirement_for(probe, module), package.version
    if wanted and version and not Requirement(wanted).specifier.contains(version, True):
        text = f"{module} {version} is installed, but the workspace asks for {wanted}"
        step = f"Run `{pip_install(probe, wanted)}` {probe.in_its_environment()}."
        return Explanation(kind="wrong_version", text=text, step=step)
    return None
