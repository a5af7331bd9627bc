"""LeRobot: `lerobot-teleoperate` and `lerobot-record`, with SO-100, SO-101 or Koch arms."""

from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import Any

from spine_lab.adapters.operator import Verb
from spine_lab.devices.drafting import ONLY_SIDE, DraftProfile
from spine_lab.devices.knowledge import Knowledge, Signature
from spine_lab.devices.scanning import Attached
from spine_lab.devices.servos.drafting import LEROBOT_MOTORS, draft_chain
from spine_lab.engine.errors import InputError
from spine_lab.profile.command_line import CommandLine, quote
from spine_lab.profile.stacks.lerobot_options import (
    Arm,
    CameraOptions,
    LeRobotOptions,
    camera_kinds,
)
from spine_lab.profile.stacks.lerobot_suggestion import suggest_command

A_DAY_S = "86400"
START_S = 120
"""LeRobot imports PyTorch, which takes up to a minute on a small computer."""


class LeRobot:
    """A Stack. An arm's `calibration` is an option of ours: the file that its id leads to."""

    PROGRAMS = ("lerobot-teleoperate", "lerobot-record")
    VARIABLES = (
        *("HF_LEROBOT_CALIBRATION", "HF_LEROBOT_HOME", "HF_HOME", "XDG_CACHE_HOME"),
        "HF_HUB_OFFLINE",
    )
    KNOWLEDGE = Knowledge(
        signatures=[
            Signature(
                pattern="Could not connect on port|Missing motor IDs|different firmware versions"
                "|Failed to (sync )?(read|write)|Mismatch between calibration values",
                parts=["servo_chain"],
            ),
            Signature(
                pattern="Failed to open \\w+Camera|failed to set (fps|capture_)"
                "|latest frame is too old|Timed out waiting for frame|read thread is not running",
                parts=["camera"],
            ),
        ]
    )

    def claims(self, argv: list[str]) -> bool:
        return _program(argv) is not None

    def suggest(
        self, attached: list[Attached], variables: Mapping[str, str]
    ) -> tuple[str, str] | None:
        return suggest_command(attached, variables)

    def draft(self, draft: DraftProfile, line: CommandLine, file: str | None) -> dict[str, object]:
        options = LeRobotOptions(line)

        def watch(name: str, part: str, option: str, **rule: str) -> None:
            if file:
                setting = {"part": part, "file": file, "option": option, **rule}
                draft.put(f"configuration.settings.{name}", setting)

        for arm in options.arms:
            if not options.get(f"{arm.prefix}port"):
                raise InputError(f"the command has no --{arm.prefix}port")
            part = draft_chain(draft, arm.side, arm.role, _chain(options, arm))
            watch(f"{part}_port", part, f"{arm.prefix}port", holds="port")
            watch(f"{part}_calibration", part, f"{arm.prefix}calibration", holds="calibration")
        for follower in (arm for arm in options.arms if arm.role == "follower"):
            leader = next(a for a in options.arms if (a.role, a.side) == ("leader", follower.side))
            # A Koch leader has no such option, so it is the follower that must give way.
            fixed, free = (follower, leader) if leader.type.uses_degrees else (leader, follower)
            watch(f"{fixed.part}_units", fixed.part, f"{fixed.prefix}use_degrees")
            watch(
                f"{free.part}_units",
                free.part,
                f"{free.prefix}use_degrees",
                same_as=f"{fixed.part}_units",
            )
        known = {kind.LEROBOT_TYPE: (driver, kind) for driver, kind in camera_kinds().items()}
        for camera in options.cameras():
            if (named := str(camera.settings.get("type"))) not in known:
                draft.doubts.append(f"{camera.key}: a camera of this type is not checked")
                continue
            driver, kind = known[named]
            _draft_camera(draft, camera, driver)
            for option, field in kind.LEROBOT_OPTIONS.items():
                given = str(camera.settings.get(option) or "")
                if given and (field != "serial" or given.isdecimal()):
                    dotted = f"{camera.whole}.{camera.key}.{option}"
                    watch(f"{camera.part}_{field}", camera.part, dotted, holds=field)
        kinds = " and ".join(str(options.get(f"{group}.type")) for group in ("robot", "teleop"))
        draft.put("identity.name", f"LeRobot {kinds}")
        if options.arms[0].side == ONLY_SIDE:
            draft.put("procedures.teleoperate", "Take hold of the leader.")
        draft.put(
            "safety.before_motion",
            "Each follower is about to jump to its leader's pose, and it goes limp and drops when "
            "LeRobot stops. Is every arm folded at rest, and everyone clear, with the power plug "
            "in reach?",
        )
        return {"ready": "Teleop loop time|Recording episode", "timeout_s": START_S}

    def read(self, line: CommandLine, option: str) -> str | None:
        options = LeRobotOptions(line)
        for arm in options.arms:
            if option == f"{arm.prefix}calibration":
                return str(options.calibration_file(arm))
            if option == f"{arm.prefix}use_degrees":
                return str(options.uses_degrees(arm)).lower()
        value = options.get(option)
        return value if isinstance(value, str) else None

    def write(self, line: CommandLine, option: str, value: str) -> str:
        options = LeRobotOptions(line)
        for arm in options.arms:
            if option == f"{arm.prefix}calibration":
                return options.with_value(
                    f"{arm.group}.id", Path(value).stem.removesuffix(arm.id_suffix)
                )
        wholes = (c.whole for c in options.cameras() if option.startswith(f"{c.whole}."))
        return options.with_value(option, value, next(wholes, None))

    def serial_ports(self, line: CommandLine) -> list[str]:
        options = LeRobotOptions(line)
        return [str(options.get(f"{arm.prefix}port")) for arm in options.arms]

    def launch(self, line: CommandLine, ports: Mapping[str, str], scratch: Path) -> list[str]:
        options = LeRobotOptions(line)
        named = {f"{arm.prefix}port": options.get(f"{arm.prefix}port") for arm in options.arms}
        overrides = {option: ports[port] for option, port in named.items() if port in ports}
        if _program(line.argv) == "lerobot-record":
            overrides |= {
                "dataset.root": str(scratch / "dataset"),
                "dataset.push_to_hub": "false",
                "dataset.episode_time_s": A_DAY_S,
                "resume": "false",
                "play_sounds": "false",
            }
        elif options.get("teleop_time_s"):
            overrides["teleop_time_s"] = A_DAY_S
        return options.argv_with(overrides)

    def instruction(self, line: CommandLine, part: str, verb: Verb) -> str:
        options = LeRobotOptions(line)
        if (arm := next((arm for arm in options.arms if arm.part == part), None)) is None:
            return ""
        flags = {"type": arm.type.single, "port": options.get(f"{arm.prefix}port")}
        if verb == "calibrate":
            file = options.calibration_file(arm)
            flags |= {"id": file.stem, "calibration_dir": file.parent}
        listed = " ".join(quote(f"--{arm.group}.{name}={value}") for name, value in flags.items())
        if verb == "calibrate":
            return (
                f"Support it, as it goes limp, and run `lerobot-calibrate {listed}`. If it offers "
                "to use the file, answer `c`. Start at mid-range, and sweep each joint "
                "to both stops."
            )
        return f"Run `lerobot-setup-motors {listed}`." if verb == "restore" else ""


