"""One parameter's marginal prior, as a curve to draw."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import betaln, logsumexp

from bayesreg.arrays import Array
from bayesreg.display import number
from bayesreg.engines.problem import Problem
from bayesreg.priors import preliz_calls
from bayesreg.priors.resolved import ResolvedPrior
from bayesreg.priors.tails import EstimatedDf
from bayesreg.priors.variance import GammaKernel, KnownVariance


@dataclass(frozen=True)
class PriorCurve:
    log_density: Callable[[Array], Array]
    body: tuple[float, float] | None = None  # where most of it lies, if that is worth showing
    proper: bool = True
    name: str = "prior"


def prior_curve(problem: Problem, label: str) -> PriorCurve:
    if label in problem.labels:
        return _coefficient(problem, problem.labels.index(label))
    if label == "nu":
        assert isinstance(problem.df_prior, EstimatedDf)
        return PriorCurve(problem.df_prior.log_density)
    variance, power = problem.prior.variance, {"sigma": 2, "sigma2": 1}[label]
    assert not isinstance(variance, KnownVariance)
    return PriorCurve(
        lambda x: variance.log_density(power * np.log(x)) + np.log(power / x),
        proper=variance.proper,
    )


def _coefficient(problem: Problem, j: int) -> PriorCurve:
    prior = problem.prior
    if j in prior.others:
        low, high = preliz_calls.quantiles(prior.others[j], [0.005, 0.995])
        return PriorCurve(partial(preliz_calls.log_density, prior.others[j]), (low, high))
    row = np.eye(1, len(prior.names), j)
    if prior.on_gamma(row)[0, prior.flat].any():
        return PriorCurve(np.zeros_like, proper=False)
    means, sd = _means(prior, row), float(np.linalg.norm(prior.pull(row)))
    if not prior.scaled:
        return _normals(means, sd, "prior")
    if isinstance(variance := prior.variance, GammaKernel) and variance.proper:
        return _student(means[0], sd * (variance.scale / variance.shape) ** 0.5, 2 * variance.shape)
    sigma = float(problem.normal_twin.scalar("sigma").quantile(0.5)[0])
    return _normals(means, sd * sigma, f"prior given σ = {number(sigma, 3)}")


def _means(prior: ResolvedPrior, row: Array) -> Array:
    """One mean, or one for each draw of the PreliZ slopes that a default intercept moves with."""
    rng, loadings = np.random.default_rng(0), prior.on_gamma(row)[0]
    moves = (
        loadings[k] * preliz_calls.draw(each, rng, 2000)
        for k, each in prior.others.items()
        if loadings[k]
    )
    return sum(moves, row @ prior.mean)


def _normals(means: Array, sd: float, name: str) -> PriorCurve:
    def log_density(x: Array) -> Array:
        squares = ((x[:, None] - means) / sd) ** 2
        return logsumexp(-squares / 2, axis=1) - np.log(len(means) * sd * (2 * np.pi) ** 0.5)

    low, high = np.quantile(means, [0.025, 0.975])
    return PriorCurve(log_density, (low - 3 * sd, high + 3 * sd), name=name)


def _student(centre: float, scale: float, df: float) -> PriorCurve:
    """A Normal whose variance is a multiple of an InverseGamma σ²."""
    constant = betaln(0.5, df / 2) + np.log(scale * df**0.5)
    return PriorCurve(
        lambda x: -(df + 1) / 2 * np.log1p(((x - centre) / scale) ** 2 / df) - constant,
        (centre - 4 * scale, centre + 4 * scale),
    )
