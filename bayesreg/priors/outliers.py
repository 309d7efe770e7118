"""Gross outliers, which must not set the scale of a default prior or of a check."""

import numpy as np

from bayesreg.arrays import Array
from bayesreg.data.precision import without_rounding
from bayesreg.data.reduction import Reduction, column_lengths, rounding_error
from bayesreg.data.rows import Rows

GROSS = 5.0  # in sds, by the other rows' measure
SDS_PER_MEDIAN = 1.4826  # of a Normal error's size


def without_outliers(rows: Rows) -> Reduction:
    """The reduction with each outlier put on the other rows' line."""
    outliers, line = set_aside(rows, np.zeros(len(rows), dtype=bool))
    reduction = rows.reduce(np.where(outliers, line, rows.target))
    return without_rounding(reduction, rows.coding, lambda: rows.columns)


def tie_ratio(rows: Rows) -> float:
    """The rows exactly on the line of least absolute residuals, over the rows off it.

    As many as it takes to draw the line are not counted. A sample of many rows serves.
    """
    from scipy.optimize import linprog

    if len(rows) > (enough := 300 + 2 * len(rows.coding.names)):
        rows = rows.take(np.random.default_rng(0).choice(len(rows), enough, replace=False))
    kept = ~set_aside(rows, np.zeros(len(rows), dtype=bool))[0]
    root_weights = np.sqrt(rows.weights)[kept]
    X, y = rows.X[kept] * root_weights[:, None], rows.target[kept] * root_weights
    U, d, _ = np.linalg.svd(X / column_lengths(X), full_matrices=False)
    span = U[:, d > rounding_error(len(y)) * d[0]]
    residuals, rank = y - span @ (y @ span), span.shape[1]
    if np.linalg.norm(residuals) <= rounding_error(len(y)) * np.linalg.norm(y):
        return 0.0
    residuals /= np.abs(residuals).mean()
    dual = linprog(residuals, A_eq=span.T, b_eq=np.zeros(rank), bounds=(-1, 1))
    on_it = int((np.abs(residuals - span @ dual.eqlin.marginals) < 1e-6).sum())
    return max(on_it - rank, 0) / max(len(rows) - on_it, 1)


def set_aside(rows: Rows, known: Array) -> tuple[Array, Array]:
    """Which rows are outliers, beginning from those `known` to be, and the others' line."""
    root_weights = np.sqrt(rows.weights)
    X, y = rows.X * root_weights[:, None], rows.target * root_weights
    X = X / column_lengths(X)
    kept = np.flatnonzero(~known)
    while True:  # each round takes the grossest, which may have hidden others
        U, d, Vt = np.linalg.svd(X[kept], full_matrices=False)
        seen = d > rounding_error(len(kept)) * d[0]
        U, coordinates = U[:, seen], y[kept] @ U[:, seen]
        negligible = rounding_error(len(y)) * float(np.linalg.norm(y[kept]))
        gross = _grossest(U, y[kept] - U @ coordinates, negligible)
        if not gross.any() or (~gross).sum() < max(len(y) / 2, seen.sum() + 2):
            break
        kept = kept[~gross]
    outliers = np.ones(len(y), dtype=bool)
    outliers[kept] = False
    return outliers, X @ (Vt[seen].T @ (coordinates / d[seen])) / root_weights


def _grossest(span: Array, residuals: Array, negligible: float) -> Array:
    """The rows of largest standardised residual, if that is gross."""
    sizes = np.abs(residuals) / np.sqrt(np.maximum(1 - (span**2).sum(axis=1), 1e-12))
    worst, df = sizes.max(), max(len(span) - span.shape[1] - 1, 1)
    # The median resists many outliers. A lone one of high leverage inflates every residual, but
    # the sd without it is sound.
    without_worst = np.sqrt(max(residuals @ residuals - worst**2, 0) / df)
    sd = min(SDS_PER_MEDIAN * np.median(sizes), without_worst)
    return sizes > max(GROSS * sd, 0.8 * worst, 100 * negligible)
