"""Open a finished study of mixed faults, and make its tables, its comparison and its plots."""

import json
import random
from pathlib import Path
from typing import Any

SIZES = "1,000 and 10,000 trials of two agents, on mixes of 60 kinds of fault; a row for each mix"

AGENTS = ("built_in", "checklist")
VERSIONS = {"spine_lab": "0.1.0", "build": "0" * 16, "python": "3.11.7", "engine": "4.2.0"}


def trial(kinds: list[int], agent: str, severity: float, seed: int) -> dict[str, Any]:
    """Return a record with all the fields of a real trial's, and invented scores."""
    rng = random.Random(f"{agent}/{severity}/{seed}")
    faults = [{"kind": f"kind_{n}", "target": "part", "severity": severity} for n in kinds]
    mix = " + ".join(sorted(fault["kind"] for fault in faults))
    success = rng.random() > max(kinds) / 300
    actions = rng.randint(0, 3 * len(kinds)) + 2 * AGENTS.index(agent)
    seconds = round(100 + 90 * actions * rng.uniform(0.5, 1.5), 1)
    labels = {"subject": f"piper: {mix}", "kinds": mix, "rig": "piper", "severity": severity}
    labels |= {"every_s": None, "operator": "expert", "agent": agent, "physics": "mujoco"}
    scores = dict.fromkeys(("success", "closed", "healthy"), success)
    scores |= dict.fromkeys(("oss", "cause_found", "subsystem_named"), 1.0 if success else 0.5)
    scores |= {"time_s": seconds if success else 2700, "censored": not success}
    scores |= {"cycles": 1 + actions // 2, "edits": 1, "wrong_edits": int(rng.random() < 0.05)}
    scores |= {"operator_actions": actions, "physical_faults": len(kinds), "modelled_s": seconds}
    scores |= {"simulated_s": 140, "compute_s": 0.5, "tokens": 0, "model_error": ""}
    recipe = {"name": labels["subject"], "rig": "piper", "faults": faults, "agent": {"name": agent}}
    recipe |= {"physics": "mujoco", "errs": 0.0, "seed": seed, "costs": {}}
    return {
        "event": "trial",
        "key": f"{rng.getrandbits(64):016x}",
        "status": "scored",
        "labels": labels | {"seed": seed},
        "scores": scores | {"false_close": False},
        "versions": VERSIONS,
        "recipe": recipe,
    }


def make(folder: Path, scale: int, seed: int) -> None:
    """Write the study's journal."""
    rng = random.Random(seed)
    mixes = [rng.sample(range(60), rng.randint(1, 3)) for _ in range(250 * scale)]
    rows = [
        trial(kinds, agent, severity, seed + number)
        for number, kinds in enumerate(mixes)
        for severity in (0.5, 1.0)
        for agent in AGENTS
    ]
    plan = {"event": "planned", "keys": [row["key"] for row in rows], "costs": {}}
    events = [{"event": "journal", "format": 1}, plan, *rows]
    (folder / "trials.jsonl").write_text("".join(f"{json.dumps(event)}\n" for event in events))


def python(folder: Path) -> None:
    """Make the usual table, one with a row for each mix, and the comparison of the agents."""
    import spine_lab as sl

    results = sl.Results(folder)
    assert len(results.table()) == 4
    assert len(results.table("kinds")) == results.trials.kinds.nunique()
    assert results.compare(*AGENTS).difference["operator_actions"] < 0


def command(folder: Path) -> list[str]:
    """Print the largest of those tables."""
    return ["tables", ".", "--by", "kinds"]


def widget(folder: Path) -> None:
    """Show the results, the comparison and both kinds of plot."""
    import spine_lab as sl

    results = sl.Results(folder)
    curve = results.curve("operator_actions", lines="agent")
    assert results._repr_html_() and results.compare(*AGENTS)._repr_html_()
    assert results.plot()._repr_mimebundle_() and curve._repr_mimebundle_()
