"""Plays `lerobot-teleoperate` on a twin, so that LeRobot need not be installed. It is not LeRobot.

It takes the same flags, makes the same checks in the same order, and stops with much the same
words. It records nothing. If SPINE_LAB_PREVIEWS names a folder, each camera's picture is kept
fresh there.
"""

import os
import sys
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

import yaml

from spine_lab.adapters import CameraStream, this_host
from spine_lab.drivers.calibration import load_calibration
from spine_lab.drivers.dynamixel import DynamixelBus
from spine_lab.drivers.feetech import FeetechBus
from spine_lab.drivers.opencv import negotiate, node_path
from spine_lab.drivers.realsense import save_preview
from spine_lab.drivers.servo_bus import Register

MOTORS = ("shoulder_pan", "shoulder_lift", "elbow_flex", "wrist_flex", "wrist_roll", "gripper")
IDS = list(range(1, 7))
HERE = Path(os.getcwd())  # noqa: PTH109 (On a twin, only `os` knows the program's own directory.)


def read_options(words: list[str]) -> dict[str, Any]:
    """Return the flags as a tree, over the config file if they name one."""
    flags: dict[str, Any] = {}
    while words:
        name, equals, value = words.pop(0).removeprefix("--").partition("=")
        flags[name] = yaml.safe_load(value if equals else words.pop(0))
    config = flags.get("config_path")
    tree = yaml.safe_load((HERE / config).read_bytes()) if config else {}
    for name, value in flags.items():
        *parents, key = name.split(".")
        branch = tree
        for parent in parents:
            branch = branch.setdefault(parent, {})
        branch[key] = value
    return tree


def calibration_folder(group: dict[str, Any], under: str) -> Path:
    """Return where the calibration files of the `robot` or the `teleop` are."""
    if "calibration_dir" in group:
        return HERE / group["calibration_dir"]
    cache = os.getenv("XDG_CACHE_HOME", f"{os.environ['HOME']}/.cache")
    home = os.getenv("HF_LEROBOT_HOME", os.getenv("HF_HOME", f"{cache}/huggingface") + "/lerobot")
    root = os.getenv("HF_LEROBOT_CALIBRATION", f"{home}/calibration")
    kind = "koch" if group["type"].startswith("koch") else "so"
    role = "follower" if under == "robots" else "leader"
    return HERE / root / under / f"{kind}_{role}"


class Arm:
    """A leader or a follower. A gripper runs from 0 to 100."""

    def __init__(self, options: dict[str, Any], is_koch: bool, file: Path) -> None:
        self._in_degrees, port = options.get("use_degrees", not is_koch), options["port"]
        try:
            self._bus = (DynamixelBus if is_koch else FeetechBus)(this_host(), port, 1_000_000)
        except OSError:
            raise ConnectionError(f"Could not connect on port '{port}'.") from None
        self._registers = self._bus.REGISTERS
        if missing := [servo for servo in IDS if self._bus.ping(servo) != 0]:
            raise RuntimeError(
                f"motor check failed on port '{port}':\nMissing motor IDs: {missing}"
            )
        self._motors = load_calibration(file) if file.is_file() else {}
        if not self._is_calibrated():
            print("Mismatch between calibration values in the motor and the calibration file")
            input("Press ENTER to use provided calibration file")
        self._scales = [self._scale(name) for name in MOTORS]

    def disable_torque(self) -> None:
        """Switch every motor off."""
        for servo in IDS:
            self._bus.set_torque(servo, False)

    def enable_torque(self) -> None:
        """Switch every motor on, in a position mode."""
        self.disable_torque()
        for servo in IDS:
            self._bus.write(
                servo, self._registers.mode.address, bytes(self._bus.POSITION_MODES[-1:])
            )
            self._bus.set_torque(servo, True)

    def read(self) -> list[float]:
        """Return each motor's position, in the arm's units."""
        for _ in range(3):
            if len(ticks := self._bus.positions(IDS)) == len(IDS):
                return [(ticks[n] - zero) / unit for n, (zero, unit) in enumerate(self._scales, 1)]
        raise ConnectionError(f"Failed to sync read 'Present_Position' on ids={IDS} after 3 tries.")

    def write(self, pose: list[float]) -> None:
        """Send each motor to a position."""
        goal = self._registers.goal
        goals = {
            servo: goal.encode(round(zero + value * unit))
            for servo, value, (zero, unit) in zip(IDS, pose, self._scales, strict=True)
        }
        self._bus.sync_write(goal.address, goals)

    def _is_calibrated(self) -> bool:
        def held(servo: int, register: Register) -> int:
            data = self._bus.read(servo, register.address, register.size)
            return register.decode(data, register.address)

        registers = self._registers
        stored = registers.homing_offset, registers.min_position, registers.max_position
        return set(self._motors) == set(MOTORS) and all(
            [motor.homing_offset, motor.range_min, motor.range_max]
            == [held(MOTORS.index(name) + 1, register) for register in stored]
            for name, motor in self._motors.items()
        )

    def _scale(self, name: str) -> tuple[float, float]:
        """Return the ticks at 0, and in one unit. Degrees ignore a file's drive mode."""
        motor = self._motors[name]
        is_reversed = motor.drive_mode and not self._registers.drive_mode
        span = -motor.span if is_reversed else motor.span
        if name == "gripper":
            return motor.range_max if is_reversed else motor.range_min, span / 100
        return motor.range_min + motor.span / 2, 4095 / 360 if self._in_degrees else span / 200


