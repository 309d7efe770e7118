"""What every plot shares: its figure, its colours, and labels that stay plain text."""

from typing import Any

import matplotlib.pyplot as plt
from matplotlib.axes import Axes
from matplotlib.figure import Figure

# Okabe and Ito's colours, which people with any common colour blindness can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
GREY = "#6b6b6b"


def panels(rows: int, columns: int, size: tuple[float, float] = (4.6, 3.4)) -> tuple[Figure, Any]:
    """A new figure, and its axes as a flat array. `size` is one panel's, in inches."""
    figsize = (size[0] * columns, size[1] * rows)
    figure, grid = plt.subplots(rows, columns, figsize=figsize, layout="constrained", squeeze=False)
    for ax in grid.flat:
        ax.spines[["top", "right"]].set_visible(False)
    return figure, grid.ravel()


def axes(ax: Axes | None) -> tuple[Figure, Axes]:
    """The user's axes and their figure, or new ones."""
    if ax is None:
        figure, (new,) = panels(1, 1, (6.4, 4.2))
        return figure, new
    return ax.get_figure(root=True), ax  # type: ignore[return-value]


def plain(text: object) -> str:
    """Users' text as a label: Matplotlib would typeset whatever lies between two dollar signs."""
    return str(text).replace("$", r"\$")
