"""Cuts one arm out of a model. Any joint that is not the arm's stays where the file rests it."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from spine_lab.devices.device import GRIPPER
from spine_lab.engine import files
from spine_lab.engine.data import shipped
from spine_lab.engine.errors import InputError, choose
from spine_lab.sim.importing import servos
from spine_lab.sim.importing.description import SERVO_NUMBERS, ArmDescription
from spine_lab.sim.importing.guessing import LEAST_SLIDE, LEAST_TURN, can_be_led, guess_gripper
from spine_lab.sim.importing.robot import Joint, Robot
from spine_lab.sim.importing.skeleton import Skeleton
from spine_lab.sim.physics.actuator import Servo, ServoNumber
from spine_lab.sim.physics.meshes import Mesh
from spine_lab.sim.physics.model import ArmModel
from spine_lab.sim.physics.transforms import Vector
from spine_lab.sim.physics.tree import Drive, TreeModel

CLEAR_OF_STOPS = 0.6
"""How far from its stops a joint starts, in radians, unless the description says where."""
MOST_JOINTS, MOST_DELAY_S = 32, 10


@dataclass(frozen=True)
class Arm:
    """`rest` is in radians of each servo. At rest, a joint may be `error` radians off."""

    model: TreeModel
    at: Vector
    rest: list[float]
    error: float
    meshes: Mapping[str, Sequence[Mesh]]


def cut_arm(
    robot: Robot, wanted: ArmDescription, others: Collection[str], half_turn: float = math.tau
) -> Arm:
    """Return an arm of a model.

    Args:
        robot: The model.
        wanted: The arm's entry in the description, with its joints.
        others: The joints of the model's other arms.
        half_turn: The most that a joint can turn from the middle of its range, in radians.
    """
    joints = [robot.joint(name) for name in wanted.joints]
    _check(robot, joints, others)
    gears = [_gear(joint) for joint in joints]
    rest, limits, notes = _rest(joints, wanted.rest), [], list(robot.notes)
    for joint, gear, start in zip(joints, gears, rest, strict=True):
        low, high = joint.low / gear, joint.high / gear
        if high - low > 2 * half_turn:
            middle = min(max(start / gear, low + half_turn), high - half_turn)
            low, high = middle - half_turn, middle + half_turn
        limits.append((low, high))
    if cut := [j.name for j in joints if not j.slides and j.travel > 2 * half_turn]:
        notes.append(f"These turn through {math.degrees(2 * half_turn):.0f}°: {', '.join(cut)}.")
    drives: dict[str, Drive] = {}
    for index, (joint, gear) in enumerate(zip(joints, gears, strict=True)):
        for name, (multiplier, offset) in robot.coupled_to(joint.name).items():
            drives[name] = Drive(index, multiplier * gear, offset, name != joint.name)
    drives |= _fingers(robot, joints, wanted, drives)
    skeleton = Skeleton(robot, drives, [*limits, (0.0, 1.0)], others)
    if massless := skeleton.massless:
        notes.append(f"These have no mass in the file, so it is estimated: {', '.join(massless)}.")

    channels: list[dict[str, Any]] = [
        {"name": joint.name, "limits": np.degrees(stops).tolist(), "max_torque": 1.0}
        for joint, stops in zip(joints, limits, strict=True)
    ]
    fields = skeleton.fields() | {"joints": channels, "max_speed": 0.0}
    loads, stated = servos.loads(TreeModel(**fields)), _stated_servos(joints, wanted.servo)
    chosen = []
    for joint, gear, load, own, channel in zip(joints, gears, loads, stated, channels, strict=True):
        given = _at_servo(joint.servo, gear)
        servo, dropped = servos.choose_servo(given, load, own.get("max_torque"))
        if "stiffness" in own:  # It keeps its damping ratio.
            own.setdefault("damping", servo.damping * math.sqrt(own["stiffness"] / servo.stiffness))
        chosen.append(servo := replace(servo, **own))
        numbers = {name: n for name, n in asdict(servo).items() if math.isfinite(n)}
        channel |= {"max_torque": numbers.pop("max_torque"), "servo": numbers}
        if changes := [
            f"{n} {given[n]:.3g} to {getattr(servo, n):.3g}" for n in dropped if n not in own
        ]:
            notes.append(f"So that it can follow a leader, {joint.name} has: {', '.join(changes)}.")
    fields["max_speed"] = math.degrees(min(servos.USUAL_SPEED, *(s.max_speed for s in chosen)))
    error = max(map(servos.error_at_rest, chosen, loads))
    angles = [start / gear for start, gear in zip(rest, gears, strict=True)]
    model = TreeModel(**fields, notes=notes)
    return Arm(model, wanted.at or skeleton.at, angles, error, skeleton.meshes())


def _check(robot: Robot, joints: list[Joint], others: Collection[str]) -> None:
    names = [joint.name for joint in joints]
    if GRIPPER in names:
        raise InputError(f"joint {GRIPPER} belongs under `gripper`, and not under `joints`")
    if len(names) > MOST_JOINTS:
        raise InputError(f"an arm has at most {MOST_JOINTS} joints")
    for index, joint in enumerate(joints):
        if twice := robot.coupled_to(joint.name).keys() & names[:index]:
            how = "is listed twice" if joint.name in twice else f"moves with {min(twice)}"
            raise InputError(f"joint {joint.name} {how}; list only one")
        if carrier := [n for n in robot.above(joint.name) if n in others and n not in names]:
            raise InputError(f"joint {joint.name} rides on {carrier[0]}, which is another arm's")
        if not can_be_led(joint):
            least = f"{LEAST_SLIDE} m" if joint.slides else f"{LEAST_TURN} rad"
            raise InputError(f"joint {joint.name} moves less than {least}; leave it out")
    if len({list(robot.moved_by[name].lineage())[-1] for name in names}) > 1:
        raise InputError("its joints are on bodies that are not connected")


def _gear(joint: Joint) -> float:
    """Return a joint's units in a radian of its servo. Half a turn is a slide's whole travel."""
    if joint.slides and math.isinf(joint.travel):
        raise InputError(f"joint {joint.name} slides, so the model must give it limits")
    return joint.travel / math.pi if joint.slides else 1.0


def _at_servo(numbers: Mapping[ServoNumber, float], gear: float) -> dict[ServoNumber, float]:
    servo = Servo(**({"max_torque": 0.0, "stiffness": 0.0, "damping": 0.0} | dict(numbers)))
    return {name: getattr(Drive(0, 1 / gear).servo_at_joint(servo), name) for name in numbers}


def _rest(joints: list[Joint], stated: Sequence[float] | Mapping[str, float]) -> list[float]:
    """Return each joint's start, in its own units."""
    names = [joint.name for joint in joints]
    if not isinstance(stated, Mapping):
        if len(stated) != len(names):
            raise InputError(f"rest needs a number for each of: {', '.join(names)}")
        stated = dict(zip(names, stated, strict=True))
    stated = {choose(name, names, "joint in rest,"): at for name, at in stated.items()}
    rest = []
    for joint in joints:
        margin = min(CLEAR_OF_STOPS * _gear(joint), joint.travel / 2)
        usual = min(max(joint.home, joint.low + margin), joint.high - margin)
        if usual and not joint.home:  # No keyframe has it, and 0 is at or near a stop.
            usual = (joint.low + joint.high) / 2
        at = stated.get(joint.name, usual)
        if not joint.low <= at <= joint.high:
            raise InputError(
                f"rest: {joint.name} goes from {joint.low:.3g} to {joint.high:.3g} "
                f"{'m' if joint.slides else 'rad'}, not to {at:g}"
            )
        rest.append(at)
    return rest


