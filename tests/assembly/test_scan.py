"""A scan, held against what a twin's world really has."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from types import SimpleNamespace

import pytest

import spine_lab as sl
from spine_lab.cli import run
from spine_lab.sim.rig import load_rig, rig_names

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="it needs a served twin")


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("rig", rig_names())
def test_a_sound_rig_has_no_problem_and_every_servo_is_listed(make_twin, rig):
    twin = make_twin(rig)
    before, found, model = contents(twin.folder), sl.scan(twin), load_rig(rig)
    assert (found.problems, contents(twin.folder)) == ([], before)
    chains = {
        twin.state.parts[model.adapter_of(name)].node: (
            part.kind,
            part.baud,
            sorted(servo.id for servo in part.servos.values()),
        )
        for name, part in model.parts.items()
        if hasattr(part, "servos")
    }
    listed = {d.port: (d.kind, d.baud, [s.id for s in d.servos]) for d in found.devices if d.servos}
    assert listed == chains
    cameras = [name for name in model.parts if model.noun(name) == "camera"]
    assert sum(device.mode is not None for device in found.devices) == len(cameras)


@pytest.mark.parametrize("rig", ["so101_pair", "koch"])
@pytest.mark.parametrize(
    ("fault", "evidence", "advice"),
    [
        ("unplugged follower_wire_4", "id 4, 5, 6", "from servo 3 to servo 4"),
        ("dead_servo leader", "from id 3, though id 4, 5, 6 beyond", "Try it alone"),
        ("duplicate_id follower", "answers to id 1 collide", "lerobot-setup-motors"),
        ("wrong_supply leader", "reads 12 V", "voltage printed"),
        ("overload follower", "an overload", "let it cool"),
        ("unpowered follower", "no servo answers", "their supply"),
        ("no_permission leader_adapter", "no permission", "dialout"),
        ("stale_process follower_adapter", "record_episodes.py", "kill 2718"),
        ("no_driver leader_adapter", "no serial port", "brltty"),
        ("stale_process front_camera", "has it open", "Close that program"),
        ("no_permission front_camera", "no permission", "video"),
    ],
)
def test_one_fault_is_one_problem(make_twin, rig, fault, evidence, advice):
    found = sl.scan(make_twin(rig, fault))
    (problem,) = found.problems
    assert (evidence in problem.evidence, advice in problem.advice) == (True, True), problem
    assert "card error" in found._repr_html_()


def test_can_links_and_a_slow_camera(make_twin):
    twin = make_twin("piper", "bus_off left_can_adapter")
    twin.do("reseat", "right_can_adapter")
    twin.update("front_camera_cable", usb2=True)
    said = sorted(problem.evidence[:20] for problem in sl.scan(twin).problems)
    assert said == ["it has linked as USB", "it has stopped after", "the link is down"]


@pytest.mark.parametrize(("rig", "seed"), [("so101_pair", 0), ("so101_pair", 1), ("koch", 2)])
def test_the_command_that_it_ends_with_makes_a_rig_that_passes(
    make_twin, tmp_path, monkeypatch, capsys, rig, seed
):
    monkeypatch.chdir(tmp_path)
    assert run(["scan", "--twin", str(make_twin(rig, seed=seed).folder), "--json"]) == 0
    command = json.loads(capsys.readouterr().out)["command"]
    assert run([*shlex.split(command)[1:], "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["blockers"] == []


@on_linux
def test_on_real_terminals_the_line_settings_stay_as_they_were(make_twin, serve):
    import termios

    twin = make_twin("so101_pair", "dead_servo follower")
    ports = serve(twin)

    def settings(speed=None):
        descriptor = os.open(ports["leader"], os.O_RDWR | os.O_NOCTTY)
        if speed:
            old = termios.tcgetattr(descriptor)
            termios.tcsetattr(descriptor, termios.TCSANOW, [*old[:4], speed, speed, old[6]])
        found = termios.tcgetattr(descriptor)
        os.close(descriptor)
        return found

    before = settings(termios.B4800)
    assert [problem.part for problem in sl.scan(twin).problems] == [ports["follower"]]
    assert settings() == before


@on_linux
@pytest.mark.parametrize("yes", [False, True])
def test_off_linux_it_needs_only_pyserial_and_asks_about_unknown_adapters(
    make_twin, serve, monkeypatch, yes
):
    from serial.tools.list_ports_common import ListPortInfo

    from spine_lab.hardware import portable_host, serial_port

    listed = []
    for path, ids in zip(
        serve(make_twin("so101_pair")).values(), [(0x1A86, 0x55D3), (1, 2)], strict=True
    ):
        listed.append(ListPortInfo(path))
        listed[-1].vid, listed[-1].pid = ids
    camera = SimpleNamespace(get={3: 1280, 4: 720, 5: 30}.get, release=lambda: None)
    cv2 = SimpleNamespace(
        VideoCapture=lambda index: SimpleNamespace(**vars(camera), isOpened=lambda: index == 0),
        **{"CAP_PROP_FRAME_WIDTH": 3, "CAP_PROP_FRAME_HEIGHT": 4, "CAP_PROP_FPS": 5},
    )
    monkeypatch.setattr(serial_port, "comports", lambda: listed)
    monkeypatch.setattr(portable_host, "load_opencv", lambda: cv2)
    monkeypatch.setattr(portable_host.PortableHost, "cameras", lambda self: [])
    scan = sl.scan
    monkeypatch.setattr(sys, "platform", "darwin")
    kinds = {device.port: device.kind for device in scan(yes=yes).devices}
    second = "feetech" if yes else "serial"
    assert kinds == {listed[0].device: "feetech", listed[1].device: second, "0": "opencv"}


def usb_adapter(socket, usb_id, tty):
    """Describe an adapter to umockdev, as the kernel's cdc_acm lays one out in sysfs."""
    device = f"/devices/pci0000:00/0000:00:14.0/usb1/{socket}"
    vendor, product = usb_id.split(":")
    attributes = {"idVendor": vendor, "idProduct": product, "speed": 12, "devnum": 5}
    attributes |= {"bNumInterfaces": 2, "product": "USB Single Serial"}
    blocks = [
        f"P: {device}/{socket}:1.0\nE: SUBSYSTEM=usb\n",
        f"P: {device}\nE: SUBSYSTEM=usb\n"
        + "".join(f"A: {k}={v}\n" for k, v in attributes.items()),
    ]
    if tty:
        node = f"N: {tty}\nE: DEVNAME=/dev/{tty}\nE: SUBSYSTEM=tty\nA: dev=166:{tty[-1]}\n"
        blocks.insert(
            0, f"P: {device}/{socket}:1.0/tty/{tty}\n{node}L: device=../../../{socket}:1.0\n"
        )
    return "\n".join([*blocks, ""])


@pytest.mark.system
@pytest.mark.skipif(not shutil.which("umockdev-run"), reason="needs umockdev")
def test_pyserial_and_sysfs_on_a_mocked_usb_bus(tmp_path):
    adapters = [
        ("1-1", "1a86:55d3", "ttyACM0"),
        ("1-2", "2341:0043", "ttyACM1"),
        ("1-3", "0403:6014", ""),
    ]
    (tmp_path / "bus.umockdev").write_text("".join(usb_adapter(*one) for one in adapters))
    command = ["umockdev-run", "-d", "bus.umockdev", "--", sys.executable, "-m", "spine_lab"]
    done = subprocess.run(
        [*command, "scan", "--json"], cwd=tmp_path, stdin=subprocess.DEVNULL, capture_output=True
    )
    found = json.loads(done.stdout)
    assert [(d["port"], d["usb_port"], d["description"][19:32]) for d in found["devices"]] == [
        ("/dev/ttyACM0", "1-1", "with no servo"),
        ("/dev/ttyACM1", "1-2", "not opened, a"),
    ]
    assert [problem["part"] for problem in found["problems"]] == ["USB socket 1-3", "/dev/ttyACM0"]
    assert (done.returncode, len(list(tmp_path.iterdir()))) == (1, 1)
