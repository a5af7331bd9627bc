"""Times the nodes between Nav2 and a base, through real rclpy.

    python benchmarks/velocity_latency.py ROS_PYTHON

It needs root, as it runs in a network namespace of its own. The times are wall time, from another
process's publishing to its hearing the result, so they include DDS both ways.
"""

import json
import os
import subprocess
import sys

import numpy as np

PEER = """
import json, sys, time
import rclpy
from geometry_msgs.msg import TwistStamped
from sensor_msgs.msg import Joy

rclpy.init()
node, heard = rclpy.create_node("peer"), [None, 0]
send = node.create_publisher(TwistStamped, "cmd_vel_nav", 1).publish
press = node.create_publisher(Joy, "deadman", 1).publish

def hear(speed):
    if speed != heard[0]:
        heard[:] = speed, time.monotonic()

if sys.argv[1] == "joy":
    node.create_subscription(Joy, "base", lambda m: hear(round(2 * m.axes[3], 3)), 10)
else:
    node.create_subscription(TwistStamped, "base", lambda m: hear(round(m.twist.linear.x, 3)), 10)

def time_until(expected, speed, axis=1.0):
    started, command = time.monotonic(), TwistStamped()
    command.twist.linear.x = speed or 0.0
    while heard[0] != expected:
        if axis is not None:
            press(Joy(axes=[0.0] * 4 + [axis]))
        if speed is not None:
            send(command)
        until = time.monotonic() + 0.05
        while time.monotonic() < until:
            rclpy.spin_once(node, timeout_sec=0.005)
    return heard[1] - started

def time_stop(*cause):
    time_until(0.5, 0.5)
    press(Joy(axes=[0.0] * 4 + [1.0]))
    send(moving)
    return time_until(0.0, *cause)

moving = TwistStamped()
moving.twist.linear.x = 0.5
time_until(0.5, 0.5)
print(json.dumps({
    "command": [time_until(n / 250, n / 250) for n in range(1, 201)],
    "dead-man let go": [time_stop(0.5, -1.0) for _ in range(20)],
    "stale command": [time_stop(None) for _ in range(10)],
    "joystick lost": [time_stop(0.5, None) for _ in range(10)],
}))
"""
CHAINS = {
    "joy": [["vel-to-joy", "--joy=deadman", "--output=base"]],
    "twist": [["twist-converter"], ["safety-controller", "--joy=deadman", "--output=base"]],
}


def main(python: str) -> None:
    """Print the median and the longest time of each event, for each chain of nodes."""
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    os.environ["FASTDDS_BUILTIN_TRANSPORTS"] = "UDPv4"  # Shared memory crosses namespaces.
    for kind, commands in CHAINS.items():
        program = [sys.executable, "-m", "spine_lab", "ros"]
        nodes = [
            subprocess.Popen([*program, *words, "--python", python], stderr=subprocess.DEVNULL)
            for words in commands
        ]
        try:
            times = json.loads(subprocess.check_output([python, "-c", PEER, kind], timeout=100))
        finally:
            for node in nodes:
                node.terminate()
                node.wait()
        print(" + ".join(words[0] for words in commands))
        for event, seconds in times.items():
            median, longest = 1000 * np.percentile(seconds, [50, 100])
            print(f"  {event:16} median {median:6.1f} ms, longest {longest:6.1f} ms")


if __name__ == "__main__":
    if sys.argv[2:] != ["--inside"]:
        os.execvp("unshare", ["unshare", "--net", sys.executable, *sys.argv[:2], "--inside"])
    main(sys.argv[1])
