"""How fast each twin runs while it teleoperates, beside its bare physics, and in how much memory.

The whole pipeline runs at the real frame rates, with both leaders moving all the time. Each figure
is simulated seconds per second of CPU time: the median of five runs, which take turns with those
of the bare physics.
"""

import resource
import statistics
import sys
import tempfile
import time
from collections.abc import Callable

from spine_lab import Twin
from spine_lab.adapters import Move
from spine_lab.debug.checks.context import CheckContext
from spine_lab.debug.verify.pipeline import Pipeline
from spine_lab.profile import load_profile
from spine_lab.sim.physics.bodies import Bodies
from spine_lab.sim.physics.engine import ENGINES, EngineName
from spine_lab.sim.session import TwinSession

RUNS, STROKES, STROKE_S = 5, 4, 2.5


def speed(run: Callable[[], None]) -> float:
    """Return how many times faster than real time one run is."""
    started = time.process_time()
    run()
    return STROKES * STROKE_S / (time.process_time() - started)


def teleoperate(stage: TwinSession) -> None:
    """Swing both leaders out and back, and make sure that the followers came along."""
    world = stage.world
    for stroke in range(STROKES):
        for side, leader in world.leaders.items():
            ends = zip(world.rig.scene.arms[side].rest, world.rig.reach[side], strict=True)
            leader.glide(
                [*(rest + stroke % 2 * reach for rest, reach in ends), stroke % 2], STROKE_S
            )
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


if __name__ == "__main__":
    print(f"{'rig':10}{'physics':10}{'teleoperating':>14}{'bare physics':>14}")
    for engine in ENGINES:
        for name in ("xtrainer", "piper"):
            print("{:10}{:10}{:13.0f}x{:13.0f}x".format(name, engine, *measure(name, engine)))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(f"Peak memory: {peak / (2**20 if sys.platform == 'darwin' else 2**10):.0f} MB")
