"""What hands can do to a twin's parts, and what eyes can see of them."""

from spine_lab.adapters import Reply
from spine_lab.adapters.operator import COMPUTER, VERBS, Verb
from spine_lab.engine.errors import InputError, choose
from spine_lab.sim.rig import ARMS, CABLES, PLUGGABLE, POWERED, REPLACEABLE, RigModel
from spine_lab.sim.state import PartState
from spine_lab.sim.world import World

_RENEWS: dict[Verb, tuple[str, ...]] = {
    "reseat": ("usb2", "gap_s"),
    "unplug": ("usb2", "gap_s"),
    "replace": ("broken", "latched", "usb2", "gap_s", "drop_share", "jitter", "capped"),
    "move": ("usb2", "on_hub"),
    "restore": ("as_set_up", "gain"),
    "calibrate": ("zero_error",),
    "service": ("gap_s", "mute", "jitter", "play", "droop", "delay_s", "seized", "capped"),
    "configure": ("permitted", "bound", "addressed", "holder"),
}
"""The fields of a part's state that each verb puts back as they were when it was new."""


def verbs_for(rig: RigModel, part: str) -> list[Verb]:
    """List what can be done to a part."""
    kind = rig.parts[part].kind
    fits: dict[tuple[Verb, ...], bool] = {
        ("inspect",): True,
        ("plug", "unplug", "reseat"): kind in PLUGGABLE,
        ("replace",): kind in REPLACEABLE,
        ("move",): kind == "usb_cable",
        ("restore", "calibrate"): kind in ARMS,
        ("service",): kind in (*ARMS, "camera"),
        ("configure",): kind not in (*CABLES, "estop"),
        ("swap",): kind in REPLACEABLE and rig.mirror(part) is not None,
        ("power_on", "power_off", "power_cycle"): kind in POWERED,
        ("press", "release"): kind == "estop",
    }
    return [verb for verbs, fit in fits.items() if fit for verb in verbs]


def look(rig: RigModel, part: str, state: PartState) -> str:
    """Say what a part looks like. A break inside a cable or a unit does not show."""
    kind = rig.parts[part].kind
    if kind == "estop" and state.plugged:
        return "pressed" if state.latched else "released"
    if kind in PLUGGABLE:
        return "seated" if state.plugged else "loose"
    if kind in POWERED:
        return "lit" if state.powered else "dark"
    return "covered" if state.capped else "undamaged"


def handle(world: World, verb: str, part: str) -> Reply:
    """Do exactly one thing to one part.

    Raises:
        InputError: There is no such part, or that cannot be done to it.
    """
    verb = choose(verb.replace("-", "_"), VERBS, "verb")
    if (verb, part) == ("configure", COMPUTER):
        world.state.taken_ports = []
        return Reply(True)
    part = choose(part, world.rig.parts, "part")
    if verb not in (fitting := verbs_for(world.rig, part)):
        raise InputError(f"cannot {verb} {part}; choose from: {', '.join(fitting)}")
    match verb:
        case "inspect":
            return Reply(True, look(world.rig, part, world.state.parts[part]))
        case "replace":
            if not (reply := _take_a_spare(world, part)).done:
                return reply
        case "configure":
            part = world.rig.adapter_of(part) if world.rig.parts[part].servos else part
            for alike in world.rig.of_kind(world.rig.parts[part].kind):  # A group or a udev rule.
                world.update(alike, permitted=True)
        case "restore" if part in world.chains:
            for channel in world.rig.parts[part].servos:
                world.state.parts[part].memory.pop(channel, None)
            world.chains[part].reset()
        case "swap":
            _swap(world, part)
        case "press" | "release":
            world.update(part, latched=verb == "press")
    world.update(part, **{field: getattr(PartState(), field) for field in _RENEWS.get(verb, ())})
    if verb in ("unplug", "reseat", "replace", "move"):
        world.update(part, plugged=False)
    if verb in ("plug", "reseat", "replace", "move"):
        world.update(part, plugged=True)
    if verb in ("power_off", "power_cycle"):
        is_a_switch = world.rig.parts[part].kind == "switch"
        world.update(part, powered=False, **{"delay_s": 0.0} if is_a_switch else {})
    if verb in ("power_on", "power_cycle"):
        world.update(part, powered=True)
    return Reply(True)


def _take_a_spare(world: World, part: str) -> Reply:
    kind, state = world.rig.parts[part].kind, world.state
    if not state.spares.get(kind):
        return Reply(False, f"there is no spare {kind.replace('_', ' ')} left")
    state.spares[kind] -= 1
    state.parts[part].serial = state.new_serial() if kind == "camera" else ""
    return Reply(True)


def _swap(world: World, part: str) -> None:
    """Trade two units. Each takes its own serial and defects along, and the sockets stay."""
    pair = [part, world.rig.mirror(part) or part]
    units = [world.state.parts[name].model_copy() for name in pair]
    for name in pair:
        world.update(name, plugged=False)
    for name, unit in zip(pair, reversed(units), strict=True):
        own = unit.model_dump(include={"serial", *_RENEWS["replace"]} - {"usb2"})
        world.update(name, plugged=True, usb2=False, **own)
