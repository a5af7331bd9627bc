"""A live view of the packets on a twin's bus."""

import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import closing
from typing import Any

import numpy as np

from spine_lab.study.labs.traffic import BURST_S, Packet, bursts
from spine_lab.ui.rendering import render_macro
from spine_lab.ui.screen import ButtonRow, Choice, Screen

ROWS, AUTO_PAUSE_S = 8, 120.0
"""It pauses by itself, so that a view whose cell was run again does not go on for ever."""


class PacketView:
    """A live table of a bus's packets. Bytes that changed since the last one are underlined."""

    def __init__(self, bus: str, seed: int, decode: Callable[[list[Packet]], Any] | None) -> None:
        self._bus, self._seed, self._decode = bus, seed, decode
        self._paused, self._thread = threading.Event(), threading.Thread()
        self.widget = Screen(render_macro("console.packets", bus))
        self.buttons = ButtonRow(self.widget, "commands")
        self._run(0)

    def __repr__(self) -> str:
        return f"<A live view of the {self._bus} bus>"

    def play(self) -> None:
        """Let the arm move, in real time."""
        if not self._thread.is_alive():
            self._paused.clear()
            self.buttons.offer([Choice("Pause", self._paused.set)])
            self._thread = threading.Thread(target=self._run, args=[AUTO_PAUSE_S], daemon=True)
            self._thread.start()

    def _run(self, seconds: float) -> None:
        rows: deque[tuple[Packet, bytes]] = deque(maxlen=ROWS)
        last: dict[tuple[str, int | None], bytes] = {}
        until = time.monotonic() + seconds
        with closing(bursts(self._bus, self._seed)) as source:
            for packets, joints in source:
                for packet in packets:
                    stream = packet.sender, packet.identifier
                    rows.append((packet, last.get(stream, packet.data)))
                    last[stream] = packet.data
                truth = "" if self._bus == "servo" else _format_values(joints)
                table = render_macro("labs.packets", rows, truth, self._decoded(packets))
                self.widget.show(table=table)
                if time.monotonic() >= until or self._paused.wait(BURST_S):
                    break
        self.buttons.offer([Choice("Play", self.play, is_main=True)])

    def _decoded(self, packets: list[Packet]) -> str:
        try:
            return _format_values(self._decode(packets)) if self._decode else ""
        except Exception as error:
            return f"{type(error).__name__}: {error}"

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        return self.widget.displayed_as(repr(self))


def _format_values(values: Any) -> str:
    return "nothing yet" if values is None else str(np.round(values, 3).tolist())
