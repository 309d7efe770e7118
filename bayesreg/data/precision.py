"""Columns that are collinear but for the rounding of data stored in single precision.

With s = a + b in float32, s − a − b is rounding error, on which least squares would put a
coefficient in the millions. The reduction is moved, within that error, to where they are exactly
collinear, so that everything downstream treats them as it would in double precision.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from bayesreg.arrays import Array
from bayesreg.data.coding import Coding
from bayesreg.data.columns import Columns
from bayesreg.data.reduction import Reduction, column_lengths, rounding_error, triangle
from bayesreg.data.values import Values
from bayesreg.errors import BayesregError

_SUSPECT = 1e-4  # a column's share that no earlier ones explain, above which rounding is no cause
_SAMPLE_ROWS = 256
_JUMP = 1e-2  # a change too large to be rounding, as when a value crosses the 3 in I(x > 3)


def without_rounding(
    reduction: Reduction, coding: Coding, some_rows: Callable[[], Columns]
) -> Reduction:
    """The reduction, with each column that only rounding sets apart put in the others' span."""
    factor = reduction.factor
    if len(factor) < factor.shape[1] - 1:  # with too few rows, nothing is told apart anyway
        return reduction
    unexplained = factor.diagonal() / column_lengths(factor)[: len(factor)]
    if unexplained[: factor.shape[1] - 1].min() > _SUSPECT:
        return reduction
    errors = _rounding_errors(coding, some_rows())
    if errors is None:
        return reduction
    first = int(not coding.formula.intercept)
    # The first entry is √Σw, which takes a root mean square to the length of a whole column.
    columns = _projected(factor[:, first:-1], errors * factor[0, 0], rounding_error(reduction.n))
    if columns is None:
        return reduction
    moved = np.column_stack([factor[:, :first], columns, factor[:, -1]])
    return replace(reduction, shifted=triangle(moved), shift=np.zeros(moved.shape[1]))


def _rounding_errors(coding: Coding, table: Columns) -> Array | None:
    """How X moves, over √rows, if each rounded value moves by its last bit. None if none is."""
    # Few rows are taken many times each, so that their errors cannot cancel by chance.
    sample = table.take(np.linspace(0, len(table) - 1, _SAMPLE_ROWS).round().astype(int))
    names = [name for name in coding.formula.predictors if name not in coding.formula.labels]
    rng = np.random.default_rng(0)
    nudged = {n: _nudged(sample.values[n], rng) for n in names if _is_rounded(sample.values[n])}
    if not nudged:
        return None
    X = coding.matrix(sample)
    try:
        errors = coding.matrix(replace(sample, values={**sample.values, **nudged})) - X
    except BayesregError:  # a value sits at the very edge of what the formula allows
        return None
    errors[np.abs(errors) > _JUMP * np.abs(X).max(axis=0)] = 0
    return errors / np.sqrt(len(sample))


def _is_rounded(values: Values) -> bool:
    """Whether these bear the marks of float32, whatever type they have now."""
    if not isinstance(values, np.ndarray) or values.dtype.kind != "f":
        return False
    largest = np.abs(values).max()
    if largest > np.finfo(np.float32).max or (values.astype(np.float32) != values).any():
        return False
    # Small whole numbers are exact, and a few neighbouring values may fit in float32 by chance.
    is_exact = largest <= 2**24 and (values == values.round()).all()
    return not is_exact and bool(np.ptp(values) > 64 * np.spacing(np.float32(largest)))


def _nudged(values: Array, rng: np.random.Generator) -> Array:
    last_bit = np.spacing(values.astype(np.float32)) * rng.choice([-1, 1], len(values))
    return np.clip(values + last_bit, values.min(), values.max())


def _projected(columns: Array, errors: Array, negligible: float) -> Array | None:
    """Gram–Schmidt, with the errors carried through the same steps. None if no column moves."""
    basis, basis_errors = np.empty_like(columns.T), np.empty_like(errors.T)
    moved, rank = columns.copy(), 0
    for j, (column, error) in enumerate(zip(columns.T, errors.T, strict=True)):
        rest = column
        for _ in range(2):  # the second pass restores what cancellation cost the first
            along = basis[:rank] @ rest
            rest, error = rest - along @ basis[:rank], error - along @ basis_errors[:rank]
        length = np.linalg.norm(rest)
        if length <= negligible * np.linalg.norm(column):
            continue
        if length <= 2 * np.linalg.norm(error):
            moved[:, j] -= rest
        else:
            basis[rank], basis_errors[rank] = rest / length, error / length
            rank += 1
    return None if np.array_equal(moved, columns) else moved
