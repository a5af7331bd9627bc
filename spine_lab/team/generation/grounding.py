"""Resolves phrases to nodes, object queries and robots. It asks rather than guesses."""

import re
from collections import defaultdict
from collections.abc import Mapping

from spine_lab.adapters.graph import TERRAINS, Point, SemanticGraph
from spine_lab.adapters.robot import Capabilities
from spine_lab.adapters.vocabulary import LABELS, QUALITIES, SYNONYMS, noun_of
from spine_lab.team.generation.clauses import ObjectQuery, Unclear

_NUMBER_WORDS = "one two three four five six seven eight nine ten eleven twelve"
_CANONICAL_WORDS = SYNONYMS | {
    word: str(n) for n, word in enumerate(_NUMBER_WORDS.split(), start=1)
}
_PLATFORMS = ("spot", "husky", "jackal", "uav")
_HOME = r"home|base|start(?:ing (?:point|location|position))?"
_EVERYWHERE = r"(?:the )?(?:whole |entire )?(?:area|site|map)|every(?:thing|where| region)"
_PREAMBLE = r"^(?:the )?(?:(?:area |ground )?(?:around|near) )?(?:the )?(?:\w+ (?=@))?"


def _key(name: str) -> str:
    """Return a name's canonical key: `door2` for Door #2, door_2 and door two."""
    return "".join(
        _CANONICAL_WORDS.get(word, word) for word in re.findall(r"[^\W_]+", name.casefold())
    )


def _singulars(noun: str) -> list[str]:
    return [_key(form) for form in (noun, noun.removesuffix("s"), noun.removesuffix("es"))]


def _unique(names: list[str], phrase: str) -> list[str | Point]:
    if len(names) > 1:
        raise Unclear('Which do you mean by "{}": ' + ", ".join(names[:8]) + "?", phrase)
    return [names[0]]


