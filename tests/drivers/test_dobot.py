import math
import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spine_lab.drivers import dobot


def packet(first_joint):
    raw = bytearray(1440)
    struct.pack_into("<Q", raw, 48, 0x0123456789ABCDEF)
    struct.pack_into("<d", raw, 432, first_joint)
    return bytes(raw)


@given(noise=st.binary(max_size=60), size=st.integers(200, 4000))
def test_the_newest_whole_packet_is_found_however_the_stream_is_cut(noise, size):
    stream, buffer, newest = noise + packet(10) + packet(20) + packet(30)[:-1], bytearray(), None
    for start in range(0, len(stream), size):
        buffer += stream[start : start + size]
        newest = dobot.take_feedback(buffer) or newest
    assert newest.joints[0] == pytest.approx(math.radians(20))
