"""Calls from the client to the robot server: one binary message each way."""

import marshal
from typing import Any

from spine_lab.adapters import Host, Stream

TIMEOUT = 30.0


class Line:
    """Sends and receives plain values on a stream, each after its length."""

    def __init__(self, stream: Stream) -> None:
        self._stream, self._buffer = stream, b""

    def send(self, value: Any) -> None:
        """Send one value."""
        message = marshal.dumps(value)
        self._stream.write(len(message).to_bytes(2, "big") + message)

    def receive(self) -> Any:
        """Wait for one value."""
        while len(self._buffer) < (end := 2 + int.from_bytes(self._buffer[:2], "big")):
            if not (data := self._stream.read(TIMEOUT)):
                raise TimeoutError("timed out")
            self._buffer += data
        message, self._buffer = self._buffer[2:end], self._buffer[end:]
        return marshal.loads(message)

    def call(self, method: str, *arguments: Any) -> Any:
        """Call one of the server's methods."""
        self.send([method, *arguments])
        return self.receive()


def serve(host: Host, address: str, port: int, server: object) -> None:
    """Answer calls to the methods of `server`, for one client after another."""
    listener = host.listen(address, port)
    print(f"Robot server listening on {address}:{port}")
    while True:
        if stream := listener.accept(1.0):
            _attend(Line(stream), server)
            stream.close()


def _attend(line: Line, server: object) -> None:
    while True:
        try:
            method, *arguments = line.receive()
        except OSError:
            return
        line.send(getattr(server, method)(*arguments))
