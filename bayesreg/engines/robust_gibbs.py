"""Gibbs for Student-t errors, as a scale mixture of Normals.

    ε_i | λ_i ~ N(0, σ²/λ_i),   λ_i ~ Gamma(ν/2, rate ν/2)
    λ_i | rest ~ Gamma((ν + 1)/2, rate (ν + e_i²/σ²)/2)

Given the λ_i, it is the weighted Normal model. ν has no standard conditional, so it takes a slice
sampling step, with the λ_i integrated out because they would pin it down.
"""

import math
import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from threadpoolctl import threadpool_limits

from bayesreg.arrays import Array
from bayesreg.engines.draws import Draws
from bayesreg.engines.gibbs import (
    NoisePrior,
    Schedule,
    compiled,
    draw_inverse_gamma,
    variance_conditional,
)
from bayesreg.engines.problem import Problem
from bayesreg.priors.tails import EstimatedDf


def rotated_rows(problem: Problem) -> tuple[Array, Array]:
    """The weighted rows in the rotation's coordinates, so that the residuals are y − X·u."""
    rows, rotation = problem.design.rows("StudentT errors"), problem.normal_twin.rotation
    root_weights = np.sqrt(rows.weights)
    X = (rows.X @ rotation.basis) * root_weights[:, None]
    return X, (rows.target - rows.X @ rotation.base) * root_weights


def sample(problem: Problem, rng: np.random.Generator, chains: int, schedule: Schedule) -> Draws:
    rotation, df = problem.normal_twin.rotation, problem.errors and problem.errors.df
    X, y = rotated_rows(problem)
    tails = problem.df_prior if isinstance(problem.df_prior, EstimatedDf) else EstimatedDf(0.0)
    prior, data = NoisePrior.of(problem), (np.ascontiguousarray(X.T), y, rotation.is_normal)

    def run(rng: np.random.Generator, start: float) -> tuple[Array, Array, Array]:
        u = rotation.conditional(np.array(start))[0]
        nu = df or tails.draw(rng, 1)[0]
        u, sigma2, nus = chain(
            rng, schedule, prior, start, u, nu, not df, (tails.floor, tails.excess), *data
        )
        return rotation.coefficients(u, sigma2, rng), sigma2, nus

    # Each sweep passes over all the rows, so the chains share the cores, and BLAS must not.
    with threadpool_limits(1, "blas"), ThreadPoolExecutor(os.cpu_count()) as pool:
        runs = list(pool.map(run, rng.spawn(chains), problem.dispersed_variances(chains)))
    beta, sigma2, nus = map(np.stack, zip(*runs, strict=True))
    return Draws(beta, sigma2, None if df else nus)


@compiled
def chain(
    rng: np.random.Generator,
    schedule: Schedule,
    prior: NoisePrior,
    sigma2: float,
    u: Array,
    nu: float,
    estimate_nu: bool,
    tails: tuple[float, float],
    columns: Array,
    y: Array,
    is_normal: Array,
) -> tuple[Array, Array, Array]:
    kept_u, kept = np.empty((schedule.draws, len(u))), np.empty((2, schedule.draws))
    weights, normals = np.empty(len(y)), int(is_normal.sum())
    squared = (y - u @ columns) ** 2
    for sweep in range(-schedule.burn_in, schedule.draws * schedule.thin):
        for i in range(len(y)):
            weights[i] = 2 * rng.standard_gamma((nu + 1) / 2) / (nu + squared[i] / sigma2)

        weighted = columns * (weights / sigma2)
        precision = weighted @ columns.T + np.diag(is_normal / (sigma2 if prior.conjugate else 1))
        jitter = np.linalg.cholesky(precision) @ rng.standard_normal(len(u))
        u = np.linalg.solve(precision, weighted @ y + jitter)
        squared, prior_squares = (y - u @ columns) ** 2, is_normal @ u**2

        if not prior.known:
            shape, scale = variance_conditional(
                prior, len(y), weights @ squared, normals, prior_squares
            )
            sigma2 = draw_inverse_gamma(rng, shape, scale)
        if estimate_nu:
            shape, scale = variance_conditional(prior, 0, 0.0, normals, prior_squares)
            noise = NoisePrior(shape, scale, prior.known, False)
            nu, sigma2 = _slice_step(rng, nu, sigma2, noise, squared, tails)
        if sweep >= 0:
            at = sweep // schedule.thin
            kept_u[at], kept[0, at], kept[1, at] = u, sigma2, nu
    return kept_u, kept[0], kept[1]


@compiled
def _slice_step(
    rng: np.random.Generator,
    nu: float,
    sigma2: float,
    prior: NoisePrior,
    squared: Array,
    tails: tuple[float, float],
) -> tuple[float, float]:
    """Move log(ν − floor), carrying σ along the ridge σ·(ν + 1)/ν on which the two trade off."""
    here = math.log(nu - tails[0])
    level = _log_density(nu, sigma2, prior, squared, tails) - rng.standard_exponential()
    low = here - 6 * rng.random()
    high = low + 6
    while True:
        trial = low + (high - low) * rng.random()
        new_nu = tails[0] + math.exp(trial)
        moved = sigma2 if prior.known else sigma2 * ((1 + 1 / nu) / (1 + 1 / new_nu)) ** 2
        if _log_density(new_nu, moved, prior, squared, tails) >= level:
            return new_nu, moved
        if high - low < 1e-12:  # the slice is narrower than rounding
            return nu, sigma2
        low, high = (trial, high) if trial < here else (low, trial)


@compiled
def _log_density(
    nu: float, sigma2: float, prior: NoisePrior, squared: Array, tails: tuple[float, float]
) -> float:
    """Of log(ν − floor) and log σ², given β."""
    logs, product, inverse = 0.0, 1.0, 1 / (nu * sigma2)
    for each in squared:  # Σ log(1 + e²/νσ²), taking a logarithm only when the product is large
        product *= 1 + each * inverse
        if product > 1e50:
            logs, product = logs + math.log(product), 1.0
    constant = math.lgamma((nu + 1) / 2) - math.lgamma(nu / 2) - math.log(nu * sigma2) / 2
    likelihood = len(squared) * constant - (nu + 1) / 2 * (logs + math.log(product))
    noise = -prior.shape * math.log(sigma2) - prior.scale / sigma2
    return likelihood + noise + math.log(nu - tails[0]) - nu / tails[1]
