import dynamixel_sdk
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spine_lab.drivers import dynamixel, feetech
from spine_lab.drivers.servo_bus import PING, SYNC_READ, Packet

awkward_bytes = st.lists(st.sampled_from([0xFF, 0xFD, 0x00, 0x55, 0x03]), max_size=12).map(bytes)
packets = st.builds(Packet, st.integers(0, 252), st.sampled_from([1, 2, 3, 0x82]), awkward_bytes)


def test_the_published_packets():
    assert dynamixel.encode(Packet(1, PING, b"")).hex(" ") == "ff ff fd 00 01 03 00 01 19 4e"
    sync_read = Packet(0xFE, SYNC_READ, bytes.fromhex("84 00 04 00 01 02"))
    assert dynamixel.encode(sync_read).hex(" ") == "ff ff fd 00 fe 09 00 82 84 00 04 00 01 02 ce fa"
    status = bytearray.fromhex("FF FF FD 00 01 07 00 55 00 B0 04 34 B2 D4")
    assert dynamixel.take_packets(status) == [Packet(1, 0, bytes.fromhex("B0 04 34"))]
    assert feetech.encode(Packet(21, PING, b"")).hex(" ") == "ff ff 15 02 01 e7"


@given(st.binary(max_size=40))
def test_the_crc_is_that_of_the_vendors_sdk(data):
    theirs = dynamixel_sdk.PacketHandler(2.0).updateCRC(0, list(data), len(data))
    assert dynamixel.crc(data) == theirs.to_bytes(2, "little")


@pytest.mark.parametrize("protocol", [dynamixel, feetech])
@given(sent=st.lists(packets, max_size=5), size=st.integers(1, 40))
def test_packets_survive_being_split_and_merged(protocol, sent, size):
    stream, buffer, received = b"".join(map(protocol.encode, sent)), bytearray(), []
    for start in range(0, len(stream), size):
        buffer += stream[start : start + size]
        received += protocol.take_packets(buffer)
    assert received == sent


@given(first=packets, second=packets, at=st.integers(0, 99), bit=st.integers(0, 7))
def test_a_corrupt_dynamixel_packet_costs_only_itself(first, second, at, bit):
    corrupt = bytearray(dynamixel.encode(first))
    corrupt[at % len(corrupt)] ^= 1 << bit
    assert dynamixel.take_packets(corrupt + dynamixel.encode(second)) == [second]


@given(st.integers(-32767, 32767))
def test_a_feetech_position_keeps_its_sign(ticks):
    assert feetech.to_ticks(feetech.to_word(ticks).to_bytes(2, "little")) == ticks


@pytest.mark.parametrize("protocol", [dynamixel, feetech])
@given(st.lists(awkward_bytes | st.binary(max_size=300), max_size=20))
def test_noise_neither_raises_nor_piles_up(protocol, chunks):
    buffer = bytearray()
    for chunk in chunks:
        buffer += chunk
        protocol.take_packets(buffer)
        assert len(buffer) <= dynamixel.MAX_LENGTH


@given(packet=packets, at=st.integers(4, 99), bit=st.integers(0, 7))
def test_a_feetech_packet_with_a_flipped_bit_is_not_taken_for_another(packet, at, bit):
    corrupt = bytearray(feetech.encode(packet))
    corrupt[4 + at % (len(corrupt) - 4)] ^= 1 << bit
    assert [p for p in feetech.take_packets(corrupt) if p.servo == packet.servo] == []
