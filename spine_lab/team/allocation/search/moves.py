"""The search's loop. A move removes some tasks, inserts them again, and is kept or undone."""

import math

from spine_lab.team.allocation.search.insertion import insert, uniform
from spine_lab.team.allocation.search.routes import measure_routes, remove, settle
from spine_lab.team.allocation.search.scoring import added_cost, aim_at_makespan, cool, score
from spine_lab.team.allocation.search.state import BEST, CANDIDATE, CURRENT, NONE, State

LONGEST_STRING, MOST_STRINGS = 8, 3

HOT, COLD = 0.1, 0.002
"""How much worse a violation or a priority may get in one move, at the start and at the end.

They are shares of the score with 60 tasks or fewer, and shrink in proportion with more.
"""

BLINK, WILD_SHARE = 0.01, 0.03
"""The chance of passing over a place for a task, and the least share of moves with a random one."""

THOROUGH_TASKS = 20
"""With this many tasks, every move tries every place. With n times as many, every nth does."""


def anneal(state: State, moves: int, elapsed: float) -> bool:
    """Make some moves, and return whether the search is over. The first makes a whole plan.

    It cools with its share of moves made, or with `elapsed`, its share of time, if that is more.
    """
    run, scores = state.run[0], state.scores
    last = scores.shape[1] - 1
    for _ in range(moves):
        is_first, progress = run.move == 0, max(run.move / run.moves, elapsed)
        blink, everywhere, unplaced = 0.0, True, 0
        if not is_first:
            cool(state, progress)
            blink = uniform(run) if uniform(run) < WILD_SHARE + 1 / run.tasks else BLINK
            everywhere = uniform(run) * run.tasks < THOROUGH_TASKS
        _ruin(state)
        _sort(state)
        measure_routes(state)
        for position in range(run.removed):
            if is_first:
                aim_at_makespan(state)
            unplaced += not insert(state, state.removed[position], blink, everywhere)
        worst = score(state, unplaced)
        column = _first_difference(state, BEST)
        if is_first or scores[CANDIDATE, column] < scores[BEST, column] - 1e-8:
            _copy_scores(state, BEST)
            for at in range(len(state.nodes)):
                node = state.nodes[at]
                node.best_next, node.best_charger = node.next, node.charger
        is_kept = is_first or _is_accepted(state, progress)
        if is_kept:
            _copy_scores(state, CURRENT)
            run.unplaced, run.worst = unplaced, worst
        settle(state, is_kept)
        run.move += 1
        if run.move > run.moves or (scores[BEST, 0] == 0 and scores[BEST, last] <= run.good_enough):
            return True
    return False


def _first_difference(state: State, row: int) -> int:
    """Return the first column in which the candidate's scores differ from a row, or the last."""
    scores, column, last = state.scores, 0, state.scores.shape[1] - 1
    while column < last and abs(scores[CANDIDATE, column] - scores[row, column]) < 1e-8:
        column += 1
    return column


def _copy_scores(state: State, row: int) -> None:
    for column in range(state.scores.shape[1]):
        state.scores[row, column] = state.scores[CANDIDATE, column]


def _is_accepted(state: State, progress: float) -> bool:
    """Return whether the candidate is to replace the current plan, by the first score that differs.

    It may be somewhat worse, until that has cooled. Higher priorities cool sooner, so that the
    lower ones have time to settle. A valid plan is never given up for one that is not.
    """
    run, scores, column = state.run[0], state.scores, _first_difference(state, CURRENT)
    last, luck = scores.shape[1] - 1, -math.log(uniform(run))
    if column == last:
        return bool(added_cost(state) < run.temperature * luck)
    limit, cooled = scores[CURRENT, column], progress * last / column if column else progress
    if cooled < 1 and limit > 0:
        scale = scores[CURRENT, column or last] * min(60 / run.tasks, 1.0)
        limit += scale * HOT * (COLD / HOT) ** cooled * luck
    return bool(scores[CANDIDATE, column] < limit)


def _ruin(state: State) -> None:
    """Fill `state.removed` with tasks that are in no route.

    They are those that had none, and a few strings of tasks that pass near some task.
    """
    run, nodes = state.run[0], state.nodes
    run.removed = 0
    for task in range(run.tasks if run.unplaced else 0):
        if nodes[task].robot == NONE:
            state.removed[run.removed] = task
            run.removed += 1
    centre = int(uniform(run) * run.tasks)
    if uniform(run) < (0.4 if state.scores[CURRENT, 0] else 0.1):
        at = state.robots[run.worst].home
        for _ in range(1 + centre // len(state.robots)):
            at = nodes[at].next
        centre = at if at < run.tasks else centre
    longest = min(LONGEST_STRING, 1 + run.tasks / len(state.robots))
    strings = 1 + int(uniform(run) * MOST_STRINGS)
    is_scattered = run.is_timed and uniform(run) < 0.3  # Tasks far apart can share a time.
    for near in range(state.nearest.shape[1]):
        task = int(uniform(run) * run.tasks) if is_scattered else state.nearest[centre, near]
        if nodes[task].robot == NONE:
            continue
        if state.robots[nodes[task].robot].is_changed and uniform(run) < 0.7:
            continue  # Most often, each string is from another route.
        for _ in range(1 + int(uniform(run) * longest)):
            back, onward = nodes[task].previous, nodes[task].next
            remove(state, task)
            goes_back = onward >= run.tasks or (back < run.tasks and uniform(run) < 0.5)
            task = back if goes_back else onward
            if task >= run.tasks:
                break
        strings -= 1
        if not strings:
            break
    if uniform(run) < 0.8:  # Tasks that share a robot or a start can only move together.
        for position in range(run.removed):
            task = nodes[state.removed[position]].anchor
            while task != NONE:
                if nodes[task].robot != NONE:
                    remove(state, task)
                task = nodes[task].next_joined


def _sort(state: State) -> None:
    """Put the removed tasks in one of a few orders. Joined tasks stay side by side."""
    run, nodes, removed = state.run[0], state.nodes, state.removed
    kind = uniform(run)
    for position in range(run.removed):
        anchor = nodes[nodes[removed[position]].anchor]
        if run.is_timed and (run.move == 0 or kind > 0.85):
            anchor.sort_key = min(anchor.by, 1e10) - 1e10 * anchor.weight
        elif kind < 0.35 or run.move == 0:
            anchor.sort_key = -anchor.remoteness
        elif kind < 0.45:
            anchor.sort_key = anchor.remoteness
        else:
            anchor.sort_key = uniform(run)
    for position in range(run.removed):
        task = removed[position]
        key = nodes[nodes[task].anchor].sort_key
        while position:
            other = nodes[removed[position - 1]]
            other_key = nodes[other.anchor].sort_key
            if other_key < key or (other_key == key and other.rank < nodes[task].rank):
                break
            removed[position] = removed[position - 1]
            position -= 1
        removed[position] = task
