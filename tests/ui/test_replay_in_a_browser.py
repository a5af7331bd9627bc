"""The replay and the report, in a real JupyterLab."""

import base64
import io
import math

import numpy as np
import PIL.Image
import pytest
from playwright.sync_api import expect

import spine_lab as sl
from spine_lab.assembly.building import build_profile

pytestmark = pytest.mark.system

REPLAY = "import spine_lab as sl\nreplay = sl.Case(sl.Twin.open('rig')).replay()\nreplay"
SCENE = "3D view of the arms"


def pixels(canvas):
    """Return what a canvas holds, once the frames that are due have been drawn."""
    url = canvas.evaluate(
        """async (canvas) => {
            for (const _ of [1, 2, 3]) await new Promise(requestAnimationFrame);
            return canvas.toDataURL();
        }"""
    )
    return np.array(PIL.Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))), int)


def red_pixels(canvas):
    red, green, blue, alpha = np.moveaxis(pixels(canvas), 2, 0)
    return int(
        ((red > 1.8 * green) & (red > 1.8 * blue) & (blue > 0.7 * green) & (alpha > 250)).sum()
    )


def degrees(reading):
    return float(reading.inner_text().replace("\N{MINUS SIGN}", "-").removesuffix("°"))


def test_play_moves_the_arms_of_an_so101(jupyter):
    build_profile(twin := sl.Twin("so101", folder=jupyter.folder / "rig"))
    assert sl.Case(twin).start().ready
    page = jupyter.run(REPLAY)
    expect(page.locator("figure.joint")).to_have_count(6)
    at_first = pixels(page.get_by_label(SCENE))
    page.get_by_label("Speed").select_option("4")
    page.get_by_role("button", name="Play").click()
    page.wait_for_function("document.querySelector('.timeline input').value > 10")
    # The followers are what is opaque, apart from the furniture, and they have moved.
    change = np.abs(pixels(page.get_by_label(SCENE)) - at_first).max(axis=2)
    assert ((change > 60) & (at_first[..., 3] == 255)).sum() > 1000


def test_a_flipped_joint_stands_out_and_one_cursor_drives_every_view(jupyter):
    twin = sl.Twin("xtrainer", folder=jupyter.folder / "rig")
    twin.inject("flipped_sign", "left_leader")
    (case := sl.Case(twin)).start()
    assert case.after_fix(apply=True).ready
    page = jupyter.run(REPLAY)
    scene, clock = page.get_by_label(SCENE).first, page.locator(".clock")
    expect(page.locator("figure.joint")).to_have_count(7)
    expect(page.locator(".failing, .scene .tag")).to_have_count(0)
    of_the_furniture = red_pixels(scene)

    times, angles = np.transpose(case.history.cycles[1].traces[0].follower)
    wrist = page.get_by_label("from the left wrist camera's place")
    before = pixels(scene), pixels(wrist)
    page.get_by_label("Time").fill(str(time := times[angles.argmax()]).removesuffix(".0"))
    expect(clock).to_contain_text(f"{time:.1f} /")
    reading = page.locator(".values .follower").first
    assert degrees(reading) == pytest.approx(math.degrees(angles.max()), abs=0.06)
    assert (pixels(scene) != before[0]).any()
    assert (pixels(wrist) != before[1]).any()
    plot = page.locator(".u-over").first
    plot.hover()
    expect(page.locator(".values").last).to_contain_text("at 10.")
    expect(clock).to_contain_text(f"{time:.1f} /")
    plot.click()
    expect(clock).to_contain_text("10.")

    page.get_by_role("button", name="Cycle 1").click()
    expect(page.locator(".scene .tag")).to_have_text(["left j6 · wrong setting"])
    expect(page.locator(".joint.failing b")).to_have_text(["j6"])
    assert red_pixels(scene) > of_the_furniture + 100
    page.get_by_label("Compare with").select_option("2")
    expect(page.locator(".stage > .tag")).to_have_text(["Cycle 1", "Cycle 2"])


def test_a_follower_goes_where_its_leader_is_dragged_and_the_library_is_sent_once(jupyter):
    sl.Twin("piper", folder=jupyter.folder / "rig").inject("jammed", "left_follower")
    large = []

    def listen(socket):
        socket.on("framereceived", lambda frame: len(frame) > 300_000 and large.append(len(frame)))

    jupyter.browser.on("page", lambda page: page.on("websocket", listen))
    console = "sl.Case(sl.Twin.open('rig')).console.replay"
    page = jupyter.run(f"import spine_lab as sl\n{console}", console)
    expect(page.get_by_label(SCENE)).to_have_count(2)
    assert len(large) == 1
    page.get_by_role("button", name="Drag a leader").first.click()
    (handle := page.get_by_title("Drag the left leader")).hover()
    box = handle.bounding_box()
    page.mouse.down()
    page.mouse.move(box["x"] - 70, box["y"] + 12, steps=2)
    page.mouse.up()
    goal = math.degrees(float(page.get_by_label("left j1").input_value()))
    assert abs(goal) > 10
    page.wait_for_function(
        """(goal) => {
            const text = document.querySelector('.dragging .values .follower').textContent;
            return Math.abs(parseFloat(text.replace('\u2212', '-')) - goal) < 1;
        }""",
        arg=goal,
    )
    page.get_by_label("left gripper").press("Home")
    expect(page.locator(".dragging .scene .tag")).to_contain_text(["left gripper"])


def test_a_report_shows_a_still_in_jupyterlab_until_it_is_trusted(jupyter, rewrite):
    twin = sl.Twin("xtrainer", folder=jupyter.folder / "rig")
    twin.inject("flipped_sign", "left_leader")
    name = "</script><b id=mine>"
    rewrite(twin, "dobot_settings.ini", r"(joint_signs *= *)1,", rf"\1{name},")
    (case := sl.Case(twin)).start()
    case.auto()
    case.report(jupyter.folder / "report.html")
    page = jupyter.visit("report.html")
    report = page.frame_locator(".jp-HTMLViewer iframe")
    expect(report.locator("h2").first).to_have_text("Causes and repairs")
    expect(report.locator(".card.right").first).to_contain_text(name)
    expect(report.get_by_alt_text("A drawing of the arms")).to_be_visible()
    expect(report.get_by_text("Trust HTML")).to_be_visible()
    page.get_by_role("button", name="Trust HTML").click()
    expect(report.locator("figure.joint")).to_have_count(7)
    expect(report.get_by_text("Trust HTML")).to_have_count(0)
    expect(report.locator("#mine")).to_have_count(0)
    assert pixels(report.get_by_label(SCENE).first)[..., 3].mean() > 50
