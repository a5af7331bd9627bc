"""Reads the clauses that look for an answer: searches, counts and inspections."""

import re
from typing import Any

from spine_lab.adapters.vocabulary import OPPOSITES
from spine_lab.team.generation.reader.clauses import ASKING, Clause
from spine_lab.team.generation.reader.grounding import (
    MAX_OPTIONS,
    Grounding,
    Target,
    changed,
    head_of,
    noun_in,
    role_of,
)
from spine_lab.team.generation.reader.operands import Operands, is_definite, operands
from spine_lab.team.generation.reader.unclear import Unclear
from spine_lab.team.generation.wording import DESCRIBE
from spine_lab.team.goals import Goal, Objects, Place

_FOR_THE_CAMERA = ("UNKNOWN", "NEWS", "HAZARD", "CLEAR", "BLOCKED", "LIMIT", "PAYLOAD", "WHY", "OR")
_FOR_EACH = r"[^.;!?]*\b((for|in|at|on) each|each (of|one)|separately)\b"


def is_question(clause: Clause) -> bool:
    """Say whether a clause asks something, directly or after a verb such as `check`."""
    skipped = ("crew", "AND", "FINE") if clause.is_addressed else ("FINE",)
    kinds = [kind for kind in clause.kinds if kind not in skipped] or [""]
    is_inverted = kinds[0] in ("IS", "DO", "HAS") and clause.phrases[0].word.text != "be"
    is_inverted &= kinds[0] == "IS" or clause.ends_in_question_mark or "WE" in kinds[1:2]
    is_inverted &= "NOT" not in kinds[:2] and not any(p.word.text == "be" for p in clause.phrases)
    is_terse = clause.ends_in_question_mark or clause.phrases[0].word.text == "any"
    is_terse &= kinds[0] != "BACK"
    return is_inverted or bool(clause.all(*ASKING)) or (is_terse and not clause.verbs)


def is_yes_or_no(clause: Clause) -> bool:
    """Say whether a clause asks for a yes or a no."""
    asks_more = any(kind in ASKING and kind != "WHETHER" for kind in clause.kinds)
    return is_question(clause) and not asks_more


def look(clause: Clause, grounding: Grounding, verb: str, scope: tuple[Place, ...]) -> list[Goal]:
    """Read a clause whose verb is `count`, `find`, `inspect`, `map` or `report`.

    With no place of its own, a search covers the regions of `scope`.
    """
    is_asking = is_question(clause)
    if clause.all("HOWMANY"):
        verb = "count"
    things = [t for t in clause.all("thing") if head_of(t) not in ("THERE", "EVERYWHERE")]
    subjects = [t for t in things if role_of(t) in ("", "FOR", "AT")]
    _refuse_unnamed_objects(clause, grounding, verb)
    is_search = verb in ("count", "find") or any(role_of(t) == "FOR" for t in things[1:])
    is_search |= bool(clause.all("WHERE", "WHICH")) and not clause.all("TOPIC")
    if is_asking or verb in ("report", "map") or any(role_of(t) == "FOR" for t in things):
        is_search |= not all(map(is_definite, subjects)) and not clause.all("TOPIC")
    found = operands(clause, grounding, is_search)
    if not found:
        found = implied(clause, grounding, verb, scope)
    if not found and not (verb == "report" and not clause.all("UNKNOWN", "WHY", "NEWS", "QUALITY")):
        what = {"count": "count", "find": "look for", "map": "map"}.get(verb, "look at")
        question = f"What should they {what}, for {grounding.quote(clause.span)}?"
        if states := clause.all("QUALITY"):
            question += " Name a kind of object, such as barrels."
            forms = (
                f"{states[0].word.meaning} {{}}",
                f"{{}} that is {states[0].word.meaning}",
                "{}",
            )
            raise Unclear(question, states[0].span, forms=forms)
        raise Unclear(question, (clause.span[1],) * 2)
    found.at += found.via + found.source
    if (
        grounding.sought
        and verb in ("find", "inspect")
        and _is_only_regions(found, clause, grounding)
    ):
        regions = () if found.is_everywhere else grounding.scope(tuple(found.at))
        found = Operands(classes=[changed(grounding.sought, regions=regions)])
        is_search = True
    is_denied = bool(clause.all("QUALITY", "FINE")) and bool(clause.take("NOT"))
    qualities = [phrase.word.meaning for phrase in clause.take("QUALITY")]
    is_choice = len(qualities) > 1 and bool(clause.take("OR"))
    question = _question(clause, grounding, found, qualities, is_choice, is_asking)
    if found.classes:
        clause.used.update(
            p
            for n, p in enumerate(clause.phrases[:-1])
            if p.kind == "OR" and clause.kinds[n + 1] == "thing"
        )
    goals = []
    for objects in found.classes:
        if not objects.regions and not found.is_everywhere:
            objects = changed(objects, regions=scope)
        is_free = question not in (DESCRIBE, f"Is it {' and '.join(qualities)}?")
        if verb == "count" and is_free:
            raise Unclear(
                f"Which are to be counted, in {grounding.quote(clause.span)}?", clause.span
            )
        if not is_search or is_free:
            is_listed = verb in ("report", "map") and question == DESCRIBE and not is_asking
            goals.append(Goal(do="find" if is_listed else "inspect", objects=objects))
        else:
            goals.append(search(verb, objects, qualities, is_denied, clause))
    grounding.remember([Target(objects=goal.objects) for goal in goals] or found.targets)
    if verb == "count" and re.match(_FOR_EACH, grounding.text[clause.span[0] :], re.IGNORECASE):
        goals = [
            changed(goal, objects=changed(goal.objects, regions=goal.objects.regions[n : n + 1]))
            for goal in goals
            if goal.objects
            for n in range(len(goal.objects.regions) or 1)
        ]
    searches = [goal.objects for goal in goals if goal.do == "find"]
    grounding.sought = searches[-1] if searches else None
    if found.at:
        goals += _at_places(clause, grounding, verb, found, qualities)
    clause.take(*ASKING[:5])
    quality = qualities[0] if len(qualities) == 1 else ""
    told = {
        "question": question,
        "quality": OPPOSITES.get(quality, quality) if is_denied else quality,
    }
    return [goal.model_copy(update=told) if goal.do == "inspect" else goal for goal in goals]


