"""Searches for objects. One counts once a robot has seen it, and never from the map alone."""

import math
import re
from collections.abc import Callable
from typing import Literal

from spine_lab.adapters.graph import MIN_CONFIDENCE, SemanticGraph
from spine_lab.adapters.vocabulary import QUALITIES, SYNONYMS, detectable, has_quality, stated_words
from spine_lab.team.generation.plan_builder import PlanBuilder, Progress
from spine_lab.team.generation.survey import Survey
from spine_lab.team.generation.wording import DESCRIBE, MAX_LISTED, kind, listed
from spine_lab.team.goals import Goal, Objects, Place

_ASKS_FOR_ANY = ("describe", "description", "details", "condition", "state", "status")

Verdict = Literal["match", "other", "pending", "unknown"]


def question_of(goal: Goal) -> str:
    """Return what a goal's inspections ask the camera."""
    return goal.question or (f"Is it {goal.quality}?" if goal.quality else DESCRIBE)


def judge(builder: PlanBuilder, name: str, quality: str) -> bool | None:
    """Return whether an inspected object has a quality, or None if the inspection does not say."""
    node, (question, report) = builder.graph[name], builder.inspections[name]
    reply = re.match(r"(yes|no)\s*(?:[,.;:!]|$)", report.lower())
    if reply and question == f"Is it {quality}?":
        return reply[1] == "yes"
    verdict = has_quality(f"{node['label']}; {report}; {node.get('note') or ''}", quality)
    if verdict is None and quality not in QUALITIES:
        # If another's `material` is `wooden`, one whose `material` is anything else is not.
        reports = "\n".join(result.text for result in builder.situation.results.values())
        attributes = re.findall(rf"(\w+: ){re.escape(quality)}\b", reports)
        return False if any(attribute in report for attribute in attributes) else None
    return verdict


def is_unanswered(question: str, report: str) -> bool:
    """Return whether a report only lists attributes, and none bears on some part of a question."""
    if not re.fullmatch(r"nothing of note|\w+: [^,]+(?:, \w+: [^,]+)*", report):
        return False
    told = {*stated_words(report), *_ASKS_FOR_ANY} - {"nothing", "of", "note"}
    for part in re.split(r"[?.,;]| and ", question.lower().replace("color", "colour")):
        words = {SYNONYMS.get(word, word) for word in re.findall(r"\w+", part)}
        is_judged = any(has_quality(report, word) is not None for word in words & QUALITIES)
        if words and words.isdisjoint(told) and not is_judged:
            return True
    return False


def is_reported(graph: SemanticGraph, name: str) -> bool:
    """Return whether a robot has reported an object, surely enough that it counts."""
    node = graph[name]
    if "note" in node:
        return node["note"] is not None
    return "seen" in node and node["confidence"] >= MIN_CONFIDENCE


