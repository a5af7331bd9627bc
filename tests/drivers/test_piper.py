import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spine_lab.drivers import piper


def test_the_published_frames():
    frames = dict.fromkeys(piper.COMMAND, bytes(8))
    frames |= {
        0x155: bytes.fromhex("000003E8 000007D0"),
        0x159: bytes.fromhex("0000C350 03E8 01 00"),
    }
    pose = piper.decode_pose(frames, piper.COMMAND)
    assert list(map(math.degrees, pose.joints[:2])) == pytest.approx([1, 2])
    assert pose.opening == pytest.approx(50 / 70)


@given(st.dictionaries(st.sampled_from(piper.FEEDBACK), st.binary(max_size=8)))
def test_a_missing_or_short_frame_gives_no_pose(frames):
    is_whole = [len(data) for data in frames.values()] == [8] * 4
    assert (piper.decode_pose(frames, piper.FEEDBACK) is not None) == is_whole
