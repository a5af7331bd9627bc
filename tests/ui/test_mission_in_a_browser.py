"""The mission console and its report, in a real JupyterLab."""

import re

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.system


def click(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def say(console, text):
    console.get_by_label("Mission", exact=True).fill(text)
    console.get_by_label("Mission", exact=True).press("Enter")


def centre(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def place(console, name):
    return centre(console.locator(f".map-node[title^='{name}']"))


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=2)
    page.mouse.up()
    settle(page)


def settle(page):
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")


def test_a_mission_is_paused_interrupted_replayed_and_followed_by_another(jupyter):
    page = jupyter.run(
        "import spine_lab as sl\nteam = sl.FieldTwin('campus', ['spot', 'uav'])\nteam.prior",
        "sl.Mission('Spot, go to road 1, then the sports field, then the library.', team)",
    )
    page.set_viewport_size({"width": 1366, "height": 768})
    expect(page.locator(".map-only").get_by_text("greenhouse")).to_be_visible()
    console = page.locator(".mission:not(.map-only)")
    click(console, "Run")
    assert console.bounding_box()["height"] < page.locator(".jp-Notebook").bounding_box()["height"]
    expect(console.locator(".task[data-status=running]")).to_contain_text("sports field")
    click(console, "Pause")
    expect(console.locator("[data-robot=spot_1]")).to_contain_text("paused")
    click(console, "Interrupt")
    expect(console.get_by_text("The user interrupted the mission.")).to_be_visible()

    # Fault 9: the three views agree on what was cut short. Fault 11: arrows, and whole labels.
    assert console.locator(".task").evaluate_all("all => all.map(el => el.dataset.status)") == [
        *("done", "cut short", "not started")
    ]
    bar = console.locator(".gantt-bar[data-status='cut short']")
    expect(console.locator(".gantt-bar").first).to_contain_text("go to road 1")
    expect(console.locator(".task-graph .arrow")).to_have_count(2)
    spot = console.get_by_label("spot_1 on the map").locator("span")
    assert centre(spot)[0] > place(console, "road_1")[0] - 9

    # One selection, and one time cursor.
    console.locator(".task", has_text="sports field").click()
    expect(bar).to_have_attribute("aria-pressed", "true")
    expect(console.locator("[data-robot=spot_1]")).to_have_attribute("aria-pressed", "true")
    assert centre(console.locator(".map-target")) == pytest.approx(place(console, "sports"), abs=1)
    console.get_by_label("Time", exact=True).fill("12")
    expect(console.locator(".task[data-status=running]")).to_contain_text("road 1")
    expect(console.locator("[data-robot=spot_1]")).to_contain_text("go to road 1")
    assert place(console, "gate")[0] < centre(spot)[0] < place(console, "road_1")[0] - 9

    # Fault 10: the export is of the second mission, whose question a click has answered.
    console.get_by_label("Speed").select_option("1000")
    say(console, "Inspect the door.")
    click(console, "door_2")
    expect(console.get_by_text(re.compile("done after"))).to_be_visible()
    console.get_by_text("Export").click()
    with page.expect_download() as download:
        click(console, "Report")
    download.value.save_as(report := jupyter.folder / "second.html")
    (page := jupyter.browser.new_page()).goto(report.as_uri())
    expect(page.locator("p.message")).to_have_text("Inspect the door.")
    expect(page.locator(".gantt-bar")).to_contain_text("inspect door 2")


def test_the_map_zooms_pans_takes_a_keep_out_and_turns_to_3d(jupyter):
    page = jupyter.run(
        "import spine_lab as sl\nsl.Mission('Go to the quad.', sl.FieldTwin('campus', ['spot']))"
    )
    console = page.locator(".mission")
    expect(console.get_by_text("cafeteria", exact=True)).to_be_visible()
    quad, gym = place(console, "quad"), place(console, "gym")
    page.mouse.move(*quad)
    page.mouse.wheel(0, -120)
    page.wait_for_timeout(200)
    settle(page)
    assert place(console, "quad") == pytest.approx(quad, abs=2)
    assert place(console, "gym")[0] > gym[0] + 10
    x, y = quad
    drag(page, (x + 30, y + 30), (x + 70, y + 10))
    x, y = place(console, "quad")
    assert (x, y) == pytest.approx((quad[0] + 40, quad[1] - 20), abs=2)

    click(console, "⊘ Keep-out")
    drag(page, (x - 15, y - 15), (x + 15, y + 15))
    expect(console.get_by_label("Lift this keep-out")).to_be_visible()
    click(console, "Run")
    expect(console.locator(".mission-note[data-kind=impossible]")).to_contain_text("keep")
    click(console, "Lift this keep-out")
    click(console, "3D")
    console.get_by_label("Speed").select_option("1000")
    click(console, "Run")
    expect(console.locator(".mission-note[data-kind=done]")).to_be_visible()
    settle(page)
    at_the_quad = centre(console.locator(".scene .tag"))
    console.get_by_label("Time", exact=True).fill("0")
    settle(page)
    settle(page)
    assert centre(console.locator(".scene .tag"))[1] > at_the_quad[1] + 10


def test_a_banner_asks_for_hands_and_the_robots_case_follows_its_repair(jupyter):
    page = jupyter.run(
        "import spine_lab as sl\n"
        "pressed = {'kind': 'latched', 'target': 'spot_1 estop', 'at_s': 3}\n"
        "team = sl.FieldTwin('campus', ['spot'], faults=[pressed], crew=False)\n"
        "sl.Mission('Go to road 1.', team)",
        "sl.Case(team.rig('spot_1'))",
    )
    console, case = page.locator(".mission"), page.locator(".jp-CodeCell .jp-OutputArea").nth(1)
    expect(case.get_by_text("No case yet")).to_be_visible()
    click(console, "Run")
    expect(console.locator(".mission-banner")).to_contain_text("spot_1 needs hands")
    expect(case.get_by_text("Release the emergency stop").first).to_be_visible()
    click(case, "Release")
    expect(case.get_by_role("button", name="Done")).to_be_enabled()
    click(case, "Done")
    expect(console.locator(".mission-note[data-kind=done]")).to_be_visible()
    expect(console.locator(".mission-banner")).to_be_empty()
    expect(case.get_by_role("button", name="Finish")).to_have_count(0)  # Fault 12
    expect(case.locator(".notice.bad")).to_have_count(0)


def test_on_a_large_site_the_map_frames_the_trails_until_it_is_fitted(jupyter):
    page = jupyter.run(
        "import spine_lab as sl\n"
        "places = {'gate': [0, 0], 'barn': [400, 0], 'mast': [4000, 0]}\n"
        "site = {'regions': [{'name': name, 'coords': at} for name, at in places.items()]}\n"
        "sl.Mission('Fly to the barn.', sl.FieldTwin(site, ['uav'], radio_range=5000))"
    )
    console = page.locator(".mission")
    click(console, "Run")
    expect(console.locator(".mission-note[data-kind=done]")).to_be_visible()
    settle(page)
    box = console.locator(".mission-map").bounding_box()
    gate, barn = place(console, "gate")[0], place(console, "barn")[0]
    assert box["x"] < gate < barn - box["width"] / 3 and barn < box["x"] + box["width"]
    click(console, "Fit the site")
    settle(page)
    assert place(console, "mast")[0] < box["x"] + box["width"]
