"""Takes an English noun for a label, where a mission asks for it as it would for a known one."""

import re
from dataclasses import replace

from spine_lab.adapters import dictionary
from spine_lab.adapters.vocabulary import LABELS, split_label
from spine_lab.team.generation.reader.names import Names, similar
from spine_lab.team.generation.reader.words import EDGE, Word, lexicon

MAX_WORDS = 3
"""In a label that is not in quotation marks."""

_MODIFIERS = ("THE", "A", "ALL", "QUALITY", "NEAREST", "FARTHEST", "NUMBER", "OTHER", "ONE")
_IN_A_LABEL = ("UNKNOWN", "PAYLOAD", "LABEL", "HAZARD")
_LOST = ("lost", "missing", "stolen", "dropped", "misplaced", "mislaid")
_QUOTED = re.compile(r'["“]([^\W\d_][\w -]{0,60})["”]')


def new_labels(text: str, words: list[Word], names: Names) -> list[Word]:
    """Return the labels and qualities that a text brings, each in the place of some `words`."""
    words = [word for word in words if word.kind != "FILLER"]
    quoted = {found.start(1): found.end(1) for found in _QUOTED.finditer(text)}
    found: list[Word] = []
    n = 0
    while n < len(words):
        word, before, new = words[n], words[:n], None
        after = [*words[n + 1 : n + MAX_WORDS + 2], *[EDGE] * (MAX_WORDS + 1)]
        if word.start in quoted:
            new = _quoted(text, word, quoted[word.start], before, names)
        elif word.kind == "UNKNOWN" and _is_quality(word, before, after, names):
            new = replace(word, kind="QUALITY", meaning=word.text)
        elif (run := _noun_run(word, before, after)) and _is_sought(before, run[-1].text, names):
            new = _label(text, run, before, names)
        if new:
            words[n:] = [new, *(later for later in words[n + 1 :] if later.end > new.end)]
            found.append(new)
        n += 1
    heads = {word.meaning.split()[-1]: word.meaning for word in found if word.kind == "LABEL"}
    for word in (word for word in words if heads and word.kind == "UNKNOWN"):
        if (noun := dictionary.singular(word.text) or word.text) in heads:
            form = "s" * (noun != word.text)
            found.append(replace(word, kind="LABEL", meaning=heads[noun], form=form))
    return found


def _quoted(text: str, first: Word, end: int, before: list[Word], names: Names) -> Word | None:
    """Take any words in quotation marks that do not name a node."""
    written = text[first.start : end].casefold()
    if first.kind in ("NODE", "PLACES", "QUALITY") and (
        first.end == end or first.meaning in written.split()
    ):
        return None
    if not _is_sought(before, written, names, is_sure=True):
        return None
    noun = split_label(written).noun
    return Word("LABEL", written, first.start, end, noun, "s" * (not written.endswith(noun)))


def _is_quality(word: Word, before: list[Word], after: list[Word], names: Names) -> bool:
    """Tell the `rusty` of `a rusty barrel`, and of `barrels that are rusty`."""
    kinds = [other.kind for other in before[-4:] if other.kind != "NOT"]
    if kinds[-3:] == ["LABEL", "THAT", "IS"] and after[0].kind in ("STOP", "COMMA", "AND", "AT"):
        is_placed = True
    else:
        noun = next(other for other in [*after, EDGE] if other.kind != "QUALITY")
        described = [*before, replace(word, kind="QUALITY")]
        is_placed = noun.kind in _IN_A_LABEL and _is_sought(described, noun.text, names)
    is_plain = word.text not in lexicon().vague and word.text not in _LOST
    return is_placed and is_plain and dictionary.is_adjective(word.text)


