"""The averaged posterior: each model's probability, exact moments, and independent draws.

In one model, with least squares estimates θ̂, and h and q as in `shrinkage`,

    σ² | g ~ InverseGamma(m/2, q/2),   θ | σ², g ~ N((1 − h)·θ̂, (1 − h)·σ²·(Xc'Xc)⁻¹)

in units in which y's sum of squares is 1.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import lapack
from scipy.special import poch, softmax

from bayesreg.arrays import Array
from bayesreg.averaging.shrinkage import Expectations, Shrinkage
from bayesreg.averaging.space import Space
from bayesreg.averaging.subsets import Standardised, Subsets, every_subset
from bayesreg.data.design import Design
from bayesreg.engines.draws import Draws
from bayesreg.engines.quadrature import log_sum_exp


@dataclass(frozen=True)
class ModelMixture:
    space: Space
    data: Standardised
    shrinkage: Shrinkage
    log_bf: Array  # for each of the space's models, against the model with no terms
    unexplained: Array  # and its 1 − R²
    mean: Array  # of the coefficients, then σ and σ²
    sd: Array

    @classmethod
    def of(cls, design: Design, space: Space, g: float | None) -> "ModelMixture":
        data = Standardised.of(design)
        shrinkage = Shrinkage(g, design.n, data.df, data.factor[-1, -1] ** 2)
        log_bf, unexplained = np.empty((2, 2 ** len(space.bits)))
        batches = []
        for models in every_subset(data, space):
            expected = shrinkage.expectations(models.sizes, models.unexplained)
            log_bf[models.codes], unexplained[models.codes] = expected.log_bf, models.unexplained
            log_mass = expected.log_bf + space.log_prior(models.codes)
            batches.append(_pooled(log_mass, *_moments(models, expected, data.df)))
        _, mean, variance = _pooled(*map(np.array, zip(*batches, strict=True)))
        by_model = log_bf[space.codes], unexplained[space.codes]
        return cls(space, data, shrinkage, *by_model, *_in_units(data, mean, variance))

    @cached_property
    def probability(self) -> Array:
        return softmax(self.log_bf + self.space.log_prior(self.space.codes))

    def log_inclusion_factor(self, term: str) -> float:
        """The log of the posterior odds on the term over its prior odds."""
        codes = self.space.codes
        has, log_prior = self.space.has(term, codes), self.space.log_prior(codes)
        after, before = (
            log_sum_exp(logs[has]) - log_sum_exp(logs[~has])
            for logs in (self.log_bf + log_prior, log_prior)
        )
        return float(after - before)

    def draw(self, rng: np.random.Generator, chains: int, draws: int) -> Draws:
        """Each draw takes a model, then g, then σ², then the coefficients."""
        data, size = self.data, chains * draws
        picked = rng.choice(len(self.probability), size, p=self.probability)
        codes, unexplained = self.space.codes[picked], self.unexplained[picked]
        used = np.ones((size, len(data.factor)), dtype=bool)
        for term, columns in data.columns.items():
            used[:, columns] = self.space.has(term, codes)[:, None]
        g = self.shrinkage.draw(rng, used[:, :-1].sum(axis=1), unexplained)
        sigma2 = (unexplained + (1 - unexplained) / (1 + g)) / rng.chisquare(data.df, size)
        kept = g / (1 + g)

        # Rθ = (1 − h)·r + noise. So θ is minus the first entries of the v that solves
        # [R r]·v = −noise and ends in 1 − h, which is one triangular system.
        solved = np.sqrt(kept * sigma2)[:, None] * rng.standard_normal(used.shape) * used
        solved[:, -1] = kept
        order = np.argsort(picked, kind="stable")
        for same in np.split(order, np.flatnonzero(np.diff(picked[order])) + 1):
            (columns,) = used[same[0]].nonzero()
            factor = lapack.dgeqrf(data.factor[:, columns])[0][: len(columns)]
            factor[-1, -1] = 1
            cells = same, columns[:, None]
            solved[cells] = lapack.dtrtrs(factor, solved[cells])[0]

        sigma = data.spread * np.sqrt(sigma2)
        beta = data.base - data.unit * (solved[:, :-1] @ data.lift.T)
        beta[:, 0] += data.base_sd[0] * sigma * rng.standard_normal(size)
        return Draws(beta.reshape(chains, draws, -1), sigma.reshape(chains, draws) ** 2)


def _moments(models: Subsets, expected: Expectations, df: int) -> tuple[Array, Array]:
    """Each model's posterior means and variances: of lift·θ, then of q and √q."""
    _, h, h_squared, q, root_q = (each[:, None] for each in expected)
    explained, h_variance = 1 - models.unexplained[:, None], np.maximum(h_squared - h**2, 0)
    kept_sigma2 = ((1 - h) * q - explained * h_variance) / (df - 2)
    variances = kept_sigma2 * models.variances + h_variance * models.estimates**2
    return (
        np.hstack([(1 - h) * models.estimates, q, root_q]),
        np.hstack([variances, explained**2 * h_variance, q - root_q**2]),
    )


def _pooled(log_mass: Array, means: Array, variances: Array) -> tuple[Array, Array, Array]:
    """The log mass, mean and variance of a mixture, from those of its parts."""
    weights = softmax(log_mass)
    mean = weights @ means
    return log_sum_exp(log_mass), mean, weights @ (variances + (means - mean) ** 2)


def _in_units(data: Standardised, mean: Array, variance: Array) -> tuple[Array, Array]:
    """The means and sds of β, σ and σ², given that σ² is q over a χ² with m degrees of freedom."""
    m, (q, root_q), q_variance = data.df, mean[-2:], variance[-2]
    sigma, sigma2 = root_q / (2**0.5 * poch((m - 1) / 2, 0.5)), q / (m - 2)
    sigma2_sd = np.sqrt((q_variance * (m - 2) + 2 * q**2) / (m - 4)) / (m - 2) if m > 4 else np.inf
    units = np.array([data.spread, data.spread**2])
    beta_sd = np.hypot(data.unit * variance[:-2] ** 0.5, data.base_sd * data.spread * sigma2**0.5)
    return (
        np.append(data.base + data.unit * mean[:-2], units * [sigma, sigma2]),
        np.append(beta_sd, units * [np.sqrt(sigma2 - sigma**2), sigma2_sd]),
    )
