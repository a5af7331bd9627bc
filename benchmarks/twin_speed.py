"""How fast twins run: while they teleoperate, at rest, and in the 12 published scenarios.

    python benchmarks/twin_speed.py [--release PATH]

PATH is a checkout of the release, whose runs alternate with this tree's. While a twin teleoperates,
the whole pipeline runs at the real frame rates, and both leaders move all the time. A rate is
simulated seconds per second of CPU time. Each figure is a median.
"""

import argparse
import inspect
import random
import statistics
import sys
import tempfile
import time
from collections.abc import Callable

from trees import add_release_option, printed_by

from spine_lab import Twin
from spine_lab.adapters import Move
from spine_lab.debug.checks.context import CheckContext
from spine_lab.debug.verify.pipeline import Pipeline
from spine_lab.profile import load_profile
from spine_lab.sim.physics.bodies import Bodies
from spine_lab.sim.physics.engine import ENGINES, EngineName
from spine_lab.sim.session import TwinSession

RUNS, STROKES, STROKE_S = 5, 4, 2.5

TELEOPERATING = """
import random, twin_speed
vars(twin_speed).update(random=random, TwinSession=object)
exec({motion!r}, vars(twin_speed))
print(twin_speed.measure({rig!r}, {engine!r})[0])
"""
"""Each tree starts the pipeline in its own way, and both make this file's motion."""
AT_REST = """
import tempfile, time, spine_lab as sl
with tempfile.TemporaryDirectory() as folder, sl.Twin({rig!r}, folder=folder).stage() as stage:
    stage.host.sleep(10)
    started = time.process_time()
    for _ in range(600):
        stage.host.sleep(1)
    print(600 / (time.process_time() - started))
"""
SCENARIOS = """
import time, spine_lab as sl
from spine_lab.assembly.scenario import scenario_names
sl.trial(scenario_names()[0], seed=1)
started = time.process_time()
assert all(sl.trial(name).healthy for name in scenario_names())
print(time.process_time() - started)
"""


def speed(run: Callable[[], None]) -> float:
    """Return how many times faster than real time one run is."""
    started = time.process_time()
    run()
    return STROKES * STROKE_S / (time.process_time() - started)


def teleoperate(stage: TwinSession) -> None:
    """Swing both leaders out and back, never twice alike, and see that the followers came along."""
    world, rng = stage.world, random.Random(stage.world.ticks)
    for stroke in range(STROKES):
        for side, leader in world.leaders.items():
            ends = zip(world.rig.scene.arms[side].rest, world.rig.reach[side], strict=True)
            goal = [rest + (stroke % 2 + rng.uniform(-0.2, 0.2)) * reach for rest, reach in ends]
            leader.glide([*goal, abs(stroke % 2 - rng.uniform(0, 0.2))], STROKE_S)
        stage.host.sleep(STROKE_S)
        for side, leader in world.leaders.items():
            if abs(world.bodies.arms[side].joints[5] - leader.pose()[5]) > 0.05:
                sys.exit(f"the {side} follower is not following")


def measure(rig: str, physics: EngineName) -> tuple[float, float]:
    """Return the speed of a teleoperating twin, and of its engine alone."""
    with tempfile.TemporaryDirectory() as folder:
        twin = Twin(rig, physics=physics, folder=folder)
        profile = load_profile(twin.folder / "profile")
        with (
            twin.stage() as stage,
            Pipeline(CheckContext(stage.host, profile, {}, {}), stage.operator) as pipeline,
        ):
            pipeline.start("set_up", "bring_up", "teleoperation")
            for side in stage.world.leaders:
                stage.operator.begin(Move(side, 0.5))
            stage.host.sleep(5)
            bare = Bodies(stage.world.rig.scene, physics)

            def step_alone() -> None:
                for _ in range(round(STROKES * STROKE_S / stage.world.tick_s)):
                    bare.engine.step(bare.targets)

            runs = [(speed(lambda: teleoperate(stage)), speed(step_alone)) for _ in range(RUNS)]
            if any(process.poll() for process in pipeline.processes.values()):
                sys.exit("a command of the pipeline has ended")
    whole, alone = zip(*runs, strict=True)
    return statistics.median(whole), statistics.median(alone)


def main() -> None:
    """Print a row for each figure."""
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add_release_option(parser)
    trees = parser.parse_args().trees
    rows = {}
    for rig in ("xtrainer", "piper"):
        for engine in ENGINES:
            rows[f"{rig} on {engine}, rate"] = TELEOPERATING.format(
                rig=rig, engine=engine, motion=inspect.getsource(teleoperate)
            )
        rows[f"{rig} at rest with no program, rate"] = AT_REST.format(rig=rig)
        print(f"{rig}: MuJoCo alone runs at {measure(rig, 'mujoco')[1]:.0f} times real time")
    rows["12 scenarios, CPU s"] = SCENARIOS
    print(f"{'':42}{'now':>10}" + f"{'release':>10}{'ratio':>8}" * (len(trees) - 1))
    for name, code in rows.items():
        rounds = [[printed_by(code, tree) for tree in trees] for _ in range(3)]
        now, *before = map(statistics.median, zip(*rounds, strict=True))
        beside = "".join(f"{then:10.1f}{now / then:8.2f}" for then in before)
        print(f"{name:42}{now:10.1f}{beside}", flush=True)


if __name__ == "__main__":
    main()
