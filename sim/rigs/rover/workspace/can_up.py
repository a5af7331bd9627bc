"""Names the CAN adapter, and brings it up."""

import sys

from settings import SETTINGS
from spine_lab.adapters import this_host


def main() -> None:
    """Set up the one adapter, or say why not."""
    host, own = this_host(), SETTINGS["drive"]
    if not (links := [link for link in host.links() if link.kind == "can"]):
        sys.exit("There is no CAN adapter")
    host.configure_can(links[0].name, bitrate=int(own["bitrate"]), rename=own["link"])


if __name__ == "__main__":
    main()
