"""Listens to one CAN bus, and publishes its leader and its follower."""

from mini_ros.node import Node
from spine_lab.adapters import Host
from spine_lab.drivers.piper import BITRATE, PiperBus, Pose

RATE_HZ = 10


def connect(host: Host, name: str) -> PiperBus:
    """Open a link, after the three tests that the vendor's SDK makes."""
    link = next((link for link in host.links() if link.name == name), None)
    if link is None:
        print(f"CAN socket {name} does not exist.")
    elif not link.up:
        print(f"CAN port {name} is not UP.")
    elif link.bitrate != BITRATE:
        print(f"CAN port {name} bitrate is {link.bitrate} bps, expected {BITRATE} bps.")
    else:
        return PiperBus(host, name)
    raise ConnectionError(f"['{name}' Interface __init__ ERROR]")


def main() -> None:
    """Publish until stopped. Like the vendor's node, it repeats old values if an arm is silent."""
    node = Node()
    side = node.params["side"]
    bus = connect(node.host, node.params["can_port"])
    print(f"The {side} node is listening on {node.params['can_port']}")
    leader = follower = Pose((0.0,) * 6, 0.0)
    while True:
        heard = bus.listen(1 / RATE_HZ)
        leader, follower = heard.leader or leader, heard.follower or follower
        node.publish({f"/master/joint_{side}": (*leader,), f"/puppet/joint_{side}": (*follower,)})


if __name__ == "__main__":
    main()
