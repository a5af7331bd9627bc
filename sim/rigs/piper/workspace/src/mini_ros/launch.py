"""Starts the nodes of a launch file, and ends when a required one does."""

import re
import sys
from xml.etree import ElementTree

from mini_ros.node import WORKSPACE
from spine_lab.adapters import Command, this_host


def command_for(node: ElementTree.Element, args: dict[str, str]) -> Command:
    """Return the command that runs a node, with each $(arg name) filled in."""
    params = [f"_{param.get('name')}:={param.get('value')}" for param in node.iter("param")]
    filled = [re.sub(r"\$\(arg (\w+)\)", lambda name: args[name[1]], text) for text in params]
    return Command(("python", node.attrib["type"], *filled))


def main() -> None:
    """Launch the file named on the command line."""
    host = this_host()
    launch = ElementTree.fromstring((WORKSPACE / sys.argv[1]).read_bytes())
    args = {arg.attrib["name"]: arg.attrib["default"] for arg in launch.iter("arg")}
    running = {node: host.start(command_for(node, args)) for node in launch.iter("node")}
    while running:
        host.sleep(0.2)
        for node, process in list(running.items()):
            if (code := process.poll()) is not None:
                print(f"[{node.get('name')}] process has died [exit code {code}]")
                del running[node]
                if node.get("required") == "true":
                    for other in running.values():
                        other.stop()
                    sys.exit(1)


if __name__ == "__main__":
    main()