class Grounding:
    """Resolves phrases against one graph and one team."""

    def __init__(self, graph: SemanticGraph, team: Mapping[str, Capabilities]) -> None:
        self._graph, self._team = graph, team
        self._named: dict[str, list[str]] = defaultdict(list)
        self._labelled: dict[str, list[str]] = defaultdict(list)
        for name, label in graph.graph.nodes(data="label"):
            self._named[_key(name)].append(name)
            self._labelled[_key(label)].append(name)
        labels = {*LABELS, *(noun_of(graph[name]["label"]) for name in graph.names("object"))}
        self._labels = {_key(label): label for label in sorted(labels)}

    def knows(self, phrase: str) -> bool:
        """Say whether a phrase is the name or the label of a node."""
        return (key := _key(phrase)) in self._named or key in self._labelled

    def is_road(self, ends: tuple[str, ...]) -> bool:
        """Say whether some regions are the two ends of one road."""
        return len(ends) == 2 and bool(self._graph.graph.has_edge(*ends))

    def targets(self, phrase: str) -> tuple[str | Point, ...]:
        """Return the nodes and points of a list such as `gate, lots 1 and 2, and (10, 5)`."""
        if "," not in phrase and _key(phrase) in self._named:
            return tuple(self._target(phrase))
        found, noun = list[str | Point](), ""
        for item in re.split(r",? and (?:to )?|, (?:to )?", phrase.removeprefix("both ")):
            if numbered := re.fullmatch(r"(?:the )?(.+?)s? (\w+)", item):
                noun = numbered[1]
                if not self.knows(item) and self.knows(f"{noun} {numbered[2]}"):
                    item = f"{noun} {numbered[2]}"
            found += self._target(
                f"{noun} {item}".strip() if item.isalnum() and _key(item).isdigit() else item
            )
        return tuple(dict.fromkeys(found))

    def regions(self, phrase: str) -> tuple[str, ...]:
        """Return the regions of a list. An object stands for the region from which it is seen."""
        targets = self.targets(phrase)
        if not all(isinstance(target, str) for target in targets):
            raise Unclear('Which regions do you mean by "{}"?', phrase)
        return self.regions_of(targets)

    def regions_of(self, targets: tuple[str | Point, ...]) -> tuple[str, ...]:
        """Return the region of each node."""
        return tuple(self._graph.region_of(target) for target in targets if isinstance(target, str))

    def kind(self, phrase: str) -> ObjectQuery | None:
        """Return the kind of object that a phrase such as `a red car near the gate` names."""
        what, *where = re.split(r" (?:in|at|near|around|on) ", phrase, maxsplit=1)
        what = re.sub(r"(.*?)(\w+) (?:that|which|who) (?:is|are) (\w+)$", r"\1\3 \2", what)
        words = [SYNONYMS.get(w, w) for w in what.split() if w not in ("the", "of")] or [""]
        how_many = words.pop(0) if re.fullmatch("an?|one|any|every|each|all", words[0]) else ""
        qualities = []
        while len(words) > 1 and words[0] in QUALITIES:
            qualities.append(words.pop(0))
        forms = _singulars(" ".join(words))
        if not (label := next((self._labels[f] for f in forms if f in self._labels), None)):
            return None
        wants_all = how_many in ("every", "each", "all") or forms[0] not in self._labels
        is_anywhere = not where or re.fullmatch(_EVERYWHERE, where[0])
        regions = () if is_anywhere else self.regions(where[0])
        return ObjectQuery(label, tuple(qualities), regions, wants_all)

    def robots(self, phrase: str) -> tuple[str, ...] | None:
        """Return the robots that a phrase names or describes, or None if it is not about robots.

        A platform that the team lacks is returned as it is, for validation to explain.
        """
        phrase = re.sub(r"^(?:one of the|the|an?|any|one) ", "", phrase)
        team, key = self._team.values(), _key(phrase).removesuffix("robot")
        if named := [robot.name for robot in team if _key(robot.name) == _key(phrase)]:
            return tuple(named)
        if key in (*_PLATFORMS, *(robot.platform for robot in team)):
            return tuple(robot.name for robot in team if robot.platform == key) or (key,)
        if phrase in ("robot", "relay", "someone", "somebody"):
            return tuple(self._team)
        if phrase == "fastest robot":
            return (max(team, key=lambda robot: robot.speed).name,)
        if phrase in ("ground robot", "ugv"):
            return tuple(robot.name for robot in team if not robot.flies) or ("ground robot",)
        skill = rf"(fly|inspect|(?:climb|cross|handle) ({'|'.join(TERRAINS)}))"
        if able := re.fullmatch(rf"robots? (?:(?:that|which) can|able to) {skill}", phrase):
            fits = (
                robot.name
                for robot in team
                if {"fly": robot.flies, "inspect": "ugv_inspect" in robot.functions}.get(
                    able[1], able[2] in robot.crosses and not robot.flies
                )
            )
            return tuple(fits) or (phrase,)
        return None

    def _target(self, item: str) -> list[str | Point]:
        bare = item if self.knows(item) else re.sub(_PREAMBLE, "", item)
        if point := re.fullmatch(r"@([-.\d]+)@([-.\d]+)", bare):
            return [(float(point[1]), float(point[2]))]
        if named := self._named.get(_key(bare)):
            return _unique([name for name in named if name.casefold() == bare] or named, item)
        if re.fullmatch(rf"{_EVERYWHERE}|all(?: the)? regions", item):
            return list(self._graph.names("region"))
        every = re.fullmatch(r"(?:every|each|all|both)(?: of)?(?: the)? (.+)", bare)
        forms = _singulars(every[1] if every else bare)
        for form in forms:
            if same_label := self._labelled.get(form):
                is_plural = form != forms[0] or re.search(r"[^su]s$", bare)
                return list(same_label) if every or is_plural else _unique(same_label, item)
        if re.fullmatch(_HOME, bare) and self._graph.location:
            return [self._graph.location]
        if any(self.knows(bare[space.end() :]) for space in re.finditer(" ", bare)):
            raise Unclear(f'I cannot act on "{item}". How else can you put the whole mission?')
        raise Unclear('The map has no "{}". Which place or object do you mean?', item)
