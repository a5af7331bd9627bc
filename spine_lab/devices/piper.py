"""An AgileX PiPER arm, on a CAN bus that a leader and its follower share."""

import math
import re
from collections.abc import Iterator
from contextlib import ExitStack, closing
from typing import Literal

from spine_lab.devices import knowledge
from spine_lab.devices.can import CanAdapter, CanNode
from spine_lab.devices.context import PATIENCE_S, DeviceContext
from spine_lab.devices.device import ARM_JOINTS, GRIPPER, Reader, Recorder
from spine_lab.devices.drafting import (
    ONLY_SIDE,
    ROLES,
    DraftProfile,
    Fact,
    Maker,
    can_link,
    is_made_by,
    part_name,
    side_of,
    strongest,
    words_of,
)
from spine_lab.devices.findings import Finding, finding, second_commander
from spine_lab.devices.knowledge import FOLLOWER, LEADER, Knowledge, mode, step
from spine_lab.drivers.piper import CommandWatch, PiperBus
from spine_lab.engine.errors import HostError

LISTEN_S = 0.1
LIMITS_DEG = ((-150, 150), (0, 180), (-170, 0), (-100, 100), (-70, 70), (-120, 120))
BITRATE = 1_000_000

_MAKER = Maker("PiPER", r"piper", ("can",))
_SOCKET = r"(\d+-[\d.]+):1\.0"
_SOCKET_ENTRY = r"\d:1\.0\W+\w+:\d+"
"""As in `"1-2:1.0": "can_left:1000000"`."""
_SPEAKS_OF_LEADERS = r"\bleaders?\b|master[ -](?:arm|slave)|主臂|主从"


