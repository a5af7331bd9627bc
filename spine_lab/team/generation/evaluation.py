"""Evaluates goals against the results so far, to get the subtasks that are wanted or the answer."""

import functools
import math
import operator
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

from spine_lab.adapters.constraints import Constraints
from spine_lab.adapters.terrain import barred_from, home_of
from spine_lab.team.generation.admission import admit, obstacles
from spine_lab.team.generation.description import describe_goal
from spine_lab.team.generation.errands import Errands, only
from spine_lab.team.generation.findings import Findings
from spine_lab.team.generation.goal_checks import certain_goals
from spine_lab.team.generation.plan import Plan, Situation
from spine_lab.team.generation.plan_builder import Due, PlanBuilder, Progress, merge_parallel
from spine_lab.team.generation.roads import RoadCheck
from spine_lab.team.generation.search import Search
from spine_lab.team.generation.wording import kind
from spine_lab.team.goals import AtOnce, Goal, Goals, If, InOrder, Objects, Place, Step

MOVED = 2.0
"""Metres. A robot this far from where it began has done something, so it has to return."""


def evaluate(requests: Mapping[int, Goals], situation: Situation) -> Plan:
    """Return the plan for some requests, which run in parallel. A key prefixes subtask ids.

    A request that the team plainly cannot do is refused whole, before anything moves for it.
    """
    admitted = {}
    for number, goals in requests.items():
        key = f"request {number} {hash(goals)}"
        if key not in situation.settled:
            situation.settled[key] = admit(goals, situation)
        admitted[number] = situation.settled[key]
    own = (request.goals.constraints for request in admitted.values())
    constraints = functools.reduce(operator.or_, own, Constraints())
    evaluator, states = _Evaluator(situation, constraints), []
    for number, request in admitted.items():
        if request.refusal:
            evaluator.builder.say(request.refusal, first=True)
            states.append(Progress("failed", None))
        else:
            states.append(evaluator.steps(request.goals.goals, Progress(), str(number), None))
    understood = " ".join(request.understood for request in admitted.values())
    update = {"constraints": constraints, "understood": understood}
    return evaluator.builder.plan(merge_parallel(states)).model_copy(update=update)


