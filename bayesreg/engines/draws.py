"""Posterior draws, in the one form that every engine returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from bayesreg.arrays import Array
from bayesreg.engines.marginals import Marginals, Sample


@dataclass(frozen=True)
class Draws:
    beta: Array  # (chain, draw, coefficient)
    sigma2: Array  # (chain, draw)
    nu: Array | None = None  # Student-t degrees of freedom, where they are estimated
    stats: Mapping[str, Array] = field(default_factory=dict)

    @property
    def size(self) -> int:
        return int(self.sigma2.size)

    @property
    def flat_beta(self) -> Array:
        return self.beta.reshape(self.size, -1)

    @property
    def scalars(self) -> dict[str, Array]:
        """The parameters other than the coefficients."""
        named = {"sigma": np.sqrt(self.sigma2), "sigma2": self.sigma2}
        return named if self.nu is None else named | {"nu": self.nu}

    def degrees_of_freedom(self, fixed: float | None) -> Array:
        """Of Student-t errors, for each draw."""
        return np.full(self.size, fixed) if self.nu is None else self.nu.ravel()

    def linear(self, rows: Array) -> Marginals:
        """The posterior of each of `rows`·β."""
        return Sample(rows @ self.flat_beta.T)

    def scalar(self, name: str) -> Marginals:
        return Sample(self.scalars[name].reshape(1, -1))

    @property
    def width(self) -> int:
        """How many numbers `linear` holds for each row."""
        return self.size
