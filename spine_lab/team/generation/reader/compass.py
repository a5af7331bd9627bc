"""Reads `50 m north of the gym` and `the east gate`, on a map that has a geographic origin."""

import math
import re
from dataclasses import replace

from spine_lab.adapters.graph import Point, SemanticGraph
from spine_lab.team.generation.reader.words import Word

_STEPS = {"north": (0, 1), "south": (0, -1), "east": (1, 0), "west": (-1, 0)}
_DIRECTION = re.compile(r"(north|south)? ?(east|west)?(?:ern)?(?:most)?")

CLEAR_LEAD = 10.0
"""Metres by which `the north gate` must lie further north than any other."""


def with_directions(words: list[Word], graph: SemanticGraph) -> list[Word]:
    """Return the words with one point, or one node, for each phrase that has a direction."""
    words, n = list(words), 0
    while graph.origin and n < len(words):
        end = n
        while end < len(words) and words[end].kind == "UNKNOWN":
            end += 1
        if step := _step(" ".join(word.text for word in words[n:end])):
            n = _settle(words, n, end, step, graph)
        n += 1
    return words


def _step(text: str) -> Point | None:
    """Return the unit vector of a direction such as `north east`."""
    found = _DIRECTION.fullmatch(text)
    steps = [_STEPS[name] for name in (found.groups() if found else ()) if name]
    if not steps:
        return None
    x, y = (sum(parts) / math.sqrt(len(steps)) for parts in zip(*steps, strict=True))
    return x, y


def _settle(words: list[Word], start: int, end: int, step: Point, graph: SemanticGraph) -> int:
    """Replace the phrase round the direction at words[start:end], and return where it starts."""
    before = [word.kind for word in words[max(0, start - 3) : start]]
    after = [word for word in words[end : end + 3] if word.kind != "THE"]
    kinds = [word.kind for word in after]
    if kinds[:1] == ["PLACES"] and not after[0].form and after[0].meaning[1:]:
        along = {
            n: step[0] * graph[n]["coords"][0] + step[1] * graph[n]["coords"][1]
            for n in after[0].meaning
        }
        *_, second, first = sorted(along, key=along.__getitem__)
        if along[first] - along[second] >= CLEAR_LEAD:
            node = replace(after[0], kind="NODE", start=words[start].start, meaning=(first,))
            words[start : words.index(after[0]) + 1] = [node]
        return start
    # After any other word, as in `stay 20 m north of the pond`, it may be a limit.
    is_goal = before[1:] == ["NUMBER", "METRES"] and (
        before[0] in ("TO", "AT", "A") or words[start - 3].meaning in ("go", "fly", "map")
    )
    if not is_goal or kinds[:1] not in (["OF"], ["FROM"]) or not after[1:]:
        return start
    place, metres = after[1], words[start - 2].meaning * words[start - 1].meaning
    if place.kind == "POINT" or (place.kind in ("NODE", "PLACES") and not place.meaning[1:]):
        x, y = place.meaning if place.kind == "POINT" else graph[place.meaning[0]]["coords"]
        at = round(x + metres * step[0], 2), round(y + metres * step[1], 2)
        point = Word("POINT", "", words[start - 2].start, place.end, at)
        words[start - 2 : words.index(place) + 1] = [point]
        return start - 2
    return start
