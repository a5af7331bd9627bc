"""Builds an allocation problem from subtasks, over the paths that each robot may really take."""

import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from scipy.spatial.distance import cdist

from spine_lab.adapters.graph import Point
from spine_lab.adapters.road_network import RoadNetwork
from spine_lab.adapters.robot import Capabilities, Subtask
from spine_lab.team import allocation
from spine_lab.team.allocation.problem import Matrix
from spine_lab.team.generation.plan import Situation
from spine_lab.team.generation.validation import zone_of
from spine_lab.team.member import TeamMember

OFF_ROAD_FACTOR = 2.0
"""Where no known road leads, a path is estimated at this multiple of the straight line."""

BATTERY_SHARE = 0.9
"""The share of a battery that is planned with, since detours are not known beforehand."""

SLACK_S = 20.0
"""How far an estimate may be out. Work that is under way is not given up for less."""

_LOADS = {"pick_up": 1, "put_down": -1}


def work_s(subtask: Subtask, situation: Situation) -> float:
    """Return how long a subtask takes once its robot is there, without any charging."""
    return situation.skills[subtask.function].duration_s + subtask.stay_s


def path_lengths(places: Sequence[Point], robot: Capabilities, situation: Situation) -> Matrix:
    """Return a robot's path lengths between places: infinite where keep-outs leave no way."""
    graph, zone = situation.graph, zone_of(robot, situation)
    direct: Matrix = zone.lengths(places) if zone else cdist(places, places)
    if robot.flies:
        return direct
    regions = []
    for place in places:
        nearest = graph.nearest_region(place)
        entries = zone.entries(graph, robot, nearest) or [nearest]
        regions.append(min(entries, key=lambda name: math.dist(graph[name]["coords"], place)))
    to_region = np.hypot(*np.subtract(places, [graph[region]["coords"] for region in regions]).T)
    network = RoadNetwork.of(zone.roads(graph, robot))
    likely_longest = OFF_ROAD_FACTOR * float(np.hypot(*np.ptp(places, axis=0)))
    by_road = network.distances(regions, likely_longest) + to_region + to_region[:, None]
    np.fill_diagonal(by_road, 0)
    return np.where(np.isfinite(by_road), by_road, OFF_ROAD_FACTOR * direct)


def busy_s(member: TeamMember, situation: Situation) -> float:
    """Estimate how long a robot needs to end the subtask that it is working on."""
    if not member.current:
        return 0.0
    subtask, robot = member.current.subtask, member.capabilities
    ends = [member.position, subtask.position(situation.graph)]
    way = min(path_lengths(ends, robot, situation)[0, 1], 1e6)
    travel_s = 0.0 if math.dist(*ends) < 8 else float(way) / robot.speed
    wait_s = max(travel_s, subtask.not_before_s - situation.time_s)
    if subtask.function == "recharge" and robot.full_battery_s:
        return wait_s + robot.charge_s * max(0, 1 - member.battery_s / robot.full_battery_s)
    done_s = 0 if wait_s or member.awaits_others else member.still_s
    return wait_s + max(0, work_s(subtask, situation) - done_s)


