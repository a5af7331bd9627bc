"""The mission console. It draws the mission's events, and runs it on a thread."""

import queue
import threading
import time
from collections.abc import Sequence

import ipywidgets as widgets

from spine_lab.assembly.field import FieldTwin
from spine_lab.engine.errors import SpineError
from spine_lab.sim.field.world import Box
from spine_lab.team.conversation import OpenQuestion
from spine_lab.team.events import Event
from spine_lab.team.mission import Mission
from spine_lab.team.mission_loop import STEP_S
from spine_lab.ui.controls import ButtonRow, Choice, Work, panel
from spine_lab.ui.mission_views import preview_events, render_snapshot, walls_of
from spine_lab.ui.rendering import render_macro
from spine_lab.ui.snapshot import MissionSnapshot

REDRAW_S = 0.25


class ReplayPlayer:
    """Shows a mission at the slider's time. At the slider's end, it follows new events."""

    def __init__(self, walls: Sequence[Box]) -> None:
        self._walls, self._events = walls, list[Event]()
        self._last = MissionSnapshot()
        self.headline, self.picture = widgets.HTML(), widgets.HTML()
        self.slider = widgets.IntSlider(max=0, description="Replay, s", layout={"width": "auto"})
        self.slider.observe(lambda _: self._draw(), "value")
        self.widget = panel(self.headline, self.slider, self.picture)

    def show(self, events: Sequence[Event]) -> None:
        """Display a mission's events so far."""
        follows = self.slider.value == self.slider.max or len(events) < len(self._events)
        self._events = list(events)
        self._last = MissionSnapshot.of(self._events)
        self.slider.max = round(self._last.time)
        self.slider.value = self.slider.max if follows else self.slider.value
        self._draw()

    def _draw(self) -> None:
        is_latest = self.slider.value == self.slider.max
        snapshot = self._last if is_latest else MissionSnapshot.of(self._events, self.slider.value)
        self.headline.value = render_macro("team.headline", snapshot)
        self.picture.value = render_snapshot(snapshot, self._last, self._walls)


class MissionConsole:
    """A mission's widgets. Once `mission` has ended, Run replaces it with a new one."""

    def __init__(self, mission: Mission) -> None:
        self.mission, self._thread = mission, threading.Thread()
        self._replies: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        self._is_running, self._question = False, ""
        self.box = widgets.Textarea(mission.text, rows=2, layout={"width": "auto"})
        self.buttons, self._message = ButtonRow(self._do), widgets.HTML()
        paces = {"5 times": 5, "20 times": 20, "100 times": 100, "flat out": 1e9}
        self.pace = widgets.Dropdown(options=paces, value=20, description="Speed")
        self.player = ReplayPlayer(walls_of(mission.team))
        controls = widgets.HBox([self.buttons.widget])
        if isinstance(mission.team, FieldTwin):
            controls.children += (self.pace,)
        self.widget = panel(self._message, self.box, controls, self.player.widget)
        self.refresh()

    def refresh(self) -> None:
        """Redraw the mission, and update the buttons."""
        self.player.show(self.mission.events or preview_events(self.mission.team))
        send = (
            Choice("Reply", self._reply, True) if self._question else Choice("Amend", self._amend)
        )
        running = [send, Choice("Interrupt", self._interrupt)]
        self.buttons.offer(running if self._is_running else [Choice("Run", self._start, True)])
        self.box.placeholder = "Add to the mission" if self._is_running else "What should they do?"

    def wait(self) -> None:
        """Return once the mission has ended."""
        if self._thread.is_alive():
            self._thread.join()

    def _do(self, work: Work) -> None:
        try:
            work()
        except SpineError as error:
            self._message.value = render_macro("message", str(error), True)

    def _start(self) -> None:
        if self._is_running:
            return
        if self.mission.events or self.box.value != self.mission.text:
            self.mission = self.mission.again(self.box.value)
        self.mission.ask, self._replies = self._ask, queue.SimpleQueue()
        self.mission.tell = lambda message: self.player.show(self.mission.events)
        self._is_running, self.box.value = True, ""
        self._message.value = render_macro("message", self.mission.text)
        self.refresh()
        self._thread = threading.Thread(target=self._do, args=[self._run], daemon=True)
        self._thread.start()

    def _run(self) -> None:
        drawn = time.monotonic()

        def keep_pace() -> None:
            nonlocal drawn
            if isinstance(self.mission.team, FieldTwin):  # A real team keeps its own time.
                time.sleep(STEP_S / self.pace.value)
            if time.monotonic() > drawn + REDRAW_S:
                self.player.show(self.mission.events)
                drawn = time.monotonic()

        try:
            self.mission.run(keep_pace)
        finally:
            self._is_running, self._message.value = False, ""
            self.box.value = self.box.value or self.mission.text
            self.refresh()

    def _ask(self, question: str) -> str | None:
        if isinstance(question, OpenQuestion):
            self._message.value = render_macro("prompt", question, "")
            return None
        self._question, self._message.value = question, render_macro("prompt", question, "")
        self.refresh()
        reply = self._replies.get()
        self._question, self._message.value = "", render_macro("message", self.mission.text)
        self.refresh()
        return reply

    def _reply(self) -> None:
        if self.box.value.strip():
            self._replies.put(self.box.value)
            self.box.value = ""

    def _amend(self) -> None:
        if self.box.value.strip():
            self._message.value = render_macro("message", self.mission.text)
            self.mission.amend(self.box.value)
            self.box.value = ""

    def _interrupt(self) -> None:
        self.mission.interrupt()
        self._replies.put(None)
