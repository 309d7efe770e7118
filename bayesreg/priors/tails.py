"""The prior on ν, the degrees of freedom of Student-t errors."""

from dataclasses import dataclass

import numpy as np

from bayesreg.arrays import Array


@dataclass(frozen=True)
class KnownDf:
    value: float

    @property
    def errors_have_variance(self) -> bool:
        return self.value > 2

    def __str__(self) -> str:
        return f"nu = {self.value:g}"


@dataclass(frozen=True)
class EstimatedDf:
    """ν ~ floor + Exponential(mean `excess`)."""

    floor: float
    excess: float = 10.0

    @classmethod
    def default(cls, residual_df: int, tie_ratio: float) -> "EstimatedDf":
        """A floor of 1 for every ten residual degrees of freedom, from 1 up to 3.

        An outlier weighs as much as ν + 1 rows, so a few rows can outvote it only if ν may be
        small. Many rows have no such need, and there a low floor would let it drag σ down.

        Rounded data may have many rows exactly on a line. Once their `tie_ratio` to the rest
        passes ν, σ falls to 0. So the floor is at least twice that.
        """
        usual = np.clip((residual_df + 5) // 10, 1, 3)
        against_ties = np.ceil(2 * tie_ratio)
        return cls(floor=float(max(usual, against_ties)))

    @property
    def errors_have_variance(self) -> bool:
        return self.floor > 2

    def log_density(self, nu: Array) -> Array:
        exponential = -(nu - self.floor) / self.excess - np.log(self.excess)
        return np.where(nu >= self.floor, exponential, -np.inf)

    def draw(self, rng: np.random.Generator, size: int) -> Array:
        return self.floor + rng.exponential(self.excess, size)

    def __str__(self) -> str:
        return f"nu ~ {self.floor:g} + Exponential(mean={self.excess:g})"


type DfPrior = KnownDf | EstimatedDf
