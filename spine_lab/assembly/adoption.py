"""Makes a rig folder, from a template profile or from a command. The rig may be broken."""

import os
import shutil
import textwrap
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from spine_lab.adapters import Host, Step, Workspace
from spine_lab.adapters.connection import Connection
from spine_lab.adapters.operator import display_name
from spine_lab.assembly import locating, templates
from spine_lab.assembly.resuming import Place, place_for
from spine_lab.assembly.rig import Rig, new_rig_folder
from spine_lab.assembly.twin import Twin
from spine_lab.debug.checks.context import CheckContext
from spine_lab.debug.checks.survey import survey
from spine_lab.devices.device import Device
from spine_lab.engine import files
from spine_lab.engine.data import shipped, template_names
from spine_lab.engine.errors import HostError, InputError, choose
from spine_lab.profile import Profile, doctor, load_profile, save_bindings
from spine_lab.profile.builder.from_command import COMMAND_FILE, draft_from_command
from spine_lab.profile.command_line import CommandLine

ENUMERATION_S = 5.0
"""How long the system may take to notice that something was plugged or unplugged."""

_Listing = Callable[[], set[str]]


def adopt(
    folder: str | Path,
    template: str | Path,
    workspace: str | Path,
    *,
    interpreter: str | None = None,
    conda: str | None = None,
    twin: str | Path | None = None,
    tell: Callable[[str], None] = warnings.warn,
) -> Rig:
    """Make a rig folder, and find the rig's parts. Nothing moves, and no file of yours changes.

    Args:
        folder: Where to make it, which must be new or empty.
        template: The name of a shipped profile, such as `xtrainer`, or a profile folder.
        workspace: The rig's software. It stays where it is; the rig folder links to it.
        interpreter: The Python that the rig's software runs on.
        conda: The conda environment that it runs in.
        twin: The folder of a twin that stands in for the hardware.
        tell: Called with each warning, such as that a command cannot run.
    """
    folder, workspace = Path(folder).resolve(), Path(workspace).resolve()
    if not Path(template, "identity.yaml").is_file():
        template = shipped(
            "hardware", choose(str(template), template_names(), "profile"), "profile"
        )
    with new_rig_folder(folder, workspace, twin) as draft:
        shutil.copytree(template, draft / "profile", copy_function=shutil.copyfile)
        software = Workspace(workspace)
        notes = locating.fit(load_profile(draft / "profile"), software)
        profile = load_profile(draft / "profile")
        notes += locating.missing_scripts(profile, software)
        templates.calibrate(profile, software)
        templates.choose_python(profile, interpreter, conda)
        _seal_and_find_parts(draft)
    for note in notes:
        tell(note)
    return Rig(folder)


def adopt_command(
    folder: str | Path | None,
    command: str,
    *,
    interpreter: str | None = None,
    conda: str | None = None,
    twin: str | Path | Twin | None = None,
    tell: Callable[[str], None] = warnings.warn,
) -> Rig:
    """Make a rig folder from the command that you type to teleoperate, and find the rig's parts.

    Nothing moves, and no file of yours changes. The command is copied to `workspace/command.sh`,
    and will run in the current directory, with the current PATH and Hugging Face variables.

    Args:
        folder: Where to make it, which must be new or empty. With None it goes under ./rigs, and
            a notebook cell gets it back after a kernel's restart if it has an open case.
        command: Such as `lerobot-teleoperate --robot.type=so101_follower --robot.port=...`.
        interpreter: The Python to run where the command says `python`.
        conda: The conda environment that it runs in.
        twin: A twin, or its folder, that stands in for the hardware.
        tell: Called with each warning, such as that a command cannot run.
    """
    text = textwrap.dedent(command.removeprefix("\ufeff").replace("\r\n", "\n")).strip() + "\n"
    profile = draft_from_command(text, os.environ, Path.cwd())
    twin = twin.folder if isinstance(twin, Twin) else twin
    recipe = text, interpreter, conda, str(twin)
    place = place_for("my-rig", recipe) if folder is None else Place(Path(folder))
    if place.is_resumed:
        return Rig(place.folder)
    with new_rig_folder(place.folder, None, twin) as draft:
        files.write_text(draft / "workspace" / COMMAND_FILE, text, mode=0o700)
        profile.write(draft / "profile")
        templates.choose_python(load_profile(draft / "profile"), interpreter, conda)
        _seal_and_find_parts(draft)
    place.claim(Path(twin or "").name)
    for doubt in profile.doubts:
        tell(doubt)
    line = CommandLine.parse(text, os.environ, Path.cwd())
    program = interpreter if interpreter and line.argv[0].startswith("python") else line.argv[0]
    is_elsewhere = twin or conda or line.conda or line.source
    named = str(line.path(program)) if "/" in program else program
    if not (is_elsewhere or shutil.which(named, path=line.variables.get("PATH"))):
        tell(
            f"The command cannot run: `{program}` is not on the PATH. Activate its environment "
            "and make the rig again, or pass --conda."
        )
    return Rig(place.folder)


def _seal_and_find_parts(folder: Path) -> None:
    if problems := doctor(folder / "profile"):
        raise InputError(problems[0])
    with Rig(folder).connect() as rig:
        context = CheckContext(rig.host, load_profile(folder / "profile"), {}, {})
        context.may_open = rig.operator.confirm
        for kind in dict.fromkeys(map(type, context.profile.devices.values())):
            with suppress(HostError):  # The checks report it, with its cure.
                _tell_look_alikes_apart(context, rig, kind)
        survey(context)
    save_bindings(folder, context.bindings)


def _tell_look_alikes_apart(context: CheckContext, rig: Connection, kind: type[Device]) -> None:
    """Have the operator unplug each part of a kind in turn, and see which unit goes."""
    if (alike := kind.look_alikes(context.host)) is None:
        return
    field, listing = alike[0], partial(_units, kind, context.host)
    parts = [part for part, device in context.profile.devices.items() if type(device) is kind]
    for part in parts:
        unclaimed = listing() - {"", *(context.bound(other, field) for other in parts)}
        if len(unclaimed) == 1 and part == parts[-1]:
            break  # The checks pair the last one with the last one.
        if found := _which_goes(rig, _plug_of(context.profile, part), listing):
            context.saw(part, {field: found})


def _units(kind: type[Device], host: Host) -> set[str]:
    alike = kind.look_alikes(host)
    return alike[1] if alike else set()


def _plug_of(profile: Profile, part: str) -> str:
    return profile.parts[part].via or part


def _which_goes(rig: Connection, plug: str, listing: _Listing) -> str | None:
    """Return what leaves the listing on unplugging, or else what joins it on plugging in."""
    changes = []
    for step in (
        Step("unplug", plug, f"Unplug the {display_name(plug)} from the computer."),
        Step("plug", plug, f"Plug the {display_name(plug)} back into the same socket."),
    ):
        before, reply = listing(), rig.operator.perform(step)
        if not (reply and reply.done):
            break
        deadline = rig.host.now() + ENUMERATION_S
        while not (change := before ^ listing()) and rig.host.now() < deadline:
            rig.host.sleep(0.2)
        changes.append(change)
    return next((change.pop() for change in changes if len(change) == 1), None)
