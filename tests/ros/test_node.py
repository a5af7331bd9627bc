"""A node and its bridge, through real rclpy."""

import signal
from contextlib import closing

import psutil
import pytest

from spine_lab.engine.errors import HostError
from spine_lab.hardware.ros2.node import STRING, Node, Ros

pytestmark = pytest.mark.system


def test_a_bridge_that_is_terminated_still_sends_its_stop(ros_python, eventually):
    """systemd ends a service by signalling each of its processes."""
    with closing(Node("base", "/", Ros(ros_python))) as base:
        commands, others = base.subscribe("command", STRING), psutil.Process().children()
        with closing(Node("relay", "/", Ros(ros_python))) as relay:
            (bridge,) = set(psutil.Process().children()) - set(others)
            publish = relay.advertise("command", STRING)
            relay.on_exit("command", {"data": "stop"})
            eventually(lambda: publish({"data": "go"}) or commands.latest)
            bridge.send_signal(signal.SIGTERM)
            eventually(lambda: commands.latest == {"data": "stop"}, 10)
            with pytest.raises(HostError, match="has ended"):
                eventually(relay.check)


def test_a_handler_that_fails_does_not_make_the_node_deaf(ros_python, eventually, caplog):
    with closing(Node("node", "/", Ros(ros_python))) as node:
        node.watch("news", STRING, lambda message, at: 1 / 0)
        news, publish = node.subscribe("news", STRING), node.advertise("news", STRING)
        for text in ("first", "second", "third"):
            message = {"data": text}
            eventually(lambda message=message: publish(message) or news.latest == message, 10)
        assert node.resolve("news") == "/news"
    assert "ZeroDivisionError" in caplog.text