class _Evaluator:
    """One pass over a mission. A `path` is a step's position, and prefixes its subtask ids."""

    def __init__(self, situation: Situation, constraints: Constraints) -> None:
        self._situation = replace(situation, constraints=situation.constraints | constraints)
        builder = self.builder = PlanBuilder(self._situation)
        self._graph, self._team, self._words = situation.graph, situation.team, builder.words
        self._findings = Findings(builder)
        self._errands = Errands(builder, self._findings)
        self._home = builder.home
        self._asked: set[str] = set()
        """The robots that may do the goals so far. If none has moved, a return is for these."""
        self._starts = builder.settle(
            "starts", lambda: {r: builder.position(r) for r in self._team}
        )

    def steps(
        self, steps: Sequence[Step], before: Progress, path: str, due: Due | None
    ) -> Progress:
        """Evaluate some steps that may run at once. `due` is when a later step must end."""
        match steps:
            case [InOrder(in_order=stages)]:
                return self._in_order(stages, before, path, due)
        return self._in_order([AtOnce(at_once=tuple(steps))], before, path, due)

    def _in_order(
        self, stages: Sequence[Step], state: Progress, path: str, due: Due | None
    ) -> Progress:
        """Evaluate stages for as long as what each waits for is known. A failure leaves returns."""
        is_pending, has_failed, dues = False, False, [due]
        for stage in reversed(stages[1:]):
            dues.append(self._earliest(dues[-1], certain_goals([stage])))
        for number, stage in enumerate(stages, start=1):
            steps = stage.at_once if isinstance(stage, AtOnce) else [stage]
            has_failed |= state.status == "failed"
            if has_failed and not (all(map(_is_return, steps)) and self._movers(self._team)):
                self.builder.say("what was to follow was not begun")
                continue
            if state.status == "failed":
                state = Progress()
            if state.waits_for is None:
                break
            is_pending |= state.status == "pending"
            state = self._at_once(steps, state, f"{path}.{number}", dues[-number])
        if is_pending or state.status == "pending":
            return Progress("pending", None if has_failed else state.waits_for)
        return Progress("failed", None) if has_failed else state

    def _at_once(
        self, steps: Sequence[Step], before: Progress, path: str, due: Due | None
    ) -> Progress:
        """Evaluate steps side by side. A return waits for the other steps that come before it."""
        states: list[Progress] = []
        others: list[Progress] = []
        returns = {n: step for n, step in enumerate(steps, start=1) if _is_return(step)}
        for number, step in enumerate(steps, start=1):
            if number not in returns:
                later = certain_goals(step for n, step in returns.items() if n > number)
                states.append(
                    self._step(step, before, f"{path}.{number}", self._earliest(due, later))
                )
                others.append(states[-1])
            elif any(state.status == "pending" for state in others):
                states.append(Progress("pending", None))
            else:
                start = Progress() if others else before
                states.append(self._step(step, start, f"{path}.{number}", due))
        return merge_parallel(states) if states else before

    def _earliest(self, due: Due | None, later: Iterable[Goal]) -> Due | None:
        """Return the tightest limit that some later goals put on what comes before them."""
        dues = [due] if due else []
        for goal in later:
            if goal.do != "return":
                dues += [Due(goal.by_s)] if goal.by_s else []
            elif ends := [*filter(None, (goal.by_s, self._situation.constraints.deadline_s))]:
                dues.append(Due(min(ends), goal.at[0] if goal.at else self._home))
        return min(dues, key=lambda due: (due.by_s, not due.at), default=None)

    def _step(self, step: Step, before: Progress, path: str, due: Due | None) -> Progress:
        if isinstance(step, Goal):
            return self._goal(step, before, path, due)
        if not isinstance(step, If):
            return self.steps(
                step.at_once if isinstance(step, AtOnce) else [step], before, path, due
            )
        test = self._goal(step.test, before, path, due)
        if test.status != "done":
            return replace(test, waits_for=None)
        if test.holds is None:
            self.builder.say("so what depended on that was not begun")
            return Progress("failed", None)
        branch, letter = (step.then, "a") if test.holds else (step.otherwise, "b")
        return self.steps(branch, Progress(), path + letter, due)

    def _goal(self, goal: Goal, before: Progress, path: str, due: Due | None) -> Progress:
        builder, after = self.builder, before.waits_for or ()
        builder.due = due
        if not (allowed := builder.allowed(goal)):
            builder.say(next(obstacles(goal, builder)))
            return Progress("failed", None)
        depends_on_positions = goal.who in ("nearest", "farthest") or goal.do == "recharge"
        if after and (depends_on_positions or (goal.do == "wait" and not goal.at)):
            return Progress("pending", None)
        is_journey = goal.do in ("go", "return", "wait") and not goal.at[1:] and goal.who == "any"
        if is_journey and before.robot in allowed:
            goal = only(goal, before.robot)
        elif goal.do == "return" and goal.who == "any" and allowed[1:]:
            if after:
                return Progress("pending", None)
            asked = [robot for robot in allowed if robot in self._asked]
            asked = allowed if goal.robots or not asked else asked
            robots = self._movers(allowed) or tuple(builder.working(asked) or asked)
            movers = builder.settle(f"{path} movers", lambda: robots)
            goal = goal.model_copy(update={"robots": movers, "who": "each"})
        self._asked.update(builder.allowed(goal))
        if goal.objects:
            return self._with_objects(goal, goal.objects, after, path)
        return self._at_places(goal, after, path, before.robot)

    def _at_places(
        self, goal: Goal, after: tuple[str, ...], path: str, robot: str = ""
    ) -> Progress:
        errands = self._errands
        match goal.do:
            case "check_roads":
                goal = errands.choose(goal, goal.at[0] if goal.at else self._home, path)
                return RoadCheck(self.builder, goal, after).run()
            case "map" if not goal.at:
                goal = errands.choose(goal, self._home, path)
                return self._findings.map_everywhere(goal, after, path)
            case "inspect":
                return self._inspect(goal, after, path)
            case "meet":
                return errands.meet(goal, after, path)
            case "deliver":
                return errands.deliver(goal, after, path)
            case "patrol" if len(set(goal.at)) > 1:
                return self._for_each(goal, path, lambda own, at: errands.patrol(own, after, at))
            case "patrol":
                goal = goal.model_copy(update={"do": "map", "at": goal.at[:1]})
            case "return" if goal.at in ((), (self._home,)):
                return self._return_home(goal, after, path)
            case "recharge" if goal.who == "any":
                return self._at_places(goal.model_copy(update={"who": "each"}), after, path)
            case _ if not goal.at:
                state = self._for_each(goal, path, lambda own, at: self._in_place(own, after, at))
                return replace(state, robot=robot)
        return errands.visit(goal, after, path)

    def _return_home(self, goal: Goal, after: tuple[str, ...], path: str) -> Progress:
        """Send each robot to its own start, which for a boat is not the team's."""
        builder, robots = self.builder, defaultdict(list)
        for name in builder.allowed(goal):
            home = builder.settle(
                f"home of {name}", functools.partial(home_of, self._team[name], self._graph)
            )
            robots[home].append(name)
        shares = [
            (goal if len(robots) == 1 else only(goal, *names)).model_copy(update={"at": (home,)})
            for home, names in robots.items()
        ]
        states = [self._errands.visit(share, after, path) for share in shares]
        return merge_parallel(states) if states[1:] else states[0]

    def _for_each(self, goal: Goal, path: str, run: Callable[[Goal, str], Progress]) -> Progress:
        if goal.who != "each":
            return run(goal, path)
        robots = self.builder.allowed(goal)
        return merge_parallel([run(only(goal, robot), f"{path} {robot}") for robot in robots])

    def _in_place(self, goal: Goal, after: tuple[str, ...], path: str) -> Progress:
        """Have the robot that last did something act where it is, or at the nearest charger."""
        builder, situation = self.builder, self._situation

        def choose() -> tuple[str, Place]:
            allowed = builder.allowed(goal)
            ended = {result.robot: result.ended for result in situation.results.values()}
            robot = max(builder.working(allowed) or allowed, key=lambda name: ended.get(name, 0))
            if goal.do != "recharge":
                return robot, situation.regions[robot]
            here = builder.position(robot)
            chargers = self._graph.charger_regions()
            usable = [c for c in chargers if not barred_from(self._team[robot], self._graph, c)]
            chargers = usable or chargers
            return robot, min(
                chargers, key=lambda name: math.dist(self._graph.position(name), here)
            )

        if after:
            return Progress("pending", None)
        robot, place = builder.settle(f"{path} here", choose)
        return self._errands.visit(only(goal, robot).model_copy(update={"at": (place,)}), (), path)

    def _inspect(self, goal: Goal, after: tuple[str, ...], path: str) -> Progress:
        """Inspect the objects among a goal's places, and look round the others."""
        graph, errands = self._graph, self._errands
        names = [p for p in goal.at if isinstance(p, str) and graph[p]["kind"] == "object"]

        def inspect(own: Goal, at: str) -> Progress:
            return self._findings.inspect(errands.choose(own, names[0], at), names, after, at)

        states = [self._for_each(goal, path, inspect)] if names else []
        if others := tuple(place for place in goal.at if place not in names):
            states.append(errands.visit(goal.model_copy(update={"at": others}), after, path))
            if goal.quality:
                places = self._words.places(others)
                self.builder.say(f"could not tell whether {places} is {goal.quality}", first=True)
                states[-1].holds = None
        verdicts = [state.holds for state in states]
        holds = any(verdicts) or (None if None in verdicts else False)
        return replace(merge_parallel(states), holds=holds)

    def _with_objects(
        self, goal: Goal, objects: Objects, after: tuple[str, ...], path: str
    ) -> Progress:
        """Search for a goal's objects, and then do it at each."""
        builder = self.builder
        if goal.do in ("find", "count", "inspect"):
            where = self._first_place(objects)
            return self._findings.search(
                self._errands.choose(goal, where, path), objects, after, path
            )
        search = Search(builder, goal, objects, after, path)
        if search.state.status == "pending":
            return search.state
        builder.report_objects(search.matches)
        if not search.matches:
            builder.say(
                f"could not {describe_goal(goal, self._words)}: no {kind(objects)} was found"
            )
            search.say_coverage()
            return Progress("failed", None)
        found = goal.model_copy(update={"at": tuple(search.matches), "objects": None})
        state = self._at_places(found, (), path)
        search.say_coverage()
        return merge_parallel([state, search.state]) if search.state.status == "failed" else state

    def _first_place(self, objects: Objects) -> Place:
        graph = self._graph
        alike = (n for n in graph.names("object") if graph[n]["label"] == objects.label)
        return objects.regions[0] if objects.regions else next(alike, self._home)

    def _movers(self, robots: Iterable[str]) -> tuple[str, ...]:
        """List those of some robots that have done something, and still work."""
        builder, done = self.builder, {result.robot for result in self._situation.results.values()}
        return tuple(
            robot
            for robot in builder.working(robots)
            if robot in done or math.dist(builder.position(robot), self._starts[robot]) > MOVED
        )


def _is_return(step: Step) -> bool:
    return isinstance(step, Goal) and step.do == "return"
