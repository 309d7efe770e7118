"""Gibbs for Student-t errors, as a scale mixture of Normals.

    ε_i | λ_i ~ N(0, σ²/λ_i),   λ_i ~ Gamma(ν/2, rate ν/2)
    λ_i | rest ~ Gamma((ν + 1)/2, rate (ν + e_i²/σ²)/2)

Given the λ_i, it is the weighted Normal model. Two further steps have the λ_i integrated out,
because they would pin the chain down: a slice sampling step for ν, which has no standard
conditional, and Metropolis jumps between modes, where there are several.
"""

import math
from itertools import cycle

import numpy as np

from bayesreg.arrays import Array
from bayesreg.engines.blas import one_blas_thread
from bayesreg.engines.chains import Piece, Schedule, keep, run_chains
from bayesreg.engines.compiling import compiled
from bayesreg.engines.draws import Draws
from bayesreg.engines.gibbs import draw_inverse_gamma, variance_conditional
from bayesreg.engines.problem import Problem
from bayesreg.engines.robust_density import (
    Target,
    degrees_of_freedom,
    log_density,
    squared_residuals,
)
from bayesreg.engines.robust_modes import Mode, carriers, find_modes

_CHEAP_ROWS = 60


def sample(problem: Problem, rng: np.random.Generator, chains: int, schedule: Schedule) -> Draws:
    target, rotation = Target.of(problem), problem.normal_twin.rotation

    # Few rows give a lumpy posterior that is slow to cross, but their sweeps cost next to nothing.
    extra_thinning = int(np.clip(_CHEAP_ROWS // len(target.y), 1, 5))
    schedule = schedule._replace(thin=schedule.thin * extra_thinning)

    # Each sweep passes over all the rows, so the chains share the cores, and BLAS must not.
    with one_blas_thread():
        modes, rngs = find_modes(problem, target), rng.spawn(chains)
        starts = [(own, _start(own, target, mode)) for own, mode in zip(rngs, cycle(modes))]
        given = (target, *carriers(modes))
        points = run_chains(chain, starts, given, schedule, _operations(target, len(modes)))
        u, sigma2 = points[..., :-2], np.exp(points[..., -2])
        beta = np.stack(list(map(rotation.coefficients, u, sigma2, rngs)))
    nu = target.df_floor + np.exp(points[..., -1])
    return Draws(beta, sigma2, nu if target.df_excess else None)


def _start(rng: np.random.Generator, target: Target, mode: Mode) -> Array:
    """At the mode, but with σ² spread more widely than it is there."""
    start = mode.centre.copy()
    if not target.noise.known:
        start[-2] += 2 * rng.standard_normal() / mode.root[-2, -2]
    return start


def _operations(target: Target, modes: int) -> int:
    """Roughly, in one sweep: for the weights, the precision matrix and the jumps."""
    n, p = len(target.y), len(target.columns)
    return (n + p + 100) * (60 + p**2 // 8 + 6 * modes * p)


@compiled
def chain(
    rng: np.random.Generator,
    piece: Piece,
    point: Array,
    target: Target,
    shifts: Array,
    matrices: Array,
) -> Array:
    weights = np.empty(len(target.y))
    columns, y, is_normal, noise = target.columns, target.y, target.is_normal, target.noise
    squared = squared_residuals(target, point)
    for sweep in range(piece.first, piece.stop):
        sigma2, nu = math.exp(point[-2]), degrees_of_freedom(target, point)
        for i in range(len(y)):
            weights[i] = 2 * rng.standard_gamma((nu + 1) / 2) / (nu + squared[i] / sigma2)

        weighted = columns * (weights / sigma2)
        precision = weighted @ columns.T + np.diag(is_normal / (sigma2 if noise.conjugate else 1))
        jitter = np.linalg.cholesky(precision) @ rng.standard_normal(len(columns))
        point[:-2] = u = np.linalg.solve(precision, weighted @ y + jitter)
        squared = squared_residuals(target, point)

        if not noise.known:
            shape, scale = variance_conditional(
                noise, len(y), float(weights @ squared), int(is_normal.sum()), is_normal @ u**2
            )
            point[-2] = math.log(draw_inverse_gamma(rng, shape, scale))
        if target.df_excess:
            point = _slice_step(rng, target, point, squared)
        if len(shifts):
            point, squared = _jump(rng, target, point, squared, shifts, matrices)
        keep(piece, sweep, point)
    return point


@compiled
def _slice_step(rng: np.random.Generator, target: Target, point: Array, squared: Array) -> Array:
    """Move log(ν − floor), carrying σ along the ridge σ·(ν + 1)/ν on which the two trade off."""
    level = log_density(target, point, squared) - rng.standard_exponential()
    ridge = point[-2] + 2 * math.log1p(1 / degrees_of_freedom(target, point))
    low = point[-1] - 6 * rng.random()
    high, trial = low + 6, point.copy()
    while high - low > 1e-12:  # else the slice is narrower than rounding
        trial[-1] = low + (high - low) * rng.random()
        if not target.noise.known:
            trial[-2] = ridge - 2 * math.log1p(1 / degrees_of_freedom(target, trial))
        if log_density(target, trial, squared) >= level:
            return trial
        low, high = (trial[-1], high) if trial[-1] < point[-1] else (low, trial[-1])
    return point


@compiled
def _jump(
    rng: np.random.Generator,
    target: Target,
    point: Array,
    squared: Array,
    shifts: Array,
    matrices: Array,
) -> tuple[Array, Array]:
    """Metropolis steps by maps picked at random. Each map's inverse is as likely to be picked."""
    height = log_density(target, point, squared)
    for _ in range(3 * len(shifts)):
        k = int(rng.random() * len(shifts))
        trial = shifts[k] + matrices[k] @ point
        trial_squared = squared_residuals(target, trial)
        trial_height = log_density(target, trial, trial_squared)
        log_stretch = np.log(np.diag(matrices[k])).sum()  # the matrix is triangular
        if trial_height + log_stretch > height - rng.standard_exponential():
            point, squared, height = trial, trial_squared, trial_height
    return point, squared
