"""The autonomy server: works through its orders, in contact or not, and reports when it can."""

from collections.abc import Generator

from spine_lab.adapters.graph import Change, Seen, SemanticGraph
from spine_lab.adapters.robot import (
    Assignment,
    BrokenDown,
    Capabilities,
    Entry,
    Orders,
    Platform,
    Reached,
    Report,
    Result,
)
from spine_lab.engine.model import ModelError
from spine_lab.team.refinement.behaviours import Behaviours, Call, Outcome
from spine_lab.team.refinement.refiners import Refiner, built_in

MAX_CALLS = 20
"""Behaviours for one subtask."""

OUT_OF_TOUCH_S = 10.0
"""With nothing to do and no orders for this long, it heads for its start until it hears some."""

_WITHOUT_A_CAMERA = ("ugv_navigate", "explore_to_node")


class Autonomy:
    """One robot's. Call `tick` a few times a second."""

    def __init__(
        self,
        platform: Platform,
        robot: Capabilities,
        prior: SemanticGraph,
        refiner: Refiner = built_in,
    ) -> None:
        self._platform, self._robot, self.refiner = platform, robot, refiner
        self.graph = prior.copy()
        self._behaviours = Behaviours(platform, robot, self.graph, self._note)
        self._home = self._behaviours.region = prior.location or self._behaviours.region
        self._log: list[Entry] = []
        self._known: dict[Change, None] = {}
        """All that its graph has gained, in order, from itself or from others."""
        self._results: dict[int, Result] = {}
        self._orders = Orders(
            mission=-1, sent=-1, queue=(), labels=(), acknowledged=0, first=0, news=()
        )
        self._heard_at, self._news = platform.now(), 0
        self._current: Assignment | None = None
        self._started = 0.0
        self._work: Generator[None, None, object] | None = None

    def receive(self, orders: Orders) -> None:
        """Take orders, unless newer ones have come already."""
        if (orders.mission, orders.sent) <= (self._orders.mission, self._orders.sent):
            return
        if orders.mission != self._orders.mission:
            self._stop()
            self._log = [*self._known, Reached(region=self._behaviours.region)]
            self._results, self._news = {}, 0
        self._orders, self._heard_at = orders, self._platform.now()
        for change in orders.news[self._news - orders.first :]:
            self._learn(change)
        self._news = max(self._news, orders.first + len(orders.news))
        self._platform.set_labels(orders.labels)
        if self._work and not (
            self._current and self._current.number in [a.number for a in orders.queue]
        ):
            self._stop()

    def report(self) -> Report:
        """Return all that the coordinator has not acknowledged."""
        return Report(
            mission=self._orders.mission,
            sent=self._platform.now(),
            capabilities=self._robot,
            position=self._platform.position(),
            battery_s=self._platform.battery_s(),
            working_on=self._current.number if self._current else None,
            acknowledged=self._news,
            first=self._orders.acknowledged,
            log=tuple(self._log[self._orders.acknowledged :]),
        )

    def tick(self) -> None:
        """Take in what has been seen, and go on with the work."""
        for track in self._platform.tracks():
            name = f"discovered_{track.label.replace(' ', '_')}_{self._robot.name}_{track.number}"
            self._note(
                Seen(
                    kind="object",
                    name=name,
                    label=track.label,
                    coords=track.position,
                    confidence=track.confidence,
                )
            )
        if self._current and self._platform.now() > self._started + self._current.limit_s:
            self._finish(False, f"it ran out of its {self._current.limit_s:.0f} s")
        self._work = self._work or self._next_work()
        try:
            if self._work:
                next(self._work)
        except StopIteration:
            self._stop()
        except BrokenDown as failure:
            left = _WITHOUT_A_CAMERA if failure.part == "camera" else ()
            functions = tuple(f for f in self._robot.functions if f in left)
            self._robot = self._robot.model_copy(update={"functions": functions})
            self._finish(False, str(failure))
        except ModelError as failure:
            self._finish(False, str(failure))

    def _next_work(self) -> Generator[None, None, object] | None:
        failed = {result.subtask for result in self._results.values() if not result.success}
        for assignment in self._orders.queue:
            if assignment.number in self._results:
                continue
            queued = {other.subtask.id for other in self._orders.queue}
            if failed & queued & set(assignment.subtask.after):
                break  # What it waited for has failed, so the coordinator must think again.
            self._current, self._started = assignment, self._platform.now()
            return self._refine(assignment)
        is_adrift = self._platform.now() > self._heard_at + OUT_OF_TOUCH_S
        may_go = is_adrift and self._robot.functions and self._behaviours.region != self._home
        return self._go_home() if may_go else None

    def _go_home(self) -> Generator[None, None, None]:
        if not (yield from self._behaviours.goto(self._home)).success:
            yield from self._behaviours.extend_map(self.graph[self._home]["coords"])
        self._heard_at = self._platform.now()

    def _refine(self, assignment: Assignment) -> Generator[None, None, None]:
        past: list[tuple[Call, Outcome]] = []
        for _ in range(MAX_CALLS):
            call = self.refiner(assignment.subtask, self.graph, self._behaviours.region, past)
            if call.behaviour in ("answer", "clarify"):
                asks = call.behaviour == "clarify"
                self._finish(call.success and not asks, call.text, call.node, asks)
                return
            outcome = (
                Outcome(False)
                if call.behaviour == "replan"
                else (yield from self._behaviours.run(call))
            )
            past.append((call, outcome))
            yield  # What was seen meanwhile reaches the graph before the next choice.
        self._finish(False, f"it got no further in {MAX_CALLS} behaviours")

    def _finish(self, success: bool, text: str, node: str = "", asks: bool = False) -> None:
        if current := self._current:
            self._results[current.number] = Result(
                subtask=current.subtask.id,
                robot=self._robot.name,
                success=success,
                text=text,
                node=node,
                asks=asks,
                number=current.number,
                started=self._started,
                ended=self._platform.now(),
            )
            self._log.append(self._results[current.number])
        self._stop()

    def _stop(self) -> None:
        self._platform.cancel()
        self._current = self._work = None

    def _note(self, entry: Change | Reached) -> None:
        """Log even what its own graph had, so that the names that it uses reach the coordinator."""
        if not isinstance(entry, Reached):
            self._learn(entry)
        self._log.append(entry)

    def _learn(self, change: Change) -> None:
        self._known[change] = None
        self.graph.apply(change)
