"""What hands can do to a twin's parts, and what eyes can see of them."""

from spine_lab.adapters import Reply
from spine_lab.adapters.operator import VERBS, Verb
from spine_lab.engine.errors import InputError, choose
from spine_lab.sim.rig import PLUGGABLE, POWERED, REPLACEABLE, RigModel
from spine_lab.sim.state import PartState
from spine_lab.sim.world import World


def verbs_for(rig: RigModel, part: str) -> list[Verb]:
    """List what can be done to a part."""
    kind = rig.parts[part].kind
    fits: dict[tuple[Verb, ...], bool] = {
        ("inspect",): True,
        ("plug", "unplug", "reseat"): kind in PLUGGABLE,
        ("replace",): kind in REPLACEABLE,
        ("swap",): kind in REPLACEABLE and rig.mirror(part) is not None,
        ("power_on", "power_off", "power_cycle"): kind in POWERED,
        ("press", "release"): kind == "estop",
    }
    return [verb for verbs, fit in fits.items() if fit for verb in verbs]


def look(rig: RigModel, part: str, state: PartState) -> str:
    """Say what a part looks like. A break inside a cable or a unit does not show."""
    kind = rig.parts[part].kind
    if kind in PLUGGABLE:
        return "seated" if state.plugged else "loose"
    if kind in POWERED:
        return "lit" if state.powered else "dark"
    if kind == "estop":
        return "pressed" if state.latched else "released"
    return "undamaged"


def handle(world: World, verb: str, part: str) -> Reply:
    """Do exactly one thing to one part.

    Raises:
        InputError: There is no such part, or that cannot be done to it.
    """
    verb = choose(verb.replace("-", "_"), VERBS, "verb")
    part = choose(part, world.rig.parts, "part")
    if verb not in (fitting := verbs_for(world.rig, part)):
        raise InputError(f"cannot {verb} {part}; choose from: {', '.join(fitting)}")
    match verb:
        case "inspect":
            return Reply(True, look(world.rig, part, world.state.parts[part]))
        case "replace":
            return _replace(world, part)
        case "swap":
            _swap(world, part)
        case "press" | "release":
            world.update(part, latched=verb == "press")
    if verb in ("unplug", "reseat"):
        world.update(part, plugged=False, usb2=False)
    if verb in ("plug", "reseat"):
        world.update(part, plugged=True)
    if verb in ("power_off", "power_cycle"):
        world.update(part, powered=False)
    if verb in ("power_on", "power_cycle"):
        world.update(part, powered=True)
    return Reply(True)


def _replace(world: World, part: str) -> Reply:
    kind, state = world.rig.parts[part].kind, world.state
    if not state.spares.get(kind):
        return Reply(False, f"there is no spare {kind.replace('_', ' ')} left")
    state.spares[kind] -= 1
    serial = state.new_serial() if kind == "camera" else ""
    world.update(part, plugged=False)
    world.update(part, plugged=True, broken=False, usb2=False, serial=serial)
    return Reply(True)


def _swap(world: World, part: str) -> None:
    """Trade two units. Each takes its own serial and defects along, and the sockets stay."""
    pair = [part, world.rig.mirror(part) or part]
    units = [world.state.parts[name].model_copy() for name in pair]
    for name in pair:
        world.update(name, plugged=False)
    for name, unit in zip(pair, reversed(units), strict=True):
        world.update(name, plugged=True, broken=unit.broken, serial=unit.serial, usb2=False)