def connect_arms(group: dict[str, Any], under: str) -> list[Arm]:
    """Connect the one arm, or the two, of the `robot` or the `teleop`."""
    folder, is_koch = calibration_folder(group, under), group["type"].startswith("koch")
    if not group["type"].startswith("bi_"):
        return [Arm(group, is_koch, folder / f"{group.get('id')}.json")]
    return [
        Arm(group[f"{side}_arm_config"], is_koch, folder / f"{group.get('id')}_{side}.json")
        for side in ("left", "right")
    ]


def connect_camera(camera: dict[str, Any]) -> CameraStream:
    """Start a camera, and make sure that it has taken the mode that was asked for."""
    host = this_host()
    if camera["type"] == "intelrealsense":
        return host.open_camera(str(camera["serial_number_or_name"]), camera["fps"])
    path = node_path(camera["index_or_path"])
    node = next((node for node in host.video_nodes() if node.path == path and node.captures), None)
    if node is None:
        raise ConnectionError(f"Failed to open OpenCVCamera({camera['index_or_path']}).")
    mode = negotiate(node, camera["width"], camera["height"], camera["fps"], camera.get("fourcc"))
    for name, actual in (("width", mode.width), ("height", mode.height), ("fps", mode.fps)):
        if camera[name] != actual:
            option = name if name == "fps" else f"capture_{name}"
            raise RuntimeError(f"OpenCVCamera({path}) failed to set {option}={camera[name]}")
    return host.open_video(path, mode)


def teleoperate(pairs: list[tuple[Arm, Arm]], cameras: dict[str, CameraStream], fps: float) -> None:
    """Have each follower copy its leader, until Ctrl-C."""
    host, previews = this_host(), os.getenv("SPINE_LAB_PREVIEWS")
    last_frame, last_preview = dict.fromkeys(cameras, host.now()), dict.fromkeys(cameras, 0.0)
    while True:
        started = host.now()
        for name, camera in cameras.items():
            if frame := camera.next_frame(0):
                last_frame[name] = started
                if previews and started > last_preview[name] + 0.5:
                    last_preview[name] = started
                    save_preview(frame, HERE / previews / f"{name}.ppm")
            elif started > last_frame[name] + 0.5:
                raise TimeoutError(f"OpenCVCamera({name}) latest frame is too old")
        for leader, follower in pairs:
            follower.read()
            follower.write(leader.read())
        host.sleep(max(0.0, started + 1 / fps - host.now()))
        print(f"Teleop loop time: {1000 * (host.now() - started):.2f}ms (a stand-in for LeRobot)")


def main() -> None:
    """Connect the leaders, then the followers and their cameras. Torque goes off at the end."""
    options = read_options(sys.argv[1:])
    robot = options["robot"]
    leaders = connect_arms(options["teleop"], "teleoperators")
    followers = connect_arms(robot, "robots")
    settings = dict(robot.get("cameras") or {})
    for side in ("left", "right"):
        own = robot.get(f"{side}_arm_config", {}).get("cameras") or {}
        settings |= {f"{side}_{name}": camera for name, camera in own.items()}
    with ExitStack() as stack:
        cameras = {n: stack.enter_context(closing(connect_camera(c))) for n, c in settings.items()}
        for follower in followers:
            follower.enable_torque()
        try:
            teleoperate(list(zip(leaders, followers, strict=True)), cameras, options.get("fps", 30))
        except KeyboardInterrupt:
            for follower in followers:
                follower.disable_torque()


if __name__ == "__main__":
    main()
