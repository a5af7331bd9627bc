"""Splits a mission's text into words, and gives each its class from words.yaml or the map."""

import functools
import itertools
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import yaml

from spine_lab.adapters.degrees import DEGREES, locate
from spine_lab.adapters.graph import Point, SemanticGraph
from spine_lab.engine.errors import InputError
from spine_lab.team.generation.reader.unclear import Unclear
from spine_lab.team.generation.wording import sentence

Key = tuple[str, ...]

_NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve"
NUMBERS = {word: str(n) for n, word in enumerate(_NUMBERS.split())}
NUMBERS |= {"fifteen": "15", "twenty": "20", "thirty": "30", "forty": "40", "fifty": "50"}
NUMBERS |= {"sixty": "60", "ninety": "90"}
_IRREGULAR = {"go": "went gone", "find": "found", "send": "sent", "fly": "flown flew"}
_IRREGULAR |= {"drive": "driven drove", "see": "seen saw", "hold": "held", "keep": "kept"}
_IRREGULAR |= {"sweep": "swept", "meet": "met", "come": "came"}

_N = r"[-+]?\d{1,9}(?:\.\d+)?"
_TOKEN = re.compile(
    rf"""(?P<DEGREES>[(\[]\s*{DEGREES}\s*[)\]]|{DEGREES}
        |\b(?:lat|latitude|gps)\b\D{{0,24}}?{_N}[^\d;]{{1,16}}?{_N})
    |(?P<POINT>[(\[]\s*{_N}\s*[,\s]\s*{_N}\s*[)\]]|\bx\s?[=:]?\s?{_N},?\s?y\s?[=:]?\s?{_N}
        |\b(?:coordinates?|coords?|point|position|grid|waypoint|location)\s{_N}(?:\s?,\s?|\s){_N}
        |(?:(?<=\bto\s)|(?<=\bat\s)|(?<=\bexplore\s)|(?<=\bexplores\s)|(?<=\baround\s)){_N}\s?,\s?{_N})
    |(?P<ITEM>(?:^\s*|(?<=[.;:,]\s))(?:\d\d?[.)]\s|(?:step|phase|stage)\s\w+\s?[:,.-]))
    |(?P<SKIP>(?:\bno\.|\bnumber|\#)\s?(?=\d|(?:one|two|three)\b(?!\spriority))|^\s*[-*•]\s
        |\b(?:dr|mrs?|prof|approx|i\.e)\.)
    |(?P<CLOCK>\b\d\d?:\d\d\b|\b\d\d?\s?[ap]m\b|\b0\d\d\d\b)
    |(?P<THEN>-+>|→|=>)
    |(?P<WORD>\d+(?:\.\d+)?|[^\W\d_]+?(?=n't\b)|n't\b|(?<=\w)'(?:s|re|ve|ll|d|m)\b|o'clock|y'all|[^\W\d_]+)
    |(?P<STOP>[.;!?]+|\n(?=\s*(?:[-*•]\s|(?-i:[A-Z]))))
    |(?P<COMMA>[,:()\u2014\u2013]|\s-+\s|--+)
    |(?P<AND>[&+/])
    |(?P<UNKNOWN>[<>≠¬%$~❌🚫⛔])""",
    re.IGNORECASE | re.VERBOSE | re.MULTILINE,
)


@dataclass(frozen=True)
class Word:
    """A word or a set phrase, from `start` to `end` of the text."""

    kind: str
    text: str
    start: int
    end: int
    meaning: Any = None
    form: str = ""
    """`s`, `ing` or `ed` for a verb, and `s` for a plural."""


EDGE = Word("STOP", "", 0, 0)
"""Stands for what lies before the start of a text, or after its end."""


def clean(text: str) -> str:
    """Return a text with plain letters, apostrophes and line ends."""
    text = unicodedata.normalize("NFKC", text)
    return (
        text.replace("# of", "number of")
        .replace("\u2019", "'")
        .replace("\u2212", "-")
        .replace("\r", "")
    )


def split(text: str, graph: SemanticGraph) -> list[Word]:
    """Return the words, points and punctuation of a clean text. A plain word's kind is WORD."""
    words = []
    for found in _TOKEN.finditer(text):
        word = Word(found.lastgroup or "", found[0].casefold(), found.start(), found.end())
        if word.kind in ("POINT", "DEGREES"):
            words.append(_point(word, found[0], graph))
        elif word.kind == "ITEM":
            words += [replace(word, kind="STOP"), replace(word, kind="THEN")]
        elif word.text == "." and _is_abbreviation(words):
            continue
        elif word.kind != "SKIP":
            words.append(word)
    return words


