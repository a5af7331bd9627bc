"""Waiting for an answer on a stream, for a bounded time whatever the device sends."""

from collections.abc import Iterator

from spine_lab.adapters import Host, Stream


def chunks(host: Host, stream: Stream, timeout: float) -> Iterator[bytes]:
    """Yield what arrives on `stream` until `timeout` seconds have passed."""
    deadline = host.now() + timeout
    while (left := deadline - host.now()) > 0:
        if not (data := stream.read(left)):
            return
        yield data
