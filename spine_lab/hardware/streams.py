"""Sockets and CAN buses. Whatever goes wrong with one is an OSError."""

import errno
import os
import select
import socket
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress

import can
from can.typechecking import CanFilter

from spine_lab.adapters.host import CAN_EXTENDED, CAN_FD, CanFrame
from spine_lab.engine.errors import DeviceError

WRITE_TIMEOUT = 3.0
CHUNK = 65_536
"""The most bytes that one read returns, however fast a device sends."""


class TcpStream:
    """A TCP connection."""

    def __init__(self, connection: socket.socket) -> None:
        connection.settimeout(WRITE_TIMEOUT)
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._socket = connection

    def write(self, data: bytes) -> None:
        """Send all of `data`."""
        self._socket.sendall(data)

    def read(self, timeout: float) -> bytes:
        """Return what has arrived, or nothing after `timeout`."""
        if not _is_readable(self._socket.fileno(), timeout):
            return b""
        if data := self._socket.recv(CHUNK):
            return data
        raise OSError(errno.ECONNRESET, os.strerror(errno.ECONNRESET))

    def close(self) -> None:
        """Disconnect."""
        self._socket.close()


class TcpListener:
    """A listening TCP port."""

    def __init__(self, address: str, port: int) -> None:
        self._socket = socket.create_server((address, port))

    def accept(self, timeout: float) -> TcpStream | None:
        """Return the next connection, or None after `timeout`."""
        is_waiting = _is_readable(self._socket.fileno(), timeout)
        return TcpStream(self._socket.accept()[0]) if is_waiting else None

    def close(self) -> None:
        """Release the port."""
        self._socket.close()


class PythonCanBus:
    """Any bus of python-can's."""

    def __init__(self, bus: can.BusABC) -> None:
        self._bus = bus

    def send(self, frame: CanFrame) -> None:
        """Put a frame on the bus."""
        identifier, data = frame
        message = can.Message(
            arbitration_id=identifier & ~(CAN_EXTENDED | CAN_FD),
            data=data,
            is_extended_id=bool(identifier & CAN_EXTENDED),
            is_fd=bool(identifier & CAN_FD),
            bitrate_switch=bool(identifier & CAN_FD),
        )
        with _as_os_error():
            self._bus.send(message, WRITE_TIMEOUT)

    def receive(self, timeout: float) -> list[CanFrame]:
        """Return the frames that have arrived, or none after `timeout`."""
        frames: list[CanFrame] = []
        deadline = time.monotonic() + timeout + 0.1
        with _as_os_error():
            while time.monotonic() < deadline and (
                message := self._bus.recv(0 if frames else timeout)
            ):
                if not message.is_error_frame:
                    frames.append((_identifier_of(message), bytes(message.data)))
        return frames

    def close(self) -> None:
        """Release the socket, even if its adapter has gone."""
        with suppress(can.CanError, OSError):
            self._bus.shutdown()


def can_filters(only: Collection[int]) -> list[CanFilter]:
    """Return python-can's filters for some identifiers. Each passes classic and FD frames."""
    return [
        {
            "can_id": identifier & ~(CAN_EXTENDED | CAN_FD),
            "can_mask": 0x1FFFFFFF if identifier & CAN_EXTENDED else 0x7FF,
            "extended": bool(identifier & CAN_EXTENDED),
        }
        for identifier in only
    ]


def _identifier_of(message: can.Message) -> int:
    identifier = message.arbitration_id
    if message.is_extended_id:
        identifier |= CAN_EXTENDED
    if message.is_fd:
        identifier |= CAN_FD
    return identifier


def _is_readable(descriptor: int, timeout: float) -> bool:
    poller = select.poll()
    poller.register(descriptor, select.POLLIN)
    return bool(poller.poll(1000 * max(timeout, 0)))


@contextmanager
def _as_os_error() -> Iterator[None]:
    try:
        yield
    except (can.CanError, ValueError) as error:
        if number := getattr(error, "error_code", None):  # SocketCAN's errno.
            raise DeviceError(number, os.strerror(number)) from None
        raise DeviceError(str(error)) from None