def _program(argv: list[str]) -> str | None:
    """Find the program, also after `uv run` or as `python -m lerobot.scripts.lerobot_record`."""
    for word in argv:
        name = PurePosixPath(word).name.removesuffix(".py").rpartition(".")[2].replace("_", "-")
        if name in LeRobot.PROGRAMS and not word.startswith("--"):
            return name
    return None


def _chain(options: LeRobotOptions, arm: Arm) -> dict[str, Any]:
    servos: dict[str, dict[str, Any]] = {}
    for index, motor in enumerate(LEROBOT_MOTORS):
        servos[motor] = {"id": index + 1, "model": arm.type.models[index]}
        if travel_deg := arm.type.travel_deg[index]:
            servos[motor]["travel_deg"] = travel_deg
        if motor in arm.type.reversed_motors:
            servos[motor]["drive_mode"] = 1
    # Of a pair that disagrees, the one whose units cannot be degrees, or else the follower, rules.
    pair = [other for other in options.arms if other.side == arm.side]
    uses_degrees = options.uses_degrees(pair[0]) and pair[1].type.uses_degrees
    return {
        "driver": arm.type.driver,
        "bauds": [1_000_000],
        "calibration": str(options.calibration_file(arm)),
        "units": "degrees" if uses_degrees else "percent",
        "servos": servos,
    }


def _draft_camera(draft: DraftProfile, camera: CameraOptions, driver: str) -> None:
    rate = str(camera.settings.get("fps") or "")
    draft.add_parts((f"{camera.part}_cable", "usb_cable"), (camera.part, "camera"))
    settings = {"driver": driver, "fps": int(rate) if rate.isdecimal() and int(rate) else 30}
    draft.put(f"interfaces.interfaces.{camera.part}", settings)
    draft.put(f"components.goals.streams.{camera.part}", {})
