"""Lab 4: write a diagnoser, and measure it."""

from scipy import stats


def suspects(via, failed, passed):
    def path(part):
        return {part} | path(via[part]) if part else set()

    return set.intersection(*map(path, failed)).difference(*map(path, passed))


def best_order(chances, seconds):
    return sorted(chances, key=lambda name: seconds[name] / chances[name])


def worth(profile, step, finding):
    """Return the chance, for each second, that a step cures what breaks a finding's aspect."""
    modes = profile.diagnostics.failure_modes
    for playbook in profile.procedures.playbooks:
        if playbook.verb == step.verb and step.target in profile.select(playbook.applies_to):
            cured = [modes[name] for name in playbook.cures]
            return sum(m.prior for m in cured if m.breaks == finding.aspect) / playbook.seconds
    return 0


def diagnoser(briefing):
    profile = briefing.evidence.profile
    on_the_computer = [step for step in briefing.steps if step.verb == "configure"]
    repairs = [
        step
        for finding in briefing.failed
        if finding.analyst == "hardware"
        for step in sorted(briefing.steps_for(finding), key=lambda s: -worth(profile, s, finding))
    ]
    in_order = briefing.corrections + on_the_computer + repairs + briefing.reverts
    return next((proposal for proposal in in_order if not briefing.tried(proposal)), None)


def paired_interval(trials, a, b):
    table = trials.pivot(index="subject", columns="agent", values="operator_actions")
    differences = table[a] - table[b]
    reach = stats.t.ppf(0.975, len(differences) - 1) * differences.sem()
    return differences.mean() - reach, differences.mean() + reach
