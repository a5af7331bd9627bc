"""A served twin, driven by the vendors' own clients, unmodified."""

import select
import socket
import sys
from contextlib import closing
from types import SimpleNamespace

import can
import dynamixel_sdk
import pytest
import scservo_sdk
import serial
from piper_sdk import C_PiperInterface_V2

import spine_lab as sl
from spine_lab.sim.session import TwinSession

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")


def sdk_port(sdk, path, baud):
    port = sdk.PortHandler(path)
    assert port.setBaudRate(baud)
    return port


def test_the_piper_sdk_enables_moves_and_reads_an_arm(make_twin, serve, eventually):
    twin = make_twin("piper", "unplugged left_leader_wire", "unpowered left_follower")
    path = serve(twin)["can_left"]
    twin.do("power_on", "left_follower")
    arm = C_PiperInterface_V2(path, judge_flag=False, can_auto_init=False)
    arm.CreateCanBus(path, bustype="slcan", expected_bitrate=1_000_000, judge_flag=False)
    arm.ConnectPort()
    try:
        eventually(lambda: arm.GetPiperFirmwareVersion() == "S-V1.8-2")
        assert not any(arm.GetArmEnableStatus())
        eventually(arm.EnablePiper)
        arm.MotionCtrl_2(1, 1, 100, 0)
        arm.JointCtrl(20_000, 60_000, -40_000, 0, 30_000, 0)
        arm.GripperCtrl(30_000, 1000, 1, 0)

        def has_arrived():
            joints = arm.GetArmJointMsgs().joint_state
            now = joints.joint_1, joints.joint_2, joints.joint_3, joints.joint_5
            return now == pytest.approx((20_000, 60_000, -40_000, 30_000), abs=500)

        eventually(has_arrived)
        eventually(lambda: abs(arm.GetArmGripperMsgs().gripper_state.grippers_angle - 30_000) < 300)
        assert arm.GetArmStatus().arm_status.ctrl_mode == 1
        assert (
            arm.GetAllMotorAngleLimitMaxSpd().all_motor_angle_limit_max_spd.motor[6].max_angle_limit
            == 1200
        )
        arm.EmergencyStop(1)
        eventually(lambda: arm.GetArmStatus().arm_status.arm_status == 1)
    finally:
        arm.DisconnectPort()


def test_the_dynamixel_sdk_pings_reads_and_writes(make_twin, serve, eventually):
    twin = make_twin()
    port = sdk_port(dynamixel_sdk, serve(twin)["left_leader"], 2_000_000)
    protocol = dynamixel_sdk.PacketHandler(2.0)
    eventually(lambda: protocol.ping(port, 1) == (1200, 0, 0))
    eventually(lambda: protocol.read4ByteTxRx(port, 2, 132)[0] == pytest.approx(2048, abs=1))
    eventually(lambda: protocol.write2ByteTxRx(port, 4, 84, 640) == (0, 0))
    eventually(lambda: protocol.read2ByteTxRx(port, 4, 84) == (640, 0, 0))
    twin.inject("unplugged", "left_leader_wire")
    eventually(lambda: protocol.ping(port, 1)[1] == dynamixel_sdk.COMM_RX_TIMEOUT)
    assert not twin.healthy
    twin.do("plug", "left_leader_wire")
    eventually(lambda: protocol.ping(port, 1)[1] == 0)
    port.closePort()


def test_the_feetech_sdk_pings_reads_and_writes(make_twin, serve, eventually):
    port = sdk_port(scservo_sdk, serve(make_twin())["left_gripper"], 1_000_000)
    protocol = scservo_sdk.PacketHandler(0)
    eventually(lambda: protocol.ping(port, 21) == (777, 0, 0))
    eventually(lambda: protocol.write2ByteTxRx(port, 21, 42, 2500) == (0, 0))
    eventually(lambda: protocol.read2ByteTxRx(port, 21, 56)[0] == pytest.approx(2500, abs=3))
    port.closePort()


def test_our_can_stream_runs_on_python_can(make_twin, serve, eventually):
    from spine_lab.hardware.streams import PythonCanBus

    path = serve(make_twin("piper"))["can_right"]
    heard = []
    with closing(
        PythonCanBus(can.Bus(path, "slcan", bitrate=1_000_000, sleep_after_open=0))
    ) as bus:
        bus.send((0x4AF, bytes(8)))
        eventually(
            lambda: heard.extend(bus.receive(0.1)) or {0x155, 0x2A5, 0x4AF} <= set(dict(heard))
        )


def test_a_controller_is_on_loopback_and_feels_a_fault_at_once(make_twin, serve):
    twin = make_twin()
    address, port = serve(twin)["left_follower_dashboard"].split(":")
    assert address == "127.0.0.1"
    with socket.create_connection((address, int(port)), 10) as dashboard:
        dashboard.sendall(b"RobotMode()")
        assert dashboard.recv(99) == b"0,{4},RobotMode();"
        twin.inject("latched", "estop")
        dashboard.sendall(b"RobotMode()")
        assert dashboard.recv(99) == b"0,{9},RobotMode();"
    with pytest.raises(sl.InputError, match="being served"):
        twin.serve(print)
    with pytest.raises(sl.InputError, match="choose from"):
        twin.do("kick", "estop")


def test_a_reply_that_was_held_up_is_warned_of_and_a_pause_with_no_request_is_not(
    make_twin, monkeypatch, caplog
):
    from spine_lab.sim.served import terminals

    clock = SimpleNamespace(monotonic=lambda: now)
    monkeypatch.setattr(terminals, "time", clock)
    ping, now = bytes.fromhex("ffff010201fb"), 0.0
    with TwinSession(make_twin("so101_pair").folder) as stage:
        terminal = terminals.SerialTerminal(stage.world, next(iter(stage.world.serial_lines)))
        with closing(terminal), serial.Serial(terminal.path, 1_000_000, timeout=5) as program:
            for pause_s, is_asked in [(5, False), (0.01, True), (0.08, True), (0.06, True)]:
                now += pause_s
                if is_asked:
                    program.write(ping)
                    assert select.select([terminal], [], [], 5)[0]
                terminal.pump()
                if is_asked:
                    assert program.read(6) == bytes.fromhex("ffff010200fc")
    (warning,) = caplog.messages
    assert f"up to 80 ms late on {terminal.path}" in warning
