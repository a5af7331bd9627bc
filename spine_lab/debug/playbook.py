"""The operator's steps on each part, and what doing them has taught so far."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from spine_lab.adapters import Step
from spine_lab.adapters.operator import COMPUTER, display_name
from spine_lab.debug.analysts import causes_in
from spine_lab.debug.analysts.hardware import cleared
from spine_lab.debug.analysts.report import Cause, Evidence
from spine_lab.debug.events import UNKNOWN, Observed, Performed, Proposal
from spine_lab.debug.history import History
from spine_lab.devices.findings import Id
from spine_lab.profile import Profile

INTERRUPTION_S = 30.0
"""What it costs to ask anything at all of a person, on top of the step itself."""

SLIP = 0.05
"""The chance that a step which was reported done, or an answer, was not right."""

MAX_TRIES = 2
"""How often one step is asked for against the same failure. The first may have been a slip."""

CONFIGURE_S = 60.0
SEARCH_S = 7200.0
"""The seconds that it takes to find a cause unaided. A step must save more than it costs."""


@dataclass(frozen=True)
class Action:
    """One playbook on one part. Causes go by their ids."""

    step: Step
    cost: float
    cures: frozenset[Id]
    answers: Mapping[str, frozenset[Id]]
    moves: Mapping[Id, Id] = field(default_factory=dict)
    """For a swap: each cause that goes along with the part, and what it is on the other side."""

    @property
    def key(self) -> tuple[str, str]:
        """Its verb and its part or, for a step on the computer, its cause."""
        return self.step.verb, self.cause if self.step.part == COMPUTER else self.step.part

    @property
    def cause(self) -> Id:
        """The cause that is recorded for it when no diagnosis has named one."""
        return min(self.cures) if self.step.part == COMPUTER else Id(UNKNOWN, self.step.part)

    def is_worth(self, chances: Mapping[Id, float]) -> bool:
        """Say whether a repair is expected to save more than it costs. A question may always be."""
        return bool(self.answers) or chance_of(self.cures, chances) * SEARCH_S > self.cost

    def proposed(self, why: str, cause: Id) -> Proposal:
        """Return it as a proposal."""
        return Proposal(
            kind="question" if self.answers else "step",
            verb=self.step.verb,
            target=self.step.part,
            text=self.step.text,
            why=why,
            cause=cause,
            answers=list(self.answers),
        )


def actions(profile: Profile, suspects: Iterable[Cause] = ()) -> list[Action]:
    """Return every step and question of the profile, and those that some suspects bring along."""

    def causes(modes: list[str], part: str) -> frozenset[Id]:
        """Aim each mode at the part, or else at what is plugged into it."""
        behind = [name for name, other in profile.parts.items() if other.via == part]
        found = []
        for mode in modes:
            prone = profile.select(profile.diagnostics.failure_modes[mode].applies_to)
            found += [Id(mode, p) for p in ([part] if part in prone else behind) if p in prone]
        return frozenset(found)

    suspects, found = list(suspects), []
    advice = {cause.id: cause.advice for cause in suspects if cause.advice}
    for playbook in profile.procedures.playbooks:
        for part in profile.select(playbook.applies_to):
            cures = causes(playbook.cures, part)
            sentences = [playbook.text.replace("{part}", display_name(part))]
            sentences += dict.fromkeys(advice[cause] for cause in advice if cause in cures)
            answers = {answer: causes(modes, part) for answer, modes in playbook.answers.items()}
            step = Step(playbook.verb, part, " ".join(sentences))
            other = _on_the_other_side(profile, part) if playbook.moves else ""
            moves = {Id(mode, part): Id(mode, other) for mode in playbook.moves}
            if other or not moves:
                found.append(Action(step, playbook.seconds + INTERRUPTION_S, cures, answers, moves))
    for cause in suspects:
        if cause.step:
            cost = CONFIGURE_S + INTERRUPTION_S
            found.append(Action(cause.step, cost, frozenset([cause.id]), {}))
    return found


def _on_the_other_side(profile: Profile, part: str) -> str:
    """Name the part of the same kind whose name differs only in its first word, such as `left`."""
    first, _, rest = part.partition("_")
    sides = profile.goals.follows if first in profile.goals.follows else ("leader", "follower")
    others = (f"{side}_{rest}" for side in sides if first in sides and side != first)
    return next((other for other in others if other in profile.parts), "")


def offered(evidence: Evidence) -> list[Action]:
    """Return all the repairs and questions that there are after an observation."""
    return [a for a in actions(evidence.profile, causes_in(evidence)) if not a.moves]


def spent(profile: Profile, history: History) -> set[tuple[str, str]]:
    """Return the verb and the part of each step that is not worth asking for again."""
    impossible, tried = set(), list[Proposal]()
    for event in history.since_the_last_retry().events:
        if isinstance(event, Observed) and tried:
            innocent = cleared(profile, event.findings)
            tried = [proposal for proposal in tried if proposal.cause not in innocent]
        elif isinstance(event, Performed) and event.done and event.proposal.kind == "step":
            tried.append(event.proposal)
        elif isinstance(event, Performed):
            impossible.add(event.proposal.step_key)
    keys = [proposal.step_key for proposal in tried]
    return impossible | {key for key in keys if keys.count(key) >= MAX_TRIES}


def revise(profile: Profile, history: History, priors: Mapping[Id, float]) -> dict[Id, float]:
    """Return the priors after the case's steps and answers.

    A repair that did not help makes its causes unlikely. Once a check has cleared a cause, what
    was tried on it is forgotten, because it can come back.
    """
    by_step = {action.key: action for action in actions(profile)}
    revised: dict[Id, float] = {}
    for event in history.since_the_last_retry().events:
        if isinstance(event, Observed) and revised:
            for cause in cleared(profile, event.findings):
                revised.pop(cause, None)
        elif isinstance(event, Performed) and event.done and event.proposal.verb != "edit":
            if (action := by_step.get(event.proposal.step_key)) is None:
                continue
            shown = action.answers.get(event.answer)
            denied = frozenset().union(*action.answers.values()) if shown is not None else ()
            for cause in (*action.cures, *denied):
                revised[cause] = revised.get(cause, priors.get(cause, 0)) * SLIP
            for cause, moved in action.moves.items():
                revised[cause] = revised.get(cause, priors.get(cause, 0)) * SLIP
                revised[moved] = 0.5
            revised |= dict.fromkeys(shown or (), 0.5)
    return {cause: revised.get(cause, prior) for cause, prior in priors.items()}


def expected_cost(repairs: list[Action], chances: Mapping[Id, float]) -> float:
    """Return the cost of repairing in order of chance over cost until one cause is cured.

    `chances` are those of causes that exclude each other. They need not sum to 1: the result
    scales with them. The ordering is that of Heckerman, Breese and Rommelse (1995).
    """
    left, total = dict(chances), 0.0
    while best := best_repair(repairs, left):
        total += best.cost * sum(left.values())
        left = {cause: chance for cause, chance in left.items() if cause not in best.cures}
    return total


def best_repair(repairs: list[Action], chances: Mapping[Id, float]) -> Action | None:
    """Return the step with the greatest chance of a cure for its cost."""
    useful = [action for action in repairs if not action.cures.isdisjoint(chances)]
    return max(useful, key=lambda a: chance_of(a.cures, chances) / a.cost, default=None)


def telling_swap(choices: list[Action], chances: Mapping[Id, float]) -> Action | None:
    """Return a swap that would settle a likely cause for which there is no spare."""
    curable = frozenset().union(*(action.cures for action in choices))

    def chance(swap: Action) -> float:
        return chance_of(frozenset(swap.moves) - curable, chances)

    best = max(choices, key=chance, default=None)
    return best if best and 0.15 < chance(best) < 0.85 else None


def better_question(choices: list[Action], chances: Mapping[Id, float]) -> Action | None:
    """Return the question whose answer is expected to save the most, if any pays for itself."""

    def cost_with(question: Action) -> float:
        groups = [causes for causes in question.answers.values() if causes]
        groups.append(frozenset(chances).difference(*groups))
        shares = ({c: p for c, p in chances.items() if c in group} for group in groups)
        asking = question.cost * sum(chances.values())
        return asking + sum(expected_cost(choices, share) for share in shares)

    best = min((action for action in choices if action.answers), key=cost_with, default=None)
    return best if best and cost_with(best) < expected_cost(choices, chances) else None


def chance_of(causes: frozenset[Id], chances: Mapping[Id, float]) -> float:
    """Return the summed chance of some causes."""
    return sum(chance for cause, chance in chances.items() if cause in causes)
