"""Works out where each follower's flange is, and publishes that."""

import sys

import yaml
from pinocchio import casadi

from mini_ros.node import WORKSPACE, Node

SIDES = ("left", "right")
RATE_HZ = 10
PATIENCE_S = 3.0


def main() -> None:
    """Wait for both arm nodes, then publish until stopped."""
    node = Node()
    rows = yaml.safe_load((WORKSPACE / node.params["ik_params"]).read_bytes())["joints"]
    deadline = node.host.now() + PATIENCE_S
    while missing := {f"/puppet/joint_{side}" for side in SIDES} - set(node.topics()):
        if node.host.now() > deadline:
            sys.exit(f"Nothing is published on {', '.join(sorted(missing))}")
    print("Teleoperation is running")
    while True:
        topics = node.topics()
        for side in SIDES:
            joints, _ = topics[f"/puppet/joint_{side}"]
            node.publish({f"/puppet/end_pose_{side}": casadi.forward_kinematics(rows, joints)})
        node.host.sleep(1 / RATE_HZ)


if __name__ == "__main__":
    main()
