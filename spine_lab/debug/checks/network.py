"""The wired network, and the robot controllers on it."""

from collections.abc import Iterator
from contextlib import closing
from ipaddress import IPv4Address, ip_interface

from spine_lab.debug.checks.probe import Probe
from spine_lab.debug.checks.software import read_setting
from spine_lab.debug.findings import Finding, finding
from spine_lab.drivers import dobot
from spine_lab.profile.interfaces import Ethernet

TIMEOUT = 1.0


def check_ethernet(probe: Probe, parts: list[str]) -> Iterator[Finding]:
    """Check that the host has an address on the rig's subnet, and a carrier there."""
    for part in parts:
        subnet = probe.device(part, Ethernet).subnet
        address = finding("subnet", part, "configured")
        carrier = finding("carrier", part, "connected")
        links = [
            link
            for link in probe.host.links()
            if link.up and any(ip_interface(own).ip in subnet for own in link.addresses)
        ]
        if not links:
            yield address.failed(f"no interface that is up has an address in {subnet}")
            yield carrier.blocked("the host is not on the rig's subnet")
            continue
        yield address.passed(f"{links[0].name} has {', '.join(links[0].addresses)}")
        if any(link.carrier for link in links):
            probe.saw(part)
            yield carrier.passed(f"{links[0].name} has a carrier")
        else:
            yield carrier.failed(f"{links[0].name} is up but has no carrier")


def check_controllers(probe: Probe, parts: list[str]) -> Iterator[Finding]:
    """Check that each controller sends feedback, and that it has no alarm."""
    devices = probe.profile.devices
    for part in parts:
        reachable = finding("reachable", part, "connected")
        networks = [p for p in probe.profile.path_to_host(part)[1:] if p in devices]
        if not probe.seen.issuperset(networks):
            yield reachable.blocked("the network is down")
            continue
        errors = []
        for address in _addresses(probe, part, networks):
            try:
                alarms = _alarms(probe, address)
            except OSError as error:
                errors.append(f"{address}: {error}")
                continue
            probe.saw(part, {"address": address})
            yield reachable.passed(f"{address} sends feedback")
            yield from _judge(part, alarms)
            break
        else:
            yield reachable.failed("; ".join(errors) or "its address is not known")


def _addresses(probe: Probe, part: str, networks: list[str]) -> list[str]:
    """Return where a controller was, then any free address on its subnet that a setting names."""
    taken = {fields.get("address") for fields in probe.bindings.values()}
    subnets = [probe.device(network, Ethernet).subnet for network in networks]
    found = [probe.bound(part, "address")]
    for setting in probe.profile.configuration.settings.values():
        if (setting.part, setting.holds) == (part, "address"):
            try:
                named = IPv4Address(read_setting(probe, setting))
            except ValueError:
                continue
            if str(named) not in taken and any(named in subnet for subnet in subnets):
                found.append(str(named))
    return [address for address in found if address]


def _alarms(probe: Probe, address: str) -> list[int]:
    with closing(dobot.FeedbackPort(probe.host, address, TIMEOUT)) as port:
        feedback = port.latest(TIMEOUT)
    if feedback is None:
        raise TimeoutError("it accepts a connection but sends no feedback")
    if not feedback.alarm:
        return []
    with closing(dobot.CommandPort(probe.host, address, dobot.DASHBOARD_PORT, TIMEOUT)) as board:
        return board.alarms()


def _judge(part: str, alarms: list[int]) -> Iterator[Finding]:
    estop, alarm = finding("estop", part, "released"), finding("alarm", part, "alarm")
    if pressed := sorted(dobot.ESTOP_ALARMS.intersection(alarms)):
        yield estop.failed(f"the controller reports alarm {pressed[0]}: emergency stop pressed")
    else:
        yield estop.passed("no emergency stop is reported")
    if others := sorted(set(alarms) - dobot.ESTOP_ALARMS):
        yield alarm.failed(f"the controller reports alarms {others}")
    else:
        yield alarm.passed("no other alarm is reported")
