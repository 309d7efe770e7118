"""Five ways in which residuals betray a bad regression.

Each takes columns of residuals of unit variance, and scores them in several directions. In a large
sample from the model, each score is near standard Normal.
"""

from typing import Protocol

import numpy as np
from scipy import sparse
from scipy.special import log_ndtr, ndtri_exp

from bayesreg.analyses.checks.residuals import WEIGHTS, Residuals
from bayesreg.arrays import Array

type Direction = tuple[str, int]  # where a misfit shows, and its sign

_CAP = 4.0  # on a squared residual
_BOTH_WAYS = [("", 1), ("", -1)]


class Discrepancy(Protocol):
    directions: list[Direction]

    def scores(self, e: Array) -> Array:
        """A row for each direction, and a column for each column of residuals."""


class Curvature:
    """The correlation with each predictor's lowest power that the model lacks.

    With `any_shape`, each row counts with its own variance, and not with the common one.
    """

    def __init__(self, residuals: Residuals, *, any_shape: bool) -> None:
        self.any_shape = any_shape
        bends = {}
        for name, values in residuals.numbers.items():
            if (trend := _centred_unit(values)) is None:
                continue
            power = trend * residuals.root_weights
            for _ in ("square", "cube"):
                power *= trend
                bend = residuals.outside(power)
                if np.linalg.norm(bend) > 1e-6 * np.linalg.norm(power):
                    bends[name] = bend / np.linalg.norm(bend)
                    break
        self.directions = [(name, sign) for sign in (1, -1) for name in bends]
        self.bends = np.reshape(list(bends.values()), (len(bends), len(residuals)))

    def scores(self, e: Array) -> Array:
        variances = self.bends**2 @ e**2 if self.any_shape else 1.0
        return _both_ways(self.bends @ e / np.sqrt(np.maximum(variances, 1)))


class Spread:
    """How the squared residuals change along each number, and between each category's levels.

    With `any_shape`, they are capped, and measured against their own scatter and not a Normal
    error's. That costs power, but heavy tails then do not pass for an unequal spread.
    """

    def __init__(self, residuals: Residuals, *, any_shape: bool) -> None:
        numbers = residuals.numbers | {WEIGHTS: np.log(residuals.root_weights)}
        trends = {name: _centred_unit(values) for name, values in numbers.items()}
        names = [name for name, trend in trends.items() if trend is not None]
        self.trends = np.reshape([trends[name] for name in names], (len(names), len(residuals)))
        self.slack, self.any_shape = residuals.slack, any_shape
        members = {name: self._members(cells) for name, cells in residuals.groups.items()}
        self.members = {name: each for name, each in members.items() if each.shape[0] > 1}
        self.directions = [(name, sign) for sign in (1, -1) for name in names]
        for name, each in self.members.items():
            self.directions += [(name, 0)] * (1 + each.shape[0])

    def scores(self, e: Array) -> Array:
        squares = e * e
        if self.any_shape:
            squares = np.minimum(squares, _CAP)
            squares *= self.slack.sum() / squares.sum(axis=0)
        excess = squares - self.slack[:, None]
        variance = 2 * np.mean(self.slack**2)  # of a Normal residual's square
        kurtosis = (excess * excess).mean(axis=0).clip(1e-9) / variance if self.any_shape else 1.0
        along = _both_ways(self.trends @ excess / np.sqrt(variance * kurtosis))
        between = [self._between(each, squares, kurtosis) for each in self.members.values()]
        return np.vstack([along, *between])

    def variances(self, e: Array, where: str) -> Array:
        """Each row's variance, as one column of residuals shows it in that direction."""
        if where in self.members:
            members = self.members[where]
            return 1 + members.T @ (members @ e**2 / (members @ self.slack) - 1)
        trend = self.trends[self.directions.index((where, 1))]
        return 1 + trend * (trend @ (e**2 - self.slack)) / self.slack.mean()

    def _members(self, cells: Array) -> sparse.csr_array:
        """A row of 0s and 1s for each level that has residuals of its own."""
        members = sparse.csr_array((np.ones(len(cells)), (cells, np.arange(len(cells)))))
        return members[members @ self.slack > 0.5]

    def _between(self, members: sparse.csr_array, squares: Array, kurtosis: Array) -> Array:
        """A score for all the levels' differences together, and then one for each level."""
        df = (members @ self.slack)[:, None]
        by_level = _normal_score(members @ squares / kurtosis, df / kurtosis)
        together = _normal_score((by_level**2).sum(axis=0), len(df) - 1)
        against_the_rest = by_level / np.sqrt(1 - df / df.sum())
        # However many levels there are, together they count as at most four directions.
        return np.vstack([together, _one_of_many(against_the_rest, max(len(df) / 4, 1))])


class Skew:
    directions = _BOTH_WAYS

    def __init__(self, residuals: Residuals) -> None:
        self.slack = residuals.slack

    def scores(self, e: Array) -> Array:
        r = _standardised(e, self.slack)
        r -= r.mean(axis=0)
        return _both_ways((r * r * r).mean(axis=0, keepdims=True) * np.sqrt(len(r) / 6))


class Tails:
    directions = _BOTH_WAYS[:1]

    def __init__(self, residuals: Residuals) -> None:
        self.slack = residuals.slack

    def scores(self, e: Array) -> Array:
        squares = _standardised(e, self.slack) ** 2
        return ((squares * squares).mean(axis=0, keepdims=True) - 3) * np.sqrt(len(squares) / 24)


class Serial:
    """The correlation of neighbouring rows, less what fitting alone leaves."""

    directions = _BOTH_WAYS

    def __init__(self, residuals: Residuals) -> None:
        self.expected = -np.einsum("ij,ij->", residuals.span[1:], residuals.span[:-1])

    def scores(self, e: Array) -> Array:
        products = (e[1:] * e[:-1]).sum(axis=0, keepdims=True)
        return _both_ways((products - self.expected) / np.sqrt(len(e)))


def _both_ways(scores: Array) -> Array:
    return np.vstack([scores, -scores])


def _centred_unit(values: Array) -> Array | None:
    """None for values that differ only by rounding."""
    centred = values - values.mean()
    length = np.linalg.norm(centred)
    return centred / length if length > 1e-12 * np.linalg.norm(values) else None


def _standardised(e: Array, slack: Array) -> Array:
    """Each residual over its own sd, so that an outlier cannot hide behind its leverage."""
    free = slack > 1e-10
    r = e[free] / np.sqrt(slack[free, None])
    return r / np.sqrt((r * r).mean(axis=0))


def _normal_score(chi2: Array, df: Array | int) -> Array:
    """Wilson and Hilferty's: the cube root of a χ² is nearly Normal."""
    variance = 2 / (9 * df)
    return (np.cbrt(chi2 / df) - 1 + variance) / np.sqrt(variance)


def _one_of_many(scores: Array, count: float) -> Array:
    """Scores that are as rare by themselves as these are as the largest of so many."""
    return ndtri_exp(count * log_ndtr(scores.clip(max=30)))
