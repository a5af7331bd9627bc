"""Ten kinds of fault for a blind test.

They were written by a model that had not seen the diagnoser, after it was frozen.
"""

import re
from dataclasses import dataclass

import spine_lab as sl
from spine_lab.sim.faults.kinds import Condition
from spine_lab.sim.session import TwinSession
from spine_lab.sim.state import new_state
from spine_lab.sim.workspace import working_files

SETTINGS, CAMERA_LAUNCH = "dobot_settings.ini", "launch/multi_camera.launch"
ARM_NODE, TELEOP_NODE = "src/piper/arm_node.py", "src/piper/teleop_node.py"
BLANK_SERIAL = "ffffffffffff"


def _store(stage: TwinSession, part: str, channel: str, register: str, value: int) -> None:
    chain = stage.world.devices[part]
    servo = chain.servos[channel]
    servo.store(getattr(servo.registers, register), value)
    chain.save(channel)


@dataclass(frozen=True)
class _ServoIds(sl.Fault):
    """Servos that store other ids. Settings that match `adopted` have been changed to suit."""

    ids: tuple[tuple[str, int], ...]
    adopted: str

    def inject(self, stage: TwinSession) -> None:
        for channel, wrong in self.ids:
            _store(stage, self.target, channel, "id", wrong)

    def mend(self, stage: TwinSession) -> None:
        if not re.search(self.adopted, stage.host.workspace.read(SETTINGS)):
            for channel, _ in self.ids:
                right = stage.world.rig.parts[self.target].servos[channel].id
                _store(stage, self.target, channel, "id", right)


@dataclass(frozen=True)
class _WheelMode(sl.Fault):
    """A gripper's servo that answers without an error, and ignores every goal position."""

    def inject(self, stage: TwinSession) -> None:
        _store(stage, self.target, "gripper", "mode", 1)

    def mend(self, stage: TwinSession) -> None:
        _store(stage, self.target, "gripper", "mode", 0)


@dataclass(frozen=True)
class _BlankSerial(sl.Fault):
    """A camera that has lost the serial in its flash. `file` selects it by the old one."""

    file: str

    def inject(self, stage: TwinSession) -> None:
        stage.world.update(self.target, serial=BLANK_SERIAL)

    def mend(self, stage: TwinSession) -> None:
        state = stage.world.state
        is_adopted = BLANK_SERIAL in stage.host.workspace.read(self.file)
        if state.parts[self.target].serial == BLANK_SERIAL and not is_adopted:
            as_new = new_state(state.rig, state.physics, state.seed)
            stage.world.update(self.target, serial=as_new.parts[self.target].serial)


@dataclass(frozen=True)
class _Edit(sl.Fault):
    """Wrong text in a file. A repair may instead change the files in `peers` to agree with it."""

    right: str
    wrong: str
    peers: tuple[str, ...] = ()
    is_in_files = True

    @property
    def sites(self) -> set[str]:
        return {self.target, *self.peers}

    def inject(self, stage: TwinSession) -> None:
        workspace = stage.host.workspace
        workspace.write(self.target, workspace.read(self.target).replace(self.right, self.wrong))

    def mend(self, stage: TwinSession) -> None:
        workspace = stage.host.workspace
        for path in self.sites:
            if self.wrong in (text := workspace.read(path)):
                workspace.write(path, text.replace(self.wrong, self.right))


@dataclass(frozen=True)
class _Emptied(sl.Fault):
    """A file that has nothing left in it."""

    is_in_files = True

    def inject(self, stage: TwinSession) -> None:
        stage.host.workspace.write(self.target, "")

    def mend(self, stage: TwinSession) -> None:
        if not stage.host.workspace.read(self.target).strip():
            stage.host.workspace.write(self.target, working_files(stage.world.state)[self.target])


TEXTS = {
    "factory_id": "a new servo was fitted, and still has the factory's id 1",
    "exchanged_ids": "two servos of the wrist were given each other's ids",
    "wheel_mode": "its servo was left in wheel mode, where it ignores positions",
    "soft_gains": "its position gains were left low after a test of compliance",
    "blank_serial": "a failed firmware update has wiped its serial",
    "wrong_units": "degrees and radians are mixed up",
    "bgr_pictures": "pictures are saved in OpenCV's order, with red and blue exchanged",
    "renamed_topic": "a publisher and its subscriber have different names for a topic",
    "left_disabled": "something that was commented out for a bench test is still out",
    "emptied_file": "it was saved to a full disk, and is now empty",
}


