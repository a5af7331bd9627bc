"""The mission console: acts on the view's commands, and runs the mission on a thread."""

import queue
import tempfile
import threading
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spine_lab.adapters.constraints import Constraints
from spine_lab.engine.errors import SpineError
from spine_lab.team import events
from spine_lab.team.conversation import OpenQuestion
from spine_lab.team.mission_loop import STEP_S
from spine_lab.ui.geojson import to_geojson
from spine_lab.ui.mcap import export_mcap
from spine_lab.ui.missions.examples import example_missions
from spine_lab.ui.missions.site import keep_outs, walls_of
from spine_lab.ui.missions.view import MissionView, preview

if TYPE_CHECKING:
    from spine_lab.ui.mission import Mission

REDRAW_S = 0.15


class MissionConsole:
    """A mission's controls. Once it has ended, Run starts the next one in the same `mission`."""

    def __init__(self, mission: "Mission") -> None:
        self.mission, self.speed = mission, 20.0
        self._thread, self._lock = threading.Thread(), threading.RLock()
        self._replies: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        self._question: events.Said | None = None
        self._awaits_reply = self._is_driving = False
        self._error, self._drawn_at, self._stepped_at = "", 0.0, 0.0
        self._clicked = threading.Event()
        self._examples = example_missions(mission.team)
        self._preview = preview(mission.team)
        history, walls = mission.events or self._preview, walls_of(mission.team)
        self.widget = MissionView(list(history), walls, controls=self._controls())
        self.widget.on_msg(lambda _, message, buffers: self.do(**message))

    def do(self, command: str, value: Any = None) -> None:
        """Act on a command of the view. If it is refused, the view says why."""
        mission = self.mission
        actions: dict[str, Callable[[], object]] = {
            "run": lambda: self._start(value),
            "amend": lambda: mission.amend(value),
            "reply": lambda: self._reply(value),
            "pause": mission.pause,
            "unpause": mission.unpause,
            "interrupt": self._interrupt,
            "speed": lambda: setattr(self, "speed", float(value)),
            "keep_out": lambda: self._keep_out(value),
            "lift": lambda: self._lift(value),
            "export": lambda: self._export(value),
        }
        if command not in actions:
            return
        with self._lock:
            self._error = ""
            try:
                actions[command]()
            except SpineError as error:
                self._error = str(error)
            self.widget.controls = self._controls()
        self._clicked.set()

    def refresh(self) -> None:
        """Bring the view up to date."""
        with self._lock:
            self.widget.show(list(self.mission.events or self._preview))
            self.widget.controls = self._controls()
            self._drawn_at = time.monotonic()

    def follow(self) -> None:
        """Refresh after a step, unless that has just been done."""
        if time.monotonic() > self._drawn_at + REDRAW_S or self.mission.is_paused:
            self.refresh()

    def wait(self) -> None:
        """Return once the mission that Run started has ended."""
        if self._thread.is_alive():
            self._thread.join()

    @property
    def _is_running(self) -> bool:
        return self._is_driving or self.mission.is_running

    def _controls(self) -> dict[str, Any]:
        mission, question = self.mission, self._question
        running = "paused" if mission.is_paused else "running"
        return {
            "phase": running if self._is_running else "idle",
            "text": mission.text,
            "question": question and {"text": question.text, "options": question.options},
            "error": self._error,
            "examples": self._examples,
            "keep_outs": keep_outs(mission.given_constraints, mission.team.prior),
            "formats": list(self._writers()) if mission.events else [],
            "speed": self.speed,
        }

    def _reply(self, text: str) -> None:
        question, self._question = self._question, None
        if question and self._awaits_reply:
            self._replies.put(text)
        elif question:
            self.mission.amend(text)

    def _start(self, text: str) -> None:
        if self._is_running:
            return
        if self.mission.answer or text != self.mission.text.strip():
            self._preview = preview(self.mission.team)
            self.mission.start_over(text)
        self._is_driving, self._replies = True, queue.SimpleQueue()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def _run(self) -> None:
        mission = self.mission
        ask, mission.ask = mission.ask, self._ask
        try:
            mission.run(self._keep_pace)
        except SpineError as error:
            self._error = str(error)
        finally:
            mission.ask, self._question, self._is_driving = ask, None, False
            self.refresh()

    def _keep_pace(self) -> None:
        if not self.mission.team.is_real:  # A real team keeps its own time.
            self._clicked.wait(self._stepped_at + STEP_S / self.speed - time.monotonic())
            self._clicked.clear()
            self._stepped_at = time.monotonic()

    def _ask(self, question: str) -> str | None:
        said = (event for event in reversed(self.mission.events) if isinstance(event, events.Said))
        self._awaits_reply = must_wait = not isinstance(question, OpenQuestion)
        self._question = next(said)
        self.refresh()
        return self._replies.get() if must_wait else None

    def _interrupt(self) -> None:
        self.mission.interrupt()
        self._replies.put(None)

    def _keep_out(self, corners: list[list[float]]) -> None:
        polygon = [(round(x, 1), round(y, 1)) for x, y in corners]
        self.mission.constrain({"keep_out": [{"polygon": polygon}]})

    def _lift(self, index: int) -> None:
        areas = self.mission.given_constraints.keep_out[index : index + 1]
        self.mission.lift(Constraints(keep_out=areas))

    def _writers(self) -> dict[str, tuple[str, Callable[[Path], object]]]:
        """By format, the name of the file and what writes it."""
        mission = self.mission
        writers: dict[str, tuple[str, Callable[[Path], object]]] = {
            "Report": ("mission.html", mission.report),
            "MCAP": ("mission.mcap", partial(export_mcap, mission)),
        }
        if mission.team.prior.origin:
            writers["GeoJSON"] = "mission.geojson", partial(to_geojson, mission)
        return writers

    def _export(self, kind: str) -> None:
        name, write = self._writers()[kind]
        with tempfile.TemporaryDirectory() as folder:
            write(path := Path(folder, name))
            self.widget.send({"file": name}, [path.read_bytes()])
