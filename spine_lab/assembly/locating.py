"""Follows a template's settings and scripts to where one workspace has them."""

import posixpath
import shlex
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from spine_lab.adapters import Workspace
from spine_lab.engine.errors import InputError
from spine_lab.profile import Profile, settings
from spine_lab.profile.builder import left_out
from spine_lab.profile.builder.facts import facts_of
from spine_lab.profile.builder.makers import Mentions
from spine_lab.profile.builder.scripts import Script, candidates, script_of
from spine_lab.profile.builder.sources import source_paths
from spine_lab.profile.path_index import PathIndex
from spine_lab.profile.schema import Place, Program


def locate_file(places: list[Place], workspace: Workspace, paths: PathIndex) -> str | None:
    """Return the file of some places if it is there, or else its one namesake that has any."""
    if (workspace.root / (file := places[0].file)).is_file():
        return file

    def has_any(path: str) -> bool:
        with suppress(InputError):
            return any(settings.read(place, workspace.read(path)) is not None for place in places)
        return False

    found = PathIndex(filter(has_any, paths.ending_in(posixpath.basename(file)))).most_like(file)
    return found[0] if len(found) == 1 else None


def fit(profile: Profile, workspace: Workspace) -> list[str]:
    """Rewrite a copy of a template for a workspace, and return what the user must know of that.

    Raises:
        InputError: The workspace has none of the template's files.
    """
    paths, listed = source_paths(workspace), profile.configuration.settings
    located = {
        file: locate_file([s for s in listed.values() if s.file == file], workspace, paths)
        for file in dict.fromkeys(setting.file for setting in listed.values())
    }
    scripts = {
        name: _locate_script(script, profile, name, workspace, located, paths)
        for name, script in _scripts(profile).items()
    }
    if located and not any([*located.values(), *scripts.values()]):
        wanted = [*located, *(posixpath.basename(s.name) for s in _scripts(profile).values())]
        names = list(dict.fromkeys(map(posixpath.basename, wanted)))
        others = sorted(path for name in names for path in paths.ending_in(name))
        unlike = f" ({others[0]} has other settings in it)" if others else ""
        raise InputError(
            f"{workspace.root}: has none of the files {', '.join(names)}{unlike}. {_needs(profile)}"
        )
    kept = {
        name: setting.model_copy(update={"file": located[setting.file]})
        for name, setting in listed.items()
        if located[setting.file]
    }
    while orphans := [name for name, s in kept.items() if s.same_as and s.same_as not in kept]:
        del kept[orphans[0]]
    if kept != listed:
        comment = "The template's settings, at the places where this workspace has them."
        profile.rewrite("configuration", comment, settings=kept)
    _follow_scripts(profile, workspace, scripts)
    notes = []
    for file in dict.fromkeys(s.file for name, s in listed.items() if name not in kept):
        lost = ", ".join(n for n, s in listed.items() if s.file == file and n not in kept)
        alike = paths.ending_in(posixpath.basename(file))
        if located[file]:
            why = "what they must agree with is not there"
        elif len(alike) > 1:
            why = f"several files have that name: {', '.join(alike)}"
        else:
            why = f"{alike[0]} has other settings" if alike else "it is not there"
        notes.append(f"Not checked: {lost}. They belong in {file}, but {why}.")
    return [*notes, *_other_devices(profile, workspace, list(kept.values()))]


def missing_scripts(profile: Profile, workspace: Workspace) -> list[str]:
    """Say which commands name a script that is not there, and what software the profile is for."""
    paths, missing = source_paths(workspace), []
    for name, script in _scripts(profile).items():
        environment = profile.command(name)
        if script.kind == "file":
            folder = workspace.root / Path(environment.directory or "").expanduser()
            is_there = (folder / Path(script.name).expanduser()).exists()
        else:  # A package may be installed beside a file that is sourced, as in /opt/ros.
            prefixes = [(workspace.root / Path(p).expanduser()).parent for p in environment.source]
            places = [f"{between}share/{script.package}" for between in ("", f"{script.package}/")]
            is_installed = any((top / place).is_dir() for top in prefixes for place in places)
            is_there = is_installed or bool(candidates(script, paths))
        if not is_there:
            wanted = (
                f"{script.name} of the package {script.package}" if script.package else script.name
            )
            missing.append(f"The command `{name}` cannot run: there is no {wanted}.")
    return [*missing, _needs(profile)] if missing else []


