"""Programs that fail on a rig with no known-good copy: the cause is named, and no arm is blamed."""

import subprocess
import sys
from pathlib import Path

import pytest

import spine_lab as sl
from spine_lab.debug.program_errors.output import errors_in, excerpt, summary

CLIENT, LAUNCHER = "experiments/run_control.py", "experiments/launch_nodes.py"
YAML = "import yaml\nc = yaml.safe_load(open('my.yaml'))\n"


@pytest.fixture
def broken(make_twin):
    """Put some code before the client's, and write some files."""

    def make(code, files=(), path=CLIENT, rig="xtrainer"):
        twin = make_twin(rig)
        (twin.folder / "known_good.json").unlink()
        root = twin.folder / "workspace"
        for name, text in dict(files).items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text)
        (root / path).write_text(f"{code}\n{(root / path).read_text()}")
        return twin

    return make


@pytest.mark.parametrize(
    ("code", "files", "cause", "step"),
    [
        ("import serial", {}, "serial is not installed", "python -m pip install pyserial"),
        (
            "import fancy_sdk",
            {"requirements.txt": "numpy\nFancy-SDK>=2.1  # the arm\n"},
            "fancy_sdk is not installed",
            "pip install 'Fancy-SDK>=2.1'",
        ),
        (
            "import dynamixel_sdk",
            {".gitmodules": '[submodule "a"]\n\tpath = third_party/DynamixelSDK\n'},
            "submodule third_party/DynamixelSDK",
            "git submodule update --init",
        ),
        ("import rospy", {}, "rospy is not sourced", "setup.bash"),
        (
            "from armlib import servo_j",
            {"armlib.py": "__version__ = '0.3'\n", "requirements.txt": "armlib>=1\n"},
            "armlib 0.3 is installed",
            "pip install 'armlib>=1'",
        ),
        (
            "from armlib import servo_j",
            {"experiments/armlib.py": "", "armlib/__init__.py": "servo_j = 1\n"},
            "experiments/armlib.py hides the armlib at armlib/__init__.py",
            "Rename experiments/armlib.py",
        ),
        ("open('a/rig.yaml')", {"a/rig.yaml.example": ""}, "a/rig.yaml is missing", "cp a/rig.y"),
        ("input('Press ENTER to go on: ')", {}, '"Press ENTER to go on:"', "line 1"),
        (
            "import sys; sys.path.append(sys.path[0] + '/site-packages'); import old_sdk",
            {"experiments/site-packages/old_sdk.py": "import numpy\nnumpy.float\n"},
            "old_sdk and the installed numpy",
            "pip install --upgrade old-sdk",
        ),
        ("import os; os.environ['ARM_IP']", {}, "ARM_IP is not set", "export ARM_IP="),
        (YAML, {"my.yaml": "a: 1\n b: 2\n"}, "my.yaml cannot be parsed", "at line 2"),
        ("def f(:", {}, "cannot read line 1 of experiments/run_control.py", "Correct line 1"),
        (
            "import socket; socket.socket().bind(('127.0.0.1', 6001))",
            {},
            "takes port 6001 twice",
            "experiments/launch_nodes.py, line 10",
        ),
    ],
)
def test_the_cause_is_confirmed_and_the_step_is_exact(broken, code, files, cause, step):
    status = sl.Case(broken(code, files)).start()
    (blocker,) = status.blockers
    assert f"({CLIENT}, line " in blocker.evidence
    assert (cause in status.suspects[0].text, status.suspects[0].probability > 0.9) == (True, True)
    assert step in status.next.text


@pytest.mark.parametrize(
    ("code", "files", "line"),
    [
        ("import armlib", {"src/armlib/__init__.py": ""}, 'export PYTHONPATH="$PYTHONPATH:src"'),
        ("open('cfg/arm.yaml')", {"config/arm.yaml": ""}, "open('config/arm.yaml')"),
        (
            YAML + "'cam' + c['serial']",
            {"my.yaml": "serial: 0123  # mine\n"},
            'serial: "0123"  # mine',
        ),
        (YAML + "c['gain'] * 0.5", {"my.yaml": "gain: 1e-3\n"}, "gain: 0.001"),
        (YAML + "c['mode'].lower()", {"my.yaml": "mode: off\n"}, 'mode: "off"'),
        (YAML + "c['max_speed']", {"my.yaml": "maxspeed: 2\n"}, "max_speed: 2"),
    ],
)
def test_an_exact_edit_repairs_it(broken, code, files, line):
    needs_a_script = line.startswith("export")
    twin = broken(code, files) if needs_a_script else broken(code, files, "drive.py", "rover")
    case = sl.Case(twin)
    assert case.start().next.diff.splitlines()[-1] == f"+{line}"
    assert case.after_fix(apply=True).ready


def test_a_port_that_an_outsider_has_is_told_from_one_that_is_used_twice(make_twin):
    status = sl.Case(make_twin("xtrainer", "stale_server launcher")).start()
    assert "outside the pipeline has port 6001" in status.suspects[0].text


def test_a_file_that_may_not_be_read_gets_its_chmod(broken):
    twin = broken("raise PermissionError(13, 'Permission denied', 'k.json')", {"k.json": "{}"})
    (twin.folder / "workspace/k.json").chmod(0)
    assert "chmod u+rwX k.json" in sl.Case(twin).start().next.text
    (twin.folder / "workspace/k.json").chmod(0o600)


