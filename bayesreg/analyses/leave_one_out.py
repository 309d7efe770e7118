"""Exact leave-one-out, with no refit for all but the most influential rows.

    1 / p(y_i | y_−i) = E[ 1 / p(y_i | y_−i, σ²) | y ]

and given σ² the left-out density is Normal, with error e/(1 − h) and variance σ²/(1 − h).
"""

import operator
from dataclasses import dataclass
from functools import reduce

import numpy as np
import pandas as pd
from scipy.special import ndtr

from bayesreg.arrays import Array
from bayesreg.data.design import Rows
from bayesreg.data.reduction import Reduction
from bayesreg.engines.exact import Exact
from bayesreg.engines.problem import Problem
from bayesreg.engines.quadrature import log_sum_exp, unresolved
from bayesreg.errors import BayesregError

_COLUMNS = ("elpd", "lpd", "pit", "leverage", "influence")
_TOLERANCE = 1e-7  # looser than the panels were built to, since only their integral is used
_LEAST_SLACK = 1e-7  # a 1 − h below this has lost too many digits to subtraction


def pointwise(problem: Problem) -> pd.DataFrame:
    """For each row: its log density left out and kept in, LOO-PIT, leverage and Cook's distance."""
    exact, design = problem.require_exact("Leave-one-out"), problem.design
    scored = [(_score(exact, rows), rows.columns.index) for rows in design.blocks(exact.width)]
    values = np.vstack([scores for scores, _ in scored])
    if len(hard := np.flatnonzero(np.isnan(values[:, 0]))):
        values[hard, 0], values[hard, 2] = _refitted(problem, hard)
    values[:, :2] += np.reshape(log_jacobian(problem), (-1, 1))
    index = scored[0][1].append([labels for _, labels in scored[1:]])
    table = pd.DataFrame(values, index=index, columns=_COLUMNS, copy=False)
    return table.assign(influential=table["influence"] > 1)


def log_jacobian(problem: Problem) -> Array | float:
    """What puts a row's density on the scale of the response column, where that is possible."""
    return 0.0 if problem.design.log_jacobian is None else problem.design.log_jacobian


@dataclass(frozen=True)
class _AtNodes:
    """Rows against values of σ²: each row's residual in units of σ, and its 1 − h."""

    residual: Array
    slack: Array
    log_sigma2: Array

    @classmethod
    def of(cls, exact: Exact, rows: Rows, sigma2: Array) -> "_AtNodes":
        rotation, root_weights = exact.rotation, np.sqrt(rows.weights)
        U = rows.X @ (rotation.basis / rotation.d) * root_weights[:, None]
        # Least squares' residual and 1 − h, and then what the prior's shrinkage adds to each.
        residual = (rows.target - rows.X @ rotation.base) * root_weights - U @ rotation.z
        slack = 1 - (U**2).sum(axis=1)
        if not rotation.system.residual_df:
            residual[:] = slack[:] = 0
        ridge = rotation.ridge(sigma2)
        shrinkage = (ridge / (rotation.d**2 + ridge)).T
        residual = (residual[:, None] + U @ (rotation.z[:, None] * shrinkage)) / np.sqrt(sigma2)
        slack = np.maximum(slack[:, None] + U**2 @ shrinkage, 1e-150)
        return cls(residual, slack, np.log(sigma2) - np.log(rows.weights)[:, None])

    def log_density(self, variance: Array) -> Array:
        """Of the residual, were its variance this multiple of σ²."""
        return -(np.log(2 * np.pi * variance) + self.log_sigma2 + self.residual**2 / variance) / 2  # type: ignore[no-any-return]

    def left_out(self) -> Array:
        return self.log_density(self.slack) + np.log(self.slack)  # type: ignore[no-any-return]

    def scores(self, log_weights: Array, left_out: Array) -> tuple[Array, Array]:
        """A row of `_COLUMNS` for each row, and its weights on σ² once it is left out."""
        elpd, weights = -log_sum_exp(log_weights - left_out), np.exp(log_weights)
        reweighted = np.exp(log_weights - left_out + elpd[:, None])
        lpd = log_sum_exp(log_weights + self.log_density(2 - self.slack))
        pit = (reweighted * ndtr(self.residual / np.sqrt(self.slack))).sum(axis=1)
        with np.errstate(over="ignore", invalid="ignore"):
            moved = ((1 - self.slack) * (self.residual / self.slack) ** 2) @ weights
        return np.column_stack([elpd, lpd, pit, 1 - self.slack @ weights, moved]), reweighted


