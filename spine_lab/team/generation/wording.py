"""Names places, objects and robots as a person would, for answers and descriptions."""

import itertools
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping

from spine_lab.adapters import dictionary
from spine_lab.adapters.degrees import format_degrees
from spine_lab.adapters.graph import MAP_NAME, SemanticGraph, format_point
from spine_lab.adapters.robot import Capabilities, Subtask
from spine_lab.adapters.vocabulary import LABELS, QUALITIES, split_label, stated_words
from spine_lab.team.goals import Objects, Place

DESCRIBE = "Describe it."
"""What a camera is asked if a goal has no question."""
MAX_LISTED = 12

NEAR = 25.0
"""Metres. An object that is further than this from a place is not said to be by it."""

_WORD = r"\b((?:at|from|into|of|round|to) (?!the\b))?([\w-]+)"
_FOR_MANY = {" is": " are", " was": " were", " has": " have", " knows": " know"}
_FOR_MANY |= {" it is": " they are", " holds": " hold"}

_VERBS = {
    "ugv_navigate": "go to",
    "ugv_inspect": "inspect",
    "ugv_map_region": "map",
    "ugv_explore_to_coord": "explore to",
    "explore_to_node": "find a way to",
    "uav_map": "map",
    "uav_explore_to": "fly to",
}


def listed(items: Iterable[str], joint: str = "and", limit: int = MAX_LISTED) -> str:
    """Return `a, b and c`."""
    words = list(items)
    if len(words) > limit:
        words[limit - 1 :] = [f"{len(words) - limit + 1} more"]
    return f" {joint} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def sentence(text: str) -> str:
    """Return a phrase with a capital and a full stop."""
    return text[:1].upper() + text[1:] + ("" if text.endswith((".", "?", "!")) else ".")


def plural(noun: str) -> str:
    """Return a noun's plural."""
    if noun.endswith("person"):
        return noun.removesuffix("person") + "people"
    before, space, last = noun.rpartition(" ")
    if last not in LABELS and (known := dictionary.plural(last)):
        return before + space + known
    if re.search(r"(?:ss|us|x|z|ch|sh)$", noun):
        return noun + "es"
    return re.sub(r"(?<=[^aeiou])y$", "ie", noun).removesuffix("s") + "s"


def one(noun: str) -> str:
    """Return a noun with `a` or `an`."""
    return f"{'an' if noun.startswith(tuple('aeiou')) else 'a'} {noun}"


def duration(seconds: float) -> str:
    """Return a time in minutes if they are whole, or else in seconds."""
    return f"{seconds / 60:g} min" if seconds and seconds % 60 == 0 else f"{seconds:.0f} s"


def kind(objects: Objects, many: bool = False) -> str:
    """Return a class of objects as `red car`, or as `red cars that are not damaged`."""
    noun = " ".join([*objects.qualities, plural(objects.label) if many else objects.label])
    if not objects.not_qualities:
        return noun
    return f"{noun} that {'are' if many else 'is'} not {listed(objects.not_qualities, 'or')}"


def counted(number: int, objects: Objects) -> str:
    """Return `no red cars`, `1 red car` or `2 red cars`."""
    return f"{number or 'no'} {kind(objects, many=number != 1)}"


def verb(function: str) -> str:
    """Return what a function of the API does, such as `inspect`."""
    return _VERBS.get(function, function.replace("_", " "))


