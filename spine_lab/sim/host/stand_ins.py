"""The sys, os, time and socket that a program sees on a twin."""

import io
import os
import socket
import sys
import time
from types import ModuleType
from typing import Any, NoReturn

from spine_lab.adapters import Host, Listener, Stream
from spine_lab.sim.host.environment import Environment

_FOREVER = 1e9


class _StandIn(ModuleType):
    """A module with some of its names replaced."""

    def __init__(self, real: ModuleType, **replaced: Any) -> None:
        super().__init__(real.__name__)
        vars(self).update(vars(real), **replaced)


class _Socket:
    """The blocking TCP calls of socket.socket, on a Host."""

    def __init__(self, host: Host) -> None:
        self._host = host
        self._timeout = _FOREVER
        self._listener: Listener | None = None
        self._stream: Stream | None = None
        self._unread = b""

    def __enter__(self) -> "_Socket":
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def settimeout(self, seconds: float | None) -> None:
        self._timeout = _FOREVER if seconds is None else seconds

    def setsockopt(self, *option: object) -> None:
        """Accept any option; none makes a difference here."""

    def bind(self, address: tuple[str, int]) -> None:
        self._listener = self._host.listen(*address)

    def listen(self, backlog: int = 0) -> None:
        """Do nothing more: a bound port already listens."""

    def accept(self) -> tuple["_Socket", tuple[str, int]]:
        accepted = _Socket(self._host)
        accepted._stream = self._listener.accept(self._timeout) if self._listener else None
        if accepted._stream is None:
            raise TimeoutError("timed out")
        return accepted, ("127.0.0.1", 0)

    def connect(self, address: tuple[str, int]) -> None:
        self._stream = self._host.connect(*address, self._timeout)

    def sendall(self, data: bytes) -> int:
        self._connected().write(data)
        return len(data)

    send = sendall

    def recv(self, size: int) -> bytes:
        try:
            data = self._unread or self._connected().read(self._timeout)
        except ConnectionResetError:
            return b""
        if not data:
            raise TimeoutError("timed out")
        self._unread = data[size:]
        return data[:size]

    def close(self) -> None:
        if handle := self._listener or self._stream:
            handle.close()

    def _connected(self) -> Stream:
        if self._stream is None:
            raise OSError("Transport endpoint is not connected")
        return self._stream


def _refuse(*arguments: object) -> NoReturn:
    raise OSError("a twin runs only its own programs; use this_host().start()")


def stand_ins(
    host: Host, environment: Environment, options: list[str], argv: list[str], output: io.TextIOBase
) -> dict[str, Any]:
    """Return the modules, by name, for a program whose script is `argv[0]`."""

    def create_connection(address: tuple[str, int], timeout: float | None = None) -> _Socket:
        connection = _Socket(host)
        connection.settimeout(timeout)
        connection.connect(address)
        return connection

    modules: dict[str, Any] = {}
    path = [str(folder) for folder in environment.search_path(argv[0], options)]
    modules["sys"] = _StandIn(
        sys, argv=argv, path=path, modules=modules, stdout=output, stderr=output
    )
    modules["os"] = _StandIn(
        os,
        environ=environment.variables,
        getenv=environment.variables.get,
        getcwd=lambda: str(host.workspace.root / (environment.directory or "")),
        _exit=sys.exit,
        **dict.fromkeys(("system", "popen", "fork", "kill", "execv", "chdir", "abort"), _refuse),
    )
    clocks = dict.fromkeys(("time", "monotonic", "perf_counter"), host.now)
    modules["time"] = _StandIn(time, sleep=host.sleep, **clocks)
    modules["socket"] = ModuleType("socket")
    vars(modules["socket"]).update(
        {name: value for name, value in vars(socket).items() if name.isupper()},
        socket=lambda *family: _Socket(host),
        create_connection=create_connection,
        error=OSError,
        timeout=TimeoutError,
    )
    return modules
