"""Reads a mission's journal, to resume it after its coordinator was killed."""

from collections.abc import Callable, Iterable, Iterator, Mapping

from spine_lab.adapters.graph_file import as_json
from spine_lab.adapters.robot import Robot, Team
from spine_lab.engine.errors import InputError
from spine_lab.engine.journal import Journal
from spine_lab.team import events


def start_event(journal: Journal[events.Event], team: Team) -> events.Began:
    """Return a journal's first event, or raise InputError if this team cannot resume it."""
    past = journal.events()
    began = past[0] if past else None
    if not isinstance(began, events.Began):
        raise InputError(f"{journal.path}: there is no such journal")
    names = [robot.capabilities.name for robot in team.robots]
    if (began.graph, list(began.robots)) != (as_json(team.prior), names):
        raise InputError(f"{journal.path}: that mission had another team or another map")
    if not is_new_twin(team, began) and team.now() < began.clock + past[-1].time - 1:
        raise InputError(f"{journal.path}: the team's clock has gone back since that mission")
    return began


def is_new_twin(team: Team, began: events.Began) -> bool:
    """Return whether a team is simulated, and has yet to do what it did in that mission."""
    return not team.is_real and team.now() == began.clock


def catch_up(
    journal: Journal[events.Event], team: Team, send_and_wait: Callable[[], None]
) -> Iterator[events.Event]:
    """Yield each event once a new twin has reached its time, under the orders given until then.

    Raises:
        InputError: The twin does not do what the journal says, so it is not the same one.
    """
    began, robots = team.now(), {robot.capabilities.name: robot for robot in team.robots}
    for event in journal.events():
        while round(team.now() - began, 3) < event.time:
            send_and_wait()
        if not _is_reported(event, robots):
            raise InputError(
                f"{journal.path}: that mission had another world, seed or physics "
                f"(the twin departs from it after {event.time:.0f} s)"
            )
        yield event


def _is_reported(event: events.Event, robots: Mapping[str, Robot]) -> bool:
    match event:
        case events.Learned(robot=name, change=change) if name:
            return any(change in report.log for report in robots[name].receive())
        case events.Tried(result=result) if result.robot:
            return any(result in report.log for report in robots[result.robot].receive())
    return True


def pending_inputs(past: Iterable[events.Event]) -> list[str | None]:
    """Return the amendments, and None for each interrupt, that were still in the inbox."""
    waiting: list[str | None] = []
    for event in past:
        if isinstance(event, events.Received):
            waiting.append(event.text)
        elif isinstance(event, events.Said) and event.kind == "amendment" and event.text in waiting:
            waiting.remove(event.text)
    return waiting
