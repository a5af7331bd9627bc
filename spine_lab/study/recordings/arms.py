"""Matches the joints of a recording to the arms of a twin."""

from spine_lab.engine.errors import InputError, choose
from spine_lab.sim.rig import RigModel
from spine_lab.study.recordings.names import words
from spine_lab.study.recordings.trace import Track


def arms_in(track: Track, rig: RigModel) -> dict[str, tuple[str, tuple[str, ...]]]:
    """Return, by side, the twin's arm and the track's joints that go with it."""
    mounts = list(rig.scene.arms)
    if track.side and (track.side in mounts or len(mounts) > 1):
        groups = {choose(track.side, mounts, "side"): track.arm_joints}
    else:
        groups = {}
        for joint in track.arm_joints:
            groups.setdefault(side_of(joint) or mounts[0], []).append(joint)
    arms = {}
    for side, joints in groups.items():
        mount = side if side in mounts else mounts[0]
        arms[side] = mount, _in_order(joints, rig, mount)
    return arms


def side_of(joint: str) -> str | None:
    """Return the side that a joint's name has in it, if any."""
    return next((side for side in ("left", "right") if side in words(joint)), None)


def _in_order(joints: list[str], rig: RigModel, mount: str) -> tuple[str, ...]:
    """Order joints by the twin's names for them, or else by their numbers, or leave them."""
    count = len(rig.scene.arms[mount].rest)
    found = [[j for j in joints if _is_called(j, name)] for name in _joint_names(rig, mount)]
    if len(found) == count and all(len(matches) == 1 for matches in found):
        return tuple(match for (match,) in found)
    if len(joints) != count:
        raise InputError(
            f"the twin's {mount} arm has {count} joints, and the recording has {len(joints)}: "
            f"{', '.join(joints)[:200]}. Is it of another rig?"
        )
    numbers = [[int(word) for word in words(joint) if word.isdigit()] for joint in joints]
    is_numbered = all(numbers) and len(set(map(tuple, numbers))) == count
    return (
        tuple(j for _, j in sorted(zip(numbers, joints, strict=True)))
        if is_numbered
        else (*joints,)
    )


def _joint_names(rig: RigModel, mount: str) -> list[str]:
    """Return what the twin's calibration calls the joints of a follower, or else its model."""
    parts = [part for part in rig.parts.values() if (part.side, part.role) == (mount, "follower")]
    servos = [servo for part in parts for servo in getattr(part, "servos", {}).values()]
    names = rig.scene.arms[mount].load().names
    return [servo.motor for servo in servos if servo.motor][: len(names)] or names


def _is_called(joint: str, name: str) -> bool:
    return f" {' '.join(words(name))} " in f" {' '.join(words(joint))} "
