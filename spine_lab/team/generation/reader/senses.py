"""Settles, by its neighbours, a word that has two senses."""

from dataclasses import replace

from spine_lab.team.generation.reader.words import Word

_OPENERS = ("STOP", "COMMA", "AND", "THEN", "BUT", "SO", "ELSE", "YOU", "ROBOT", "FIRST", "TO")
_NOUN_STARTS = ("THE", "A", "ALL", "IT", "THEM", "NODE", "THAT")
_ENDS = ("STOP", "COMMA", "AND", "THEN")
_CALLERS = ("base", "command", "control", "dispatch", "hq", "ops")
_CALLED = ("ROBOT", "EVERYONE", "ALL")
_NOUNS = ("NODE", "PLACES", "LABEL", "QUALITY")


def in_context(word: Word, before: Word, after: list[Word]) -> Word:
    """Return a word in the sense that it has here. `after` has at least four words."""
    kind, text, following = word.kind, word.text, after[0]
    is_opening = before.kind in _OPENERS or before.meaning == "go"
    is_asking = before.meaning in ("report", "inspect") or before.kind == "ABLE"
    if kind == "NODE":
        return word
    if kind in ("SOMEONE", "EVERYBODY"):
        return _person_or_robot(word, before, after)
    if _is_padding(word, before, after):
        return replace(word, kind="FILLER")
    if other := _in_conversation(word, before, after):
        return other
    if kind in ("QUALITY", "CLEAR") and is_opening and following.kind in _NOUN_STARTS:
        if text in ("open", "shut", "empty") or (text == "clear" and after[1].kind != "NODE"):
            return replace(word, kind="VERB", meaning="handle")
    elif text == "spot" and before.kind in ("YOU", "CAN") and following.kind in ("A", "SOMEONE"):
        return replace(word, kind="VERB", meaning="find")
    elif kind == "IF" and (is_asking or before.kind == "WHETHER") and text == "if":
        return replace(word, kind="WHETHER")
    elif kind == "THAT" and text != "who" and following.kind in _NOUNS and before.kind != "LABEL":
        return replace(word, kind="THE")
    elif kind == "THAT" and following.kind in ("STOP", "COMMA", "FIRST") and before.kind != "DO":
        return replace(word, kind="IT")
    elif kind == "THE" and text in ("those", "these") and following.kind not in (*_NOUNS, "NUMBER"):
        return replace(word, kind="THEM")
    elif kind == "WHICH" and before.kind in ("LABEL", "AGENT", "ONE") and following.kind != "ONE":
        return replace(word, kind="THAT") if following.kind in ("IS", "CAN") else word
    elif text == "'s" and before.kind in ("NODE", "LABEL", "PLACES", "WE"):
        if following.kind == "LABEL" and before.kind in ("LABEL", "WE"):
            return replace(word, kind="THE")
        return replace(word, kind="FILLER") if following.kind in ("TOPIC", "LABEL") else word
    elif kind == "LABEL" and following.text == "'s" and after[1].kind == "LABEL":
        return replace(word, kind="WE")
    elif kind == "ONE" and before.kind == "WHICH":
        return replace(word, kind="THEM")
    elif (kind == "FIRST" and before.kind == "THE" and any(w.kind == "YOU" for w in after)) or (
        kind == "ONE" and following.kind in ("LABEL", "QUALITY") and before.kind == "VERB"
    ):
        return replace(word, kind="A")
    elif kind in ("A", "ALL") and before.kind in ("VERB", "IF", "IS", "WHETHER", "FOR", "TO"):
        is_alone = following.kind in ("IS", "STOP", "COMMA", "THAT", "THEN", "AND", "YOU")
        return replace(word, kind="THEM") if is_alone and text not in ("a", "an") else word
    elif text == "second" and (before.kind == "NUMBER" or before.text in ("a", "one")):
        return replace(word, kind="UNIT", meaning=1)
    elif kind == "TIMES" and before.kind not in ("NUMBER", "ONE") and text != "times":
        return replace(word, kind="VERB", meaning="patrol")
    elif text in ("loop", "circuit", "round") and before.kind in ("NUMBER", "ONE"):
        return replace(word, kind="TIMES")
    elif (
        (text == "round" and (before.kind == "VERB" or following.kind == "TO"))
        or (text == "full" and following.kind == "VERB")
        or (text == "close" and (before.kind in ("A", "VERB") or following.meaning == "inspect"))
        or (kind == "NEAREST" and following.meaning == "inspect")
        or (text in ("once", "separately") and following.kind in _ENDS and before.kind != "STOP")
    ):
        return replace(word, kind="FILLER")
    elif (kind == "LAST" and following.kind in ("UNKNOWN", "VERB", "UNIT")) or (
        word.meaning == "map" and before.text == "the" and following.kind in ("IS", "UNKNOWN")
    ):
        return replace(word, kind="NEWS")
    elif kind == "EVERYWHERE" and before.kind in ("NODE", "PLACES", "NUMBER", "POINT"):
        return replace(word, kind="FILLER") if text != "everywhere" else word
    elif text == "area" and following.kind == "AT":
        return replace(word, kind="FILLER")
    elif kind == "NUMBER" and (
        following.kind in ("EVERYWHERE", "ANYTHING") or following.meaning in ("go", "inspect")
    ):
        return replace(word, kind="FILLER") if is_opening or before.kind == "OF" else word
    elif (
        text == "should"
        and before.kind == "STOP"
        and following.kind in ("YOU", "THE", "NODE", "THERE")
    ):
        return replace(word, kind="IF")
    elif text == "route" and following.text == ":":
        return replace(word, kind="VERB", meaning="go")
    elif (
        kind == "ALL"
        and before.kind in ("NODE", "LABEL", "PLACES")
        and following.kind in ("NEED", "VERB", "IS")
    ):
        return replace(word, kind="FILLER")
    elif (
        kind == "LABEL"
        and following.kind == "VERB"
        and after[1].text == ":"
        and before.kind != "THE"
    ):
        return replace(word, form="s")
    elif (
        kind in ("OTHER", "ONE")
        and following.kind == "TO"
        and (before.meaning == "send" or is_opening)
    ) or (
        kind == "ANYTHING"
        and following.kind in ("BUT", "EXCEPT")
        and "ROBOT" in (after[1].kind, after[2].kind)
    ):
        return replace(word, kind="AGENT")
    elif kind == "BUT" and before.kind in ("AGENT", "EVERYONE", "ANYTHING", "EVERYWHERE"):
        return (
            replace(word, kind="EXCEPT")
            if following.kind in (*_NOUN_STARTS, "ROBOT", "PLACES")
            else word
        )
    elif text in ("down", "fallen") and {before.meaning, following.meaning} & {"pole", "tree"}:
        return replace(word, kind="QUALITY", meaning="damaged")
    elif text == "just" and not (
        before.kind in ("COMMA", "BUT", "STOP", "USE")
        and following.kind in (*_NOUN_STARTS, "ROBOT")
    ):
        return replace(word, kind="FILLER")
    elif text in ("missing", "lost", "stolen") and following.kind in ("LABEL", "QUALITY"):
        return replace(word, kind="FILLER") if before.kind in ("THE", "A", "FOR", "VERB") else word
    elif text == "far" and before.kind == "THE":
        return replace(word, kind="FARTHEST")
    elif text in ("standing", "upright") and before.kind == "IS" and following.kind == "STOP":
        return replace(word, kind="QUALITY", meaning="intact")
    elif (
        kind == "AND"
        and {before.kind, following.kind} <= {"NODE", "PLACES"}
        and (after[1].kind, after[1].form) == ("LABEL", "s")
    ) or (kind == "AGENT" and before.kind == "ROBOT"):
        return replace(word, kind="FILLER")
    elif (
        kind == "NOBODY"
        and following.kind == "IS"
        and (before.meaning == "report" or before.kind == "THAT")
    ):
        return replace(word, kind="LABEL", meaning="person", form="s")
    elif text == "nothing" and is_opening and (following.kind == "AT" or following.meaning == "go"):
        return replace(word, kind="NOBODY")
    elif kind == "ORNOT" or (following.kind == "ORNOT" and before.kind in ("COMMA", "LABEL")):
        return replace(word, kind="FILLER") if kind in ("ORNOT", "QUALITY") else word
    elif kind == "ALL" and is_opening and following.kind in ("BACK", "VERB", "TO"):
        return replace(word, kind="THEM") if before.kind != "ROBOT" and not following.form else word
    elif text == "stuck" and before.meaning == "person":
        return replace(word, kind="FILLER")
    return word


