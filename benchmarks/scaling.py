"""A study on one worker and on two."""

import tempfile
import time

import spine_lab as sl


def speed_up() -> None:
    """Run the same study twice. Nothing else may run meanwhile."""
    study, seconds, tables = sl.Study(faults={"count": 100}), [], []
    for workers in (1, 2):
        with tempfile.TemporaryDirectory() as folder:
            started = time.perf_counter()
            tables.append(study.run(folder, workers=workers).trials.drop(columns="compute_s"))
            seconds.append(time.perf_counter() - started)
    print(f"{len(study)} trials: {seconds[0]:.0f} s on one worker, {seconds[1]:.0f} s on two")
    print(f"That is {seconds[0] / seconds[1]:.2f} times. The same: {tables[0].equals(tables[1])}")


if __name__ == "__main__":
    speed_up()
