"""A USB-to-CAN adapter, and the base of the devices that are heard through one."""

from collections.abc import Iterator
from contextlib import closing

from pydantic import PositiveInt

from spine_lab.adapters import Host, Link
from spine_lab.adapters.operator import display_name
from spine_lab.devices import knowledge
from spine_lab.devices.context import DeviceContext, ProfileView, at_socket, pair_up
from spine_lab.devices.device import Device, Problem, among
from spine_lab.devices.findings import Explanation, Finding, finding, unusable
from spine_lab.devices.knowledge import Knowledge, mode, signature, step
from spine_lab.devices.scanning import Attached, MayOpen, Trouble

LISTEN_S = 0.2


class CanAdapter(Device):
    """An adapter, bound to a `usb_port`, and what set-up must make of its link."""

    link: str
    bitrate: PositiveInt
    data_bitrate: PositiveInt | None = None
    """If the link must be CAN FD."""

    PACKAGES = {"can": "python-can"}
    KNOWLEDGE = Knowledge(
        {
            "unplugged": mode("connected", 0.03, "is unplugged or loose"),
            "dead_unit": knowledge.DEAD_UNIT,
            "bus_off": mode("alarm", 0.005, "has stopped after too many errors"),
        },
        [
            step("reseat", 20, "unplugged bus_off", knowledge.RESEAT),
            step("replace", 240, "dead_unit unplugged bus_off", knowledge.REPLACE_UNIT),
        ],
        [signature("detected CAN modules|USB port .* is not in|CAN (socket|port) |no CAN adapter")],
    )

    @classmethod
    def check(cls, context: DeviceContext, parts: list[str]) -> Iterator[Finding]:
        """Check that each adapter is in its socket, and that set-up has brought its link up."""
        links = [link for link in context.host.links() if link.kind == "can" and link.usb_port]
        by_socket, by_setting = {}, {}
        for part in parts:
            bound, guesses = context.bound(part, "usb_port"), context.guesses(part, "usb_port")
            by_socket[part] = [link for link in links if link.usb_port == bound]
            by_setting[part] = [link for link in links if link.usb_port in guesses]
        pairs = pair_up(parts, links, by_socket, by_setting)
        for part in parts:
            yield from context.device(part, CanAdapter)._judge(context, part, pairs.get(part))

    @classmethod
    def scan(cls, host: Host, may_open: MayOpen) -> Iterator[Attached | Trouble]:
        """List the CAN links, and listen on those that are up."""
        for link in (link for link in host.links() if link.kind == "can"):
            name, state = link.name, "down"
            if link.bus_off:
                state = "bus-off"
                advice = "Check its wires, its terminators and its bit rate, then replug it."
                yield Trouble(part=name, evidence="it has stopped after errors", advice=advice)
            elif link.up:
                with closing(host.open_can(name)) as bus:
                    host.sleep(LISTEN_S)
                    heard = {identifier for identifier, _ in bus.receive(0)}
                state = f"up at {link.bitrate} bit/s, with traffic on {len(heard)} identifiers"
            else:
                command = f"sudo ip link set {name} up type can bitrate 1000000"
                advice = f"Run `{command}`, with the bit rate of your devices."
                yield Trouble(part=name, evidence="the link is down", advice=advice)
            description = f"CAN link, {state}"
            yield Attached(
                kind="can", port=name, description=description, usb_port=link.usb_port or ""
            )

    @classmethod
    def look_alikes(cls, host: Host) -> tuple[str, set[str]]:
        return "usb_port", {link.usb_port or "" for link in host.links() if link.kind == "can"}

    def _judge(self, context: DeviceContext, part: str, link: Link | None) -> Iterator[Finding]:
        present = finding("usb", part, "connected")
        configured = finding("can_link", part, "configured", "readiness")
        if link is None:
            socket = context.bound(part, "usb_port")
            if context.is_on_usb(part):
                cure = "its driver may be missing: sudo modprobe gs_usb"
                yield unusable(part, f"it is at USB socket {socket}, but has no link; {cure}")
            else:
                yield present.failed(f"there is no CAN adapter for it{at_socket(socket)}")
            yield configured.blocked("the adapter is missing")
            return
        context.saw(part, {"usb_port": link.usb_port or ""})
        yield present.passed(f"it is at USB socket {link.usb_port}")
        errors = finding("can_errors", part, "alarm")
        if link.bus_off:
            yield errors.failed(f"{link.name} is in bus-off")
            yield configured.blocked("its link is in bus-off")
            return
        yield errors.passed(f"{link.name} is not in bus-off")
        state = (
            _up_at(link.name, link.bitrate, link.data_bitrate) if link.up else f"{link.name}, down"
        )
        if self.suits(link) and link.name == self.link:
            yield configured.passed(f"its link is {state}")
            return
        wanted = _up_at(self.link, self.bitrate, self.data_bitrate)
        timing = f"bitrate {self.bitrate}"
        if self.data_bitrate:
            timing += f" dbitrate {self.data_bitrate} fd on"
        why = Explanation(
            kind="can_set_up",
            text=f"the set-up leaves the link of the {display_name(part)} as {state}",
            step=f"Correct the set-up, so that it does as `sudo ip link set {link.name} down && "
            f"sudo ip link set {link.name} name {self.link} up type can {timing}` would.",
        )
        evidence = f"its link is {state}; the pipeline's set-up must make it {wanted}"
        yield configured.failed(evidence).explained(why)

    def suits(self, link: Link) -> bool:
        """Say whether its devices can be heard on a link."""
        has_its_rates = link.bitrate == self.bitrate and self.data_bitrate in (
            None,
            link.data_bitrate,
        )
        return link.up and not link.bus_off and has_its_rates


def _up_at(name: str, bitrate: int | None, data_bitrate: int | None) -> str:
    return f"{name}, up at {bitrate} bit/s" + (
        f" with CAN FD at {data_bitrate}" if data_bitrate else ""
    )


class CanNode(Device):
    """A device on the bus of an `adapter`. Any number of programs can listen to it."""

    adapter: str

    def problems(self, part: str, profile: ProfileView) -> Iterator[Problem]:
        adapters = [name for name, d in profile.devices.items() if isinstance(d, CanAdapter)]
        return among("adapter", [self.adapter], adapters, "adapter")

    def link(self, context: DeviceContext) -> str | None:
        """Return the link on which it can be heard, whatever that is called just now."""
        adapter = context.device(self.adapter, CanAdapter)
        socket = context.bound(self.adapter, "usb_port")
        links = (link for link in context.host.links() if link.usb_port == socket)
        return next((link.name for link in links if adapter.suits(link)), None)

    def demand_link(self, context: DeviceContext) -> str:
        """Return its link, or raise an OSError."""
        if (link := self.link(context)) is None:
            raise OSError("its CAN link has gone")
        return link
