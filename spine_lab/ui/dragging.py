"""The kernel's end of `js/dragging.js`: runs a copy of a twin while the user drags its leaders."""

import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

from spine_lab.engine.errors import SpineError
from spine_lab.engine.lock import locked
from spine_lab.sim.by_hand import STEP_S, HandTeleoperation
from spine_lab.sim.session import scratch_copy

Message = dict[str, Any]

IDLE_S = 60.0
"""The copy is put away when the browser has been silent for this long."""
MOST_STEPS = 5
"""For one message. Over a slow connection the twin runs slower than life, and does not jump."""


class Dragging:
    """Answers each message from a thread of its own, so that the notebook stays free.

    The browser sends `{session, goals, seconds}` and waits for the answer, and in the end
    `{session, stop}`. Each session has a new copy of the twin, as it is at that time.
    """

    def __init__(self, folder: Path, send: Callable[[Message], None]) -> None:
        self._folder, self._send = folder, send
        self._inboxes: dict[str, SimpleQueue[Message]] = {}

    def receive(self, message: Message) -> None:
        """Take a message from the browser."""
        if (session := message["session"]) not in self._inboxes:
            self._inboxes[session] = SimpleQueue()
            threading.Thread(target=self._run, args=[session], daemon=True).start()
        self._inboxes[session].put(message)

    def _run(self, session: str) -> None:
        ending = "The copy of the twin was put away."
        try:
            with ExitStack() as stack, suppress(Empty):
                with locked(self._folder):
                    stage = stack.enter_context(scratch_copy(self._folder))
                self._answer(session, HandTeleoperation(stage))
        except SpineError as error:
            ending = str(error)
        finally:
            self._send({"session": session, "ended": ending})

    def _answer(self, session: str, rig: HandTeleoperation) -> None:
        owed_s = time = 0.0
        while not (message := self._inboxes[session].get(timeout=IDLE_S)).get("stop"):
            owed_s = min(owed_s + message["seconds"], MOST_STEPS * STEP_S)
            samples: list[Message] = []
            while owed_s >= STEP_S or not samples:
                owed_s, time = max(owed_s - STEP_S, 0), time + STEP_S
                pairs = rig.step(message["goals"])
                samples.append({"time": time, "arms": {s: p._asdict() for s, p in pairs.items()}})
            state = {"samples": samples, "ranges": rig.ranges, "problem": rig.problem}
            self._send({"session": session, **state})
