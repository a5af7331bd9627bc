"""The words that a team's detector and its camera model are known to understand."""

import functools
import re

LABELS = (
    *("barrel", "bench", "bicycle", "boat", "box", "bus", "car", "chair", "cone", "container"),
    *("crate", "desk", "dog", "door", "forklift", "generator", "ladder", "pallet", "person"),
    *("pole", "pump", "sign", "table", "tank", "tent", "tractor", "tree", "truck", "valve", "van"),
)

ATTRIBUTES = {
    "colour": ("black", "blue", "green", "grey", "orange", "red", "white", "yellow"),
    "condition": ("damaged", "intact", "injured", "unharmed", "leaking"),
    "state": ("open", "closed", "full", "empty", "running", "stopped", "locked", "unlocked"),
}

QUALITIES = {value for values in ATTRIBUTES.values() for value in values}

SYNONYMS = {
    "aircraft": "uav",
    "automobile": "car",
    "bike": "bicycle",
    "broken": "damaged",
    "drone": "uav",
    "drum": "barrel",
    "flooded": "water",
    "gray": "grey",
    "hurt": "injured",
    "leaky": "leaking",
    "lorry": "truck",
    "muddy": "mud",
    "people": "persons",
    "quadcopter": "uav",
    "shut": "closed",
    "staircase": "stairs",
    "undamaged": "intact",
    "wounded": "injured",
}

OPPOSITES = {"damaged": "intact", "injured": "unharmed", "open": "closed", "full": "empty"}
OPPOSITES |= {"running": "stopped", "locked": "unlocked"}
OPPOSITES |= {value: key for key, value in OPPOSITES.items()}

DEFECTS = ("damaged", "injured", "leaking")
"""What a description would mention, if it were so."""

_ELSEWHERE = r"\b(?:next to|near|by|beside|behind|opposite|towards?|facing|view of)\b[^,;.]*"
_DENIED = r"(?:\bnot|n't|\bno longer|\bno|\bnever|\bwithout) (?:an? |any )?(\w+)"


@functools.lru_cache(maxsize=4096)
def claims(description: str) -> dict[str, bool]:
    """Return the words that a description says of its subject, and those that it denies."""
    text = re.sub(rf"{_ELSEWHERE}|\bwater (?:tower|tank|fountain|pump)", "", description.lower())
    said = dict.fromkeys(re.findall(r"\w+", text), True)
    said |= dict.fromkeys(re.findall(_DENIED, text), False)
    return {SYNONYMS.get(word, word): is_so for word, is_so in said.items()}


def is_so(description: str, quality: str) -> bool | None:
    """Say whether a description gives its subject a quality, or None if it does not tell."""
    said = claims(description)
    if quality in said:
        return said[quality]
    if OPPOSITES.get(quality) in said:
        return not said[OPPOSITES[quality]]
    colours = ATTRIBUTES["colour"]
    if quality in DEFECTS or (quality in colours and any(map(said.get, colours))):
        return False
    return True if OPPOSITES.get(quality) in DEFECTS else None


def noun_of(label: str) -> str:
    """Return what a label names, whatever its qualities and spelling: `bicycle` for `red bike`."""
    *before, last = [SYNONYMS.get(word, word) for word in label.split()] or [""]
    return " ".join([*(word for word in before if word not in QUALITIES), last])
