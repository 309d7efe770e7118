"""Posterior predictive checks: could the model have produced data like this?"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from bayesreg.analyses import discrepancies
from bayesreg.analyses.replicates import Replicates
from bayesreg.arrays import Array, blocks
from bayesreg.data.formula import quoted
from bayesreg.data.rows import Rows
from bayesreg.display import Table
from bayesreg.engines.draws import Draws
from bayesreg.engines.problem import Problem
from bayesreg.errors import BayesregError, listing

type Statistic = Callable[[Array], float]
type Statistics = Statistic | Sequence[Statistic] | Mapping[str, Statistic] | None

ALARM = 0.01  # for each check, so that all together raise one in about 20 sound analyses
_LARGE = 10_000  # rows, from which the statistics' Normal limits stand in for simulation


class Checks(Table):
    """A row for each check, with its predictive `p_value` and whether it raises an `alarm`.

    Attributes:
        rows: each data row's leave-one-out `elpd` and `pit`, and measures of its influence.
        influential: the labels of the rows that the fit leans on most.
    """

    _metadata: ClassVar[list[str]] = ["notes", "rows", "influential"]
    rows: pd.DataFrame
    influential: list[Any]

    @property
    def ok(self) -> bool:
        return not self["alarm"].any()


def named(statistics: Statistics) -> Mapping[str, Statistic]:
    if not isinstance(statistics, Mapping):
        several = statistics if isinstance(statistics, Sequence) else filter(None, [statistics])
        statistics = {
            name
            if (name := getattr(each, "__name__", "")).isidentifier()
            else f"statistic {k}": each
            for k, each in enumerate(several, 1)
        }
    if not all(map(callable, statistics.values())):
        raise BayesregError('Each statistic must be a function of y, as in {"largest": np.max}.')
    return statistics


def check(posterior: Replicates, by_row: pd.DataFrame, own: Mapping[str, Statistic]) -> Checks:
    problem = posterior.problem
    rows, system = problem.design.rows("check()"), problem.design.system
    if system.residual_df < 2 or not system.rss:
        raise BayesregError("There are too few residuals to check: it takes p + 2 rows, and noise.")
    results = _residual_checks(posterior, rows)
    if not problem.errors:
        results |= _prior_checks(posterior)
    for name, statistic in own.items():
        if name in results:
            raise BayesregError(f"There is already a check named {name!r}.")
        results[name] = _own_check(posterior, rows, name, statistic)

    table = Checks(list(results.values()), index=list(results), columns=["statistic", "p_value"])
    table["alarm"] = table["p_value"] <= ALARM
    advice = _advice(problem)
    table.rows, table.influential = by_row.copy(), by_row.index[by_row["influential"]].tolist()
    alarms = [
        advice.get(name, f"The model does not reproduce {name}.")
        for name in table.index[table["alarm"]]
    ]
    table.noting(f"p_value is the chance of a replicate so extreme; {ALARM} or less is an alarm.")
    table.noting(*alarms)
    if not alarms:
        few = " With so few rows, only a gross misfit would." if len(rows) < 20 else ""
        table.noting(f"No check raises an alarm.{few}")
    if table.influential:
        table.noting(f"Influential rows: {listing(table.influential)}. Each moves the fit a lot.")
    return table


def _advice(problem: Problem) -> dict[str, str]:
    """What to try next, leaving out what the model does already."""
    left, weighted = problem.design.formula.response, problem.design.weights_column
    transform = f"log({quoted(left.label)})" if left.operation == "column" else "another transform"
    robust = "See row_weights()." if problem.errors else "Try errors=br.StudentT()."
    return {
        "curvature": f"The residuals curve. Try a further term such as I(x**2), or {transform}.",
        "unequal spread": f"The spread of the residuals changes. Try {transform}, or "
        + ("other weights." if weighted else "weights."),
        "skew": f"The residuals are skewed. Try {transform}, or look for an outlier.",
        "heavy tails": f"The residuals have heavy tails or outliers. {robust}",
        "serial correlation": "Neighbouring rows' residuals are alike, or alternate, so the "
        "intervals are wrong. If the rows are sorted by a predictor, suspect a curve.",
        "line": "The posterior line misses the data: the coefficients' prior pulls it away.",
        "sigma": "The posterior σ does not match the residuals: a prior is holding it elsewhere.",
    }


def _residual_checks(posterior: Replicates, rows: Rows) -> dict[str, tuple[float, float]]:
    problem, rng = posterior.problem, np.random.default_rng([posterior.seed, 4])
    found = discrepancies.Discrepancies.of(rows, problem.normal_twin.rotation)

    def errors(part: slice) -> Array:
        picked = rng.integers(posterior.draws.size, size=part.stop - part.start)
        return _some(posterior, picked).standard_errors(rng, len(rows)).T

    if len(rows) >= _LARGE and not problem.errors:
        p_values = found.large_sample_p_values()
    else:
        p_values = found.simulated_p_values(errors, 1999 if len(rows) < 2000 else 499)
    return dict(zip(discrepancies.NAMES, zip(found.observed(), p_values, strict=True), strict=True))


def _prior_checks(posterior: Replicates) -> dict[str, tuple[float, float]]:
    """The residuals are blind to a prior that forces the wrong line or σ. These χ² are not."""
    system, sigma2 = posterior.problem.system, posterior.draws.sigma2.ravel()
    misses = ((posterior.draws.flat_beta @ system.R.T - system.r) ** 2).sum(axis=1) / sigma2
    above = chdtrc(system.residual_df, system.rss / sigma2).mean()
    return {
        "line": (np.median(misses) / system.rank, chdtrc(system.rank, misses).mean()),
        "sigma": (np.median(system.rss / sigma2) / system.residual_df, 2 * min(above, 1 - above)),
    }


def _own_check(
    posterior: Replicates, rows: Rows, name: str, statistic: Statistic
) -> tuple[float, float]:
    def value(y: Array) -> float:
        if np.ndim(result := statistic(y)) or not np.isfinite(result):
            raise BayesregError(
                f"The statistic {name!r} must return one finite number; got {result!r}."
            )
        return float(result)

    rng = np.random.default_rng([posterior.seed, 5])
    replicated: list[float] = []
    picked = rng.integers(posterior.draws.size, size=1999 if len(rows) < _LARGE else 499)
    for part in blocks(len(picked), len(rows)):
        some = _some(posterior, picked[part])
        replicated += map(
            value, some.line(rows) + some.spread(rows) * some.standard_errors(rng, len(rows))
        )
    observed = value(rows.y.copy())
    fewer = min((np.array(replicated) >= observed).sum(), (np.array(replicated) <= observed).sum())
    return observed, min(1.0, 2 * (1 + fewer) / (1 + len(picked)))


def _some(posterior: Replicates, picked: Array) -> Replicates:
    draws = posterior.draws
    nu = None if draws.nu is None else draws.nu.ravel()[None, picked]
    return replace(
        posterior,
        draws=Draws(draws.flat_beta[None, picked], draws.sigma2.ravel()[None, picked], nu),
    )
