"""Lets a program's use of a serial port be watched, through a pseudo-terminal between the two.

The bytes pass through a process of their own. LeRobot ends if one reply is 50 ms late, and a
notebook's Python can stand still for longer than that, such as to collect its garbage.
"""

import selectors
import subprocess
import sys
import threading
from collections import deque
from contextlib import closing, suppress
from multiprocessing.connection import Connection, Pipe

from spine_lab.engine.errors import HostError
from spine_lab.engine.pseudo_terminal import PseudoTerminal
from spine_lab.hardware.serial_port import SerialStream

KEPT_PIECES = 10_000
STOP_POLL_S = 0.05


class TerminalRelay:
    """A SerialRelay. It adds no byte of its own, and gives the port the program's baud rate."""

    def __init__(self, node: str) -> None:
        self._pipe, other_end = Pipe()
        with other_end:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, node],
                stdin=other_end.fileno(),
                stdout=subprocess.DEVNULL,
                start_new_session=True,  # After a Ctrl-C, the program has yet to turn torque off.
            )
        try:
            opened = self._pipe.recv()
        except EOFError:
            opened = HostError(f"the relay of {node} did not start")
        if isinstance(opened, OSError):
            self.close()
            raise opened
        self.path: str = opened

    def traffic(self) -> list[tuple[bool, bytes]]:
        """Return each piece since the last call, with whether it was the program that sent it."""
        with suppress(EOFError, OSError):  # If the relay has gone, the program fails by itself.
            self._pipe.send("traffic")
            return list(self._pipe.recv())
        return []

    def close(self) -> None:
        """Release the port."""
        with self._pipe, suppress(OSError):
            self._pipe.send("close")
        self._process.wait()


def _relay(node: str, owner: Connection) -> None:
    """Open a port, and tell the owner what passes until it has closed the relay, or has gone."""
    try:
        port, terminal = SerialStream(node, 9600), PseudoTerminal()
    except OSError as error:
        owner.send(error)
        return
    traffic: deque[tuple[bool, bytes]] = deque(maxlen=KEPT_PIECES)
    stopping = threading.Event()
    threading.Thread(target=_forward, args=(port, terminal, traffic, stopping)).start()
    try:
        owner.send(terminal.path)
        while owner.recv() == "traffic":
            owner.send([traffic.popleft() for _ in range(len(traffic))])
    finally:
        stopping.set()


def _forward(
    port: SerialStream,
    terminal: PseudoTerminal,
    traffic: deque[tuple[bool, bytes]],
    stopping: threading.Event,
) -> None:
    """If the port fails, the terminal closes, so that the program meets the failure too."""
    with (
        suppress(OSError),
        closing(port),
        closing(terminal),
        selectors.DefaultSelector() as selector,
    ):
        selector.register(port, selectors.EVENT_READ)
        selector.register(terminal, selectors.EVENT_READ)
        while not stopping.is_set():
            selector.select(STOP_POLL_S)
            if reply := port.read(0):
                terminal.write(reply)
                traffic.append((False, reply))
            if request := terminal.read():
                port.set_baud(terminal.baud)
                port.write(request)
                traffic.append((True, request))


if __name__ == "__main__":
    with suppress(EOFError, ConnectionError):
        _relay(sys.argv[1], Connection(sys.stdin.fileno()))
