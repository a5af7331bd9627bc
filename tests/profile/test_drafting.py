"""The deterministic pass, on small workspaces that are laid out as other people's are."""

import json

import pytest

from spine_lab.adapters import Workspace
from spine_lab.profile.builder.first_pass import first_draft
from spine_lab.profile.builder.sources import read_sources

RUN = {"README.md": "```sh\npython teleop.py\n```\n"}
LEROBOT = (
    "lerobot-teleoperate --robot.type=so101_follower --robot.port={} "
    "--teleop.type=so101_leader --teleop.port=/dev/ttyACM1"
)
LEADER = """\
agent:
  port: /dev/ttyUSB0
  start_joints: [0.5, -1.5, 1.0]
  servos:
    joint_ids: [1, 2]
    append_id: 9
    joint_offsets: [3.1416, 1.5708]
    joint_signs: [1, -1]
    gripper_config: [3, 200, 170]
robot:
  type: DobotRobot
  ip: 10.9.0.1
"""


@pytest.fixture(params=["clean", "windows"])
def draft_of(request, tmp_path):
    def draft(files, ask=None):
        for name, text in files.items():
            saved = text if request.param == "clean" else "\ufeff" + text.replace("\n", "\r\n")
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(saved.encode())
        workspace = Workspace(tmp_path)
        return first_draft(read_sources(workspace, ()), workspace, None, ask)

    return draft


def runs(draft):
    return [program["run"] for program in draft.get("pipeline.commands").values()]


def drivers(draft):
    return {name: device["driver"] for name, device in draft.get("interfaces.interfaces").items()}


def test_the_rigs_own_run_book_beats_longer_notes_and_vendored_documents(draft_of):
    many = "".join(f"python demo/{name}.py\n" for name in "abc")
    draft = draft_of(
        {"README.md": "python launch.py\npython control.py\n", "NOTES.md": many}
        | {"third_party/x/README.md": "# Teleoperation\n\n    python teleop.py\n"}
        | dict.fromkeys(["launch.py", "control.py", "third_party/x/teleop.py"], "")
        | {f"demo/{name}.py": "" for name in "abc"}
    )
    assert runs(draft) == ["python launch.py", "python control.py"]


def test_commands_are_read_as_a_shell_would_run_them(draft_of):
    book = """\
# Lab
## Install
    conda activate lab
    python setup.py install
## Teleoperation in simulation
    python teleop.py --robot sim
## Teleoperation
```console
$ cd ~/code/lab/scripts && export RATE=30
It's ready
$ python teleop.py left --fast --note "a # b" \\  # why
    --hz $RATE 2> log
$ python teleop.py right --port <your port>
```
"""
    draft = draft_of({"README.md": book, "scripts/teleop.py": "", "setup.py": ""})
    assert runs(draft) == [
        'python teleop.py left --fast --note "a # b" --hz 30',
        'python teleop.py right --port "<your port>"',
    ]
    assert draft.get("software.environments") == {
        "stack": {"conda": "lab", "variables": {"RATE": "30"}, "directory": "scripts"}
    }
    assert draft.doubts == ["README.md:13: teleop_2 needs a value for <your port> in pipeline.yaml"]


def test_a_script_with_real_ports_beats_a_readme_with_placeholders(draft_of):
    script = f'PORT="${{1:-/dev/ttyACM0}}"\nif true; then\n  {LEROBOT.format("$PORT")}\nfi\n'
    draft = draft_of({"README.md": LEROBOT.format("<port>"), "go.sh": script})
    assert runs(draft) == [LEROBOT.format("/dev/ttyACM0")]
    assert drivers(draft) == {"follower": "feetech", "leader": "feetech"}


def test_with_no_run_book_scripts_go_by_name_and_that_is_said(draft_of):
    names = ["x/launch_arms.py", "x/run_control.py", "x/train.py"]
    draft = draft_of(dict.fromkeys(names, 'if __name__ == "__main__":\n    pass\n'))
    assert runs(draft) == ["python x/launch_arms.py", "python x/run_control.py"]
    assert "by name alone" in draft.doubts[0]


def test_no_secret_of_a_run_book_reaches_the_draft(draft_of):
    book = "export HF_TOKEN=abcd1234abcd\npython teleop.py --password hunter2 --k s3cret-s3cret\n"
    draft = draft_of({"README.md": book, "teleop.py": "", "a.yaml": "passcode: s3cret-s3cret"})
    said = json.dumps([draft.content, draft.doubts, draft.left_out])
    assert [secret for secret in ("abcd1234", "hunter2", "s3cret") if secret in said] == []
    assert "HF_TOKEN is left out" in said and "needs a value for a secret" in said


