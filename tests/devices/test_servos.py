"""What the debugger makes of servos' registers. Each fault is made over the wire, or in a file."""

import json
from contextlib import closing

import pytest

import spine_lab as sl
from spine_lab.debug.events import Performed
from spine_lab.devices.servos.calibration import traded_ranges
from spine_lab.drivers.calibration import MotorCalibration
from spine_lab.drivers.dynamixel import DynamixelBus
from spine_lab.drivers.feetech import FeetechBus

FOLLOWER_FILE = "calibration/robots/so_follower/follower.json"


def write(twin, arm, *writes):
    """Write (id, register, value) triples to an arm, as a user's own tool would."""
    family = DynamixelBus if twin.state.rig == "koch" else FeetechBus
    port = twin.state.parts[f"{arm}_adapter"].node
    with twin.stage() as stage, closing(family(stage.host, port, 1_000_000)) as bus:
        for servo, name, value in writes:
            register = getattr(bus.REGISTERS, name)
            bus.sync_write(register.address, {servo: register.encode(value)})


def change_file(twin, path, motor, **fields):
    file = twin.folder / "workspace" / path
    motors = json.loads(file.read_text())
    motors[motor] |= fields
    file.write_text(json.dumps(motors))


def repair(twin):
    """Return the first status in words, and the steps that closed the case."""
    (twin.folder / "known_good.json").unlink(missing_ok=True)
    case = sl.Case(twin)
    first = str(case.start())
    assert case.auto().closed
    assert twin.healthy
    return first, [" ".join(event.proposal.step_key) for event in case.history.all(Performed)]


@pytest.mark.parametrize("rig", ["so101_pair", "koch"])
@pytest.mark.parametrize(
    ("writes", "named"),
    [
        ([(4, "id", 9)], "a servo answers as id 9, and no answer comes from servo 4 (wrist_flex)"),
        (
            [(2, "id", 9), (3, "id", 2), (9, "id", 3)],
            "id 2 (shoulder_lift) is answered by the servo of elbow_flex",
        ),
        ([(6, "id", 5)], "the answers to id 5 collide"),
        ([(n, "id", 1) for n in range(2, 7)], "the answers to id 1 collide"),
        ([(6, "baud", 1)], "id 6 answers at"),
        ([(n, "baud", 1) for n in range(1, 7)], "id 1, 2, 3, 4, 5, 6 answers at"),
    ],
)
def test_a_servo_that_answers_otherwise_is_not_called_dead(make_twin, rig, writes, named):
    twin = make_twin(rig)
    write(twin, "follower", *writes)
    twin.do("power_cycle", "follower")
    words, steps = repair(twin)
    assert named in words
    assert steps == ["restore follower"]
    assert f"lerobot-setup-motors --robot.type={rig.removesuffix('_pair')}_follower" in words


@pytest.mark.parametrize("rig", ["so101_pair", "koch"])
@pytest.mark.parametrize(
    ("bits", "named", "step"),
    [
        (0x01, "an input voltage error is reported by servos 1", "change_supply"),
        (0x04, "overheating is reported", "power_cycle"),
        (0x20, "an overload is reported", "power_cycle"),
        (0x40, "reports error 0x40", "power_cycle"),
    ],
)
def test_error_bits_are_put_into_words(make_twin, rig, bits, named, step):
    twin = make_twin(rig)
    twin.update("follower", memory={"error": bits})
    words, steps = repair(twin)
    assert (named in words, steps) == (True, [f"{step} follower"])


def test_a_recalibration_of_five_ticks_is_named_with_both_values(make_twin):
    twin = make_twin("so101_pair")
    filed = json.loads((twin.folder / "workspace" / FOLLOWER_FILE).read_text())["elbow_flex"][
        "range_max"
    ]
    write(twin, "follower", (3, "max_position", filed + 5))
    words, steps = repair(twin)
    assert f"elbow_flex range_max is {filed} in the file and {filed + 5} in the servo" in words
    assert "answer `c`" in words
    assert steps == ["calibrate follower"]


def test_a_stack_that_does_not_mind_it_still_has_its_arm_found(make_twin):
    twin = make_twin("so101")
    sl.build_profile(twin)
    write(twin, "left_leader", *((servo, "max_position", 3300) for servo in range(1, 7)))
    assert [blocker.id for blocker in sl.check(twin).blockers] == ["calibration:left_leader"]


