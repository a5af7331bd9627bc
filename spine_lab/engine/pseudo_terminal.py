"""A pseudo-terminal, which a program opens as it would a serial port. It needs Linux."""

import fcntl
import os
import struct
import termios
import tty
from contextlib import suppress

_TCGETS2 = 0x802C542A
_TERMIOS2 = struct.Struct("4I20x2I")
"""Four words of flags, the line discipline and control characters, and the two speeds."""


class PseudoTerminal:
    """The device's end. Programs may open and close `path` any number of times."""

    def __init__(self) -> None:
        self._device_end, self._program_end = os.openpty()
        tty.setraw(self._program_end)
        os.set_blocking(self._device_end, False)
        self.path = os.ttyname(self._program_end)

    @property
    def baud(self) -> int:
        """The baud rate that the program has set, through termios or termios2."""
        settings = fcntl.ioctl(self._program_end, _TCGETS2, bytes(_TERMIOS2.size))
        return int(_TERMIOS2.unpack(settings)[-1])

    @property
    def unread(self) -> int:
        """How many bytes the program has yet to read."""
        return int(
            struct.unpack("i", fcntl.ioctl(self._program_end, termios.FIONREAD, bytes(4)))[0]
        )

    def fileno(self) -> int:
        """Return the descriptor to wait on."""
        return self._device_end

    def read(self) -> bytes:
        """Return what the program has written, without waiting."""
        # A real port drops its exclusive flag at its last close. This one never closes, so a
        # program that was killed would lock out every other.
        fcntl.ioctl(self._program_end, termios.TIOCNXCL)
        try:
            return os.read(self._device_end, 4096)
        except BlockingIOError:
            return b""

    def write(self, data: bytes) -> None:
        """Send to the program. What does not fit in its buffer is lost, as on a real port."""
        with suppress(BlockingIOError):
            os.write(self._device_end, data)

    def close(self) -> None:
        """Take the terminal away."""
        os.close(self._device_end)
        os.close(self._program_end)
