"""The rows that a line plot draws: a random sample, and those that chance must not leave out."""

from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd

from bayesreg.arrays import Array
from bayesreg.data.coding import Coding
from bayesreg.data.columns import Columns, concatenate
from bayesreg.data.rows import Rows
from bayesreg.fit import Fit
from bayesreg.plot.canvas import MOST_POINTS, SEED, largest

_EXTREMES = 10  # residuals kept on each side of the line
_PER_LEVEL = 30  # enough to show a rare level's own line
_LOT, _RESIDUAL = "(lot)", "(residual)"


@dataclass(frozen=True)
class Sample:
    """`random` gives the places in `data` of the rows drawn by lot, and `extreme` of outliers."""

    data: pd.DataFrame
    random: Array
    extreme: Array

    @classmethod
    def of(cls, fit: Fit) -> "Sample":
        """Taken in one pass, in bounded memory. Up to `MOST_POINTS`, it is all the rows."""
        design, beta, rng = fit.problem.design, centre(fit), np.random.default_rng(SEED)

        def scored(rows: Rows) -> Columns:
            residuals = (rows.target - rows.X @ beta) * np.sqrt(rows.weights)
            scores = {_LOT: rng.random(len(rows)), _RESIDUAL: residuals}
            table = replace(rows.columns, values={**rows.columns.values, **scores})
            return _thinned(table, design.coding)

        def joined(first: Columns, second: Columns) -> Columns:
            return _thinned(concatenate(first, second), design.coding)

        data = reduce(joined, map(scored, design.blocks())).frame().reset_index(drop=True)
        lots, residuals = (data.pop(name).to_numpy() for name in (_LOT, _RESIDUAL))
        data = data.astype(dict.fromkeys(design.formula.labels, "category"))
        return cls(data, largest(lots, MOST_POINTS), _extremes(residuals))

    def typical(self, name: str) -> Any:
        """A value that occurs: the median, or the commonest level."""
        column = self.data[name].iloc[self.random]
        if column.dtype == "category":
            return column.mode().iloc[0]
        median = column.quantile(0.5, interpolation="lower")
        return float(median) if column.dtype.kind == "f" else median


def centre(fit: Fit) -> Array:
    """The coefficients of the line that is drawn."""
    exact = fit.problem.exact
    beta: Array = exact.centre if exact else fit.draws.flat_beta.mean(axis=0)
    return beta


def _thinned(table: Columns, coding: Coding) -> Columns:
    """The highest lots, overall and in each level; the extreme residuals; each predictor's ends."""
    if len(table) <= MOST_POINTS:
        return table
    order = np.argsort(-np.asarray(table.values[_LOT]))
    kept = [order[:MOST_POINTS], _extremes(np.asarray(table.values[_RESIDUAL]))]
    for factor in coding.formula.factors:
        if levels := coding.levels(factor):
            level = pd.Series(factor.evaluate(table.values, coding.state)[order])
            rank = level.groupby(level, observed=True).cumcount().to_numpy()
            kept.append(order[rank < np.clip(MOST_POINTS // len(levels), 1, _PER_LEVEL)])
    for name in coding.formula.predictors:
        if isinstance(x := table.values[name], np.ndarray):
            kept.append(np.array([x.argmin(), x.argmax()]))
    return table.take(np.unique(np.concatenate(kept)))


def _extremes(residuals: Array) -> Array:
    return np.union1d(largest(residuals, _EXTREMES), largest(-residuals, _EXTREMES))
