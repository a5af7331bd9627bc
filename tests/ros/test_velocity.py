"""The nodes between Nav2 and a base: their logic alone, then through real rclpy."""

import math
import time
from contextlib import closing
from unittest.mock import Mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spine_lab.hardware.ros2 import velocity
from spine_lab.hardware.ros2.node import Node, Ros
from spine_lab.hardware.ros2.velocity import JOY, Deadman, Gate, Joystick, Twist


def twist(speed, turn=0.0):
    return {"linear": {"x": speed}, "angular": {"z": turn}}


def joy(axis=1.0, buttons=()):
    return {"header": {"frame_id": "joy"}, "axes": [0.0] * 4 + [axis], "buttons": list(buttons)}


STOP = twist(0.0)


@pytest.fixture
def gate():
    gate = Gate(Twist(stamped_out=False), 0.25, Deadman())
    gate.on_joy(joy(), 0)
    gate.on_twist({"twist": twist(1.0, 0.5)}, 0)
    assert gate.message(0) == twist(1.0, 0.5)
    return gate


@pytest.mark.parametrize(
    ("at", "happens"),
    [
        (0.3, lambda gate: None),
        (0.1, lambda gate: gate.on_joy(joy(0.0), 0.1)),
        (0.1, lambda gate: gate.on_joy(joy(math.nan), 0.1)),
        (0.1, lambda gate: gate.on_joy(joy() | {"axes": []}, 0.1)),
        (0.6, lambda gate: gate.on_twist(twist(1.0), 0.6)),
        (0.1, lambda gate: gate.on_twist(twist(math.nan), 0.1)),
        (0.1, lambda gate: gate.on_twist(twist(0.1, -math.inf), 0.1)),
        (9.0, lambda gate: None),
    ],
    ids=["stale", "let go", "NaN axis", "no axis", "joystick lost", "NaN", "infinite", "hung"],
)
def test_it_stops_the_robot_and_then_leaves_the_base_to_the_operator(gate, at, happens):
    happens(gate)
    assert [gate.message(at + later) for later in (0, 0.4, 1)] == [STOP, STOP, None]


@settings(max_examples=60)
@given(st.lists(st.tuples(st.floats(0, 0.4), st.booleans() | st.floats() | st.none()), max_size=20))
def test_nothing_moves_without_a_fresh_number_and_a_fresh_dead_man(steps):
    gate, now, held_at, command = Gate(Twist(False), 0.25, Deadman()), 0, None, (None, -1)
    for seconds, event in steps:
        now += seconds
        if isinstance(event, bool):
            gate.on_joy(joy(float(event)), now)
            held_at = now if event else None
        elif event is not None:
            gate.on_twist(twist(event), now)
            command = event, now
        if gate.message(now) not in (None, STOP):
            assert gate.message(now) == twist(command[0])
            assert math.isfinite(command[0])
            assert now - command[1] < 0.251
            assert now - held_at < 0.501


def test_a_joystick_is_clamped_and_is_not_its_own_dead_man():
    gate = Gate(Joystick(linear_axis=4, enable_button=9), 9, Deadman())
    gate.on_joy(joy(), 0)
    gate.on_twist(twist(5.0, -1.0), 0)
    own = gate.message(0)
    assert (own["axes"], own["buttons"][9]) == ([0, 0, -0.25, 0, 1, 0, 0, 0], 1)
    gate.on_joy(own, 1)
    assert not any((stop := gate.message(1))["axes"] + stop["buttons"])


def test_a_button_can_be_the_dead_man():
    held = [Deadman(button=1).is_held(joy(1.0, buttons)) for buttons in ([0, 1], [1, 0], [1])]
    assert held == [True, False, False]


def test_a_publisher_of_the_other_type_is_pointed_out(monkeypatch, caplog):
    monkeypatch.setattr(velocity, "CHECK_TYPES_EVERY_S", 0)
    node = Mock(resolve=lambda name: f"/{name}", **{"check.side_effect": [None, KeyboardInterrupt]})
    node.survey.return_value = Mock(published={"/in": "geometry_msgs/msg/Twist"})
    with pytest.raises(KeyboardInterrupt):
        velocity.relay(node, velocity.Topics("in", True, "out"), Gate(Twist()))
    assert "/in has geometry_msgs/msg/Twist, not" in caplog.text


@pytest.fixture
def peer(ros_python):
    """Return a node that plays Nav2, the operator and the base."""
    with closing(Node("peer", "/triton", Ros(ros_python))) as node:
        yield node


def check_stops(peer, eventually, process, command, joy_topic, output, moving):
    """`output` gives the speed and turn that the base last got, or None."""
    send = peer.advertise("cmd_vel_nav", Twist("twist" in command(0)).kind)
    press = peer.advertise(joy_topic, JOY)

    def settles_at(expected, speed=0.5, axis=1.0):
        def step():
            if speed is not None:
                send(command(speed))
            if axis is not None:
                press(joy(axis))
            time.sleep(0.03)
            return output() == pytest.approx(expected)

        eventually(step)

    for cause in ({"speed": None}, {"speed": math.nan}, {"axis": -1.0}, {"axis": None}):
        settles_at(moving)
        settles_at((0, 0), **cause)
    settles_at(moving)
    process.kill()
    settles_at((0, 0))


@pytest.mark.system
def test_a_husky_is_driven_through_the_converter_and_the_safety_controller(
    peer, ros_command, eventually
):
    ros_command("twist-converter", "--namespace=triton", "--stamped-in=false", "--scale-x=-2")
    controller = ros_command("safety-controller", "--namespace=triton")
    base = peer.subscribe("auto_mode/cmd_vel", Twist().kind)

    def output():
        if not (message := base.latest):
            return None
        assert abs(message["header"]["stamp"]["sec"] - time.time()) < 60
        return message["twist"]["linear"]["x"], message["twist"]["angular"]["z"]

    command = lambda speed: twist(speed, 0.4)  # noqa: E731
    check_stops(peer, eventually, controller, command, "joy_teleop/joy", output, (-1, 0.4))


@pytest.mark.system
def test_a_jackal_is_driven_on_the_topic_of_its_operators_joystick(peer, ros_command, eventually):
    process, sticks = ros_command("vel-to-joy", "--namespace=triton"), [None]

    def on_joy(message, at):
        if message["header"]["frame_id"] != "joy":
            sticks[0] = message["axes"][3], message["axes"][2]

    peer.watch("joy", JOY, on_joy)
    command = lambda speed: {"twist": twist(speed, 0.4)}  # noqa: E731
    check_stops(peer, eventually, process, command, "joy", lambda: sticks[0], (0.25, 0.1))
