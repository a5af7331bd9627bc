"""What an English dictionary says of a word that no map or vocabulary has."""

import functools


@functools.lru_cache(maxsize=4096)
def _lemmas(word: str) -> dict[str, tuple[str, ...]]:
    import lemminflect

    return dict(lemminflect.getAllLemmas(word))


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
    import lemminflect

    return next(iter(lemminflect.getAllInflections(noun, "NOUN").get("NNS", ())), None)


def is_adjective(word: str) -> bool:
    """Return whether a word describes a thing and names none, as `rusty` and `overturned` do."""
    lemmas = _lemmas(word)
    is_participle = "VERB" in lemmas and word.endswith("ed")
    return "NOUN" not in lemmas and (word in lemmas.get("ADJ", ()) or is_participle)


def is_word(word: str) -> bool:
    """Return whether a word is English."""
    return bool(_lemmas(word) or singular(word))
