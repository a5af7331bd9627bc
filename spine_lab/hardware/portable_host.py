"""As much of a Host as a scan needs, on macOS and Windows."""

import itertools
import time

from spine_lab.adapters import CameraInfo, Holder, Link, UsbDevice, VideoMode, VideoNode
from spine_lab.hardware import serial_port
from spine_lab.hardware.opencv import load_opencv
from spine_lab.hardware.realsense import RealSenseCameras


class PortableHost:
    """It has serial ports and cameras. It cannot tell who holds one, and has no CAN links."""

    now = staticmethod(time.monotonic)
    sleep = staticmethod(time.sleep)
    serial_ports = staticmethod(serial_port.serial_ports)
    open_serial = staticmethod(serial_port.SerialStream)

    def holders(self, device: str) -> list[Holder]:
        """List nobody."""
        return []

    def links(self) -> list[Link]:
        """List nothing."""
        return []

    def usb_devices(self) -> list[UsbDevice]:
        """List nothing."""
        return []

    def cameras(self) -> list[CameraInfo]:
        """List the depth cameras."""
        return RealSenseCameras().list()

    def video_nodes(self) -> list[VideoNode]:
        """List the webcams by their OpenCV index, each with the mode that it starts in."""
        cv2, found = load_opencv(), []
        for index in itertools.count():
            capture = cv2.VideoCapture(index)
            if not capture.isOpened():
                break
            width, height, fps = map(
                capture.get, (cv2.CAP_PROP_FRAME_WIDTH, cv2.CAP_PROP_FRAME_HEIGHT, cv2.CAP_PROP_FPS)
            )
            capture.release()
            mode = VideoMode("", round(width), round(height), fps)
            found.append(VideoNode(str(index), f"Camera {index}", "", "", "", True, (mode,)))
        return found
