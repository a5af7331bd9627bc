"""The replay and the report, in a real JupyterLab."""

import pytest
from playwright.sync_api import expect

import spine_lab as sl
from spine_lab.assembly.building import build_profile

pytestmark = pytest.mark.system


def picture(canvas):
    """Return what a canvas holds, once the frame that is due has been drawn."""
    return canvas.evaluate(
        "canvas => new Promise(requestAnimationFrame).then(() => canvas.toDataURL())"
    )


def test_play_moves_the_arms_of_an_so101(jupyter):
    build_profile(twin := sl.Twin("so101", folder=jupyter.folder / "rig"))
    assert sl.Case(twin).start().ready
    page = jupyter.run("import spine_lab as sl\nsl.Case(sl.Twin.open('rig')).replay()")
    expect(page.locator("figure.joint")).to_have_count(6)
    scene = page.get_by_label("3D view of the arms")
    at_rest = picture(scene)
    page.get_by_label("Speed").select_option("4")
    page.get_by_role("button", name="Play").click()
    page.wait_for_function("document.querySelector('.timeline input').value > 5")
    assert picture(scene) != at_rest
