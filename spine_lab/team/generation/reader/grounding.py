"""Resolves phrases to nodes, classes of objects and robots. It asks rather than guesses."""

import math
import re
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypeVar

from spine_lab.adapters.vocabulary import noun_of
from spine_lab.team.generation.plan import Situation
from spine_lab.team.generation.reader.phrases import Phrase
from spine_lab.team.generation.reader.unclear import Unclear
from spine_lab.team.goals import Goal, Objects, Place

MAX_OPTIONS = 8
_Value = TypeVar("_Value", Goal, Objects)


class Target(NamedTuple):
    """Some places or known objects, or a class of objects."""

    at: tuple[Place, ...] = ()
    objects: Objects | None = None


class Crew(NamedTuple):
    """The robots that may act. Empty means any."""

    robots: tuple[str, ...] = ()
    who: Literal["any", "each", "nearest", "farthest"] = "any"


def changed(value: _Value, **fields: Any) -> _Value:
    """Return a goal, or a class of objects, with some other fields."""
    return value.model_copy(update=fields)


def role_of(thing: Phrase) -> str:
    """Return the class of a thing's preposition, such as TO. EXCEPT stands for any denial."""
    role = thing.part("role")
    return "" if not role else "EXCEPT" if role.has("NOT", "WITHOUT") else role.word.kind


def noun_in(thing: Phrase) -> Phrase:
    """Return a thing without its preposition and what follows its noun."""
    return thing.part("noun", "compound") or thing


def head_of(thing: Phrase) -> str:
    """Return the class of a thing's noun, such as LABEL."""
    return noun_in(thing).words[-1].kind


def either(options: list[str] | tuple[str, ...]) -> str:
    """Return `a, b or c`."""
    *others, last = options[:MAX_OPTIONS]
    return f"{', '.join(others)} or {last}" if others else last


