"""The launcher: connects both followers and their grippers, and serves them to the client."""

from spine_lab.adapters import this_host
from xtrainer import rpc
from xtrainer.follower import Follower
from xtrainer.guards import guard
from xtrainer.settings import load_settings

SERVER_HOST = "127.0.0.1"
SERVER_PORT = 6001

CONTROLLERS = {
    "left": "192.168.5.1",
    "right": "192.168.5.2",
}


class RobotServer:
    """What the client can ask for. Poses and answers go by side."""

    def __init__(self, followers: dict[str, Follower]) -> None:
        self._followers = followers
        self._following: set[str] = set()

    def firmware(self) -> dict[str, tuple[int, ...]]:
        """Return each controller's version."""
        return {side: follower.firmware() for side, follower in self._followers.items()}

    def home(self, side: str, joints: list[float]) -> None:
        """Take one arm to its start pose."""
        self._followers[side].home(joints)

    def step(self, poses: dict[str, list[float]]) -> None:
        """Send each pose on to its arm, if that is safe. An arm with no pose stays put."""
        for side, follower in self._followers.items():
            arm = follower.watch()
            if side in poses:
                guard(side, poses[side], arm, starting=side not in self._following)
                follower.follow(poses[side])
        self._following = set(poses)


def main() -> None:
    """Connect, then serve until stopped."""
    host = this_host()
    settings = load_settings()
    followers = {}
    for side, address in CONTROLLERS.items():
        print(f"Connecting to the {side} arm at {address}")
        followers[side] = Follower(host, address, settings[f"GRIPPER_{side.upper()}"])
    rpc.serve(host, SERVER_HOST, SERVER_PORT, RobotServer(followers))


if __name__ == "__main__":
    main()
