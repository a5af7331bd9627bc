"""Gives each word of a mission its class: the longest match first, and then by its neighbours."""

import functools
import re
from dataclasses import replace

from rapidfuzz.distance import OSA

from spine_lab.team.generation.reader.compass import with_directions
from spine_lab.team.generation.reader.names import Names, key_of, similar
from spine_lab.team.generation.reader.new_labels import new_labels
from spine_lab.team.generation.reader.senses import in_context
from spine_lab.team.generation.reader.unclear import Unclear
from spine_lab.team.generation.reader.words import EDGE, NUMBERS, Word, clean, lexicon, split

MAX_WORDS = 7
"""In one set phrase or name."""


def tag(text: str, names: Names) -> tuple[list[Word], dict[str, str]]:
    """Return a text's words without the fillers, and the typos that were corrected."""
    words, corrected = _with_punctuated(text, names), {}
    words, matched = _with_new_labels(text, words, names)
    loads = _loads([word for word in matched if word.kind != "FILLER"])
    for typo in dict.fromkeys(word.text for word in matched if word.kind == "UNKNOWN"):
        if typo in names.known_words or not (meant := _correction(typo, names)):
            continue
        mended = [replace(word, text=meant) if word.text == typo else word for word in words]
        trial, start = _match(mended, names), next(w.start for w in matched if w.text == typo)
        kind = next((word.kind for word in trial if word.end > start), "UNKNOWN")
        if kind not in ("UNKNOWN", "PAYLOAD") and not (typo in loads and kind in ("LABEL", "VERB")):
            words, matched, corrected[typo] = mended, trial, meant
    if corrected:
        words, matched = _with_new_labels(text, words, names)
    tagged: list[Word] = []
    words = with_directions([word for word in matched if word.kind != "FILLER"], names.graph)
    words = _numbered(words, names)
    for n, word in enumerate(words):
        after = [*words[n + 1 : n + 5], *[EDGE] * 4]
        if word.text == "dog" and tagged and tagged[-1].text == "the":
            word = _dog_or_robot(word, [EDGE, EDGE, *tagged], after, names)
        if (settled := in_context(word, tagged[-1] if tagged else EDGE, after)).kind != "FILLER":
            tagged.append(settled)
    return tagged, corrected


def _with_new_labels(text: str, words: list[Word], names: Names) -> tuple[list[Word], list[Word]]:
    """Return the words with each new label as one, and the same with their classes."""
    new = new_labels(text, matched := _match(words, names), names)
    if not new:
        return words, matched
    kept = [word for word in words if not any(n.start <= word.start < n.end for n in new)]
    words = sorted([*kept, *new], key=lambda word: word.start)
    return words, _match(words, names)


def _loads(words: list[Word]) -> set[str]:
    """Return the words in the place of `scanner` in `bring the scanner`. A load has any name."""
    return {
        word.text
        for verb, article, word in zip(words, words[1:], words[2:], strict=False)
        if article.kind in ("THE", "A", "THAT")
        and (verb.meaning in ("deliver", "fetch") or verb.text in ("take", "bring", "run"))
    }


def _dog_or_robot(dog: Word, before: list[Word], after: list[Word], names: Names) -> Word:
    """Take `the dog` for the robot dog where it is given an order, and ask where it may be that."""
    robots = names.entries[key_of(["robot", "dog"])][1]
    lead, verb = before[-2], after[after[0].kind in ("TO", "NEED", "CAN")]
    is_subject = lead.kind in ("STOP", "COMMA", "AND", "THEN", "WHILE", "LIGHT")
    may_act = is_subject and verb.kind == "VERB" and verb.form in ("", "s")
    is_told = may_act and not verb.form and after[0].kind != "CAN"
    if any(word.meaning in ("dog", "find") for word in before) and lead.meaning != "send":
        return dog
    if lead.meaning == "send" or lead.kind == "USE" or is_told:
        return replace(dog, kind="ROBOT", meaning=robots)
    is_listed = "ROBOT" in (before[-3].kind, after[1].kind, after[2].kind)
    is_listed &= "AND" in (lead.kind, after[0].kind)
    may_act |= is_subject and (is_listed or after[0].kind in ("TO", "IDLE"))
    if may_act or lead.kind in ("WITH", "WITHOUT"):
        span = before[-1].start, dog.end
        name = names.wording.robots(robots, "or")
        raise Unclear(f'By "the dog", do you mean {name}?', span, yes=name, no="that dog")
    return dog


def _with_punctuated(text: str, names: Names) -> list[Word]:
    """Split a text, but keep whole the names that have punctuation in them."""
    nodes = []
    for name in sorted(names.punctuated, key=len, reverse=True):
        if clean(name).casefold() not in text.casefold():
            continue
        start = r"(?<=\w )" if name in names.capitalised else r"(?i)(?<!\w)"
        for found in re.finditer(rf"{start}{re.escape(clean(name))}(?!\w)", text):
            nodes.append(Word("NODE", name, found.start(), found.end(), names.punctuated[name]))
            text = text[: found.start()] + "_" * len(found[0]) + text[found.end() :]
    return sorted([*split(text, names.graph), *nodes], key=lambda word: word.start)


