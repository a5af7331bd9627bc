"""The built-in planner's verbs and joining words, and the courtesies that say nothing."""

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
    r"map out": "map",
    r"gone|went": "go",
    r"found": "find",
}
_MEANINGS = {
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
    r" +": " ",
    r" (?=[,.;!?](?: |$))": "",
}


def tidy(text: str) -> str:
    """Return a text in lower case with no courtesies, and with each point as `@x@y`."""
    text = unicodedata.normalize("NFKC", text).replace("\u2019", "'")
    text = re.sub(r"(?mi)^ *\d+[.)] (?:then )?", "; then ", text)
    text = " ".join(re.sub(r"(?m)^ *(?:[-*] |(?=[A-Z]))", "; ", text).casefold().split())
    for pattern, replacement in _REWRITES.items():
        text = re.sub(pattern, replacement, text)
    return text.strip("; ")


def with_plain_verb(clause: str) -> str | None:
    """Return a clause with its opening verb as one of _VERBS' keys, or None if it has none."""
    clause = re.sub(r"^(?:first |you(?:'ve| have| should)? |is |has |having )", "", clause)
    for pattern, meaning in _PHRASES.items():
        if found := re.match(rf"(?:{pattern})\b", clause):
            return meaning + clause[found.end() :]
    if re.match(r"how many |what(?:'s| is| colou?r) |where (?:is|are) |which roads ", clause):
        return f"report {clause}"
    if (passive := re.fullmatch(_PASSIVE, clause)) and passive[2] in _MEANINGS:
        return f"{_MEANINGS[passive[2]]} {passive[1]}" + f" with {passive[3]}" * bool(passive[3])
    first, space, rest = clause.partition(" ")
    meant = _MEANINGS.get(first.removesuffix(":"))
    return meant and meant + space + rest
