"""What an operator can do to a twin's parts, and see of them."""

from spine_lab.adapters import Reply
from spine_lab.adapters.operator import COMPUTER, VERBS, Verb
from spine_lab.engine.errors import InputError, choose
from spine_lab.sim.devices.device import POWER_VERBS
from spine_lab.sim.parts import CABLES, PLUGGABLE, PartState
from spine_lab.sim.rig import RigModel
from spine_lab.sim.world import World

_RENEWS: dict[Verb, tuple[str, ...]] = {
    "reseat": ("usb2", "gap_s"),
    "unplug": ("usb2", "gap_s"),
    "replace": ("broken", "latched", "usb2", "gap_s", "drop_share"),
    "move": ("usb2", "on_hub"),
    "configure": ("permitted", "bound", "addressed", "holder"),
}
"""The fields of any part's state that each verb sets back to their defaults."""


def verbs_for(rig: RigModel, part: str) -> list[Verb]:
    """List what can be done to a part, or to the computer."""
    if part == COMPUTER:
        return ["inspect", "configure"]
    kind, twin = rig.parts[part].kind, rig.twin_of(part)
    verbs: list[Verb] = ["inspect"]
    if kind in PLUGGABLE:
        verbs += ["plug", "unplug", "reseat"]
    if kind in (*PLUGGABLE, "serial_adapter"):
        verbs.append("replace")
    if kind == "usb_cable":
        verbs.append("move")
    if twin:
        verbs += twin.VERBS
    if kind not in (*CABLES, "estop"):
        verbs.append("configure")
    if "replace" in verbs and rig.mirror(part):
        verbs.append("swap")
    if kind == "switch":
        verbs += POWER_VERBS
    if kind == "estop":
        verbs += ["press", "release"]
    return verbs


def look(rig: RigModel, part: str, state: PartState) -> str:
    """Say what a part looks like. A break inside a cable or a unit does not show."""
    kind = rig.parts[part].kind
    if twin := rig.twin_of(part):
        return twin.look(state)
    if kind == "estop" and state.plugged:
        return "pressed" if state.latched else "released"
    if kind in PLUGGABLE:
        return "seated" if state.plugged else "loose"
    if kind == "switch":
        return "lit" if state.powered else "dark"
    return "undamaged"


def handle(world: World, verb: str, part: str) -> Reply:
    """Do exactly one thing to one part.

    Raises:
        InputError: There is no such part, or that cannot be done to it.
    """
    rig, verb = world.rig, choose(verb.replace("-", "_"), VERBS, "verb")
    part = choose(part, [*rig.parts, COMPUTER], "part")
    if verb not in (fitting := verbs_for(rig, part)):
        raise InputError(f"cannot {verb} {part}; choose from: {', '.join(fitting)}")
    if part == COMPUTER:
        return _at_the_computer(world, verb)
    if verb == "inspect":
        return Reply(True, look(rig, part, world.state.parts[part]))
    reply = _take_a_spare(world, part) if verb == "replace" else Reply(True)
    if reply.done and part in world.devices:
        reply = world.devices[part].handle(verb)
    if not reply.done:
        return reply
    if verb == "configure":
        if rig.parts[rig.adapter_of(part)].kind == "serial_adapter":
            part = rig.adapter_of(part)
        for alike in rig.of_kind(rig.parts[part].kind):  # A group or a udev rule covers them all.
            world.update(alike, permitted=True)
    elif verb == "swap":
        _swap(world, part)
    elif verb in ("press", "release"):
        world.update(part, latched=verb == "press")
    new = type(world.state.parts[part])()
    world.update(part, **{field: getattr(new, field) for field in _renewed(rig, verb, part)})
    _switch_off_and_on(world, verb, part)
    return reply


def _at_the_computer(world: World, verb: Verb) -> Reply:
    """List the programs that an earlier run has left behind, or end them."""
    ports = ", ".join(map(str, world.state.taken_ports))
    if verb == "inspect":
        return Reply(True, f"a stray program listens on port {ports}" if ports else "idle")
    world.state.taken_ports = []
    return Reply(True) if ports else Reply(False, "a twin's operator changes no software")


def _renewed(rig: RigModel, verb: Verb, part: str) -> list[str]:
    fields = list(_RENEWS.get(verb, ()))
    if twin := rig.twin_of(part):
        fields += twin.RENEWS.get(verb, ())
    if rig.parts[part].kind == "switch" and verb in ("power_off", "power_cycle"):
        fields.append("delay_s")
    return fields


def _switch_off_and_on(world: World, verb: Verb, part: str) -> None:
    if verb in ("unplug", "reseat", "replace", "move"):
        world.update(part, plugged=False)
    if verb in ("plug", "reseat", "replace", "move"):
        world.update(part, plugged=True)
    if verb in ("power_off", "power_cycle", "change_supply"):
        world.update(part, powered=False)
    if verb in ("power_on", "power_cycle", "change_supply"):
        world.update(part, powered=True)


def _take_a_spare(world: World, part: str) -> Reply:
    noun, state = world.rig.noun(part), world.state
    if not state.spares.get(noun):
        return Reply(False, f"there is no spare {noun.replace('_', ' ')} left")
    state.spares[noun] -= 1
    if state.parts[part].serial:
        state.parts[part].serial = state.new_serial()
    return Reply(True)


def _swap(world: World, part: str) -> None:
    """Trade two units. Each takes its own serial and defects along, and the sockets stay."""
    pair = [part, world.rig.mirror(part) or part]
    own_fields = {"serial", *_renewed(world.rig, "replace", part)} - {"usb2"}
    units = [world.state.parts[name].model_dump(include=own_fields) for name in pair]
    for name in pair:
        world.update(name, plugged=False)
    for name, unit in zip(pair, reversed(units), strict=True):
        world.update(name, plugged=True, usb2=False, **unit)
