"""What the checks of one cycle share."""

from contextlib import closing
from dataclasses import dataclass

from spine_lab.adapters import Holder
from spine_lab.adapters.host import facade
from spine_lab.debug.checks import ros
from spine_lab.devices.context import DeviceContext, held_by
from spine_lab.devices.findings import Finding, unusable
from spine_lab.drivers.ros1 import Topic
from spine_lab.profile import Profile


@dataclass
class CheckContext(DeviceContext):
    """A rig under examination, with its whole profile and its known-good software."""

    profile: Profile
    known_good: dict[str, str]

    def __post_init__(self) -> None:
        self.host = facade(self.host)

    def judge_held_camera(self, part: str, holder: Holder, frames: Finding) -> Finding:
        """Judge a camera that another process has open. If that is ROS, its topic will do."""
        if part not in self.profile.goals.publishes:
            return super().judge_held_camera(part, holder, frames)
        name, pictures = self.profile.goals.publishes[part].topic, set[bytes]()
        with closing(ros.open_tap(self.host, self.profile, [part])) as tap:
            deadline = self.host.now() + 2 * self.profile.tolerances.stale_s
            while len(pictures - {b""}) < 2 and self.host.now() < deadline:
                self.host.sleep(0.1)
                pictures.add(tap.latest().topics.get(name, Topic()).picture)
            if reason := ros.silence(tap.latest(), name):
                return unusable(part, f"{held_by(holder)}, and {reason}")
        if len(pictures - {b""}) < 2:
            return frames.failed(f"the picture on {name} does not change")
        return frames.passed(f"ROS holds it, and the picture on {name} changes")