def _is_only_regions(found: Operands, clause: Clause, grounding: Grounding) -> bool:
    """Say whether a clause is like `then search the barn`, which does not say for what."""
    is_plain = not found.classes and not clause.all("QUALITY", "UNKNOWN", "FOR", "WHAT")
    is_next = "find" in clause.verbs or grounding.is_branch
    is_next |= grounding.is_hearsay and set(found.at) <= set(grounding.there)
    return is_plain and is_next and bool(found.at) and all(map(grounding.is_region, found.at))


def search(
    verb: str, objects: Objects, qualities: list[str], is_denied: bool, clause: Clause
) -> Goal:
    """Return a search or a count, with the qualities that its clause asks about."""
    name = "not_qualities" if is_denied else "qualities"
    update: dict[str, Any] = {name: tuple(dict.fromkeys((*getattr(objects, name), *qualities)))}
    is_each = verb == "count" or (clause.all("WHICH") and objects.which in ("the", "any"))
    if is_each:
        update["which"] = "all"
    return Goal(
        do="count" if verb == "count" else "find",
        objects=objects.model_copy(update=update),
        yes_or_no=verb != "count" and is_yes_or_no(clause),
    )


def _at_places(
    clause: Clause, grounding: Grounding, verb: str, found: Operands, qualities: list[str]
) -> list[Goal]:
    regions = tuple(filter(grounding.is_region, found.at))
    objects = tuple(place for place in found.at if place not in regions)
    if verb == "count" and not found.classes:
        question = f"What should they count, for {grounding.quote(clause.span)}?"
        raise Unclear(question, (clause.span[1], clause.span[1]))
    if regions and qualities and not objects and not found.classes:
        if set(qualities) <= {"open", "closed"} and not set(regions) & _with_doors(grounding):
            ways = (grounding.regions((place,)) for place in regions)
            return [Goal(do="check_roads", at=way, quality=qualities[0]) for way in ways]
        word = next(p for p in clause.phrases if p.kind == "QUALITY")
        question = f"Which objects may be {qualities[0]} there? Name a kind, such as barrels."
        graph = grounding.situation.graph
        if known := [name for name in graph.names("object") if graph.region_of(name) in regions]:
            names = " and ".join(known[:MAX_OPTIONS])
            question += f" Or shall I inspect what the map has there, {names}?"
            raise Unclear(
                question,
                clause.span,
                yes=f"check whether {names} is {qualities[0]}",
                forms=(
                    f"check whether {{}} at {' and '.join(map(str, regions))} is {qualities[0]}",
                ),
            )
        raise Unclear(
            question,
            word.span,
            forms=(f"{qualities[0]} {{}}", f"{{}} that is {qualities[0]}", "{}"),
        )
    if regions and not objects and not found.classes and is_question(clause) and clause.all("FINE"):
        places = "everywhere" if found.is_everywhere else " and ".join(map(str, regions))
        question = f"What should they check, for {grounding.quote(clause.span)}?"
        raise Unclear(f"{question} Or shall I map {places}?", clause.span, yes=f"map {places}")
    if found.is_everywhere:
        left_out = tuple(place for target in found.left_out for place in target.at)
        return [Goal(do="map", except_for=grounding.regions(left_out))]
    if verb == "map" and not qualities:
        return [Goal(do="map", at=tuple(found.at))]
    looks = [Goal(do="inspect", at=objects)] if objects else []
    return looks + ([Goal(do="map", at=regions)] if regions else [])