def _is_padding(word: Word, before: Word, after: list[Word]) -> bool:
    """Say whether a word adds nothing here, as in `find me a car` or `control to Spot`."""
    kind, text, following = word.kind, word.text, after[0]
    is_call = before.kind == "STOP" and (
        (text in _CALLERS and following.kind == "TO" and after[1].kind in _CALLED)
        or (kind == "TO" and following.kind in _CALLED)
    )
    return (
        is_call
        or (text in ("me", "us") and before.kind == "VERB" and following.kind in _NOUN_STARTS)
        or (text in ("box", "crate") and following.kind == "OF" and after[1].kind == "PAYLOAD")
        or (kind == "WITH" and before.kind == "THERE" and following.kind == "THEM")
        or (kind == "THEM" and before.kind == "THERE" and following.kind in (*_ENDS, "UNTIL"))
        or (kind == "FOR" and before.meaning == "hold" and following.text in ("him", "her"))
        or (text in ("him", "her") and before.text in ("wait", "waits"))
        or (kind == "PLACES" and before.kind == "WHERE")
        or (
            kind in ("UNKNOWN", "HAZARD")
            and before.kind in ("THE", "A")
            and following.kind == "PAYLOAD"
        )
        or (text == "round" and before.kind == "TIMES")
        or (text == "left" and before.meaning == "person")
        or (text in ("end up", "ended up", "gone") and following.text == "?")
        or (text == "overnight" and (before.kind == "THERE" or before.meaning == "hold"))
        or (kind == "IT" and before.text == "give" and before.kind == "VERB")
        or (kind == "NOT" and following.kind == "BEFORE" and after[1].kind == "STOP")
        or (kind == "BEFORE" and before.kind in _ENDS and following.kind == "STOP")
    )


