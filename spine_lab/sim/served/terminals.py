"""Servo buses and CAN adapters as pseudo-terminals. Each keeps its path while it is unplugged."""

import fcntl
import os
import re
import struct
import termios
import tty
from contextlib import suppress

from spine_lab.drivers import piper
from spine_lab.sim.devices.can import Tap
from spine_lab.sim.world import World

_BAUDS = {getattr(termios, n): int(n[1:]) for n in dir(termios) if re.fullmatch(r"B\d+", n)}
_ANSWERS = (piper.FIRMWARE, piper.LIMITS, piper.ACCELERATION)
_ROOM = 2048
"""The unread bytes beyond which a slow reader misses periodic frames, as on a real adapter."""


class Terminal:
    """The device's end of a pseudo-terminal."""

    def __init__(self, world: World, part: str) -> None:
        self._world, self._part = world, part
        self._master, self._slave = os.openpty()
        tty.setraw(self._slave)
        os.set_blocking(self._master, False)
        self.path = os.ttyname(self._slave)

    def fileno(self) -> int:
        """Return the descriptor to wait on."""
        return self._master

    def close(self) -> None:
        """Take the terminal away."""
        os.close(self._master)
        os.close(self._slave)

    def _read(self) -> bytes:
        try:
            return os.read(self._master, 4096)
        except BlockingIOError:
            return b""

    def _write(self, data: bytes) -> None:
        with suppress(BlockingIOError):
            os.write(self._master, data)


class ServoTerminal(Terminal):
    """A servo chain, which hears only what is sent at its own baud rate."""

    def pump(self) -> None:
        """Answer what has come."""
        world = self._world
        if (data := self._read()) and self._part in world.live and world.carries(self._part):
            speed: int = termios.tcgetattr(self._slave)[5]
            self._write(self._world.chains[self._part].receive(data, _BAUDS.get(speed, speed)))


class SlcanTerminal(Terminal):
    """A CAN adapter that speaks slcan: `S8` sets 1 Mbit/s, `O` opens, `t` starts a frame."""

    def __init__(self, world: World, part: str) -> None:
        super().__init__(world, part)
        self._bus, self._tap = world.bus_on(part), Tap(None)
        self._unfinished = b""
        self._is_open, self._in_tune, self._is_attached = False, True, False

    def pump(self) -> None:
        """Obey what has come, and pass on what is on the bus."""
        *lines, rest = (self._unfinished + self._read()).split(b"\r")
        self._unfinished = rest[-64:]
        replies = b"".join(map(self._obey, lines))
        self._follow_the_plug()
        frames = list(self._tap.inbox)
        self._tap.inbox.clear()
        (unread,) = struct.unpack("i", fcntl.ioctl(self._slave, termios.FIONREAD, bytes(4)))
        spare = max(0, _ROOM - unread) // 22
        kept = [f for i, f in enumerate(frames) if i >= len(frames) - spare or f[0] in _ANSWERS]
        text = "".join(f"t{number:03X}{len(data)}{data.hex().upper()}\r" for number, data in kept)
        if (replies or text) and self._part in self._world.live:
            self._write(replies + text.encode("ascii"))

    def _obey(self, line: bytes) -> bytes:
        if frame := re.fullmatch(rb"t([0-7][0-9A-Fa-f]{2})[0-8]((?:[0-9A-Fa-f]{2}){0,8})", line):
            self._follow_the_plug()
            if self._is_attached:
                self._bus.send((int(frame[1], 16), bytes.fromhex(frame[2].decode())), self._tap)
            return b""
        if line in (b"O", b"L", b"C"):
            self._is_open = line != b"C"
        elif re.fullmatch(rb"S\d", line):
            self._in_tune = line == b"S8"
        elif line:
            return b"\a"
        return b"\r"

    def _follow_the_plug(self) -> None:
        is_attached = self._is_open and self._in_tune and self._part in self._world.live
        if is_attached != self._is_attached:
            self._is_attached = is_attached
            (self._bus.attach if is_attached else self._bus.detach)(self._tap)
