"""What every plot shares: its figure, its colours, and labels that stay plain text."""

import math
import re
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import Any

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bayesreg.arrays import Array
from bayesreg.errors import BayesregError

# Okabe and Ito's colours, which people with any common colour blindness can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
GREY = "#6b6b6b"
MOST_POINTS = 3000
# Not a seed that people pick, or a plot's random numbers would be those of their simulated data.
SEED = 0x9E3779B97F4A7C15

_on_screen = ContextVar("on_screen", default=True)


def panels(rows: int, columns: int, size: tuple[float, float] = (4.6, 3.4)) -> tuple[Figure, Any]:
    """A new figure, and its axes as a flat array. `size` is one panel's, in inches."""
    figure = _new_figure(figsize=(size[0] * columns, size[1] * rows), layout="constrained")
    grid = figure.subplots(rows, columns, squeeze=False)
    for ax in grid.flat:
        ax.spines[["top", "right"]].set_visible(False)
    return figure, grid.ravel()


def axes(ax: Axes | None) -> tuple[Figure, Axes]:
    """The user's axes and their figure, or new ones."""
    if ax is None:
        figure, (new,) = panels(1, 1, (6.4, 4.2))
        return figure, new
    if not isinstance(ax, Axes):
        raise BayesregError(f"ax must be one Matplotlib Axes; got {type(ax).__name__}.")
    return _shown_once(ax.get_figure(root=True)), ax  # type: ignore[arg-type]


def several(count: int, ax: Axes | None = None) -> tuple[Figure, list[Axes]]:
    """`count` small panels in even rows, or the user's axes where one panel is enough."""
    if count == 1:
        figure, only = axes(ax)
        return figure, [only]
    if ax is not None:
        raise BayesregError(f"ax= holds one panel, and this plot has {count}. Name one parameter.")
    rows = math.ceil(count / 3)
    figure, grid = panels(rows, math.ceil(count / rows), (3.2, 2.8))
    for spare in grid[count:]:
        spare.remove()
    return figure, list(grid[:count])


@contextmanager
def off_screen() -> Iterator[None]:
    """Figures made within are unknown to pyplot: no window opens, and none needs closing."""
    token = _on_screen.set(False)
    try:
        yield
    finally:
        _on_screen.reset(token)


def plain(text: object) -> str:
    """Users' text as a label: Matplotlib would typeset whatever lies between two dollar signs."""
    return re.sub(r"[\x00-\x09\x0b-\x1f]", " ", str(text)).replace("$", r"\$")


def wrapped(text: object, width: int = 40) -> str:
    """A plain label that a long name cannot stretch beyond three lines."""
    return plain(textwrap.fill(str(text), width, max_lines=3, placeholder="…"))


def caption(ax: Axes, *sentences: str) -> None:
    """Small print above the axes, on what the picture alone would not tell."""
    text = wrapped(" ".join(filter(None, sentences)), math.ceil(17 * _inches(ax)))
    ax.set_title(text, loc="left", fontsize="small", color=GREY)


def legend(ax: Axes, entries: Sequence[tuple[Artist, str]]) -> None:
    """Labels come beside their artists: Matplotlib hides an artist's own if it starts with _."""
    handles, labels = zip(*entries, strict=True)
    ax.legend(handles, labels, loc="best", fontsize="small", framealpha=0.7, edgecolor="none")


def name_ticks(ax: Axes, names: Sequence[object]) -> None:
    """Names at x = 0, 1, 2, …: slanted if they would collide, and thinned if they still would."""
    inches = _inches(ax)
    places = range(0, len(names), math.ceil(len(names) / (7 * inches)))
    room = int(11 * inches / len(places))
    if all(len(word) <= room for name in names for word in str(name).split()):
        ax.set_xticks(places, [wrapped(names[i], max(room, 2)) for i in places])
    else:
        labels = [wrapped(names[i], 24) for i in places]
        ax.set_xticks(places, labels, rotation=55, ha="right", rotation_mode="anchor", size="small")
    ax.set_xlim(-0.5, len(names) - 0.5)


def row_axis(ax: Axes, index: pd.Index) -> Array:
    """Where each row stands on the x axis: at its own number, if the rows are numbered."""
    numbered = index.dtype.kind in "iu" and index.is_unique and not index.hasnans
    ax.set_xlabel("Row" if numbered else "Position of the row (labels give its name)")
    ax.locator_params(axis="x", nbins=5, integer=True)
    return np.asarray(index, dtype=float) if numbered else np.arange(len(index))


def largest(values: Array, count: int) -> Array:
    """The places of the largest values, in no order."""
    count = min(count, int(np.isfinite(values).sum()))
    return np.argpartition(-values, count - 1)[:count]  # NaN goes last


def thinning(n: int) -> str:
    return f"A sample of the {n:,} rows is drawn, with the extremes" if n > MOST_POINTS else ""


def require(value: object, kind: type, example: str) -> None:
    """Refuse to plot the wrong kind of thing, such as a Model in place of its Fit."""
    if not isinstance(value, kind):
        raise BayesregError(
            f"This plot takes a {kind.__name__}, as from {example}; got {type(value).__name__}."
        )


def _inches(ax: Axes) -> float:
    return float(ax.bbox.width / ax.figure.dpi)


def _new_figure(**options: Any) -> Figure:
    if not _on_screen.get():
        return Figure(**options)
    import matplotlib.pyplot as plt

    return _shown_once(plt.figure(**options))


def _shown_once(figure: Figure) -> Figure:
    """A notebook shows a cell's value and then every open figure, so being shown must close it."""
    if "inline" in (matplotlib.get_backend(auto_select=False) or ""):
        import matplotlib.pyplot as plt

        figure._repr_html_ = partial(plt.close, figure)  # type: ignore[method-assign]
    return figure
