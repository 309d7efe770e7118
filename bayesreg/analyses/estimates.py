"""Summaries of the posterior, and questions about single parameters and contrasts."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping

import numpy as np
import pandas as pd

from bayesreg import arguments
from bayesreg.arrays import Array, blocks
from bayesreg.display import Table
from bayesreg.engines.draws import Draws
from bayesreg.engines.exact import Exact
from bayesreg.engines.marginals import Marginals, Sample, interval
from bayesreg.engines.problem import Problem
from bayesreg.errors import BayesregError, listing
from bayesreg.priors.distributions import numbers

# A parameter's name, or a weighted sum of coefficients such as {"a": 1, "b": -1}.
type Quantity = str | Mapping[str, float]

_COLUMNS = ["mean", "sd", "lower", "upper", "median"]


def described(marginals: Marginals, prob: float, hdi: bool = False) -> Array:
    """A row of `_COLUMNS` for each quantity."""
    tail = (1 - arguments.probability("prob", prob)) / 2
    lower, upper, median = marginals.quantile(np.array([[tail], [1 - tail], [0.5]]))
    if hdi:
        lower, upper = interval(marginals, prob, shortest=True)
    return np.column_stack([marginals.mean, marginals.sd, lower, upper, median])


def coefficient_marginals(posterior: Exact | Draws, p: int) -> Iterator[Marginals]:
    """The coefficients' posteriors, a few at a time so that a wide model needs no p × p matrix."""
    if isinstance(posterior, Draws):
        return (Sample(posterior.flat_beta[:, part].T) for part in blocks(p, posterior.size))
    parts = blocks(p, p, at_least=64)
    return (posterior.linear(np.eye(part.stop - part.start, p, part.start)) for part in parts)


def summary(problem: Problem, draws: Draws, method: str, prob: float, hdi: bool) -> Table:
    def table(posterior: Exact | Draws, scalars: Iterable[str] = draws.scalars) -> Array:
        coefficients = coefficient_marginals(posterior, len(problem.labels))
        each = (*coefficients, *map(posterior.scalar, scalars))
        return np.vstack([described(marginals, prob, hdi) for marginals in each])

    values = table(problem.normal_twin if method == "exact" else draws)
    result = Table(values, index=[*problem.labels, *draws.scalars], columns=_COLUMNS)
    if method != "exact":
        from bayesreg.analyses.convergence import diagnostics

        # A sample always has moments, even where the posterior has none. The tails are the twin's.
        moments = table(problem.normal_twin, ("sigma", "sigma2"))[:, :2]
        found = values[: len(moments), :2]
        result.iloc[: len(moments), :2] = np.where(np.isfinite(moments), found, moments)
        result[["mcse_mean", "ess_bulk", "ess_tail", "r_hat"]] = diagnostics(draws)
    return result.noting(_interval_note(prob, hdi), missing_moments(result))


def missing_moments(table: pd.DataFrame) -> str:
    heavy = table.index[~np.isfinite(table[["mean", "sd"]].to_numpy()).all(axis=1)]
    if not len(heavy):
        return ""
    return (
        f"With so few rows the tails are too heavy for {listing(heavy)} to have both a mean and an "
        "sd. The median and the interval stand."
    )


def marginal(problem: Problem, draws: Draws, quantity: Quantity) -> Marginals:
    """One quantity's posterior: exact where the exact engine applies, whichever engine drew."""
    posterior = problem.exact or draws
    if isinstance(quantity, str):
        if quantity in draws.scalars and quantity not in problem.design.names:
            return posterior.scalar(quantity)
        quantity = {quantity: 1.0}
    if not isinstance(quantity, Mapping) or not quantity:
        raise BayesregError(f"Name a parameter, or give weights by coefficient; got {quantity!r}.")
    row = np.zeros((1, len(problem.design.names)))
    for name, weight in quantity.items():
        row[0, position(problem, name)] += arguments.finite(f"The weight of {name}", weight)
    return posterior.linear(row)


def position(problem: Problem, name: str) -> int:
    """Where one coefficient is."""
    first, *others = problem.design.coding.positions(name)
    if others:
        names = listing(problem.design.names[j] for j in (first, *others))
        raise BayesregError(f"The term {name} has several coefficients. Name one of: {names}.")
    return first


def probability(marginals: Marginals, lower: float | None, upper: float | None) -> float:
    if lower is None and upper is None:
        raise BayesregError("Give lower=, upper= or both: lower=0 asks for P(term > 0).")
    low, high = _bound("lower", lower, -np.inf), _bound("upper", upper, np.inf)
    if low > high:
        raise BayesregError(f"lower must not exceed upper; got {lower} and {upper}.")
    below = marginals.cdf(np.array([[low], [high]]))[:, 0]
    return float(np.clip(below[1] - below[0], 0, 1))


def rope(mass: Callable[..., float], name: str, lower: float, upper: float) -> Table:
    """`mass` gives the probability between two bounds."""
    below, inside, above = mass(None, lower), mass(lower, upper), mass(upper, None)
    if inside >= 0.95:
        verdict = "is practically equivalent to the values in the region"
    elif below + above >= 0.95:
        verdict = "lies outside the region, with at least 95% probability"
    else:
        verdict = "may lie inside the region or outside it: the data does not decide"
    table = Table({"below": below, "inside": inside, "above": above}, index=[name])
    table.noting(f"Region: {lower:g} to {upper:g}. {name} {verdict}.")
    if (at_edge := 1 - below - inside - above) > 1e-6:
        table.noting(f"The other {at_edge:.1%} is at exactly 0, on the region's edge.")
    return table


def estimate(marginals: Marginals, name: str, prob: float, hdi: bool = False) -> Table:
    table = Table(described(marginals, prob, hdi), index=[name], columns=_COLUMNS)
    return table.noting(_interval_note(prob, hdi))


def density(marginals: Marginals, name: str, at: object = None) -> pd.Series:
    if at is None:
        # Even steps cover the range, and quantiles resolve any narrow peak within it.
        quantiles = marginals.quantile(np.linspace(0.001, 0.999, 150)[:, None])[:, 0]
        at = np.union1d(quantiles, np.linspace(quantiles[0], quantiles[-1], 250))
    points = np.ravel(numbers("at", at))
    heights = marginals.pdf(points[:, None])[:, 0]
    return pd.Series(heights, index=pd.Index(points, name=name), name="density")


def label(quantity: Quantity) -> str:
    if isinstance(quantity, str):
        return quantity
    terms = " + ".join(f"{weight:g} × {name}" for name, weight in quantity.items())
    return re.sub(r"(?<![\d.])1 × ", "", terms).replace("+ -", "- ")


def _bound(name: str, value: object, unbounded: float) -> float:
    is_open = value is None or (isinstance(value, float) and value == unbounded)
    return unbounded if is_open else arguments.finite(name, value)


def _interval_note(prob: float, hdi: bool) -> str:
    kind = "shortest" if hdi else "equal-tailed"
    return f"lower and upper bound the {kind} {100 * prob:g}% credible interval."