def _is_abbreviation(before: list[Word]) -> bool:
    """Tell the `St.` of `to St. Mary's` from that of `to Main St.`, which ends a sentence."""
    texts = [word.text for word in before[-2:]]
    return texts[-1:] in (["st"], ["mt"]) and (texts[0],) in lexicon().entries


def _point(word: Word, written: str, graph: SemanticGraph) -> Word:
    numbers = re.findall(_N, word.text)
    x, y = float(numbers[0]), float(numbers[-1])
    place: str | Point = written if word.kind == "DEGREES" else (x, y)
    # Nobody gives a robot a place to the millimetre.
    is_too_fine = all(len(number.partition(".")[2]) >= 3 for number in numbers)
    if word.kind == "POINT" and is_too_fine and max(abs(x), abs(y)) <= 180:
        place = f"lat {x:f}, lon {y:f}"
    try:
        if isinstance(place := locate(place, graph), str):
            raise InputError(f'I cannot read "{written}" as a latitude and a longitude')
    except InputError as error:
        raise Unclear(
            f"{sentence(str(error))} Which place do you mean?",
            (word.start, word.end),
            in_metres=f"({x:.2f}, {y:.2f})",
        ) from None
    return replace(word, kind="POINT", meaning=place)


def expand(phrases: str) -> Iterator[Key]:
    """Yield each phrase of a list in words.yaml, with its `(a|b|)` spelt out."""
    for phrase in phrases.split(","):
        if choice := re.search(r"\(([^()]*)\)", phrase):
            for option in choice[1].split("|"):
                yield from expand(phrase[: choice.start()] + option + phrase[choice.end() :])
        elif phrase.strip():
            yield tuple(phrase.split())


def _forms(verb: str) -> Iterator[tuple[str, str]]:
    stems = (verb, verb.removesuffix("e"), verb + verb[-1], re.sub("y$", "i", verb))
    for stem, ending in itertools.product(stems, ("ing", "ed")):
        yield stem + ending, ending
    yield from ((past, "ed") for past in _IRREGULAR.get(verb, "").split())
    yield (
        (re.sub("y$", "i", verb) + "es" if re.search("([hso]|[^aeo]y)$", verb) else verb + "s"),
        "s",
    )


@dataclass(frozen=True)
class Lexicon:
    """The contents of words.yaml."""

    entries: dict[Key, tuple[str, Any, str]]
    """Each phrase's kind, meaning and form."""
    rewrites: dict[Key, Key]
    places: dict[str, list[Key]]
    replies: dict[str, set[str]]
    known: frozenset[str]
    """Every word that is part of a phrase."""
    vague: frozenset[str]
    take_a_place: tuple[str, ...]


@functools.cache
def lexicon() -> Lexicon:
    """Load words.yaml."""
    file = yaml.safe_load(Path(__file__).with_name("words.yaml").read_text("utf-8"))
    entries: dict[Key, tuple[str, Any, str]] = {}
    verbs = [(key, verb) for verb, phrases in file["verbs"].items() for key in expand(phrases)]
    for (first, *rest), verb in verbs:
        entries |= {(word, *rest): ("VERB", verb, form) for word, form in _forms(first)}
    entries |= {key: ("VERB", verb, "") for key, verb in verbs}
    for section, kind in (("units", "UNIT"), ("lengths", "METRES"), ("abilities", "ABILITY")):
        for meaning, phrases in file[section].items():
            entries |= dict.fromkeys(expand(phrases), (kind, meaning, ""))
    for kind, phrases in file["classes"].items():
        entries |= dict.fromkeys(expand(phrases), (kind, None, ""))
    rewrites = {
        key: tuple(meant.split())
        for meant, phrases in file["rewrites"].items()
        for key in expand(phrases)
    }
    places = {place: list(expand(phrases)) for place, phrases in file["places"].items()}
    known = frozenset(word for key in (*entries, *rewrites, NUMBERS) for word in key)
    replies = {name: set(map(" ".join, expand(said))) for name, said in file["replies"].items()}
    vague, take_a_place = (file[name].split(", ") for name in ("vague", "take_a_place"))
    return Lexicon(entries, rewrites, places, replies, known, frozenset(vague), tuple(take_a_place))
