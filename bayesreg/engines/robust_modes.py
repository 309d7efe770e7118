"""The modes of a posterior under Student-t errors.

A row far out in x is either on the line, or an outlier from the line of the other rows. Each
reading is a mode, and Gibbs alone cannot cross from one to the other. They are found by
reweighted least squares, started with and without the rows that could hold a line on their own.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from bayesreg.arrays import Array
from bayesreg.engines.gibbs import variance_conditional
from bayesreg.engines.problem import Problem
from bayesreg.engines.robust_density import (
    Target,
    degrees_of_freedom,
    log_density,
    squared_residuals,
)
from bayesreg.priors.outliers import GROSS, SDS_PER_MEDIAN

_LOG_EXCESSES = np.arange(-4, 4.1, 0.5)  # the values of log(ν − floor) that are tried
_NEGLIGIBLE_SHARE = 1e-5
_MOST_STEPS = 100
_MOST_LONE_ROWS = 6


@dataclass(frozen=True)
class Mode:
    """Near a mode, root·(point − centre) is roughly standard Normal."""

    centre: Array
    root: Array
    log_mass: float

    def holds(self, point: Array) -> bool:
        return bool(np.linalg.norm(self.root @ (point - self.centre)) < 1)


def find_modes(problem: Problem, target: Target) -> list[Mode]:
    """The distinct modes that hold any mass worth a visit, heaviest first."""
    found = [_climb(target, start) for start in _starts(problem, target)]
    found.sort(key=lambda mode: -mode.log_mass)
    modes: list[Mode] = []
    for mode in found:
        matters = mode.log_mass - found[0].log_mass > np.log(_NEGLIGIBLE_SHARE)
        if matters and not any(other.holds(mode.centre) for other in modes):
            modes.append(mode)
    return modes


def likely_modes(problem: Problem) -> list[Mode]:
    """The modes that hold at least a hundredth as much as the heaviest."""
    return _likely(find_modes(problem, Target.of(problem)))


def _likely(modes: list[Mode]) -> list[Mode]:
    return [mode for mode in modes if mode.log_mass > modes[0].log_mass - np.log(100)]


def outlying_rows(problem: Problem) -> Array:
    """Which rows are gross outliers in the likely mode that has the least σ."""
    target = Target.of(problem)
    mode = min(_likely(find_modes(problem, target)), key=lambda mode: mode.centre[-2])
    sizes = np.sqrt(squared_residuals(target, mode.centre))
    # Up to p rows may lie on the line only because it was drawn through them.
    free = np.sort(sizes)[min(len(mode.centre) - 2, len(sizes) - 1) :]
    return sizes > GROSS * SDS_PER_MEDIAN * np.median(free)


def carriers(modes: Sequence[Mode]) -> tuple[Array, Array]:
    """The maps shift + matrix·point that take the first mode onto each other one, and back."""
    first, size = modes[0], len(modes[0].centre)
    pairs = [pair for other in modes[1:] for pair in ((first, other), (other, first))]
    shifts, matrices = np.empty((len(pairs), size)), np.empty((len(pairs), size, size))
    for k, (source, destination) in enumerate(pairs):
        matrices[k] = np.linalg.solve(destination.root, source.root)
        shifts[k] = destination.centre - matrices[k] @ source.centre
    return shifts, matrices


def _starts(problem: Problem, target: Target) -> Iterator[Array]:
    """Where the Normal twin is, and then least squares on all rows and without the suspects."""
    twin = problem.normal_twin
    log_sigma2 = twin.noise.log_moments()[0]
    u = twin.rotation.conditional(np.exp(log_sigma2))[0]
    yield np.append(u, [log_sigma2, 0.0])
    for left_out in (np.arange(0), *_suspects(target)):
        weights = np.ones(len(target.y))
        weights[left_out] = 1e-12  # not 0, in case a flat coefficient rests on these rows alone
        yield _refitted(target, np.append(u, [log_sigma2, 0.0]), weights)[0]


def _suspects(target: Target) -> Iterator[Array]:
    """Rows of high leverage: the most influential alone, and then ever larger crowds."""
    span = np.linalg.qr(target.columns.T)[0]
    (n, p), leverage = span.shape, (span**2).sum(axis=1)
    residuals = target.y - span @ (target.y @ span)
    influence = leverage * (residuals / np.maximum(1 - leverage, 1e-12)) ** 2
    for row in np.argsort(-influence)[:_MOST_LONE_ROWS]:
        if leverage[row] > 0.2:
            yield np.array([row])
    by_leverage, crowd = np.argsort(-leverage), 2
    while crowd <= (n - p) / 3 and leverage[by_leverage[crowd // 3]] > 3 * p / n:
        yield by_leverage[:crowd]
        crowd *= 3


def _climb(target: Target, point: Array) -> Mode:
    for _ in range(_MOST_STEPS):
        squared = squared_residuals(target, point)
        if target.df_excess:
            trials = [np.append(point[:-1], each) for each in _LOG_EXCESSES]
            point = max(trials, key=lambda trial: log_density(target, trial, squared))
        nu = degrees_of_freedom(target, point)
        weights = (nu + 1) / (nu + squared / np.exp(point[-2]))
        before, (point, root) = point, _refitted(target, point, weights)
        if np.linalg.norm(root @ (point - before)) < 0.02:
            break
    height = log_density(target, point, squared_residuals(target, point))
    return Mode(point, root, height - float(np.log(root.diagonal()).sum()))


def _refitted(target: Target, point: Array, weights: Array) -> tuple[Array, Array]:
    """The best u and σ² with the rows so weighted, and the root of the precision there."""
    (p, n), sigma2, noise = target.columns.shape, np.exp(point[-2]), target.noise
    ridge = target.is_normal * (1 if noise.conjugate else sigma2)
    weighted = target.columns * weights
    gram = weighted @ target.columns.T + np.diag(ridge)
    u = np.linalg.solve(gram, weighted @ target.y)
    if not noise.known:
        squares = weights @ (target.y - u @ target.columns) ** 2
        normals, prior_squares = int(target.is_normal.sum()), target.is_normal @ u**2
        shape, scale = variance_conditional(noise, max(n - p, 1), squares, normals, prior_squares)
        sigma2 = scale / max(shape, 0.5)

    nu, root = degrees_of_freedom(target, point), np.eye(p + 2)
    root[:p, :p] = np.linalg.cholesky(gram / sigma2).T
    if not noise.known:
        root[p, p] = np.sqrt(n * nu / (2 * nu + 6))  # the t distribution's information on log σ²
    return np.append(u, [np.log(sigma2), point[-1]]), root
