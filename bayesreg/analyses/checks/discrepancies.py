"""Five ways in which residuals betray a bad regression.

Each takes columns of residuals of unit variance, and scores them in several directions. In a large
sample from the model, each score is near standard Normal.
"""

from collections.abc import Iterable, Iterator
from typing import Protocol

import numpy as np
from scipy import sparse
from scipy.special import log_ndtr, ndtri_exp

from bayesreg.analyses.checks.residuals import FITTED, WEIGHTS, Residuals
from bayesreg.arrays import Array

type Direction = tuple[str, int]  # where a misfit shows, and its sign or a curve's power

_CAP = 4.0  # on a squared residual
_RARER = 0.6  # off the score of a direction in which misfits are rare, to spare the others' power
_BOTH_WAYS = [("", 1), ("", -1)]


class Discrepancy(Protocol):
    directions: list[Direction]

    def scores(self, e: Array) -> Array:
        """A row for each direction, and a column for each column of residuals."""


class Curvature:
    """The correlation with the two lowest powers of each predictor that the model lacks.

    With `any_shape`, each row counts with its own variance, and not with the common one.
    """

    def __init__(self, residuals: Residuals, *, any_shape: bool) -> None:
        self.any_shape = any_shape
        found = [
            ((name, power), bend)
            for name, values in residuals.numbers.items()
            for power, bend in _bends(residuals, values)
        ]
        self.directions = [direction for direction, _ in found] * 2
        self.bends = [bend for _, bend in found]

    def scores(self, e: Array) -> Array:
        variances = _products((bend**2 for bend in self.bends), e**2) if self.any_shape else 1.0
        return _both_ways(_products(self.bends, e) / np.sqrt(np.maximum(variances, 1)))


def _bends(residuals: Residuals, values: Array) -> Iterator[tuple[int, Array]]:
    """Powers, each with the part of it that is new: a unit vector outside the model's span."""
    if (trend := _centred_unit(values)) is None:
        return
    column, earlier = trend * residuals.root_weights, None
    for power in (2, 3, 4):
        column = column * trend
        bend = residuals.outside(column)
        if earlier is not None:
            bend -= earlier * (earlier @ bend)
        if np.linalg.norm(bend) > 1e-6 * np.linalg.norm(column):
            bend /= np.linalg.norm(bend)
            yield power, bend
            if earlier is not None:
                return
            earlier = bend


class Spread:
    """How the squared residuals change along each number, and between each category's levels.

    With `any_shape`, they are capped, and measured against their own scatter and not a Normal
    error's. That costs power, but heavy tails then do not pass for an unequal spread.
    """

    def __init__(self, residuals: Residuals, *, any_shape: bool) -> None:
        self.slack, self.any_shape = residuals.slack, any_shape
        numbers = residuals.numbers | {WEIGHTS: np.log(residuals.root_weights)}
        trends = {name: _centred_unit(values) for name, values in numbers.items()}
        names = [name for name, trend in trends.items() if trend is not None]
        self.trends = [trend for trend in trends.values() if trend is not None]
        self.categories = self._with_residuals(residuals.groups)
        # A spread may also rise and fall, as it does where doses stand for groups.
        predictors = (name for name in names if name not in (FITTED, WEIGHTS))
        quarters = {f"{name}, cut in four": _quarters(numbers[name]) for name in predictors}
        self.quarters = self._with_residuals(quarters)

        self.directions = [(name, sign) for sign in (1, -1) for name in names]
        for name, levels in self.categories.items():
            self.directions += [(name, 0)] * (1 + len(levels.df))
        self.directions += [(name, 0) for name in self.quarters]

    def scores(self, e: Array) -> Array:
        squares = e * e
        if self.any_shape:
            squares = np.minimum(squares, _CAP)
            squares *= self.slack.sum() / squares.sum(axis=0)
        excess = squares - self.slack[:, None]
        variance = 2 * np.mean(self.slack**2)  # of a Normal residual's square
        kurtosis = (excess * excess).mean(axis=0).clip(1e-9) / variance if self.any_shape else 1.0
        along = _both_ways(_products(self.trends, excess) / np.sqrt(variance * kurtosis))
        between = [each.scores(squares, kurtosis) for each in self.categories.values()]
        uneven = [each.scores(squares, kurtosis)[:1] - _RARER for each in self.quarters.values()]
        return np.vstack([along, *between, *uneven])

    def variances(self, e: Array, where: str) -> Array:
        """Each row's variance, as one column of residuals shows it in that direction."""
        if levels := (self.categories | self.quarters).get(where):
            return 1 + levels.members.T @ (levels.members @ e**2 / levels.df - 1)
        trend = self.trends[self.directions.index((where, 1))]
        return 1 + trend * (trend @ (e**2 - self.slack)) / self.slack.mean()

    def _with_residuals(self, groups: dict[str, Array]) -> dict[str, "_Levels"]:
        levels = {name: _Levels(cells, self.slack) for name, cells in groups.items()}
        return {name: each for name, each in levels.items() if len(each.df) > 1}


class _Levels:
    """The levels that have residuals of their own: who is in each, and its degrees of freedom."""

    def __init__(self, cells: Array, slack: Array) -> None:
        n, df = len(cells), np.bincount(cells, slack)
        places = np.arange(n + 1, dtype=np.int32)
        members = sparse.csc_array((np.ones(n, dtype=bool), cells.astype(np.int32), places))
        self.members = members if (df > 0.5).all() else members[df > 0.5]
        self.df = df[df > 0.5]

    def scores(self, squares: Array, kurtosis: Array) -> Array:
        """A score for all the levels' differences together, and then one for each level."""
        df = self.df[:, None]
        by_level = _normal_score(self.members @ squares / kurtosis, df / kurtosis)
        together = _normal_score((by_level**2).sum(axis=0), len(df) - 1)
        against_the_rest = by_level / np.sqrt(1 - df / df.sum())
        # However many levels there are, together they count as at most four directions.
        return np.vstack([together, _one_of_many(against_the_rest, max(len(df) / 4, 1))])


def _quarters(values: Array) -> Array:
    cuts = np.quantile(values[:: 1 + len(values) // 10_000], [0.25, 0.5, 0.75])
    return sum((values > cut).astype(np.int8) for cut in cuts)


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


def _products(vectors: Iterable[Array], columns: Array) -> Array:
    """As a matrix of those vectors would give, without the copy that stacking them takes."""
    return np.reshape([vector @ columns for vector in vectors], (-1, columns.shape[1]))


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
