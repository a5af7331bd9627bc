"""The listing of webcams, against a stand-in for the driver that is built on Linux's header."""

import ctypes
import errno
import os
import shutil
import subprocess
from pathlib import Path

import pytest

if not (shutil.which("cc") and Path("/usr/include/linux/videodev2.h").exists()):
    pytest.skip("needs a C compiler and Linux's headers", allow_module_level=True)

from spine_lab.adapters import VideoMode, VideoNode
from spine_lab.hardware.video import video_nodes


@pytest.fixture
def driver(tmp_path, monkeypatch):
    library = tmp_path / "uvc.so"
    source = Path(__file__).with_name("uvc.c")
    subprocess.run(["cc", "-shared", "-fPIC", "-o", library, source], check=True)
    answer = ctypes.CDLL(str(library)).answer

    def ioctl(descriptor, request, argument):
        assert len(argument) == request >> 16 & 0x3FFF
        buffer = ctypes.create_string_buffer(argument, len(argument))
        if answer(ctypes.c_ulong(request), buffer, os.pread(descriptor, 4, 0) == b"meta"):
            raise OSError(errno.EINVAL, "Invalid argument")
        return buffer.raw

    monkeypatch.setattr("fcntl.ioctl", ioctl)


def test_a_webcam_is_listed_with_its_socket_and_modes_and_its_metadata_node(driver, tmp_path):
    unit = tmp_path / "sys/devices/pci0000:00/usb1/1-2/1-2.3"
    (unit / "1-2.3:1.0").mkdir(parents=True)
    attributes = {"idVendor": "046d", "idProduct": "082d", "serial": "8A3F", "removable": "unknown"}
    for name, value in attributes.items():
        (unit / name).write_text(f"{value}\n")
    for node, content in {"video10": "meta", "video9": "", "video4": None}.items():
        (folder := tmp_path / "sys/class/video4linux" / node).mkdir(parents=True)
        (folder / "device").symlink_to(unit / "1-2.3:1.0")
        if content is not None:
            (tmp_path / node).write_text(content)
    same = "HD Pro Webcam C920", "1-2.3", "046d:082d", "8A3F"
    modes = (
        *(VideoMode("MJPG", 1280, 720, fps) for fps in (60, 30)),
        *(VideoMode("YUYV", 640, 480, fps) for fps in (30, 15)),
    )
    assert video_nodes(tmp_path / "sys", tmp_path) == [
        VideoNode(str(tmp_path / "video9"), *same, True, modes, False),
        VideoNode(str(tmp_path / "video10"), *same, False, (), False),
    ]
