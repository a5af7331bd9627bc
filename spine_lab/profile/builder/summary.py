"""Says in a few lines what a profile has, for the operator to confirm."""

from collections.abc import Iterator

from spine_lab.devices.context import Bindings
from spine_lab.profile.profile import Profile


def commands(profile: Profile) -> Iterator[str]:
    """Yield each command, after all that is run or set for it."""
    last = None
    for number, name in enumerate(profile.run_order(), start=1):
        program = profile.pipeline.commands[name]
        environment = profile.software.environments.get(program.environment or "")
        if environment != last:
            last, fields = environment, environment.model_dump() if environment else {}
            said = (
                f"{k} {_flat(v)}" for k, v in fields.items() if v and k not in ("site", "imports")
            )
            yield f"With {'; '.join(said) or 'nothing set up'}:"
        by_hand = "  (you run this one)" if program.operator_run else ""
        drive = program.test_drive and f"a test drive of {program.test_drive}"
        yield f"  {number}. {program.run or drive or f'the command in {program.run_file}'}{by_hand}"


def devices(profile: Profile, bindings: Bindings) -> Iterator[str]:
    """Yield each device, with its driver and where it is."""
    for name, device in profile.devices.items():
        where = f" at {', '.join(bindings[name].values())}" if bindings.get(name) else ""
        channels = f", with {', '.join(device.channels)}" if device.channels else ""
        yield f"  {name}: {device.driver}{where}{channels}"


def wiring(profile: Profile) -> Iterator[str]:
    """Yield each device's way to the computer, and then each goal."""
    for name in profile.devices:
        yield f"  {' > '.join([*profile.path_to_host(name), 'computer'])}"
    goals = profile.goals
    for side in goals.follows.values():
        yield f"  {' and '.join(side.follower)} must follow {' and '.join(side.leader)}"
    yield from (f"  {part} must move" for part in goals.moves)
    for part, goal in goals.streams.items():
        yield f"  {part} must stream" + (f", from the {goal.rides_on} arm" if goal.rides_on else "")
    yield from (f"  {part} must be on {goal.topic}" for part, goal in goals.publishes.items())


def _flat(value: str | list[str] | dict[str, str]) -> str:
    if isinstance(value, dict):
        return " ".join(f"{name}={item}" for name, item in value.items())
    return ", ".join(value) if isinstance(value, list) else value