@pytest.mark.parametrize(
    ("code", "listed"),
    [
        ('left = UniversalRobot(ip="10.9.0.1")', "address 10.9.0.1 (Universal Robots)"),
        ('import dobot\nleft = AcmeRobot("10.9.0.1")', "address 10.9.0.1 (AcmeRobot)"),
        ('import dobot\nleft_camera_ip = "10.9.0.1"', "address 10.9.0.1"),
        ('import pyk4a\ncamera_serial = "000123456712"', "camera 000123456712 (Azure Kinect)"),
        ('import openarm\nP = {"1-2:1.0": "can_left:1000000"}', "CAN link can_left (Damiao"),
        ('import interbotix\nleader_port = "/dev/ttyDXL"', "serial port /dev/ttyDXL (Trossen"),
        ('lift = open_it("/dev/ttyUSB3")', "serial port /dev/ttyUSB3"),
        ("import pyzed.sl", "ZED is mentioned"),
    ],
)
def test_another_makers_device_is_listed_and_gets_no_driver(draft_of, code, listed):
    draft = draft_of(RUN | {"teleop.py": code}, ask=pytest.fail)
    assert drivers(draft) == {}
    assert draft.left_out[0].startswith(f"teleop.py:{code.count(chr(10)) + 1}: {listed}")


@pytest.mark.parametrize("answer", [True, False, None])
def test_a_device_of_no_known_maker_is_asked_about(draft_of, answer):
    asked = []
    ask = None if answer is None else lambda question: asked.append(question) or answer
    draft = draft_of(RUN | {"teleop.py": 'LEFT_IP = "10.9.0.1"'}, ask)
    (question,) = asked or draft.doubts
    assert question.startswith("teleop.py:1: is the device at 10.9.0.1 a Dobot?")
    assert ("left_follower" in drivers(draft), len(draft.left_out)) == (answer is True, not answer)


def test_a_frame_rate_comes_from_the_camera_and_not_from_the_training_code(draft_of):
    files = RUN | {
        "teleop.py": "import pyrealsense2, learning\nload('rig.yaml')",
        "learning.py": "FPS = 60",
        "rig.yaml": "cameras:\n  top: {serial: 012345670123}\n"
        "  left: {serial: '111111111111', fps: 15}",
    }
    draft = draft_of(files)
    rates = {name: device["fps"] for name, device in draft.get("interfaces.interfaces").items()}
    assert rates == {"top_camera": 30, "left_wrist_camera": 15}
    assert draft.doubts == ["top_camera: no frame rate is stated, so fps is 30"]
    assert draft.bindings["top_camera"] == {"serial": "012345670123"}
    rate = draft.get("configuration.settings.left_wrist_camera_fps")
    assert (rate["path"], rate["holds"]) == (["cameras", "left", "fps"], "fps")


def test_a_leaders_calibration_is_watched_and_held_against_its_start_pose(draft_of):
    draft = draft_of(RUN | {"teleop.py": "load('rig.yaml')", "rig.yaml": LEADER})
    leader, watched = draft.get("interfaces.interfaces.leader"), draft.get("configuration.settings")
    assert (leader["driver"], leader["extra_ids"]) == ("dynamixel", [9])
    assert leader["servos"]["j2"] == {"id": 2, "zero": 1024.0, "ticks_per_unit": -651.9}
    assert draft.get("components.goals.follows.main.rest") == {"j1": 0.5, "j2": -1.5}
    assert watched["leader_offsets"]["holds"] == "joint_offsets"
    assert watched["leader_signs"]["equals"] == "1, -1"
    assert draft.bindings["leader"] == {"port": "/dev/ttyUSB0"}


def test_settings_that_are_unused_or_broken_are_named_and_not_drafted(draft_of):
    draft = draft_of(
        RUN
        | {"teleop.py": "load('config/a.yaml')", "config/a.yaml": "top: {index_or_path: 0}"}
        | {"config/b.yaml": "side: {index_or_path: /dev/video4}", "c.toml": "a = '/dev/ttyS0"}
    )
    assert drivers(draft) == {"top_camera": "opencv"}
    assert draft.left_out[0].startswith("config/b.yaml:1: camera /dev/video4")
    assert draft.doubts[0].startswith("c.toml: cannot be parsed")


def test_other_ways_to_run_under_the_same_heading_are_left_out(draft_of):
    blocks = ["collect.py", "client.py", "camera_node.py", "teleop.py\npython teleop_fast.py"]
    book = "".join(f"```\npython {block}\n```\n" for block in blocks)
    scripts = ["collect.py", "client.py", "camera_node.py", "teleop.py", "teleop_fast.py"]
    draft = draft_of({"README.md": book} | dict.fromkeys(scripts, ""))
    assert runs(draft) == ["python camera_node.py", "python teleop.py"]
    assert draft.doubts == [
        "README.md: the commands on lines 2, 5, 12 were skipped as alternatives"
    ]


