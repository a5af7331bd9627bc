"""Runs the launch files of hardware/team in ROS's own launch library, with stubs for the programs.

    python benchmarks/launch_files.py PYTHON HUMBLE JAZZY MOCHA GROUNDGRID

PYTHON has rclpy, osrf-pycommon and packaging. HUMBLE and JAZZY are folders with checkouts of
ros2/launch, ros2/launch_ros and ros-navigation/navigation2 on that branch. The others are of
KumarRobotics/MOCHA (ros2_dev) and ZacRavichandran/groundgrid_ros2.

A package has a stub only for the programs that its CMakeLists.txt builds or installs, so a wrong
name fails. Each stub notes its arguments, and spine-lab's go through its real parser. No node runs.
"""

import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from itertools import pairwise
from pathlib import Path

import click
import yaml

from spine_lab.assembly.ros.mocha import write_mocha_files
from spine_lab.cli import root
from spine_lab.engine.data import shipped

TEAM = shipped("hardware", "team")
PROGRAM = r"(?:set\(\w*executable\w*|add_executable\(|EXECUTABLE)\s*(\w+)|/(\w+\.py)\b"
STUB = """#!/bin/sh
printf '%s\\0' "$0" "$@" > "$(mktemp -p "$CALLS")"
"""
PLANTED = {
    "controler": '<node pkg="nav2_controller" exec="controler"/>',
    "undeclared": '<log message="$(var undeclared)"/>',
}
ENTRY_POINTS = """[launch.frontend.parser]
xml = launch_xml:Parser
[launch.frontend.launch_extension]
launch_ros = launch_ros
"""
LAUNCH = """
import sys
from unittest.mock import MagicMock

for name in ("", ".srv"):  # It has no wheel, and only components need it.
    sys.modules["composition_interfaces" + name] = MagicMock()
from launch import LaunchDescription, LaunchService
from launch.actions import IncludeLaunchDescription
from launch.launch_description_sources import AnyLaunchDescriptionSource

given = [tuple(word.split(":=", 1)) for word in sys.argv[2:]]
include = IncludeLaunchDescription(AnyLaunchDescriptionSource(sys.argv[1]), launch_arguments=given)
service = LaunchService()
service.include_launch_description(LaunchDescription([include]))
sys.exit(service.run())
"""


