"""Looks round regions, and accounts for those that were not covered."""

import math
from collections import defaultdict
from collections.abc import Iterable

from scipy.spatial.distance import cdist

from spine_lab.adapters.graph import format_point
from spine_lab.adapters.robot import Subtask
from spine_lab.team.generation.plan_builder import PlanBuilder, Progress
from spine_lab.team.generation.validation import function_for, grounding_error
from spine_lab.team.goals import Goal, Place

MAX_REASONS = 4

MAX_PLANNED = 200
"""The most regions of one survey that are in the plan at a time."""


class Survey:
    """The regions and points that one goal is to cover. With no `regions`, all that are on the map.

    Attributes:
        regions: Those that robots may enter.
        states: By region, how far its mapping has got, once `cover` has asked for it.
    """

    def __init__(
        self,
        builder: PlanBuilder,
        goal: Goal,
        after: tuple[str, ...],
        name: str,
        regions: Iterable[Place] = (),
        except_for: Iterable[str] = (),
    ) -> None:
        """Prepare a survey. `name` is its subtasks' id, with `{}` for the region."""
        self._builder, self._goal, self._after = builder, goal, after
        graph, named = builder.graph, list(dict.fromkeys(regions))
        self._is_everywhere = not named
        self._all = named or [
            name
            for name, node in graph.graph.nodes(data=True)
            if node["kind"] == "region" and node["confidence"] == 1
        ]
        left_out = set(except_for)
        self._excepted = [region for region in self._all if region in left_out]
        wanted = [region for region in self._all if region not in left_out]
        self._kept_out = dict.fromkeys(builder.kept_out(wanted, goal))
        self.regions = [region for region in wanted if region not in self._kept_out]
        self._is_piecemeal = len(self.regions) > MAX_PLANNED
        self.states: dict[Place, Progress] = {}
        self._cut_short = self._under_way = 0
        self._is_filling = False
        self._planned = {subtask.id for subtask in builder.situation.plan.subtasks}
        self._id_parts = builder.shared(goal, name).split("{}", 1)

    @property
    def is_cut_short(self) -> bool:
        """Whether a region was missed for lack of time or robots, not of a way there."""
        return bool(self._cut_short)

    @property
    def covered(self) -> list[Place]:
        """The regions that a robot has reported mapping."""
        results = self._builder.situation.results
        return [r for r in self._all if (done := results.get(self._id(r))) and done.success]

    @property
    def has_gaps(self) -> bool:
        """Whether a region that was not excepted has not been mapped."""
        return not set(self._all) <= {*self.covered, *self._excepted}

    @property
    def is_pending(self) -> bool:
        """Whether robots are still to map a region that `cover` has asked for."""
        return any(state.status == "pending" for state in self.states.values())

    def cover(self, regions: Iterable[Place]) -> None:
        """Have some of the regions mapped. On a large site, those near the robots come first."""
        builder, results = self._builder, self._builder.situation.results
        new = [r for r in regions if r not in self.states and r not in self._kept_out]
        if not new:
            return
        if not self._is_piecemeal:
            for region in dict.fromkeys(new):
                self._require(region)
            return
        for region in new:
            if (name := self._id(region)) in results or name in self._planned:
                self._require(region)
        # Nothing is gained by planning more once so many have failed for lack of time or robots.
        is_given_up = self._cut_short >= MAX_PLANNED
        rest = (
            Progress("failed", None, reason="the team could do no more")
            if is_given_up
            else Progress("pending", None)
        )
        new = [region for region in new if region not in self.states]
        # New subtasks mean a new allocation, so many are added at a time.
        self._is_filling |= self._under_way <= MAX_PLANNED // 2
        if not is_given_up and self._is_filling and self._under_way < MAX_PLANNED and new:
            robots = [builder.position(name) for name in builder.allowed(self._goal)]
            for number in cdist([*map(builder.graph.position, new)], robots).min(axis=1).argsort():
                self._require(new[number])
                if self._under_way >= MAX_PLANNED:
                    break
        self.states |= {region: rest for region in new if region not in self.states}

    def expect_all(self) -> None:
        """Say that every region will be asked for, so that a large site's nearest come first."""
        if self._is_piecemeal:
            self.cover(self.regions)

    def _require(self, region: Place) -> None:
        builder, feasibility = self._builder, self._builder.feasibility
        name = self._id(region)
        if (result := builder.situation.results.get(name)) and result.success:
            self.states[region] = Progress(robot=result.robot)
            return
        function = "ugv_map_region" if isinstance(region, str) else "ugv_explore_to_coord"
        subtask = builder.subtask(
            self._goal, name, function, region, after=self._after, by_air_too=True
        )
        state = self.states[region] = builder.require(subtask)
        if state.status == "failed":
            self._cut_short += not self._is_out_of_reach(subtask)
        elif state.status == "pending" and self._is_piecemeal:
            # One that no robot can do fails at once, and takes up no room.
            is_possible = feasibility.is_possible(subtask) or feasibility.robots_without_route(
                subtask
            )
            self._under_way += bool(is_possible)

    def has_seen(self, region: str, other: str) -> bool:
        """Return whether a robot has mapped a region, and seen along its road to another."""
        if region not in self.states or self.states[region].status != "done":
            return False
        result = self._builder.situation.results.get(self._id(region))
        return not result or other not in result.unseen_roads

    def say_coverage(self, subject: str) -> None:
        """Say what was covered and what was not. `subject` is such as `the search covered`."""
        builder, covered = self._builder, self.covered
        if self._is_everywhere:
            share = "all" if covered == self._all else f"{len(covered) or 'none'} of the"
            builder.say(f"{subject} only regions on the map: {share} {len(self._all)}")
        elif covered:
            builder.say(f"{subject} only {builder.words.places(covered)}")
        self.say_gaps()

    def say_gaps(self) -> None:
        """Name the regions that were left out, each with the reason."""
        builder, places = self._builder, self._builder.words.places
        if self._excepted:
            builder.say(f"left out {places(self._excepted)}, as asked")
        if self._kept_out:
            builder.say(f"left out {places(self._kept_out)}, which robots must keep out of")
        failed = defaultdict(list)
        for region, state in self.states.items():
            if state.status == "failed":
                failed[state.reason].append(region)
        for reason, regions in list(failed.items())[:MAX_REASONS]:
            builder.say(f"could not cover {places(regions)}: {reason}")
        if rest := [r for regions in list(failed.values())[MAX_REASONS:] for r in regions]:
            builder.say(f"could not cover {places(rest)} either")

    def _is_out_of_reach(self, subtask: Subtask) -> bool:
        """Return whether robots are left that can map, and there is time, but none has a way."""
        builder, situation = self._builder, self._builder.situation
        robots = (situation.team[name] for name in builder.allowed(self._goal))
        can_map = any(function_for(subtask, robot) in robot.functions for robot in robots)
        is_late = situation.time_s > (subtask.due_s(situation.constraints) or math.inf)
        is_fenced_off = bool(grounding_error(subtask, situation))
        has_a_way = builder.feasibility.is_possible(subtask) and not is_fenced_off
        return can_map and not is_late and not has_a_way

    def _id(self, place: Place) -> str:
        return (place if isinstance(place, str) else format_point(place)).join(self._id_parts)
