"""How the answer changes with the prior. The data is reduced once, however many are tried."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from bayesreg import arguments
from bayesreg.analyses import bayes_factors, estimates, leave_one_out
from bayesreg.analyses.bayes_factors import BayesFactor
from bayesreg.display import Table
from bayesreg.engines.problem import Problem
from bayesreg.errors import BayesregError, listing
from bayesreg.priors.resolution import AnyPrior

_SCALES = (0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0)


def sweep(
    problem: Problem,
    scales: Iterable[float] | None,
    priors: Iterable[AnyPrior] | Mapping[str, AnyPrior] | None,
    term: str | None,
    prob: float,
    elpd: bool,
) -> Table:
    design = problem.design
    first_slope = int(design.formula.intercept and len(design.names) > 1)
    term = design.names[first_slope] if term is None else term
    j = design.coding.positions(term)[0]
    if not all(isinstance(each, Iterable | None) for each in (scales, priors)):
        raise BayesregError("Give a list, as in scales=[0.1, 1, 10] or [br.Prior.vague()].")
    if scales is not None and priors is not None:
        raise BayesregError("Give scales= or priors=, but not both.")
    if isinstance(priors, list | tuple | np.ndarray) and all(isinstance(p, Real) for p in priors):
        scales, priors = list(map(float, priors)), None
    if priors is None:
        if not problem.prior.normal[j]:
            raise BayesregError(
                f"The prior on {design.names[j]} is not Normal, so it has no sd to scale. Pass "
                "priors=[...] instead."
            )
        stretched = range(first_slope, len(design.names)) if j >= first_slope else [j]
        index = pd.Index(
            [
                arguments.positive("A scale", each)
                for each in (_SCALES if scales is None else scales)
            ],
            name="scale",
        )
        priors = [problem.prior.widened(scale, stretched) for scale in index]
    elif isinstance(priors, Mapping):
        index, priors = pd.Index(list(priors), name="prior"), list(priors.values())
    else:
        priors = list(priors)
        index = pd.RangeIndex(len(priors), name="prior")
    if not len(index):
        raise BayesregError("There is no prior to try: the list is empty.")
    reasons: dict[str, None] = {}
    rows = [_row(problem.under(prior), term, prob, elpd, reasons) for prior in priors]
    table = Table(rows, index=index).noting(
        f"The posterior of {design.names[j]}, with its {100 * prob:g}% interval.",
        *_what_was_tested(index, [row["log_bayes_factor"] for row in rows]),
        *reasons,
    )
    table.attrs["term"] = design.names[j]
    return table


def _what_was_tested(index: pd.Index, factors: list[Any]) -> Iterator[str]:
    by_test: dict[str, list[str]] = {}
    for label, factor in zip(index, factors, strict=True):
        if isinstance(factor, BayesFactor):
            words = f"for keeping {factor.tested}, under {factor.prior}"
            by_test.setdefault(words, []).append(str(label))
    for words, labels in by_test.items():
        where = f" of {listing(labels)}" if len(by_test) > 1 else ""
        yield f"The Bayes factor{where} is {words}."
    if index.name == "scale":
        yield "scale multiplies the prior's sd, and the test's: 1 leaves them as they are."


def _row(
    problem: Problem, term: str, prob: float, elpd: bool, reasons: dict[str, None]
) -> dict[str, Any]:
    def unless_undefined(compute: Callable[[], float]) -> float:
        try:
            return compute()
        except BayesregError as error:
            reasons[str(error)] = None
            return np.nan

    exact, names = problem.require_exact("Sensitivity analysis"), problem.design.names
    j = problem.design.coding.positions(term)[0]
    mean, sd, lower, upper, _ = estimates.described(exact.linear(np.eye(1, len(names), j)), prob)[0]
    log_factor = unless_undefined(lambda: bayes_factors.log_bayes_factor(problem, term))
    row = {
        "prior_sd": problem.prior.gamma_sd[j],
        "mean": mean,
        "sd": sd,
        "lower": lower,
        "upper": upper,
    }
    with np.errstate(over="ignore"):
        row |= {"bayes_factor": np.exp(log_factor), "log_bayes_factor": log_factor}
    if elpd:
        row["elpd"] = unless_undefined(lambda: leave_one_out.pointwise(problem)["elpd"].sum())
    return row
