"""Draws from an average, in which a coefficient is exactly 0 whenever its term is left out."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from bayesreg.arrays import Array
from bayesreg.engines.draws import Draws
from bayesreg.engines.marginals import Marginals, Sample

_FEWEST_FOR_DENSITY = 10


@dataclass(frozen=True, kw_only=True)
class AveragedDraws(Draws):
    mean: Array  # of β, exactly

    def linear(self, rows: Array) -> Marginals:
        return SpikeAndSlab(rows @ self.flat_beta.T, rows @ self.mean)


@dataclass(frozen=True)
class SpikeAndSlab(Sample):
    """A sample whose mean, and perhaps sd, is known, and of which a share may lie at exactly 0."""

    exact_mean: Array
    exact_sd: Array | None = None

    @property
    def mean(self) -> Array:
        return self.exact_mean

    @property
    def sd(self) -> Array:
        return super().sd if self.exact_sd is None else self.exact_sd

    def pdf(self, x: Any) -> Array:
        """The density of the slab alone, whose area is the probability of not being 0."""
        points = np.moveaxis(np.asarray(x) * np.ones(len(self.draws)), -1, 0)
        return np.stack(list(map(_slab_density, self.draws, points)), axis=-1)


def _slab_density(draws: Array, points: Array) -> Array:
    slab = draws[draws != 0]
    if len(slab) < _FEWEST_FOR_DENSITY:
        return np.zeros_like(points)
    share = len(slab) / len(draws)
    return share * Sample(slab[None]).pdf(points[..., None])[..., 0]