def _with_doors(grounding: Grounding) -> set[str]:
    return set(grounding.regions(tuple(grounding.known("door"))))


def _refuse_unnamed_objects(clause: Clause, grounding: Grounding, verb: str) -> None:
    """Ask about `anything that leaks`: a detector must be told what to look for."""
    for thing in clause.all("thing"):
        if head_of(thing) != "ANYTHING" or (verb == "map" and not thing.has("QUALITY")):
            continue
        is_close = verb in ("count", "inspect") and noun_in(thing).words[-1].text != "anything"
        if is_close or thing.has("QUALITY") or clause.all("QUALITY"):
            word = noun_in(thing).words[-1]
            question = f'Which kinds of object do you mean by "{word.text}"? Name them.'
            raise Unclear(question, (word.start, word.end))
        if not thing.part("location") and (len(clause.all("thing")) > 1 or grounding.it):
            clause.used.add(thing)


def implied(clause: Clause, grounding: Grounding, verb: str, scope: tuple[Place, ...]) -> Operands:
    """Return the subject of `and inspect`, `how many` or `and tell me what you see`."""
    found = Operands()
    is_only_report = verb == "report" and not clause.all("TOPIC", "QUALITY", "FINE")
    if is_only_report and not grounding.is_hearsay:
        is_looking = clause.all("WHAT") or any(p.has("ANYTHING") for p in clause.phrases)
        found.at = list(scope) if is_looking else []
    elif verb == "map":
        found.at = [
            p if grounding.is_region(p) else grounding.regions((p,))[0] for p in grounding.there
        ]
    elif any(p.word.meaning == "injured" for p in clause.phrases) and not (
        grounding.it and grounding.it[0].objects
    ):
        found.classes = [Objects(label="person")]
    elif verb == "count" and not clause.all("UNKNOWN"):
        found.classes = [target.objects for target in grounding.it if target.objects]
    elif not clause.all("UNKNOWN"):
        found.at = [place for target in grounding.it for place in target.at]
        found.classes = [target.objects for target in grounding.it if target.objects]
    return found


def _question(
    clause: Clause,
    grounding: Grounding,
    found: Operands,
    qualities: list[str],
    is_choice: bool,
    is_asking: bool,
) -> str:
    """Return what to ask the camera. About an object, it can be asked anything."""
    topics = clause.take("TOPIC")
    is_object = bool(found.classes) or not all(map(grounding.is_region, found.at))
    last = max((n for n, kind in enumerate(clause.kinds) if kind == "thing"), default=0)
    tail = Clause(phrases=clause.phrases[last:], used=clause.used)
    is_open = (
        is_asking or "report" in clause.verbs or ("FOR" in tail.kinds and "inspect" in clause.verbs)
    )
    is_object &= "count" not in clause.verbs and not clause.all("HOWMANY")
    if is_object and is_open and (tail.take(*_FOR_THE_CAMERA) or clause.all("FINE")):
        tail.take("NOT", "NO")
        return f"{DESCRIBE} The user asks: {grounding.quote(clause.span)}"
    states = [phrase.word.text for phrase in tail.all("OUT") if phrase.word.text != "out"]
    if is_object and is_asking and states:
        return f"Is it {states[0]}?"
    if qualities:
        return f"Is it {(' or ' if is_choice else ' and ').join(qualities)}?"
    return f"What is its {topics[0].word.text}?" if topics and is_object else DESCRIBE
