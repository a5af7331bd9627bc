"""Lets a program's use of a serial port be watched, through a pseudo-terminal between the two."""

import selectors
import threading
from collections import deque
from contextlib import closing, suppress

from spine_lab.engine.pseudo_terminal import PseudoTerminal
from spine_lab.hardware.serial_port import SerialStream

KEPT_PIECES = 10_000
STOP_POLL_S = 0.05


class TerminalRelay:
    """A SerialRelay. It adds no byte of its own, and gives the port the program's baud rate."""

    def __init__(self, port: SerialStream) -> None:
        self._port, self._terminal = port, PseudoTerminal()
        self.path = self._terminal.path
        self._traffic: deque[tuple[bool, bytes]] = deque(maxlen=KEPT_PIECES)
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._forward, daemon=True)
        self._thread.start()

    def traffic(self) -> list[tuple[bool, bytes]]:
        """Return each piece since the last call, with whether it was the program that sent it."""
        return [self._traffic.popleft() for _ in range(len(self._traffic))]

    def close(self) -> None:
        """Release the port."""
        self._stopping.set()
        self._thread.join()

    def _forward(self) -> None:
        """If the port fails, the terminal closes, so that the program meets the failure too."""
        with (
            suppress(OSError),
            closing(self._port) as port,
            closing(self._terminal) as terminal,
            selectors.DefaultSelector() as selector,
        ):
            selector.register(port, selectors.EVENT_READ)
            selector.register(terminal, selectors.EVENT_READ)
            while not self._stopping.is_set():
                selector.select(STOP_POLL_S)
                if reply := port.read(0):
                    terminal.write(reply)
                    self._traffic.append((False, reply))
                if request := terminal.read():
                    port.set_baud(terminal.baud)
                    port.write(request)
                    self._traffic.append((True, request))