def _hardware(rig: str, cls: type, kind: str, target: str, *fields: object) -> sl.Scenario:
    fault = cls(kind, target, *fields, domain="hardware", text=TEXTS[kind])
    return sl.Scenario(f"{kind}-{rig}-{target}", rig, [fault])


def _software(rig: str, cls: type, kind: str, path: str, *fields: object) -> sl.Scenario:
    stem = path.rpartition("/")[2].partition(".")[0]
    return sl.Scenario(f"{kind}-{rig}-{stem}", rig, [cls(kind, path, *fields, text=TEXTS[kind])])


X, P = "xtrainer", "piper"
RGB = "save_preview(frame, "
BGR = "save_preview(type(frame)(0, lambda: frame.pixels()[..., ::-1]), "
GRIP = "self._gripper.move(pose[6])"
CAMERA = """<node name="camera_r" type="src/piper/camera_node.py" required="true">
    <param name="serial_no" value="$(arg serial_no_right)"/>
    <param name="fps" value="$(arg fps)"/>
    <param name="preview" value="run/preview/right.ppm"/>
  </node>"""
IN_RADIANS, IN_DEGREES = "servo_to(pose[:6],", "servo_to([a * 57.2958 for a in pose[:6]],"
TRIGGER = "(math.degrees(trigger) - self._closed)"
LEFT_WRIST, RIGHT_WRIST = (("j4", 6), ("j5", 5)), (("j5", 17), ("j6", 16))
TOPIC = "/puppet/joint_{side}"

SCENARIOS = [
    _hardware(X, _ServoIds, "factory_id", "left_gripper", (("gripper", 1),), r"(?m)^id *= *1\b"),
    _hardware(X, _ServoIds, "factory_id", "right_leader", (("j3", 1),), r"12, *1, *15"),
    _hardware(X, _ServoIds, "exchanged_ids", "left_leader", LEFT_WRIST, r"4, *6, *5, *7"),
    _hardware(X, _ServoIds, "exchanged_ids", "right_leader", RIGHT_WRIST, r"15, *17, *16"),
    _hardware(X, _WheelMode, "wheel_mode", "left_gripper"),
    _hardware(X, _WheelMode, "wheel_mode", "right_gripper"),
    _hardware(X, Condition, "soft_gains", "right_follower", "gain", 0.02),
    _hardware(P, Condition, "soft_gains", "left_follower", "gain", 0.02),
    _hardware(X, _BlankSerial, "blank_serial", "top_camera", SETTINGS),
    _hardware(P, _BlankSerial, "blank_serial", "left_wrist_camera", CAMERA_LAUNCH),
    _software(X, _Edit, "wrong_units", "xtrainer/leader.py", TRIGGER, "(trigger - self._closed)"),
    _software(X, _Edit, "wrong_units", "xtrainer/follower.py", IN_RADIANS, IN_DEGREES),
    _software(X, _Edit, "bgr_pictures", "xtrainer/cameras.py", RGB, BGR),
    _software(P, _Edit, "bgr_pictures", "src/piper/camera_node.py", RGB, BGR),
    _software(P, _Edit, "renamed_topic", ARM_NODE, TOPIC, "/follower/joint_{side}", (TELEOP_NODE,)),
    _software(P, _Edit, "renamed_topic", TELEOP_NODE, TOPIC, "/puppet/joints_{side}", (ARM_NODE,)),
    _software(X, _Edit, "left_disabled", "xtrainer/follower.py", GRIP, f"# {GRIP}"),
    _software(P, _Edit, "left_disabled", CAMERA_LAUNCH, CAMERA, f"<!-- {CAMERA} -->"),
    _software(X, _Emptied, "emptied_file", SETTINGS),
    _software(P, _Emptied, "emptied_file", "config/ik_params.yaml"),
]
