"""The coordinator as a node: missions come through SPINE-HT's two services."""

import json
import queue
import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from spine_lab.assembly.ros.team import RosTeam
from spine_lab.engine.errors import InputError
from spine_lab.hardware.ros2.node import Message, log
from spine_lab.team.conversation import validate_text
from spine_lab.team.mission import Mission

_STANDARD = "rcl_interfaces/srv/SetParametersAtomically"
"""It comes with rclpy, and takes and returns a text."""

Respond = Callable[[dict[str, Any]], None]
"""Takes an `outcome` and a `text`, and perhaps the rest of an Answer."""


class CoordinatorNode:
    """A call of the mission service returns at the next question, or at the answer.

    Its words start a mission, reply to the question, or amend the mission that runs. With no words
    it only waits, or gets the last question or answer again.
    """

    def __init__(self, team: RosTeam, folder: Path, **settings: Any) -> None:
        """Journals go into `folder`. `settings` are Mission's."""
        self._team, self._folder = team, folder
        self._settings: dict[str, Any] = {**settings, "ask": self._ask}
        self._words: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        self._lock, self._callers = threading.Lock(), list[Respond]()
        self._standing: dict[str, Any] | None = None
        """The question or the answer, while it awaits words. Otherwise it is at work."""
        self._is_unseen = False
        self._mission = self._resume()
        if not self._mission:
            self._standing = {"outcome": "idle", "text": "There is no mission."}
        node = team.node
        kind = "teaming_msgs/srv/Mission" if node.has_teaming else _STANDARD
        node.serve("/spine_ht/mission", kind, partial(self._handle, self._on_mission))
        node.serve("/spine_ht/interrupt", kind, partial(self._handle, self._on_interrupt))

    def run(self) -> None:
        """Finish what a killed coordinator left, and take new missions until interrupted."""
        while True:
            if self._mission:
                answer = self._mission.run().answer
                assert answer
                self._tell(answer.model_dump(mode="json"))
            while not (text := self._await_words()):
                pass
            number = max((int(path.stem) for path in self._journals()), default=0) + 1
            journal = self._folder / f"{number:03}.jsonl"
            with self._lock:
                self._mission = Mission(text, self._team, journal=journal, **self._settings)

    def _journals(self) -> list[Path]:
        found = (path for path in self._folder.glob("*.jsonl") if path.stem.isdecimal())
        return sorted(found, key=lambda path: int(path.stem))

    def _resume(self) -> Mission | None:
        try:
            last = self._journals()[-1:]
            return Mission.resume(last[0], self._team, **self._settings) if last else None
        except InputError as error:
            log.warning("The last mission is not taken up: %s", error)
            return None

    def _ask(self, question: str) -> str | None:
        self._tell({"outcome": "question", "text": question})
        return self._await_words()

    def _await_words(self) -> str | None:
        while self._words.empty():
            self._team.wait(0.25)
        return self._words.get()

    def _tell(self, said: dict[str, Any]) -> None:
        log.info("%s: %s", said["outcome"].capitalize(), said["text"])
        with self._lock:
            self._standing = said
            self._is_unseen = said["outcome"] == "question" and not self._callers
            while self._callers:
                self._callers.pop()(said)

    def _on_mission(self, words: str, respond: Respond) -> None:
        if self._standing and (self._is_unseen or not words):
            self._is_unseen = False  # Words that come before their question are no reply to it.
            return respond(self._standing)
        if self._standing:
            self._standing = None
            self._words.put(words)
        elif words:
            self._running().amend(words)
        return self._callers.append(respond)

    def _on_interrupt(self, words: str, respond: Respond) -> None:
        if words.lower().strip(".!") not in ("", "stop"):
            self._running().amend(words)
        elif self._mission and not self._mission.answer:
            self._mission.interrupt()
            self._standing = None
            self._words.put(None)
        else:
            self._team.halt()
        respond({"outcome": "received", "text": "interrupt received"})

    def _running(self) -> Mission:
        if not self._mission or self._mission.answer:
            raise InputError("no mission is running")
        return self._mission

    def _handle(
        self,
        act: Callable[[str, Respond], None],
        request: Message,
        reply: Callable[[Message], None],
    ) -> None:
        is_teaming = self._team.node.has_teaming

        def respond(said: dict[str, Any]) -> None:
            result = {"successful": said["outcome"] != "refused", "reason": json.dumps(said)}
            reply({"resp": said["text"]} if is_teaming else {"result": result})

        given = (parameter["value"]["string_value"] for parameter in request.get("parameters", ()))
        try:
            with self._lock:
                act(validate_text(request.get("spec") or " ".join(given)).strip(), respond)
        except InputError as error:
            respond({"outcome": "refused", "text": str(error)})
