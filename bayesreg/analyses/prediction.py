"""Bands for the line and for a new observation."""

from collections.abc import Callable

import numpy as np

from bayesreg import arguments
from bayesreg.analyses.replicates import Replicates
from bayesreg.arrays import Array, blocks
from bayesreg.data.design import Design
from bayesreg.data.rows import Rows
from bayesreg.display import Table
from bayesreg.engines.marginals import Marginals, Sample, interval
from bayesreg.errors import BayesregError

_COLUMNS = ["mean", "mean_lower", "mean_upper", "lower", "upper", "mean_sd", "sd"]


def predict(replicates: Replicates, new: Rows, prob: float, original_scale: bool) -> Table:
    design, exact = replicates.problem.design, replicates.problem.exact
    posterior, df_prior = exact or replicates.draws, replicates.problem.df_prior
    back = original_scale and design.formula.response.operation != "column"

    def bands(rows: Rows) -> Array:
        line, observation = posterior.linear(rows.X), noisy(rows)
        centre = line.quantile(0.5) if back else line.mean
        places = np.vstack([centre, interval(line, prob), interval(observation, prob)])
        boundless = df_prior and not df_prior.errors_have_variance
        sd = np.full(len(rows), np.inf) if boundless else observation.sd
        return np.vstack([places + rows.offset, line.sd, sd])

    def noisy(rows: Rows) -> Marginals:
        if exact:
            return exact.linear(rows.X, 1 / rows.weights)
        return Sample(replicates.with_common_errors(rows).T - rows.offset[:, None])

    return tabulated(bands, design, new, prob, original_scale, width=posterior.width)


def tabulated(
    bands: Callable[[Rows], Array],
    design: Design,
    new: Rows,
    prob: float,
    original_scale: bool,
    width: int = 0,
) -> Table:
    """One row out for each row in; a row that lacks a value is NaN.

    `bands` gives a row for each of `_COLUMNS`, and holds `width` numbers for each row of data.
    """
    arguments.probability("prob", prob)
    left, column = design.formula.response, design.formula.response_column
    transformed = left.operation != "column"
    values = np.full((len(_COLUMNS), len(new)), np.nan)
    complete = np.flatnonzero(~new.columns.missing())
    for part in blocks(len(complete), max(width, len(design.names))):
        picked = part if len(complete) == len(new) else complete[part]
        values[:, picked] = bands(new.take(picked))

    back = original_scale and transformed
    table = (
        _transformed_back(values, design, new)
        if back
        else Table(values.T, new.columns.index, _COLUMNS, copy=False)
    )
    line = table.columns[0]
    scale = table.attrs["scale"] = column if back else left.label
    return table.noting(
        f"{100 * prob:g}% intervals for {scale}: {line}_lower to {line}_upper for the line, and "
        "lower to upper for a new observation.",
        (f"For {column} itself, pass original_scale=True." if transformed and not back else ""),
    )


def _transformed_back(values: Array, design: Design, new: Rows) -> Table:
    """Quantiles survive a change of scale, and means and sds do not."""
    left = design.formula.response
    if design.log_jacobian is None:
        raise BayesregError(f"{left.label} is not one-to-one, so it cannot be transformed back.")
    values = left.invert(values[:5], new.columns.values, design.coding.state)
    # A falling transform swaps each interval's ends.
    ordered = np.vstack([values[:1], np.sort(values[1:3], axis=0), np.sort(values[3:], axis=0)])
    names = [name.replace("mean", "median") for name in _COLUMNS[:5]]
    return Table(ordered.T, new.columns.index, names)
