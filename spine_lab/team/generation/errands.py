"""Evaluates the goals that take robots to places: go, relay, wait, patrol, deliver and the like."""

import itertools
import math
from collections import defaultdict
from dataclasses import replace
from typing import Any

from spine_lab.adapters.graph import format_point
from spine_lab.adapters.robot import Subtask
from spine_lab.team.generation.findings import Findings
from spine_lab.team.generation.plan_builder import PlanBuilder, Progress, merge_parallel
from spine_lab.team.generation.wording import duration, is_knock_on, listed, verb
from spine_lab.team.goals import Goal, Place

OFF_POST = 12.0
"""In metres. A relay that is further from its place has left it."""
_DONE = {
    "go": "reached {}",
    "return": "returned to {}",
    "map": "mapped {}",
    "inspect": "looked round {}",
    "relay": "took up position at {} as a radio relay",
    "wait": "waited at {}",
    "meet": "met at {}",
    "recharge": "recharged at {}",
}
_LOOKS = ("map", "inspect")


def only(goal: Goal, *robots: str) -> Goal:
    """Return a goal for just some robots."""
    return goal.model_copy(update={"robots": robots, "who": "any"})


class Errands:
    """Plans those goals. Each method takes the subtasks to wait for, and a prefix for its ids."""

    def __init__(self, builder: PlanBuilder, findings: Findings) -> None:
        self._builder, self._findings, self._words = builder, findings, builder.words
        self._situation = builder.situation

    def visit(self, goal: Goal, after: tuple[str, ...], path: str) -> Progress:
        """Have a robot, or each one, do a goal at each of its places."""
        builder, words = self._builder, self._words
        if goal.do in _LOOKS:
            self._findings.look_for_everything()
        states, places, reports = [], defaultdict(list), []
        for place, own in itertools.product(goal.at, self._shares(goal)):
            name = self._name(goal, path, place, own)
            subtask = self.subtask(self.choose(own, place, path), name, place, after=after)
            states.append(builder.demand(subtask, self._attempt(goal, own, place)))
            if states[-1].status == "done":
                places[states[-1].robot].append(place)
                reports.append((place, self._situation.results[subtask.id].text))
        robots = defaultdict(list)
        for robot, own_places in places.items():
            robots[tuple(own_places)].append(robot)
        for same, names in robots.items():
            done = _DONE.get(goal.do, f"did {verb(goal.do)} at {{}}")
            lasting = f" for {duration(goal.seconds)}" if goal.seconds else ""
            if lasting and goal.do != "wait":
                lasting = f" and stayed{lasting}"
            builder.say(f"{words.robots(names)} {done.replace('{}', words.places(same))}{lasting}")
        if goal.do == "relay":
            for robot, own_places in places.items():
                self._say_if_displaced(robot, own_places[-1])
        state = merge_parallel(states)
        if goal.do not in _DONE:
            for place, report in reports:
                if report:
                    builder.say(f"at {words.place(place)}: {report}")
        if goal.do in _LOOKS and places and state.status != "pending":
            state.holds = self._findings.say_seen([p for own in places.values() for p in own])
        return state if goal.do in ("go", "return", "wait") else replace(state, robot="")

    def _say_if_displaced(self, robot: str, post: Place) -> None:
        """A robot that loses contact at its post heads home until it can report."""
        at = self._situation.positions.get(robot)
        if at and (away := math.dist(at, self._builder.graph.position(post))) > OFF_POST:
            self._builder.say(f"it has not stayed there, and is now {away:.0f} m away")

    def meet(self, goal: Goal, after: tuple[str, ...], path: str) -> Progress:
        """Have the robots be at one place at one time."""
        builder, place = self._builder, goal.at[0]
        robots = builder.settle(f"{path} meet", lambda: builder.allowed(goal))
        names = {robot: f"{path} meet {_text(place)} by {robot}" for robot in robots}
        states = []
        for robot, name in names.items():
            others = tuple(other for other in names.values() if other != name)
            own = self.subtask(only(goal, robot), name, place, after=after, together_with=others)
            states.append(builder.require(own))
            if (reason := states[-1].reason) and not is_knock_on(reason):
                builder.say(f"could not meet at {self._words.place(place)}: {reason}")
        state = merge_parallel(states)
        if state.status == "done":
            builder.say(f"{self._words.robots(robots)} met at {self._words.place(place)}")
        return state

    def patrol(self, goal: Goal, after: tuple[str, ...], path: str) -> Progress:
        """Have one robot go round some places, for some laps or until a time has passed."""
        builder, words, results = self._builder, self._words, self._situation.results
        goal = self.choose(goal, goal.at[0], path)
        places = goal.at[:-1] if goal.at[0] == goal.at[-1] else goal.at
        round_ = [*places[1:], places[0]]
        state, previous, first = Progress(waits_for=after), "", ""
        for lap in itertools.count(1):
            for number, place in enumerate([places[0], *round_] if lap == 1 else round_):
                keeps_on = state.robot and builder.working([state.robot])
                own = only(goal, state.robot) if keeps_on else goal
                name = f"{path} patrol {lap}.{number} {_text(place)}"
                details: dict[str, Any] = {"after": state.waits_for, "stay_s": 0}
                details["same_robot_as"] = previous if state.status == "pending" else ""
                state = builder.demand(
                    self.subtask(own, name, place, **details),
                    f"reach {words.place(place)} on lap {lap} of the patrol",
                )
                if state.status == "failed":
                    return state
                previous, first = name, first or name
            if goal.seconds and state.status == "pending":
                return Progress("pending", None)
            if goal.seconds:
                if results[previous].ended - results[first].started >= goal.seconds:
                    break
            elif lap == goal.laps:
                break
        if state.status == "done":
            mine = (r.robot for name, r in results.items() if name.startswith(f"{path} patrol "))
            laps = "once" if lap == 1 else f"{lap} times"
            builder.say(
                f"{words.robots(dict.fromkeys(mine))} went round {words.places(places)} {laps}"
            )
        return state

    def deliver(self, goal: Goal, after: tuple[str, ...], path: str) -> Progress:
        """Have a payload fetched, and brought to each place by the robot that fetched it."""
        builder, words, states = self._builder, self._words, []
        source = builder.settle(f"{path} source", lambda: self.source_of(goal))
        goal, payload = self.choose(goal, source, path), words.place(goal.payload)
        details: dict[str, Any] = {"payload": goal.payload}
        for place in goal.at:
            name = f"{path} pick up {goal.payload} for {_text(place)}"
            pick_up = builder.subtask(goal, name, "pick_up", source, after=after, **details)
            state = builder.demand(pick_up, f"pick up {payload} at {words.place(source)}")
            if state.status != "failed":
                put_down = builder.subtask(
                    goal,
                    f"{path} put down {goal.payload} at {_text(place)}",
                    "put_down",
                    builder.destination(place),
                    after=state.waits_for,
                    same_robot_as=pick_up.id,
                    **details,
                )
                state = builder.demand(put_down, f"bring {payload} to {words.place(place)}")
            if state.status == "done":
                builder.say(f"{words.robot(state.robot)} brought {payload} to {words.place(place)}")
            states.append(state)
        return merge_parallel(states)

    def source_of(self, goal: Goal) -> Place:
        """Return where a goal's payload is to be picked up."""
        graph = self._builder.graph
        if goal.payload in graph and graph[goal.payload]["kind"] == "object" and not goal.source:
            return goal.payload
        return self._builder.destination(goal.source or self._builder.home)

    def choose(self, goal: Goal, place: Place, path: str) -> Goal:
        """Narrow a goal to the nearest or farthest robot that can do it. The faster wins a tie."""
        if goal.who not in ("nearest", "farthest"):
            return goal
        builder, sign = self._builder, 1 if goal.who == "nearest" else -1
        able, feasibility = builder.allowed(goal), builder.feasibility
        for probe in self.probes(goal, place):
            can = feasibility.capable_robots(probe) or feasibility.robots_without_route(probe)
            able = [robot for robot in able if robot in can]
        key, settled = f"{path} {goal.who} {_text(place)}", self._situation.settled

        def rank(robot: str) -> tuple[float, float]:
            distance = round(math.dist(builder.position(robot), builder.graph.position(place)))
            return sign * distance, -self._situation.team[robot].speed

        if able and not (key in settled and builder.working([settled[key]])):
            settled[key] = min(able, key=rank)
        return only(goal, settled[key]) if key in settled else goal

    def probes(self, goal: Goal, place: Place) -> list[Subtask]:
        """List the kinds of subtask that robots must be able to do, to do a goal at a place."""
        builder, objects, region = self._builder, goal.objects, self._builder.graph.region_of(place)
        is_object = isinstance(place, str) and builder.graph[place]["kind"] == "object"
        inspection = builder.subtask(goal, "", "ugv_inspect", place if is_object else region)
        if goal.do == "inspect" and (objects or is_object):
            return [inspection]
        if goal.do == "deliver":
            own = builder.subtask(goal, "", "pick_up", region, payload=goal.payload)
        elif goal.do in ("find", "count", "check_roads"):
            own = self.subtask(goal.model_copy(update={"do": "map"}), "", place)
        else:
            own = self.subtask(goal, "", place)
        has_qualities = objects and (objects.qualities or objects.not_qualities or goal.quality)
        return [own, inspection] if has_qualities else [own]

    def subtask(self, goal: Goal, name: str, place: Place, **details: Any) -> Subtask:
        """Return the subtask that does a goal at one place."""
        builder, team = self._builder, self._situation.team
        details = {"stay_s": goal.seconds, "holds": goal.do == "relay"} | details
        if goal.do == "recharge" or goal.do not in (*_DONE, "patrol"):
            details |= {"query": goal.question, "payload": goal.payload}
            skill = self._situation.skills.get(goal.do)
            if skill and skill.target in ("region", "point"):
                place = (
                    self._builder.graph.region_of(place)
                    if skill.target == "region"
                    else builder.graph.position(place)
                )
            return builder.subtask(goal, name, goal.do, place, **details)
        at = builder.destination(place)
        by_air = goal.do in _LOOKS or all(team[robot].flies for robot in builder.allowed(goal))
        function = "ugv_map_region" if by_air else "ugv_navigate"
        if not isinstance(at, str):
            function = "ugv_explore_to_coord"
        return builder.subtask(goal, name, function, at, by_air_too=by_air, **details)

    def _shares(self, goal: Goal) -> list[Goal]:
        robots = self._builder.allowed(goal)
        return [only(goal, robot) for robot in robots] if goal.who == "each" else [goal]

    def _name(self, goal: Goal, path: str, place: Place, own: Goal) -> str:
        do = {"return": "go", "relay": "hold"}.get(goal.do, goal.do)
        by = f" by {own.robots[0]}" if goal.who == "each" else ""
        return f"{path} {do} {_text(place)}{by}"

    def _attempt(self, goal: Goal, own: Goal, place: Place) -> str:
        where = self._words.place(place)
        if goal.who == "each" and goal.do in ("go", "return"):
            return f"get {listed(map(self._words.robot, own.robots))} to {where}"
        if goal.do in ("go", "return", "relay", "wait"):
            return f"reach {where}"
        return f"{verb(goal.do)} {'' if goal.do in _LOOKS else 'at '}{where}"


def _text(place: Place) -> str:
    return place if isinstance(place, str) else format_point(place)
