"""Confidence bands for the line, and prediction bands for a new observation."""

import numpy as np
import pandas as pd

from bayesreg.analyses.classical.basis import Basis
from bayesreg.data.design import Design, Rows
from bayesreg.display import Table
from bayesreg.errors import BayesregError

_COLUMNS = ["mean", "mean_lower", "mean_upper", "lower", "upper", "mean_sd", "sd"]


def on_left_side(basis: Basis, new: Rows, sigma: float, t: float) -> pd.DataFrame:
    """One row out for each row in; a row that lacks a value is NaN."""
    values, complete = np.full((len(new), len(_COLUMNS)), np.nan), ~new.columns.missing()
    if complete.any():
        rows = new.take(complete)
        mean, variance = np.hstack([basis.line(each) for each in rows.blocks()])
        mean_sd, sd = sigma * np.sqrt([variance, variance + 1 / rows.weights])
        ends = (mean + side * t * each for each in (mean_sd, sd) for side in (-1, 1))
        values[complete] = np.column_stack([mean, *ends, mean_sd, sd])
    return pd.DataFrame(values, new.columns.index, _COLUMNS, copy=False)


def labelled(
    bands: pd.DataFrame, design: Design, new: Rows, prob: float, original_scale: bool
) -> Table:
    """The bands on the scale that was asked for, with a note that says which."""
    formula = design.formula
    transformed = formula.response.operation != "column"
    back = original_scale and transformed
    table = Table(_transformed_back(bands, design, new) if back else bands)
    scale = table.attrs["scale"] = formula.response_column if back else formula.response.label
    line = table.columns[0]
    return table.noting(
        f"{100 * prob:g}% intervals for {scale}: {line}_lower to {line}_upper is the confidence "
        "band of the line, and lower to upper the prediction band of a new observation.",
        f"For {formula.response_column} itself, pass original_scale=True."
        * (transformed and not back),
    )


def _transformed_back(bands: pd.DataFrame, design: Design, new: Rows) -> pd.DataFrame:
    """Quantiles survive a change of scale, and means and sds do not."""
    left = design.formula.response
    if design.log_jacobian is None:
        raise BayesregError(f"{left.label} is not one-to-one, so it cannot be transformed back.")
    values = left.invert(bands.to_numpy().T[:5], new.columns.values, design.coding.state).T
    # A falling transform swaps each interval's ends.
    ordered = np.hstack([values[:, :1], np.sort(values[:, 1:3]), np.sort(values[:, 3:])])
    names = [name.replace("mean", "median") for name in _COLUMNS[:5]]
    return pd.DataFrame(ordered, bands.index, names)
