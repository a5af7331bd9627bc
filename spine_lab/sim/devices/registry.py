"""The twins of devices that are installed."""

import functools

from spine_lab.engine.errors import choose
from spine_lab.engine.plugins import OR_INSTALL, load_plugin, plugin_names
from spine_lab.sim.devices.device import DeviceTwin
from spine_lab.sim.parts import WIRING

GROUP = "spine_lab.twins"


@functools.cache
def twin_kind(kind: str) -> type[DeviceTwin] | None:
    """Return the class that simulates a kind of part, or None if it is wiring."""
    if kind in WIRING:
        return None
    twin: type[DeviceTwin] = load_plugin(
        GROUP, choose(kind, [*WIRING, *plugin_names(GROUP)], "kind", OR_INSTALL), "kind"
    )
    return twin