def _correction(word: str, names: Names) -> str | None:
    """Return what a typo unmistakably stands for. `cats` is a word, and not a slip for `cars`."""
    sure = []
    for meant in similar(word, names.known_words):
        is_swap = sorted(word) == sorted(meant)
        is_ending = word.startswith(meant) or meant.startswith(word)
        is_double = re.sub(r"(.)\1+", r"\1", word) == re.sub(r"(.)\1+", r"\1", meant)
        is_long = len(meant) >= (5 if meant in names.spellings and len(word) < len(meant) else 7)
        is_long |= len(meant) >= 6 and meant in names.spellings
        is_clear = is_swap or is_double or (is_long and (len(meant) > 6 or not is_ending))
        is_clear &= is_swap or len(word) != len(meant) or not meant.endswith(("ed", "ing"))
        if OSA.distance(word, meant) == 1 and word[0] == meant[0] and is_clear:
            sure.append(meant)
    sure = [meant for meant in sure if meant in names.spellings] or sure
    return sure[0] if len(sure) == 1 else None


def _match(words: list[Word], names: Names) -> list[Word]:
    words, matched, n, rewritten_until = list(words), [], 0, 0
    while n < len(words):
        word, length = words[n], 1
        if word.kind == "WORD":
            word, length = _longest(words[n : n + MAX_WORDS], names, n >= rewritten_until)
        if word.kind == "REWRITE":
            words[n : n + length] = [replace(word, kind="WORD", text=w) for w in word.meaning]
            rewritten_until = n + len(word.meaning)
        else:
            matched.append(word)
            n += length
    return matched


def _longest(words: list[Word], names: Names, may_rewrite: bool) -> tuple[Word, int]:
    texts = [word.text for word in words]
    run = next((n for n, word in enumerate(words) if word.kind != "WORD"), len(words))
    for length in range(run, 0, -1):
        key = tuple(texts[:length])
        word = functools.partial(
            Word, text=" ".join(key), start=words[0].start, end=words[length - 1].end
        )
        following = lexicon().entries.get(tuple(texts[length : length + 1]), ("",))[0]
        is_measure = length > 1 and key[-1].isdigit() and following in ("UNIT", "TIMES", "METRES")
        entry = None if is_measure else names.entries.get(key_of(key))
        if entry and length > 1 and key[-1] in ("s", "'s", "on", "a") and entry[0] != "NODE":
            entry = None
        if entry and (entry[0] == "NODE" or key not in lexicon().entries or length > 1):
            return word(entry[0], meaning=entry[1], form=entry[2]), length
        if may_rewrite and key in lexicon().rewrites:
            return word("REWRITE", meaning=lexicon().rewrites[key]), length
        if entry := (entry if entry and entry[0] != "PLACES" else lexicon().entries.get(key)):
            return word(entry[0], meaning=entry[1], form=entry[2]), length
    number = NUMBERS.get(texts[0], texts[0])
    if number.replace(".", "").isdecimal() and len(number) < 10:
        return replace(words[0], kind="NUMBER", meaning=float(number)), 1
    return replace(words[0], kind="UNKNOWN"), 1


def _numbered(words: list[Word], names: Names) -> list[Word]:
    """Name the nodes of `cars 1 and 2`, `dock 1, then 3` and `aisles 1 to 3`."""
    done: list[Word] = []
    stem, last = "", 0

    def node(number: int, word: Word) -> Word | None:
        kind, meaning, _ = names.entries.get(key_of([*stem.split(), str(number)]), ("", (), ""))
        return replace(word, kind=kind, meaning=meaning, form="") if kind == "NODE" else None

    for word, following in zip(words, [*words[1:], EDGE], strict=False):
        digits = NUMBERS.get(word.text, word.text)
        is_index = digits.isdecimal() and following.kind not in ("UNIT", "TIMES", "METRES", "LABEL")
        if stem and is_index and (named := node(int(digits[:9]), word)):
            if done[-1].kind in ("PLACES", "LABEL", "ROAD"):
                named = replace(named, start=done.pop().start)
            elif done[-1].text in ("through", "thru") or done[-1].kind == "NODE":
                done = done if done[-1].kind == "NODE" else done[:-1]
                between = (node(n, word) for n in range(last + 1, min(int(digits), last + 99)))
                done += filter(None, between)
            word, last = named, int(digits)
        elif word.kind == "NODE":
            stem, _, index = word.text.rpartition(" ")
            last = int(index[:9]) if index.isdecimal() else 0
        elif word.kind in ("PLACES", "LABEL", "ROAD") and word.text.endswith("s"):
            stem = word.text.removesuffix("s")
        elif word.kind == "TO" and following.kind == "NUMBER" and done and done[-1].text == "1":
            word = replace(word, kind="VIA", text="through")
        elif word.kind not in ("AND", "OR", "COMMA", "THEN", "VIA", "EXCEPT", "BUT", "NOT"):
            stem = ""
        done.append(word)
    return done
