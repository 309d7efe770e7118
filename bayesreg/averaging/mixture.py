"""The averaged posterior: each model's probability, exact moments, and independent draws."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import lapack
from scipy.special import softmax

from bayesreg.arrays import Array
from bayesreg.averaging.calibrated import Calibrated
from bayesreg.averaging.shrinkage import Shrinkage
from bayesreg.averaging.space import Space
from bayesreg.averaging.subsets import Standardised, every_subset
from bayesreg.averaging.weighing import SlopePrior
from bayesreg.data.design import Design
from bayesreg.engines.draws import Draws
from bayesreg.engines.quadrature import log_sum_exp
from bayesreg.priors.stated import Zellner, ZellnerSiow


@dataclass(frozen=True)
class ModelMixture:
    space: Space
    data: Standardised
    slopes: SlopePrior
    log_bf: Array  # for each of the space's models, against the model with no terms
    unexplained: Array  # and its 1 − R²
    mean: Array  # of the coefficients, then σ and σ²
    sd: Array

    @classmethod
    def of(
        cls, design: Design, space: Space, prior: Zellner | ZellnerSiow | None
    ) -> "ModelMixture":
        data = Standardised.of(design)
        subsets = every_subset(data, space)
        slopes: SlopePrior
        if prior is None:
            slopes = Calibrated.of(data, space)
        else:
            g = (prior.g or design.n) if isinstance(prior, Zellner) else None
            slopes = Shrinkage(g, design.n, data.df, data.factor[-1, -1] ** 2)
        log_bf, unexplained = np.empty((2, 2 ** len(space.bits)))
        batches = []
        for models in subsets:
            weighed = slopes.weigh(models)
            log_bf[models.codes], unexplained[models.codes] = weighed.log_bf, models.unexplained
            log_mass = weighed.log_bf + space.log_prior(models.codes)
            batches.append(_pooled(log_mass, weighed.means, weighed.variances))
        _, mean, variance = _pooled(*map(np.array, zip(*batches, strict=True)))
        moments = _in_units(data, mean, variance, slopes.least_df)
        return cls(space, data, slopes, log_bf[space.codes], unexplained[space.codes], *moments)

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
        """Each draw takes a model, then σ², then the coefficients."""
        data, size = self.data, chains * draws
        picked = rng.choice(len(self.probability), size, p=self.probability)
        codes, unexplained = self.space.codes[picked], self.unexplained[picked]
        used = np.ones((size, len(data.factor)), dtype=bool)
        for term, columns in data.columns.items():
            used[:, columns] = self.space.has(term, codes)[:, None]
        kept, sigma2 = self.slopes.draw(rng, used[:, :-1].sum(axis=1), unexplained)

        # Rθ = kept·r + noise. So θ is minus the first entries of the v that solves
        # [R r]·v = −noise and ends in `kept`, which is one triangular system.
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


def _pooled(log_mass: Array, means: Array, variances: Array) -> tuple[Array, Array, Array]:
    """The log mass, mean and variance of a mixture, from those of its parts."""
    weights = softmax(log_mass)
    mean = weights @ means
    return log_sum_exp(log_mass), mean, weights @ (variances + (means - mean) ** 2)


def _in_units(data: Standardised, mean: Array, variance: Array, df: int) -> tuple[Array, Array]:
    """The means and sds of β, σ and σ². The model with the heaviest tails has `df`."""
    units = np.array([data.spread, data.spread**2])
    noise_mean, noise_sd = units * mean[-2:], units * np.sqrt(np.abs(variance[-2:]))
    from_level = data.base_sd * np.sqrt(noise_mean[1])
    beta_sd = np.hypot(data.unit * np.sqrt(variance[:-2]), from_level)
    beta_sd = np.where(df > 2, beta_sd, np.inf)
    noise_mean = np.where([df > 1, df > 2], noise_mean, np.inf)
    noise_sd = np.where([df > 2, df > 4], noise_sd, np.inf)
    return np.append(data.base + data.unit * mean[:-2], noise_mean), np.append(beta_sd, noise_sd)
