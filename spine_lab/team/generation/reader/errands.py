"""Reads the clauses that move robots or loads: go, wait, relay, patrol, deliver, meet, recharge."""

import re

from spine_lab.team.generation.reader.clauses import Clause
from spine_lab.team.generation.reader.grounding import (
    Grounding,
    Target,
    changed,
    head_of,
    noun_in,
    role_of,
)
from spine_lab.team.generation.reader.operands import Operands, operands, seconds
from spine_lab.team.generation.reader.phrases import Phrase
from spine_lab.team.generation.reader.unclear import Impossible, Unclear
from spine_lab.team.goals import MAX_LAPS, Goal, Place

_TOO_HEAVY = (
    *("bench", "boat", "bus", "car", "container", "dog", "door", "forklift", "generator", "person"),
    *("pole", "tank", "tractor", "tree", "truck", "van"),
)


def cannot(words: str) -> Impossible:
    """Return the refusal of something that would take an arm."""
    return Impossible(
        f"No robot can do {words}: none has an arm or a tool. They can go, map, search, inspect, "
        "relay, and carry a small load. Nothing was begun."
    )


def travel(clause: Clause, grounding: Grounding, verb: str) -> list[list[Goal]]:
    """Return the stages of a clause that goes somewhere."""
    things = clause.all("thing")
    if things[1:] and things[0].word.text == "around" and role_of(things[1]) == "TO":
        place = grounding.text[slice(*noun_in(things[0]).span)]
        question = f"Should they keep out of {place} on the way?"
        raise Unclear(question, things[0].span, yes="", no=f"via {place}", hoisted=f"Avoid {place}")
    found = operands(clause, grounding)
    if not found and verb == "return":
        return [*_stops(found.via), [Goal(do="return", at=())]]
    if not found and found.via and not found.source:
        found.at, found.via = found.via, []
    if found.is_everywhere and not found.classes:
        left_out = tuple(place for target in found.left_out for place in target.at)
        return [[Goal(do="map", except_for=grounding.regions(left_out))]]
    found = found or _there(clause, grounding, found)
    grounding.remember(found.targets)
    is_home = found.at == [grounding.situation.graph.location] and any(
        phrase.has("HOME") for phrase in clause.phrases
    )
    do = "return" if (verb == "return" or is_home) and not found.at[1:] else "go"
    goals = [Goal(do="go", objects=objects) for objects in found.classes]
    before = [p for p in found.source if p not in grounding.there or len(found.source) > 1]
    if found.source and any(head_of(p) == "THERE" for p in clause.phrases if p.kind == "thing"):
        before = []
    goals += [Goal(do=do, at=tuple(found.at))] if found.at else []
    return [*_stops([*before, *found.via]), goals]


def _stops(places: list[Place]) -> list[list[Goal]]:
    return [[Goal(do="go", at=(place,))] for place in places]


def _there(clause: Clause, grounding: Grounding, found: Operands) -> Operands:
    """Return the place of `go and look`, which an earlier clause must have named."""
    if not grounding.there or clause.all("UNKNOWN"):
        raise Unclear(f"Where to, for {grounding.quote(clause.span)}?", (clause.span[1],) * 2)
    found.at = list(grounding.there)
    return found


def _places(clause: Clause, grounding: Grounding) -> tuple[Place, ...]:
    """Take a clause's things, all of which must be on the map."""
    things = clause.all("thing")
    found = operands(clause, grounding)
    if found.classes:
        return tuple(place for thing in things for place in grounding.places(thing))
    grounding.remember(found.targets)
    return (*found.source, *found.via, *found.at)


