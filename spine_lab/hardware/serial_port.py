"""Serial ports, through pyserial, on any system. Whatever goes wrong with one is an OSError."""

import errno
import os
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

import serial
from serial.tools.list_ports import comports

from spine_lab.adapters import SerialPort
from spine_lab.engine.errors import DeviceError, HostError
from spine_lab.hardware.usb import socket_in

if sys.platform == "win32":
    _LINE_ERRORS = (ValueError,)
else:
    import termios

    _LINE_ERRORS = (ValueError, termios.error)

POLL_S, WRITE_TIMEOUT, CHUNK = 0.0005, 3.0, 65_536


def serial_ports() -> list[SerialPort]:
    """List the ports of USB adapters."""
    return [
        SerialPort(
            port.device,
            socket_in(port.location or "") or "",
            f"{port.vid:04x}:{port.pid:04x}",
            port.product or port.description,
        )
        for port in sorted(comports())
        if port.vid is not None
    ]


class SerialStream:
    """An open serial port. Closing it puts its line settings back."""

    def __init__(self, path: str, baud: int) -> None:
        with ExitStack() as stack, _as_os_error():
            try:
                stack.enter_context(_line_settings_kept(path))
                port = serial.Serial(
                    path, baud, timeout=0, write_timeout=WRITE_TIMEOUT, exclusive=True
                )
            except OSError as error:
                if error.errno != errno.EACCES:
                    raise
                cure = "run `sudo usermod -aG dialout $USER`, and log in again"
                raise HostError(f"no permission to open {path}; {cure}") from None
            self._port = stack.enter_context(port)
            self.close = stack.pop_all().close

    def fileno(self) -> int:
        """Return the descriptor to wait on."""
        return self._port.fileno()

    def set_baud(self, baud: int) -> None:
        """Change the baud rate."""
        if baud != self._port.baudrate:
            with _as_os_error():
                self._port.baudrate = baud

    def write(self, data: bytes) -> None:
        """Send all of `data`."""
        with _as_os_error():
            self._port.write(data)

    def read(self, timeout: float) -> bytes:
        """Return what has arrived, or nothing after `timeout`."""
        deadline = time.monotonic() + timeout
        with _as_os_error():
            while not (data := self._port.read(CHUNK)) and time.monotonic() < deadline:
                time.sleep(POLL_S)
        return data


@contextmanager
def _line_settings_kept(path: str) -> Iterator[None]:
    """Windows needs nothing: there, each program that opens a port sets all of them."""
    if sys.platform == "win32":
        yield
        return
    try:
        descriptor = os.open(path, os.O_RDWR | os.O_NOCTTY | os.O_NONBLOCK)
    except OSError as error:
        if error.errno == errno.EACCES:
            raise
        raise DeviceError(f"could not open port {path}: {error}") from None
    with ExitStack() as stack:
        stack.callback(os.close, descriptor)
        settings = termios.tcgetattr(descriptor)
        try:
            yield
        finally:
            with suppress(termios.error):  # Its adapter may have gone.
                termios.tcsetattr(descriptor, termios.TCSANOW, settings)


@contextmanager
def _as_os_error() -> Iterator[None]:
    try:
        yield
    except _LINE_ERRORS as error:
        raise DeviceError(str(error)) from None
