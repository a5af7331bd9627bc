"""Lists the devices that a rig's files show, but that its profile does not have."""

import functools
import re
from collections.abc import Collection, Iterable, Iterator

from spine_lab.devices.drafting import Fact, Link, can_link, is_serial_port, lan_address, words_of
from spine_lab.devices.registry import device_kinds
from spine_lab.profile.builder.draft import Draft
from spine_lab.profile.builder.makers import OTHER_MAKERS, Mentions, known_makers
from spine_lab.profile.settings import without_comments

MAY_SHOW_A_DEVICE = re.compile(
    r"/dev/|\b(?:10|172|192|169)\.\d+\.\d+\.\d|can(?:\d|_)|_can\b|COM\d|usb-|\b_?\d{12}\b"
    r"|(?i:seri[al]{2}[_ ]?n|index_or_path|cam\w*_(?:index|idx|id|uid|serial)"
    r"|VideoCapture|range_max)"
)
"""A quick test of a file's text, which spares most files from being parsed."""

MAX_SEARCHED = 5_000_000
"""Characters in which makers are looked for, from the loaded files outwards."""

_ADDRESS = re.compile(
    r"(?:/dev/(?:tty|cu\.|video|(?:serial|v4l)/by-\w+/)(?:[.:-]?\w|-(?=_))++"
    r"|(?<![\w.-])\d{2,3}(?:\.\d{1,3}){3})(?![.:-]?[*?\[{$%]|[\w/]|\.\d)"
)
"""A whole port, video node or IP address, and not the start of a pattern or of a subnet."""

_CAMERA = {"camera", "cameras", "cam", "cams", "webcam", "capture"}
_SERIAL = {"serial", "serials", "sn", "uid"}
_IDENTIFIES = {*_SERIAL, "number", "id", "ids", "index", "idx", "device", "path"}


@functools.cache
def _camera_words() -> set[str]:
    return _CAMERA | {maker.name.lower() for maker in known_makers() if "camera" in maker.links}


def device_shown(fact: Fact) -> tuple[str, str, Link] | None:
    """Return what kind of address a fact is, the address, and its link, if it is a device's."""
    words, value = fact.words | words_of(" ".join(fact.hints)), fact.value
    if is_serial_port(fact) or re.fullmatch(r"COM\d+|usb-[\w.:-]+-if\d\d(?:-port\d)?", value):
        return "serial port", value, "serial"
    if link := can_link(fact):
        return "CAN link", link, "can"
    if address := lan_address(fact):
        return "address", str(address), "network"
    if re.fullmatch(r"/dev/(?!null|shm|zero|std|u?random|tty$|bus|dri|serial/)\w[\w./:-]*", value):
        is_a_camera = bool(words & _camera_words()) or "video" in value
        return ("camera", value, "camera") if is_a_camera else ("device", value, "serial")
    is_a_serial = re.fullmatch(r"_?(?=[A-Z]*\d)[A-Z\d]{8,16}", value)
    if is_a_serial and words & {*_camera_words(), "serial", "sn"}:
        return "camera", value.lstrip("_"), "camera"
    if fact.words & _camera_words() and fact.words & _SERIAL and re.fullmatch(r"[\w.-]{4,}", value):
        return "camera", f"{value} for {fact.names[-1]}", "camera"  # Placeholders may be alike.
    is_an_index = words_of(fact.names[-1]) & _IDENTIFIES or "VideoCapture" in fact.hints
    is_a_camera = bool(words & _camera_words()) or fact.names[-1] == "index_or_path"
    if is_a_camera and is_an_index and re.fullmatch(r"\d\d?(?:, \d\d?)*", value):
        return "camera", value, "camera"
    return None


def facts_in_text(file: str, text: str) -> Iterator[Fact]:
    """Yield each address in a file's text, as in a script's command, which no key leads to."""
    for number, line in enumerate(without_comments(file, text).split("\n"), start=1):
        for address in _ADDRESS.findall(line):
            yield Fact(file, number, ("plain text",), address)


def addresses(
    facts: Iterable[Fact], taken: Collection[str], mentions: Mentions, note: str = ""
) -> dict[str, str]:
    """Describe, by its address, each device that some facts show and that is not `taken`."""
    found: dict[str, str] = {}
    for fact in facts:
        if (shown := device_shown(fact)) is None:
            continue
        kind, address, link = shown
        if address in found or address in taken or fact.value in taken:
            continue
        named = mentions.nearest(fact, link, "") if not note else set()
        maker = f" ({named.pop()})" if len(named) == 1 else ""
        name = ".".join(fact.names[-3:])
        found[address] = f"{fact.where}: {kind} {address}{maker}, as {name}{note}"
    return found


def makers(draft: Draft, paths: Iterable[str]) -> Iterator[str]:
    """Describe each maker that some files mention, and of whom the draft has no device."""
    drivers = {device["driver"] for device in draft.get("interfaces.interfaces").values()}
    done = {kind.MAKER for driver, kind in device_kinds().items() if driver in drivers}
    searched = 0
    for path in paths:
        if (searched := searched + len(draft.sources[path])) > MAX_SEARCHED:
            yield f"{path} and the files after it were searched for addresses, but not for makers"
            return
        for maker, line in draft.mentions.in_file(path).items():
            if maker not in done:
                done.add(maker)
                why = (
                    "no installed driver supports it"
                    if maker in OTHER_MAKERS
                    else "no port or address was found for it"
                )
                yield f"{path}:{max(line, 1)}: {maker.name} is mentioned; {why}"