class Piper(CanNode):
    """One arm, tapped live on its adapter's bus."""

    role: Literal["leader", "follower"]

    MAKER = _MAKER
    PACKAGES = {"piper_sdk": "piper-sdk"}
    TWIN_RIG = "piper"
    KNOWLEDGE = Knowledge(
        {
            **knowledge.ARM_MODES,
            "brownout": knowledge.BROWNOUT,
            "stopped": mode("alarm", 0.01, "has stopped itself", FOLLOWER),
            "wrong_role": mode("mode", 0.005, "has fallen back to another role", FOLLOWER),
        },
        [
            knowledge.IS_IT_LIT,
            step(
                "power_on",
                45,
                "unpowered",
                "Power on the {part}. Put it near its start pose, check its lead, and "
                "switch it on.",
            ),
            step(
                "power_cycle",
                90,
                "stopped unpowered",
                "Support the {part}, which will drop. Switch it off and on again.",
                FOLLOWER,
            ),
            step(
                "restore",
                180,
                "wrong_role",
                "Support the {part}. Write the follower's role to it again with the vendor's tool, "
                "and restart it.",
                FOLLOWER,
            ),
            step("calibrate", 300, "slipped", knowledge.CALIBRATE, LEADER),
            step("service", 600, f"brownout {knowledge.WEAR}", knowledge.SERVICE),
        ],
    )

    @property
    def channels(self) -> tuple[str, ...]:
        return (*ARM_JOINTS, GRIPPER)

    @property
    def is_silent_at_rest(self) -> bool:
        return self.role == "leader"

    @property
    def leads_directly(self) -> bool:
        return self.role == "leader"

    @classmethod
    def check(cls, context: DeviceContext, parts: list[str]) -> Iterator[Finding]:
        """Listen for each leader's commands and each follower's feedback."""
        for part in parts:
            yield from context.device(part, Piper)._judge(context, part)

    def open(self, context: DeviceContext, part: str, stack: ExitStack) -> Reader:
        link = self.demand_link(context)
        bus, commands = stack.enter_context(closing(PiperBus(context.host, link))), None
        if self.role == "follower":
            commands = stack.enter_context(closing(CommandWatch(context.host, link)))

        def read() -> dict[str, float]:
            traffic = bus.listen(0)
            if commands and commands.has_two_commanders():
                context.noticed.append(_two_commanders(context, self.adapter))
            pose = traffic.leader if self.role == "leader" else traffic.follower
            if pose is None:
                return {}
            return dict(zip(self.channels, (*pose.joints, pose.opening), strict=True))

        return read

    def limits(self, context: DeviceContext, part: str) -> dict[str, tuple[float, float]]:
        stops = zip(ARM_JOINTS, LIMITS_DEG, strict=True)
        return {joint: (math.radians(low), math.radians(high)) for joint, (low, high) in stops}

    def open_recorder(self, context: DeviceContext, part: str, stack: ExitStack) -> Recorder:
        bus = stack.enter_context(closing(PiperBus(context.host, self.demand_link(context))))

        leader = None

        def listen() -> tuple[tuple[float, ...], tuple[float, ...]] | None:
            nonlocal leader
            traffic = bus.listen(0)
            leader, follower = traffic.leader or leader, traffic.follower
            return (leader.joints, follower.joints) if leader and follower else None

        return listen

    @classmethod
    def recognise(cls, draft: DraftProfile, facts: list[Fact]) -> None:
        """Add an adapter and its arms for each CAN link that is one side's, or the only one."""
        named = [fact for fact in facts if can_link(fact)]
        at_sockets = [fact for fact in named if re.fullmatch(_SOCKET, fact.names[-1])]
        links = {can_link(fact) or "": fact for fact in (at_sockets or strongest(named))[::-1]}
        adapters = []
        for link, fact in reversed(links.items()):
            words = words_of(link) | fact.words
            side = side_of(words_of(link)) or side_of(fact.words)
            side = side or (ONLY_SIDE if len(links) == 1 else None)
            # A leader with a bus of its own is read by a program, which this driver cannot follow.
            if side is None or words & ROLES["leader"]:
                continue
            is_new = part_name(side, "follower") not in draft.get("components.parts")
            if is_new and is_made_by(draft, fact, _MAKER):
                is_paired = fact in at_sockets and draft.run_book_says(_SPEAKS_OF_LEADERS)
                is_paired = not words & ROLES["follower"] and (
                    is_paired or draft.guess(f"{fact.where}: is a leader on {link}, too?")
                )
                adapters.append(_draft_bus(draft, fact, side, is_paired))
        commands = draft.get("pipeline.commands")
        for fact in facts if adapters else ():
            is_a_count = {"can", "count"} <= fact.words and fact.value.isdecimal()
            if is_a_count and any(entry.file == fact.file for entry in at_sockets):
                readers = (name for name in commands if fact.file in commands[name]["run"].split())
                owner = next(readers, adapters[0])
                draft.add_setting("adapter_count", owner, fact, counts=_SOCKET_ENTRY)

    def _judge(self, context: DeviceContext, part: str) -> Iterator[Finding]:
        heard, link = finding("can_traffic", part, "connected"), self.link(context)
        if link is None:
            yield heard.blocked("its CAN link is not up")
            return
        try:
            senders, status = self._listen(context, link)
        except HostError:
            raise
        except OSError as error:
            yield heard.blocked(f"{link}: {error}")
            return
        frames = "the leader's commands" if self.role == "leader" else "the follower's feedback"
        in_role = finding("mode", part, "mode")
        if self.role in senders:
            context.saw(part)
            yield heard.passed(f"{link} carries {frames}")
            yield in_role.passed(f"it is heard as a {self.role}")
        elif self.role == "leader":
            context.saw(part)
            unseen = "whether it is heard, as it may be silent until it is moved"
            passed = heard.passed("it is silent, as a leader may be until it is moved", True)
            yield passed.model_copy(update={"not_covered": unseen})
        elif "other" in senders:
            yield heard.passed(f"{link} carries feedback")
            yield in_role.failed("its feedback comes under the identifiers of another role")
        else:
            rest = "the other arm is heard" if senders else "nor anything else"
            yield heard.failed(f"{link} does not carry {frames}; {rest}")
        if self.role == "follower" and status is not None:
            alarm = finding("alarm", part, "alarm")
            yield alarm.judged(status == 0, f"its arm status is 0x{status:02X}")

    def _listen(self, context: DeviceContext, link: str) -> tuple[set[str], int | None]:
        """Return who is heard on a link by the time that this arm is, and the follower's status."""
        senders: set[str] = set()
        with closing(PiperBus(context.host, link)) as bus:
            for _ in range(round(PATIENCE_S / LISTEN_S)):
                traffic = bus.listen(LISTEN_S)
                senders |= traffic.heard
                if self.role in senders or self.is_silent_at_rest:
                    break
        return senders, traffic.arm_status


def _draft_bus(draft: DraftProfile, fact: Fact, side: str, has_leader: bool) -> str:
    """Add an adapter and the arms on it, and return its name."""
    adapter, (link, _, bitrate) = part_name(side, "can_adapter"), fact.value.partition(":")
    draft.add_parts((adapter, "can_adapter"))
    interface = {"driver": "can", "link": link, "bitrate": int(bitrate or BITRATE)}
    draft.put(f"interfaces.interfaces.{adapter}", interface, fact.file, fact.line)
    name = adapter.replace("adapter", "usb_address")
    if socket := re.fullmatch(_SOCKET, fact.names[-1]):
        draft.bind(adapter, "usb_port", fact, socket[1])
        pattern = rf"([\w.-]*):1\.0\W+{link}:"
        draft.add_setting(name, adapter, fact, socket[1], pattern=pattern, holds="usb_port")
    for role in ("leader", "follower") if has_leader else ("follower",):
        name = part_name(side, role)
        draft.add_parts((f"{name}_wire", "can_wire"), (name, "can_arm"), via=adapter)
        arm = {"driver": "piper", "role": role, "adapter": adapter}
        draft.put(f"interfaces.interfaces.{name}", arm)
        draft.add_to_side(side, role, name)
    return adapter


def _two_commanders(context: DeviceContext, adapter: str) -> Finding:
    link = context.device(adapter, CanAdapter).link
    return second_commander(
        adapter,
        f"the commands on {link} leap between two poses",
        "Start the arms' nodes so that they only listen (AgileX's take `mode:=0`), and end any "
        f"other program that sends on {link}. See that only one arm there is a leader.",
    )