@dataclass
class Grounding:
    """Resolves the phrases of one text, in order, and remembers what pronouns can stand for."""

    text: str
    situation: Situation
    it: list[Target] = field(default_factory=list)
    them: tuple[Place, ...] = ()
    """The places, or the objects, that were named one after another."""
    there: tuple[Place, ...] = ()
    last_class: Objects | None = None
    sought: Objects | None = None
    """What the last clause looked for, or said was missing."""
    is_hearsay: bool = False
    """Whether `it` comes from a statement, and no goal is about it yet."""
    is_branch: bool = False
    """Whether the clause in hand follows a condition."""
    asked_if_clear: bool = False
    """Whether `if so`, after a question about a road, means that the road is clear."""

    def quote(self, span: tuple[int, int]) -> str:
        """Return the user's own words, in quotation marks."""
        return f'"{self.text[span[0] : span[1]]}"'

    def remember(self, targets: list[Target]) -> None:
        """Make some targets what `it`, `them` and `there` stand for."""
        if not targets:
            return
        named = tuple(place for target in targets for place in target.at)
        is_more = len(named) == 1 and {*map(self.is_region, self.them)} == {
            self.is_region(named[0])
        }
        self.them = tuple(dict.fromkeys(self.them + named if is_more else named))
        self.it, self.is_hearsay = targets, False
        self.last_class = targets[-1].objects or self.last_class
        places = [p for t in targets for p in (t.objects.regions if t.objects else t.at)]
        self.there = tuple(places) or self.there

    def is_region(self, place: Place) -> bool:
        """Say whether a place is a region or a point, and not an object."""
        return not isinstance(place, str) or self.situation.graph[place]["kind"] == "region"

    def regions(self, places: tuple[Place, ...]) -> tuple[str, ...]:
        """Return the region of each place."""
        return tuple(dict.fromkeys(map(self.situation.graph.region_of, places)))

    def scope(self, places: tuple[Place, ...]) -> tuple[Place, ...]:
        """Return where to search: each node's region, and each point as it is."""
        found = (self.regions((p,))[0] if isinstance(p, str) else p for p in places)
        return tuple(dict.fromkeys(found))

    def known(self, label: str) -> list[str]:
        """List the objects of a class that the map has."""
        graph = self.situation.graph
        return [name for name in graph.names("object") if noun_of(graph[name]["label"]) == label]

    def places(self, thing: Phrase) -> tuple[Place, ...]:
        """Return the places of a thing that must be on the map."""
        found: list[Place] = []
        for target in self.targets(thing):
            kind = target.objects
            is_plain = kind and kind.which == "all" and not kind.qualities + kind.not_qualities
            at = self.known(kind.label) if kind and is_plain else target.at
            if not at:
                where = f"Where is {self.quote(noun_in(thing).span)}? Name a place on the map."
                raise Unclear(where, noun_in(thing).span)
            found += at
        return tuple(found)

    def targets(self, thing: Phrase, is_sought: bool = False) -> list[Target]:
        """Resolve a thing. Unless it `is_sought`, `the valve` is the one that the map has."""
        noun, graph = noun_in(thing), self.situation.graph
        head = noun.words[-1]
        if head.kind == "LABEL" or (head.kind == "ONE" and self._last_label()):
            return [self._objects(thing, is_sought)]
        if head.kind == "THEM" and head.meaning == len(self.there):  # `all three`
            return [Target(self.there)]
        if (
            head.kind == "THEM"
            and len(thing.words) == 1
            and self.them[1:]
            and not self.it[0].at[1:]
        ):
            return [Target(self.them)]
        if head.text in ("they", "them", "he", "she", "him") and (people := self._people(noun)):
            return [Target(objects=self._described(people, thing))]
        if head.kind in ("IT", "THEM", "ONE"):
            return [self._narrowed(target, thing) for target in self._antecedent(self.it, noun)]
        if noun.has("QUALITY") and head.kind != "NODE":
            raise Unclear(f"Which do you mean by {self.quote(noun.span)}?", noun.span)
        if head.kind == "THERE":
            return [Target(self._antecedent(self.there, noun))]
        if head.kind == "POINT":
            return [Target((head.meaning,))]
        if head.kind == "HOME" and graph.location:
            return [Target((graph.location,))]
        if head.kind in ("EVERYWHERE", "ANYTHING"):
            where = thing.part("location")
            return [Target(self.places(where) if where else tuple(graph.names("region")))]
        if head.kind in ("NODE", "PLACES"):
            return [Target(self._among(list(head.meaning), thing))]
        raise Unclear(f"Which place do you mean by {self.quote(noun.span)}?", noun.span)

    def crew(self, phrase: Phrase) -> Crew:
        """Resolve a phrase about robots. A robot that the team lacks stands for itself."""
        team = self.situation.team
        robots = tuple(name for names in phrase.meanings("ROBOT") for name in names)
        for ability in phrase.meanings("ABILITY"):
            need = "ugv_inspect" if ability == "inspect" else ability
            own = [name for name in robots or team if name in team]
            able = [name for name in own if need in {*team[name].functions, *team[name].crosses}]
            on_ground = [name for name in able if ability == "inspect" or not team[name].flies]
            able = on_ground if ability == "stairs" else on_ground or able
            robots = tuple(able or [f"robot for {ability}"])
        if phrase.has("FASTEST"):
            among = [name for name in robots if name in team] or team
            return Crew((max(among, key=lambda name: team[name].speed),))
        if phrase.has("NEAREST", "FARTHEST"):
            return Crew(robots, "nearest" if phrase.has("NEAREST") else "farthest")
        is_plural = phrase.has("EVERYONE", "ALL") or any(w.form for w in phrase.words)
        for number in phrase.meanings("NUMBER"):
            if number != (len(robots or team) if is_plural else 1):
                question = f"Which robots do you mean by {self.quote(phrase.span)}? Name them."
                raise Unclear(question, phrase.span, options=tuple(team))
        is_each = is_plural and not phrase.has("ONE", "A")
        return Crew(robots or tuple(team), "each") if is_each else Crew(robots)

    def _antecedent(self, earlier: Any, pronoun: Phrase) -> Any:
        if not earlier:
            raise Unclear(f"What does {self.quote(pronoun.span)} stand for?", pronoun.span)
        return earlier

    def _people(self, pronoun: Phrase) -> Objects | None:
        """Return who `they` are, after a statement that names nothing but one region."""
        at = tuple(place for target in self.it for place in target.at)
        if not (self.is_hearsay and len(self.it) == len(at) == 1 and self.is_region(at[0])):
            return None
        if re.search(
            r"(?i)\bsome(one|body)('s| is| was| has been)\b", self.text[: pronoun.span[0]]
        ):
            return Objects(label="person", regions=at)
        question = f"By {self.quote(pronoun.span)}, do you mean the people at {at[0]}?"
        raise Unclear(question, pronoun.span, yes=f"the people at {at[0]}")

    def _last_label(self) -> str:
        for target in reversed(self.it):
            if target.objects:
                return target.objects.label
            if isinstance(name := target.at[-1], str) and not self.is_region(name):
                return noun_of(self.situation.graph[name]["label"])
        return self.last_class.label if self.last_class else ""

    def _narrowed(self, target: Target, thing: Phrase) -> Target:
        """Apply the `that are red` of `those that are red`, or the `both` of `check both`."""
        if target.objects and {"both", "all", "each"} & set(noun_in(thing).word.text.split()):
            target = Target(objects=changed(target.objects, which="all"))
        if not thing.has("QUALITY", "NEAREST", "FARTHEST", "OTHER") and not thing.part("location"):
            return target
        if target.objects:
            return Target(objects=self._described(target.objects, thing))
        raise Unclear(f"Which do you mean by {self.quote(thing.span)}?", thing.span)

    def _described(self, objects: Objects, thing: Phrase) -> Objects:
        """Add a thing's qualities, place and rank to a class of objects."""
        noun = noun_in(thing)
        states = [part for part in thing.parts if part.kind == "state"]
        denied = [part for part in states if part.has("NOT", "WITHOUT")]
        affirmed = [noun, *(part for part in states if part not in denied)]
        update: dict[str, Any] = {
            name: (*getattr(objects, name), *(q for p in parts for q in p.meanings("QUALITY")))
            for name, parts in (("qualities", affirmed), ("not_qualities", denied))
        }
        if noun.kind == "compound":
            update["regions"] = self.regions(
                tuple(n for w in noun.words if w.kind in ("NODE", "PLACES") for n in w.meaning)
            )
        for where in thing.parts:
            if where.kind == "location" and head_of(where) != "EVERYWHERE":
                update["regions"] = self.scope(self.places(where))
        if (rank := thing.part("rank") or noun).has("NEAREST", "FARTHEST"):
            update["which"] = "nearest" if rank.has("NEAREST") else "farthest"
            if rank is not noun:
                update["distance_from"] = self.places(rank)[0]
        if noun.has("OTHER"):
            named = (p for target in self.it for p in target.at if isinstance(p, str))
            update["except_for"] = tuple(name for name in named if not self.is_region(name))
        return objects.model_copy(update=update)

    def _objects(self, thing: Phrase, is_sought: bool) -> Target:
        noun = noun_in(thing)
        head = noun.words[-1]
        is_all = (head.form or head.text == "ones" or noun.has("ALL")) and noun.word.kind != "ONE"
        is_any = noun.has("A") or noun.word.kind == "ONE"
        which: Any = "all" if is_all else "any" if is_any else "the"
        objects = Objects(label=head.meaning or self._last_label(), which=which)
        if head.kind == "ONE" and self.last_class and self.last_class.label == objects.label:
            is_plain = not thing.has("QUALITY")
            kept = {"regions": self.last_class.regions}
            objects = objects.model_copy(
                update=kept | ({"qualities": self.last_class.qualities} if is_plain else {})
            )
        objects = self._described(objects, thing)
        known = [
            name
            for name in self.known(objects.label)
            if name not in objects.except_for
            and (not objects.regions or self.regions((name,))[0] in objects.regions)
        ]
        has_qualities = bool(objects.qualities or objects.not_qualities)
        if numbers := noun.meanings("NUMBER") or [2 for w in noun.words if w.text == "both"]:
            is_ranked = objects.which in ("nearest", "farthest")
            if numbers[0] == len(known) and not (has_qualities or is_sought or is_ranked):
                return Target(tuple(known))
            if is_ranked or not noun.has("THE", "ALL"):
                every = " ".join(["every", *objects.qualities, objects.label])
                question = f"I cannot pick {self.quote(noun.span)}. Shall I take {every}?"
                raise Unclear(question, noun.span, yes=every, options=tuple(known))
        if objects.which != "the" or has_qualities or is_sought or not known:
            earlier = self.last_class
            is_same = earlier and objects == Objects(label=earlier.label, which="the")
            return Target(
                objects=earlier if earlier and is_same and earlier.which != "all" else objects
            )
        return Target(self._among(known, thing))

    def _among(self, names: list[str], thing: Phrase) -> tuple[str, ...]:
        """Choose from the nodes that share a label."""
        noun = noun_in(thing)
        if noun.has("OTHER"):
            names = [name for name in names if name not in self.there] or names
        rank = thing.part("rank") or noun
        if len(names) > 1 and rank.has("NEAREST", "FARTHEST") and not noun.has("NUMBER"):
            start = self.there or tuple(self.situation.regions.values())
            origin = self.situation.graph.position(
                (start if rank is noun else self.places(rank))[0]
            )
            choose = min if rank.has("NEAREST") else max
            return (
                choose(
                    names, key=lambda name: math.dist(self.situation.graph.position(name), origin)
                ),
            )
        is_counted = noun.meanings("NUMBER") in ([], [len(names)])
        is_plural = (noun.words[-1].form and noun.word.kind != "ONE") or noun.has("ALL")
        if is_counted and (len(names) == 1 or is_plural):
            return tuple(names)
        if noun.has("A", "ONE") and (thing.kind == "location" or role_of(thing) == "AT"):
            return tuple(names)
        is_one_place = self.situation.graph.is_one_place(names)
        if is_one_place and role_of(thing) not in ("TO", "VIA", "FROM"):
            return tuple(names)
        if (noun.has("A") or is_one_place) and is_counted:
            origin = self.situation.graph.position(next(iter(self.situation.regions.values())))
            return (
                min(names, key=lambda name: math.dist(self.situation.graph.position(name), origin)),
            )
        where = thing.part("location")
        near = self.regions(self.places(where) if where else self.there)
        written = self.text[slice(*noun.span)]
        for fits in (
            [name for name in names if name in written.split()],
            [name for name in names if any(name in target.at for target in self.it)],
            [name for name in names if self.regions((name,))[0] in near],
        ):
            if len(fits) == 1 and is_counted:
                return (fits[0],)
        label = noun_of(self.situation.graph[names[0]]["label"])
        shown = ", ".join(names[:MAX_OPTIONS])
        if rest := names[MAX_OPTIONS:]:
            shown += f" or {len(rest)} more? You can also say all, or the nearest."
        question = f"Which do you mean by {self.quote(noun.span)}: {shown}{'' if rest else '?'}"
        raise Unclear(question, noun.span, options=tuple(names), noun=label)