def test_arms_that_are_both_swapped_and_out_of_date_are_never_given_each_others_file(make_twin):
    twin = make_twin("so101_pair", "swapped_ports follower", "missing_calibration leader")
    held = twin.state.parts["follower"].eeprom
    before = (twin.folder / "workspace" / FOLLOWER_FILE).read_text()
    case = sl.Case(twin)
    assert case.start().next.kind == "edit"
    step = case.after_fix(apply=True).next
    assert step.step_key == ("calibrate", "leader")
    assert f"--teleop.port={twin.state.parts['leader_adapter'].node}" in step.text
    assert twin.state.parts["follower"].eeprom == held, "nothing has been written to it"
    assert case.auto().closed
    assert (twin.folder / "workspace" / FOLLOWER_FILE).read_text() == before


@pytest.mark.parametrize("units", ["percent", "degrees"])
def test_a_drive_mode_is_blamed_only_where_it_reverses_the_joint(make_twin, tmp_path, units):
    twin = make_twin("so101_pair")
    command = (twin.folder / "workspace/command.sh").read_text().strip()
    command = f"cd '{twin.folder}/workspace'\n{command}"
    if units == "percent":
        command += " --robot.use_degrees=false --teleop.use_degrees=false"
    change_file(twin, FOLLOWER_FILE, "shoulder_pan", drive_mode=1)
    status = sl.Case(sl.adopt_command(tmp_path / "mine", command, twin=twin)).start()
    if units == "degrees":
        assert status.ready
    else:
        assert "shoulder_pan turned the opposite way" in status.blockers[0].evidence
        assert status.next.step_key == ("calibrate", "follower")
        assert "reverses shoulder_pan" in status.next.text


def test_a_dynamixel_that_is_reversed_in_both_servo_and_file_is_caught(make_twin):
    twin = make_twin("koch")
    write(twin, "leader", (3, "drive_mode", 0))
    change_file(
        twin, "calibration/teleoperators/koch_leader/leader.json", "elbow_flex", drive_mode=0
    )
    assert not twin.healthy
    words, steps = repair(twin)
    assert ("reverses elbow_flex" in words, steps) == (True, ["calibrate leader"])


def test_a_torque_limit_of_zero_is_blamed_before_the_mechanics(make_twin):
    twin = make_twin("so101_pair")
    write(twin, "follower", (2, "torque_limit", 0))
    words, steps = repair(twin)
    assert "servo 2 (shoulder_lift) has a torque limit of 0" in words
    assert steps == ["restore follower"]


def test_a_dead_last_servo_looks_like_its_wire_and_is_still_reached(make_twin):
    twin = make_twin("so101_pair")
    twin.update("follower", mute="gripper")
    _, steps = repair(twin)
    assert steps == ["reseat follower_wire_6", "replace follower_wire_6", "service follower"]


@pytest.mark.parametrize("text", ["", "{", "[]", '{"gripper": {"id": 6}}'])
def test_a_file_that_cannot_be_read_is_named(make_twin, text):
    twin = make_twin("so101_pair")
    (twin.folder / "workspace" / FOLLOWER_FILE).write_text(text)
    words, steps = repair(twin)
    assert ("follower.json" in words, steps) == (True, ["calibrate follower"])


def test_a_joint_that_was_calibrated_as_a_full_turn_on_one_arm_only_is_named(make_twin):
    twin = make_twin("koch")
    write(twin, "follower", (4, "min_position", 0), (4, "max_position", 4095))
    file = "calibration/robots/koch_follower/follower.json"
    change_file(twin, file, "wrist_flex", range_min=0, range_max=4095)
    first, steps = repair(twin)
    assert ("wrist_flex was swept through 360°" in first, steps) == (True, ["calibrate follower"])


@pytest.mark.parametrize(
    ("swept", "traded"),
    [
        ({"wrist_flex": 320}, "wrist_flex (id 2) and wrist_roll (id 3)"),
        ({"wrist_flex": 112, "gripper": 188}, "wrist_flex (id 2) and gripper (id 4)"),
        ({"wrist_flex": 357}, ""),  # Over the encoder's seam.
        ({"wrist_flex": 112}, ""),  # Not swept to its stops.
        ({"elbow_flex": 188, "wrist_flex": 196}, ""),
    ],
)
def test_ranges_that_fit_each_others_joints_show_traded_ids(swept, traded):
    travels = {"elbow_flex": 194, "wrist_flex": 190, "wrist_roll": 360, "gripper": 110}
    filed = {
        name: MotorCalibration(
            id=n, drive_mode=0, homing_offset=0, range_min=0, range_max=round(deg / 360 * 4095)
        )
        for n, (name, deg) in enumerate((travels | swept).items(), 1)
    }
    assert traded_ranges(filed, travels).partition(" have")[0] == traded
