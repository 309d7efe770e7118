"""How unusual a discrepancy is, among residuals replicated from the model.

The p-values are uniform when the model is right, not bunched round ½ as posterior predictive
p-values usually are. The replicates' seed is fixed, so that one data set gets one verdict.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, stdtr, stdtrit

from bayesreg.analyses.checks.discrepancies import Discrepancy
from bayesreg.analyses.checks.misfit import Misfit
from bayesreg.analyses.checks.residuals import FITTED, Residuals
from bayesreg.arrays import Array, blocks
from bayesreg.priors.outliers import GROSS, SDS_PER_MEDIAN

LARGE = 10_000  # rows, from which the scores' Normal limits stand in for simulation


@dataclass(frozen=True)
class Errors:
    """Normal or, given `df`, Student-t without the gross outliers that the checks set aside."""

    df: float | None = None

    def draw(self, rng: np.random.Generator, rows: int, columns: int) -> Array:
        if not self.df:
            return rng.standard_normal((rows, columns))
        bound = GROSS * SDS_PER_MEDIAN * stdtrit(self.df, 0.75)
        errors = rng.standard_t(self.df, (rows, columns))
        while (gross := np.abs(errors) > bound).any():
            errors[gross] = rng.standard_t(self.df, gross.sum())
        return errors


def unit_variance(residuals: Residuals, e: Array) -> Array:
    return e / np.sqrt((e * e).sum(axis=0) / residuals.slack.sum())


class Replication:
    """The largest score of each discrepancy, in each replicate."""

    def __init__(
        self, residuals: Residuals, discrepancies: Mapping[str, Discrepancy], errors: Errors
    ) -> None:
        self.residuals, self.discrepancies = residuals, discrepancies
        n, rng = len(residuals), np.random.default_rng(0)
        count = 1999 if n < 2000 else 499 if n < LARGE or errors.df else 0
        self.largest = {name: np.empty(count) for name in discrepancies}
        for part in blocks(count, n):
            e = residuals.outside(errors.draw(rng, n, part.stop - part.start))
            e = unit_variance(residuals, e)
            for name, each in discrepancies.items():
                self.largest[name][part] = each.scores(e).max(axis=0, initial=-np.inf)

    def misfits(self, values: Array) -> dict[str, Misfit]:
        """What each discrepancy makes of one column of residuals."""
        e = unit_variance(self.residuals, values[:, None])
        return {name: self._misfit(name, e) for name in self.discrepancies}

    def _misfit(self, name: str, e: Array) -> Misfit:
        discrepancy, replicated = self.discrepancies[name], self.largest[name]
        if not discrepancy.directions:
            return Misfit(0.0, 1.0)
        scores = discrepancy.scores(e)[:, 0]
        largest = scores.max()
        if len(replicated):
            p_value = (1 + (replicated >= largest - 1e-9).sum()) / (1 + len(replicated))
        else:
            p_value = min(len(scores) * ndtr(-largest), 1.0)
        # Where it is close, a predictor is named and not the fit, since its remedy is plainer.
        is_fit = np.array([where == FITTED for where, _ in discrepancy.directions])
        named = np.where(is_fit, scores - 0.05 * abs(largest), scores).argmax()
        return Misfit(largest, p_value, *discrepancy.directions[named])


def serial_when_sorted(residuals: Residuals, runs: Array, sign: int, errors: Errors) -> Misfit:
    """Sorting by y makes neighbours' residuals alike, so each replicate is sorted likewise.

    A series that rises of itself, by more than its noise, is hardly reordered, and so is still
    tested. One with many ties is not: replicates have none, and it is no such series. `runs`
    numbers the stretches that are sorted.
    """
    if (np.diff(residuals.rows.y) == 0).mean() > 0.1:
        return Misfit(0.0, 1.0)
    n, rng = len(residuals), np.random.default_rng(0)
    line = residuals.fitted + residuals.rows.offset
    sigma = np.sqrt(residuals.values @ residuals.values / residuals.slack.sum())

    def correlation(e: Array) -> float:
        return float(e[1:] @ e[:-1] / (e @ e) * np.sqrt(n))

    def replicate() -> float:
        e = unit_variance(residuals, residuals.outside(errors.draw(rng, n, 1)))[:, 0]
        order = np.lexsort((sign * (line + sigma * e / residuals.root_weights), runs))
        return correlation(e[order])

    replicated = np.array([replicate() for _ in range(200 if n < LARGE else 12)])
    spread = max(replicated.std(ddof=1), 1e-9) * np.sqrt(1 + 1 / len(replicated))
    score = (correlation(residuals.values) - replicated.mean()) / spread
    return Misfit(abs(score), 2 * stdtr(len(replicated) - 1, -abs(score)), "", int(np.sign(score)))
