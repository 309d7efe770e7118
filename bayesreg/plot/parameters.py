"""Which parameters a plot shows, and over what range."""

from collections.abc import Iterable

import numpy as np

from bayesreg.analyses import estimates
from bayesreg.arrays import Array
from bayesreg.engines.draws import Draws
from bayesreg.engines.marginals import Marginals
from bayesreg.engines.problem import Problem
from bayesreg.errors import BayesregError

type Names = str | Iterable[str] | None

_MOST_PANELS = 9


def chosen(problem: Problem, draws: Draws, names: Names) -> list[str]:
    """The parameters named, as ArviZ labels them. By default the first coefficients, σ and ν."""
    if problem.normal_twin.noise.is_zero:
        raise BayesregError("A perfect fit's posterior is one point, with no density to draw.")
    known_sigma = problem.normal_twin.noise.quadrature is None
    scalars = [name for name in draws.scalars if name == "nu" or not known_sigma]
    if names is None:
        scalars = [name for name in scalars if name != "sigma2"]
        return [*problem.labels[: _MOST_PANELS - len(scalars)], *scalars]

    def label(name: str) -> str:
        if name in problem.design.names or name not in draws.scalars:
            return problem.labels[estimates.position(problem, name)]
        if name not in scalars:
            raise BayesregError(f"{name} is known in this model, so it has no density to draw.")
        return name

    if not (labels := [label(name) for name in ([names] if isinstance(names, str) else names)]):
        raise BayesregError("There is no parameter to plot: the list is empty.")
    return labels


def values(problem: Problem, draws: Draws, label: str) -> Array:
    """One parameter's draws, as (chain, draw)."""
    if label in draws.scalars:
        return draws.scalars[label]
    return draws.beta[..., problem.labels.index(label)]


def window(marginal: Marginals) -> tuple[float, float]:
    """Nearly all of the distribution, but never so much of a heavy tail that the body is lost."""
    levels = np.array([[0.0005], [0.025], [0.975], [0.9995]])
    least, low, high, most = marginal.quantile(levels)[:, 0]
    return max(least, low - (high - low) / 2), min(most, high + (high - low) / 2)


def grid(marginal: Marginals, low: float, high: float) -> Array:
    """Even steps from `low` to `high`, and quantiles to resolve any narrow peak between them."""
    quantiles = marginal.quantile(np.linspace(0.0005, 0.9995, 80)[:, None])[:, 0]
    return np.union1d(quantiles.clip(low, high), np.linspace(low, high, 240))