def _stated_servos(
    joints: list[Joint], stated: Mapping[str, Any] | str
) -> list[dict[ServoNumber, float]]:
    """Return each joint's numbers: those stated for all, and over them its own."""
    names = [joint.name for joint in joints]
    if isinstance(stated, str):
        stated = _borrowed(stated, names)
    own = {choose(k, names, "joint in servo,"): v for k, v in stated.items() if isinstance(v, dict)}
    shared = {key: value for key, value in stated.items() if not isinstance(value, dict)}
    found = []
    for name in names:
        numbers = [*shared.items(), *own.get(name, {}).items()]
        found.append({choose(key, SERVO_NUMBERS, "number in servo,"): n for key, n in numbers})
        for key, number in found[-1].items():
            may_be_zero = key not in ("max_torque", "stiffness", "max_speed")
            is_signed = key == "offset" or key.endswith("position")
            is_too_long = key == "delay_s" and number > MOST_DELAY_S
            if is_too_long or (not is_signed and (number < 0 or not (number or may_be_zero))):
                raise InputError(f"servo: the {key} of {name} cannot be {number:g}")
    return found


def _borrowed(model: str, names: list[str]) -> dict[str, dict[str, float]]:
    """Return the servos of a shipped arm, for joints of other names."""
    paths = {path.stem: path for path in sorted(shipped("sim", "models").glob("*.yaml"))}
    model = choose(model, paths, "arm in servo,")
    joints = files.load(paths[model], ArmModel).joints
    if len(joints) != len(names):
        raise InputError(f"servo: {model} has {len(joints)} joints, and this arm {len(names)}")
    return {name: asdict(joint.actuator) for name, joint in zip(names, joints, strict=True)}


