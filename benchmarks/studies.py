"""The figures of fault studies. Name some parts, or none for all. A stopped run resumes."""

import sys
import threading
import time
from pathlib import Path

import best_policy
import pandas as pd
import psutil
import unseen_faults

import spine_lab as sl
from spine_lab.study.random_missions import faulted_mission

OUT = Path("studies/figures")

INTERMITTENT = ["loose_contact", "brownout"]

NOISE = {
    "packet_loss": 0.004,
    "latency": 0.015,
    "encoder_noise": 0.03,
    "backlash": 0.05,
    "sag": 0.05,
    "sluggish": 0.03,
    "image_noise": 0.05,
}
"""The severities of a healthy but noisy rig, which has each of these on every part that it fits."""


def noisy_rig(rig: str) -> sl.Scenario:
    """The X-Trainer loses nothing: one lost packet ends its programs, or stalls them for 0.2 s."""
    kinds = NOISE.keys() - {"packet_loss"} if rig == "xtrainer" else NOISE.keys()
    return sl.Scenario(
        rig, rig, [f.at(NOISE[f.kind]) for f in sl.catalogue(rig) if f.kind in kinds]
    )


def report(name: str, by: str = "agent", **fields: object) -> sl.Results:
    """Run a study, and print its table and every trial of the built-in diagnoser that failed."""
    results = sl.Study(**fields).run(OUT / name)
    trials = results.trials
    print(f"\n{name}\n{results.table(by).T if trials[by].nunique() < 8 else results.table(by)}")
    print(trials.groupby("agent")[["success", "false_close"]].agg(["sum", "count"]).T)
    missed = trials[~trials.success & (trials.agent == "built_in")]
    print(
        missed[["subject", "severity", "every_s", "seed", "closed", "healthy", "error"]].to_string()
    )
    return results


def watch_memory(journal: Path) -> None:
    """Print the memory of this process and its workers, as a study's journal grows."""
    me = psutil.Process()
    for mark in (100, 400, 745):
        while not journal.exists() or journal.read_bytes().count(b"\n") < mark + 2:
            time.sleep(1)
        sizes = [process.memory_info().rss / 1e6 for process in (me, *me.children())]
        print(f"After {mark} trials: {sum(sizes):.0f} MB, of which {sizes[0]:.0f} in this process")


def paper() -> None:
    """The 12 published scenarios, on both engines."""
    report("paper", "subject", scenarios="paper", physics=["mujoco", "pybullet"])


def singles() -> None:
    """Every fault alone, against the checklist and the best possible policy."""
    results = report("singles", faults="all", agents=["built_in", "checklist"])
    print(results.compare("built_in", "checklist").round(3))
    best_policy.report(results)


def so101() -> None:
    """One rig whose profile is built, not written."""
    report("so101", faults={"rigs": "so101", "count": 100})


def mixes() -> None:
    """Two or three faults at once, and the memory that a long study takes."""
    threading.Thread(target=watch_memory, args=[OUT / "mixes/trials.jsonl"], daemon=True).start()
    report("mixes", faults={"mix": [2, 3], "count": 750})


def hobby() -> None:
    """Every fault alone, on the two rigs that are set up for LeRobot."""
    report("hobby", faults={"rigs": ["so101_pair", "koch"]})


def flaky() -> None:
    """Faults that come and go, alone and in pairs, with short or rare bouts."""
    rigs = ["xtrainer", "piper", "so101_pair", "rover"]
    faults = {"rigs": rigs, "kinds": INTERMITTENT, "mix": [1, 2], "count": 50}
    report("flaky", faults=faults, severities=[0.3, 1], every_s=[33, 78])


def novice() -> None:
    """An operator who errs one time in five."""
    report("novice", faults={"mix": [1, 2], "count": 150}, operators="novice")


def noisy() -> None:
    """Rigs with every graded flaw, each too small to matter."""
    rigs = [noisy_rig("xtrainer"), noisy_rig("piper")]
    trials = report("noisy", scenarios=rigs, trials=25).trials
    untouched = trials.success & (trials.operator_actions + trials.edits == 0)
    print(f"Closed untouched: {untouched.sum()} of {len(trials)}")


def detection() -> None:
    """Milder and rarer faults: is each noticed, and is a twin that still has it healthy?"""
    graded = ["encoder_noise", "slipped_encoder", "backlash", "sag", "sluggish", "latency"]
    graded += ["packet_loss", "image_noise", "wrong_offset", *INTERMITTENT]
    draws = {
        "severity": {"kinds": graded, "count": 44},
        "every_s": {"kinds": INTERMITTENT, "count": 20},
    }
    grids = {"severity": [0.05, 0.1, 0.2, 0.35, 0.5, 0.7], "every_s": [4, 10, 20, 40, 80, 160]}
    for axis, field in (("severity", "severities"), ("every_s", "every_s")):
        results = report(axis, axis, faults=draws[axis], **{field: grids[axis]})
        trials = results.trials
        trials["detected"] = trials.operator_actions + trials.edits > 0
        print(trials.pivot_table("detected", "kinds", axis).round(2))
        results.curve("detected", axis).savefig(f"docs/images/detection-{axis}.png", dpi=80)


def unseen() -> None:
    """Kinds of fault that were written after the diagnoser."""
    report("unseen", "kinds", scenarios=unseen_faults.SCENARIOS, trials=2)


def repair() -> None:
    """Missions in which a robot fails: with repair, with reallocation only, and with neither."""
    agents = ["built_in", "no_repair", "no_repair_or_reallocation"]
    missions = [faulted_mission(seed) for seed in range(10_000, 10_150)]
    results = sl.Study(missions=missions, agents=agents).run(OUT / "repair")
    trials = results.trials.pivot(index="subject", columns="agent")
    print(results.table().T, trials.success.sum(), sep="\n")
    for arms in (agents, agents[:2]):
        times = trials.makespan_s[arms][trials.success[arms].all(axis=1)]
        print(f"Makespan over the {len(times)} in which these succeed:\n{times.mean().round()}")
    print(results.compare(*agents[:2]).round(2))
    print(results.trials.query("agent == 'built_in' and not success")[["subject", "failures"]])


PARTS = [paper, singles, so101, hobby, mixes, flaky, novice, noisy, detection, unseen, repair]

if __name__ == "__main__":
    pd.set_option("display.width", 250, "display.max_columns", 30, "display.max_colwidth", 150)
    for name in sys.argv[1:] or [part.__name__ for part in PARTS]:
        globals()[name]()
