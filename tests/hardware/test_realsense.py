"""Our camera driver on the real pyrealsense2, which plays a recording of a software device."""

import time
from contextlib import closing

import numpy as np
import pytest

from spine_lab.adapters import CameraInfo
from spine_lab.drivers.realsense import Camera
from spine_lab.hardware.inventory import SystemInventory
from spine_lab.hardware.linux_host import LinuxHost
from spine_lab.hardware.realsense import RealSenseCameras

pytestmark = pytest.mark.system

SERIAL, COLOUR = "218622270000", (200, 40, 10)


def record(rs, path):
    device = rs.software_device()
    device.register_info(rs.camera_info.serial_number, SERIAL)
    device.register_info(rs.camera_info.usb_type_descriptor, "3.2")
    device.register_info(rs.camera_info.physical_port, "/sys/devices/usb2/2-3/2-3:1.0")
    if not device.supports(rs.camera_info.name):
        device.register_info(rs.camera_info.name, "Recorded camera")
    sensor, stream = device.add_sensor("Colour"), rs.video_stream()
    stream.type, stream.fmt, stream.bpp, stream.uid = rs.stream.color, rs.format.rgb8, 3, 1
    stream.width, stream.height, stream.fps = 640, 480, 30
    stream.intrinsics.width, stream.intrinsics.height = 640, 480
    profile = sensor.add_video_stream(stream, True)
    recorder = rs.recorder(str(path), device)
    sensor.open(profile)
    sensor.start(rs.frame_queue())
    pixels = np.full((480, 640, 3), COLOUR, np.uint8)
    for number in range(1, 31):
        frame = rs.software_video_frame()
        frame.pixels, frame.bpp, frame.stride = pixels, 3, 640 * 3
        frame.frame_number, frame.timestamp = number, number * 1000 / 30
        frame.profile = profile.as_video_stream_profile()
        sensor.on_video_frame(frame)
        time.sleep(1 / 30)
    sensor.stop()
    sensor.close()
    del recorder


def test_a_recorded_camera_is_listed_streams_and_fails_as_the_sdk_does(tmp_path):
    import pyrealsense2 as rs

    record(rs, tmp_path / "camera.db3")
    context = rs.context({"dds": False})
    playback = context.load_device(str(tmp_path / "camera.db3"))
    host = LinuxHost(tmp_path, SystemInventory(cameras=RealSenseCameras(context)))
    assert CameraInfo(SERIAL, "2-3", "3.2") in host.cameras()
    with pytest.raises(OSError, match="No device connected"):
        Camera(host, "000000000000", 30)
    with pytest.raises(OSError, match="Couldn't resolve requests"):
        Camera(host, SERIAL, 90)
    with closing(Camera(host, SERIAL, 30)) as camera:
        first, second = camera.wait_for_frame(), camera.wait_for_frame()
        assert second.number > first.number
        assert (second.pixels().shape, tuple(second.pixels()[9, 9])) == ((480, 640, 3), COLOUR)
        with pytest.raises(OSError, match="Frame didn't arrive within 1000"):
            for _ in range(31):
                camera.wait_for_frame(1)
    del playback
