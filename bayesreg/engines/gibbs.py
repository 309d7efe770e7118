"""The Gibbs sampler, from the full conditionals and nothing else.

With a prior N(m, 1/λ) on a coefficient whose column is x, and e the response less all other terms:

    β  | rest ~ Normal(mean = v·(x'e/σ² + λ·m), variance = v),   v = 1 / (x'x/σ² + λ)
    σ² | rest ~ InverseGamma(a + n/2, b + Σ residuals²/2)

The sums come from the triangular factor of the data, so a sweep's cost does not depend on n.
A chain's point is one vector: the coefficients, and then σ².
"""

from typing import NamedTuple

import numpy as np

from bayesreg.arrays import Array
from bayesreg.engines.chains import Piece, Schedule, keep, run_chains
from bayesreg.engines.compiling import compiled
from bayesreg.engines.draws import Draws
from bayesreg.engines.problem import Problem
from bayesreg.priors.variance import GammaKernel


class NoisePrior(NamedTuple):
    shape: float
    scale: float
    known: bool
    conjugate: bool  # whether the coefficients' prior variance is a multiple of σ²

    @classmethod
    def of(cls, problem: Problem) -> "NoisePrior":
        prior, conjugate = problem.prior.variance, problem.prior.scaled
        if isinstance(prior, GammaKernel):
            return cls(float(prior.shape), float(prior.scale), False, conjugate)
        return cls(0.0, 0.0, True, conjugate)


@compiled
def coefficient_conditional(
    xx: float, xe: float, sigma2: float, prior_mean: float, prior_precision: float
) -> tuple[float, float]:
    """The mean and variance of one coefficient, given everything else."""
    variance = 1 / (xx / sigma2 + prior_precision)
    return variance * (xe / sigma2 + prior_precision * prior_mean), variance


@compiled
def variance_conditional(
    prior: NoisePrior, n: int, squares: float, normals: int, prior_squares: float
) -> tuple[float, float]:
    """The shape and scale of σ², given β. A conjugate prior counts as `normals` further rows."""
    if prior.conjugate:
        n, squares = n + normals, squares + prior_squares
    return prior.shape + n / 2, prior.scale + squares / 2


@compiled
def draw_inverse_gamma(rng: np.random.Generator, shape: float, scale: float) -> float:
    return scale / rng.standard_gamma(shape)


@compiled
def blocked_chain(
    rng: np.random.Generator,
    piece: Piece,
    point: Array,
    prior: NoisePrior,
    d: Array,
    z: Array,
    is_normal: Array,
    rss: float,
    n: int,
) -> Array:
    """All coefficients at once: rotated to u, they are independent given σ²."""
    u, sigma2, normals = point[:-1], point[-1], int(is_normal.sum())
    for sweep in range(piece.first, piece.stop):
        precision = 1 / sigma2 if prior.conjugate else 1.0
        squares, prior_squares = rss, 0.0
        for j in range(len(d)):
            mean, variance = coefficient_conditional(
                d[j] ** 2, d[j] * z[j], sigma2, 0.0, precision * is_normal[j]
            )
            u[j] = mean + np.sqrt(variance) * rng.standard_normal()
            squares += (z[j] - d[j] * u[j]) ** 2
            prior_squares += is_normal[j] * u[j] ** 2
        if not prior.known:
            shape, scale = variance_conditional(prior, n, squares, normals, prior_squares)
            point[-1] = sigma2 = draw_inverse_gamma(rng, shape, scale)
        keep(piece, sweep, point)
    return point


@compiled
def one_at_a_time_chain(
    rng: np.random.Generator,
    piece: Piece,
    point: Array,
    prior: NoisePrior,
    columns: Array,
    residual: Array,
    prior_columns: Array,
    xi: Array,
    rss: float,
    n: int,
) -> Array:
    """The course's scheme. `residual` is r − Rβ, and `xi` is β in the prior's standard units."""
    beta, sigma2 = point[:-1], point[-1]
    for sweep in range(piece.first, piece.stop):
        for j in range(len(beta)):
            x, a = columns[j], prior_columns[j]
            xx, aa = (x * x).sum(), (a * a).sum()
            prior_mean = beta[j] - (a * xi).sum() / aa if aa else 0.0
            precision = aa / sigma2 if prior.conjugate else aa
            xe = (x * residual).sum() + xx * beta[j]
            mean, variance = coefficient_conditional(xx, xe, sigma2, prior_mean, precision)
            step = mean + np.sqrt(variance) * rng.standard_normal() - beta[j]
            beta[j] += step
            residual -= step * x
            xi += step * a
        if not prior.known:
            squares = rss + (residual**2).sum()
            shape, scale = variance_conditional(prior, n, squares, len(xi), (xi**2).sum())
            point[-1] = sigma2 = draw_inverse_gamma(rng, shape, scale)
        keep(piece, sweep, point)
    return point


def sample(
    problem: Problem, rng: np.random.Generator, chains: int, schedule: Schedule, *, blocked: bool
) -> Draws:
    twin, starts = problem.normal_twin, problem.dispersed_variances(chains)
    if blocked:
        runs = [run_blocked(problem, rng, schedule, sigma2) for sigma2 in starts]
    else:
        dispersed = twin.centre + 2 * (twin.draw(rng, 1, chains).flat_beta - twin.centre)
        pairs = zip(starts, dispersed, strict=True)
        runs = [run_one_at_a_time(problem, rng, schedule, sigma2, beta) for sigma2, beta in pairs]
    beta, sigma2 = map(np.stack, zip(*runs, strict=True))
    return Draws(beta, sigma2)


def run_blocked(
    problem: Problem, rng: np.random.Generator, schedule: Schedule, start: float
) -> tuple[Array, Array]:
    rotation, system = problem.normal_twin.rotation, problem.system
    point = np.append(np.zeros(len(rotation.d)), start)
    given = (
        NoisePrior.of(problem),
        rotation.d,
        rotation.z,
        rotation.is_normal,
        system.rss,
        system.n,
    )
    (kept,) = run_chains(blocked_chain, [(rng, point)], given, schedule, 20 * len(point))
    u, sigma2 = kept[:, :-1], kept[:, -1]
    return rotation.coefficients(u, sigma2, rng), sigma2


def run_one_at_a_time(
    problem: Problem, rng: np.random.Generator, schedule: Schedule, start: float, beta: Array
) -> tuple[Array, Array]:
    system, prior = problem.system, problem.prior
    columns, residual = system.R.T, system.r - system.R @ beta
    prior_columns, xi = prior.whiten(np.eye(len(beta))), prior.whiten((beta - prior.mean)[None])[0]
    arrays = (columns.copy(), residual, prior_columns.copy(), xi.copy())  # in C order
    given, point = (NoisePrior.of(problem), *arrays, system.rss, system.n), np.append(beta, start)
    operations = len(point) * (500 + 10 * len(point))
    (kept,) = run_chains(one_at_a_time_chain, [(rng, point)], given, schedule, operations)
    return kept[:, :-1], kept[:, -1]
