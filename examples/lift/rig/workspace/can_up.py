"""Names the CAN adapter, and brings it up."""

from spine_lab.adapters import this_host

(link,) = (link for link in this_host().links() if link.kind == "can")
this_host().configure_can(link.name, bitrate=250_000, rename="can_lift")
