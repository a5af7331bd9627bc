"""The wired network, and the robot controllers on it."""

from collections.abc import Iterator
from contextlib import closing, suppress
from ipaddress import IPv4Address, ip_interface

from spine_lab.debug.checks.access import unusable
from spine_lab.debug.checks.probe import PATIENCE_S, Probe
from spine_lab.debug.checks.software import values_named
from spine_lab.debug.findings import Finding, finding
from spine_lab.drivers import dobot
from spine_lab.profile.interfaces import Dobot, Ethernet

TIMEOUT = 1.0


def check_ethernet(probe: Probe, parts: list[str]) -> Iterator[Finding]:
    """Check that the host has an address on the rig's subnet, and a carrier there."""
    for part in parts:
        subnet = probe.device(part, Ethernet).subnet
        carrier = finding("carrier", part, "connected")
        links = [
            link
            for link in probe.host.links()
            if link.up and any(ip_interface(own).ip in subnet for own in link.addresses)
        ]
        if not links:
            cure = f"sudo ip address add {subnet[-2]}/{subnet.prefixlen}"
            yield unusable(
                part,
                f"no interface that is up has an address in {subnet}; for the one that leads to "
                f"the rig, run: {cure} dev NAME && sudo ip link set NAME up",
            )
            yield carrier.blocked("the host is not on the rig's subnet")
            continue
        if not (live := [link.name for link in links if link.carrier]):
            yield carrier.failed(f"{links[0].name} is up but has no carrier")
            continue
        yield carrier.passed(f"{live[0]} has a carrier, and an address in {subnet}")
        if (used := probe.host.route(str(next(subnet.hosts())))) in (*live, "lo"):
            probe.saw(part)
        else:
            cure = f"sudo ip route replace {subnet} dev {live[0]}"
            yield unusable(part, f"{subnet} is routed through {used or 'a gateway'}; run: {cure}")


def check_controllers(probe: Probe, parts: list[str]) -> Iterator[Finding]:
    """Check that each controller sends feedback, and that it has no alarm."""
    devices = probe.profile.devices
    for part in parts:
        reachable = finding("reachable", part, "connected")
        networks = [p for p in probe.profile.path_to_host(part)[1:] if p in devices]
        if not probe.seen.issuperset(networks):
            yield reachable.blocked("the network is down")
            continue
        errors, mode = [], finding("mode", part, "mode")
        for address in _addresses(probe, part, networks):
            try:
                alarms = _alarms(probe, address)
            except ConnectionRefusedError:
                yield reachable.passed(f"{address} answers")
                yield mode.failed(f"{address} refuses a connection to its feedback port")
                break
            except OSError as error:
                errors.append(f"{address}: {error}")
                continue
            probe.saw(part, {"address": address})
            yield reachable.passed(f"{address} sends feedback")
            yield mode.passed("it takes connections")
            yield from _judge(part, alarms)
            break
        else:
            yield reachable.failed("; ".join(errors) or "its address is not known")


def _addresses(probe: Probe, part: str, networks: list[str]) -> list[str]:
    """Return where a controller was, then any free address on its subnet that a setting names."""
    taken = {
        _expected_at(probe, name)
        for name, d in probe.profile.devices.items()
        if isinstance(d, Dobot)
    }
    subnets = [probe.device(network, Ethernet).subnet for network in networks]
    found = [_expected_at(probe, part)]
    for named in values_named(probe, part, "address"):
        with suppress(ValueError):
            if named not in taken and any(IPv4Address(named) in subnet for subnet in subnets):
                found.append(named)
    return [address for address in found if address]


def _expected_at(probe: Probe, part: str) -> str:
    return probe.bound(part, "address") or str(probe.device(part, Dobot).factory_address or "")


def _alarms(probe: Probe, address: str) -> list[int]:
    with closing(dobot.FeedbackPort(probe.host, address, TIMEOUT)) as port:
        feedback = port.latest(2 * PATIENCE_S)  # TCP waits ever longer to send again.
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
