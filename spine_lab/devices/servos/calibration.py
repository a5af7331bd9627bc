"""Judges an arm's calibration: its file against its servos, and its ranges against its joints."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations
from pathlib import Path

from spine_lab.devices.context import DeviceContext
from spine_lab.devices.device import GRIPPER
from spine_lab.devices.findings import Finding, finding
from spine_lab.devices.servos.chain import (
    ChainSettings,
    Readout,
    fingerprint,
    held_calibration,
    is_full_turn,
)
from spine_lab.drivers.calibration import Calibration, MotorCalibration, load_calibration
from spine_lab.drivers.servo_bus import TICKS_PER_TURN
from spine_lab.engine.errors import InputError

LEAST_SWEPT, MOST_SWEPT = 0.7, 1.5
"""The shares of a joint's travel between which a recorded range is taken to be whole."""
SAME_JOINT = 1.3
"""The share of a joint's travel above which a range may be another joint's."""
SEAM_DEG, FULL_TURN_DEG = 350.0, 359.0
"""A sweep over the encoder's seam records nearly the whole turn."""


def judge_calibration(context: DeviceContext, part: str, readout: Readout) -> Iterator[Finding]:
    """Judge a chain all of whose servos have answered."""
    chain = context.device(part, ChainSettings)
    result = finding("calibration", part, "calibration")
    advice = context.instruction(part, "calibrate")
    if (path := chain.calibration_path(context, part)) is None:
        yield from _judge_stamps(result, chain, readout)
        return
    held = {
        name: held_calibration(chain.BUS.REGISTERS, readout.tables[s.id])
        for name, s in chain.servos.items()
    }
    if not path.is_file() and (other := _file_that_matches(path.parent, held)):
        context.saw(part, {"calibration": str(other)})
        if context.configured(part, "calibration"):
            yield result.blocked("the settings name another calibration file")
            return
    try:
        filed = load_calibration(path)
    except InputError as error:
        yield result.failed(f"its calibration cannot be read: {error}", advice=advice)
        return
    differences = list(_differences(chain, filed, held))
    traded = traded_ranges(filed, _travels(context, part))
    if differences:  # If ids that were calibrated while traded are right now, the file is not.
        traded = "" if traded else _traded_ids(filed, held)
    if traded:
        advice = context.instruction(part, "restore")
        yield finding("ids", part, "numbered").failed(traded, advice=advice)
    elif differences:
        more = f"; and {len(differences) - 3} more" if len(differences) > 3 else ""
        evidence = f"{path.name} differs from the servos: {'; '.join(differences[:3])}{more}"
        yield result.failed(evidence, advice=advice)
    elif wrong := list(_wrong_ranges(context, part, filed)):
        yield result.failed("; ".join(wrong), advice=advice)
    elif flipped := [n for n, s in chain.servos.items() if filed[n].drive_mode != s.drive_mode]:
        evidence = f"{path.name} reverses {', '.join(flipped)}, by its drive_mode"
        if chain.BUS.REGISTERS.drive_mode:  # The servo's own readings are reversed with it.
            yield result.failed(evidence, advice=advice)
        else:  # Only some software heeds the file's flag. Motion will show whether this does.
            yield result.passed(evidence, narrowly=True, advice=f"Now {evidence}. {advice}".strip())
    else:
        yield result.passed(f"the servos hold what {path.name} has, and each range is whole")


def _judge_stamps(result: Finding, chain: ChainSettings, readout: Readout) -> Iterator[Finding]:
    changed = [
        name
        for name, servo in chain.servos.items()
        if servo.stamp not in (None, chain.held_stamp(readout.tables[servo.id]))
    ]
    if changed:
        evidence = f"{', '.join(changed)} has been calibrated again since the profile was made"
        yield result.passed(evidence, narrowly=True, advice="Then build the profile again.")


def _file_that_matches(folder: Path, held: Calibration) -> Path | None:
    """Return a calibration file that has just what some servos hold."""
    wanted = {name: fingerprint(motor) for name, motor in held.items()}
    for path in sorted(folder.glob("*.json")):
        with suppress(InputError):
            if {name: fingerprint(m) for name, m in load_calibration(path).items()} == wanted:
                return path
    return None


