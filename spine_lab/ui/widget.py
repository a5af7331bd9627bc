"""The base of notebook widgets that a module of `js/` draws. `browser.py` describes such modules.

    class Clock(View):
        module = "clock.js"
        time = traitlets.Float().tag(sync=True)

Everything travels over Jupyter's own connection. The JavaScript is sent once for each kernel.
"""

from typing import Any, ClassVar

import anywidget
import traitlets

from spine_lab.ui import browser


class _Library(anywidget.AnyWidget):
    """Holds the JavaScript and the style sheets for all views. It is never shown."""

    _esm = "export default {};"
    sources = traitlets.Dict().tag(sync=True)
    _current: ClassVar["_Library | None"] = None

    @classmethod
    def reference(cls) -> str:
        if cls._current is None or cls._current.comm is None:
            cls._current = cls(sources=browser.sources())
        return f"anywidget:{cls._current.model_id}"


class View(anywidget.AnyWidget):
    """A widget whose synced traits are the `model` of a JavaScript `module`."""

    module: ClassVar[str]
    _esm = (browser.FOLDER / "loader.js").read_text(encoding="utf-8")
    _module = traitlets.Unicode().tag(sync=True)
    _library = traitlets.Unicode().tag(sync=True)

    def __init__(self, **traits: Any) -> None:
        super().__init__(_module=self.module, _library=_Library.reference(), **traits)

    def embed(self, fallback: str = "") -> str:
        """Return it as it is now, as HTML for a page that ends with `browser.scripts()`."""
        names = (name for name in self.keys if name[0] != "_" and name != "layout")
        return browser.embed(self.module, {name: getattr(self, name) for name in names}, fallback)