def _in_conversation(word: Word, before: Word, after: list[Word]) -> Word | None:
    """Return the sense that a word has in an idiom, or in talk about other people."""
    kind, text, following = word.kind, word.text, after[0]
    is_modifier = before.kind in ("THE", "A") or after[1].kind in ("IS", "HAS", "CAN")
    is_modifier &= following.kind in ("UNKNOWN", "WE", "LABEL")
    is_modifier |= text == "delivery" and following.kind in ("LABEL", "WE", "IS", "HAS")
    if kind == "VERB" and word.meaning in ("handle", "deliver") and is_modifier:
        return replace(word, kind="NEWS") if text != "close" else None
    if kind == "LABEL" and following.text in ("driver", "drivers", "owner", "crew"):
        return replace(word, kind="WE")
    if kind == "FIRST" and before.kind == "THE" and following.kind == "UNKNOWN":
        return replace(word, kind="NEWS")
    if word.meaning == "person" and following.text in ("wants", "says", "said", "thinks"):
        return replace(word, kind="WE")
    is_done = following.kind == "NOT" or following.text.endswith("ed") or following.text == "been"
    if text == "have" and before.kind in ("WE", "UNKNOWN", "THEM") and is_done:
        return replace(word, kind="HAS")
    if text == "give" and following.kind == "IT" and after[2].kind == "UNIT":
        return replace(word, kind="VERB", meaning="hold")
    if text == "start" and following.kind == "THE" and after[1].meaning in ("generator", "pump"):
        return replace(word, kind="VERB", meaning="handle")
    if text in ("pump", "water") and before.kind == "STOP" and following.kind == "THE":
        return replace(word, kind="VERB", meaning="handle")
    if text == "get" and (after[1].kind, after[2].kind) == ("PAYLOAD", "FROM"):
        return replace(word, kind="VERB", meaning="fetch")
    is_in_need = any(w.meaning == "injured" or w.text in ("missing", "lost") for w in after[:3])
    if kind == "WE" and before.kind == "A" and is_in_need and following.kind != "HAS":
        return (
            replace(word, kind="LABEL", meaning="person")
            if following.kind in ("IS", "CAN")
            else None
        )
    if text == "round" and before.kind in ("NEWS", "HAZARD", "LABEL") and following.kind == "THE":
        return replace(word, kind="AT")
    if text == "no" and before.text and before.kind in _ENDS and following.kind == "COMMA":
        return replace(word, kind="INSTEAD")
    if kind == "WHICH" and [later.kind for later in after[:3]] == ["PLACES", "IS", "THE"]:
        return replace(word, kind="WHERE")
    if text == "working" and before.kind in ("LABEL", "NODE", "IS") and following.kind in _ENDS:
        return replace(word, kind="QUALITY", meaning="running")
    if text == "stay put" and before.kind in ("AND", "TO"):
        return replace(word, kind="VERB", meaning="hold")
    if text == "each" and before.kind == "OF" and following.kind in _ENDS:
        return replace(word, kind="THEM")
    if kind == "STOP" and following.kind == "ORDERED" and after[1].kind == "STOP":
        return replace(word, kind="COMMA")
    if text == "out of it" and before.kind == "EVERYONE":
        return replace(word, kind="AVOID")
    if text == "out there" and before.kind == "IS":
        return replace(word, kind="THERE")
    if kind == "NUMBER" and before.kind in ("THE", "ALL") and following.kind in (*_ENDS, "FOR"):
        return replace(word, kind="THEM")
    return None


