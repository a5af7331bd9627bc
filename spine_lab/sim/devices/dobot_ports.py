"""The controller's end of a TCP connection, for each port that it serves."""

import json
import math
import re
from collections import deque
from collections.abc import Iterable

from spine_lab.drivers import dobot
from spine_lab.drivers.dobot import Mode
from spine_lab.sim.devices.device import BACKLOG, TcpSession
from spine_lab.sim.devices.dobot_controller import FIRMWARE, SOFTWARE_ESTOP, Controller

FAILED, UNKNOWN, ARGUMENT_COUNT, ARGUMENT_TYPE, ARGUMENT_RANGE = -1, -10000, -20000, -30000, -40000

_REQUEST = re.compile(r"(\w*)\s*\((.*)", re.DOTALL)
_DECORATION = re.compile(r"[a-z_{}](?:(?<=[{}])|[a-z_]*=)")
"""A brace, or the name of an argument. Begun with one class, the search is quicker."""
_Answer = tuple[int, str]


class _Session(TcpSession):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self.controller = controller


class NotInTcpMode(TcpSession):
    """A command port of a controller that takes its commands from somewhere else."""

    def receive(self, data: bytes) -> None:
        self.outbox[:] = dobot.NOT_IN_TCP_MODE.encode("ascii")


class _Feedback(_Session):
    def tick(self, now: float) -> None:
        self.outbox += self.controller.feedback(now)
        if len(self.outbox) > BACKLOG:
            del self.outbox[: dobot.PACKET_SIZE]


class _Http(_Session):
    def receive(self, data: bytes) -> None:
        if b" /settings/version " in data:
            body = json.dumps({"system": "V3", "servo": "V3", "control": FIRMWARE}, indent="\t")
        elif b" /properties/controllerType " in data:
            body = json.dumps({"name": "Nova 2"})
        else:
            if b" HTTP/" in data:
                self.outbox += b"HTTP/1.0 404 Not Found\r\nContent-Length: 0\r\n\r\n"
            return
        self.outbox += f"HTTP/1.0 200 OK\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()


class _Commands(_Session):
    """Requests have no terminator: each ends at its closing bracket."""

    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self._partial = ""
        self._queue: deque[str] = deque()

    def receive(self, data: bytes) -> None:
        requests = (self._partial + data.decode("ascii", "replace")).split(")")
        self._partial = requests.pop()[-BACKLOG:]
        self._queue.extend(requests)
        self.tick(0)

    def tick(self, now: float) -> None:
        while self._queue:
            request = self._queue[0].strip()
            match = _REQUEST.fullmatch(request)
            name, listed = (match[1].lower(), _DECORATION.sub("", match[2])) if match else ("", "")
            if self._must_wait(name):
                return
            self._queue.popleft()
            error, values = self._answer(name, listed.split(",") if listed.strip() else [])
            self.outbox += f"{error},{{{values}}},{request});".encode("ascii", "replace")
            del self.outbox[:-BACKLOG]

    def is_idle(self) -> bool:
        return not self._queue

    def _answer(self, name: str, arguments: list[str]) -> _Answer:
        numbers: list[float] = []
        try:
            numbers.extend(map(float, arguments))
        except ValueError:
            return ARGUMENT_TYPE - len(numbers) - 1, ""
        if not math.isfinite(sum(numbers)):
            return ARGUMENT_RANGE - 1, ""
        return self._run(name, numbers)

    def _must_wait(self, name: str) -> bool:
        return False

    def _run(self, name: str, numbers: list[float]) -> _Answer:
        raise NotImplementedError


class _Dashboard(_Commands):
    def _run(self, name: str, numbers: list[float]) -> _Answer:
        controller = self.controller
        match name, numbers:
            case "getangle", []:
                return 0, _listed(map(math.degrees, controller.arm.joints))
            case "getpose", _:
                return 0, _listed(controller.pose())
            case "robotmode", []:
                return 0, str(controller.mode.value)
            case "geterrorid", []:
                return 0, json.dumps([controller.alarms, *[[]] * 6], separators=(",", ":"))
            case "enablerobot", _:
                return 0 if controller.enable() else FAILED, ""
            case "disablerobot", []:
                controller.disable()
            case "emergencystop", []:
                controller.disable(SOFTWARE_ESTOP)
            case "clearerror" | "poweron", []:
                controller.clear_alarms()
            case "resetrobot", []:
                controller.halt()
            case "speedfactor" | "speedj" | "accj", [percent] if not 1 <= percent <= 100:
                return ARGUMENT_RANGE - 1, ""
            case "speedfactor", [percent]:
                controller.speed_factor = percent / 100
            case "speedj", [percent]:
                controller.joint_speed = percent / 100
            case "settool", [_, _, _, millimetres, _, _, _]:
                controller.tool_reach = millimetres / 1000
            case "do", [index, on] if 1 <= index <= 64:
                bit = 1 << int(index) - 1
                controller.outputs = controller.outputs | bit if on else controller.outputs & ~bit
            case ("accj" | "tool", [_]) | ("stopdrag", []):
                pass
            case _:
                return ARGUMENT_COUNT if name in _DASHBOARD else UNKNOWN, ""
        return 0, ""


_DASHBOARD = {
    *("getangle", "robotmode", "geterrorid", "disablerobot", "emergencystop", "clearerror"),
    *("poweron", "resetrobot", "speedfactor", "speedj", "accj", "settool", "do", "tool"),
    "stopdrag",
}


class _Motion(_Commands):
    def _must_wait(self, name: str) -> bool:
        return name in ("sync", "jointmovj") and self.controller.mode == Mode.RUNNING

    def _run(self, name: str, numbers: list[float]) -> _Answer:
        if name == "sync":
            return 0, ""
        if name not in ("servoj", "jointmovj"):
            return UNKNOWN, ""
        if len(numbers) < 6:
            return ARGUMENT_COUNT, ""
        joints = list(map(math.radians, numbers[:6]))
        if name == "jointmovj":
            return 0 if self.controller.move(joints) else FAILED, ""
        seconds = numbers[6] if len(numbers) > 6 else 0.1
        if not 0.02 <= seconds <= 3600:
            return ARGUMENT_RANGE - 7, ""
        # Dobot's guide says that ServoJ has no reply, but the X-Trainer's own script waits for one.
        return 0 if self.controller.move(joints, seconds) else FAILED, ""


def _listed(values: Iterable[float]) -> str:
    return ",".join([f"{value:f}" for value in values])


SESSIONS: dict[int, type[_Session]] = {
    dobot.DASHBOARD_PORT: _Dashboard,
    dobot.MOTION_PORT: _Motion,
    dobot.FEEDBACK_PORT: _Feedback,
    dobot.HTTP_PORT: _Http,
}
