"""Streams the camera, and keeps its preview fresh."""

from settings import FOLDER, SETTINGS
from spine_lab.adapters import this_host
from spine_lab.drivers.realsense import Camera, save_preview


def main() -> None:
    """Stream until stopped."""
    host, own = this_host(), SETTINGS["camera"]
    camera = Camera(host, own["serial"], int(own["fps"]))
    print("Streaming")
    while True:
        save_preview(camera.wait_for_frame(), FOLDER / "run/camera.ppm")
        host.sleep(1)


if __name__ == "__main__":
    main()
