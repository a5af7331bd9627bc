"""Calls from the client to the robot server: one line of JSON each way."""

import json
from typing import Any

from spine_lab.adapters import Host, Stream

TIMEOUT = 30.0


class Line:
    """Sends and receives JSON values on a stream."""

    def __init__(self, stream: Stream) -> None:
        self._stream, self._buffer = stream, b""

    def send(self, value: Any) -> None:
        """Send one value."""
        self._stream.write(json.dumps(value).encode() + b"\n")

    def receive(self) -> Any:
        """Wait for one value."""
        while b"\n" not in self._buffer:
            if not (data := self._stream.read(TIMEOUT)):
                raise TimeoutError("timed out")
            self._buffer += data
        text, _, self._buffer = self._buffer.partition(b"\n")
        return json.loads(text)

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
