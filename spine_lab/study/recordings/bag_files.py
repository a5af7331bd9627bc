"""Takes undecoded messages out of ROS 1 bags, ROS 2 bags and MCAP files."""

import struct
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path, PurePath
from typing import IO

from mcap import records
from mcap.data_stream import ReadDataStream
from mcap.opcode import Opcode
from mcap.reader import make_reader
from mcap.stream_reader import MAGIC_SIZE, get_chunk_data_stream
from rosbags import rosbag1, rosbag2

from spine_lab.engine import files

_RECORD_HEADER = struct.Struct("<BQ")
"""An MCAP record's opcode and length."""
_MESSAGE_HEADER = struct.Struct("<H4xQ8x")
"""A message's channel and log time. Its sequence number and publish time are skipped."""


@dataclass(frozen=True, eq=False)
class Topic:
    """A topic of a bag. Its `encoding` is such as ros1, cdr or json."""

    name: str
    encoding: str
    message_type: str
    definition: str


Messages = Iterator[tuple[Topic, int, bytes]]
"""Each with the time at which it was recorded, in nanoseconds."""
TopicFilter = Callable[[Topic], bool]


def read_messages(path: Path, is_wanted: TopicFilter) -> Messages:
    """Yield the messages of some topics. `is_wanted` is asked about every topic of the bag."""
    suffix = path.suffix.lower() if path.is_file() else ""
    if mcap_files := [path] if suffix == ".mcap" else _mcap_storage(path):
        for mcap_file in mcap_files:
            with mcap_file.open("rb") as file:
                yield from _McapFile(is_wanted).read(file)
        return
    encoding = "ros1" if suffix == ".bag" else "cdr"
    with rosbag1.Reader(path) if encoding == "ros1" else rosbag2.Reader(path) as bag:
        topics = {c.id: Topic(c.topic, encoding, c.msgtype, c.msgdef.data) for c in bag.connections}
        if wanted := [each for each in bag.connections if is_wanted(topics[each.id])]:
            for connection, time_ns, data in bag.messages(wanted):
                yield topics[connection.id], time_ns, data


def _mcap_storage(path: Path) -> list[Path]:
    """List the files of a ROS 2 bag, if they are MCAP that rosbag2 has not compressed again."""
    if not any(path.glob("*.mcap")):
        return []
    metadata = files.parse_yaml((path / "metadata.yaml").read_text("utf-8"))
    bag = metadata["rosbag2_bagfile_information"]
    if bag.get("compression_format"):
        return []
    return [path / PurePath(name).name for name in bag["relative_file_paths"]]


class _McapFile:
    """Walks the records of an MCAP file. The library's own walk takes ten times as long."""

    def __init__(self, is_wanted: TopicFilter) -> None:
        self._is_wanted = is_wanted
        self._schemas: dict[int, records.Schema] = {}
        self._wanted: dict[int, Topic] = {}

    def read(self, file: IO[bytes]) -> Messages:
        """Yield the wanted messages. Chunks that hold only others, such as video, are skipped."""
        skipped = set()
        if summary := make_reader(file).get_summary():
            self._schemas |= summary.schemas
            for channel in summary.channels.values():
                self._add(channel)
            unwanted = summary.channels.keys() - self._wanted.keys()
            skipped = {
                chunk.chunk_start_offset + _RECORD_HEADER.size
                for chunk in summary.chunk_indexes
                if chunk.message_index_offsets and chunk.message_index_offsets.keys() <= unwanted
            }
        file.seek(MAGIC_SIZE)
        return self._walk(file, skipped)

    def _add(self, channel: records.Channel) -> None:
        schema = self._schemas.get(channel.schema_id)
        name, definition = (schema.name, schema.data) if schema else ("", b"")
        text = definition.decode(errors="replace")
        if self._is_wanted(topic := Topic(channel.topic, channel.message_encoding, name, text)):
            self._wanted.setdefault(channel.id, topic)

    def _walk(self, file: IO[bytes], skipped: Collection[int] = ()) -> Messages:
        """Read the file's data section, or the inside of a chunk."""
        read, wanted, stream = file.read, self._wanted, ReadDataStream(file)
        message, header_size = Opcode.MESSAGE.value, _MESSAGE_HEADER.size
        while header := read(_RECORD_HEADER.size):
            opcode, length = _RECORD_HEADER.unpack(header)
            if opcode == message:
                record = read(length)
                channel, time_ns = _MESSAGE_HEADER.unpack_from(record)
                if channel in wanted:
                    yield wanted[channel], time_ns, record[header_size:]
                continue
            start = file.tell()
            if opcode == Opcode.DATA_END:
                return
            if opcode == Opcode.SCHEMA:
                schema = records.Schema.read(stream)
                self._schemas[schema.id] = schema
            elif opcode == Opcode.CHANNEL:
                self._add(records.Channel.read(stream))
            elif opcode == Opcode.CHUNK and start not in skipped:
                inside, size = get_chunk_data_stream(records.Chunk.read(stream), validate_crc=True)
                yield from self._walk(BytesIO(inside.read(size)))
            file.seek(start + length)