def _score(exact: Exact, rows: Rows) -> Array:
    """Scores by the quickest rule that is good enough for each row; NaN marks those for a refit."""
    scores, pending = np.empty((len(rows), len(_COLUMNS))), np.arange(len(rows))
    rule = exact.noise.quadrature
    if exact.is_calm or rule is None:
        sigma2, weights = exact.nodes
        at = _AtNodes.of(exact, rows, sigma2)
        left_out = at.left_out()
        scores, _ = at.scores(np.log(weights), left_out)
        pending = np.flatnonzero((np.ptp(left_out, axis=1) > 3) | (at.slack[:, 0] < _LEAST_SLACK))
        scores[pending, 0] = np.nan
    if rule is not None and len(pending):
        done = 0
        for part in rows.take(pending).blocks(len(rule.nodes)):
            at = _AtNodes.of(exact, part, exact.noise.sigma2)
            left_out = at.left_out()
            found, reweighted = at.scores(rule.log_weights, left_out)
            # Without an outlier, σ² can lie where the panels are coarse, or beyond them.
            logs = rule.logs.ravel() - left_out
            hard = unresolved(logs.reshape(-1, *rule.logs.shape), _TOLERANCE).any(axis=1)
            hard |= (logs[:, 0] > logs[:, 1]) | (reweighted[:, [0, -1]].max(axis=1) > 1e-12)
            if exact.rotation.system.residual_df or exact.rotation.flats:
                hard |= (reweighted / at.slack).sum(axis=1) > 1 / _LEAST_SLACK
            found[hard, 0] = np.nan
            scores[pending[done : done + len(part)]] = found
            done += len(part)
    scores[:, -1] /= max(len(exact.rotation.d), 1)
    return scores


def _refitted(problem: Problem, hard: Array) -> tuple[Array, Array]:
    """Log density and PIT of the rows at these positions, by really leaving each out."""
    design, start = problem.design, 0
    kept: list[Reduction] = []
    singles: list[Rows] = []
    for rows in design.blocks():
        here = np.isin(np.arange(start, start + len(rows)), hard)
        kept = [reduce(operator.or_, kept, rows.take(~here).reduce())]
        singles += [rows.take(slice(i, i + 1)) for i in np.flatnonzero(here)]
        start += len(rows)

    def without_each(rest: Reduction, rows: list[Rows]) -> list[tuple[float, float]]:
        """By halves, so that m rows take m·log(m) merges and not m²."""
        if len(rows) == 1:
            return [_left_out(problem, rest, rows[0])]
        halves = rows[: len(rows) // 2], rows[len(rows) // 2 :]
        merged = (reduce(operator.or_, map(Rows.reduce, other), rest) for other in halves[::-1])
        return [score for pair in zip(merged, halves, strict=True) for score in without_each(*pair)]

    log_density, pit = np.transpose(without_each(kept[0], singles))
    return log_density, pit


def _left_out(problem: Problem, rest: Reduction, row: Rows) -> tuple[float, float]:
    label = row.columns.index.tolist()[0]
    try:
        refit = Exact.of(rest.system(problem.design.formula.intercept), problem.prior)
    except BayesregError as error:
        raise BayesregError(f"Leave-one-out is undefined without row {label!r}. {error}") from None
    if refit.noise.is_zero:
        raise BayesregError(
            f"Leave-one-out is undefined: without row {label!r} the fit is perfect."
        )
    pit = refit.linear(row.X, 1 / row.weights).cdf(row.target)[0]
    return problem.normal_twin.log_evidence - refit.log_evidence, float(pit)