class Wording:
    """Names the nodes of one graph, and the robots of one team."""

    def __init__(self, graph: SemanticGraph, team: Mapping[str, Capabilities]) -> None:
        self._graph, self._team = graph, team

    def robot(self, name: str) -> str:
        """Return `Spot` for a team's only spot_1, and `Spot 2` for spot_2."""
        platform = self._team[name].platform if name in self._team else name
        is_only = sum(robot.platform == platform for robot in self._team.values()) == 1
        words = platform if is_only and name == f"{platform}_1" else name.replace("_", " ")
        words = re.sub(r"^uav\b", "UAV", words)
        return "the UAV" if words == "UAV" else words[:1].upper() + words[1:]

    def robots(self, names: Iterable[str], joint: str = "and") -> str:
        """Return some robots as a list."""
        return listed(map(self.robot, names), joint)

    def place(self, place: Place) -> str:
        """Return `the gym`, `door 1`, or for something new `a red car by parking lot 1`."""
        if not isinstance(place, str):
            metres, graph = format_point((round(place[0], 2), round(place[1], 2))), self._graph
            return (
                f"{format_degrees(*graph.to_geographic(*place))} {metres}"
                if graph.origin
                else metres
            )
        if self.is_new(place):
            node = self._graph[place]
            if node["kind"] == "region":
                return self.place(node["coords"])
            return f"{one(self.appearance(place))} {self._landmark(place)}"
        written = self._map_name(place)
        if written and (written[-1].isdigit() or not place[-1].isdigit()):
            return written
        words = place.replace("_", " ")
        return words if re.search(r"\d| \w$|^the |^[A-Z]", words) else f"the {words}"

    def places(self, places: Iterable[Place], limit: int = MAX_LISTED) -> str:
        """Return some places as a list."""
        words: list[str] = []
        for name, group in itertools.groupby(places, self._map_name):
            run = list(group)
            words += [f"{len(run)} places of {name}"] if name and run[2:] else map(self.place, run)
        return listed(words, limit=limit)

    def _map_name(self, place: Place) -> str:
        """Return the name that a site's map writes for a node. A street's regions share one."""
        is_node = isinstance(place, str) and place in self._graph
        return str(self._graph[str(place)]["extras"].get(MAP_NAME, "")) if is_node else ""

    def is_new(self, name: str) -> bool:
        """Return whether a robot made up a node's name, so that the user does not know it."""
        return name in self._graph and bool(re.search("^discovered_|_from_uav$", name))

    def appearance(self, name: str) -> str:
        """Return an object's label, after the qualities that an inspection has shown."""
        node = self._graph[name]
        stated = stated_words(node.get("note") or "")
        qualities = [word for word in stated if stated[word] and word in QUALITIES]
        label = split_label(node["label"])
        return " ".join([*dict.fromkeys([*reversed(qualities), *label.qualities]), label.noun])

    def located(self, name: str) -> str:
        """Return an object with where it is: `car 1 by parking lot 1 at (112, 4)`."""
        by = "" if self.is_new(name) else f" {self._landmark(name)}"
        return f"{self.place(name)}{by} at {self.place(self._graph[name]['coords'])}"

    def sighting(self, name: str, verb: str = "") -> str:
        """Return an object, where it is, and what an inspection showed. A verb makes a clause."""
        subject = one(self.appearance(name)) if self.is_new(name) else self.place(name)
        return " ".join(filter(None, [subject, verb, self.where(name, subject)]))

    def where(self, name: str, said: str) -> str:
        """Return `by the lab, at (32, 76)`, and what an inspection showed unless that is `said`."""
        node = self._graph[name]
        text = f"{self._landmark(name)}, at {self.place(node['coords'])}"
        details = re.sub(r"(?:^|(?<=, ))\w+: ", "", node.get("note") or "").rstrip(".")
        is_said = set(details.split(", ")) <= {"", *said.split()}
        return text if is_said else f"{text}: {details}"

    def subtask(self, subtask: Subtask) -> str:
        """Return what a subtask does, such as `inspect door 1`."""
        place = self.place(subtask.point or subtask.node)
        if subtask.payload:
            return f"{verb(subtask.function)} {self.place(subtask.payload)} at {place}"
        joint = " at " if subtask.function == "recharge" and place else " "
        return f"{verb(subtask.function)}{joint}{place}"

    def plain(self, text: str) -> str:
        """Return a robot's or the engine's message in words. Robots with one reason share it."""
        if is_knock_on(text):
            return "an earlier step was not done"
        text = re.sub(r"cannot do (\w+)", lambda found: f"cannot {ability(found[1])}", text)
        reasons: dict[str, list[str]] = defaultdict(list)
        for part in text.rstrip(".").split("; "):
            robot = next((r for r in self._team if part.startswith((f"{r} ", f"{r}:"))), "")
            reason = part.removeprefix(robot)
            for opening, joined in (
                (": it ", " "),
                (": its ", "'s "),
                (": there is no ", " has no "),
                (": obstacle bars", " found that an obstacle bars"),
                (": (?=(?:a|the) [\\w-]+ (?:bars|keeps))", " found that "),
            ):
                reason = re.sub(f"^{opening}", joined, reason)
            reasons[re.sub(_WORD, self._plain_word, reason)] += [robot] if robot else []
        return "; ".join(
            self.robots(robots)
            + (re.sub(r"^ \w+| it is$", _for_many, reason) if robots[1:] else reason)
            for reason, robots in reasons.items()
        )

    def _landmark(self, name: str) -> str:
        """Return `by the lab` or `40 m from the lab`, for a region that the user knows."""
        graph, region = self._graph, self._graph.region_of(name)

        def metres_to(other: str) -> float:
            return math.dist(graph[name]["coords"], graph[other]["coords"])

        if self.is_new(region):
            named = (other for other in graph.names("region") if not self.is_new(other))
            region = min(named, key=metres_to, default=region)
        if (metres := metres_to(region)) > NEAR:
            return f"{metres:.0f} m from {self.place(region)}"
        return f"by {self._map_name(region) or self.place(region)}"

    def _plain_word(self, found: re.Match[str]) -> str:
        before, word = found[1] or "", found[2]
        if word in self._team:
            return before + self.robot(word)
        if word in self._graph and ("_" in word or before):
            return before + self.place(word)
        return before + (verb(word) if word in _VERBS else word)


def ability(function: str) -> str:
    """Return what a robot can do if it has a function, such as `look at things closely`."""
    abilities = {
        "ugv_inspect": "look at things closely",
        "ugv_navigate": "go there by road",
        "ugv_explore_to_coord": "explore",
        "explore_to_node": "explore",
        "uav_explore_to": "fly",
        "pick_up": "carry things",
        "put_down": "carry things",
    }
    return abilities.get(function, verb(function))


def is_knock_on(failure: str) -> bool:
    """Return whether a subtask failed only because one that it waited for did."""
    return failure.endswith(" was not done")


def _for_many(verb: re.Match[str]) -> str:
    return _FOR_MANY.get(verb[0], verb[0])
