"""The size of a ten-cycle case's report, and how soon its replay and its console answer a click.

    python benchmarks/consoles.py [--model URDF]

Reports are opened in Chromium with the network off. With no graphics card, most of a click's
time there goes on software WebGL, so the page's own CPU time is given too. The console's clicks are
timed in the kernel.
"""

import argparse
import base64
import io
import shutil
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np
import PIL.Image
from console_clicks import time_clicks
from playwright.sync_api import Browser, sync_playwright

import spine_lab as sl
from spine_lab.assembly.building import build_profile
from spine_lab.debug.verify.cycle import THUMBNAIL

CYCLES, REPEATS = 10, 5
TIME_A_CLICK = """async (button) => {
    const began = performance.now();
    button.click();
    await new Promise(requestAnimationFrame);
    await new Promise(requestAnimationFrame);
    return (performance.now() - began) / 1000;
}"""


def ten_cycles(rig: str, folder: Path) -> sl.Case:
    """Return a case whose every cycle has all its motion and frames."""
    twin = sl.Twin(rig, folder=folder)
    if not (folder / "profile").exists():
        build_profile(twin)
    (case := sl.Case(twin)).start()
    while len(case.history.cycles) < CYCLES:
        case.after_fix()
    return case


def with_large_frames(case: sl.Case) -> sl.Case:
    """Give each cycle the worst frames: pure noise, as large as a real camera's are kept."""
    rng = np.random.default_rng(0)
    for cycle in case.history.cycles:
        for camera in cycle.pictures:
            noise = rng.integers(0, 256, (*THUMBNAIL[::-1], 3), np.uint8)
            PIL.Image.fromarray(noise).save(file := io.BytesIO(), "PNG")
            cycle.pictures[camera] = base64.b64encode(file.getvalue()).decode()
    return case


def measure_report(name: str, case: sl.Case, browser: Browser) -> None:
    """Print a report's size, the CPU time to write it, and the time to choose a cycle in it."""
    case.report()
    began = time.process_time()
    path = case.report()
    cpu = time.process_time() - began
    with browser.new_context(offline=True, viewport={"width": 1366, "height": 768}) as context:
        (page := context.new_page()).goto(path.as_uri())
        tools = context.new_cdp_session(page)
        tools.send("Performance.enable", {"timeDomain": "threadTicks"})

        def page_cpu() -> float:
            metrics = tools.send("Performance.getMetrics")["metrics"]
            return next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration")

        clicks = []
        for number in range(1, REPEATS + 1):
            button = page.get_by_role("button", name=f"Cycle {number}", exact=True).element_handle()
            before = page_cpu()
            clicks.append((button.evaluate(TIME_A_CLICK), page_cpu() - before))
    wall, in_page = map(statistics.median, zip(*clicks, strict=True))
    print(
        f"{name:26}{path.stat().st_size / 1e6:4.1f} MB, written in {cpu:.2f} s of CPU. "
        f"A cycle shows in {wall:.2f} s, with {in_page:.2f} s of the page's CPU."
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", help="a URDF or an MJCF with meshes")
    model = parser.parse_args().model
    with tempfile.TemporaryDirectory() as scratch:
        xtrainer = ten_cycles("xtrainer", Path(scratch, "xtrainer"))
        piper = ten_cycles("piper", Path(scratch, "piper"))
        cases = {"X-Trainer": xtrainer, "PiPER": piper}
        cases["PiPER, with large frames"] = with_large_frames(sl.Case(piper.rig))
        if model:
            cases[Path(model).name] = ten_cycles(model, Path(scratch, "own"))
        with sync_playwright() as playwright:
            options = ["--enable-unsafe-swiftshader", "--host-resolver-rules=MAP * ~NOTFOUND"]
            chromium = playwright.chromium.launch(
                executable_path=shutil.which("chromium"), args=options
            )
            for name, case in cases.items():
                measure_report(name, case, chromium)
        xtrainer.rig.inject("wrong_endpoint", "client")
        xtrainer.after_fix()
        xtrainer.console.refresh()
        print("The X-Trainer's console:")
        time_clicks(xtrainer.console)
