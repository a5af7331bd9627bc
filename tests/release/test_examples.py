"""The release's examples and notebooks run on today's code.

Those that are still in today's tree are left to tests/test_docs.py and tests/ui/test_notebooks.py.
"""

import ast
import re
import subprocess
from pathlib import Path

import nbformat
import pytest

ROOT = Path(__file__).parents[2]
RELEASE = "2fe59cc"


def git(*arguments):
    return subprocess.check_output(["git", *arguments], cwd=ROOT, encoding="utf-8")


def released(pattern):
    """Return the release's paths that match, as parameters."""
    try:
        paths = git("ls-tree", "-r", "--name-only", RELEASE).splitlines()
    except (OSError, subprocess.CalledProcessError):
        paths = []
    absent = pytest.mark.skip(reason=f"needs git, and a clone that has the commit {RELEASE}")
    return [p for p in paths if re.fullmatch(pattern, p)] or [pytest.param("", marks=absent)]


def examples_in(text):
    return re.findall(r"(?s)```python\n(.*?)```", text)


def code_in(notebook):
    return [cell.source for cell in notebook.cells if cell.cell_type == "code"]


@pytest.mark.parametrize("path", released(r"README\.md|docs/[^/]+\.md"))
def test_the_examples_of_a_page_still_run(path, tmp_path, monkeypatch):
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md")]
    todays = {example for page in pages for example in examples_in(page.read_text("utf-8"))}
    gone = [e for e in examples_in(git("show", f"{RELEASE}:{path}")) if e not in todays]
    if not gone:
        pytest.skip("today's docs have each of its examples")
    monkeypatch.chdir(tmp_path)
    for example in gone:
        exec(compile(example, f"{RELEASE}:{path}", "exec"), {})


def names_in(cells, use):
    nodes = ast.walk(ast.parse("\n".join(cells)))
    return {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, use)}


def cells_to_run(released, todays):
    """Leave out the cells that today's notebook ends with, if they use no earlier variable."""
    for count in range(len(released)):
        if (rest := released[count:]) == todays[count:]:
            assigned = names_in(released[:count] + todays[:count], ast.Store)
            if not assigned or assigned.isdisjoint(names_in(rest, ast.Load)):
                return count
    return len(released)


def test_only_an_ending_that_stands_by_itself_is_left_to_todays_notebook():
    cells = ["table = 1", "print(table)", "print(2)"]
    assert cells_to_run(cells, cells) == 0
    assert cells_to_run(cells, ["table = 3", *cells[1:]]) == 2
    assert cells_to_run(cells, [*cells[:2], "print(3)"]) == cells_to_run(cells, []) == 3


@pytest.mark.parametrize(
    "in_full", [False, pytest.param(True, marks=pytest.mark.system)], ids=["small", "in_full"]
)
@pytest.mark.parametrize("path", released(r"notebooks/.+\.ipynb"))
def test_a_notebook_still_runs(path, run_notebook, in_full):
    notebook = nbformat.reads(git("show", f"{RELEASE}:{path}"), as_version=4)
    todays = code_in(nbformat.read(ROOT / path, 4)) if (ROOT / path).exists() else []
    if not (count := cells_to_run(code_in(notebook), todays)):
        pytest.skip("today's notebook has the same code")
    notebook.cells = [cell for cell in notebook.cells if cell.cell_type == "code"][:count]
    run_notebook(notebook, in_full)
    shown = (c for c in notebook.cells if "answer" not in c.metadata.get("tags", ()))
    assert all(cell.outputs for cell in shown if cell.cell_type == "code")
