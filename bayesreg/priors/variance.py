"""Resolved priors on the noise. Each gives the density of t = log σ², on which engines work."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from bayesreg.arrays import Array
from bayesreg.display import number
from bayesreg.priors import preliz_calls
from bayesreg.priors.distributions import InverseGamma, describe


@dataclass(frozen=True)
class GammaKernel:
    """p(σ²) ∝ σ²^−(shape + 1) · exp(−scale / σ²): an InverseGamma or one of its improper limits.

    (0, 0) is 1/σ², (−½, 0) is flat on σ, and (−1, 0) is flat on σ².
    """

    shape: float
    scale: float

    @property
    def proper(self) -> bool:
        return self.shape > 0 and self.scale > 0

    def log_density(self, t: Array) -> Array:
        constant = self.shape * math.log(self.scale) - math.lgamma(self.shape) if self.proper else 0
        return constant - self.shape * t - self.scale * np.exp(-t)

    def draw(self, rng: np.random.Generator, size: int) -> Array:
        return self.scale / rng.gamma(self.shape, size=size)

    def __str__(self) -> str:
        if self.proper:
            return f"sigma2 ~ {InverseGamma(self.shape, self.scale)}"
        flat = {-0.5: "sigma ~ Flat()", -1.0: "sigma2 ~ Flat()"}
        return flat.get(self.shape, "p(sigma2) ∝ 1/sigma2")


@dataclass(frozen=True)
class KnownVariance:
    value: float
    proper = True

    def draw(self, rng: np.random.Generator, size: int) -> Array:
        return np.full(size, self.value)

    def __str__(self) -> str:
        return f"sigma = {number(self.value**0.5, 6)}, known"


@dataclass(frozen=True)
class OtherVariance:
    """A PreliZ distribution on σ² (power 1) or on σ (power ½)."""

    distribution: Any
    power: float
    proper = True

    @property
    def parameter(self) -> str:
        return "sigma2" if self.power == 1 else "sigma"

    def log_density(self, t: Array) -> Array:
        with np.errstate(over="ignore"):
            values = np.exp(self.power * t).ravel()
        density = preliz_calls.log_density(self.distribution, values)
        density = np.nan_to_num(density, nan=-np.inf, neginf=-np.inf).reshape(np.shape(t))
        return density + self.power * t + math.log(self.power)

    def in_logs(self, values: Any) -> Array:
        """Values of the distribution's own variable, as log σ²."""
        with np.errstate(divide="ignore"):
            return np.log(np.asarray(values, dtype=float)) / self.power

    def draw(self, rng: np.random.Generator, size: int) -> Array:
        return preliz_calls.draw(self.distribution, rng, size) ** (1 / self.power)

    def __str__(self) -> str:
        return f"{self.parameter} ~ {describe(self.distribution)}"


type VariancePrior = GammaKernel | KnownVariance | OtherVariance
