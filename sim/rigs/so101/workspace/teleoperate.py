"""Has each follower copy its leader, and keeps the cameras' pictures fresh."""

import argparse
from pathlib import Path
from typing import Any

import yaml

from arm import Arm
from spine_lab.adapters import this_host
from spine_lab.drivers.realsense import Camera, save_preview

HERE = Path(__file__).parent
PREVIEW_EVERY_S = 1.0


def connect(config: dict[str, Any], folder: str, side: str) -> Arm:
    """Connect one side of the `robot` or of the `teleop`."""
    kind = config["type"].removeprefix("bi_")
    calibration = HERE / "calibration" / folder / kind / f"{config['id']}_{side}.json"
    return Arm(config[f"{side}_arm_port"], calibration)


def main() -> None:
    """Teleoperate until stopped."""
    parser = argparse.ArgumentParser()
    parser.add_argument("--config_path", required=True)
    config = yaml.safe_load((HERE / parser.parse_args().config_path).read_bytes())
    host = this_host()
    pairs = [
        (connect(config["teleop"], "teleoperators", side), connect(config["robot"], "robots", side))
        for side in ("left", "right")
    ]
    cameras = {
        name: Camera(host, str(camera["serial_number_or_name"]), camera["fps"])
        for name, camera in config["robot"]["cameras"].items()
    }
    print(f"Teleoperating at {config['fps']} fps")
    preview_due = host.now()
    while True:
        started = host.now()
        for leader, follower in pairs:
            follower.write(leader.read())
        frames = {name: camera.wait_for_frame() for name, camera in cameras.items()}
        if started >= preview_due:
            preview_due = started + PREVIEW_EVERY_S
            for name, frame in frames.items():
                save_preview(frame, HERE / "outputs" / f"{name}.ppm")
        host.sleep(max(0.0, started + 1 / config["fps"] - host.now()))


if __name__ == "__main__":
    main()
