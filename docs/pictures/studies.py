"""Draws the pictures of recording-check.md, sim-to-real.md and tasks.md.

Run it as `python docs/pictures/studies.py`.
"""

import PIL.Image
from matplotlib.figure import Figure

from rigs import DOCS, run_example


def save(figure: Figure, name: str) -> None:
    """Write a figure with a palette, which keeps the file small."""
    path = DOCS / "images" / name
    figure.savefig(path, dpi=100, bbox_inches="tight")
    PIL.Image.open(path).convert("RGB").quantize(255).save(path, optimize=True)


if __name__ == "__main__":
    save(run_example("recording-check.md")["check"].plot(), "recording-check.png")
    save(run_example("sim-to-real.md")["fit"].plot(), "fit.png")
    PIL.Image.fromarray(run_example("tasks.md")["image"]).save(DOCS / "images/pick-and-place.png")
