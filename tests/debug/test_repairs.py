"""What the debugger does about faults that no scenario contains."""

import pytest

import spine_lab as sl
from spine_lab.debug.events import Performed, Rebound
from spine_lab.profile import load_bindings
from spine_lab.sim.operator import SimulatedOperator

INI, LAUNCHER = "dobot_settings.ini", "experiments/launch_nodes.py"


def text_of(twin, path):
    return (twin.folder / "workspace" / path).read_bytes().decode()


def steps(case):
    return [f"{e.proposal.verb} {e.proposal.target}" for e in case.history.all(Performed)]


@pytest.mark.parametrize(
    ("pattern", "wrong"),
    [
        (r"baud_rate = \d+", "baud_rate = 57600"),
        (r"^port = \S+", "port = /dev/ttyUSB9"),
        (r"^id = 22", "id = 21"),
        (r"joint_ids = 1, 2", "joint_ids = 2, 1"),
        (r"append_id = 3", "append_id = 9"),
        (r"joint_offsets = 4\.7124", "joint_offsets = 4.8124"),
        (r"pos = 2048, 3055", "pos = 2048, 2800"),
    ],
)
def test_a_hand_edit_is_repaired_and_the_users_own_survive(make_twin, rewrite, pattern, wrong):
    twin = make_twin()
    rewrite(twin, INI, r"(?s)\A(.*)", r"# Lab 4\n\1\n[TASK_NAME]\ntask_name = fold\n")
    rewrite(twin, INI, r"(baud_rate = \d+)\nusing_sensor = 0", r"\1  ; fast\nusing_sensor = 1")
    mine = rewrite(twin, INI, r"(?s).+", lambda all: "\ufeff" + all[0].replace("\n", "\r\n"))
    rewrite(twin, INI, pattern, wrong)
    case = sl.Case(twin)
    assert case.auto().closed
    assert text_of(twin, INI) == mine
    assert (len(case.history.standing_edits()), steps(case)) == (1, [])


def test_an_innocent_change_that_looks_guiltier_is_put_back(make_twin, rewrite):
    twin = make_twin()
    mine = rewrite(twin, LAUNCHER, "Connecting to the", "Feetech: Failed torque mode? Trying the")
    rewrite(twin, "xtrainer/follower.py", r"1_000_000", "9600")
    rewrite(twin, "xtrainer/follower.py", r"pose\[6\]", "1.0")
    case = sl.Case(twin)
    assert case.auto().closed
    assert LAUNCHER in {edit.file for edit in case.history.tried_edits()}
    assert text_of(twin, LAUNCHER) == mine
    assert len(case.history.standing_edits()) == 2


def test_it_says_what_it_ruled_out_and_leaves_the_files_as_it_found_them(make_twin, rewrite):
    twin = make_twin()
    mine = rewrite(twin, LAUNCHER, "Connecting to", "Calling")
    (twin.folder / "workspace/experiments/configparser.py").write_text(
        "raise SystemExit('not the library')"
    )
    status = sl.Case(twin).auto()
    assert (status.closed, status.next) == (False, None)
    assert "Every check passed on: network switch" in status.ruled_out[0]
    assert "Taking back 1 change(s) to the software did not help." in status.ruled_out
    assert text_of(twin, LAUNCHER) == mine


def test_it_stops_when_the_part_that_it_needs_has_no_spare(make_twin):
    twin = make_twin()
    while twin.do("replace", "left_leader_adapter").done:
        pass
    twin.inject("broken", "left_leader_adapter")
    case = sl.Case(twin)
    status = case.auto()
    assert not status.closed
    assert steps(case).count("replace left_leader_adapter") == 1
    assert max(map(steps(case).count, steps(case))) == 2
    assert any("no spare serial adapter" in line for line in status.ruled_out)


def test_a_new_cameras_serial_comes_from_live_evidence_and_is_journalled(make_twin):
    twin = make_twin()
    twin.do("replace", "top_camera")
    twin.do("replace", "left_wrist_camera")
    stored, new = load_bindings(twin.folder), twin.state.parts["top_camera"].serial
    assert not sl.check(twin).ready
    assert load_bindings(twin.folder) == stored
    case = sl.Case(twin)
    assert case.auto().closed
    assert f"top = {new}\n" in text_of(twin, INI)
    assert load_bindings(twin.folder)["top_camera"]["serial"] == new
    assert {e.part for e in case.history.all(Rebound)} == {"top_camera", "left_wrist_camera"}


