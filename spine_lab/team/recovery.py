"""Reads a mission's journal, to resume it after its coordinator was killed."""

from collections.abc import Iterable

from spine_lab.adapters.graph_file import as_json
from spine_lab.adapters.robot import Team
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
    if team.now() < began.clock + past[-1].time - 1:
        raise InputError(f"{journal.path}: the team's clock has gone back since that mission")
    return began


def pending_inputs(past: Iterable[events.Event]) -> list[str | None]:
    """Return the amendments, and None for each interrupt, that were still in the inbox."""
    waiting: list[str | None] = []
    for event in past:
        if isinstance(event, events.Received):
            waiting.append(event.text)
        elif isinstance(event, events.Said) and event.kind == "amendment" and event.text in waiting:
            waiting.remove(event.text)
    return waiting
