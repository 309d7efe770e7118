"""Five ways in which residuals betray a bad regression, and how unusual each value is.

Each is a scale-free statistic of the least squares residuals, which do not depend on β or σ. So
replicating the data comes down to replicating its errors, and the p-values are uniform when the
model is right, not bunched round ½ as posterior predictive p-values usually are.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtr

from bayesreg.arrays import Array, blocks
from bayesreg.data.reduction import column_lengths
from bayesreg.data.rows import Rows
from bayesreg.engines.rotation import Rotation

NAMES = ("curvature", "unequal spread", "skew", "heavy tails", "serial correlation")
_MOST_DIRECTIONS = 24


@dataclass(frozen=True)
class Discrepancies:
    """Each statistic is scaled to be near standard Normal in a large sample from the model."""

    span: Array  # orthonormal columns that span the weighted design
    residuals: Array
    bends: Array  # unit vectors outside that span, along which a curve would show
    trends: Array  # centred unit vectors, along which the spread might change

    @classmethod
    def of(cls, rows: Rows, rotation: Rotation) -> "Discrepancies":
        root_weights, p = np.sqrt(rows.weights), len(rotation.base)
        span = np.empty((len(rows), len(rotation.d)))
        watched = np.empty((len(rows), 1 + min(p, _MOST_DIRECTIONS)), order="F")
        for part in blocks(len(rows), p):
            X = rows.take(part).X
            span[part] = X @ (rotation.basis / rotation.d) * root_weights[part, None]
            watched[part, 1:] = X[:, :_MOST_DIRECTIONS]
        y = rows.target * root_weights
        residuals = _outside(span, _outside(span, y))  # twice, for a response far from zero
        watched[:, 0] = (y - residuals) / root_weights
        sizes = column_lengths(watched)
        watched -= watched.mean(axis=0)
        trends = _units(watched, sizes * 1e-12)
        bends = trends**2
        bends *= root_weights[:, None]
        sizes = column_lengths(bends)
        for column in bends.T:
            column[:] = _outside(span, column)
        return cls(span, residuals, _units(bends, sizes * 1e-6), trends)

    def of_errors(self, errors: Array) -> Array:
        """The statistics of each column of errors, as they would show in its residuals."""
        return self.statistics(_outside(self.span, errors))

    def statistics(self, residuals: Array) -> Array:
        """A row for each of NAMES, and a column for each column of residuals."""
        n = len(residuals)
        e = residuals / np.sqrt((residuals**2).mean(axis=0))
        squares, centred = e**2, e - e.mean(axis=0)
        return np.array(
            [
                np.abs(self.bends.T @ e).max(axis=0, initial=0),
                np.abs(self.trends.T @ squares).max(axis=0, initial=0)
                / squares.std(axis=0).clip(1e-9),
                np.abs((centred * centred * centred).mean(axis=0)) * np.sqrt(n / 6),
                ((squares * squares).mean(axis=0) - 3) * np.sqrt(n / 24),
                np.abs((e[1:] * e[:-1]).sum(axis=0) + self._expected_lag) / np.sqrt(n),
            ]
        )

    def observed(self) -> Array:
        return self.statistics(self.residuals[:, None])[:, 0]

    def simulated_p_values(self, draw_errors: Callable[[slice], Array], replicates: int) -> Array:
        parts = blocks(replicates, len(self.residuals))
        replicated = np.hstack([self.of_errors(draw_errors(part)) for part in parts])
        as_extreme = replicated >= self.observed()[:, None] - 1e-9
        return (1 + as_extreme.sum(axis=1)) / (1 + replicates)

    def large_sample_p_values(self) -> Array:
        tails = np.array([2 * self.bends.shape[1], 2 * self.trends.shape[1], 2, 1, 2])
        return np.where(tails, np.minimum(tails * ndtr(-self.observed()), 1), 1)

    @cached_property
    def _expected_lag(self) -> float:
        """Minus the lag-one product that fitting alone leaves in residuals of unit variance."""
        n, rank = self.span.shape
        return float(np.einsum("ij,ij->", self.span[1:], self.span[:-1]) * n / (n - rank))


def _outside(span: Array, values: Array) -> Array:
    return values - span @ (span.T @ values)


def _units(columns: Array, negligible: Array) -> Array:
    """The columns at unit length, in place, without those that are only rounding."""
    lengths = column_lengths(columns)
    kept = np.flatnonzero((lengths > negligible) & columns.any(axis=0))
    for place, j in enumerate(kept):
        columns[:, place] = columns[:, j] / lengths[j]
    return columns[:, : len(kept)]
