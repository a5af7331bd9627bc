"""Streams one camera, and keeps its preview fresh."""

from mini_ros.node import WORKSPACE, Node
from spine_lab.drivers.realsense import Camera, save_preview

PREVIEW_EVERY_S = 1.0


def main() -> None:
    """Wait for the camera to appear, then stream until stopped."""
    node = Node()
    host, serial = node.host, node.params["serial_no"]
    while serial not in [camera.serial for camera in host.cameras()]:
        print(f"The requested device with serial number {serial} is NOT found. Will Try again.")
        host.sleep(6)
    camera = Camera(host, serial, int(node.params["fps"]))
    print("RealSense Node Is Up!")
    preview_due = host.now()
    while True:
        frame = camera.wait_for_frame()
        if host.now() >= preview_due:
            preview_due = host.now() + PREVIEW_EVERY_S
            save_preview(frame, WORKSPACE / node.params["preview"])


if __name__ == "__main__":
    main()
