"""The default: flat slopes, with a height for each term that is set by its default test.

Under one g for all the terms, a strong term widens every other's prior, and so drives them out.
Here each term has a price of its own. The prior is flat on a model's orthonormalised columns, so
that a term does not pay for being like another that the model lacks. With k columns, m = n − 1 and
u = 1 − R², a model's evidence is

    Π heights · Γ((m − k)/2) · (π·u)^(−(m − k)/2)

and its posterior is that of least squares. A term's height is the one at which this gives the
default Bayes factor for dropping it, and it alone, from the largest model that can lose it.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import gammaln

from bayesreg.arrays import Array
from bayesreg.averaging.space import Space
from bayesreg.averaging.subsets import Standardised, Subsets
from bayesreg.averaging.weighing import Weighed, noise_moments
from bayesreg.data.reduction import triangle
from bayesreg.priors import g_prior


@dataclass(frozen=True)
class Calibrated:
    space: Space
    df: int  # m
    least_df: int
    log_heights: dict[str, float]
    description = "flat, with each term weighed by the default test prior"

    @classmethod
    def of(cls, data: Standardised, space: Space) -> "Calibrated":
        log_heights = {term: _log_height(data, space, term) for term in space.terms}
        return cls(space, data.df, data.df - (len(data.factor) - 1), log_heights)

    def weigh(self, models: Subsets) -> Weighed:
        df, u = self.df - models.sizes, models.unexplained
        log_bf = _log_evidence(df, u) - _log_evidence(self.df, 1.0)
        for term, log_height in self.log_heights.items():
            log_bf += np.where(self.space.has(term, models.codes), log_height, 0)
        means, variances = noise_moments(df, u, np.sqrt(u), np.zeros_like(u))
        return Weighed(
            log_bf,
            np.hstack([models.estimates, means]),
            np.hstack([means[:, 1:] * models.variances, variances]),
        )

    def draw(
        self, rng: np.random.Generator, sizes: Array, unexplained: Array
    ) -> tuple[Array, Array]:
        return np.ones(len(sizes)), unexplained / rng.chisquare(self.df - sizes)


def _log_evidence(df: Any, unexplained: Any) -> Array:
    return gammaln(df / 2) - df / 2 * np.log(np.pi * unexplained)


def _log_height(data: Standardised, space: Space, term: str) -> float:
    beside = [other for other in space.terms if other != term and not space.within(term, other)]
    shared, own = [j for other in beside for j in data.columns[other]], data.columns[term]
    k, q = len(shared), len(own)
    factor = triangle(data.factor[:, [*shared, *own, -1]])
    with_it, without = factor[-1, -1] ** 2, factor[k:, -1] @ factor[k:, -1]
    df = data.df - k - q

    wanted = g_prior.log_factor(q, df, explained=without / with_it - 1)
    at_unit_height = _log_evidence(df, with_it) - _log_evidence(df + q, without)
    return float(wanted - at_unit_height)
