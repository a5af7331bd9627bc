"""How other processes reach a served twin: calls over a socket that only its owner can open."""

import os
import socket
from collections.abc import Callable
from multiprocessing.connection import Client, Connection
from operator import attrgetter
from pathlib import Path
from typing import Any

from spine_lab.engine.errors import DeviceError, SpineError
from spine_lab.sim.layout import ADDRESS_FILE

TIMEOUT = 30.0


class Remote:
    """A caller. A method's name is dotted, such as `host.links`."""

    def __init__(self, folder: Path) -> None:
        """Connect to the twin in `folder`, or raise an OSError if it is not being served."""
        address = Path((folder / ADDRESS_FILE).read_text(encoding="utf-8"))
        if address.parent.stat().st_uid != os.getuid():
            raise PermissionError(f"{folder} is served by another user")
        self._connection = Client(str(address), "AF_UNIX")
        self.close = self._connection.close

    def call(self, method: str, *arguments: Any, **options: Any) -> Any:
        """Call a method, and return or raise what it does."""
        try:
            self._connection.send((method, arguments, options))
            if not self._connection.poll(TIMEOUT):
                raise TimeoutError("the served twin does not answer")
            result = self._connection.recv()
        except (EOFError, ConnectionError):
            raise DeviceError("the served twin has stopped") from None
        if isinstance(result, Exception):
            raise result
        return result


class Caller:
    """The server's end of a Remote. `desk` has the methods, and a `close` for what they opened."""

    def __init__(self, connection: socket.socket, api: Any) -> None:
        connection.setblocking(True)
        self._connection, self._api = Connection(connection.detach()), api
        self.fileno: Callable[[], int] = self._connection.fileno

    def pump(self) -> None:
        """Answer a call, if one has come.

        Raises:
            OSError: The caller has gone.
        """
        if not self._connection.poll():
            return
        try:
            name, arguments, options = self._connection.recv()
        except EOFError:
            raise ConnectionResetError from None
        try:
            result = attrgetter(name)(self._api)(*arguments, **options)
        except (OSError, SpineError) as error:
            result = error
        self._connection.send(result)

    def close(self) -> None:
        """Hang up, and release what the caller had open."""
        self._connection.close()
        self._api.close()
