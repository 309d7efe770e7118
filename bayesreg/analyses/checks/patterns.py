"""The five checks of the residuals, arranged so that no misfit hides or mimics another."""

import numpy as np
import pandas as pd

from bayesreg.analyses.checks.discrepancies import (
    Curvature,
    Discrepancy,
    Serial,
    Skew,
    Spread,
    Tails,
)
from bayesreg.analyses.checks.misfit import SPREAD, Misfit, alarms
from bayesreg.analyses.checks.replication import (
    LARGE,
    Errors,
    Replication,
    serial_when_sorted,
    unit_variance,
)
from bayesreg.analyses.checks.residuals import Residuals
from bayesreg.arrays import Array
from bayesreg.data.design import Design
from bayesreg.data.formula import quoted
from bayesreg.engines.problem import Problem
from bayesreg.priors.outliers import GROSS, SDS_PER_MEDIAN, set_aside
from bayesreg.priors.tails import KnownDf

SHAPES = ("skew", "heavy tails")
_TRIVIAL = 0.02  # a correlation of 0.02, a skewness of 0.05 or an excess kurtosis of 0.1


def residual_checks(problem: Problem) -> dict[str, Misfit]:
    design, df_prior = problem.design, problem.df_prior
    everything = Residuals.of(design)
    if df_prior:
        heaviest = df_prior.value if isinstance(df_prior, KnownDf) else df_prior.floor
        ordinary = _without_outliers(design, everything, _discounted(problem))
        return _Run(ordinary, Errors(heaviest), any_shape=True).found

    run = _Run(everything, Errors(), any_shape=False)
    if _looks_normal(run.found):
        return run.found
    if SPREAD in alarms(run.found) and _looks_normal(evened := run.with_the_spread_evened()):
        return run.found | {name: evened[name] for name in SHAPES}
    # The errors are not Normal, so the patterns are looked for again without counting on that.
    ordinary = _without_outliers(design, everything, np.zeros(design.n, dtype=bool))
    again = _Run(ordinary, Errors(), any_shape=True).found
    return again | {name: run.found[name] for name in SHAPES}


class _Run:
    def __init__(self, residuals: Residuals, errors: Errors, *, any_shape: bool) -> None:
        self.residuals, self.spread = residuals, Spread(residuals, any_shape=any_shape)
        discrepancies: dict[str, Discrepancy] = {
            "curvature": Curvature(residuals, any_shape=any_shape),
            SPREAD: self.spread,
            "skew": Skew(residuals),
            "heavy tails": Tails(residuals),
            "serial correlation": Serial(residuals),
        }
        self.replication = Replication(residuals, discrepancies, errors)
        self.found = self.replication.misfits(residuals.values)
        if order := _sorted_by_response(residuals):
            self.found["serial correlation"] = serial_when_sorted(residuals, *order, errors)
        if len(residuals) > LARGE:
            self._mark_the_trivial()
        if alarms(self.found):
            self._try_a_logarithm()

    def _mark_the_trivial(self) -> None:
        """Not a curve or a spread, which may be slight overall and still gross in a few rows."""
        for name in (*SHAPES, "serial correlation"):
            if self.found[name].statistic < _TRIVIAL * np.sqrt(len(self.residuals)):
                self.found[name] = self.found[name]._replace(trivial=True)

    def _try_a_logarithm(self) -> None:
        """So that one is advised only where the response allows it, and it helps."""
        residuals, y = self.residuals, self.residuals.rows.y
        formula = residuals.rows.coding.formula
        if formula.response.operation != "column" or formula.offsets or y.min() < 0:
            return
        function = np.log if y.min() > 0 else np.log1p
        transform = f"{function.__name__}({quoted(formula.response.label)})"
        left_over = residuals.outside(function(y) * residuals.root_weights)
        for name, logged in self.replication.misfits(left_over).items():
            if logged.statistic < 0.7 * self.found[name].statistic:
                self.found[name] = self.found[name]._replace(transform=transform)

    def with_the_spread_evened(self) -> dict[str, Misfit]:
        """Once each residual is divided by its own sd, since unequal ones look like heavy tails."""
        e = unit_variance(self.residuals, self.residuals.values)
        variances = self.spread.variances(e, self.found[SPREAD].where)
        return self.replication.misfits(e / np.sqrt(variances.clip(0.1)))


def _looks_normal(found: dict[str, Misfit]) -> bool:
    return alarms(found).keys().isdisjoint(SHAPES)


def _discounted(problem: Problem) -> Array:
    """The rows that a Student-t fit takes for outliers, in the tightest of its likely modes."""
    from bayesreg.engines.robust_modes import outlying_rows

    return outlying_rows(problem)


def _without_outliers(design: Design, everything: Residuals, known: Array) -> Residuals:
    rows = everything.rows
    outliers, line = set_aside(rows, known)
    sizes = np.abs(rows.target - line) * everything.root_weights
    for cells in everything.groups.values():
        # A level that is wide throughout is judged by its own measure: its spread is a misfit.
        typical = pd.Series(sizes).groupby(cells).transform("median").to_numpy()
        wide = (typical > 2.5 * np.median(sizes)) & (np.bincount(cells)[cells] >= 5)
        outliers &= ~wide | (sizes > GROSS * SDS_PER_MEDIAN * typical)
    if not outliers.any():
        return everything
    rest = design.subset(np.flatnonzero(~outliers), design.coding)
    return Residuals.of(rest) if rest.system.rss and rest.system.residual_df > 1 else everything


def _sorted_by_response(residuals: Residuals) -> tuple[Array, int] | None:
    """If y rises, or falls, in long runs or within each level: each row's run, and which way."""
    steps = np.diff(residuals.rows.y)
    changes = [np.diff(cells) != 0 for cells in residuals.groups.values()]
    for new_level in [np.zeros(len(steps), dtype=bool), *changes]:
        for sign in (1, -1):
            within = sign * steps[~new_level]
            if (within > 0).sum() > 8 * (within < 0).sum() and len(within) > len(steps) / 2:
                return np.cumsum(np.append(False, new_level | (sign * steps < 0))), sign
    return None