def test_ports_that_trade_numbers_are_told_apart_by_who_answers(make_twin):
    twin = make_twin()
    cables = sorted(
        ("left_leader", "right_gripper"), key=lambda p: twin.state.parts[f"{p}_adapter"].node
    )
    for verb, order in (("unplug", cables), ("plug", cables[::-1])):
        for part in order:
            twin.do(verb, f"{part}_cable")
    assert not twin.healthy
    assert sl.Case(twin).auto().closed
    assert twin.healthy


def test_wrist_cameras_on_the_wrong_arms_are_found_by_what_they_see(make_twin):
    twin = make_twin("piper")
    twin.do("swap", "left_wrist_camera")
    case = sl.Case(twin)
    assert case.auto().closed
    assert steps(case) == ["swap left_wrist_camera"]
    assert twin.healthy


def test_symptoms_are_grouped_under_their_cause(make_twin):
    status = sl.Case(make_twin("xtrainer", "latched estop", "frozen top_camera")).start()
    assert {entry.cause.id: entry.findings for entry in status.ledger} == {
        "latched:estop": ["estop:left_follower", "estop:right_follower", "runs:robot_server"],
        "frozen:top_camera": ["frames:top_camera"],
    }


@pytest.mark.parametrize(
    ("mine", "guilty"),
    [
        ("import time\nNAP = time.sleep  # mine\n", "LIMIT = 1 / 0\n"),
        ("@staticmethod\ndef helper(\n    x,\n):\n    # notes\n    return x\n\n", "import scipy\n"),
    ],
)
@pytest.mark.parametrize("order", [1, -1])
def test_code_of_the_users_own_survives_next_to_a_guilty_line(
    make_twin, rewrite, mine, guilty, order
):
    twin = make_twin("rover")
    both = rewrite(twin, "drive.py", "^(?=SPEED,)", "".join([mine, guilty][::order]))
    assert sl.Case(twin).auto().closed
    assert text_of(twin, "drive.py") == both.replace(guilty, "")


def test_a_server_port_that_cannot_be_is_not_passed_on(make_twin, rewrite):
    twin = make_twin()
    before = text_of(twin, LAUNCHER), text_of(twin, "experiments/run_control.py")
    rewrite(twin, LAUNCHER, "6001", "600100")
    assert sl.Case(twin).auto().closed
    assert (text_of(twin, LAUNCHER), text_of(twin, "experiments/run_control.py")) == before


def test_a_file_in_utf16_is_named_as_the_cause(make_twin):
    twin = make_twin()
    settings = twin.folder / "workspace" / INI
    settings.write_bytes(settings.read_text().encode("utf-16"))
    assert any("save it as UTF-8" in b.evidence for b in sl.Case(twin).auto().blockers)


@pytest.mark.parametrize(
    ("second", "step"),
    [
        ("unplugged left_wrist_camera_cable", "reseat left_wrist_camera_cable"),
        ("covered_lens right_wrist_camera", "service right_wrist_camera"),
    ],
)
def test_of_two_swapped_cameras_the_one_that_fails_is_worked_on(make_twin, second, step):
    twin = make_twin("xtrainer", "swapped_cameras left_wrist_camera", second)
    case = sl.Case(twin)
    assert " ".join(case.start().next.step_key) == step
    assert (case.auto().closed, case.history.operator_actions, twin.healthy) == (True, 2, True)


@pytest.mark.parametrize(
    ("socket", "agrees", "is_taken"),
    [(None, True, True), (None, False, False), ("9-9", True, False)],
)
def test_a_stranger_takes_a_cameras_place_only_in_its_socket_and_on_the_operators_word(
    make_twin, monkeypatch, socket, agrees, is_taken
):
    twin = make_twin("rover")
    twin.update("camera", serial="999", **({"usb_port": socket} if socket else {}))
    monkeypatch.setattr(SimulatedOperator, "confirm", lambda _, text: agrees or "999" not in text)
    sl.Case(twin).start()
    assert (load_bindings(twin.folder)["camera"]["serial"] == "999") == is_taken
