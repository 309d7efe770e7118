"""The rows that Student-t errors discount."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bayesreg.fit import Fit
from bayesreg.plot import canvas
from bayesreg.plot.canvas import COLOURS, GREY

_LOW = 0.5
_MOST_NAMED = 8


def row_weights(fit: Fit, *, ax: Axes | None = None) -> Figure:
    """How much each row counts under Student-t errors. The lowest, below ½, carry their labels."""
    canvas.require(fit, Fit, "model.fit()")
    weights = fit.row_weights()
    figure, ax = canvas.axes(ax)
    heights, places = weights.to_numpy(), canvas.row_axis(ax, weights.index)
    low = heights < _LOW
    ax.axhline(1, color=GREY, linewidth=0.8)
    area = np.clip(300 / len(weights) ** 0.5, 4, 26)
    for rows, colour in ((~low, COLOURS[0]), (low, COLOURS[1])):
        ax.scatter(places[rows], heights[rows], area, colour, linewidths=0, clip_on=False)
    for row in np.argsort(heights)[: min(low.sum(), _MOST_NAMED)]:
        label = canvas.wrapped(weights.index[row], 20)
        ax.annotate(
            label,
            (places[row], heights[row]),
            (0, 5),
            textcoords="offset points",
            ha="center",
            size="small",
        )
    ax.set(ylabel="Weight", ylim=(0, None))
    return figure
