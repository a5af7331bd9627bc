"""Has MOCHA's own code load the files that `spine-lab ros mocha` writes.

    unshare -n sh -c 'ip link set lo up && python benchmarks/mocha_files.py PYTHON MOCHA'

PYTHON has rclpy, lz4 and pyzmq. MOCHA is a checkout of KumarRobotics/MOCHA, on ros2_dev. Run it in
a network namespace, as above: its servers listen on every interface, and its nodes join a domain.

For each computer, MOCHA's translator and publisher nodes start on the files, and their topics are
held against those of our two ends of the link. Then each pair of computers exchanges a message on
MOCHA's sockets. MOCHA's own interfaces need a build, so mocks stand in for them, and its database
and its synchronisation do not run.
"""

import json
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

from spine_lab.adapters.team_file import load_team
from spine_lab.assembly.ros.mocha import write_mocha_files
from spine_lab.engine.data import shipped
from spine_lab.hardware.ros2.links import MOCHA_BASE, behind_bridge

LOAD = """
import json, os, sys
from unittest.mock import MagicMock

import rclpy, yaml
from rclpy.node import Node

checkout, folder = sys.argv[1:]
sys.path.insert(0, f"{checkout}/mocha_core")
import mocha_core

mocha_core.msg = sys.modules["mocha_core.msg"] = MagicMock()
mocha_core.srv = sys.modules["mocha_core.srv"] = MagicMock()
subscribe = Node.create_subscription
Node.create_client = MagicMock()
Node.create_subscription = lambda node, kind, *rest, **options: (
    None if isinstance(kind, MagicMock) else subscribe(node, kind, *rest, **options)
)
from mocha_core import database_utils, topic_publisher, translator, zmq_comm_node

rclpy.init()
paths = f"{folder}/robot_configs.yaml", f"{folder}/topic_configs.yaml"
robots, topics = (yaml.full_load(open(path)) for path in paths)
found = {"takes": {}, "gives": {}, "answers": []}
for name in robots:
    node = translator.TranslatorNode(name, *paths)
    found["takes"][name] = [each.topic_name for each in node.subscriptions]
    node = topic_publisher.TopicPublisherNode(name, *paths)
    found["gives"][name] = [each.topic_name for each in node.publishers]
    for topic in topics[robots[name]["node-type"]]:
        database_utils.get_priority_number(topic["msg_priority"])
node.create_publisher = MagicMock()
links = [
    zmq_comm_node.Comm_node(
        name,
        peer,
        robots,
        lambda reply, asked=f"{peer}>{name}": found["answers"].append(reply == asked.encode()),
        lambda request, answer=f"{name}>{peer}": answer.encode(),
        5.0,
        node,
    )
    for name in robots
    for peer in robots[name]["clients"]
]
for link in links:
    link.connect_send_message(b"hello")
print(json.dumps(found), flush=True)
os._exit(0)
"""


def main(python: str, mocha: str) -> int:
    """Print the results, and return the number of failures."""
    if [name for _, name in socket.if_nameindex() if name.startswith(("e", "w"))]:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        team_file, script = Path(folder, "team.yaml"), Path(folder, "load.py")
        text = shipped("hardware", "team", "team.yaml").read_text("utf-8")
        team_file.write_text(text.replace("192.0.2.", "127.0.0."))
        script.write_text(LOAD)
        write_mocha_files(team_file, folder)
        output = subprocess.check_output([python, script, mocha, folder], text=True, timeout=100)
        robots = load_team(team_file).robots.values()
    found, carried = json.loads(output.splitlines()[-1]), []
    for robot in robots:
        own, name = behind_bridge(robot, use_mocha=True), robot.namespace[1:]
        ways = [(MOCHA_BASE, robot.behavior_request_pub, name, own.behavior_request_pub)]
        for key in ("behavior_result_sub", "behavior_request_ack_sub", "local_costmap_topic"):
            ways.append((name, getattr(own, key), MOCHA_BASE, getattr(robot, key)))
        for sender, sent, receiver, heard in ways:
            is_taken = sent in found["takes"][sender] and heard == f"/{sender}{sent}"
            carried.append(is_taken and heard in found["gives"][receiver])
            print(f"{sender} {sent} > {receiver} {heard}: {'carried' if carried[-1] else 'LOST'}")
    answers = found["answers"]
    print(f"{sum(carried)} of {len(carried)} topics are carried under the right names")
    print(f"{sum(answers)} of {len(answers)} links between computers reached the right peer")
    return [*carried, *answers].count(False)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    sys.exit(bool(main(*sys.argv[1:])))