def test_a_guard_that_refuses_a_pose_is_put_down_to_the_joint_that_is_off(broken, rewrite):
    twin = broken("")
    rewrite(twin, CLIENT, r"side, leader.start_joints\)", "side, [*leader.start_joints[:5], 0.6])")
    status = sl.Case(twin).start()
    assert len(status.groups()) == 1, "the client has only lost its server"
    assert "xtrainer/guards.py, line " in status.suspects[0].text
    assert "the program starts j6 of the right follower" in status.suspects[0].text
    assert status.suspects[0].probability < 0.8, "no setting shows why"


@pytest.mark.parametrize("in_the_profile", [True, False])
def test_a_start_pose_is_held_against_the_profile_or_the_other_arm(broken, rewrite, in_the_profile):
    twin = broken("")
    rewrite(
        twin,
        "dobot_settings.ini",
        r"start_joints = -1.57, 0, -1.57, 0,",
        "start_joints = -1.57, 0, -1.57, 0.9,",
    )
    if not in_the_profile:
        rewrite(twin, "components.yaml", r" +rest: \{j1: -1.*\n", "", under="profile")
        assert sl.doctor(twin.folder / "profile") == []
    status = sl.Case(twin).start()
    assert "the left arm's start pose is wrong" in status.suspects[0].text
    assert status.next.diff.endswith("+start_joints = -1.57, 0, -1.57, 0, 1.57, 1.57")


def test_a_guard_that_a_wrong_zero_trips_is_its_symptom(broken, rewrite):
    twin = broken("")
    rewrite(twin, "dobot_settings.ini", "3.1416, 4.7124, 1.5708$", "3.1416, 4.7124, 3.1416")
    ((title, _),) = sl.Case(twin).start().groups()
    assert "left_leader_offsets" in title


def test_a_program_that_cannot_reach_a_failed_device_is_its_symptom(make_twin):
    ((title, blockers),) = (
        sl.Case(make_twin("xtrainer", "wrong_mode left_follower")).start().groups()
    )
    assert ("left follower is not in TCP/IP control mode" in title, len(blockers)) == (True, 2)


def test_another_error_beside_a_failed_device_keeps_its_cause_and_the_likelier_leads(broken):
    twin = broken("open('rig.yaml')", path=LAUNCHER)
    twin.inject("broken", "left_leader_adapter")
    status = sl.Case(twin).start()
    first, second = (title for title, _ in status.groups())
    assert first.lower().startswith(status.suspects[0].text.lower())
    assert "rig.yaml is missing" in first
    assert ("cable is unplugged" in second, "adapter has failed" in second) == (True, True)


def test_an_unknown_error_in_a_program_that_lives_on_gets_a_report_and_no_step(broken):
    said = "print('[ERROR] login twin-sudo-password refused for /home/ada/.rig')"
    chatter = "[print('tick', n, '.' * 50) for n in range(999)]"
    twin = broken(f"import time\n{said}\ntime.sleep(2)\n{chatter}\ntime.sleep(999)")
    status = sl.Case(twin).auto()
    assert (status.next, status.groups()[0][0]) == (None, "Cause unknown")
    assert "[ERROR] login" in status.blockers[0].evidence
    report = Path(status.help_request).read_text()
    assert ("[ERROR] login" in report, len(report) < 4000) == (True, True)
    assert [word for word in ("twin-sudo-password", "/ada") if word in report] == []


def test_an_error_that_a_working_program_prints_is_no_fault(broken):
    twin = broken("print('[ERROR] no joystick; going on without')", path="drive.py", rig="rover")
    assert sl.Case(twin).start().ready


PROGRAM = """
import logging, sys, threading
def connect():
    try:
        open("/no/such/port")
    except OSError as error:
        raise ConnectionError("\\nCould not connect.\\nTry another port.") from error
if sys.argv[1] == "thread":
    thread = threading.Thread(target=connect)
    thread.start()
    thread.join()
else:
    try:
        import no_such_extra
    except ImportError:
        logging.exception("going on without")
    import atexit
    atexit.register(lambda: print("Disconnected.\\n" * 500, file=sys.stderr))
    connect()
"""


@pytest.mark.parametrize("how", ["thread", "exit"])
@pytest.mark.parametrize("prefix", ["", "[teleop-3] ", "arm_1  | "])
def test_what_python_itself_prints_is_read(tmp_path, how, prefix):
    (tmp_path / "arm.py").write_text(PROGRAM)
    done = subprocess.run(
        [sys.executable, "arm.py", how], cwd=tmp_path, capture_output=True, text=True
    )
    other = "[camera-1] frame\n" if prefix else ""
    output = "".join(f"{prefix}{line}\n{other}" for line in done.stderr.splitlines())
    error = errors_in(output, has_exited=bool(done.returncode))[0]
    assert (error.text, error.place.line) == ("ConnectionError: Could not connect.", 7)
    assert error.cause.kind == "FileNotFoundError"
    assert "arm.py, line 7" in summary(output, bool(done.returncode))
    assert "Error" in excerpt(output)
