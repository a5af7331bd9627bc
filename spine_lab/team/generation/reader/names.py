"""The words that one map and one team add to the lexicon."""

import functools
import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from rapidfuzz import process
from rapidfuzz.distance import OSA

from spine_lab.adapters.graph import MAP_NAME
from spine_lab.adapters.platforms import shipped_platforms
from spine_lab.adapters.vocabulary import (
    QUALITIES,
    SYNONYMS,
    TERRAINS,
    VEHICLES,
    noun_of,
    without_accents,
)
from spine_lab.team.generation.plan import Situation
from spine_lab.team.generation.reader.words import NUMBERS, expand, lexicon
from spine_lab.team.generation.wording import Wording

_PUNCTUATION = r"[^\w -]| - |[^\x00-\x7f]"
_NOUNS = ("HOME", "ROAD", "PAYLOAD", "TOPIC", "LABEL", "PLACES")


def key_of(words: Iterable[str]) -> str:
    """Return one key for every spelling of a name: `door2` for Door #2, door_2 and door two."""
    return _key_of(tuple(words))


@functools.lru_cache(maxsize=4096)
def _key_of(words: tuple[str, ...]) -> str:
    joined = " ".join(NUMBERS.get(word) or SYNONYMS.get(word, word) for word in words)
    return re.sub(r"(?<!\d) | (?!\d)|'", "", without_accents(joined).replace("saint ", "st "))


def similar(word: str, choices: list[str]) -> list[str]:
    """List the choices that are fewest slips from a word: one or, in a long word, two."""
    cutoff = 0 if len(word) < 3 else 1 if len(word) < 6 else 2
    near = process.extract(word, choices, scorer=OSA.distance, score_cutoff=cutoff)
    near = [match for match in near if match[1] and match[0][: match[1]] == word[: match[1]]]
    return [choice for choice, slips, _ in near if slips == near[0][1]]


def _words(name: str) -> list[str]:
    return re.findall(r"\d+|[^\W\d_]+", name.casefold())


@functools.lru_cache(maxsize=4096)
def _spellings(noun: tuple[str, ...]) -> list[tuple[list[str], list[list[str]]]]:
    """List a noun and its synonyms, each with the ways in which its plural may be written."""
    synonyms = [[word] for word, meant in SYNONYMS.items() if (meant,) == noun]
    return [(words, _plurals(words)) for words in (list(noun), *synonyms)]


def _plurals(words: list[str]) -> list[list[str]]:
    *before, last = words
    forms = (f"{last}s", f"{last}es", last[:-1] + "ies" if last.endswith("y") else last)
    return [[*before, form] for form in forms if form != last]


def _translations(written: object) -> set[tuple[str, ...]]:
    """Return the words of each name in one such as `Biel/Bienne`."""
    parts = [part.strip() for part in re.split("[/;]", str(written))]
    are_names = parts[1:] and all(len(part) > 3 and not part[0].islower() for part in parts)
    names = {tuple(_words(part)) for part in parts if are_names and part[0].isalpha()}
    return {name for name in names if name not in lexicon().entries and name[0] not in QUALITIES}