class Search:
    """One goal's search for its objects. Making it adds the subtasks that are wanted now.

    Attributes:
        state: It has failed if it covered nothing, was cut short, or could not inspect an object.
        matches: The objects that it has found.
    """

    def __init__(
        self, builder: PlanBuilder, goal: Goal, objects: Objects, after: tuple[str, ...], path: str
    ) -> None:
        self._builder, self._goal, self._objects, self._after = builder, goal, objects, after
        graph = self._graph = builder.graph
        self._places = [graph.region_of(p) if isinstance(p, str) else p for p in objects.regions]
        name = f"search {{}} for {objects.label}"
        self._survey = Survey(builder, goal, after, name, self._places, objects.except_for)
        labels = {name: graph[name]["label"] for name in graph.names("object")}
        meant = {label for label in set(labels.values()) if detectable(objects.label, [label])}
        alike = [name for name, label in labels.items() if label in meant]
        builder.labels.update([objects.label], meant)
        self._candidates = [
            name
            for name in alike
            if self._place_of(name)
            if {name, graph.region_of(name)}.isdisjoint(objects.except_for)
        ]
        self._has_qualities = bool(objects.qualities or objects.not_qualities)
        self._is_the_aim = goal.do in ("find", "count")
        self._verdicts: dict[str, Verdict] = {}
        self._doubts: dict[str, str] = {}
        """By object, why it is unknown whether it is a match."""
        self._has_failed = self._has_stopped_early = False
        self.matches: list[str] = []
        if objects.which in ("nearest", "farthest"):
            is_over = not after and self._find_by_distance(path)
        else:
            is_over = self._find_any() if objects.which == "any" else self._find()
        self.state = Progress("pending", None)
        if is_over and not after:
            is_blind = not self._survey.covered and not self.matches
            holds = bool(self.matches) or (None if self._doubts else False)
            self.state = Progress(holds=holds)
            is_cut_short = self._has_failed or self._survey.is_cut_short
            if is_blind or (is_cut_short and not self._has_stopped_early):
                self.state = Progress("failed", None)

    @property
    def is_complete(self) -> bool:
        """Whether it has settled every object that might be a match."""
        return not self._doubts

    @property
    def has_gaps(self) -> bool:
        """Whether it has not covered every region that it was to."""
        return self._survey.has_gaps

    def say_coverage(self) -> None:
        """Say what was searched, and what was not."""
        builder, which, words = self._builder, self._objects.which, self._builder.words
        if not self._has_stopped_early:
            self._survey.say_coverage(f"the search for {kind(self._objects, many=True)} covered")
        elif which in ("nearest", "farthest"):
            among = "that the robots saw" if self._is_the_aim else "on the map"
            builder.say(f"that is the {which} {kind(self._objects)} {among}, in a straight line")
            self._survey.say_gaps()
        else:
            others = kind(self._objects, many=True)
            builder.say(f"the search ended early, so there may be other {others}")
        if self._has_stopped_early and which == "any":
            return
        for reason in list(dict.fromkeys(self._doubts.values()))[:MAX_LISTED]:
            names = [name for name in self._doubts if self._doubts[name] == reason]
            builder.say(reason.replace("{}", listed(map(words.located, names)), 1))

    def _place_of(self, name: str) -> Place | None:
        """Return the place of the search from which an object can be seen, if there is one."""
        builder, region = self._builder, self._graph.region_of(name)
        if not self._places or region in self._places:
            return region
        near = (p for p in self._places if not isinstance(p, str) and builder.is_in_sight(name, p))
        return min(near, key=lambda p: math.dist(p, self._graph.position(name)), default=None)

    def _find(self) -> bool:
        """Look for all the objects, or until there is `the` one and each like it is checked."""
        survey = self._survey
        if self._objects.which == "all":
            survey.expect_all()
        self.matches = [name for name in self._candidates if self._verify(name) == "match"]
        is_verifying = "pending" in self._verdicts.values()
        if self.matches and self._objects.which == "the":
            self._has_stopped_early = survey.covered != survey.regions
            return not is_verifying
        if self._objects.which == "all" or self._is_the_aim or survey.covered or not is_verifying:
            survey.cover(survey.regions)
        return not (is_verifying or survey.is_pending)

    def _find_any(self) -> bool:
        """Look until one is found. Every goal about `any` of these objects then means that one."""
        builder, key = self._builder, f"any {self._objects!r}"
        chosen, before = builder.situation.settled.get(key), dict(builder.subtasks)
        if chosen in self._candidates and self._verify(chosen) in ("match", "pending"):
            self._candidates = [chosen]
        is_over = self._find()
        if not self.matches:
            return is_over
        self.matches, builder.subtasks, self._has_stopped_early = self.matches[:1], before, True
        builder.situation.settled[key] = self.matches[0]
        return True

    def _find_by_distance(self, path: str) -> bool:
        """Check the candidates in order of distance, and the regions that could hide a better."""
        rank, best = self._ranking(path), None
        for name in sorted(self._candidates, key=rank):
            if self._verify(name) in ("match", "pending"):
                best = name
                break
        if best is None:
            self._survey.cover(self._survey.regions)
            return not self._survey.is_pending
        if self._is_the_aim or self._builder.words.is_new(best):
            self._survey.cover(r for r in self._survey.regions if rank(r) < rank(best))
        if self._survey.is_pending or self._verdicts[best] == "pending":
            return False
        self.matches, self._has_stopped_early = [best], True
        return True

    def _ranking(self, path: str) -> Callable[[Place], float]:
        builder, objects = self._builder, self._objects
        if objects.distance_from:
            origins = [self._graph.position(objects.distance_from)]
        else:
            robots = builder.allowed(self._goal)
            origins = builder.settle(f"{path} from", lambda: [*map(builder.position, robots)])
        sign = 1 if objects.which == "nearest" else -1
        return lambda name: sign * min(math.dist(self._graph.position(name), at) for at in origins)

    def _verify(self, name: str) -> Verdict:
        self._verdicts[name] = self._verdict(name)
        return self._verdicts[name]

    def _verdict(self, name: str) -> Verdict:
        """Inspect an object for its details or, if no survey has confirmed it, for its presence."""
        builder, goal, objects, node = self._builder, self._goal, self._objects, self._graph[name]
        needs_details = goal.do == "inspect" or self._has_qualities or bool(goal.question)
        if not needs_details and is_reported(builder.graph, name):
            return "match"
        question = question_of(goal)
        if self._has_qualities and question != DESCRIBE:
            question = f"{DESCRIBE} {question}"
        # A description is not likely to mention these unasked.
        unusual = sorted({*objects.qualities, *objects.not_qualities} - QUALITIES)
        question += "".join(f" Say whether it is {quality}." for quality in unusual)
        subtask = builder.subtask(
            goal,
            builder.shared(goal, f"inspect {name} {question}".removesuffix(f" {DESCRIBE}")),
            "ugv_inspect",
            name,
            query=question,
            after=self._after,
        )
        if builder.is_kept_out(name, goal):
            return self._doubt(name, "did not check {}, where robots must keep out")
        is_worth_a_visit = needs_details or "seen" in node
        if not (
            is_worth_a_visit
            or (objects.which != "all" and builder.feasibility.is_possible(subtask))
        ):
            region = self._place_of(name) or self._graph.region_of(name)
            self._survey.cover([region])
            if self._survey.states.get(region, Progress()).status == "pending":
                return "pending"
        state = builder.require(subtask)
        if state.status == "pending":
            return "pending"
        if state.status == "failed":
            self._has_failed |= needs_details
            what = "inspect {}" if needs_details else "confirm {}, so it is not counted"
            return self._doubt(name, f"could not {what}: {state.reason}")
        if node.get("note", "") is None:
            return "other"
        wanted = dict.fromkeys(objects.qualities, True) | dict.fromkeys(
            objects.not_qualities, False
        )
        shown = {quality: judge(builder, name, quality) for quality in wanted}
        if any(shown[quality] is (not is_wanted) for quality, is_wanted in wanted.items()):
            return "other"
        if untold := [quality for quality in wanted if shown[quality] is None]:
            return self._doubt(name, f"could not tell whether {{}} is {listed(untold)}")
        return "match"

    def _doubt(self, name: str, sentence: str) -> Verdict:
        self._doubts[name] = sentence
        return "unknown"
