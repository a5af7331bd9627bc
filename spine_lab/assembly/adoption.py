"""Makes a rig folder from a template profile and the user's workspace. The rig may be broken."""

import shutil
from collections.abc import Callable
from pathlib import Path

from spine_lab.adapters import Step, Workspace
from spine_lab.adapters.connection import Connection
from spine_lab.adapters.operator import display_name
from spine_lab.assembly import templates
from spine_lab.assembly.rig import Rig, new_rig_folder
from spine_lab.debug.checks import survey
from spine_lab.debug.checks.probe import Probe
from spine_lab.engine.data import shipped
from spine_lab.engine.errors import HostError, InputError, choose
from spine_lab.profile import Profile, doctor, load_profile, save_bindings
from spine_lab.profile.interfaces import CanAdapter, RealSense
from spine_lab.profile.schema import BindingField

ENUMERATION_S = 5.0
"""How long the system may take to notice that something was plugged or unplugged."""

_Listing = Callable[[], set[str]]


def template_names() -> list[str]:
    """List the profiles of vendors' stacks that ship with spine_lab."""
    return sorted(path.parent.name for path in shipped("hardware").glob("*/profile"))


def adopt(
    folder: str | Path,
    template: str | Path,
    workspace: str | Path,
    *,
    interpreter: str | None = None,
    conda: str | None = None,
    twin: str | Path | None = None,
) -> Rig:
    """Make a rig folder, and find the rig's parts. Nothing moves, and no file of yours changes.

    Args:
        folder: Where to make it, which must be new or empty.
        template: The name of a shipped profile, or a profile folder.
        workspace: The rig's software. It stays where it is; the rig folder links to it.
        interpreter: The Python that the rig's software runs on.
        conda: The conda environment that it runs in.
        twin: The folder of a twin that stands in for the hardware.
    """
    folder, workspace = Path(folder).resolve(), Path(workspace).resolve()
    if not Path(template, "identity.yaml").is_file():
        template = shipped(
            "hardware", choose(str(template), template_names(), "profile"), "profile"
        )
    with new_rig_folder(folder, workspace, twin) as draft:
        shutil.copytree(template, draft / "profile", copy_function=shutil.copyfile)
        profile = load_profile(draft / "profile")
        templates.locate_settings(profile, Workspace(workspace))
        templates.calibrate(profile, Workspace(workspace))
        templates.choose_python(profile, interpreter, conda)
        if problems := doctor(draft / "profile"):
            raise InputError(problems[0])
        with Rig(draft).connect() as rig:
            probe = Probe(rig.host, load_profile(draft / "profile"), {}, {})
            _tell_look_alikes_apart(probe, rig)
            survey(probe)
        save_bindings(draft, probe.bindings)
    return Rig(folder)


def _tell_look_alikes_apart(probe: Probe, rig: Connection) -> None:
    """Have the operator unplug each CAN adapter and camera in turn, and see which one goes."""
    host = rig.host
    kinds: list[tuple[type, BindingField, _Listing]] = [
        (
            CanAdapter,
            "usb_port",
            lambda: {k.usb_port or "" for k in host.links() if k.kind == "can"},
        ),
        (RealSense, "serial", lambda: {camera.serial for camera in host.cameras()}),
    ]
    for kind, field, listing in kinds:
        parts = [part for part, device in probe.profile.devices.items() if isinstance(device, kind)]
        try:
            for asked, part in enumerate(parts):
                unclaimed = listing() - {"", *(probe.bound(other, field) for other in parts)}
                if len(unclaimed) == 1 and asked == len(parts) - 1:
                    break  # The checks pair the last one with the last one.
                if found := _which_goes(rig, _plug_of(probe.profile, part), listing):
                    probe.saw(part, {field: found})
        except HostError:
            continue  # The checks report it, with its cure.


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