def _traded_ids(filed: Calibration, held: Calibration) -> str:
    """A calibration stays in its servo, so it shows which servo answers under which id."""
    owners = {fingerprint(motor): name for name, motor in filed.items()}
    traded = [
        f"id {motor.id} ({name}) is answered by the servo of {owners[fingerprint(motor)]}"
        for name, motor in held.items()
        if owners.get(fingerprint(motor), name) != name
    ]
    is_permutation = sorted(map(fingerprint, held.values())) == sorted(owners)
    return "; ".join(traded) if is_permutation else ""


def traded_ranges(filed: Calibration, travels: dict[str, float]) -> str:
    """Find two joints each of whose ranges fits only the other, as when their ids are traded.

    A joint that turns all the way round is not swept, so its range says nothing. Nor does one
    that has run over the encoder's seam.
    """

    def fits(name: str, joint: str) -> bool:
        if travels[name] >= FULL_TURN_DEG:
            return name == joint or is_full_turn(filed[name])
        swept = _degrees(filed[name])
        return swept < SEAM_DEG and LEAST_SWEPT < swept / travels[joint] < SAME_JOINT

    names = [name for name in travels if name in filed]
    pairs = sorted(
        combinations(names, 2), key=lambda pair: abs(filed[pair[0]].id - filed[pair[1]].id)
    )
    for pair in pairs:
        swept = [name for name in pair if travels[name] < FULL_TURN_DEG]
        if swept and fits(*pair) and fits(*pair[::-1]) and not any(fits(n, n) for n in swept):
            one, other = swept[0], pair[pair[0] == swept[0]]
            return (
                f"{one} (id {filed[one].id}) and {other} (id {filed[other].id}) have each other's "
                f"ids: id {filed[one].id} was swept through {_degrees(filed[one]):.0f}°, which "
                f"fits {other}, while {one} turns about {travels[one]:.0f}°"
            )
    return ""


def _travels(context: DeviceContext, part: str) -> dict[str, float]:
    """Return how far each joint turns, in degrees: by the profile, or else on the other arm."""
    travels = {name: _degrees(motor) for name, motor in _of_the_other_arm(context, part).items()}
    servos = context.device(part, ChainSettings).servos
    travels |= {name: servo.travel_deg for name, servo in servos.items() if servo.travel_deg}
    return {name: travel for name, travel in travels.items() if travel > 0}


def _of_the_other_arm(context: DeviceContext, part: str) -> Calibration:
    found: Calibration = {}
    for partner in context.profile.partners(part):
        if isinstance(other := context.profile.devices[partner], ChainSettings):
            found |= other.read_calibration(context, partner)
    return found


def _differences(chain: ChainSettings, filed: Calibration, held: Calibration) -> Iterator[str]:
    fields = ["id", "homing_offset", "range_min", "range_max"]
    if chain.BUS.REGISTERS.drive_mode:
        fields.append("drive_mode")
    for name, motor in held.items():
        if name not in filed:
            yield f"it has no {name}"
            continue
        for field in fields:
            in_file, in_servo = getattr(filed[name], field), getattr(motor, field)
            if in_file != in_servo:
                yield f"{name} {field} is {in_file} in the file and {in_servo} in the servo"


def _wrong_ranges(context: DeviceContext, part: str, filed: Calibration) -> Iterator[str]:
    """Compare each range with the joint's travel or, where that is not known, the other arm's."""
    partners = _of_the_other_arm(context, part)
    for name, servo in context.device(part, ChainSettings).servos.items():
        swept, theirs = _degrees(filed[name]), partners.get(name)
        said = f"{name} was swept through {swept:.0f}°"
        if servo.travel_deg:
            if swept < LEAST_SWEPT * servo.travel_deg:
                yield f"{said} of about {servo.travel_deg:.0f}°, which shifts its zero"
            elif swept > MOST_SWEPT * servo.travel_deg and name != GRIPPER:
                yield f"{said}, more than it can turn: it was not at mid-range to begin with"
        elif swept <= 0:
            yield said
        elif theirs and name != GRIPPER and not is_full_turn(theirs):
            their_swept = _degrees(theirs)
            is_unswept = is_full_turn(filed[name]) and swept > MOST_SWEPT * their_swept
            if swept < LEAST_SWEPT * their_swept or is_unswept:
                yield f"{said}, but through {their_swept:.0f}° on the other arm"


def _degrees(motor: MotorCalibration) -> float:
    return motor.span * 360 / TICKS_PER_TURN
