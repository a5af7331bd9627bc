"""Checks each key, type and plugin of hardware/team/nav2 against Nav2's source.

    python benchmarks/nav2_parameters.py HUMBLE JAZZY

The arguments are checkouts of ros-navigation/navigation2, on those branches. Nav2 ignores a key
that it does not know, so a key counts only if the very node or plugin that it is under declares it.
Last, wrong entries are planted, to show that they are caught. Nothing of Nav2's is run.
"""

import re
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import yaml

from spine_lab.engine.data import shipped

TWIST = "nav2_util/include/nav2_util/twist_publisher.hpp"
LAYERS = dict.fromkeys(("plugins", "filters"), "nav2_costmap_2d::Layer")
COSTMAP = ["nav2_costmap_2d/src/costmap_2d_ros.cpp"], LAYERS
NODES = {
    "bt_navigator": (
        [
            "nav2_bt_navigator/src/bt_navigator.cpp",
            "nav2_behavior_tree/include/nav2_behavior_tree/bt_action_server_impl.hpp",
        ],
        {},
    ),
    "controller_server": (
        [
            "nav2_controller/src/controller_server.cpp",
            "nav2_dwb_controller/nav_2d_utils/include/nav_2d_utils/odom_subscriber.hpp",
            TWIST,
        ],
        {
            "progress_checker_plugin": "nav2_core::ProgressChecker",
            "progress_checker_plugins": "nav2_core::ProgressChecker",
            "goal_checker_plugins": "nav2_core::GoalChecker",
            "controller_plugins": "nav2_core::Controller",
        },
    ),
    "planner_server": (
        ["nav2_planner/src/planner_server.cpp"],
        {"planner_plugins": "nav2_core::GlobalPlanner"},
    ),
    "behavior_server": (
        ["nav2_behaviors/src/behavior_server.cpp", TWIST],
        {"behavior_plugins": "nav2_core::Behavior"},
    ),
    "velocity_smoother": (["nav2_velocity_smoother/src/velocity_smoother.cpp", TWIST], {}),
    "costmap_filter_info_server": (
        ["nav2_map_server/src/costmap_filter_info/costmap_filter_info_server.cpp"],
        {},
    ),
    "lifecycle_manager": (["nav2_lifecycle_manager/src/lifecycle_manager.cpp"], {}),
    "local_costmap.local_costmap": COSTMAP,
    "global_costmap.global_costmap": COSTMAP,
}
"""By node: the files that declare its own keys, and the base class of each list of plugins."""

DECLARATION = re.compile(
    r"declare(_parameter\w*|Parameter)\(\s*(?:(?:node|this|nh),\s*)?"
    r'(\w+ \+ )?(?:"\." \+ )?"\.?(\w+)"\s*,\s*(?:rclcpp::ParameterValue[({]\s*)?([^;]*);'
)
TYPES = (
    (r"(true|false)\b", "bool"),
    (r"-?\d+(\.|e)", "float"),
    (r"-?\d", "int"),
    (r'"|std::string|default_topic|source\b|default_\w+_id_|rclcpp::\w+STRING\b', "str"),
    (r"std::vector<double>", "list of float"),
    (r"std::vector<std::string>|default_\w*(ids|plugins)_|rclcpp::\w+STRING_ARRAY", "list of str"),
)

PLANTED = [
    ("controller_server", "goal_checker.xy_goal_tolerence", 0.5),
    ("controller_server", "FollowPath.xy_goal_tolerance", 0.5),
    ("controller_server", "controller_frequency", 20),
    ("controller_server", "goal_checker.plugin", "nav2_controller::SimpleProgressChecker"),
    ("planner_server", "controller_frequency", 20.0),
    ("local_costmap.local_costmap", "obstacle_layer.obstacles.obstacle_range", 10.0),
    ("local_costmap.local_costmap", "width", 20.0),
    ("velocity_smoother", "max_velocity", [1, 0, 1]),
    ("controler_server", "controller_frequency", 20.0),
]

Parameters = dict[str, dict[str, Any]]


