"""Writes MOCHA's configuration from a team file, for KumarRobotics/MOCHA's branch ros2_dev."""

import re
from pathlib import Path
from xml.etree.ElementTree import Comment, Element, SubElement, indent, tostring

import yaml

from spine_lab.adapters.platforms import MAX_ROBOTS
from spine_lab.adapters.team_file import MochaHost, RobotConfig, TeamFile, load_team
from spine_lab.assembly.ros.deployment import is_flown_from_base
from spine_lab.engine import files
from spine_lab.engine.errors import InputError, choose
from spine_lab.hardware.ros2.links import MOCHA_BASE, behind_bridge

FIRST_PORT = 20_000
"""Each computer listens on one port for each other one."""

_NOTE = "Written by `spine-lab ros mocha`. Change the team file, and write it again."
_CONFIGS = ("robot_configs", "radio_configs", "topic_configs")

Topic = dict[str, str]


def write_mocha_files(
    team_file: str | Path, folder: str | Path, teaming_msgs: bool = False
) -> list[Path]:
    """Write MOCHA's three files and a launch file for each computer, and return their paths.

    Args:
        team_file: It needs `mocha`, with the address of `basestation` and of each robot.
        folder: Where to write them. Every computer needs a copy.
        teaming_msgs: Whether the computers have that package, and so use its message types.
    """
    team = load_team(team_file)
    try:
        names = _mocha_names(team)
        topics = _topics(team, names, teaming_msgs)
    except InputError as error:
        raise InputError(f"{team_file}: {error}") from None
    hosts = {names[name]: team.mocha[name] for name in names}
    robots = {
        name: {
            "node-type": name,
            "IP-address": str(host.address),
            "using-radio": name,
            "base-port": str(FIRST_PORT + number * len(hosts)),
            "clients": [other for other in hosts if other != name],
        }
        for number, (name, host) in enumerate(hosts.items())
    }
    radios = {name: {"computed-IP-address": str(h.radio or h.address)} for name, h in hosts.items()}
    texts = {
        f"{name}.yaml": f"# {_NOTE}\n{yaml.safe_dump(content, sort_keys=False)}"
        for name, content in zip(_CONFIGS, (robots, radios, topics), strict=True)
    }
    texts |= {f"{name}.launch.xml": _launch_file(names[name], hosts) for name in names}
    for name, text in texts.items():
        files.write_text(Path(folder, name), text)
    return [Path(folder, name) for name in texts]


def _mocha_names(team: TeamFile) -> dict[str, str]:
    """Return each computer's name in MOCHA, by its name in the team file."""
    if len(team.robots) > MAX_ROBOTS:
        raise InputError(f"a team has at most {MAX_ROBOTS} robots")
    names = {MOCHA_BASE: MOCHA_BASE}
    for robot in team.robots.values():
        own = robot.namespace.split("/")[1]
        if not (
            re.fullmatch(r"[A-Za-z]\w*", own, re.A) and re.fullmatch(r"\w[\w .-]*", robot.name)
        ):
            raise InputError(
                f"{robot.name}: its name and namespace need letters, digits and _ only"
            )
        if robot.name in names or own in names.values():
            raise InputError(f"{robot.name}: MOCHA needs a name and a namespace of its own for it")
        names[robot.name] = own
    if missing := [name for name in names if name not in team.mocha]:
        example = f"mocha: {{{missing[0]}: {{address: 192.0.2.100}}}}"
        raise InputError(f"give the address of {', '.join(missing)}, as in `{example}`")
    for name in team.mocha:
        choose(name, names, "computer under `mocha`")
    if len({host.radio is None for host in team.mocha.values()}) > 1:
        raise InputError("give a `radio` for every computer under `mocha`, or for none")
    return names


def _topics(team: TeamFile, names: dict[str, str], teaming_msgs: bool) -> dict[str, list[Topic]]:
    """Return what each computer sends, under the names that the topics have on it."""
    request, result = (
        f"teaming_msgs/Behavior{kind}" if teaming_msgs else "std_msgs/String"
        for kind in ("Request", "Result")
    )
    topics: dict[str, list[Topic]] = {MOCHA_BASE: []}
    for robot in team.robots.values():
        platform = team.platforms[choose(robot.type, team.platforms, "platform")]
        if is_flown_from_base(platform):
            down = [_topic(robot.goal_topic, "geometry_msgs/PointStamped", "HIGH")]
            up = [
                _topic(_on_board(robot, robot.odom_topic), "nav_msgs/Odometry", "HIGH"),
                _topic(_on_board(robot, robot.graph_topic), "std_msgs/String", "MEDIUM"),
            ]
        else:
            own = behind_bridge(robot, use_mocha=True)
            if own.behavior_request_pub != f"/{MOCHA_BASE}{robot.behavior_request_pub}":
                raise InputError(
                    f"{robot.name}: it would listen on {own.behavior_request_pub}, but MOCHA "
                    f"delivers to /{MOCHA_BASE}{robot.behavior_request_pub}; see its "
                    "subscription_prefix and behavior_request_pub"
                )
            down = [
                _topic(robot.behavior_request_pub, request, "HIGH"),
                _topic(robot.behavior_result_ack_pub, "std_msgs/Int16", "LOW"),
            ]
            up = [
                _topic(own.behavior_result_sub, result, "HIGH"),
                _topic(own.behavior_request_ack_sub, "std_msgs/Int16", "LOW"),
                _topic(own.local_costmap_topic, "nav_msgs/OccupancyGrid", "NO"),
                _topic(own.graph_viz_topic, "visualization_msgs/Marker", "NO"),
            ]
        topics[MOCHA_BASE] += down
        topics[names[robot.name]] = up
    return topics


def _on_board(uav: RobotConfig, topic: str) -> str:
    if not topic.startswith(prefix := f"/{uav.namespace.split('/')[1]}/"):
        raise InputError(f"{uav.name}: MOCHA cannot make {topic}, which must start with {prefix}")
    return topic[len(prefix) - 1 :]


def _topic(name: str, kind: str, priority: str) -> Topic:
    # Orders and reports repeat all that is not acknowledged, so the last one is enough.
    return {
        "msg_topic": name,
        "msg_type": kind,
        "msg_priority": f"{priority}_PRIORITY",
        "msg_history": "LAST_MESSAGE",
    }


def _launch_file(name: str, hosts: dict[str, MochaHost]) -> str:
    launch = Element("launch")
    launch.append(Comment(f" {_NOTE} "))
    SubElement(launch, "let", name="mocha_folder", value="$(dirname)")
    settings = {"robot_name": name} | {key: f"$(var mocha_folder)/{key}.yaml" for key in _CONFIGS}
    core = "$(find-pkg-share mocha_core)/launch/database_translators_publishers.launch.py"
    include = SubElement(launch, "include", file=core)
    for key, value in settings.items():
        SubElement(include, "arg", name=key, value=value)
    if hosts[name].radio:
        node = SubElement(launch, "node", pkg="interface_rajant", exec="rajant_peer_rssi.py")
        for key in ("robot_name", "robot_configs", "radio_configs"):
            SubElement(node, "param", name=key, value=settings[key], type="str")
    else:
        launch.append(Comment(" MOCHA talks to a peer only when told that its signal is strong. "))
        for peer in (peer for peer in hosts if peer != name):
            signal = f"/mocha/rajant/rssi/{peer} std_msgs/msg/Int32 '{{data: 100}}'"
            SubElement(launch, "executable", cmd=f"ros2 topic pub --rate 2 --print 1000 {signal}")
    indent(launch)
    return tostring(launch, "unicode") + "\n"
