"""Messages are written by rosbags, one at a time, and must be read back alike in columns."""

import numpy as np
import pytest
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from spine_lab.study.recordings.ros_messages import message_type

DEFINITION = f"""uint8 flag
string[] names
float64[] empty
Inner[] inner
int16[3] fixed
float64[] position
{"=" * 80}
MSG: made_up/Inner
bool is_on
float32[] gains
"""
NAME = "made_up/msg/Outer"


def written(encoding, count):
    """Return some messages, and the bytes of each. All are as long, but their texts differ."""
    store, rng = get_typestore(Stores.EMPTY), np.random.default_rng(0)
    store.register(get_types_from_msg(DEFINITION, NAME))
    messages = [
        store.types[NAME](
            number,
            [["a", "bcd"], ["abc", "d"], ["x", "bcd"]][number % 3],
            np.empty(0),
            [store.types["made_up/msg/Inner"](bool(number % 2), rng.random(2, "f4"))],
            rng.integers(-999, 999, 3, "i2"),
            rng.normal(size=2),
        )
        for number in range(count)
    ]
    if encoding == "ros1":
        return messages, np.array([store.serialize_ros1(m, NAME) for m in messages])
    is_little = encoding == "little"
    return messages, np.array(
        [store.serialize_cdr(m, NAME, little_endian=is_little) for m in messages]
    )


@pytest.mark.parametrize("encoding", ["ros1", "little", "big"])
def test_each_message_keeps_its_own_texts_and_numbers(encoding):
    messages, data = written(encoding, 10)
    groups = list(message_type(NAME, DEFINITION, encoding == "ros1").decode(data))
    assert sorted(rows.tolist() for rows, _ in groups) == [[0, 3, 6, 9], [1, 4, 7], [2, 5, 8]]
    for rows, columns in groups:
        for row, message in enumerate(messages[index] for index in rows):
            assert (columns.flag[row], columns.names) == (message.flag, message.names)
            assert columns.inner[0].is_on[row] == message.inner[0].is_on
            assert columns.inner[0].gains[row].tolist() == message.inner[0].gains.tolist()
            assert columns.fixed[row].tolist() == message.fixed.tolist()
            assert columns.position[row].tolist() == message.position.tolist()


def test_a_message_of_another_length_than_its_type_is_refused():
    _, data = written("little", 1)
    for wrong, said in ((data[:, :-1], "shorter"), (np.pad(data, [(0, 0), (0, 8)]), "longer")):
        with pytest.raises(ValueError, match=said):
            list(message_type(NAME, DEFINITION, False).decode(wrong))
