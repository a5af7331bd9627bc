"""The wired network: what the host's Ethernet interface is plugged into."""

from collections.abc import Iterator
from ipaddress import IPv4Network, ip_interface

from spine_lab.adapters import Link
from spine_lab.devices.context import DeviceContext
from spine_lab.devices.device import Device
from spine_lab.devices.findings import Finding, finding, unusable
from spine_lab.devices.knowledge import (
    IS_IT_LIT,
    POWER_ON,
    UNPOWERED,
    Knowledge,
    mode,
    signature,
    step,
)


class Ethernet(Device):
    """A switch or a radio, on one subnet."""

    subnet: IPv4Network

    KNOWLEDGE = Knowledge(
        {"unpowered": UNPOWERED, "congested": mode("prompt", 0.004, "holds messages back")},
        [
            IS_IT_LIT,
            POWER_ON,
            step(
                "power_cycle",
                60,
                "congested unpowered",
                "Unplug whatever else is on the {part}, and switch it off and on again.",
            ),
        ],
        [signature("Network is unreachable")],
    )

    @classmethod
    def check(cls, context: DeviceContext, parts: list[str]) -> Iterator[Finding]:
        """Check that the host has an address on the rig's subnet, and a carrier there."""
        for part in parts:
            subnet = context.device(part, Ethernet).subnet
            carrier = finding("carrier", part, "connected")
            links = _links_on(context, subnet)
            if not links:
                cure = f"sudo ip address add {subnet[-2]}/{subnet.prefixlen}"
                yield unusable(
                    part,
                    f"no interface that is up has an address in {subnet}; for the one that leads "
                    f"to the rig, run: {cure} dev NAME && sudo ip link set NAME up",
                )
                yield carrier.blocked("the host is not on the rig's subnet")
                continue
            live = [link.name for link in links if link.carrier]
            if not live:
                yield carrier.failed(f"{links[0].name} is up but has no carrier")
                continue
            yield carrier.passed(f"{live[0]} has a carrier, and an address in {subnet}")
            used = context.host.route(str(next(subnet.hosts())))
            if used in (*live, "lo"):
                context.saw(part)
            else:
                cure = f"sudo ip route replace {subnet} dev {live[0]}"
                way = used or "a gateway"
                yield unusable(part, f"{subnet} is routed through {way}; run: {cure}")

    def connection_count(self, context: DeviceContext, part: str) -> int | None:
        return next((link.carrier_changes for link in _links_on(context, self.subnet)), None)


def _links_on(context: DeviceContext, subnet: IPv4Network) -> list[Link]:
    return [
        link
        for link in context.host.links()
        if link.up and any(ip_interface(own).ip in subnet for own in link.addresses)
    ]
