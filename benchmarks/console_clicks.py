"""Times each click of the rig console that starts no cycle, on a case of one cycle and of ten.

    python benchmarks/console_clicks.py

A click is timed in the kernel, from the button's message until the screen has its new state.
"""

import statistics
import tempfile
import time
from collections import defaultdict
from functools import partial

import spine_lab as sl
from spine_lab.ui.console import Console
from spine_lab.ui.screen import ButtonRow

REPEATS = 5


def time_clicks(console: Console) -> None:
    """Print the median of each click, in wall-clock and CPU seconds."""
    times = defaultdict(list)

    def timed(name: str, action: partial[None]) -> None:
        wall, cpu = time.perf_counter(), time.process_time()
        action()
        console.worker.wait()
        times[name].append((time.perf_counter() - wall, time.process_time() - cpu))

    def click(row: ButtonRow, label: str) -> None:
        timed(label, partial(row.buttons[label].click))

    for _ in range(REPEATS):
        for part in ("network_switch", "top_camera_cable"):
            timed("Select a part", partial(setattr, console.bench, "part", part))
        click(console.bench.verbs, "Inspect")
        click(console.bench.verbs, "Reseat")
        click(console.replies, "Reject")
        is_stuck = "Offer it again" in console.replies.buttons
        click(console.replies if is_stuck else console.commands, "Offer it again")
        click(console.commands, "Report")
    for name, samples in times.items():
        wall, cpu = map(statistics.median, zip(*samples, strict=True))
        print(f"  {name:16}{wall:6.3f} s, {cpu:6.3f} s of CPU")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        twin = sl.Twin("xtrainer", folder=folder)
        case = sl.Case(twin)
        for cycles in (1, 10):
            while len(case.history.cycles) < cycles - 1:
                case.after_fix()
            twin.inject("wrong_endpoint", "client")
            case.start()
            case.console.refresh()
            print(f"Cycles so far: {len(case.history.cycles)}")
            time_clicks(case.console)
            if cycles == 1:
                case.after_fix(apply=True)
