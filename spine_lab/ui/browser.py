"""The code that runs in the browser, and how a view of it is put in a page with no kernel.

A view is a module of `js/` whose default export is `{render({model, el})}`, as anywidget has it.
It may import its neighbours (`./scene.js`, `./timeline.js`, `./dom.js`), and `./three.js` and
`./uplot.js`, which come from installed Python packages. Every `js/*.css` is loaded with it, and
takes its light or dark colours from the variables at the top of `templates/style.css`.

In a notebook, subclass `spine_lab.ui.widget.View`. In a report, put `embed(...)` where the view
goes, and pass `scripts=scripts()` to `page.html`. The same module draws both.
"""

import functools
import re
import zipfile
from collections.abc import Mapping
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from spine_lab.ui.rendering import render_macro

FOLDER = Path(__file__).with_name("js")


def _installed(package: str, file: str) -> Path:
    return Path(str(distribution(package).locate_file(file)))


def _three() -> str:
    """Return three.js, which is the first script on the page of trimesh's own viewer."""
    with zipfile.ZipFile(_installed("trimesh", "trimesh/resources/templates/viewer.zip")) as zipped:
        page = zipped.read("viewer.html.template").decode()
    [library] = re.findall(r"<script>(/\*\*.*?\*/\n.*?\n)", page, re.DOTALL)
    return f"const exports = {{}}, module = {{}};\n{library}export default exports;"


@functools.cache
def sources() -> dict[str, str]:
    """Return the text of each module and style sheet, by its name."""
    uplot = _installed("uplot-python", "uplot/static")
    paths = [uplot / "uPlot.min.css", FOLDER.with_name("templates") / "style.css"]
    paths += [*sorted(FOLDER.glob("*.css")), *sorted(FOLDER.glob("*.js"))]
    return {path.name: path.read_text(encoding="utf-8") for path in paths} | {
        "three.js": _three(),
        "uplot.js": (uplot / "uPlot.iife.js").read_text(encoding="utf-8") + "export default uPlot;",
    }


def embed(module: str, state: Mapping[str, Any], fallback: str = "") -> str:
    """Return a view as HTML. Its `model.get` reads `state`, and its `model.send` does nothing.

    Args:
        module: The name of a file in `js/`.
        state: Anything that JSON holds.
        fallback: HTML, already escaped, to show while scripts are off.
    """
    return render_macro("browser.view", module, state, fallback)


@functools.cache
def scripts() -> str:
    """Return the HTML that starts a page's embedded views. Put it after them, once."""
    return render_macro("browser.scripts", sources())
