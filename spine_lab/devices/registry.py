"""The kinds of device that are installed."""

from spine_lab.devices.device import Device
from spine_lab.engine.plugins import load_plugin, plugin_names

GROUP = "spine_lab.devices"


def device_kind(driver: str) -> type[Device]:
    """Return the class that a profile's `driver` names."""
    kind: type[Device] = load_plugin(GROUP, driver, "driver")
    return kind


def device_kinds() -> dict[str, type[Device]]:
    """Return every kind, by its driver's name."""
    return {driver: device_kind(driver) for driver in plugin_names(GROUP)}
