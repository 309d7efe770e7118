"""What a prior on the slopes must give an average, in units in which y's sum of squares is 1."""

from typing import NamedTuple, Protocol

import numpy as np
from scipy.special import poch

from bayesreg.arrays import Array
from bayesreg.averaging.subsets import Subsets


class Weighed(NamedTuple):
    """A row for each model. The moments are those of the coefficients, then σ and σ²."""

    log_bf: Array  # against the model with no terms
    means: Array
    variances: Array


class SlopePrior(Protocol):
    @property
    def description(self) -> str: ...

    @property
    def least_df(self) -> int:
        """Of any model's σ², which says what moments exist."""

    def weigh(self, models: Subsets) -> Weighed: ...

    def draw(
        self, rng: np.random.Generator, sizes: Array, unexplained: Array
    ) -> tuple[Array, Array]:
        """For each of these models, the share of least squares' slopes that is kept, and σ²."""


def noise_moments(df: Array, q: Array, root_q: Array, q_variance: Array) -> tuple[Array, Array]:
    """The means and variances of σ and σ², in two columns each, where σ² = q/χ²(df).

    q may be random, with these moments. A moment that does not exist comes out as some number.
    """
    halves = np.arange(df.min(), df.max() + 1).clip(2) / 2
    root_means = 1 / (np.sqrt(2) * poch(halves - 0.5, 0.5))  # of 1/χ
    sigma, less_two = root_q * root_means[df - df.min()], np.maximum(df - 2, 1)
    sigma2 = q / less_two
    sigma2_variance = (q_variance / less_two + 2 * sigma2**2) / np.maximum(df - 4, 1)
    return np.column_stack([sigma, sigma2]), np.column_stack([sigma2 - sigma**2, sigma2_variance])
