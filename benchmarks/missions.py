"""The figures of team missions: success, paraphrases, makespan against the baselines, speed.

python benchmarks/missions.py [--release PATH]
"""

import argparse
import statistics
import tempfile
import time
from collections import Counter
from pathlib import Path

import yaml
from feature_jobs.mission import make
from loky import ProcessPoolExecutor
from trees import add_release_option, printed_by

import spine_lab as sl
from spine_lab.study.missions import MissionFile, load_mission, mission_names, mission_trial
from spine_lab.study.random_missions import parallel_mission, random_mission

FRESH = range(10_000, 10_200)
"""Seeds that were not used while the planner was written."""

MAP_A_SITE = """
import json, time, spine_lab as sl
started, team = time.process_time(), sl.FieldTwin({path!r})
assert sl.Mission("Map everything.", team).run().answer.outcome == "done"
print(json.dumps([team.now(), time.process_time() - started]))
"""


def shipped(pool: ProcessPoolExecutor) -> None:
    """Run every mission of datasets/missions with the built-in planner."""
    names = mission_names()
    for physics in ("mujoco", "pybullet"):
        trials = dict(zip(names, pool.map(mission_trial, names, [physics] * 99), strict=False))
        failed = {name: trial.outcome for name, trial in trials.items() if not trial.success}
        print(f"Shipped, on {physics}: {len(names) - len(failed)} of {len(names)}; not: {failed}")


def drawn(pool: ProcessPoolExecutor) -> None:
    """Run missions from the documented language on fresh worlds."""
    trials = list(pool.map(mission_trial, map(random_mission, FRESH)))
    print(f"Drawn: {sum(trial.success for trial in trials)} of {len(trials)}")
    for seed, trial in zip(FRESH, trials, strict=True):
        if not trial.success:
            print(f"  seed {seed}: {random_mission(seed).text} {trial.failures}")


def paraphrased(pool: ProcessPoolExecutor) -> None:
    """Run each paraphrase against the checks of its mission."""
    written = yaml.safe_load(Path(__file__).with_name("paraphrases.yaml").read_text("utf-8"))
    missions = [
        load_mission(name).model_copy(update={"text": text})
        for name, texts in written.items()
        for text in texts
    ]
    verdicts = [
        "right" if trial.success else "asked back" if trial.outcome == "unclear" else "wrong"
        for trial in pool.map(mission_trial, missions)
    ]
    print(f"Paraphrases: {dict(Counter(verdicts))}")
    for mission, verdict in zip(missions, verdicts, strict=True):
        if verdict == "wrong":
            print(f"  wrong: {mission.text}")


def makespans(mission: MissionFile) -> list[float]:
    """Return one mission's makespan under each allocation."""
    methods = ("makespan", "rounds", "rounds_by_distance")
    trials = [mission_trial(mission, allocation=method) for method in methods]
    assert all(trial.success for trial in trials), (mission, trials)
    return [trial.makespan_s for trial in trials]


def against_rounds(pool: ProcessPoolExecutor) -> None:
    """Compare allocations pair by pair."""
    ours, *baselines = zip(*pool.map(makespans, map(parallel_mission, FRESH[:60])), strict=True)
    print(f"Makespan over {len(ours)} missions: {statistics.mean(ours):.0f} s")
    for name, theirs in zip(("LP in rounds", "with distance costs"), baselines, strict=True):
        saved = 1 - statistics.mean(ours) / statistics.mean(theirs)
        wins = sum(a < b for a, b in zip(ours, theirs, strict=True))
        print(f"  {name}: {statistics.mean(theirs):.0f} s; {saved:.0%} less, and less in {wins}")


def speed() -> None:
    """Time whole missions of four robots, their planning and allocation included."""
    for physics in ("mujoco", "pybullet"):
        sl.Mission("Map the quad and the gym.", sl.FieldTwin(physics=physics)).run()
        for text in ("Map everything, then send all robots home.", "Find every damaged car."):
            team, started = sl.FieldTwin("campus", physics=physics), time.process_time()
            sl.Mission(text, team).run()
            print(f"{physics}: {team.now() / (time.process_time() - started):.0f}x for: {text}")


def large(trees: list[Path]) -> None:
    """Map every place of five made sites of each size, with one robot of each kind."""
    for scale in (2, 5, 15):
        runs: dict[Path, list[list[float]]] = {tree: [] for tree in trees}
        for seed in FRESH[:5]:
            with tempfile.TemporaryDirectory() as folder:
                make(Path(folder), scale, seed)
                for tree in trees:
                    runs[tree].append(
                        printed_by(MAP_A_SITE.format(path=f"{folder}/site.json"), tree)
                    )
        for tree in trees:
            makespan_s, cpu_s = map(statistics.mean, zip(*runs[tree], strict=True))
            print(f"{20 * scale} places, {tree}: makespan {makespan_s:.0f} s, CPU {cpu_s:.1f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add_release_option(parser)
    speed()
    large(parser.parse_args().trees)
    with ProcessPoolExecutor() as workers:
        for figure in (shipped, drawn, paraphrased, against_rounds):
            figure(workers)