class ProblemBuilder:
    """States one allocation in the solver's terms. Its times count from now.

    A busy robot starts where and when its subtask ends.
    """

    def __init__(
        self,
        subtasks: Sequence[Subtask],
        members: Sequence[TeamMember],
        chargers: Mapping[str, Sequence[str]],
        meeting_times: Mapping[str, float],
        situation: Situation,
    ) -> None:
        """`chargers` lists, by region, the robots that can recharge there."""
        self._members, self._situation, self._meeting_times = members, situation, meeting_times
        graph = situation.graph
        self._rows = {subtask.id: row for row, subtask in enumerate(subtasks)}
        self._starts = [
            m.current.subtask.position(graph) if m.current else m.position for m in members
        ]
        self._free_at = [busy_s(member, situation) for member in members]
        self._chargers = {
            f"charger at {region} for {m.capabilities.name}": (region, m.capabilities)
            for region, names in chargers.items()
            for m in members
            if m.capabilities.name in names and m.capabilities.full_battery_s
        }
        places = [*(subtask.position(graph) for subtask in subtasks), *self._starts]
        self._charger_rows = {region: row for row, region in enumerate(chargers, len(places))}
        places += [graph[region]["coords"] for region in chargers]
        shared: dict[object, Matrix] = {}
        self._lengths = []
        for robot in (member.capabilities for member in members):
            kind = robot.flies, robot.crosses, robot.needs, robot.radius, zone_of(robot, situation)
            if kind not in shared:
                shared[kind] = path_lengths(places, robot, situation)
            self._lengths.append(shared[kind])

    def charger_region(self, name: str) -> str:
        """Return the region of one of the problem's chargers."""
        return self._chargers[name][0]

    def problem(
        self,
        subtasks: Sequence[Subtask],
        able: Mapping[str, Sequence[str]],
        keeps_reserve: bool,
        *,
        charges: bool = False,
        slack: Mapping[str, float] = {},
    ) -> allocation.Problem:
        """Return the problem of some of the subtasks.

        Args:
            subtasks: Those to allocate.
            able: By subtask, the robots that can do it. Each has that subtask's id as a skill.
            keeps_reserve: Whether each robot keeps enough battery to get back to a charger.
            charges: Whether robots may stop at chargers.
            slack: By subtask, the seconds by which it may seem to be late.
        """
        chargers = self._chargers if charges else {}
        ids, graph = {subtask.id for subtask in subtasks}, self._situation.graph
        delivered = {s.same_robot_as for s in subtasks if s.function == "put_down"}
        tasks = [self._task(s, ids, delivered, slack.get(s.id, 0)) for s in subtasks]
        robots = []
        for number, robot in enumerate(member.capabilities for member in self._members):
            own = [subtask for subtask in subtasks if robot.name in able[subtask.id]]
            battery, full_battery = self._batteries(number, own, keeps_reserve)
            load = sum(s.function == "put_down" and _is_loaded(s, ids) for s in own)
            skills = [name for name, (_, user) in chargers.items() if user is robot]
            robots.append(
                allocation.Robot(
                    name=robot.name,
                    start=self._starts[number],
                    speed=robot.speed,
                    skills=[subtask.id for subtask in own] + skills,
                    battery=battery,
                    full_battery=full_battery if charges else None,
                    free_at=self._free_at[number],
                    capacity=max(robot.capacity, load) if delivered else None,
                    load=load,
                )
            )
        rows = [self._rows[subtask.id] for subtask in subtasks]
        rows += range(len(self._rows), len(self._rows) + len(robots))
        rows += [self._charger_rows[region] for region, _ in chargers.values()]
        cut = {id(lengths): lengths for lengths in self._lengths}
        cut = {key: lengths[np.ix_(rows, rows)] for key, lengths in cut.items()}
        return allocation.Problem(
            robots,
            tasks,
            lengths={r.name: cut[id(m)] for r, m in zip(robots, self._lengths, strict=True)},
            chargers=[
                allocation.Charger(
                    name=name,
                    at=graph[region]["coords"],
                    rate=(robot.full_battery_s or 0) / robot.charge_s if robot.charge_s else None,
                    skills=[name],
                )
                for name, (region, robot) in chargers.items()
            ],
        )

    def is_timed(self, subtask: Subtask) -> bool:
        """Return whether a subtask must end by some time."""
        return self._due_s(subtask) is not None

    def left_over(
        self, subtasks: Sequence[Subtask], able: Mapping[str, Sequence[str]]
    ) -> list[str]:
        """List the timed subtasks that a greedy schedule, by urgency, has no room for."""
        situation, robots = self._situation, [member.capabilities for member in self._members]
        at = [len(self._rows) + number for number in range(len(robots))]
        free_s = [situation.time_s + seconds for seconds in self._free_at]
        waiting, ends = {subtask.id: subtask for subtask in subtasks}, dict[str, float]()

        def options() -> Iterator[tuple[float, int, float, str, int]]:
            for s in (s for s in waiting.values() if waiting.keys().isdisjoint(s.after)):
                opens_s = max([s.not_before_s, *(ends.get(name, 0) for name in s.after)])
                due_s, duration_s = self._due_s(s) or math.inf, work_s(s, situation)
                for n, robot in enumerate(robots):
                    travel_s = self._lengths[n][at[n], self._rows[s.id]] / robot.speed
                    end_s = max(free_s[n] + travel_s, opens_s) + duration_s
                    if robot.name in able[s.id] and end_s <= due_s:
                        yield due_s, -s.priority, end_s, s.id, n

        while best := min(options(), default=None):
            _, _, end_s, name, number = best
            at[number], free_s[number], ends[name] = self._rows[name], end_s, end_s
            del waiting[name]
        return [name for name, subtask in waiting.items() if self.is_timed(subtask)]

    def why_not(self, subtask: Subtask, name: str) -> str:
        """Say why no schedule was found in which a robot does a subtask."""
        number = [member.capabilities.name for member in self._members].index(name)
        member, situation = self._members[number], self._situation
        way = self._lengths[number][len(self._rows) + number, self._rows[subtask.id]]
        travel_s, duration_s = way / member.capabilities.speed, work_s(subtask, situation)
        start_s = max(situation.time_s + self._free_at[number] + travel_s, subtask.not_before_s)
        due_s = self._due_s(subtask)
        if travel_s == math.inf:
            return "keep-outs leave it no way there"
        if due_s is not None and start_s + duration_s > due_s:
            return f"it would take until {start_s + duration_s:.0f} s, and is due by {due_s:.0f} s"
        if due_s is None and travel_s + duration_s > member.battery_s:
            return "its battery would not last"
        if travel_s + duration_s > (self._batteries(number, [subtask], True)[0] or math.inf):
            return "its battery would not last there and back to a charger"
        if due_s is not None:
            return f"there is no time for it by {due_s:.0f} s, beside the other work"
        if subtask.together_with:
            return "there are too few robots to be at those places at one time"
        if subtask.same_robot_as:
            return "no one robot can do both this and what comes before it"
        return "its battery would not last"

    def _due_s(self, subtask: Subtask) -> float | None:
        due_s = subtask.due_s(self._situation.constraints)
        if (meet_at_s := self._meeting_times.get(subtask.id)) is None:
            return due_s
        return min(due_s or math.inf, meet_at_s + work_s(subtask, self._situation))

    def _task(
        self, subtask: Subtask, ids: set[str], delivered: set[str], slack_s: float
    ) -> allocation.Task:
        now, due_s = self._situation.time_s, self._due_s(subtask)
        is_paired = subtask.id in delivered or bool(subtask.same_robot_as)
        return allocation.Task(
            name=subtask.id,
            at=subtask.position(self._situation.graph),
            duration=work_s(subtask, self._situation),
            skills=[subtask.id],
            after=[name for name in subtask.after if name in ids],
            not_before=max(0, subtask.not_before_s - now),
            by=None if due_s is None else due_s - now + slack_s,
            priority=subtask.priority,
            same_robot_as=subtask.same_robot_as if subtask.same_robot_as in ids else None,
            together_with=[name for name in subtask.together_with if name in ids],
            load=_LOADS.get(subtask.function, 0) if is_paired else 0,
        )

    def _batteries(
        self, number: int, own: Sequence[Subtask], keeps_reserve: bool
    ) -> tuple[float | None, float | None]:
        """Return the seconds that a robot may use now, and after each recharge."""
        member, robot = self._members[number], self._members[number].capabilities
        if member.battery_s == math.inf:
            return None, None
        full = max(robot.full_battery_s or 0, member.battery_s)
        is_charging = member.current and member.current.subtask.function == "recharge"
        left = full if is_charging else max(0, member.battery_s - self._free_at[number])
        columns = [self._charger_rows[at] for at, user in self._chargers.values() if user is robot]
        if not columns:
            return left, full
        rows = [len(self._rows) + number, *(self._rows[subtask.id] for subtask in own)]
        back = self._lengths[number][np.ix_(rows, columns)].min(axis=1) / robot.speed
        reserve = back[np.isfinite(back)].max(initial=0) if keeps_reserve else 0
        # Half of what it has beyond its way back is safe too, however far the other subtasks are.
        left_s, full_s = BATTERY_SHARE * left, BATTERY_SHARE * full
        usable = max(left_s - reserve, (left_s - back[0]) / 2, min(left, back[0] + 1e-3))
        return usable, max(usable, full_s - reserve, full_s / 2)


def _is_loaded(put_down: Subtask, ids: set[str]) -> bool:
    return bool(put_down.same_robot_as) and put_down.same_robot_as not in ids
