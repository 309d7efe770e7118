"""The posterior density under Student-t errors, with the rows' mixing weights integrated out.

A point is one vector: u, which is β in the rotation's coordinates, log σ², and log(ν − floor).
"""

import math
from typing import NamedTuple

import numpy as np

from bayesreg.arrays import Array
from bayesreg.engines.compiling import compiled
from bayesreg.engines.gibbs import NoisePrior, variance_conditional
from bayesreg.engines.problem import Problem
from bayesreg.priors.tails import EstimatedDf, KnownDf
from bayesreg.priors.variance import OtherVariance


class Target(NamedTuple):
    """The posterior, in the plain numbers that compiled code can take."""

    columns: Array
    y: Array
    is_normal: Array
    noise: NoisePrior
    df_floor: float  # ν itself, where that is known
    df_excess: float  # 0, where it is known

    @classmethod
    def of(cls, problem: Problem) -> "Target":
        X, y = rotated_rows(problem)
        match problem.df_prior:
            case EstimatedDf(floor, excess):
                tails = floor, excess
            case KnownDf(value):
                tails = value, 0.0
        is_normal = problem.normal_twin.rotation.is_normal
        noise = NoisePrior.of(problem)
        if isinstance(problem.prior.variance, OtherVariance):  # 1/σ² serves to find the modes
            noise = noise._replace(shape=0.0, scale=0.0, known=False)
        return cls(np.ascontiguousarray(X.T), y, is_normal, noise, *tails)


def rotated_rows(problem: Problem) -> tuple[Array, Array]:
    """The weighted rows in the rotation's coordinates, so that the residuals are y − X·u."""
    rows, rotation = problem.design.rows("StudentT errors"), problem.normal_twin.rotation
    root_weights = np.sqrt(rows.weights)
    X = (rows.X @ rotation.basis) * root_weights[:, None]
    return X, (rows.target - rows.X @ rotation.base) * root_weights


@compiled
def degrees_of_freedom(target: Target, point: Array) -> float:
    return target.df_floor + math.exp(point[-1]) if target.df_excess else target.df_floor


@compiled
def squared_residuals(target: Target, point: Array) -> Array:
    return (target.y - point[:-2] @ target.columns) ** 2


@compiled
def log_density(target: Target, point: Array, squared: Array) -> float:
    """At a point whose squared residuals these are, up to a constant."""
    u, log_sigma2, log_excess = point[:-2], point[-2], point[-1]
    sigma2, nu = math.exp(log_sigma2), degrees_of_freedom(target, point)

    logs, product, inverse = 0.0, 1.0, 1 / (nu * sigma2)
    for each in squared:  # Σ log(1 + e²/νσ²), taking a logarithm only when the product is large
        product *= 1 + each * inverse
        if product > 1e50:
            logs, product = logs + math.log(product), 1.0
    constant = math.lgamma((nu + 1) / 2) - math.lgamma(nu / 2) - math.log(nu * sigma2) / 2
    total = len(squared) * constant - (nu + 1) / 2 * (logs + math.log(product))

    normals, prior_squares = int(target.is_normal.sum()), float(target.is_normal @ u**2)
    shape, scale = variance_conditional(target.noise, 0, 0.0, normals, prior_squares)
    total -= shape * log_sigma2 + scale / sigma2
    if not target.noise.conjugate:  # a conjugate prior is counted in that shape and scale
        total -= prior_squares / 2
    if target.df_excess:
        total += log_excess - nu / target.df_excess
    return float(total)
