"""Plots of the least squares fit: R's diagnostics, the line against the mean, and test errors."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from scipy.special import ndtri

from bayesreg import arguments
from bayesreg.analyses.classical import Holdout, LeastSquares
from bayesreg.arrays import Array
from bayesreg.errors import BayesregError
from bayesreg.plot.canvas import (
    COLOURS,
    GREY,
    MOST_POINTS,
    SEED,
    axes,
    largest,
    panels,
    plain,
    row_axis,
    thinning,
    wrapped,
)

_CELLS = 70  # along each axis of the grid that thinned points must still cover
_EXTREMES = 10  # kept at each end of each axis
_GUIDE: dict[str, Any] = {"color": GREY, "linestyle": ":", "linewidth": 1}


def diagnostics(fit: Any, *, leverage: bool = False, labels: int = 3) -> Figure:
    """R's four diagnostic plots, for `model.ols()` or the least squares fit of a `Model` or `Fit`.

    Args:
        leverage: add the residuals against leverage, with contours of Cook's distance.
        labels: how many extreme rows to name in each panel.
    """
    rows = _Diagnosed.of(LeastSquares.of(fit), arguments.count("labels", labels, least=0))
    drawers: list[Callable[[Axes, _Diagnosed], None]] = [_residuals, _qq, _scale_location, _cooks]
    drawers += [_leverage] * bool(leverage)
    figure, grid = panels(2, 3 if leverage else 2)
    for ax, draw in zip(grid, drawers, strict=False):
        draw(ax, rows)
    if leverage:
        grid[-1].remove()
    thinned = f"\n{thinning(len(rows.index))}".rstrip()
    figure.suptitle(f"Least squares fit of {wrapped(rows.formula, 70)}{thinned}")
    return figure


def against_mean(fit: Any, *, ax: Axes | None = None) -> Figure:
    """The least squares line beside the unconditional mean, which is what R² sets it against.

    Unless the model has one numeric predictor, the horizontal axis holds the fitted values.
    """
    ols = LeastSquares.of(fit)
    formula, rows = ols.design.formula, ols.design.rows("Plotting")
    x = rows.columns.values[formula.predictors[0]] if len(formula.predictors) == 1 else None
    if isinstance(x, np.ndarray) and x.dtype.kind == "f":
        name, (along, line) = formula.predictors[0], _curve(ols, x)
    else:
        name, x = "Fitted values", ols.fitted.to_numpy()
        along = line = np.array([x.min(), x.max()])
    figure, ax = axes(ax)
    _points(ax, x, rows.y)
    mean = np.average(rows.y, weights=rows.weights)
    ax.axhline(mean, color=COLOURS[2], label="Unconditional mean")
    ax.plot(along, line, color=COLOURS[1], linestyle="--", label="Least squares")
    ax.set(xlabel=plain(name), ylabel=plain(formula.response.label))
    ax.set_title(thinning(len(x)), fontsize="small")
    ax.legend(frameon=False)
    return figure


def holdout(result: Holdout, metrics: str | Sequence[str] = "mse") -> Figure:
    """Each metric over the splits and, beside it, the paired differences from the first model."""
    if not isinstance(result, Holdout):
        raise BayesregError(f"Expected the result of model.holdout(); got {type(result).__name__}.")
    names = [metrics] if isinstance(metrics, str) else list(metrics)
    tables = [result.scores(name) for name in names]
    if not tables:
        raise BayesregError("metrics must name at least one metric, such as 'mse'.")
    if any(table.isna().any(axis=None) for table in tables):
        raise BayesregError("mape is undefined here, since some y is 0. Plot smape or mae.")
    pairs, rivals = tables[0].columns, result.paired().size
    figure, grid = panels(len(names), 1 + bool(rivals), (5.4, 1.4 + 0.5 * len(pairs)))
    for name, scores, row in zip(names, tables, grid.reshape(len(names), -1), strict=True):
        _boxes(row[0], scores)
        row[0].set_xlabel(f"{name.upper()} of {plain(result.scale)} on the test rows")
        if rivals:
            _boxes(row[1], result.paired(name))
            row[1].axvline(0, **_GUIDE)
            row[1].set_xlabel(f"{name.upper()} less that of {plain(pairs[0][0])}, split by split")
    figure.suptitle(f"Errors over {len(tables[0]):,} splits; a diamond marks the mean")
    return figure


@dataclass(frozen=True)
class _Diagnosed:
    """What the diagnostic panels draw, by row."""

    formula: str
    coefficients: int
    labels: int
    index: pd.Index
    fitted: Array
    residuals: Array
    standardized: Array
    leverage: Array
    cooks: Array

    @classmethod
    def of(cls, ols: LeastSquares, labels: int) -> "_Diagnosed":
        design, table = ols.design, ols.influence()
        weighted = ols.residuals.to_numpy() * np.sqrt(design.rows("Plotting").weights)
        measures = table[["standardized", "leverage", "cooks_distance"]].to_numpy().T
        about = (design.formula.text, len(design.names), labels, table.index)
        return cls(*about, ols.fitted.to_numpy(), weighted, *measures)

    def name(self, ax: Axes, x: Array, y: Array, size: Array) -> None:
        """Label the rows of the largest `size`, each on the side where there is room."""
        middle = np.mean(ax.get_xlim())
        for row in largest(size, self.labels):
            side = -1 if x[row] > middle else 1
            ax.annotate(
                plain(self.index[row]),
                (x[row], y[row]),
                xytext=(4 * side, 0),
                textcoords="offset points",
                ha="left" if side > 0 else "right",
                va="center",
                fontsize="small",
            )


def _residuals(ax: Axes, rows: _Diagnosed) -> None:
    _smoothed_points(ax, rows.fitted, rows.residuals)
    ax.axhline(0, **_GUIDE)
    rows.name(ax, rows.fitted, rows.residuals, np.abs(rows.residuals))
    ax.set(title="Residuals against fitted", xlabel="Fitted values", ylabel="Residuals")


def _qq(ax: Axes, rows: _Diagnosed) -> None:
    sample, n = rows.standardized, int(np.isfinite(rows.standardized).sum())
    shift = 3 / 8 if n <= 10 else 1 / 2  # R's plotting positions
    normal = np.full(len(sample), np.nan)
    normal[np.argsort(sample)[:n]] = ndtri((np.arange(1, n + 1) - shift) / (n + 1 - 2 * shift))
    _points(ax, normal, sample)
    quartiles = zip(ndtri([0.25, 0.75]), np.nanquantile(sample, [0.25, 0.75]), strict=True)
    ax.axline(*quartiles, **_GUIDE)
    rows.name(ax, normal, sample, np.abs(sample))
    ax.set(title="Normal Q-Q", xlabel="Theoretical quantiles", ylabel="Standardized residuals")


def _scale_location(ax: Axes, rows: _Diagnosed) -> None:
    roots = np.sqrt(np.abs(rows.standardized))
    _smoothed_points(ax, rows.fitted, roots)
    rows.name(ax, rows.fitted, roots, roots)
    ax.set(title="Scale-location", xlabel="Fitted values", ylabel="√|standardized residuals|")
    ax.set_ylim(bottom=0)


def _cooks(ax: Axes, rows: _Diagnosed) -> None:
    places = row_axis(ax, rows.index)
    shown = _shown(places, rows.cooks)
    ax.vlines(places[shown], 0, rows.cooks[shown], color=COLOURS[0], linewidth=1)
    rows.name(ax, places, rows.cooks, rows.cooks)
    ax.set(title="Cook's distance", ylabel="Cook's distance")
    ax.set_ylim(bottom=0)


def _leverage(ax: Axes, rows: _Diagnosed) -> None:
    _smoothed_points(ax, rows.leverage, rows.standardized)
    ax.axhline(0, **_GUIDE)
    ax.set(xlim=(0, ax.get_xlim()[1]), ylim=ax.get_ylim())
    h = np.linspace(0, min(ax.get_xlim()[1], 1), 200)[1:]
    for distance, style in ((0.5, "--"), (1, "-.")):
        contour = np.sqrt(distance * rows.coefficients * (1 - h) / h)
        if contour[-1] < np.abs(ax.get_ylim()).max():
            both = np.r_[h, np.nan, h], np.r_[contour, np.nan, -contour]
            ax.plot(*both, style, color=GREY, linewidth=1, label=f"Cook's distance {distance}")
            ax.legend(frameon=False, fontsize="small")
    rows.name(ax, rows.leverage, rows.standardized, rows.cooks)
    ax.set(title="Residuals against leverage", xlabel="Leverage", ylabel="Standardized residuals")
    ax.xaxis.set_major_locator(MaxNLocator(5))


def _curve(ols: LeastSquares, x: Array) -> tuple[Array, Array]:
    """The fit over the predictor's range, or at its values if a term is undefined between them."""
    along = np.linspace(x.min(), x.max(), 200)
    try:
        bands = ols.predict(along, weights=1.0 if ols.design.weights_column else None)
    except BayesregError:
        shown = _shown(x, x)
        order = shown[np.argsort(x[shown])]
        return x[order], ols.fitted.to_numpy()[order]
    return along, bands["mean"].to_numpy()


