"""The rig console, the builder and a study, in a real JupyterLab."""

import re

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.system


def click(within, name, then):
    within.get_by_role("button", name=name, exact=True).click()
    expect(within.get_by_text(then).first).to_be_visible()
    expect(within.locator(".working")).to_be_empty()


def restart_and_run(jupyter, page, cells):
    page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    page.get_by_text("| Idle").wait_for()
    expect(page.locator(".console [data-row=commands]").first).to_have_css("pointer-events", "none")
    notice = "el => getComputedStyle(el, '::before').content"
    assert "Run the cells again" in page.locator(".console-host").first.evaluate(notice)
    jupyter.command(page, "notebook:clear-all-cell-outputs")
    page.locator(".jp-Notebook h1").click()
    for _ in range(cells):
        page.keyboard.press("Shift+Enter")


def test_the_first_notebook_goes_from_a_broken_rig_to_its_report(jupyter):
    page = jupyter.open("01-debug-a-rig", cells=4)
    page.set_viewport_size({"width": 1366, "height": 768})
    console = page.locator(".console")
    part, history = console.get_by_label("Part"), console.get_by_label("History")
    click(console, "Start", then="4 blockers")
    assert console.bounding_box()["height"] < page.locator(".jp-Notebook").bounding_box()["height"]

    # The diagram selects a part at the bench, by mouse and by keyboard, and explains its figure.
    diagram = console.get_by_label("Wiring diagram")
    diagram.get_by_role("button", name="network switch").click()
    expect(part).to_have_value("network_switch")
    expect(console.get_by_role("button", name="Power cycle")).to_be_visible()
    page.keyboard.press("ArrowLeft")
    expect(part).to_have_value("control_cable")
    figure = diagram.get_by_role("button", name="control cable").locator(".mark").text_content()
    expect(console.get_by_label("Bench")).to_contain_text(re.compile(f"{figure} = .*% \\+ .*%"))

    # At 520 pixels nothing sticks out, and the evidence has most of the width.
    page.set_viewport_size({"width": 520, "height": 768})
    jupyter.command(page, "application:toggle-left-area")
    console.get_by_role("tab", name="Checks").click()
    expect(console).to_have_css("display", "flex")
    assert console.evaluate("el => el.scrollWidth <= el.clientWidth")
    for evidence in (".finding", ".evidence td:last-child"):
        width = console.locator(evidence).first.bounding_box()["width"]
        assert width > 0.7 * console.bounding_box()["width"]
    page.set_viewport_size({"width": 1366, "height": 768})

    click(console, "Reseat", then="Reseat the control cable: done")
    click(console, "Done", then="3 blockers")
    restart_and_run(jupyter, page, cells=4)
    expect(page.get_by_text("Resumed rigs/xtrainer-1")).to_be_visible()
    expect(history).to_contain_text("By hand: reseat the control cable")

    # A needed edit is rejected, and comes back. The keyboard's focus stays on the next button.
    click(console, "Approve", then="2 blockers")
    click(console, "Reject", then="What is left was rejected")
    expect(console.get_by_role("button", name="Offer it again")).to_be_focused()
    page.keyboard.press("Enter")
    expect(console.get_by_role("button", name="Approve")).to_be_enabled()
    click(console, "Approve", then="checks passed")
    expect(console.locator("figure.joint")).to_have_count(7)
    click(console, "Finish", then="the rig teleoperates")
    with page.expect_popup() as report:
        console.get_by_role("button", name="Open the report").click()
    expect(report.value.get_by_role("heading", level=1)).to_contain_text("case report")
    expect(report.value.locator(".scene canvas").first).to_be_visible()


def test_the_bench_has_a_computer_and_a_repair_there_is_in_the_history(jupyter):
    page = jupyter.run(
        "import spine_lab as sl\nrig = sl.Twin('xtrainer')\n"
        "fault = next(f for f in sl.catalogue('xtrainer') if f.kind == 'stale_server')\n"
        "rig.inject(fault.kind, fault.target)\nsl.Case(rig)"
    )
    console = page.locator(".console")
    click(console, "Start", then="Not ready")
    expect(console.get_by_label("Part")).to_have_value("computer")
    click(console, "Inspect", then="a stray program listens")
    click(console, "End stray programs", then="the computer: done")
    click(console, "Run a cycle", then="checks passed")
    expect(console.get_by_label("History")).to_contain_text("Mended by hand")
    expect(console.locator(".repair")).to_contain_text("Configure the computer")


def test_the_builders_cell_can_be_run_again_and_a_study_interrupted(jupyter):
    page = jupyter.run(
        "import spine_lab as sl\nrig = sl.Twin('so101')", "sl.ProfileBuilder(rig, live=False)"
    )
    builder, cell = page.locator(".sheet"), page.locator(".jp-CodeCell .cm-content")
    for _ in range(2):
        builder.get_by_role("button", name="Build the profile").click()
        expect(builder.get_by_text("Are these the commands")).to_be_visible()
        cell.nth(1).press("Control+Enter")
        expect(builder.get_by_text("Are these the commands")).to_have_count(0)

    cell.nth(2).fill("sl.Study(scenarios='paper').run('study', workers=1)")
    cell.nth(2).press("Control+Enter")
    expect(page.get_by_text("0/12")).to_be_visible()
    jupyter.command(page, "notebook:interrupt-kernel")
    expect(page.get_by_text("Interrupted. The trials")).to_be_visible()
    expect(page.get_by_text("Traceback")).to_have_count(0)