class Names:
    """The nodes, labels, qualities and robots that a mission can name.

    Attributes:
        entries: By `key_of`, a kind, a meaning and a form, as in the lexicon.
        spellings: The single words of those names, for finding typos.
        on_map: Those of them that are the labels of the map's objects.
        punctuated: By their spelling, such as `St. Ann's`, nodes that are found letter for letter.
        capitalised: Those of the spellings, such as a shop's `Orange`, that need their capital.
    """

    def __init__(self, situation: Situation) -> None:
        self.entries: dict[str, tuple[str, Any, str]] = {}
        self.spellings: set[str] = set()
        graph = self.graph = situation.graph
        self.objects, self.wording = set(graph.names("object")), Wording(graph, situation.team)
        nouns = {noun_of(graph[name]["label"]) for name in self.objects}
        self.on_map = sorted(nouns | {f"{noun}s" for noun in nouns})
        self.punctuated: dict[str, tuple[str, ...]] = {
            n: (n,) for n in graph.graph if re.search(_PUNCTUATION, n)
        }
        self.capitalised: set[str] = set()
        for quality in QUALITIES:
            self._add([quality], "QUALITY", quality)
        ordinary = self._add_map_names(situation)
        regions: dict[str, list[str]] = defaultdict(list)
        for name in (name for name in graph.names("region") if name not in ordinary):
            regions[graph[name]["label"]].append(name)
        self._add_other_names(regions)
        for label, names in regions.items():
            if (label,) not in lexicon().entries or names == [label]:
                self._add_noun(_words(label), "PLACES", tuple(names))
        for label in set(map(noun_of, situation.labels)):
            self._add_noun(_words(label), "LABEL", label)
        if nouns & VEHICLES == {"car"}:
            self._add_noun(["vehicle"], "LABEL", "car")
        self._add_robots(situation)
        same_key: dict[str, list[str]] = defaultdict(list)
        for name in (name for name in graph.graph if name not in ordinary):
            same_key[key_of(_words(name))].append(name)
        for names in same_key.values():
            self._add(_words(names[0]), "NODE", tuple(names))

    @functools.cached_property
    def known_words(self) -> list[str]:
        """Every word that a typo could stand for, sorted."""
        return sorted({*self.spellings, *lexicon().known, *SYNONYMS})

    def _add_map_names(self, situation: Situation) -> set[str]:
        """Add names as a site's map writes them. Return the nodes named by an ordinary word."""
        nodes: dict[str, list[str]] = defaultdict(list)
        for name, extras in self.graph.graph.nodes(data="extras"):
            if written := extras.get(MAP_NAME):
                nodes[str(written)].append(name)
        ordinary: set[str] = set()
        self._add_robots(situation)
        labels = set(situation.labels)
        for written, names in nodes.items():
            word = written.lower()
            kind, *_ = self.entries.get(word) or lexicon().entries.get((word,)) or ("PLACES",)
            if kind not in _NOUNS or (word in labels and names[0] not in self.objects):
                ordinary.update(names)
                if kind != "ROBOT" and written != word:
                    self.capitalised.add(written)
                    self.punctuated[written] = tuple(names)
            elif re.search(_PUNCTUATION, written) or len(_words(written)) > 5:
                self.punctuated[written] = tuple(names)
        return ordinary

    def _add(self, words: list[str], kind: str, meaning: Any, form: str = "") -> None:
        self.entries[key_of(words)] = kind, meaning, form
        self.spellings.update(word for word in words if word.isalpha())

    def _add_noun(self, words: list[str], kind: str, meaning: Any) -> None:
        if not words:
            return
        for spelling, plurals in _spellings(tuple(words)):
            self.entries |= {key_of(plural): (kind, meaning, "s") for plural in plurals}
            if kind == "LABEL" or meaning[1:]:
                self.spellings.update(plurals[0])
            self._add(spelling, kind, meaning)

    def _add_other_names(self, regions: dict[str, list[str]]) -> None:
        """Add `lab` for the laboratory, `depot` for the fuel depot, and `Biel` for Biel/Bienne."""
        meant: dict[tuple[str, ...], list[str]] = defaultdict(list)
        for label, names in regions.items():
            last = tuple(label.split()[1:][-1:])
            is_free = last and last not in lexicon().entries and last[0] not in QUALITIES
            others = {*lexicon().places.get(label, ()), *([last] if is_free else [])}
            for other in others | _translations(self.graph[names[0]]["extras"].get(MAP_NAME, "")):
                meant[other] += names
        for other, names in meant.items():
            self._add_noun(list(other), "PLACES", tuple(names))
            numbered: dict[str, list[str]] = defaultdict(list)
            for name in names:
                numbered["".join(_words(name)[-1:])].append(name)
            for number in filter(str.isdigit, numbered):
                self._add([*other, number], "NODE", tuple(numbered[number]))

    def _add_robots(self, situation: Situation) -> None:
        """Add each robot and platform. One that the team lacks stands for itself."""
        team = situation.team.values()
        meant: dict[str, tuple[str, ...]] = {
            word: (name,)
            for name, spec in shipped_platforms().items()
            for word in (name, *spec.aliases)
        }
        if flying := tuple(robot.name for robot in team if robot.flies):
            meant["uav"] = flying
        for word in {alias for robot in team for alias in robot.aliases}:
            meant[word] = tuple(robot.name for robot in team if word in robot.aliases)
        for word in {robot.platform for robot in team}:
            meant[word] = tuple(robot.name for robot in team if word == robot.platform)
        for word, names in meant.items():
            self._add_noun(_words(word), "ROBOT", names)
        on_ground = tuple(robot.name for robot in team if not robot.flies)
        self._add(["ugv"], "ROBOT", on_ground or ("ground robot",))
        for terrain in {name for robot in team for name in robot.crosses} - set(TERRAINS):
            for words in expand(f"(cross|handle) (the|) {' '.join(_words(terrain))}"):
                self.entries[key_of(words)] = "ABILITY", terrain, ""
        for robot in team:
            self._add(_words(robot.name), "ROBOT", (robot.name,))
        self.spellings.add("people")
