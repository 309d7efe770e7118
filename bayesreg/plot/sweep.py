"""How the answer changes with the prior."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bayesreg.errors import BayesregError
from bayesreg.plot import canvas
from bayesreg.plot.canvas import COLOURS, GREY

_MOST_MARKERS = 30
_FACTOR = "log₁₀ Bayes factor"


def sensitivity(table: pd.DataFrame) -> Figure:
    """The estimate and its interval, the Bayes factor and the elpd, from `Model.sensitivity`.

    A panel is left out if its quantity is undefined under every prior.
    """
    needed = {"mean", "lower", "upper", "log_bayes_factor"}
    if not isinstance(table, pd.DataFrame) or not needed.issubset(table.columns):
        raise BayesregError("This plot takes the table that model.sensitivity() returns.")
    term, scaled = table.attrs.get("term", "estimate"), table.index.name == "scale"
    table = table.sort_index() if scaled else table
    curves = {
        f"beta[{term}]": table["mean"],
        _FACTOR: table["log_bayes_factor"] / np.log(10),
        "elpd": table.get("elpd", table["mean"] * np.nan),
    }
    shown = [name for k, name in enumerate(curves) if not k or curves[name].notna().any()]
    figure, grid = canvas.several(len(shown))
    x = table.index.to_numpy() if scaled else np.arange(len(table))
    style = ("-" if scaled else "") + ("o" if not scaled or len(table) <= _MOST_MARKERS else "")
    for ax, name in zip(grid, shown, strict=True):
        ax.plot(x, curves[name].to_numpy(), style, color=COLOURS[0], markersize=4)
        ax.set_ylabel(canvas.wrapped(name, 28))
        if scaled:
            _scale_axis(ax)
        else:
            canvas.name_ticks(ax, list(table.index))
            ax.set_xlabel("prior")
        if name == _FACTOR:
            ax.axhline(0, color=GREY, linewidth=0.8)
        if name == "elpd":  # differences under 4 mean little, so they must not fill the axis
            best = curves[name].max()
            ax.update_datalim([(x[0], best - 4), (x[0], best + 0.2)])
            ax.autoscale(axis="y")
    if scaled:
        grid[0].fill_between(x, table["lower"], table["upper"], color=COLOURS[0], alpha=0.2, lw=0)
    else:
        grid[0].vlines(x, table["lower"], table["upper"], color=COLOURS[0])
    return figure


def _scale_axis(ax: Axes) -> None:
    ax.axvline(1, color=GREY, linestyle=":", linewidth=1)
    ax.set_xscale("log")
    ax.xaxis.set_major_formatter("{x:g}")
    ax.minorticks_off()
    ax.set_xlabel("prior sd ÷ the model's own")