def test_a_bare_script_beats_notes_on_something_else_and_gives_its_arms(draft_of):
    script = "".join(
        f"{role}_bus = Feetech.Options(device='/dev/ttyACM{n}').open()\n"
        f"{role} = Arm({role}_bus, motor_ids=[1, 2, {5 + n}])\n"
        for n, role in enumerate(["leader", "follower"])
    )
    notes = {"LOSS.md": "# Loss\n## Usage\n    python features.py", "features.py": ""}
    draft = draft_of(notes | {"teleop.py": f"{script}while True:\n    pass\n"})
    assert runs(draft) == ["python teleop.py"]
    assert drivers(draft) == {"leader": "feetech", "follower": "feetech"}
    assert draft.get("interfaces.interfaces.follower.servos.gripper")["id"] == 6


def test_a_port_by_its_id_alone_and_cameras_with_placeholders_are_listed(draft_of):
    settings = "arm: usb-Acme_Adapter_01-if00-port0\ncamera_serials: {head: todo, wrist: todo}"
    draft = draft_of(RUN | {"teleop.py": "load('a.yaml')", "a.yaml": settings})
    assert [line.partition(",")[0] for line in draft.left_out] == [
        "a.yaml:1: serial port usb-Acme_Adapter_01-if00-port0",
        "a.yaml:2: camera todo for head",
        "a.yaml:2: camera todo for wrist",
    ]


def test_a_namesake_module_of_another_rig_is_not_loaded(draft_of):
    draft = draft_of(
        RUN
        | {"teleop.py": '"""Not other/rig.py."""\nfrom lab import rig', "lab/__init__.py": ""}
        | {"lab/rig.py": "from .eyes import top", "lab/eyes.py": "top = cv2.VideoCapture(2)"}
        | {"other/lab/rig.py": "side = cv2.VideoCapture(4)", "other/rig.py": "a = '/dev/video6'"}
    )
    assert draft.bindings == {"top_camera": {"node": "2"}}
    assert len(draft.left_out) == 2


@pytest.mark.parametrize("section", ["left_robot", "left_hand"])
@pytest.mark.parametrize("role", ["leader", "follower", None])
def test_a_role_that_is_only_hinted_at_is_asked_about(draft_of, section, role):
    settings = f"{section}:\n  servo_port: /dev/ttyUSB0\n  servo_ids: [1, 2, 3]"
    files = RUN | {"teleop.py": "import dynamixel_sdk\nload('a.yaml')", "a.yaml": settings}
    draft = draft_of(files, role and (lambda question: f"is the {role} arm" in question))
    assert drivers(draft) == ({f"left_{role}": "dynamixel"} if role else {})
    assert any("/dev/ttyUSB0" in line for line in draft.left_out) == (role is None)


def test_an_address_that_no_key_leads_to_is_listed_but_a_pattern_is_not(draft_of):
    code = (
        'port = given or "/dev/tty.usbmodem01"\nrun("ping -c1 10.9.0.4")  # Was /dev/ttyS1.\n'
        'glob("/dev/ttyACM*"), f"/dev/video{n}", "10.9.0.0/24", "v10.1.2.3", "/dev/tty.usb-*"'
    )
    draft = draft_of(RUN | {"teleop.py": code, "grip.sh": "serve bus.device=/dev/ttyUSB2"})
    assert [line.partition(",")[0] for line in draft.left_out] == [
        "teleop.py:1: serial port /dev/tty.usbmodem01",
        "teleop.py:2: address 10.9.0.4",
        "grip.sh:1: serial port /dev/ttyUSB2",
    ]


def test_a_command_that_extends_the_path_keeps_the_rest_of_it(draft_of, monkeypatch):
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    book = '```\nPATH="/opt/lab:$PATH" python teleop.py\n```'
    draft = draft_of({"README.md": book, "teleop.py": ""})
    assert draft.get("software.environments.stack.variables") == {"PATH": "/opt/lab:/usr/bin:/bin"}
    assert draft.doubts == []


@pytest.mark.parametrize(
    ("file", "program"),
    [("lab_bringup.launch", "roslaunch"), ("lab_bringup.launch.py", "ros2 launch")],
)
def test_a_script_that_goes_by_name_runs_after_the_only_bring_up(draft_of, file, program):
    draft = draft_of({"teleop.py": 'if __name__ == "__main__":\n    pass\n', file: "\n"})
    assert runs(draft) == [f"{program} {file}", "python teleop.py"]


def test_a_launch_file_that_is_named_by_its_path_runs_once_for_each_arm(draft_of):
    each = [f"ros2 launch go/teleop.py file:=leader_{side}.yaml" for side in ("left", "right")]
    book = "\n".join(["# One", "```", each[1], "```", "# Both", "```", *each, "```"])
    draft = draft_of({"README.md": book, "go/teleop.py": "top = cv2.VideoCapture(2)"})
    assert list(draft.get("pipeline.commands")) == ["teleop", "teleop_2"]
    assert (runs(draft), drivers(draft)) == (each, {"top_camera": "opencv"})


def test_documents_of_one_name_are_all_read(tmp_path):
    names = ["arms/README.md", "cameras/README.md", "software/documents/README.md"]
    for name in names:
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text(name)
    documents = [tmp_path / name for name in names[:2]]
    assert list(read_sources(Workspace(tmp_path / "software"), documents).values()) == names
