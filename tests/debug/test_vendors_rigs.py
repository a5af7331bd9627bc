"""The PiPER and the X-Trainer, behaving as their makers' own sources say."""

import math
import shutil

import pytest

import spine_lab as sl
from spine_lab.adapters import SerialPort
from spine_lab.debug.verify.silent_leaders import answers_under_way
from spine_lab.drivers import dobot, piper
from spine_lab.drivers.dynamixel import DynamixelBus
from spine_lab.sim.host.twin_host import TwinHost
from spine_lab.sim.rig import rig_folder

INI = "dobot_settings.ini"


def leader_bus(stage):
    return DynamixelBus(stage.host, stage.world.state.parts["left_leader_adapter"].node, 2_000_000)


def test_a_piper_leader_is_silent_until_it_is_moved(make_twin):
    with make_twin("piper").stage() as stage:
        stage.host.sleep(0.1)
        bus, leader = piper.PiperBus(stage.host, "can_left"), stage.world.leaders["left"]
        assert bus.listen(2).heard == {"follower"}
        leader.glide([0.3, *leader.pose()[1:]], 0.5)
        assert bus.listen(1).leader.joints[0] == pytest.approx(0.3, abs=1e-3)


@pytest.mark.parametrize("sends_at_rest", [False, True])
def test_a_piper_passes_whichever_way_its_leaders_rest(make_twin, sends_at_rest):
    twin = make_twin("piper")
    for side in ("left", "right"):
        twin.update(f"{side}_leader", sends_at_rest=sends_at_rest)
    assert sl.check(twin).ready
    case = sl.Case(twin)
    assert (case.auto().closed, case.history.operator_actions) == (True, 0)


def test_only_a_silence_that_hides_motion_counts_as_lost():
    def polls(*angles):
        return [{} if angle is None else {"j1": angle} for angle in angles]

    assert all(answers_under_way(polls(0.3, 0.4, 0.42, None, None, None, 0.43, 0.5, 0.7)))
    assert answers_under_way(polls(0.1, 0.2, None, None, 0.5, 0.6)).count(False) == 2
    across_a_turn = polls(0.16, 0.19, 0.215, 0.23, None, None, None, 0.22, 0.195, 0.17, 0.14)
    assert all(answers_under_way(polls(0.2, 0.26, 0.29, 0.3, None, None, 0.3, 0.29, 0.26, 0.2)))
    assert answers_under_way(across_a_turn).count(False) == 3
    braking, setting_out = (-0.684, -0.794, -0.878, -0.9), (-0.897, -0.866, -0.794, -0.7)
    pause_polled_unevenly = polls(*braking, None, None, None, *setting_out)
    assert all(answers_under_way(pause_polled_unevenly))


def test_a_node_that_commands_a_piper_beside_its_leader_is_named(make_twin, rewrite):
    twin = make_twin("piper")
    (twin.folder / "known_good.json").unlink()
    sends = f"bus._bus.send(({piper.COMMAND[0]}, bytes({list(piper.PAIR.pack(0, 51_000))})))"
    rewrite(twin, "src/piper/arm_node.py", r"heard = bus", f"{sends}; heard = bus")
    assert not twin.healthy
    status = sl.Case(twin).start()
    assert "second source of commands" in status.suspects[0].text
    assert "mode:=0" in status.next.text


def test_a_leader_whose_count_folds_is_a_whole_turn_off_and_passes(tmp_path):
    folder = shutil.copytree(rig_folder("xtrainer"), tmp_path / "mine")
    for file in ("rig.yaml", "profile/interfaces.yaml"):  # At rest it is then at tick 4,100.
        text = (folder / file).read_text()
        (folder / file).write_text(text.replace("{id: 4, zero: 1024", "{id: 4, zero: 3076"))
    ini = folder / "workspace" / INI
    ini.write_text(
        ini.read_text().replace(
            "4.7124, 3.1416, 1.5708,", f"4.7124, 3.1416, {3076 * math.pi / 2048:.4f},", 1
        )
    )
    twin = sl.Twin(folder, folder=tmp_path / "rig")
    with twin.stage() as stage:
        assert leader_bus(stage).positions([4]) == {4: 4}
    assert sl.Case(twin).start().ready


def test_a_leader_that_a_failed_start_has_left_locked_is_freed(make_twin):
    twin = make_twin("xtrainer", "wrong_version_check client")
    case = sl.Case(twin)
    case.start()
    with twin.stage() as stage:
        assert stage.world.leaders["left"].is_locked
    with pytest.raises(sl.InputError, match="torque is on"):
        twin.move("left_leader", "middle")
    assert case.auto().closed


def test_a_dead_dynamixel_hides_those_after_it_from_a_sync_read_and_is_still_named(make_twin):
    twin = make_twin()
    twin.update("left_leader", mute="j1")
    with twin.stage() as stage:
        assert leader_bus(stage).positions([1, 2, 4]) == {}
    assert "no answer comes from servo 1 (j1); the others" in str(sl.check(twin))


def test_the_second_motor_of_a_joint_must_answer_too(make_twin):
    twin = make_twin()
    twin.update("left_leader", mute="second_j2_motor")
    assert sl.check(twin).suspects[0].id == "dead_servo:left_leader"


def test_a_controller_that_says_that_it_is_not_in_tcp_mode_is_believed(make_twin):
    twin = make_twin("xtrainer", "wrong_mode left_follower")
    twin.update("left_follower", names_its_mode=True)
    status = sl.check(twin)
    assert (status.suspects[0].id, dobot.NOT_IN_TCP_MODE in str(status)) == (
        "wrong_mode:left_follower",
        True,
    )


def test_two_controllers_with_one_address_are_set_apart(make_twin):
    twin = make_twin()
    twin.update("right_follower", address="192.168.5.1")
    case = sl.Case(twin)
    assert case.auto().fixes == [("wrong_address:right_follower", "configure right_follower")]
    assert case.history.operator_actions <= 4


def test_two_cameras_with_one_serial_are_named(make_twin):
    twin = make_twin()
    twin.update("right_wrist_camera", serial=twin.state.parts["top_camera"].serial)
    assert sl.check(twin).suspects[0].id == "twin_serial:right_wrist_camera"


def test_a_new_calibration_is_read_afresh_and_held_against_the_start_pose(make_twin, rewrite):
    twin = make_twin("xtrainer", "slipped_encoder left_leader")
    (twin.folder / "known_good.json").unlink()
    case = sl.Case(twin)
    assert case.start().next.verb == "calibrate"
    rewrite(twin, INI, r"1.5708, 3.1416, 4.7124, 1.5708", "1.5708, 2.9916, 4.7124, 1.5708")
    assert case.proceed().ready
    assert twin.healthy


@pytest.mark.parametrize("may_open", [False, True])
def test_a_port_that_may_not_be_the_rigs_is_opened_only_with_leave(
    make_twin, monkeypatch, may_open
):
    listed, opens, opened = TwinHost.serial_ports, TwinHost.open_serial, []
    gps = SerialPort("/dev/ttyACM7", "3-1", "1546:01a8", "u-blox GNSS receiver")
    monkeypatch.setattr(TwinHost, "serial_ports", lambda host: [*listed(host), gps])
    monkeypatch.setattr(
        TwinHost,
        "open_serial",
        lambda host, path, baud: opened.append(path) or opens(host, path, baud),
    )
    twin = make_twin("xtrainer", "unplugged left_leader_cable")
    status = sl.Case(twin).start() if may_open else sl.check(twin)
    assert opened.count(gps.path) == may_open
    assert may_open or "/dev/ttyACM7 may not be the rig's" in str(status)