def _boxes(ax: Axes, samples: pd.DataFrame) -> None:
    drawn = ax.boxplot(
        samples.to_numpy(),
        orientation="horizontal",
        tick_labels=[
            f"{plain(model)}\n{'posterior mean' if method == 'bayes' else 'least squares'}"
            for model, method in samples
        ],
        widths=0.55,
        patch_artist=True,
        showmeans=True,
        medianprops={"color": "black"},
        meanprops={"marker": "D", "markerfacecolor": "white", "markeredgecolor": "black"},
        flierprops={"markersize": 3, "markeredgecolor": GREY},
    )
    for box, (_, method) in zip(drawn["boxes"], samples, strict=True):
        box.set_facecolor((COLOURS[0] if method == "bayes" else COLOURS[1], 0.5))
    ax.invert_yaxis()


def _points(ax: Axes, x: Array, y: Array) -> None:
    shown = _shown(x, y)
    size, alpha = (20, 0.8) if len(shown) < 300 else (6, 0.4)
    ax.scatter(x[shown], y[shown], s=size, alpha=alpha, color=COLOURS[0], linewidths=0)


def _smoothed_points(ax: Axes, x: Array, y: Array) -> None:
    """With R's smoother. It sees a plain sample, since the extremes that are kept would bend it."""
    from statsmodels.nonparametric.smoothers_lowess import lowess

    _points(ax, x, y)
    sample = _sample(np.flatnonzero(np.isfinite(y)))
    x, y = x[sample], y[sample]
    if (span := np.ptp(x)) > 1e-12 * np.abs(x).max():
        with np.errstate(all="ignore"):  # tied values leave a neighbourhood with no width
            curve = lowess(y, (x - x.min()) / span, frac=2 / 3, it=3, delta=0.01)
        ax.plot(x.min() + span * curve[:, 0], curve[:, 1], color=COLOURS[1], linewidth=1.5)


def _shown(x: Array, y: Array) -> Array:
    """The rows to draw: all of them, or a sample, the extremes, and one from every occupied cell.

    Without the cells, the extremes would look like clusters, set apart from the sample.
    """
    rows = np.flatnonzero(np.isfinite(x) & np.isfinite(y))
    if len(rows) <= MOST_POINTS:
        return rows
    extremes = (rows[largest(sign * each[rows], _EXTREMES)] for each in (x, y) for sign in (1, -1))
    occupants = np.full((_CELLS + 1, _CELLS + 1), rows[0])
    occupants[_cell(x[rows]), _cell(y[rows])] = rows
    return np.unique(np.concatenate([_sample(rows), occupants.ravel(), *extremes]))


def _cell(values: Array) -> Array:
    return np.asarray((values - values.min()) / (np.ptp(values) or 1) * _CELLS, dtype=int)


def _sample(rows: Array) -> Array:
    if len(rows) <= MOST_POINTS:
        return rows
    return np.random.default_rng(SEED).choice(rows, MOST_POINTS, replace=False)
