"""Normalises a mission's text: canonical verbs, no courtesies, and one syntax for points."""

import re
import unicodedata

_VERBS = {
    "go": "go drive move navigate head travel walk proceed",
    "visit": "visit reach",
    "fly": "fly",
    "return": "return come",
    "map": "map survey scout explore scan",
    "inspect": "inspect examine assess describe investigate",
    "find": "find locate",
    "count": "count tally",
    "report": "report list determine identify see",
    "hold": "hold keep place station position put park stay wait remain",
    "send": "send dispatch bring take",
    "search": "search",
    "check": "check",
}
_PHRASES = {
    r"(?:take|have) an? (?:close )?look at|look (?:at|over)|check (?:on|out)": "inspect",
    r"(?:take|have) a look for|look(?: around)? for|search for|track down": "find",
    r"(?:carry out|run|do) an inspection o[fn]": "inspect",
    r"(?:tell|give|show) (?:me|us)|let (?:me|us) know|find out|report back": "report",
    r"goto|get to|make (?:your|its) way to|(?:regroup|gather|meet) at|head for": "go to",
    r"(?:go|head|drive|get|come|return) back|(?:go|head)(?= home)|back(?= to )": "return",
    r"(?:count|tally) up": "count",
    r"(?:take|get) an? (?:picture|photo) of|photograph": "inspect",
    r"map out": "map",
    r"gone|went": "go",
    r"found": "find",
}
_CANONICAL_VERBS = {
    form: meaning
    for meaning, verbs in _VERBS.items()
    for verb in verbs.split()
    for stem in (verb, verb.removesuffix("e"), verb + verb[-1])
    for form in (verb, f"{verb}s", f"{stem}es", f"{stem}ing", f"{stem}ed")
}

THEN = (
    r"then|after that|afterwards?|following that|followed by|next(?! to)|finally|lastly|once there|"
    r"(?:once|when) (?:(?:that|this|it|you|they)(?:'s|'re| is| are) )?(?:done|finished|in place)"
)
MEANWHILE = r"meanwhile|in the meantime|at the same time|in parallel|simultaneously|also"

_PASSIVE = (
    r"([^,]+?) (?:needs?(?: to be)?|(?:is|are) to be|(?:should|must) be|(?:has|have) been) "
    r"(\w+(?:ed|ing))(?: by (.+))?"
)
_NUMBER = r"\s*(-?\d{1,9}(?:\.\d+)?)\s*"
_PLACE = r"((?:(?! to | and | then )[^,.;]){1,80}?)"
_REWRITES = {
    rf"[(\[]{_NUMBER},{_NUMBER}[)\]]": r"@\1@\2",
    rf"\bx ?={_NUMBER},? ?y ?={_NUMBER}": r"@\1@\2 ",
    rf"\b(coordinates?|point|position|explore|to|at) {_NUMBER},{_NUMBER}": r"\1 @\2@\3 ",
    r"(?:^|(?<=[.!?] ))(?:hi|hey|hello|ok|okay|(?:good )?morning)(?: there| team)?[,!.] ": "",
    r"(?:\bno\.|\bnumber|#) ?(?=\d|one\b|two\b)|[\"`\u201c\u201d]": "",
    r" ?(?:->|\u2192) ?": ", then ",
    r",? (?:&|\+|as well as|along with|plus) ": " and ",
    r",? ?\b(?:please|pls|kindly|thanks(?: a lot)?|thank you|cheers|for (?:me|us))\b,?": "",
    r", (?:would|could|will) you(?=\?)|,? in any order| too\b": "",
    r"\band, ": "and ",
    r"\b(?:provided(?: that)?|in case|as long as) ": "if ",
    r"\b(?:(?:could|can|would|will) you(?: mind)?|i(?: want| need|'d like) you to|let's) ": "",
    r"\b(?:go (?:ahead )?and|just) ": "",
    r"(?<=[.;] )\d+[.)] |(?<=[.;,] )(?:second|third|fourth)(?:ly)?,? ": "then ",
    r",? but first,? ": " after ",
    r",? (?:and|then) stop(?=[.;!]|$)": "",
    rf"\b(go|drive|move|travel|fly) from {_PLACE} to ": r"\1 to \2, then to ",
    rf" to {_PLACE},? (?:via|by way of) {_PLACE}(?=[,.;!]| and | then |$)": r" to \2, then to \1",
    r" +": " ",
    r" (?=[,.;!?](?: |$))": "",
}


def normalize(text: str) -> str:
    """Return a text in lower case with no courtesies, and with each point as `@x@y`."""
    text = unicodedata.normalize("NFKC", text).replace("\u2019", "'")
    text = re.sub(r"(?mi)^ *\d+[.)] (?:then )?", "; then ", text)
    text = " ".join(re.sub(r"(?m)^ *(?:[-*] |(?=[A-Z]))", "; ", text).casefold().split())
    for pattern, replacement in _REWRITES.items():
        text = re.sub(pattern, replacement, text)
    text = re.sub(r"([^.;!?]+?),? in that order", _as_sequence, text)
    return text.strip("; ")


def _as_sequence(found: re.Match[str]) -> str:
    return re.sub(r",? and |, ", ", then ", found[1])


def with_canonical_verb(clause: str) -> str | None:
    """Return a clause with its opening verb as one of _VERBS' keys, or None if it has none."""
    clause = re.sub(
        r"^(?:first |you(?:'ve| have| should)? |is (?=\w+ing )|has |having )", "", clause
    )
    for pattern, meaning in _PHRASES.items():
        if found := re.match(rf"(?:{pattern})\b", clause):
            return meaning + clause[found.end() :]
    if asked := re.fullmatch(r"(is|are) (there .+|.+(?= \w+$))(?: (\w+))?", clause):
        there = asked[2].replace("there", f"there {asked[1]}", 1)
        return f"report whether {f'{asked[2]} is {asked[3]}' if asked[3] else there}"
    if re.match(r"how many |what(?:'s| is| colou?r) |where (?:is|are) |which ", clause):
        return f"report {clause}"
    passive = re.fullmatch(_PASSIVE, clause)
    if passive and passive[2] in _CANONICAL_VERBS:
        target, participle, robot = passive.groups()
        active = f"{_CANONICAL_VERBS[participle]} {target}"
        return f"{active} with {robot}" if robot else active
    first, space, rest = clause.partition(" ")
    meant = _CANONICAL_VERBS.get(first.removesuffix(":"))
    return meant and meant + space + rest
