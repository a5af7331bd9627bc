"""The system's inventory. This kernel has no USB or CAN, so sysfs and `ip` are samples."""

import builtins
import errno
import os

import pytest

from spine_lab.adapters import Link, UsbDevice
from spine_lab.engine.errors import HostError
from spine_lab.hardware import network, usb
from spine_lab.hardware.inventory import SystemInventory
from spine_lab.hardware.linux_host import LinuxHost


@pytest.mark.parametrize(
    ("path", "socket"),
    [
        ("1-2:1.0", "1-2"),
        (
            "/sys/devices/pci0000:00/0000:00:14.0/usb2/2-3/2-3.1/2-3.1:1.0/video4linux/video0",
            "2-3.1",
        ),
        ("2-3.1-7", "2-3.1"),
        ("/sys/devices/platform/c310000.mttcan", None),
    ],
)
def test_the_socket_is_read_from_a_path(path, socket):
    assert usb.socket_in(path) == socket


def test_usb_devices_and_a_cameras_nodes(tmp_path):
    folder = tmp_path / "bus/usb/devices/2-3"
    (folder / "2-3:1.0/video4linux/video4").mkdir(parents=True)
    (folder.parent / "2-3:1.0").mkdir()
    facts = {"idVendor": "8086", "idProduct": "0b5b", "speed": 5000, "busnum": 2, "devnum": 7}
    for name, value in facts.items():
        (folder / name).write_text(f"{value}\n")
    assert SystemInventory(tmp_path).usb_devices() == [
        UsbDevice("2-3", "8086:0b5b", 5000, address=7)
    ]
    assert usb.camera_nodes(tmp_path, "2-3") == ["/dev/video4", "/dev/bus/usb/002/007"]


def test_a_can_link_in_bus_off(tmp_path):
    (tmp_path / "class/net/can0").mkdir(parents=True)
    (tmp_path / "class/net/can0/device").symlink_to(tmp_path / "devices/usb1/1-4/1-4:1.0")
    entry = {
        "ifname": "can0",
        "flags": ["NOARP", "UP", "NO-CARRIER"],
        "link_type": "can",
        "linkinfo": {"info_data": {"state": "BUS-OFF", "bittiming": {"bitrate": 1_000_000}}},
    }
    assert network.to_link(entry, tmp_path) == Link(
        "can0", "can", True, False, (), 1_000_000, "1-4", True
    )


def test_a_port_that_another_program_has_open_is_left_alone(tmp_path):
    master, slave = os.openpty()
    path, host = os.ttyname(slave), LinuxHost(tmp_path)
    assert [holder.pid for holder in host.holders(path)] == [os.getpid()]
    with pytest.raises(OSError, match="busy"):
        host.open_serial(path, 1_000_000)
    os.close(slave)
    host.open_serial(path, 1_000_000).close()
    os.close(master)


def test_what_the_computer_lacks_comes_with_its_cure(tmp_path, monkeypatch):
    def refuse(*arguments, **options):
        raise PermissionError(errno.EACCES, "Permission denied")

    def without_libusb(name, *arguments, real=builtins.__import__):
        if name == "pyrealsense2":
            raise ImportError("libusb-1.0.so.0: cannot open shared object file")
        return real(name, *arguments)

    host = LinuxHost(tmp_path)
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr(os, "open", refuse)
    monkeypatch.setattr(builtins, "__import__", without_libusb)
    for attempt, cure in (
        (host.links, "sudo apt install iproute2"),
        (host.cameras, "sudo apt install libusb-1.0-0"),
        (lambda: host.open_serial("/dev/ttyUSB99", 9600), "sudo usermod -aG dialout"),
    ):
        with pytest.raises(HostError, match=cure):
            attempt()