def flatten(tree: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Yield each value under its dotted name."""
    for key, value in tree.items():
        if isinstance(value, dict):
            yield from flatten(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def load(*names: str) -> Parameters:
    """Merge some of our files, as ROS does."""
    merged: Parameters = {}
    for name in names:
        tree = yaml.safe_load(shipped("hardware", "team", "nav2", f"{name}.yaml").read_bytes())
        for path, value in flatten(tree):
            node, _, key = path.partition(".ros__parameters.")
            merged.setdefault(node, {})[key] = value
    return merged


def declared(paths: list[Path]) -> Iterator[tuple[str, str, str]]:
    """Yield the scope (node, plugin or source), name and type of each key that files declare."""
    for path in filter(Path.exists, paths):
        code = re.sub(r"//.*", "", path.read_text("utf-8"))
        for call, prefix, name, default in DECLARATION.findall(code):
            scope = "plugin" if prefix or call == "Parameter" else "node"
            kind = next((kind for pattern, kind in TYPES if re.match(pattern, default)), "unknown")
            yield "source" if prefix == "source + " else scope, name, kind


@cache
def plugins(nav2: Path) -> dict[str, tuple[str, list[Path]]]:
    """Return each plugin's base class and source files, by the name that pluginlib knows it by."""
    found = {}
    for manifest in nav2.glob("*/*.xml"):
        if b"base_class_type" not in manifest.read_bytes():
            continue
        sources = [*manifest.parent.glob("plugins/**/*.cpp"), *manifest.parent.glob("src/*.cpp")]
        for entry in ElementTree.parse(manifest).iter("class"):
            export = rf"PLUGINLIB_EXPORT_CLASS\(\s*{re.escape(entry.attrib['type'])},"
            own = [path for path in sources if re.search(export, path.read_text("utf-8"))]
            # A filter's base class declares some of its keys, and a controller's helper all.
            own += [
                path.with_name(name)
                for path in own
                for name in ("costmap_filter.cpp", "parameter_handler.cpp")
            ]
            found[entry.get("name", entry.attrib["type"])] = entry.attrib["base_class_type"], own
    return found


def type_of(value: Any) -> str:
    """Name a value's type as `declared` does."""
    if isinstance(value, list):
        return f"list of {' and '.join(sorted(set(map(type_of, value))))}"
    return type(value).__name__


def problems(nav2: Path, parameters: Parameters) -> Iterator[str]:
    """Yield each entry that Nav2 would ignore or refuse."""
    for node, given in parameters.items():
        if node not in NODES:
            yield f"{node}: there is no such node"
            continue
        files, lists = NODES[node]
        own = declared([nav2 / file for file in files])
        known = {name: kind for scope, name, kind in own if scope == "node"}
        for key in lists.keys() & given.keys() & known.keys():
            for name in [given[key]] if isinstance(given[key], str) else given[key]:
                known[f"{name}.plugin"], plugin = "str", given.get(f"{name}.plugin")
                base, sources = plugins(nav2).get(plugin, ("", []))
                if base != lists[key]:
                    yield f"{node}: {name}.plugin: {plugin} is no {lists[key]}"
                observed = given.get(f"{name}.observation_sources", "").split()
                prefixes = {"node": [""], "plugin": [f"{name}."]}
                prefixes["source"] = [f"{name}.{source}." for source in observed]
                for scope, field, kind in declared(sources):
                    known |= {prefix + field: kind for prefix in prefixes[scope]}
        for key, value in given.items():
            if key not in known:
                yield f"{node}: {key} is not declared"
            elif known[key] != type_of(value):
                yield f"{node}: {key} must be {known[key]}, not {type_of(value)}"


def main(humble: Path, jazzy: Path) -> int:
    """Print the results, and return the number of failures."""
    failures = 0
    for distro, nav2, other in (("humble", humble, "jazzy"), ("jazzy", jazzy, "humble")):
        for platform in ("jackal", "husky"):
            ours = load("common", distro, platform)
            found = list(problems(nav2, ours))
            failures += len(found)
            count = sum(map(len, ours.values()))
            print(f"{platform} on {distro}: {count} keys, {len(found)} wrong", *found, sep="\n  ")
        planted = [ours | {node: ours.get(node, {}) | {key: v}} for node, key, v in PLANTED]
        planted.append(load("common", other, "husky"))
        caught = [sorted(set(problems(nav2, wrong)) - set(found))[:1] for wrong in planted]
        failures += caught.count([])
        print(f"planted on {distro}: {sum(map(len, caught))} of {len(planted)} caught")
        print(*(f"  {problem}" for first in caught for problem in first), sep="\n")
    return failures


if __name__ == "__main__":
    if len(sys.argv) != 3 or not all(Path(p, "nav2_core").is_dir() for p in sys.argv[1:]):
        sys.exit(__doc__)
    sys.exit(bool(main(*map(Path, sys.argv[1:]))))
