"""Watches the link to the radio, and ends when it is down."""

import sys

from settings import SETTINGS
from spine_lab.adapters import this_host


def main() -> None:
    """Say once that it is linked."""
    host, name = this_host(), SETTINGS["radio"]["interface"]

    def is_up() -> bool:
        return any(k.name == name and k.carrier and k.addresses for k in host.links())

    if is_up():
        print(f"Linked on {name}")
    while is_up():
        host.sleep(1)
    sys.exit(f"{name}: Network is unreachable")


if __name__ == "__main__":
    main()
