"""What an English dictionary says of a word that no map or vocabulary has.

The dictionary is the tables that lemminflect ships. Its code is not imported, since that parses
every row, and imports spaCy if it is installed.
"""

import bisect
import functools
import gzip
from importlib.metadata import distribution
from pathlib import Path


@functools.cache
def _table(name: str) -> list[bytes]:
    """Return the lines of a table, sorted. Each is a word, its class, and its forms."""
    folder = Path(str(distribution("lemminflect").locate_file("lemminflect/resources")))
    content = (folder / name).read_bytes()
    return sorted((gzip.decompress(content) if name.endswith(".gz") else content).splitlines())


@functools.lru_cache(maxsize=4096)
def _look_up(name: str, word: str) -> dict[str, list[str]]:
    """Return, by class, the forms that a table and its corrections give for a word."""
    key, forms = word.lower().encode(errors="replace"), {}
    for lines in map(_table, (f"{name}_lu.csv.gz", f"{name}_overrides.csv")):
        first, last = (bisect.bisect(lines, key + mark) for mark in (b",", b"-"))
        for line in lines[first:last]:
            _, kind, spellings, *_ = line.decode().split(",")
            forms[kind.upper()] = spellings.split("/")
    return forms


def _lemmas(word: str) -> dict[str, list[str]]:
    return _look_up("lemma", word)


def singular(word: str) -> str | None:
    """Return a noun's singular, or None if the word is no noun. `Lifejackets` is two in one."""
    if nouns := _lemmas(word).get("NOUN"):
        return word if word in nouns and not word.endswith("s") else nouns[0]
    for n in range(4, min(len(word), 30) - 2):
        if word[:n] in _lemmas(word[:n]).get("NOUN", ()) and "NOUN" in _lemmas(word[n:]):
            return f"{word[:n]}{singular(word[n:])}"
    return None


def plural(noun: str) -> str | None:
    """Return a noun's plural, or None if the dictionary lacks it."""
    forms = _look_up("infl", noun)
    return (forms.get("NNS") or forms.get("NOUN") or [""])[0] or None


def is_adjective(word: str) -> bool:
    """Return whether a word describes a thing and names none, as `rusty` and `overturned` do."""
    lemmas = _lemmas(word)
    is_participle = "VERB" in lemmas and word.endswith("ed")
    return "NOUN" not in lemmas and (word in lemmas.get("ADJ", ()) or is_participle)


def is_word(word: str) -> bool:
    """Return whether a word is English."""
    return bool(_lemmas(word) or singular(word))
