"""The posterior mean of β and nothing else, for when it is wanted hundreds of times."""

import math

import numpy as np

from bayesreg.arrays import Array
from bayesreg.engines.problem import Problem
from bayesreg.engines.rotation import Rotation
from bayesreg.engines.sampling import Settings, run
from bayesreg.priors.variance import GammaKernel

GIBBS_DRAWS = 2000
_NEGLIGIBLE = 30.0  # a fall in log density


def posterior_mean(problem: Problem, seed: int) -> Array:
    if problem.errors:
        settings = Settings(problem.engine("gibbs"), seed, GIBBS_DRAWS, chains=1)
        return run(problem, settings).flat_beta.mean(axis=0)
    prior, system = problem.prior.variance, problem.system
    if not isinstance(prior, GammaKernel) or not system.rss or system.residual_df < 5:
        return problem.normal_twin.centre
    rotation = Rotation.of(system, problem.prior)
    t = _grid(rotation, prior)
    logs = rotation.log_likelihood(t) + prior.log_density(t)
    weights = np.exp(logs - logs.max())
    u = weights @ rotation.conditional(np.exp(t))[0] / weights.sum()
    return rotation.base + rotation.basis @ u


def _grid(rotation: Rotation, prior: GammaKernel) -> Array:
    """Even steps in log σ². For a mean of β they do what adaptive panels do, many times sooner.

    Every mode lies between that of the least sum of squares and that of the most, none is
    narrower than an InverseGamma's of the full shape, and beyond them the density falls at least
    as fast as one of the least shape.
    """
    system = rotation.system
    full_shape, least_shape = system.n / 2 + prior.shape, system.residual_df / 2 + prior.shape
    least = system.rss / 2 + prior.scale
    most = least + float(rotation.z @ rotation.z) / 2
    fall = _NEGLIGIBLE / least_shape
    low = math.log(least / full_shape) - math.sqrt(2 * fall)
    high = math.log(most / least_shape) + math.sqrt(2 * fall) + fall
    return np.arange(low, high, 0.5 / math.sqrt(full_shape))