def write_stub(path: Path) -> None:
    """Write a program that only notes how it was called."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(STUB)
    path.chmod(0o755)


def install(prefix: Path, checkouts: list[Path]) -> None:
    """Lay out an ament prefix for the packages in some checkouts."""
    index = prefix / "share/ament_index/resource_index/packages"
    index.mkdir(parents=True)
    for manifest in (found for checkout in checkouts for found in checkout.rglob("package.xml")):
        (name,) = re.findall(r"<name>(\w+)</name>", manifest.read_text("utf-8"))
        (index / name).touch()
        own_share = manifest.parent / "share" / name  # Launch keeps its grammar there.
        (prefix / "share" / name).symlink_to(own_share if own_share.is_dir() else manifest.parent)
        for build in manifest.parent.glob("CMakeLists.txt"):
            for built, script in re.findall(PROGRAM, build.read_text("utf-8")):
                write_stub(prefix / "lib" / name / (built or script))
    for program in ("ros2", "spine-lab"):
        write_stub(prefix / "bin" / program)
    (prefix / "frontends-0.dist-info").mkdir()
    (prefix / "frontends-0.dist-info/METADATA").write_text("Name: frontends\nVersion: 0\n")
    (prefix / "frontends-0.dist-info/entry_points.txt").write_text(ENTRY_POINTS)


def launch(python: str, distro: str, sources: Path, prefix: Path, *words: object) -> list[str]:
    """Run a launch file, and return the names of the programs that it started."""
    libraries = [
        sources / p for p in ("launch/launch", "launch/launch_xml", "launch_ros/launch_ros")
    ]
    with tempfile.TemporaryDirectory() as calls, tempfile.TemporaryDirectory() as scratch:
        search = [*map(str, libraries), str(prefix), *os.environ.get("PYTHONPATH", "").split(":")]
        variables = {
            "PATH": f"{prefix / 'bin'}:{os.defpath}",
            "PYTHONPATH": ":".join(filter(None, search)),
            "AMENT_PREFIX_PATH": str(prefix),
            "ROS_DISTRO": distro,
            "CALLS": calls,
            **dict.fromkeys(("HOME", "TMPDIR"), scratch),
        }
        script = Path(scratch, "run.py")
        script.write_text(LAUNCH)
        command = [python, str(script), *map(str, words)]
        done = subprocess.run(command, env=variables, capture_output=True, text=True, timeout=100)
        if done.returncode or "[ERROR]" in done.stdout:
            raise RuntimeError(done.stdout.partition("[ERROR]")[2][:600] or done.stderr[-600:])
        started = [path.read_text().split("\0")[:-1] for path in Path(calls).iterdir()]
        return sorted(name_of(Path(program).name, arguments) for program, *arguments in started)


def name_of(program: str, arguments: list[str]) -> str:
    """Name a call. One of spine-lab's is parsed, and the files of any other must exist."""
    if program == "spine-lab":
        group = root.commands[arguments[0]]
        assert isinstance(group, click.Group)
        group.commands[arguments[1]].make_context(arguments[1], arguments[2:])
        return " ".join(arguments[:2])
    for option, path in pairwise(arguments):
        if option == "--params-file":
            for node in yaml.safe_load(Path(path).read_bytes()).values():
                for key, value in node.get("ros__parameters", {}).items():
                    if key.endswith("_configs") and not Path(value).is_file():
                        raise RuntimeError(f"{program} is given {value}, which is no file")
    if program == "ros2":
        return arguments[2] if arguments[0] == "run" else " ".join(arguments[:2])
    return program


def main(python: str, humble: Path, jazzy: Path, *others: Path) -> int:
    """Print what each file starts, and return the number of failures."""
    failures = 0
    for distro, sources in (("humble", humble), ("jazzy", jazzy)):
        with tempfile.TemporaryDirectory(prefix="with space ") as folder:
            prefix, mocha = Path(folder, "prefix"), Path(folder, "mocha")
            install(prefix, [sources / "launch/launch", sources / "navigation2", *others])
            write_mocha_files(TEAM / "team.yaml", mocha)
            given = [f"team:={TEAM / 'team.yaml'}", "spot:=spot.invalid", "record:=true"]
            given += [f"mocha:={mocha}", "use_mocha:=true"]
            runs = [
                (name, given) for name in ("jackal_all", "husky_all", "spot_all", "basestation")
            ]
            runs += [(name, given[:2]) for name in ("jackal", "husky", "spot")]
            for name, arguments in runs:
                file = TEAM / f"{name}.launch.xml"
                try:
                    counts = Counter(launch(python, distro, sources, prefix, file, *arguments))
                    listed = ", ".join(f"{n} x {p}" if n > 1 else p for p, n in counts.items())
                    print(f"{distro} {name}: {counts.total()} programs: {listed}")
                except (RuntimeError, KeyError, click.ClickException) as error:
                    failures += 1
                    print(f"{distro} {name}: FAILED: {error}")
            planted = Path(folder, "planted.launch.xml")
            for word, wrong in PLANTED.items():
                planted.write_text(f"<launch>{wrong}</launch>")
                is_caught = False
                try:
                    launch(python, distro, sources, prefix, planted)
                except RuntimeError as error:
                    is_caught = word in str(error)
                failures += not is_caught
                print(f"{distro} planted {wrong}: {'caught' if is_caught else 'NOT CAUGHT'}")
    return failures


if __name__ == "__main__":
    if len(sys.argv) != 6:
        sys.exit(__doc__)
    sys.exit(bool(main(sys.argv[1], *(Path(word).resolve() for word in sys.argv[2:]))))
