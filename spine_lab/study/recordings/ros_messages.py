"""Decodes ROS 1 and ROS 2 messages, many at a time.

The messages of a topic nearly always differ only in their numbers. So they are stacked as the rows
of a matrix of bytes, and each field is read as one column of it.
"""

import functools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from rosbags.interfaces import Nodetype
from rosbags.typesys import Stores, get_types_from_idl, get_types_from_msg, get_typestore

Bytes = NDArray[np.uint8]
Indices = NDArray[np.intp]

_CONTROLLER_STATE = "control_msgs/msg/JointTrajectoryControllerState"
_CONTROLLER_STATE_START = """std_msgs/Header header
string[] joint_names
trajectory_msgs/JointTrajectoryPoint reference
trajectory_msgs/JointTrajectoryPoint feedback
"""
"""Its first fields are laid out alike in every ROS 2 release."""
_IDL_SECTION = "=" * 80 + "\nIDL: "
_NUMPY_NAMES = {"byte": "int8", "char": "uint8"}
_ByteOrder = Literal["big", "little"]
_CDR_BYTE_ORDERS: dict[bytes, _ByteOrder] = {b"\0\0": "big", b"\0\1": "little"}
_CDR_HEADER, _CDR_PADDING = 4, 3


@dataclass(frozen=True, eq=False)
class MessageType:
    """A type of message, and the fields of every type that it uses.

    Attributes:
        is_partial: Whether a message may have more fields, after those that are known.
    """

    name: str
    fields: Mapping[str, Any]
    is_ros1: bool
    is_partial: bool = False

    def decode(self, messages: Bytes) -> Iterator[tuple[Indices, Any]]:
        """Decode a message from each row. Yield each group of rows that share all their texts.

        A group comes with one object, in which each number has become an array with a row for
        each message.
        """
        try:
            content = _Columns(self, messages).read_all()
        except _RowsDifferError as error:
            for rows in error.groups:
                yield from ((rows[some], each) for some, each in self.decode(messages[rows]))
        else:
            yield np.arange(len(messages)), content


@functools.lru_cache(maxsize=32)
def message_type(name: str, definition: str, is_ros1: bool) -> MessageType | None:
    """Parse a bag's own definition. Bags of Humble and before have none, so it may be unknown."""
    name = name if "/msg/" in name else name.replace("/", "/msg/")
    store = get_typestore(Stores.EMPTY if definition else Stores.ROS2_HUMBLE)
    is_partial = not definition and name == _CONTROLLER_STATE
    if definition.startswith(_IDL_SECTION):
        for section in definition.split(_IDL_SECTION)[1:]:
            store.register(get_types_from_idl(section.partition("\n")[2]))
    elif definition:
        definition = definition.replace("MSG: roslib/", "MSG: std_msgs/")  # Header's early home.
        store.register(get_types_from_msg(definition, name))
    elif is_partial:
        store.register(get_types_from_msg(_CONTROLLER_STATE_START, name))
    elif name not in store.fielddefs:
        return None
    fields = {kind: own for kind, (_, own) in store.fielddefs.items()}
    return MessageType(name, fields, is_ros1, is_partial)


class _RowsDifferError(Exception):
    """Some messages have other texts or lengths than the first, and must be read apart."""

    def __init__(self, differing: Bytes) -> None:
        groups: dict[bytes, list[int]] = {}
        for index, row in enumerate(differing):
            groups.setdefault(row.tobytes(), []).append(index)
        self.groups = [np.array(rows) for rows in groups.values()]


class _Columns:
    """Reads the fields of some messages from left to right."""

    def __init__(self, kind: MessageType, messages: Bytes) -> None:
        self._kind, self._messages, self._offset = kind, messages, 0
        self._byte_order: _ByteOrder = "little"
        if not kind.is_ros1:
            self._byte_order = _CDR_BYTE_ORDERS[self._shared(self._take(2))]
            self._messages, self._offset = messages[:, _CDR_HEADER:], 0

    def read_all(self) -> Any:
        content = self._field(Nodetype.NAME, self._kind.name)
        unread = self._messages.shape[1] - self._offset
        if unread > (0 if self._kind.is_ros1 else _CDR_PADDING) and not self._kind.is_partial:
            raise ValueError(f"a message is longer than a {self._kind.name}")
        return content

    def _field(self, node: Nodetype, details: Any) -> Any:
        if node == Nodetype.NAME:
            fields = self._kind.fields[details]
            return SimpleNamespace(**{name: self._field(*field) for name, field in fields})
        if node == Nodetype.BASE:
            return self._text() if details[0] == "string" else self._numbers(details[0], 1)[:, 0]
        (item_node, item), count = details
        if node == Nodetype.SEQUENCE:
            count = self._length()
        if item_node == Nodetype.BASE and item[0] != "string":
            return self._numbers(item[0], count)
        return [self._field(item_node, item) for _ in range(count)]

    def _numbers(self, name: str, count: int) -> NDArray[Any]:
        dtype = np.dtype(_NUMPY_NAMES.get(name, name)).newbyteorder(self._byte_order)
        return self._take(count * dtype.itemsize, alignment=dtype.itemsize).view(dtype)

    def _length(self) -> int:
        return int.from_bytes(self._shared(self._take(4, alignment=4)), self._byte_order)

    def _text(self) -> str:
        return self._shared(self._take(self._length())).removesuffix(b"\0").decode()

    def _take(self, size: int, alignment: int = 1) -> Bytes:
        if size and not self._kind.is_ros1:
            self._offset += -self._offset % alignment
        start, self._offset = self._offset, self._offset + size
        if self._offset > self._messages.shape[1]:
            raise ValueError(f"a message is shorter than a {self._kind.name}")
        return self._messages[:, start : self._offset]

    @staticmethod
    def _shared(columns: Bytes) -> bytes:
        first = bytes(columns[0])
        if columns.tobytes() != first * len(columns):
            raise _RowsDifferError(columns)
        return first
