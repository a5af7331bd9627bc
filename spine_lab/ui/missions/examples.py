"""Suggests missions in words that fit a team and its site."""

import heapq
import math
from collections.abc import Iterator

from spine_lab.adapters.robot import Subtask, Team
from spine_lab.team.coordinator import Coordinator
from spine_lab.team.generation.built_in import BuiltInPlanner
from spine_lab.team.generation.plan import Situation
from spine_lab.team.generation.validation import Feasibility
from spine_lab.team.generation.wording import Wording, plural, sentence
from spine_lab.team.request import read_request

MAX_EXAMPLES, NEAREST, MAX_SEARCHED = 4, 14, 40
"""Examples name the NEAREST places. One searches a whole site only up to MAX_SEARCHED regions."""


def example_missions(team: Team) -> list[str]:
    """List a few missions that the built-in planner understands, and that the team can begin."""
    blank = Coordinator(team, read_request("", None, team), lambda event: None).situation
    feasibility, examples = Feasibility(blank), list[str]()
    for text in _candidates(blank, feasibility):
        blank.requests, blank.settled = [text], {}
        subtasks = BuiltInPlanner()(blank).subtasks
        if subtasks and all(map(feasibility.capable_robots, subtasks)):
            examples.append(text)
        if len(examples) == MAX_EXAMPLES:
            break
    return examples


def _candidates(situation: Situation, feasibility: Feasibility) -> Iterator[str]:
    graph, words = situation.graph, Wording(situation.graph, situation.team)
    start = next(iter(situation.regions.values()))

    def nearest(kind: str, function: str) -> list[str]:
        """List the nodes nearest to the start, those with a name rather than a number first."""
        names = heapq.nsmallest(
            5 * NEAREST,
            set(graph.names(kind)) - {start},
            key=lambda name: (math.dist(graph[name]["coords"], graph[start]["coords"]), name),
        )
        subtasks = (Subtask(id="", function=function, node=name, by_air_too=True) for name in names)
        usable = [subtask.node for subtask in subtasks if feasibility.capable_robots(subtask)]
        return sorted(usable[:NEAREST], key=lambda name: name[-1].isdigit())

    regions, objects = nearest("region", "ugv_map_region"), nearest("object", "ugv_inspect")
    places, things = (list(map(words.place, names)) for names in (regions, objects))
    if len(places) > 2:
        yield f"Map {places[0]}, {places[1]} and {places[2]}."
    if things:
        yield f"Inspect {things[0]}, then come back."
        is_small = len(graph.names("region")) <= MAX_SEARCHED
        where = "" if is_small else f" at {words.place(graph.region_of(objects[-1]))}"
        yield f"Count the {plural(graph[objects[-1]]['label'])}{where}."
    if len(places) > 3 and len(situation.team) > 1:
        yield sentence(f"{words.robots(list(situation.team)[:2])}, meet at {places[3]}")
    if len(places) > 1:
        yield f"Patrol between {places[0]} and {places[1]} twice."
    if places:
        yield f"Go to {places[0]}."
