"""Checks the answer of a model, or of a user's planner, against what the robots have reported."""

import re
from collections.abc import Collection, Iterator

from spine_lab.adapters.graph import SemanticGraph
from spine_lab.adapters.vocabulary import QUALITIES, detectable, has_quality, split_label
from spine_lab.team.generation.decision import Claim
from spine_lab.team.generation.plan import Answer, Count, Plan, Planner, Road, Situation
from spine_lab.team.generation.search import is_reported

_NUMBERS = (
    *("one", "two", "three", "four", "five", "six"),
    *("seven", "eight", "nine", "ten", "eleven", "twelve"),
)
_NARROWING = re.compile(r"(?= (?:at|in|on|by|near|with|that) )")
_SO_MANY = re.compile(
    rf"(?<![\w.])(\d{{1,9}}|{'|'.join(_NUMBERS)}) ((?:(?:{'|'.join(sorted(QUALITIES))}) )*"
    r"(?:[a-z]+s|people))\b"
)


def claim_errors(claim: Claim, situation: Situation, looked_for: Collection[str]) -> Iterator[str]:
    """Yield each part of a model's answer that does not follow from the robots' reports."""
    graph = situation.graph
    if claim.outcome == "done" and not any(r.success for r in situation.results.values()):
        yield "it is not done, as no subtask has succeeded; plan some, or answer `impossible`"
    listed = set()
    for name in (found.name for found in claim.objects):
        if name not in graph or graph[name]["kind"] != "object":
            yield f"the graph has no object {name[:80]!r}"
        elif not is_reported(graph, name):
            yield f"no robot has confirmed {name}; inspect it, or leave it out"
        else:
            listed.add(graph.resolve(name))
    yield from _road_errors(claim.blocked_roads, graph)
    for count in claim.counts:
        if error := _count_error(count, listed, situation, looked_for):
            yield f"the count of {count.what[:80]!r}: {error}"
    if claim.outcome != "unclear":
        yield from _text_errors(claim.text, situation)


def in_plain_form(count: Count, labels: Collection[str]) -> Count:
    """Name a count's kind as the built-in planner does: `injured person` for `hurt people`."""
    head, *narrowing = _NARROWING.split(count.what, maxsplit=1)
    if not (label := detectable(head, labels)):
        return count
    kind = split_label(head)
    words = [*(f"not {quality}" for quality in kind.not_qualities), *kind.qualities, label]
    return Count(what=" ".join(words) + "".join(narrowing), number=count.number)


def checked(planner: Planner) -> Planner:
    """Wrap a user's planner, to stop at an answer that neither the map nor a robot bears out."""

    def plan(situation: Situation) -> Plan:
        made = planner(situation)
        if made.answer and (error := next(_baseless(made.answer, situation), "")):
            text = f"The planner's answer was refused: {error}."
            return made.model_copy(update={"answer": Answer(outcome="stopped", text=text)})
        return made

    return plan


def _baseless(answer: Answer, situation: Situation) -> Iterator[str]:
    graph = situation.graph
    yield from (f"the graph has no {o.name[:80]!r}" for o in answer.objects if o.name not in graph)
    yield from _road_errors(answer.blocked_roads, graph)
    for count in answer.counts:
        label = detectable(count.what, situation.labels)
        if label and count.number > (known := len(_labelled(graph, label))):
            yield f"it counts {count.number} of {count.what!r}, and the team knows of {known}"


def _road_errors(roads: list[Road], graph: SemanticGraph) -> Iterator[str]:
    for road in roads:
        edge = graph.graph.get_edge_data(graph.resolve(road.one), graph.resolve(road.other))
        if "closed" not in (edge or ()):
            yield f"no robot has found a road from {road.one[:80]} to {road.other[:80]} blocked"


def _labelled(graph: SemanticGraph, label: str) -> list[str]:
    return [name for name in graph.names("object") if detectable(graph[name]["label"], [label])]


def _count_error(
    count: Count, listed: set[str], situation: Situation, looked_for: Collection[str]
) -> str:
    """Check a count of all of a kind or, if `what` narrows the kind, of those that are listed."""
    graph = situation.graph
    head, *narrowing = _NARROWING.split(count.what, maxsplit=1)
    labels = [*situation.labels, *looked_for]
    kind, label = split_label(head), detectable(head, labels)
    is_narrowed = bool(narrowing) or not label
    if not (label := label or detectable(head.rpartition(" ")[2], labels)):
        return "name a label that was looked for, with any qualities, such as `red car`"
    names = [name for name in _labelled(graph, label) if is_reported(graph, name)]
    has_run = any(result.success for result in situation.results.values())
    if not names and not (has_run and detectable(label, looked_for)):
        return f"no robot has looked for the label {label!r}"
    if is_narrowed:
        names = [name for name in names if name in listed]
    wanted = dict.fromkeys(kind.qualities, True) | dict.fromkeys(kind.not_qualities, False)
    verdicts = {name: _matches(graph, name, wanted) for name in names}
    sure = [name for name in names if verdicts[name]]
    unread = [name for name in names if verdicts[name] is None and graph[name].get("note")]
    unseen = [name for name in names if verdicts[name] is None and name not in unread]
    if len(sure) <= count.number <= len(sure) + len(unread) and (count.number or not unseen):
        return ""
    source = "the answer's objects have" if is_narrowed else "the robots have reported"
    return (
        f"{source} {len(sure)}{_names(sure)}"
        + (f", and {len(unseen)} more went uninspected{_names(unseen)}" if unseen else "")
        + ("" if is_narrowed else f". For only some, write `{label} at PLACE` and list them")
    )


def _matches(graph: SemanticGraph, name: str, wanted: dict[str, bool]) -> bool | None:
    """Return whether an object has and lacks some qualities, or None if no report says."""
    note = graph[name].get("note")
    if wanted and (not note or re.match(r"(?i)(yes|no)\b", note)):
        return None
    found = {q: has_quality(f"{graph[name]['label']}; {note}", q) for q in wanted}
    if any(found[quality] is (not value) for quality, value in wanted.items()):
        return False
    return None if None in found.values() else True


def _names(names: list[str]) -> str:
    return f" ({', '.join(names[:10])})" if names else ""


def _text_errors(text: str, situation: Situation) -> Iterator[str]:
    """Find phrases such as `nine cars` that neither the graph nor the user's words bear out."""
    said = " ".join([*situation.requests, *(reply for _, reply in situation.replies)]).lower()
    quoted = {_number(word) for word in re.findall(r"\w+", said)}
    for found in _SO_MANY.finditer(text.lower()):
        label, number = detectable(found[2], situation.labels), _number(found[1])
        known = len(_labelled(situation.graph, label)) if label else number
        if number > known and number not in quoted:
            yield f"the text says {found[0]!r}, and the team knows of {known}"


def _number(word: str) -> int:
    if word in _NUMBERS:
        return _NUMBERS.index(word) + 1
    return int(word) if word.isdecimal() else 0
