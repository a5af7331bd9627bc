"""The mission console with 20 robots on 2,000 nodes, in a real JupyterLab: frames and clicks.

It needs `chromium`, and borrows the browser tests' JupyterLab. Rates and clicks are on the wall
clock. A frame's cost is processor time, which other load stretches less.
"""

import statistics
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pytest

NOTEBOOK = """
import json, random, time
import spine_lab as sl

rng, cells = random.Random(0), [(x, y) for x in range(45) for y in range(40)]
name = lambda cell: f"plot_{cell[0] * 40 + cell[1]}"
at = lambda cell, off=0: [15 * cell[0] + off, 15 * cell[1] + off]
pairs = [((x, y), (x + 1, y)) for x, y in cells if x < 44]
pairs += [((x, y), (x, y + 1)) for x, y in cells if y < 39]
crates = enumerate(rng.sample(cells, 200))
site = {
    "regions": [{"name": name(cell), "coords": at(cell)} for cell in cells],
    "objects": [{"name": f"crate_{n}", "coords": at(cell, 4)} for n, cell in crates],
    "region_connections": [[name(one), name(other)] for one, other in pairs],
    "current_location": name((22, 20)),
}
team = sl.FieldTwin(site, ["spot", "husky", "jackal", "jackal", "uav"] * 4)
mission = sl.Mission([{"do": "map", "at": name(cell)} for cell in rng.sample(cells, 100)], team)
began, sizes = time.process_time(), []
view = mission.console.widget
print(f"The console opens in {time.process_time() - began:.2f} s of the kernel's processor time")
view.observe(lambda change: sizes.append(len(json.dumps(change["new"]))), "increment")
mission
"""

SIZES = """
import statistics
whole = len(json.dumps(view.timeline.rows))
print(f"The median increment is {statistics.median(sizes) / 1e3:.1f} kB, of {whole / 1e3:.0f} kB")
"""

FRAMES = """seconds => new Promise(done => {
    const times = [], tick = now => {
        times.push(now);
        if (now - times[0] < 1000 * seconds) requestAnimationFrame(tick);
        else done(times.slice(1).map((time, index) => time - times[index]));
    };
    requestAnimationFrame(tick);
})"""

CLICK = """(button, shown) => new Promise((done, fail) => {
    setTimeout(() => fail("no answer"), 10_000);
    const start = performance.now(), before = button[shown];
    const check = () => button[shown] === before ? requestAnimationFrame(check)
        : requestAnimationFrame(() => done(performance.now() - start));
    button.click();
    check();
})"""
"""Milliseconds from a click until the frame that shows a change in a property of the button."""


def frames(page: Any, what: str) -> None:
    """Print the rate of frames over four seconds, and the processor time that each one takes."""
    tab, browser = (
        page.context.new_cdp_session(page),
        page.context.browser.new_browser_cdp_session(),
    )
    tab.send("Performance.enable")

    def used_s() -> Any:
        metrics = {m["name"]: m["value"] for m in tab.send("Performance.getMetrics")["metrics"]}
        processes = browser.send("SystemInfo.getProcessInfo")["processInfo"]
        return np.array([metrics["ThreadTime"], sum(process["cpuTime"] for process in processes)])

    before, gaps = used_s(), page.evaluate(FRAMES, 4)
    main_ms, all_ms = 1000 * (used_s() - before) / len(gaps)
    print(
        f"{what}: {1000 / statistics.mean(gaps):.0f} frames a second. Each takes {main_ms:.1f} ms "
        f"of the main thread, and {all_ms:.0f} ms of the whole browser"
    )


def clicks(button: Any, shown: str, what: str) -> None:
    """Print how long ten clicks take to be answered."""
    times = [button.evaluate(CLICK, shown) for _ in range(10)]
    print(f"{what}: median {statistics.median(times):.0f} ms, longest {max(times):.0f} ms")


def test_the_console(jupyter: Any) -> None:
    """Run the mission, and then replay it."""
    page = jupyter.run(NOTEBOOK)
    page.set_viewport_size({"width": 1366, "height": 768})
    console = page.locator(".mission")
    console.get_by_role("button", name="Run", exact=True).click()
    print("\n" + page.get_by_text("The console opens in").last.inner_text().strip())
    console.locator(".task[data-status=done]").first.wait_for()
    console.locator(".gantt").scroll_into_view_if_needed()
    frames(page, "Live, in 2D")
    clicks(console.locator(".task").first, "ariaPressed", "Selecting a task")
    clicks(console.locator(".mission-bar > button").nth(1), "textContent", "Pause and Continue")
    console.get_by_role("button", name="Interrupt").click()
    console.get_by_text("The user interrupted").first.wait_for()
    page.locator(".jp-CodeCell .cm-content").last.fill(SIZES)
    page.keyboard.press("Shift+Enter")
    print(page.locator(".jp-OutputArea-output", has_text="The median increment").inner_text())
    console.get_by_label("Speed").select_option("5")
    for view in ("2D", "3D"):
        console.get_by_role("button", name=view).click()
        console.get_by_label("Time", exact=True).fill("0")
        console.locator(".play").evaluate("play => play.ariaLabel === 'Play' && play.click()")
        frames(page, f"Replay, in {view}")


if __name__ == "__main__":
    sys.path.append(str(Path(__file__).parents[1] / "tests" / "ui"))
    sys.exit(pytest.main([__file__, "-q", "-p", "conftest", "-s", *sys.argv[1:]]))
