"""All the checks in one table, with a verdict."""

from collections.abc import Callable
from typing import Any, ClassVar

import pandas as pd

from bayesreg.analyses.checks import own, priors
from bayesreg.analyses.checks.advice import advice
from bayesreg.analyses.checks.misfit import ALARM, SPREAD, SPREAD_ALARM, alarms
from bayesreg.analyses.checks.patterns import residual_checks
from bayesreg.analyses.replicates import Replicates
from bayesreg.display import Frame, Table
from bayesreg.engines.problem import Problem
from bayesreg.errors import BayesregError, listing


class Checks(Table):
    """A row for each check, with its predictive `p_value` and whether it raises an `alarm`.

    Attributes
    ----------
    rows : DataFrame
        Each data row's leave-one-out `elpd` and `pit`, and measures of its influence.
    influential : list
        The labels of the rows that move the line most.
    """

    _metadata: ClassVar[list[str]] = ["notes", "rows", "influential"]
    rows: pd.DataFrame
    influential: list[Any]

    @property
    def ok(self) -> bool:
        """Whether no check raises an alarm."""
        return not self["alarm"].any()


def check(
    problem: Problem,
    by_row: pd.DataFrame,
    steady: Callable[[], Replicates],
    statistics: own.Statistics,
) -> Checks:
    """`steady` draws from the posterior with a fixed seed, so no verdict turns on the fit's."""
    system, statistics = problem.design.system, own.named(statistics)
    problem.design.rows("check()")
    if system.residual_df < 2 or not system.rss:
        raise BayesregError("There are too few residuals to check: it takes p + 2 rows, and noise.")
    found = residual_checks(problem)
    found["line"] = priors.line_check(problem.prior, problem.system)
    if not problem.errors:
        found["sigma"] = priors.sigma_check(problem, None if problem.prior.others else steady())
    for name, statistic in statistics.items():
        if name in found:
            raise BayesregError(f"There is already a check named {name!r}.")
        found[name] = own.own_check(steady(), name, statistic)

    raised = alarms(found)
    values = [(each.statistic, each.p_value, name in raised) for name, each in found.items()]
    table = Checks(values, index=list(found), columns=["statistic", "p_value", "alarm"])
    table.rows = Frame(by_row.copy())
    table.influential = by_row.index[by_row["influential"]].tolist()
    table.noting(
        f"p_value is the chance of a replicate so extreme; {ALARM} or less is an alarm, or "
        f"{SPREAD_ALARM} for {SPREAD}.",
        *advice(problem, raised),
    )
    if slight := [name for name, each in found.items() if each.trivial and each.p_value <= ALARM]:
        table.noting(f"Too slight to matter, though so many rows show it: {listing(slight)}.")
    if not raised:
        few = " With so few rows, only a gross misfit would." if system.n < 20 else ""
        table.noting(f"No check raises an alarm.{few}")
    if table.influential:
        named = f"Influential rows: {listing(table.influential)}. Each moves the line a lot."
        table.noting(
            f"{named} An alarm may be their doing, so look at them first." if raised else named
        )
    return table
