"""The exact posterior. Given σ² it is Normal, so it is a mixture of Normals over σ²."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bayesreg.arrays import Array
from bayesreg.data.reduction import System
from bayesreg.engines.draws import Draws
from bayesreg.engines.marginals import Marginals, Mixture, NoisePower
from bayesreg.engines.noise import Noise
from bayesreg.engines.rotation import Rotation
from bayesreg.priors.resolved import ResolvedPrior


@dataclass(frozen=True)
class Exact:
    rotation: Rotation
    noise: Noise

    @classmethod
    def of(cls, system: System, prior: ResolvedPrior) -> "Exact":
        rotation = Rotation.of(system, prior)
        return cls(rotation, Noise.of(rotation))

    @property
    def log_evidence(self) -> float:
        """log p(y), up to the arbitrary constant of any improper part of the prior."""
        return self.noise.log_total

    def draw(self, rng: np.random.Generator, chains: int, draws: int) -> Draws:
        """Independent draws: σ² from its marginal, then β given σ²."""
        sigma2 = self.noise.draw(rng, chains * draws)
        mean, variance = self.rotation.conditional(sigma2)
        u = mean + np.sqrt(variance) * rng.standard_normal(mean.shape)
        beta = self.rotation.coefficients(u, sigma2, rng)
        return Draws(beta.reshape(chains, draws, -1), sigma2.reshape(chains, draws))

    def scalar(self, name: str) -> Marginals:
        return NoisePower(self.noise, {"sigma": 0.5, "sigma2": 1.0}[name])

    def linear(self, rows: Array, noise_share: Array | float = 0.0) -> Mixture:
        """The posterior of each of `rows`·β + ε, where ε ~ N(0, noise_share·σ²)."""
        rotation, (sigma2, weights) = self.rotation, self.nodes
        loadings = rows @ rotation.basis
        squared, unseen = loadings**2, rotation.unseen_variance(rows, loadings)
        # Each variance has a part that is a multiple of σ², and a part that stays bounded.
        growing = squared @ self._growth + noise_share + unseen * rotation.prior.scaled
        bounded = squared @ self._bounded.T + (unseen * (not rotation.prior.scaled))[:, None]
        shifts = loadings @ self._conditional_means.T
        shift = shifts @ weights
        variance = (bounded + (shifts - shift[:, None]) ** 2) @ weights
        variance += np.where(growing > 0, self._mean_sigma2, 0) * growing
        start = rows @ rotation.base
        return Mixture(
            weights,
            start[:, None] + shifts,
            np.sqrt(bounded + growing[:, None] * sigma2),
            mean=np.where((growing == 0) | self.noise.has_moment(0.5), start + shift, np.nan),
            sd=np.sqrt(variance),
        )

    @cached_property
    def centre(self) -> Array:
        """The posterior mean of β, or its centre of symmetry where the tails allow no mean."""
        return self.rotation.base + self.rotation.basis @ (self.nodes[1] @ self._conditional_means)

    @property
    def width(self) -> int:
        """How many numbers `linear` holds for each row."""
        return len(self.nodes[0])

    @cached_property
    def nodes(self) -> tuple[Array, Array]:
        """As few values of σ², with their weights, as still give every digit."""
        if self.is_calm and self.noise.quadrature:
            t, weights = self.noise.quadrature.gauss_rule(6)
            return np.exp(t), weights
        live = self.noise.weights > 1e-16
        return self.noise.sigma2[live], self.noise.weights[live] / self.noise.weights[live].sum()

    @cached_property
    def is_calm(self) -> bool:
        """Whether σ² is well pinned down by the residuals, and β hardly depends on it."""
        system = self.rotation.system
        if self.noise.quadrature is None or system.residual_df < 200:
            return False
        centre, spread = self.noise.log_moments()
        if (
            not system.rss
            or spread > 0.11
            or centre > np.log(1.5 * system.rss / system.residual_df)
        ):
            return False
        means, variances = self.rotation.conditional(np.exp([centre, centre + spread]))
        return bool((np.diff(means, axis=0) ** 2 / variances[0]).sum() < 0.01)

    @cached_property
    def _mean_sigma2(self) -> float:
        return self.noise.moment(1)

    @cached_property
    def _conditional_means(self) -> Array:
        return self.rotation.conditional(self.nodes[0])[0]

    @cached_property
    def _growth(self) -> Array:
        rotation = self.rotation
        if rotation.prior.scaled:
            return rotation.conditional(np.ones(1))[1][0]
        return 1 - rotation.is_normal

    @cached_property
    def _bounded(self) -> Array:
        return self.rotation.conditional(self.nodes[0])[1] * (self._growth == 0)
