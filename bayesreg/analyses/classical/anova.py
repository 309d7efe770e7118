"""F tests: of each term in turn, and between nested models."""

import numpy as np
from scipy import special

from bayesreg.analyses.classical.basis import Basis
from bayesreg.analyses.comparison import require_same_data
from bayesreg.data.design import Design
from bayesreg.data.reduction import System
from bayesreg.display import Table
from bayesreg.errors import BayesregError

PERFECT_FIT = "This is a perfect fit: every residual is 0, so σ = 0 and nothing can be tested."
_OUTSIDE_SPAN = 1e-5  # the share of a column's length that cannot be put down to rounding


def f_test(sum_sq: float, df: int, system: System) -> tuple[float, float]:
    """F and p for a sum of squares, against this system's residuals."""
    if not df or not system.rss:
        return np.nan, np.nan
    f = sum_sq / df / (system.rss / system.residual_df)
    return f, float(special.fdtrc(df, system.residual_df, f))


def sequential(design: Design) -> Table:
    """What each term adds to those before it: the squares of its entries in Q'y."""
    system, rows = design.system, []
    terms = list(design.coding.terms.items())[design.formula.intercept :]
    for _, columns in terms:
        df, sum_sq = len(columns), float((system.r[columns] ** 2).sum())
        rows.append((df, sum_sq, sum_sq / df, *f_test(sum_sq, df, system)))
    rows.append((system.residual_df, system.rss, system.rss / system.residual_df, np.nan, np.nan))
    names = [*(name for name, _ in terms), "Residuals"]
    return Table(rows, names, ["df", "sum_sq", "mean_sq", "f", "p"]).noting(
        ("Each term is tested after the terms above it." if len(terms) > 1 else ""),
        PERFECT_FIT * (not system.rss),
    )


def nested(first: Design, second: Design) -> Table:
    """The smaller model, then the larger with the test of what it adds."""
    small, large = sorted((first, second), key=lambda design: len(design.names))
    _require_nested(small, large)
    df = small.system.residual_df - large.system.residual_df
    sum_sq = max(small.system.rss - large.system.rss, 0.0)
    rows = [
        (small.system.residual_df, small.system.rss, *[np.nan] * 4),
        (large.system.residual_df, large.system.rss, df, sum_sq, *f_test(sum_sq, df, large.system)),
    ]
    names = [small.formula.text, large.formula.text]
    return Table(rows, names, ["residual_df", "rss", "df", "sum_sq", "f", "p"]).noting(
        PERFECT_FIT * (not large.system.rss)
    )


def _require_nested(small: Design, large: Design) -> None:
    require_same_data({small.formula.text: small, large.formula.text: large})
    if small.formula.response != large.formula.response:
        fault = "their left sides differ"
    elif not _same_weights(small, large):
        fault = "their weights differ"
    elif len(small.names) == len(large.names):
        fault = "they have the same number of coefficients"
    elif not _spans(large, small):
        fault = "the first is not a special case of the second"
    else:
        return
    raise BayesregError(
        f"The F test needs nested models. {small.formula.text!r} and {large.formula.text!r} are "
        f"not: {fault}. compare() and holdout() take models that are not nested."
    )


def _same_weights(small: Design, large: Design) -> bool:
    if small.streamed or large.streamed:
        return small.weights_column == large.weights_column
    return np.array_equal(small.rows().weights, large.rows().weights)


def _spans(large: Design, small: Design) -> bool:
    """By the columns' values, so that x is found within poly(x, 2). Streams go by their names."""
    if small.streamed or large.streamed:
        same_offsets = small.formula.offsets == large.formula.offsets
        return same_offsets and set(small.names) <= set(large.names)
    inner, outer = small.rows(), large.rows()
    offset = (inner.offset - outer.offset) * np.sqrt(inner.weights)
    wanted = np.column_stack([Basis.of(small).orthonormal(inner), offset])
    Q = Basis.of(large).orthonormal(outer)
    outside = np.linalg.norm(wanted - Q @ (Q.T @ wanted), axis=0)
    return bool((outside <= _OUTSIDE_SPAN * np.linalg.norm(wanted, axis=0)).all())
