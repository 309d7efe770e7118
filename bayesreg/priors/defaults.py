"""The default prior, which follows the data's units. docs/priors.md gives the reasons."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from bayesreg.arrays import Array
from bayesreg.data.design import Design
from bayesreg.data.reduction import Reduction, System, rounding_error, triangle
from bayesreg.errors import BayesregError
from bayesreg.priors.outliers import without_outliers
from bayesreg.priors.variance import GammaKernel

# The line's prior sd, in sds of the response. One residual leaves σ in doubt by a factor of ten and
# more, and a narrower prior would cut those tails off.
_WIDTH = 25.0
_RIDGE_WIDTH = 2.5  # the same, where the data leaves some directions to the prior alone


@dataclass(frozen=True)
class Default:
    """β ~ N(m, (25·s_y)²·n·(X'X)⁻¹), where X·m is the mean of y, or 0 through the origin."""

    reduction: Reduction
    intercept: bool
    system: System

    @property
    def centre(self) -> Array:
        """The predictors' means, with 0 in the intercept's place."""
        first = self.reduction.factor[0]
        return np.concatenate([[0.0], first[1:-1] / first[0]])

    def normal(self) -> tuple[Array, Array]:
        """The mean and the root of the covariance, with the line at `centre` for an intercept."""
        factor, p = self.reduction.factor, self.system.R.shape[1]
        level = self.level()
        width = _WIDTH if self.system.full_rank else _RIDGE_WIDTH
        spread = width * self._response_sd(centred=level is not None) * self.reduction.n**0.5
        mean = np.zeros(p) if level is None else level * factor[0, -1] / factor[0, 0]
        if self.system.full_rank:
            return mean, spread * self.unit_root()
        # (X'X)⁻¹ does not exist, so each column is scaled by its own length.
        raw = np.linalg.norm(factor[:, not self.intercept : -1], axis=0)
        lengths = np.linalg.norm(factor[1:, :-1], axis=0) if self.intercept else raw
        lengths = np.where(lengths > rounding_error(self.system.n) * raw, lengths, raw)
        return mean, spread / np.where(lengths > 0, lengths, 1.0)

    def unit_root(self) -> Array:
        """A root of (X'X)⁻¹, for centred predictors if there is an intercept."""
        R = self.system.R.copy()
        if self.intercept:
            R[0, 1:] = 0
        return lapack.dtrtri(R)[0]

    def variance(self) -> GammaKernel:
        if self.system.rss:
            # It weighs as 2·shape rows, so at most a twentieth as much as the residuals. A larger
            # scale would let an outlier into its own leave-one-out score.
            df = self.system.residual_df
            return GammaKernel(min(0.1, df / 40), 0.001 * self.system.rss / df)
        if self.system.residual_df:  # a perfect fit, which this prior leaves at σ = 0
            return GammaKernel(0, 0)
        # No residuals to go by: the noise is taken to be about as large as the response's spread.
        return GammaKernel(2.0, self._response_sd(centred=self.intercept) ** 2)

    def level(self) -> Array | None:
        """The coefficients that give a constant 1, if some do, as in `y ~ 0 + group`."""
        p = self.system.R.shape[1]
        if self.intercept:
            return np.eye(1, p)[0]
        if not self.system.full_rank or not self.system.residual_df:
            return None
        ones = System.of(
            triangle(self.reduction.factor[:, [*range(1, p + 1), 0]]), self.system.n, 0
        )
        return None if ones.rss else ones.coefficients

    def _response_sd(self, *, centred: bool) -> float:
        y, n = self.reduction.factor[:, -1], self.reduction.n
        if centred and n == 1:
            raise BayesregError(
                "The default prior takes its scale from the spread of the response, and one row "
                "has none. State a prior for every parameter, or add rows."
            )
        size, spread = float(np.linalg.norm(y)), float(np.linalg.norm(y[1:]))
        if centred and spread > rounding_error(n) * size:
            return spread / float(np.sqrt(n - 1))
        return size / float(np.sqrt(n)) or 1.0


def default_for(design: Design, *, robust: bool) -> Default:
    reduction = without_outliers(design.rows("StudentT errors")) if robust else design.reduction
    system = reduction.system(design.formula.intercept) if robust else design.system
    return Default(reduction, design.formula.intercept, system)