def _needs(profile: Profile) -> str:
    needed = profile.identity.description or f"The software of {profile.identity.name}."
    return f"This profile needs: {needed} For other software, use `spine-lab profile build`."


def _scripts(profile: Profile) -> dict[str, Script]:
    """A module, or a stack's program, belongs to an environment and not to the workspace."""
    commands = profile.pipeline.commands
    found = {n: script_of(shlex.split(p.run)) for n, p in commands.items() if p.run and not p.stack}
    return {name: script for name, script in found.items() if script and script.kind != "module"}


def _locate_script(
    script: Script,
    profile: Profile,
    name: str,
    workspace: Workspace,
    located: dict[str, str | None],
    paths: PathIndex,
) -> str | None:
    if script.kind == "file":
        named = posixpath.join(profile.command(name).directory or "", script.name)
        if (workspace.root / named).exists():
            return script.name
        if located.get(script.name):
            return located[script.name]
    found = candidates(script, paths)
    if script.kind == "ros" and not found:  # Its package may have been given another name.
        found = (
            [] if any(f.endswith(script.name) for f in located) else paths.most_like(script.name)
        )
    return found[0] if len(found) == 1 else None


def _follow_scripts(profile: Profile, workspace: Workspace, scripts: dict[str, str | None]) -> None:
    """Have each command name its script where it is, and source what lies beside that."""
    commands: dict[str, Program] = dict(profile.pipeline.commands)
    environments, moved = dict(profile.software.environments), set()
    for name, script in reversed(_scripts(profile).items()):
        if (path := scripts[name]) is None:
            continue
        program, argv = commands[name], shlex.split(commands[name].run)
        if script.kind == "file" and path != script.name:
            argv[script.position] = posixpath.relpath(path, profile.command(name).directory or ".")
            program = program.model_copy(update={"run": shlex.join(argv)})
        if program.environment:
            given = profile.software.environments[program.environment]
            source = [_beside(file, path, workspace) for file in given.source]
            if program.environment in moved and source != environments[program.environment].source:
                program = program.model_copy(update={"environment": f"for_{name}"})
            moved.add(program.environment)
            environments[program.environment or ""] = given.model_copy(update={"source": source})
        commands[name] = program
    if commands != profile.pipeline.commands:
        comment = "The template's commands, with their scripts where this workspace has them."
        profile.rewrite("pipeline", comment, commands=commands)
    if environments != profile.software.environments:
        profile.rewrite("software", "Where the commands run.", environments=environments)


def _beside(sourced: str, script: str, workspace: Workspace) -> str:
    """Return a file such as `devel/setup.bash` in the nearest folder above a script that has it.

    If none has, it will be built beside the script's `src`.
    """
    if sourced.startswith(("/", "~")):
        return sourced
    for folder in Path(script).parents:
        if (workspace.root / folder / sourced).is_file():
            return (folder / sourced).as_posix()
    top, is_in_src, _ = f"/{script}".partition("/src/")
    return f"{top}/{sourced}".removeprefix("/") if is_in_src else sourced


def _other_devices(profile: Profile, workspace: Workspace, watched: list[Place]) -> Iterator[str]:
    """Describe the devices in the files of settings that the profile has no part for."""
    taken = {getattr(device, "link", "") for device in profile.devices.values()}
    texts = {}
    for place in (place for place in watched if not place.option):
        with suppress(InputError):
            texts[place.file] = workspace.read(place.file)
            taken.add(settings.read(place, texts[place.file]) or "")
    for file, text in texts.items():
        with suppress(InputError):
            facts = [fact for fact in facts_of(file, text) if "default" not in fact.words]
            found = left_out.addresses(facts, taken, Mentions({file: text}))
            yield from (f"Not in the profile, and so not checked: {d}." for d in found.values())
