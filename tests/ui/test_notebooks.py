from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient
from playwright.sync_api import expect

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


@pytest.mark.system
def test_clicking_through_the_first_notebook_closes_its_case(jupyter, tmp_path):
    def click(label, then):
        console.get_by_role("button", name=label, exact=True).click()
        expect(console.get_by_text(then).first).to_be_visible(timeout=90_000)
        expect(console.get_by_text("Working")).to_have_count(0, timeout=90_000)
        console.screenshot(path=tmp_path / f"{then}.png")

    page = jupyter.open("01-debug-a-rig", cells=4)
    console = page.locator(".spine")
    click("Start", then="4 blockers")
    click("Reseat", then="Reseat the control cable")
    click("Done", then="3 blockers")
    click("Approve", then="2 blockers")
    click("Approve", then="checks passed")
    expect(console.locator("figure.joint")).to_have_count(7)
    click("Finish", then="the rig teleoperates")
