"""Writes the LeRobot command for a pair of arms that a scan has found."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from spine_lab.devices.scanning import Attached
from spine_lab.devices.servos.chain import fingerprint
from spine_lab.devices.servos.drafting import LEROBOT_MOTORS
from spine_lab.drivers.calibration import load_calibration
from spine_lab.engine.errors import InputError
from spine_lab.profile.command_line import CommandLine, quote
from spine_lab.profile.stacks.lerobot_options import TYPES, LeRobotOptions, camera_kinds

_ROLES = {"robot": "follower", "teleop": "leader"}


def suggest_command(
    attached: list[Attached], variables: Mapping[str, str]
) -> tuple[str, str] | None:
    """Return the command and what of it is a guess, if there is one pair of six-servo arms.

    An arm's role and id are those of the calibration file whose values its servos hold.
    """
    arms = {TYPES["robot"][f"{arm}_follower"].driver: arm for arm in ("so101", "koch")}
    buses = {
        bus.port: bus
        for bus in reversed(attached)
        if bus.kind in arms and any(servo.id <= len(LEROBOT_MOTORS) for servo in bus.servos)
    }
    if len(buses) != len(_ROLES) or len({bus.kind for bus in buses.values()}) > 1:
        return None
    # With no file to go by, the follower is the one with the stronger supply.
    pair = sorted(buses.values(), key=lambda bus: (-max(s.volts for s in bus.servos), bus.port))
    types = [f"--{group}.type={arms[pair[0].kind]}_{role}" for group, role in _ROLES.items()]
    line = CommandLine.parse(" ".join(["lerobot-teleoperate", *types]), variables, Path.cwd())
    options = LeRobotOptions(line)
    folders = [options.calibration_file(arm).parent for arm in options.arms]
    pair = max(pair, pair[::-1], key=lambda order: sum(map(bool, map(_id_of, order, folders))))
    ids = list(map(_id_of, pair, folders))
    flags = []
    for (group, role), kind, bus, arm_id in zip(_ROLES.items(), types, pair, ids, strict=True):
        own = [f"--{group}.port={quote(bus.port)}", f"--{group}.id={quote(arm_id or f'my_{role}')}"]
        flags.append(" ".join([kind, *own]))
    usable = (unit for unit in attached if unit.mode and unit.kind in camera_kinds())
    if cameras := [_camera(number, unit) for number, unit in enumerate(usable, start=1)]:
        flags.insert(1, f'--robot.cameras="{{{", ".join(cameras)}}}"')
    guess = ""
    if not any(ids):
        guess = (
            f"No calibration file fits either arm, so {pair[0].port} is only guessed to be the "
            "follower. Unplug the follower and scan again to be sure."
        )
    return " \\\n    ".join(["lerobot-teleoperate", *flags]), guess


def _id_of(bus: Attached, folder: Path) -> str:
    """Name the calibration file in a folder that most of a bus's servos agree with."""
    for file in sorted(folder.glob("*.json")):
        with suppress(InputError):
            stored = {(motor.id, fingerprint(motor)) for motor in load_calibration(file).values()}
            if 2 * sum((s.id, s.calibration) in stored for s in bus.servos) > len(bus.servos):
                return file.stem
    return ""


def _camera(number: int, camera: Attached) -> str:
    assert camera.mode
    width, height, fps = camera.mode
    kind = camera_kinds()[camera.kind]
    option, binding = next(iter(kind.LEROBOT_OPTIONS.items()))
    unit = f'\\"{camera.port}\\"' if binding == "serial" else camera.port  # Not a number to YAML.
    which = f"type: {kind.LEROBOT_TYPE}, {option}: {unit}"
    return f"camera{number}: {{{which}, width: {width}, height: {height}, fps: {fps:g}}}"
