"""Matplotlib figures that display once in a notebook, with no pyplot and no back end."""

import base64
import io
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

MARKERS = "osD^vP*X<>"
_IN_THE_DARK = '[data-jp-theme-light="false"] .spine-plot {filter: invert(.93) hue-rotate(180deg)}'


class _InlineFigure(Figure):
    def _repr_png_(self) -> bytes:
        self.savefig(file := io.BytesIO(), format="png")
        return file.getvalue()

    def _repr_html_(self) -> str | None:
        """Return a plot that turns light on dark in JupyterLab's dark themes. A photo must not."""
        if any(axes.images for axes in self.axes):
            return None
        source = f"data:image/png;base64,{base64.b64encode(self._repr_png_()).decode()}"
        return f'<style>{_IN_THE_DARK}</style><img class="spine-plot" alt="A plot" src="{source}">'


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