def _noun_run(word: Word, before: list[Word], after: list[Word]) -> list[Word]:
    """Return the words of a noun such as `fire hydrant`, if it could be a new label."""
    is_after_article = bool(before) and before[-1].kind in ("THE", "A", "QUALITY", "HOWMANY")
    if word.kind == "ROBOT":  # A team's boat may look for a boat.
        is_label = is_after_article and before[-1].kind != "THE"
        return [word] if is_label and split_label(word.text).noun in LABELS else []
    if word.kind == "VERB" and is_after_article and word.text.isalpha():  # `a shovel`, `the flags`
        run = [word]
    elif word.kind in _IN_A_LABEL:
        run = [word]
        for later in after[: MAX_WORDS - 1]:
            if later.kind not in (*_IN_A_LABEL[:3], "VERB") or later.start - run[-1].end != 1:
                break
            if later.kind == "VERB" and (later.meaning != "handle" or later.form not in ("", "s")):
                break
            run.append(later)
    else:
        return []
    following = after[len(run) - 1]
    is_whole = following.kind not in ("UNKNOWN", "OF", "LABEL", "NODE") and following.text != "'s"
    is_noun = run[-1].kind in ("UNKNOWN", "PAYLOAD", "VERB") and run[-1].form in ("", "s")
    return run if is_whole and is_noun else []


def _label(text: str, run: list[Word], before: list[Word], names: Names) -> Word | None:
    """Return a run of nouns as a label, unless it may be a typo, a name or no thing to see."""
    written = text[run[0].start : run[-1].end]
    *others, last = written.casefold().split()
    noun = dictionary.singular(last)
    if not noun or noun in lexicon().vague or not all(map(dictionary.is_word, others)):
        return None
    is_bare = before[-1].kind not in (*_MODIFIERS, "HOWMANY") and before[-1].meaning != "count"
    is_bare &= before[-1].text not in _LOST
    is_name = not written.islower() and not text.isupper() and (is_bare or bool(others))
    if is_name or (is_bare and noun == last):
        return None
    if run[-1].kind == "UNKNOWN" and not others and similar(last, names.on_map):
        return None
    if run[-1].kind == "PAYLOAD" and re.search(r"(?i)\b(bring|take|carry|deliver)\b", text):
        return None
    label = " ".join([*others, noun])
    return Word("LABEL", written.casefold(), run[0].start, run[-1].end, label, "s" * (noun != last))


def _is_sought(before: list[Word], noun: str, names: Names, is_sure: bool = False) -> bool:
    """Say whether some words lead up to a class of objects, and not to a place or a purpose."""
    words, kinds = list(before), set[str]()
    while words and (words[-1].kind in _MODIFIERS or (words[-1].text in _LOST and not kinds)):
        kinds.add(words.pop().kind)
    start = max((n for n, word in enumerate(words) if word.kind == "STOP"), default=-1)
    *earlier, second, lead = [EDGE, EDGE, *words[start + 1 :]]
    is_described = is_sure or "QUALITY" in kinds
    is_indefinite = is_described or "A" in kinds or (noun.endswith("s") and "THE" not in kinds)
    match second.kind, lead.kind:
        case (_, "HOWMANY") | ("WHERE", "IS") | ("IS", "THERE"):
            return True
        case "TOPIC", "IS":
            return second.text.startswith("colo")
        case _ if lead.text in _LOST:
            return bool(kinds)
        case "THERE", "IS":
            return earlier[-1].kind in ("IF", "WHETHER", "UNLESS")
        case _, "VERB" if lead.meaning in ("find", "count"):
            return not lead.text.startswith(lexicon().take_a_place)
        case _, "VERB":
            is_inspected = lead.meaning == "inspect" and (is_described or "ALL" in kinds)
            return is_inspected or (second.kind == "YOU" and lead.text == "see" and is_indefinite)
        case (_, "TO") | ("VERB", "AT"):
            return is_described
        case _, "FOR":
            for word in reversed([*earlier, second]):
                if word.kind == "LABEL" or (
                    word.kind == "NODE" and word.meaning[0] in names.objects
                ):
                    return False
                if word.kind == "VERB":
                    return word.meaning == "find" or (word.meaning == "inspect" and is_indefinite)
        case ("LABEL", "AND" | "OR") | ("COMMA", "AND") | ("LABEL", "COMMA") if (
            kinds or is_indefinite
        ):
            first = words[: -2 - (second.kind == "COMMA")]
            is_listed = lead.kind != "COMMA" or "A" in kinds or bool(second.form)
            is_listed &= second.kind == "LABEL" or earlier[-1].kind == "LABEL"
            return is_listed and _is_sought(first, noun, names)
    return False
