"""The master. It keeps the last message on each topic, and gives them to whoever asks."""

from typing import Any

import wire

from spine_lab.adapters import Stream, this_host

PORT = 11311
RATE_HZ = 20


def attend(client: Stream, unread: bytes, topics: dict[str, Any]) -> bytes:
    """Take a client's messages by topic, or None to ask for all. Return what is left unread."""
    if not (data := client.read(0)):
        return unread
    requests, rest = wire.unpack(unread + data)
    for messages in requests:
        if messages:
            topics.update(messages)
        else:
            client.write(wire.pack(topics))
    return rest


def main() -> None:
    """Serve until stopped."""
    host = this_host()
    listener = host.listen("127.0.0.1", PORT)
    print("started core service")
    topics: dict[str, Any] = {}
    clients: dict[Stream, bytes] = {}
    while True:
        while newcomer := listener.accept(0):
            clients[newcomer] = b""
        for client, unread in list(clients.items()):
            try:
                clients[client] = attend(client, unread, topics)
            except OSError:
                del clients[client]
        host.sleep(1 / RATE_HZ)


if __name__ == "__main__":
    main()
