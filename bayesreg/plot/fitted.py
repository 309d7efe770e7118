"""The data with the fitted line, and several fits' lines together."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.dates import ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from bayesreg.arrays import Array
from bayesreg.data.coding import level_label
from bayesreg.data.dates import DAY
from bayesreg.errors import BayesregError, listing
from bayesreg.fit import Fit
from bayesreg.plot import canvas
from bayesreg.plot.canvas import COLOURS, GREY, SEED
from bayesreg.plot.view import View

_LINE_ALPHA, _OBSERVATION_ALPHA, _SOLID = 0.3, 0.1, 0.85


def line(
    fit: Fit,
    predictor: str | None = None,
    *,
    by: str | bool = True,
    at: Mapping[str, Any] | None = None,
    prob: float = 0.95,
    original_scale: bool = False,
    ax: Axes | None = None,
) -> Figure:
    """The data, the posterior line, its band, and the wider band for a new observation.

    Other predictors are held still, and each point is moved along the model to those values (a
    partial residual), so that points and bands can be compared. Past three groups, the wider bands
    are left out.

    Args:
        predictor: the column on the x axis. By default, the first that is not a category.
        by: the column whose groups get a colour each. `True` takes the first category that has
            few enough levels, and `False` none.
        at: values for the other predictors. By default, the median or the commonest level.
        original_scale: undo a transform on the formula's left side. The line is then a median.
    """
    canvas.require(fit, Fit, "model.fit()")
    return line_of(View.of(fit, predictor, by, at or {}, original_scale), prob, ax)


def line_of(view: View, prob: float = 0.95, ax: Axes | None = None) -> Figure:
    groups = view.groups()
    bands = {group: view.bands(view.grid(rows), group, prob) for group, rows in groups.items()}
    figure, ax = canvas.axes(ax)
    entries = []
    for k, (group, rows) in enumerate(groups.items()):
        shift = _side_by_side(k, len(groups))
        _draw_points(ax, view, rows, COLOURS[k], shift)
        if not view.crowded:
            _draw_band(ax, view, bands[group], ("lower", "upper"), COLOURS[k], shift, wide=True)
        drawn = _draw_line(ax, view, bands[group], COLOURS[k], shift)
        centre = "posterior median" if view.original_scale else "posterior mean"
        name = f"{view.by} = {level_label(group)}" if view.by else centre
        entries.append((drawn, canvas.wrapped(name)))

    weights = view.held.get(view.design.weights_column or "")
    shade, percent = GREY if view.by else COLOURS[0], f"{100 * prob:g}%"
    new = "a new observation" + (f" of weight {weights:.3g}" if weights else "")
    mean = "mean" if view.levels else "line"
    entries.append((_swatch(view, shade, wide=False), f"{percent} for the {mean}"))
    if not view.crowded:
        entries.append((_swatch(view, shade, wide=True), f"{percent} for {new}"))
    _finish(ax, view, entries)
    return figure


def lines(
    fits: Mapping[str, Fit],
    predictor: str | None = None,
    *,
    at: Mapping[str, Any] | None = None,
    prob: float = 0.95,
    original_scale: bool = False,
    ax: Axes | None = None,
) -> Figure:
    """Several fits' lines and their bands, over the first one's data: RLS against RPO, say.

    Arguments are as for `line`. A line through the origin is followed back to it, if it is near.
    """
    if not isinstance(fits, Mapping) or not 0 < len(fits) <= len(COLOURS):
        raise BayesregError(
            f'lines takes from 1 to {len(COLOURS)} fits by name, as in {{"RLS": a, "RPO": b}}.'
        )
    views: dict[str, View] = {}
    for name, fit in fits.items():
        canvas.require(fit, Fit, "model.fit()")
        own = fit.problem.design.formula.predictors
        known = {column: value for column, value in (at or {}).items() if column in own}
        views[name] = View.of(fit, predictor, False, known if views else at or {}, original_scale)
        predictor = views[name].predictor
    if len(responses := dict.fromkeys(each.response for each in views.values())) > 1:
        raise BayesregError(
            f"These fits are of different responses: {listing(responses)}. If they are transforms "
            "of one column, pass original_scale=True."
        )
    first = next(iter(views.values()))
    everything = first.groups()[None]
    grid = _towards_origin(first.grid(everything), list(fits.values()))
    bands = {name: view.bands(grid, None, prob) for name, view in views.items()}

    figure, ax = canvas.axes(ax)
    _draw_points(ax, first, everything, GREY, 0)
    entries = [
        (_draw_line(ax, first, each, COLOURS[k], _side_by_side(k, len(fits))), canvas.wrapped(name))
        for k, (name, each) in enumerate(bands.items())
    ]
    entries.append((_swatch(first, GREY, wide=False), f"{100 * prob:g}% for each line"))
    _finish(ax, first, entries)
    return figure


def _towards_origin(grid: Array, fits: list[Fit]) -> Array:
    formulas = [fit.problem.design.formula for fit in fits]
    straight = all(factor.operation == "column" for each in formulas for factor in each.factors)
    if grid.dtype == object or not straight or all(each.intercept for each in formulas):
        return grid
    low, high = min(grid[0], 0), max(grid[-1], 0)
    return np.linspace(low, high, 80) if high - low <= 3 * np.ptp(grid) else grid


def _side_by_side(k: int, count: int) -> float:
    """Where the k-th of `count` things stands within one level of a category."""
    return 0.7 * (k - (count - 1) / 2) / count


def _places(view: View, values: Any, shift: Array | float) -> Array:
    if view.levels:
        return pd.Index(view.levels).get_indexer(list(values)) + shift
    places = np.asarray(values)
    if places.dtype.kind == "m":
        return places / DAY
    return places if places.dtype.kind == "M" else places.astype(float)


def _draw_points(ax: Axes, view: View, rows: Array, colour: str, shift: float) -> None:
    count = len(view.data)
    # Points sit left of their level's intervals, scattered so that equal values all show.
    aside = np.random.default_rng(SEED).uniform(0.06, 0.26, rows.sum()) / len(view.groups())
    area = np.full(count, np.clip(300 / count**0.5, 6, 26))
    if column := view.design.weights_column:
        area *= (view.data[column] / view.data[column].median()).clip(0.15, 5).to_numpy()
    # A crowd is faint, but a rare level or a lone outlier must still show.
    x = view.data[view.predictor]
    company = x[rows].map(x[rows].value_counts()).to_numpy(float) if view.levels else rows.sum()
    alpha = np.full(rows.sum(), np.clip(12 / np.sqrt(company), 0.25, _SOLID))
    if view.thinned:
        alpha[np.isin(np.flatnonzero(rows), view.sample.extreme)] = _SOLID
    ax.scatter(
        _places(view, x[rows], shift - aside),
        view.heights[rows],
        area[rows],
        facecolors=[to_rgba(colour if view.by else "#333333", each) for each in alpha],
        linewidths=0,
        zorder=1.5,
    )


def _draw_line(ax: Axes, view: View, bands: pd.DataFrame, colour: str, shift: float) -> Artist:
    _draw_band(ax, view, bands, ("line_lower", "line_upper"), colour, shift, wide=False)
    x, style = _places(view, bands.index, shift), "D" if view.levels else "-"
    return ax.plot(x, bands["line"].to_numpy(), style, color=colour, mfc="white", lw=2, zorder=3)[0]


def _draw_band(
    ax: Axes,
    view: View,
    bands: pd.DataFrame,
    ends: tuple[str, str],
    colour: str,
    shift: float,
    *,
    wide: bool,
) -> None:
    x, (lower, upper) = _places(view, bands.index, shift), bands[list(ends)].to_numpy().T
    if view.levels:
        ax.vlines(x, lower, upper, **_stroke(colour, wide))
    else:
        ax.fill_between(x, lower, upper, **_shade(colour, wide))


def _swatch(view: View, colour: str, *, wide: bool) -> Artist:
    return Line2D([], [], **_stroke(colour, wide)) if view.levels else Patch(**_shade(colour, wide))


def _stroke(colour: str, wide: bool) -> dict[str, Any]:
    return {"color": colour, "linewidth": 1.2 if wide else 5, "alpha": 0.55}


def _shade(colour: str, wide: bool) -> dict[str, Any]:
    return {"color": colour, "linewidth": 0, "alpha": _OBSERVATION_ALPHA if wide else _LINE_ALPHA}


def _finish(ax: Axes, view: View, entries: list[tuple[Artist, str]]) -> None:
    kind = view.data[view.predictor].dtype.kind
    ax.set_xlabel(canvas.wrapped(view.predictor + (" (days)" if kind == "m" else ""), 70))
    if kind == "M":
        dates = ConciseDateFormatter(ax.xaxis.get_major_locator())  # type: ignore[no-untyped-call]
        ax.xaxis.set_major_formatter(dates)
    ax.set_ylabel(canvas.wrapped(view.response, 45))
    if view.levels:
        canvas.name_ticks(ax, [level_label(level) for level in view.levels])
    sized = "Larger points weigh more." if view.design.weights_column else ""
    canvas.caption(ax, *view.remarks(), sized)
    canvas.legend(ax, entries)
