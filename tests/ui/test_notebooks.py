import os
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient
from playwright.sync_api import expect, sync_playwright

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"


@pytest.mark.parametrize(
    "path",
    sorted([*NOTEBOOKS.glob("*.ipynb"), *NOTEBOOKS.glob("labs/*.ipynb")]),
    ids=lambda path: path.stem,
)
def test_a_notebook_runs_from_top_to_bottom(path, tmp_path):
    notebook = nbformat.read(path, as_version=4)
    assert not any(cell.get("outputs") for cell in notebook.cells), "commit it without outputs"
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    shown = (c for c in notebook.cells if "answer" not in c.metadata.get("tags", ()))
    assert all(cell.outputs for cell in shown if cell.cell_type == "code")


@pytest.fixture
def lab(tmp_path):
    """Serve a copy of the notebooks with JupyterLab, on loopback, and give a page in Chromium."""
    for path in NOTEBOOKS.glob("*.ipynb"):
        shutil.copy(path, tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = [
        *("--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}"),
        "--IdentityProvider.token=test",
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
    ]
    homes = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR")
    environment = os.environ | dict.fromkeys(homes, str(tmp_path / ".jupyter"))
    command = [sys.executable, "-m", "jupyterlab", *options]
    with subprocess.Popen(command, cwd=tmp_path, env=environment) as server:
        try:
            while server.poll() is None and not answers(port):
                time.sleep(0.2)
            with sync_playwright() as playwright:
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
                page = browser.new_page(
                    base_url=f"http://127.0.0.1:{port}", viewport={"width": 1400, "height": 1500}
                )
                page.set_default_timeout(90_000)
                yield page
                page.screenshot(path=tmp_path / "last.png")
        finally:
            server.terminate()


def open_and_run(page, name, cells):
    page.goto(f"/lab/tree/{name}.ipynb?token=test")
    page.get_by_text("| Idle").wait_for()
    page.get_by_role("button", name="No", exact=True).click()  # To Jupyter's offer of news.
    page.locator(".jp-Notebook h1").click()
    for _ in range(cells):
        page.keyboard.press("Shift+Enter")


def answers(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.mark.system
@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on the PATH")
def test_clicking_through_the_first_notebook_closes_its_case(lab, tmp_path):
    def click(label, then):
        console.get_by_role("button", name=label, exact=True).click()
        expect(console.get_by_text(then).first).to_be_visible(timeout=90_000)
        expect(console.get_by_text("Working")).to_have_count(0, timeout=90_000)
        console.screenshot(path=tmp_path / f"{then}.png")

    open_and_run(lab, "01-debug-a-rig", cells=4)
    console = lab.locator(".spine")
    click("Start", then="4 blockers")
    click("Reseat", then="Reseat the control cable")
    click("Done", then="3 blockers")
    click("Approve", then="2 blockers")
    click("Approve", then="checks passed")
    console.get_by_text("Motion", exact=True).click()
    expect(console.locator("svg.plot")).to_have_count(14)
    console.get_by_text("3D", exact=True).click()
    replay = console.frame_locator("iframe")
    before = replay.locator("canvas").screenshot()
    replay.get_by_label("Time").press("End")
    assert replay.locator("canvas").screenshot(path=tmp_path / "3d.png") != before
    click("Finish", then="the rig teleoperates")


@pytest.mark.system
@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on the PATH")
def test_a_mission_is_started_amended_interrupted_and_replayed(lab, tmp_path):
    open_and_run(lab, "03-team-mission", cells=4)
    console = lab.locator(".jupyter-widgets.spine").first
    console.get_by_role("button", name="Run").click()
    expect(console.locator("g.running").first).to_be_visible(timeout=90_000)
    console.locator("textarea").fill("Send Husky to the library.")
    console.get_by_role("button", name="Amend").click()
    expect(console.locator("g.object.new").first).to_be_attached(timeout=90_000)
    expect(console.get_by_text("go to library").first).to_be_attached()
    console.screenshot(path=tmp_path / "running.png")
    console.get_by_role("button", name="Interrupt").click()
    expect(console.get_by_text("The user interrupted the mission.")).to_be_visible(timeout=90_000)
    console.locator(".noUi-handle").press("Home")
    expect(console.get_by_text("At 0 s")).to_be_visible(timeout=90_000)
    expect(console.locator("g.object.new")).to_have_count(0)
