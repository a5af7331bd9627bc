"""Everything that speaks DDS runs in a network namespace that has only a loopback interface."""

import json
import os
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent

collect_ignore_glob = [] if sys.platform == "linux" else ["*"]


@pytest.fixture
def ros_python(tmp_path):
    """Return a command that is a Python with rclpy, inside the namespace."""
    python, name = HERE.parents[1] / ".venv/ros/bin/python", f"spine-lab-{os.getpid()}-ros"
    if not python.exists():
        pytest.skip("run: make .venv/ros/.installed")
    try:
        subprocess.run(["ip", "netns", "add", name], check=True, capture_output=True)
    except (OSError, subprocess.CalledProcessError):
        pytest.skip("making a network namespace needs iproute2 and root")
    try:
        subprocess.run(["ip", "-n", name, "link", "set", "lo", "up"], check=True)
        settings = ["FASTDDS_BUILTIN_TRANSPORTS=UDPv4", f"ROS_LOG_DIR={tmp_path / 'log'}"]
        settings.append(f"PYTHONPATH={HERE / 'packages'}")
        command = shlex.join(["ip", "netns", "exec", name, "env", *settings, str(python)])
        (wrapper := tmp_path / "ros python").write_text(f'#!/bin/sh\nexec {command} "$@"\n')
        wrapper.chmod(0o755)
        yield str(wrapper)
    finally:
        subprocess.run(["ip", "netns", "delete", name], check=False)


@pytest.fixture
def spawn(ros_python):
    """Start a process, which is killed when the test ends."""
    processes = []

    def start(*command, **options):
        processes.append(subprocess.Popen(list(map(str, command)), text=True, **options))
        return processes[-1]

    yield start
    for process in processes:
        process.kill()
        process.communicate()


@pytest.fixture
def ros_command(spawn, ros_python):
    """Start `spine-lab ros ...`."""
    return lambda *words: spawn(
        sys.executable, "-m", "spine_lab", "ros", *words, "--python", ros_python
    )


@pytest.fixture
def client(spawn, ros_python):
    """Put a request to client.py, and return its reply."""
    process = spawn(ros_python, HERE / "client.py", stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def ask(*request):
        print(json.dumps(request), file=process.stdin, flush=True)
        return json.loads(process.stdout.readline())

    return ask


@pytest.fixture
def nav2(spawn, ros_python, tmp_path, eventually):
    """Start a stand-in robot, and return a function that gives its true x, y and yaw."""

    def start(namespace, *origin, **settings):
        truth = tmp_path / f"truth of {namespace.strip('/')}.json"
        spawn(
            ros_python, HERE / "nav2_stand_in.py", namespace, *origin, truth, json.dumps(settings)
        )
        eventually(truth.exists)
        return lambda: json.loads(truth.read_text())

    return start


@pytest.fixture
def spot(tmp_path, monkeypatch):
    """Return a stand-in Spot, with the arguments by which to reach it."""
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("BOSDYN_CLIENT_USERNAME", "user")
    monkeypatch.setenv("BOSDYN_CLIENT_PASSWORD", "dummy")
    certificate = str(tmp_path / "authority.pem")
    stand_in = runpy.run_path(HERE / "spot_stand_in.py")["SpotStandIn"](certificate)
    stand_in.arguments = stand_in.address, certificate
    yield stand_in
    stand_in.server.stop(0).wait()
