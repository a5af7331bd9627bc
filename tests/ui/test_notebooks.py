from pathlib import Path

import nbformat
import pytest

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"


@pytest.mark.parametrize(
    "in_full", [False, pytest.param(True, marks=pytest.mark.system)], ids=["small", "in_full"]
)
@pytest.mark.parametrize(
    "path",
    sorted([*NOTEBOOKS.glob("*.ipynb"), *NOTEBOOKS.glob("labs/*.ipynb")]),
    ids=lambda path: path.stem,
)
def test_a_notebook_runs_from_top_to_bottom(path, run_notebook, in_full):
    notebook = nbformat.read(path, as_version=4)
    assert not any(cell.get("outputs") for cell in notebook.cells), "commit it without outputs"
    run_notebook(notebook, in_full)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert [o.evalue for o in outputs if o.output_type == "error"] == []  # A display that raised.
    assert not any("pybullet build time" in output.get("text", "") for output in outputs)
    shown = (c for c in notebook.cells if "answer" not in c.metadata.get("tags", ()))
    assert all(cell.outputs for cell in shown if cell.cell_type == "code")
