"""Matplotlib figures that display once in a notebook, with no pyplot and no back end."""

import base64
import io
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.legend import Legend

MARKERS = "osD^vP*X<>"
_IN_THE_DARK = '[data-jp-theme-light="false"] .spine-plot {filter: invert(.93) hue-rotate(180deg)}'


class _InlineFigure(Figure):
    def _repr_png_(self) -> bytes:
        return _as_png(self)

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        """Draw it once. A plot is inverted in JupyterLab's dark themes, but a photo is not."""
        source = as_data_url(self)
        bundle = {"image/png": source.partition(",")[2]}
        if not any(axes.images for axes in self.axes):
            image = f'<img class="spine-plot" alt="A plot" src="{source}">'
            bundle["text/html"] = f"<style>{_IN_THE_DARK}</style>{image}"
        return bundle


def _as_png(figure: Figure, **options: Any) -> bytes:
    figure.savefig(file := io.BytesIO(), format="png", **options)
    return file.getvalue()


def as_data_url(figure: Figure, **options: Any) -> str:
    """Return a figure as a PNG that a page can hold. The options are those of `savefig`."""
    return f"data:image/png;base64,{base64.b64encode(_as_png(figure, **options)).decode()}"


def show_verbatim(legend: Legend) -> None:
    """Keep a legend from reading the dollar signs in a user's names as mathematics."""
    for text in legend.get_texts():
        text.set_parse_math(False)


def new_figure(
    rows: int, columns: int, width: float, height: float, **options: Any
) -> tuple[Figure, list[Axes]]:
    """Return a figure and its panels, each of a size in inches."""
    figure = _InlineFigure(figsize=(1 + width * columns, height * rows), layout="constrained")
    panels = list(figure.subplots(rows, columns, squeeze=False, **options).flat)
    for axes in panels:
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
    return figure, panels