def _person_or_robot(word: Word, before: Word, after: list[Word]) -> Word:
    """Tell `is anyone hurt` from `can anyone map the gym` and `someone called`."""
    following = after[0]
    is_sought = before.meaning in ("find", "count", "report") or before.kind in ("FOR", "THERE")
    is_sought &= not (word.kind == "EVERYBODY" and before.kind == "FOR")
    is_described = before.kind in ("IS", "WHETHER", "IF", "UNLESS", "QUALITY")
    is_described |= following.kind in ("QUALITY", "THAT") and after[1].kind != "CAN"
    is_described |= word.text in ("anyone", "anybody") and following.kind in (
        "EVERYWHERE",
        "AT",
        "THERE",
        "OUT",
    )
    is_described |= following.text == "left" and after[1].kind not in _NOUN_STARTS
    is_described |= before.kind == "OF" or following.text in ("found", "counted", "accounted for")
    is_described |= following.text == "stuck"
    is_described |= following.kind == "IS" and after[1].kind in ("QUALITY", "AT")
    is_described |= before.text in ("on", "to") and following.kind != "VERB"
    if is_sought or (is_described and following.kind != "CAN"):
        return replace(word, kind="LABEL", meaning="person", form="s")
    is_told = following.form == "ed" or following.kind in ("UNKNOWN", "NEWS", "LIMIT", "HAS", "IS")
    is_told |= following.text in ("may", "might", "will", "'ll") and after[1].kind != "NEED"
    if is_told and word.kind == "SOMEONE":
        return replace(word, kind="WE")
    return replace(word, kind="AGENT" if word.kind == "SOMEONE" else "EVERYONE")
