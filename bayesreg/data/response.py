"""The change of variable between a formula's left side and the response column."""

from collections.abc import Iterable, Mapping

import numpy as np

from bayesreg.arrays import Array
from bayesreg.data.coding import Coding
from bayesreg.data.columns import Columns
from bayesreg.data.transforms import DAYS_IN
from bayesreg.data.values import Values

_ONE_TO_ONE = {
    *("column", "constant", "negative", "+", "-", "*", "/", "**"),
    *("I", "log", "log2", "log10", "log1p", "logit", "exp", "sqrt", "center", "scale"),
    *DAYS_IN,
}


def response_column(coding: Coding, columns: Mapping[str, Values]) -> Array:
    """The response column as numbers, which for dates and durations are days."""
    name = coding.formula.response_column
    for part in coding.formula.response.walk():
        if part.operation in DAYS_IN and part.variables == (name,):
            return np.asarray(part.days(columns[name], coding.state))
    return np.asarray(columns[name])


def log_jacobian(coding: Coding, tables: Iterable[Columns]) -> Array | None:
    """By row, log |d left side / d response column|; None if the left side is not one-to-one."""
    left, name = coding.formula.response, coding.formula.response_column
    if any(part.operation not in _ONE_TO_ONE for part in left.walk()):
        return None

    def slopes(table: Columns, step: float) -> Array:
        # A complex step differentiates to full precision: f'(y) = Im f(y + ih) / h.
        y = response_column(coding, table.values)
        h = step * np.where(y == 0, 1, np.abs(y))
        return np.imag(left.evaluate({**table.values, name: y + 1j * h}, coding.state)) / h

    fine, finer = np.hstack([[slopes(each, 1e-30), slopes(each, 1e-40)] for each in tables])
    if not ((fine > 0).all() or (fine < 0).all()):
        return None
    smooth = np.isclose(fine, finer, rtol=1e-6, atol=0)  # sqrt(y) at 0 is not
    return np.where(smooth, np.log(np.abs(fine)), np.inf)
