"""Standard, extended and FD frames, against python-can on its virtual bus."""

import can
import pytest

from spine_lab.adapters.host import CAN_EXTENDED, CAN_FD
from spine_lab.hardware.streams import PythonCanBus, can_filters


@pytest.fixture
def peer():
    with can.Bus("frames", interface="virtual") as bus:
        yield bus


@pytest.mark.parametrize(
    ("identifier", "size", "sent"),
    [
        (0x155, 8, (0x155, False, False)),
        (0x155 | CAN_EXTENDED, 8, (0x155, True, False)),
        (0x1FFF00AB | CAN_EXTENDED, 2, (0x1FFF00AB, True, False)),
        (0x7FF | CAN_FD, 64, (0x7FF, False, True)),
    ],
)
def test_a_frame_keeps_its_kind_both_ways_and_passes_only_its_own_filter(
    peer, identifier, size, sent
):
    frame = identifier, bytes(range(size))
    with can.Bus("frames", interface="virtual", can_filters=can_filters([identifier])) as bus:
        ours = PythonCanBus(bus)
        ours.send(frame)
        message = peer.recv(1)
        assert (message.arbitration_id, message.is_extended_id, message.is_fd) == sent
        peer.send(message)
        peer.send(can.Message(arbitration_id=sent[0] & 0x7FF, is_extended_id=not sent[1]))
        assert ours.receive(1) == [frame]
