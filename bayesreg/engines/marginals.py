"""One-dimensional posteriors, several at a time: exact mixtures, the exact σ, and samples."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

import numpy as np
from scipy.special import ndtr, ndtri

from bayesreg.arrays import Array
from bayesreg.engines.noise import Noise


class Marginals(Protocol):
    """Arguments broadcast against the last axis, which runs over the quantities."""

    @property
    def mean(self) -> Array: ...
    @property
    def sd(self) -> Array: ...
    def quantile(self, probability: Any) -> Array: ...
    def cdf(self, x: Any) -> Array: ...
    def pdf(self, x: Any) -> Array: ...


@dataclass(frozen=True)
class Mixture:
    """Mixtures of Normals, with a row for each quantity and a column for each value of σ²."""

    weights: Array
    means: Array
    sds: Array
    mean: Array
    sd: Array

    def cdf(self, x: Any) -> Array:
        return ndtr(self._standardised(x)) @ self.weights

    def pdf(self, x: Any) -> Array:
        z = self._standardised(x).clip(-40, 40)
        return np.exp(-(z**2) / 2) / self._positive_sds @ self.weights / np.sqrt(2 * np.pi)

    def quantile(self, probability: Any) -> Array:
        """Newton's method, falling back on bisection where a step would leave the bracket."""
        probability = np.asarray(probability)
        each = self.means + ndtri(probability)[..., None] * self.sds
        low, high = each.min(axis=-1), each.max(axis=-1)
        x = np.clip(each @ self.weights, low, high)
        for _ in range(200):
            excess = self.cdf(x) - probability
            low, high = np.where(excess < 0, x, low), np.where(excess < 0, high, x)
            with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
                newton = x - excess / self.pdf(x)
            before, x = x, np.where((low <= newton) & (newton <= high), newton, (low + high) / 2)
            # The step just taken squares an error that small.
            close = np.abs(excess) < 1e-6 * np.minimum(probability, 1 - probability)
            if (np.where(x == newton, close, False) | (x == before)).all():
                break
        return x

    @cached_property
    def _positive_sds(self) -> Array:
        return np.maximum(self.sds, 1e-200)

    def _standardised(self, x: Any) -> Array:
        with np.errstate(over="ignore"):
            return (np.asarray(x)[..., None] - self.means) / self._positive_sds


@dataclass(frozen=True)
class NoisePower:
    """The exact posterior of σ² (power 1) or σ (power ½)."""

    noise: Noise
    power: float

    @cached_property
    def mean(self) -> Array:
        return np.array([self.noise.moment(self.power)])

    @cached_property
    def sd(self) -> Array:
        if not self.noise.has_moment(2 * self.power):
            return np.array([np.inf])
        deviations = np.sqrt(self.noise.weights) * (self.noise.sigma2**self.power - self.mean)
        return np.array(
            [np.hypot(np.hypot.reduce(deviations), self.noise.beyond(2 * self.power) ** 0.5)]
        )

    def quantile(self, probability: Any) -> Array:
        probability = np.asarray(probability) * np.ones(1)
        if self.noise.quadrature is None:
            return np.full_like(probability, self.mean[0])
        return np.exp(self.power * self.noise.quadrature.quantile(probability))

    def cdf(self, x: Any) -> Array:
        if self.noise.quadrature is None:
            return (np.asarray(x) >= self.mean) * 1.0
        return self.noise.quadrature.cdf(np.log(self._positive(x)) / self.power)

    def pdf(self, x: Any) -> Array:
        x = self._positive(x)
        if self.noise.quadrature is None:
            return np.where(x == self.mean, np.inf, 0)
        return self.noise.quadrature.pdf(np.log(x) / self.power) / (self.power * x)

    @staticmethod
    def _positive(x: Any) -> Array:
        return np.maximum(x, np.array([1e-305]))


@dataclass(frozen=True)
class Sample:
    """Draws, with a row for each quantity."""

    draws: Array

    @property
    def mean(self) -> Array:
        return self.draws.mean(axis=1)

    @property
    def sd(self) -> Array:
        return self.draws.std(axis=1, ddof=1)

    def quantile(self, probability: Any) -> Array:
        rows, size = self.draws.shape
        position = np.asarray(probability) * np.full(rows, size - 1)
        below = np.minimum(position.astype(int), size - 2)
        low, high = (self._sorted[np.arange(rows), below + step] for step in (0, 1))
        return low + (position - below) * (high - low)

    def cdf(self, x: Any) -> Array:
        return (self.draws <= np.asarray(x)[..., None]).mean(axis=-1)

    def pdf(self, x: Any) -> Array:
        from arviz_stats.base import array_stats

        x = np.asarray(x) * np.ones(len(self.draws))
        grids, heights, _ = array_stats.kde(self.draws)
        curves = zip(np.moveaxis(x, -1, 0), grids, heights, strict=True)
        return np.stack([np.interp(*each, left=0, right=0) for each in curves], axis=-1)

    @cached_property
    def _sorted(self) -> Array:
        return np.sort(self.draws, axis=1)


def interval(marginals: Marginals, prob: float, *, shortest: bool = False) -> Array:
    """Lower and upper ends, in two rows: with equal tails, or else the shortest (the HDI)."""

    def ends(below: Array) -> Array:
        return marginals.quantile(np.stack([below, below + prob]))

    if not shortest:
        return ends(np.array([(1 - prob) / 2]))
    best = np.full(len(marginals.mean), (1 - prob) / 2)
    for reach in (1 - prob) / 2 / 4.0 ** np.arange(10):  # a grid, zoomed in on its best point
        grid = (best + reach * np.linspace(-1, 1, 9)[:, None]).clip(1e-9, 1 - prob - 1e-9)
        best = np.take_along_axis(grid, np.diff(ends(grid), axis=0)[0].argmin(axis=0)[None], 0)[0]
    return ends(best)
