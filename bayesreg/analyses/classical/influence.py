"""How much each row, and each predictor's overlap with the rest, weighs on the fit."""

import numpy as np

from bayesreg.arrays import Array
from bayesreg.data.design import Design
from bayesreg.data.reduction import column_lengths
from bayesreg.data.rows import Rows
from bayesreg.display import Table

_ROUNDING = 1e-10


def by_row(scaled: Array, leverage: Array, df: int, rows: Rows) -> Table:
    """From the residuals √w·e/σ̂. These closed forms spare the n refits that statsmodels makes."""
    alone = leverage > 1 - _ROUNDING
    slack = np.where(alone, np.nan, 1 - leverage)
    standardized = scaled / np.sqrt(slack)
    rss_without = df - standardized**2  # in units of σ̂²
    rss_without[rss_without < _ROUNDING * df] = 0
    with np.errstate(divide="ignore", invalid="ignore"):
        studentized = standardized * np.sqrt((df - 1) / rss_without)
    columns = {
        "leverage": np.where(alone, 1.0, leverage),
        "standardized": standardized,
        "studentized": studentized,
        "cooks_distance": standardized**2 * leverage / slack / len(rows.coding.names),
    }
    table = Table(columns, index=rows.columns.index)
    if alone.any():
        table.noting("A row of leverage 1 is always fitted exactly, so it has no scaled residual.")
    if df == 1:
        table.noting("With one degree of freedom, no row can be left out to studentize.")
    if np.isinf(studentized).any():
        table.noting("An infinite studentized residual means that the other rows fit perfectly.")
    return table


def variance_inflation(design: Design) -> Table:
    """1 / (1 − R²) of each column on the others. Below its first row, R is that of centred X."""
    slopes, system = slice(design.formula.intercept, None), design.system
    ratio = np.linalg.norm(system.inverse[slopes], axis=1) * column_lengths(
        system.R[slopes, slopes]
    )
    return Table({"vif": ratio**2}, index=list(design.names[slopes])).noting(
        "Through the origin these are uncentred, so they also grow with the distance from 0."
        if not design.formula.intercept
        else ""
    )