def stay(clause: Clause, grounding: Grounding, is_relay: bool, has_gone: bool) -> list[Goal]:
    """Read `wait for a minute` or `hold at the quad`. With no time, the robot stays as a relay."""
    times = clause.take("stay") or [t for t in clause.take("some_time") if not t.has("AT")]
    clause.used -= {
        time for time in clause.phrases if time.kind == "some_time" and time not in times
    }
    clause.used -= set(times[1:])
    is_put = bool(clause.take("HERE"))
    is_vague = [head_of(thing) for thing in clause.all("thing")] in (["IT"], ["THEM"])
    if is_vague and grounding.it and (objects := grounding.it[0].objects):
        clause.take("thing")
        length = seconds(times[0]) if times else 0
        return [Goal(do="wait" if times else "go", objects=objects, seconds=length)]
    if everywhere := [thing for thing in clause.all("thing") if head_of(thing) == "EVERYWHERE"]:
        question = f"Where should it stand, for {grounding.quote(clause.span)}?"
        raise Unclear(question, everywhere[0].span)
    at = _places(clause, grounding) or (grounding.there if has_gone else ())
    is_put &= not has_gone
    if is_put and not set(at) <= set(grounding.situation.regions.values()):
        question = (
            f"Should they move or not, by {grounding.quote(clause.span)}? Say who goes where."
        )
        raise Unclear(question, clause.span)
    if times:
        return [Goal(do="wait", at=at, seconds=seconds(times[0]))]
    if not at and is_relay:
        question = f"Where should it stand, for {grounding.quote(clause.span)}?"
        raise Unclear(question, (clause.span[1],) * 2)
    return [Goal(do="relay", at=at)] if at and (is_relay or not is_put) else []


def patrol(clause: Clause, grounding: Grounding) -> list[Goal]:
    """Read `patrol the docks twice` or `loop between the gym and the quad for ten minutes`."""
    everywhere = [thing for thing in clause.all("thing") if head_of(thing) == "EVERYWHERE"]
    if everywhere and not clause.all("thing")[1:]:
        question = (
            f"Which places should the patrol of {grounding.quote(everywhere[0].span)} take in?"
        )
        raise Unclear(question, noun_in(everywhere[0]).span)
    if not (at := _places(clause, grounding) or grounding.there):
        question = f"Which places should {grounding.quote(clause.span)} take in?"
        raise Unclear(question, (clause.span[1],) * 2)
    clause.take("BETWEEN", "ORDERED", "BACK")
    laps = [int(sum(p.meanings("NUMBER")) or 1) for p in clause.all("laps")[:1]]
    clause.used.update(clause.all("laps")[:1])
    times = clause.take("stay")
    length = seconds(times[0]) if times else 0
    endless = re.compile(r"(?i)\b(?:until|till) (?:further|i|we|told)\b[^,.;!?]*")
    if not (laps or times) and (until := endless.search(grounding.text, clause.span[0])):
        question = "A patrol needs an end, such as 3 laps or 10 minutes. Or will one lap do?"
        raise Unclear(question, until.span(), yes="", forms=("for {}", "{}"))
    if max([1, *laps]) > MAX_LAPS or (len(at) == 1 and max([1, *laps]) > 1):
        question = f"Between which places, and how often, for {grounding.quote(clause.span)}?"
        raise Unclear(
            f"{question} A patrol has two or more, and up to {MAX_LAPS} laps.", clause.span
        )
    if len(at) == 1 and length:
        return [Goal(do="wait", at=at, seconds=length)]
    return [Goal(do="patrol", at=at, laps=max([1, *laps]), seconds=length)]


def at_one_place(clause: Clause, grounding: Grounding, do: str) -> list[Goal]:
    """Read a meeting or a recharge."""
    clause.used.update(t for t in clause.all("thing") if do == "recharge" and t.has("PAYLOAD"))
    clause.used.update(p for p in clause.all("NEWS") if p.word.text == "battery")
    at = _places(clause, grounding) or (grounding.there if do == "meet" else ())
    if do == "meet" and len(at) != 1:
        question = f"Where should they meet, for {grounding.quote(clause.span)}?"
        raise Unclear(question, (clause.span[1],) * 2 if not at else clause.span)
    return [Goal(do=do, at=at)]


