"""Makes a twin's workspace from its rig's template, with the values of one world filled in."""

from string import Template

from spine_lab.profile import Bindings
from spine_lab.sim.devices.cameras import VideoTwin
from spine_lab.sim.devices.device import SerialTwin
from spine_lab.sim.rig import load_rig, rig_folder
from spine_lab.sim.state import WorldState


def true_bindings(state: WorldState) -> Bindings:
    """Return each part's address, port, baud rate, serial and USB socket, as they are now."""
    rig = load_rig(state.rig)
    bindings: Bindings = {}
    for name, part in rig.parts.items():
        now = state.parts[name]
        fields = {"serial": now.serial, "usb_port": now.usb_port} | part.bindings
        if name in rig.of_class(SerialTwin):
            fields["port"] = state.parts[rig.adapter_of(name)].node
        if name in rig.of_class(VideoTwin):
            fields |= {"node": now.node, "usb_id": rig.usb_id(name) or ""}
        if known := {field: value for field, value in fields.items() if value}:
            bindings[name] = known
    return bindings


def working_files(state: WorldState) -> dict[str, str]:
    """Return the text, by path, of a workspace that works in this world.

    In the template, `${top_camera_serial}` stands for that part's binding, and
    `${front_camera_index}` for a webcam's index.
    """
    values = {
        f"{part}_{field}": value
        for part, fields in true_bindings(state).items()
        for field, value in fields.items()
    }
    for name, part in state.parts.items():
        values[f"{name}_index"] = part.node.removeprefix("/dev/video")
    template = rig_folder(state.rig) / "workspace"
    return {
        path.relative_to(template).as_posix(): Template(path.read_text("utf-8")).safe_substitute(
            values
        )
        for path in sorted(template.rglob("*"))
        if path.is_file() and "__pycache__" not in path.parts
    }
