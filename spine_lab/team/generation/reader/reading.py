"""Reads a whole mission. docs/mission-language.md describes the language.

Every word is acted on, shown as background, or asked about.
"""

from typing import NamedTuple

from spine_lab.team.generation.plan import Situation
from spine_lab.team.generation.reader import context, doubts
from spine_lab.team.generation.reader.accounts import Accounts
from spine_lab.team.generation.reader.asides import Aside
from spine_lab.team.generation.reader.assembly import Assembly
from spine_lab.team.generation.reader.clauses import Clause, sentences
from spine_lab.team.generation.reader.discourse import Discourse
from spine_lab.team.generation.reader.grounding import Grounding
from spine_lab.team.generation.reader.names import Names
from spine_lab.team.generation.reader.phrases import Phrase, phrases
from spine_lab.team.generation.reader.tagging import tag
from spine_lab.team.generation.reader.unclear import Impossible, Span, Unclear
from spine_lab.team.generation.reader.words import Word
from spine_lab.team.goals import Goals

MAX_CONDITIONS = 12
MAX_CONTEXT = 6
"""The most clauses that are tried as background after they fail as orders."""


class Reading(NamedTuple):
    """A mission's goals, and notes for the user on typos and on what was taken for background."""

    goals: Goals
    notes: str = ""


def read(text: str, situation: Situation, names: Names, needs_goal: bool = True) -> Reading:
    """Read a text that `words.clean` has cleaned.

    Raises:
        Unclear: Some of it was not understood.
        Impossible: It asks for what no robot can do.
    """
    words, corrected = tag(text, names)
    passed: dict[Span, Unclear] = {}
    while not (discourse := _discourse(words, Grounding(text, situation), names, passed)):
        pass
    grounding = discourse.grounding
    if sum(bool(u.test) for units in discourse.history.sentences for u in units) > MAX_CONDITIONS:
        raise Unclear(
            f"A mission can have {MAX_CONDITIONS} conditions. Which are needed?", (0, len(text))
        )
    goals = Assembly(discourse, grounding).goals()
    flat = discourse.history.goals
    barred = {*discourse.rules.banned, *(str(zone.around) for zone in discourse.rules.keep_out)}
    if not goals.goals and (needs_goal or goals == Goals()):
        raise next(iter(passed.values()), doubts.what_to_do(grounding))
    accounts = Accounts(discourse, grounding)
    for aside in discourse.asides:
        failure = passed.get(aside.span)
        if unclear := Aside(aside, flat, barred, grounding).doubt(names, accounts, bool(failure)):
            raise unclear
        if failure and accounts.unused([p for p in aside.phrases if p.kind != "crew"]):
            raise failure
    if flat and set(goals.constraints.idle_robots) == set(situation.team) and situation.team:
        raise Unclear("That leaves no robot to do it. Which may be used?", (0, len(text)))
    if unused := accounts.unused(_acted_on(words, discourse)):
        question = f"I have found no part for {grounding.quote(unused.span)}."
        raise Unclear(f"{question} Shall I go on without that?", unused.span, yes="")
    notes = [f'I read "{typo}" as "{meant}".' for typo, meant in corrected.items()]
    if discourse.asides:
        notes.append(
            f"Taken as background: {', '.join(grounding.quote(a.span) for a in discourse.asides)}."
        )
    return Reading(goals, " ".join(notes))


def _acted_on(words: list[Word], discourse: Discourse) -> list[Phrase]:
    spans = [part.span for part in discourse.asides] + [part.span for part in discourse.settled]
    return [p for p in phrases(words) if not any(a <= p.span[0] < b for a, b in spans)]


def _discourse(
    words: list[Word], grounding: Grounding, names: Names, passed: dict[Span, Unclear]
) -> Discourse | None:
    """Read each clause. If one fails that may be background, add it to `passed`, and give up."""
    discourse = Discourse(grounding)
    for clauses in sentences(phrases(words)):
        discourse.begin_sentence()
        for before, clause in zip([None, *clauses], clauses, strict=False):
            span = clause.span
            if span in passed:
                discourse.pass_over(clause)
                continue
            is_context = context.may_be_context(clause, grounding.text, before in discourse.asides)
            try:
                _read_clause(clause, clause is clauses[-1], discourse, grounding, names)
            except Unclear as unclear:
                if not is_context or len(passed) == MAX_CONTEXT:
                    raise
                passed[span] = unclear
                return None
    return discourse


def _read_clause(
    clause: Clause, is_last: bool, discourse: Discourse, grounding: Grounding, names: Names
) -> None:
    parts = context.take_source(clause), context.take_purpose(clause, grounding.text)
    discourse.asides += filter(None, parts)
    try:
        discourse.add(clause, is_last)
    except Impossible:
        if context.is_order(clause):
            raise
        raise doubts.not_understood(grounding, clause.span, clause.whole_span) from None
    except Unclear as unclear:
        # An unknown word is the likelier cause, and the easier one to mend.
        if (clause.all("UNKNOWN", "CLOCK") and not unclear.options) or not unclear.question:
            clause.used = {
                p for p in clause.phrases if p.kind not in ("UNKNOWN", "CLOCK") and clause.verbs
            }
            vague = doubts.not_understood(grounding, clause.span, clause.whole_span)
            raise doubts.left_over(clause, grounding, names) or vague from None
        raise
    if doubt := doubts.left_over(clause, grounding, names):
        raise doubt
    if "UNTIL" in clause.links and clause not in discourse.asides:
        raise doubts.cannot_act_on(clause, grounding)
