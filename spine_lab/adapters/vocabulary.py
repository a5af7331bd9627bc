"""Labels and qualities: the shipped words for them, and how a phrase splits into the two."""

import functools
import itertools
import re
import unicodedata
from collections.abc import Collection
from typing import NamedTuple

from spine_lab.adapters import dictionary
from spine_lab.engine import files
from spine_lab.engine.data import shipped

_WORDS = files.load_data(shipped("hardware", "team", "vocabulary.yaml"))

LABELS: tuple[str, ...] = tuple(_WORDS["labels"])
VEHICLES: frozenset[str] = frozenset(_WORDS["vehicles"])
TERRAINS: tuple[str, ...] = tuple(_WORDS["terrains"])
"""The terrains that a description can name. A node's or an edge's `terrain` may be any word."""

ATTRIBUTES: dict[str, list[str]] = _WORDS["attributes"]
QUALITIES = {value for values in ATTRIBUTES.values() for value in values}
OPPOSITES: dict[str, str] = _WORDS["opposites"] | {b: a for a, b in _WORDS["opposites"].items()}
DEFECTS: tuple[str, ...] = tuple(_WORDS["defects"])
"""Qualities that are assumed absent unless a description mentions them."""

SYNONYMS: dict[str, str] = _WORDS["synonyms"]
_NOUN_SYNONYMS: dict[str, str] = _WORDS["noun_synonyms"]

_ARTICLES = ("a", "all", "an", "any", "each", "every", "of", "some", "the")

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


def without_accents(text: str) -> str:
    """Return `cafe` for café."""
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))


@functools.lru_cache(maxsize=4096)
def noun_of(label: str) -> str:
    """Return a label's canonical noun, without its qualities: `bicycle` for `red bike`."""
    *before, last = [SYNONYMS.get(word, word) for word in label.split()] or [""]
    return " ".join([*(word for word in before if not _is_quality(word)), last])


def _is_quality(word: str) -> bool:
    is_grammar = word in (*_ARTICLES, "not", "non", "and")
    return word in QUALITIES or (not is_grammar and dictionary.is_adjective(word))


class Kind(NamedTuple):
    """A phrase such as `red cars`, split into what a detector finds and what a camera checks."""

    noun: str
    qualities: tuple[str, ...]
    not_qualities: tuple[str, ...]


@functools.lru_cache(maxsize=4096)
def split_label(phrase: str) -> Kind:
    """Split a phrase: `the hurt People` is the noun `person` with the quality `injured`."""
    *before, last = re.findall(r"[^\W_]+", phrase.casefold()) or [""]
    synonyms = SYNONYMS | _NOUN_SYNONYMS
    last = next((synonyms[form] for form in _singulars(last) if form in synonyms), last)
    *before, last = [SYNONYMS.get(word, word) for word in before] + last.split(" ")
    known = next((form for form in _singulars(last) if form in LABELS), None)
    last = known or dictionary.singular(last) or last
    noun, qualities, not_qualities = list[str](), list[str](), list[str]()
    for previous, word in itertools.pairwise(["", *before]):
        if _is_quality(word):
            (not_qualities if previous in ("not", "non") else qualities).append(word)
        elif word not in (*_ARTICLES, "not", "non", "and"):
            noun.append(word)
    return Kind(" ".join([*noun, last]), tuple(qualities), tuple(not_qualities))


def detectable(label: str, known_labels: Collection[str] = LABELS) -> str | None:
    """Return the known label that a label means, or None if there is none.

    Case, plurals, synonyms and qualities do not matter: `Injured people` is `person`.
    """
    forms = _forms(label)
    matches = [known for known in known_labels if not forms.isdisjoint(_forms(known))]
    return min(matches, key=lambda known: (len(known), known), default=None)


@functools.lru_cache(maxsize=4096)
def _forms(label: str) -> frozenset[str]:
    return frozenset(_singulars(split_label(label).noun))


def _singulars(word: str) -> list[str]:
    """List a word, and each singular of which it could be the plural."""
    endings = (("s", ""), ("(?:(?<=[sxzo])|(?<=[cs]h))es", ""), ("ies", "y"), ("ves", "f"))
    return [word, *(re.sub(rf"(?<=\w\w){plural}$", one, word) for plural, one in endings)]