def _fingers(
    robot: Robot, joints: list[Joint], wanted: ArmDescription, taken: Collection[str]
) -> dict[str, Drive]:
    """Return the Drive of each joint of the gripper."""
    stated = wanted.gripper
    if stated is None:
        stated = dict.fromkeys(n for n in guess_gripper(robot, joints[-1].name) if n not in taken)
    ends: dict[str, tuple[float, float]] = {}
    unstated = []
    for name, both in stated.items():
        finger = robot.joint(name)
        if finger.name in taken:
            raise InputError(f"joint {finger.name} is in both the arm and its gripper")
        if joints[0].name not in robot.above(finger.name):
            raise InputError(f"gripper: {finger.name} is not carried by {joints[0].name}")
        if both is None and math.isinf(finger.travel):
            raise InputError(f"gripper: {name} has no limits; write `{name}: [CLOSED, OPEN]`")
        if both and (both[0] == both[1] or min(both) < finger.low or max(both) > finger.high):
            raise InputError(
                f"gripper: {name} needs two positions from {finger.low:g} to {finger.high:g}"
            )
        near, far = sorted((finger.low, finger.high), key=abs)
        ends[finger.name] = both or (near, far)
        unstated += [] if both else [finger.name]

    def drives() -> dict[str, Drive]:
        return {
            name: Drive(len(joints), multiplier * (opened - closed), multiplier * closed + offset)
            for driver, (closed, opened) in reversed(ends.items())
            for name, (multiplier, offset) in robot.coupled_to(driver).items()
        }

    if unstated and _spread(robot, drives(), 0.0) > _spread(robot, drives(), 1.0) + 1e-6:
        ends |= {name: (ends[name][1], ends[name][0]) for name in unstated}
    return drives()


def _spread(robot: Robot, fingers: Mapping[str, Drive], opening: float) -> float:
    """Return how far apart the fingers are. With one jaw, that is always 0."""
    frames = robot.frames({name: drive.position(opening) for name, drive in fingers.items()})
    carrying = {other for name in fingers for other in robot.above(name)}
    tips = []
    for last in (robot.moved_by[name] for name in fingers if name not in carrying):
        bodies = [body for body in robot.bodies if last in body.lineage()]
        points = [solid.moved(frames[body]).pose[:3, 3] for body in bodies for solid in body.solids]
        points = points or [(frames[body] @ (*body.centre, 1))[:3] for body in bodies]
        tips.append(np.mean(points, axis=0))
    return float(np.var(tips, axis=0).sum() ** 0.5)
