"""Asks about whatever a reading would otherwise pass over."""

from spine_lab.team.generation.reader.clauses import Clause
from spine_lab.team.generation.reader.grounding import (
    MAX_OPTIONS,
    Grounding,
    either,
    noun_in,
)
from spine_lab.team.generation.reader.names import Names, similar
from spine_lab.team.generation.reader.phrases import Phrase
from spine_lab.team.generation.reader.unclear import Span, Unclear
from spine_lab.team.generation.reader.words import lexicon

_HARMLESS = {"THE", "A", "ALL", "OF", "AT", "BY", "TO", "FROM", "FOR", "WITH", "IS", "HAS", "DO"}
_HARMLESS |= {"CAN", "ABLE", "NEED", "LIGHT", "USE", "THAT", "YOU", "WE", "ONLY", "OUT", "AND"}
_HARMLESS |= {"FINE", "DONE", "TOPIC", "HERE", "WHAT", "WHERE", "WHICH", "TOGETHER", "VIA", "SAME"}
_HARMLESS |= {"ABILITY"}


def not_understood(grounding: Grounding, quoted: Span, span: Span) -> Unclear:
    """Quote some words, and offer to leave out the `span` that they are in."""
    question = f"I do not understand {grounding.quote(quoted)}. Shall I leave it out?"
    return Unclear(question, span, yes="")


def cannot_act_on(clause: Clause, grounding: Grounding) -> Unclear:
    """Offer to leave out a clause whose words are known, and that no goal or constraint can say."""
    question = f"I cannot act on {grounding.quote(clause.whole_span)}. Shall I leave it out?"
    return Unclear(question, clause.whole_span, yes="")


def left_over(clause: Clause, grounding: Grounding, names: Names) -> Unclear | None:
    """Return a question about the phrases of a clause that nothing has taken."""
    left = [p for p in clause.phrases if p not in clause.used and p.kind not in _HARMLESS]
    if not left:
        return None
    unknown = [phrase for phrase in left if phrase.kind == "UNKNOWN"]
    has_thing = any(kind in ("thing", "road") for kind in clause.kinds)
    likely = [p for p in unknown if len(p.word.text) > 4 or not (has_thing and clause.verbs)]
    is_search = any(
        phrase.kind == "HOWMANY" or phrase.word.meaning in ("find", "count")
        for phrase in clause.phrases
    )
    if typo := did_you_mean(likely, names):
        if is_search:
            typo.question += " If it is a new label, put it in quotation marks."
        return typo
    if clocks := clause.all("CLOCK"):
        return no_clock(clause, clocks[0], grounding)
    n = end = clause.phrases.index((unknown or left)[0])
    while clause.phrases[end + 1 : end + 2] and clause.phrases[end + 1] in left:
        end += 1
    span = clause.phrases[n].span[0], clause.phrases[end].span[1]
    words, kinds = grounding.quote(span), clause.kinds
    before, after = kinds[n - 1] if n else "", clause.phrases[end + 1 : end + 2]
    is_modifier = any(phrase.kind == "thing" for phrase in after)
    is_noun = before in ("THE", "A", "ALL", "HOWMANY", "QUALITY") and not is_modifier
    is_noun |= before in ("THE", "A", "HOWMANY") and any(phrase.part("role") for phrase in after)
    is_noun |= not has_thing and before in ("TO", "VERB", "FOR", "AT")
    if unknown and is_noun and (clause.verbs or len(kinds) < 4 or "HOWMANY" in kinds):
        if is_search:
            question = f"I do not know {words} as a thing to see. Shall the detectors look for it?"
            return Unclear(f"{question} Or say what they should look for.", span, yes=words)
        places = either(grounding.situation.graph.names("region"))
        return Unclear(
            f"The map has no {words}. Which place or object do you mean? "
            f"It has such places as {places}. To search for it, put it in quotation marks.",
            span,
        )
    if not clause.used or (not has_thing and not clause.verbs):
        return not_understood(grounding, clause.whole_span, clause.whole_span)
    if clause.all("NOT", "NO", "NOBODY", "WITHOUT", "EXCEPT", "AVOID", "OFFLIMITS", "SKIP"):
        words = grounding.quote(clause.whole_span)
        return Unclear(
            f"I cannot tell what {words} rules out. Shall I leave it out?",
            clause.whole_span,
            yes="",
        )
    if choices := clause.all("OR"):
        things = [p for p in clause.phrases if p.kind == "thing"]
        options = tuple(grounding.text[slice(*noun_in(thing).span)] for thing in things)
        span = (noun_in(things[0]).span[0], things[-1].span[1]) if things[1:] else choices[0].span
        return Unclear(f"Which should it be: {grounding.quote(span)}?", span, options=options)
    return Unclear(
        f"I cannot act on {words}, in {grounding.quote(clause.span)}. Shall I go on without that?",
        span,
        yes="",
    )


def what_to_do(grounding: Grounding) -> Unclear:
    """Ask for an order, and offer to look at whatever the words were about."""
    question = "What should the team do? Name a place to go or map, or what to look for."
    if not grounding.is_hearsay:
        return Unclear(question)
    at, objects = [place for target in grounding.it for place in target.at], grounding.it[0].objects
    if objects:
        order = " ".join(["find every", *objects.qualities, objects.label])
    else:
        order = f"inspect {' and '.join(map(str, at))}"
    return Unclear(f"What should the team do? Should it {order}?", yes=f". {order}.")


def did_you_mean(unknown: list[Phrase], names: Names) -> Unclear | None:
    """Return a question about the first word that is a slip or two from a known one."""
    entries = lexicon().entries
    plain = {
        key[0]
        for key, (kind, _, form) in entries.items()
        if kind in ("VERB", "AVOID") and not form and not key[1:]
    }
    nouns, verbs = sorted(names.spellings), sorted(plain)
    for phrase in unknown[:MAX_OPTIONS]:
        word = phrase.word.text
        if near := similar(word, nouns) or (similar(word, verbs) if len(word) > 4 else []):
            question = f'I do not know "{word}". Did you mean {either(near)}?'
            return Unclear(question, phrase.span, yes=near[0], options=tuple(near))
    return None


def no_clock(clause: Clause, limit: Phrase, grounding: Grounding) -> Unclear:
    """Ask about a limit such as `before dark`, which no robot can measure."""
    n = clause.phrases.index(limit)
    while n and clause.kinds[n - 1] in ("BY", "AT", "THE", "WITHIN", "NUMBER"):
        n -= 1
    span = (clause.phrases[n].span[0], limit.span[1]) if n and clause.verbs else clause.whole_span
    question = (
        f"I cannot time {grounding.quote(span)}. Shall I start now, with no limit? "
        "Or give one, such as 10 minutes."
    )
    return Unclear(question, span, yes="", forms=("within {}", "{}"))
