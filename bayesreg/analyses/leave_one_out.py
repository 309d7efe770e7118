"""Exact leave-one-out, with no refit for all but the most influential rows.

    1 / p(y_i | y_−i) = E[ 1 / p(y_i | y_−i, σ²) | y ]

and given σ² the left-out density is Normal, with error e/(1 − h) and variance σ²/(1 − h).
"""

import operator
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np
import pandas as pd
from scipy.special import ndtr

from bayesreg.arrays import Array, blocks
from bayesreg.data.reduction import Reduction, column_lengths
from bayesreg.data.rows import Rows
from bayesreg.engines.exact import Exact
from bayesreg.engines.problem import Problem
from bayesreg.engines.quadrature import Quadrature, log_sum_exp, unresolved
from bayesreg.errors import BayesregError

_COLUMNS = ("elpd", "lpd", "pit", "leverage", "influence")
_TOLERANCE = 1e-7  # looser than the panels were built to, since only their integral is used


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
    return problem.design.log_jacobian if problem.design.has_density else 0.0


def density_scale(problem: Problem) -> str:
    """What the densities are of, once that Jacobian is in them."""
    formula = problem.design.formula
    return formula.response_column if problem.design.has_density else formula.response.label


@dataclass(frozen=True)
class _AtNodes:
    """Rows against values of σ²: each row's residual in units of σ, and its 1 − h."""

    residual: Array
    slack: Array
    log_sigma2: Array
    condition: float  # how many times rounding is magnified in h

    @classmethod
    def of(cls, exact: Exact, rows: Rows, sigma2: Array) -> "_AtNodes":
        rotation, root_weights = exact.rotation, np.sqrt(rows.weights)
        inverse = rotation.basis / rotation.d
        U = rows.X @ inverse * root_weights[:, None]
        condition = float(np.linalg.norm(inverse, axis=1) @ column_lengths(rotation.system.R))
        # Least squares' residual and 1 − h, and then what the prior's shrinkage adds to each.
        residual = (rows.target - rows.X @ rotation.base) * root_weights - U @ rotation.z
        slack = 1 - (U**2).sum(axis=1)
        if not rotation.system.residual_df:
            residual[:] = slack[:] = 0
            condition *= bool(rotation.flats)
        ridge = rotation.ridge(sigma2)
        shrinkage = (ridge / (rotation.d**2 + ridge)).T
        residual = (residual[:, None] + U @ (rotation.z[:, None] * shrinkage)) / np.sqrt(sigma2)
        slack = np.maximum(slack[:, None] + U**2 @ shrinkage, 1e-150)
        return cls(residual, slack, np.log(sigma2) - np.log(rows.weights)[:, None], condition)

    def log_density(self, variance: Array) -> Array:
        """Of the residual, were its variance this multiple of σ²."""
        return -(np.log(2 * np.pi * variance) + self.log_sigma2 + self.residual**2 / variance) / 2

    @cached_property
    def left_out(self) -> Array:
        return self.log_density(self.slack) + np.log(self.slack)

    @cached_property
    def rounding(self) -> Array:
        """The relative error of `left_out`: a small 1 − h has lost digits to subtraction."""
        return np.finfo(float).eps * np.where(self.slack < 0.5, 1 + self.condition / self.slack, 1)

    def scores(self, log_weights: Array) -> Array:
        """A row of `_COLUMNS` for each row."""
        elpd, weights = -log_sum_exp(log_weights - self.left_out), np.exp(log_weights)
        reweighted = np.exp(log_weights - self.left_out + elpd[:, None])
        lpd = log_sum_exp(log_weights + self.log_density(2 - self.slack))
        pit = (reweighted * ndtr(self.residual / np.sqrt(self.slack))).sum(axis=1)
        with np.errstate(over="ignore", invalid="ignore"):
            moved = ((1 - self.slack) * (self.residual / self.slack) ** 2) @ weights
        return np.column_stack([elpd, lpd, pit, 1 - self.slack @ weights, moved])


def _score(exact: Exact, rows: Rows) -> Array:
    """Scores by the quickest rule that is good enough for each row; NaN marks those for a refit."""
    scores, pending = np.empty((len(rows), len(_COLUMNS))), np.arange(len(rows))
    rule = exact.noise.quadrature
    if exact.is_calm or rule is None:
        sigma2, weights = exact.nodes
        at = _AtNodes.of(exact, rows, sigma2)
        scores = at.scores(np.log(weights))
        pending = np.flatnonzero((np.ptp(at.left_out, axis=1) > 3) | (at.rounding[:, 0] > 1e-9))
        scores[pending, 0] = np.nan
    if rule is not None and len(pending):
        for part in blocks(len(pending), max(len(rule.nodes), rows.X.shape[1])):
            at = _AtNodes.of(exact, rows.take(pending[part]), exact.noise.sigma2)
            found = at.scores(rule.log_weights)
            found[_beyond_the_panels(exact, rule, at, found[:, 0]), 0] = np.nan
            scores[pending[part]] = found
    scores[:, -1] /= max(len(exact.rotation.d), 1)
    return scores


def _beyond_the_panels(exact: Exact, rule: Quadrature, at: _AtNodes, elpd: Array) -> Array:
    """Without an outlier, σ² can lie where the panels are coarse, or end, or rounding rules."""
    logs = rule.logs.ravel() - at.left_out
    hard = unresolved(logs.reshape(-1, *rule.logs.shape), _TOLERANCE).any(axis=1)
    log_weights = rule.log_weights - at.left_out + elpd[:, None]
    if not exact.noise.bounded[0]:
        hard |= (logs[:, 0] > logs[:, 1]) | (log_weights[:, 0] > -28)
    if not exact.noise.bounded[1]:
        hard |= log_weights[:, -1] > -28
    error = at.rounding * (1 + np.abs(at.left_out))
    return hard | ((log_weights + error + np.log(error)).max(axis=1) > np.log(1e-9))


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
    if not rest.n:
        raise BayesregError("Leave-one-out needs at least two rows.")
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
