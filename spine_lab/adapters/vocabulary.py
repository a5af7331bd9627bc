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
"""Qualities that are assumed absent unless a description mentions them."""

_ABOUT_SURROUNDINGS = (
    r"\b(?:next to|near|by|beside|behind|opposite|towards?|facing|view of)\b[^,;.]*"
)
_NEGATED = r"(?:\bnot|n't|\bno longer|\bno|\bnever|\bwithout) (?:an? |any )?(\w+)"


@functools.lru_cache(maxsize=4096)
def stated_words(description: str) -> dict[str, bool]:
    """Map each word about a description's subject to True, or to False if it is negated."""
    text = re.sub(
        rf"{_ABOUT_SURROUNDINGS}|\bwater (?:tower|tank|fountain|pump)", "", description.lower()
    )
    words = dict.fromkeys(re.findall(r"\w+", text), True)
    words |= dict.fromkeys(re.findall(_NEGATED, text), False)
    return {SYNONYMS.get(word, word): is_affirmed for word, is_affirmed in words.items()}


def has_quality(description: str, quality: str) -> bool | None:
    """Return whether a description gives its subject a quality, or None if it does not say."""
    stated = stated_words(description)
    if quality in stated:
        return stated[quality]
    if OPPOSITES.get(quality) in stated:
        return not stated[OPPOSITES[quality]]
    colours = ATTRIBUTES["colour"]
    if quality in DEFECTS or (quality in colours and any(map(stated.get, colours))):
        return False
    return True if OPPOSITES.get(quality) in DEFECTS else None


def noun_of(label: str) -> str:
    """Return a label's canonical noun, without its qualities: `bicycle` for `red bike`."""
    *before, last = [SYNONYMS.get(word, word) for word in label.split()] or [""]
    return " ".join([*(word for word in before if word not in QUALITIES), last])