def load_in(clause: Clause, grounding: Grounding) -> Phrase | None:
    """Return what a clause moves: the `the kit` of `take the kit to the barn`."""
    things = clause.all("thing")
    if loads := [thing for thing in things if head_of(thing) == "PAYLOAD"]:
        return loads[0]
    is_carrying = {"deliver", "fetch"} & set(clause.verbs)
    moving = ("take", "bring", "move", "drive", "get", "put", "send")
    is_moving = any(phrase.word.text in moving for phrase in clause.phrases)
    has_end = any(role_of(thing) == "TO" or head_of(thing) == "HOME" for thing in things[1:])
    has_end |= clause.says("move", "bring") and not clause.crews
    if not things or role_of(things[0]) or not (is_carrying or (is_moving and has_end)):
        return None
    names = noun_in(things[0]).meanings("NODE")
    is_object = head_of(things[0]) == "LABEL" or any(not grounding.is_region(n[0]) for n in names)
    return things[0] if is_object else None


def deliver(clause: Clause, grounding: Grounding, carried: Goal | None) -> list[Goal]:
    """Read a delivery. A fetch alone brings the load home, unless a later clause says where."""
    load, source = load_in(clause, grounding), None
    pronouns = [thing for thing in clause.all("thing") if head_of(thing) in ("IT", "THEM")]
    if load:
        clause.used.add(load)
        noun = noun_in(load)
        head = noun.words[-1]
        is_heavy = head.meaning in _TOO_HEAVY or any(
            grounding.situation.graph[name]["label"] in _TOO_HEAVY
            for names in noun.meanings("NODE")
            for name in names
        )
        if is_heavy:
            raise cannot(grounding.quote(clause.span))
        if noun.has("NUMBER", "QUALITY") or (head.kind == "LABEL" and head.form):
            raise Unclear(f"Which one load do you mean by {grounding.quote(noun.span)}?", noun.span)
        payload = head.meaning[0] if head.kind == "NODE" else head.meaning or head.text
        more = [thing for thing in clause.all("thing") if head_of(thing) == "PAYLOAD"]
        clause.used.update(more)
        payload = " and ".join([payload, *(noun_in(thing).words[-1].text for thing in more)])
        where = [load, *more][-1].part("location")
    elif carried:
        clause.used.update(pronouns[:1])
        payload, source = carried.payload, carried.source
        where = pronouns[0].part("location") if pronouns else None
    else:
        unknown = clause.all("UNKNOWN", "NEWS", "ABILITY")
        if not unknown or clause.phrases.index(unknown[-1]) - clause.phrases.index(unknown[0]) > 1:
            raise Unclear(f"What is to be carried, in {grounding.quote(clause.span)}?", clause.span)
        clause.used.update(unknown)
        payload, where = " ".join(phrase.word.text for phrase in unknown), None
    for n, phrase in enumerate(clause.phrases):
        if clause.kinds[n - 2 : n + 2] == ["TO", "THE", "UNKNOWN", "thing"]:
            clause.used.add(phrase)  # Whom it is for.
    found = operands(clause, grounding)
    is_fetch = "fetch" in clause.verbs and "deliver" not in clause.verbs
    if where and (found or is_fetch):
        source = grounding.places(where)[0]
    elif where:
        found.at = list(grounding.places(where))
    source = found.source[0] if found.source else source
    if found.via or found.source[1:]:
        raise Unclear(
            f"Which way is the load to go, in {grounding.quote(clause.span)}?", clause.span
        )
    if is_fetch and not any(role_of(p) == "TO" for p in clause.phrases if p.kind == "thing"):
        source = source or next(iter(found.at or grounding.there), None)
        found = Operands(at=[grounding.situation.graph.location or ""])
    elif not found and clause.take("BACK"):
        found.at = [grounding.situation.graph.location or ""]
    found = found or _there(clause, grounding, found)
    if found.at:
        grounding.remember([Target(tuple(found.at))])
    goal = Goal(do="deliver", payload=payload, source=source)
    goals = [changed(goal, objects=objects) for objects in found.classes]
    return [*goals, changed(goal, at=tuple(found.at))] if found.at else goals
