"""The change of variable between a formula's left side and the response column."""

from collections.abc import Iterable

import numpy as np

from bayesreg.arrays import Array
from bayesreg.data.coding import Coding
from bayesreg.data.columns import Columns
from bayesreg.data.transforms import DAYS_IN

_ONE_TO_ONE = {
    *("column", "constant", "negative", "+", "-", "*", "/", "**"),
    *("I", "log", "log2", "log10", "log1p", "logit", "exp", "sqrt", "center", "scale"),
    *DAYS_IN,
}


def log_jacobian(coding: Coding, tables: Iterable[Columns]) -> Array | None:
    """By row, log |d left side / d response column|; None if the left side is not one-to-one."""
    left, name = coding.formula.response, coding.formula.response_column
    if any(part.operation not in _ONE_TO_ONE for part in left.walk()):
        return None
    timed = (part for part in left.walk() if part.operation in DAYS_IN)
    in_days = next((part for part in timed if part.variables == (name,)), None)

    def slopes(table: Columns, step: float) -> Array:
        # A complex step differentiates to full precision: f'(y) = Im f(y + ih) / h.
        y = np.asarray(table.values[name])
        y = in_days.days(y, coding.state) if in_days else y
        h = step * np.where(y == 0, 1, np.abs(y))
        return np.imag(left.evaluate({**table.values, name: y + 1j * h}, coding.state)) / h

    fine, finer = np.hstack([[slopes(each, 1e-30), slopes(each, 1e-40)] for each in tables])
    if not ((fine > 0).all() or (fine < 0).all()):
        return None
    smooth = np.isclose(fine, finer, rtol=1e-6, atol=0)  # sqrt(y) at 0 is not
    return np.where(smooth, np.log(np.abs(fine)), np.inf)
