"""Recognises cameras, controllers and CAN adapters, by a value's shape and its names."""

import re
from ipaddress import IPv4Address, IPv4Network

from spine_lab.profile.builder.draft import Draft
from spine_lab.profile.builder.facts import Fact, words_of

_SIDES = {"left": "left", "l": "left", "right": "right", "r": "right"}
_ABOUT_CAMERAS = {"camera", "cameras", "serial"}
_PLACES = ("top", "front", "head", "high", "overhead", "side", "back", "base")


def side_of(words: set[str]) -> str | None:
    """Return the one side that some words name."""
    sides = {_SIDES[word] for word in words if word in _SIDES}
    return sides.pop() if len(sides) == 1 else None


def add_cameras(draft: Draft, facts: list[Fact]) -> None:
    """Add a RealSense for each 12-digit serial."""
    rates = [fact for fact in facts if "fps" in fact.words and fact.value.isdecimal()]
    for fact in facts:
        if not (re.fullmatch(r"_?\d{12}", fact.value) and fact.words & _ABOUT_CAMERAS):
            continue
        words = fact.words | _alias(fact, facts)
        side = side_of(words)
        place = f"{side}_wrist" if side else next((p for p in _PLACES if p in words), None)
        name = f"{place or '_'.join(sorted(words - _ABOUT_CAMERAS)) or 'main'}_camera"
        if name in draft.get("interfaces.interfaces"):
            continue
        nearest = max(rates, key=lambda rate: _closeness(rate, fact), default=None)
        fps = int(nearest.value) if nearest else 30
        camera = {"driver": "realsense", "fps": fps, "needs_usb3": fps > 30}
        draft.add_parts((f"{name}_cable", "usb_cable"), (name, "camera"))
        draft.put(
            f"interfaces.interfaces.{name}",
            camera | ({"rides_on": side} if side else {}),
            fact.file,
            fact.line,
        )
        draft.add_setting(f"{name}_serial", name, fact, fact.value.lstrip("_"), holds="serial")


def _alias(serial: Fact, facts: list[Fact]) -> set[str]:
    """Return what a launch file calls `camera2`, given its `serial_no_camera2`."""
    named = (
        f for f in facts if f.file == serial.file and serial.names[-1].endswith(f"_{f.names[-1]}")
    )
    return {"front" if word == "f" else word for fact in named for word in words_of(fact.value)}


def _closeness(one: Fact, other: Fact) -> tuple[bool, bool]:
    return one.file == other.file, one.names[:-1] == other.names[:-1]


def add_controllers(draft: Draft, facts: list[Fact]) -> None:
    """Add a Dobot for each side's private address, behind one switch and one e-stop."""
    for fact in facts:
        try:
            address = IPv4Address(fact.value)
        except ValueError:
            continue
        name = f"{side_of(fact.words)}_follower"
        is_on_a_lan = address.is_private and not (address.is_loopback or address.is_unspecified)
        if not (is_on_a_lan and (side := side_of(fact.words))) or name in draft.get(
            "components.parts"
        ):
            continue
        network = {"driver": "ethernet", "subnet": str(IPv4Network((address, 24), strict=False))}
        draft.add_parts(("control_cable", "ethernet_cable"), ("network_switch", "switch"))
        draft.add_parts(
            (f"{name}_cable", "ethernet_cable"), (name, "controller"), via="network_switch"
        )
        draft.add_parts(("estop", "estop"))
        draft.put(f"components.parts.{name}.needs", ["estop"])
        draft.put("interfaces.interfaces.network_switch", network)
        draft.put(
            f"interfaces.interfaces.{name}",
            {"driver": "dobot", "factory_address": fact.value},
            fact.file,
            fact.line,
        )
        draft.add_to_side(side, "follower", name)
        draft.add_setting(f"{name}_address", name, fact, holds="address")


def add_can_arms(draft: Draft, facts: list[Fact]) -> None:
    """Add an adapter with a PiPER pair for each entry that maps a USB socket to a named link."""
    adapters = []
    for fact in facts:
        link = re.fullmatch(r"(can\w*):(\d+)", fact.value)
        socket = re.fullmatch(r"(\d+-[\d.]+):1\.0", fact.names[-1])
        if not (link and socket and (side := side_of(words_of(link[1])))):
            continue
        adapters.append(adapter := f"{side}_can_adapter")
        draft.add_parts((adapter, "can_adapter"))
        interface = {"driver": "can", "link": link[1], "bitrate": int(link[2])}
        draft.put(f"interfaces.interfaces.{adapter}", interface, fact.file, fact.line)
        draft.add_setting(f"{side}_can_usb_address", adapter, fact, socket[1], holds="usb_port")
        for role in ("leader", "follower"):
            name = f"{side}_{role}"
            draft.add_parts((f"{name}_wire", "can_wire"), (name, "can_arm"), via=adapter)
            draft.put(
                f"interfaces.interfaces.{name}",
                {"driver": "piper", "role": role, "adapter": adapter},
            )
            draft.add_to_side(side, role, name)
    for fact in facts:
        if adapters and {"can", "count"} <= fact.words and fact.value == str(len(adapters)):
            commands = draft.get("pipeline.commands")
            owner = next(
                (n for n in commands if fact.file in commands[n]["run"].split()), adapters[0]
            )
            draft.add_setting("adapter_count", owner, fact, equals=fact.value)
