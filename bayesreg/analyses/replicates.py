"""What each draw says about rows: replicated responses, and the log-likelihood."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import gammaln

from bayesreg.arrays import Array
from bayesreg.data.rows import Rows
from bayesreg.engines.draws import Draws
from bayesreg.engines.problem import Problem
from bayesreg.errors import BayesregError
from bayesreg.priors.tails import EstimatedDf
from bayesreg.priors.variance import GammaKernel

_ROWS_PER_STREAM = 32
_LEAST_SHAPE = 0.025  # below this, draws from an InverseGamma can overflow


@dataclass(frozen=True)
class Replicates:
    """Every result has a row for each draw and a column for each row of data."""

    problem: Problem
    draws: Draws
    seed: int

    def line(self, rows: Rows) -> Array:
        return self.draws.flat_beta @ rows.X.T + rows.offset

    def spread(self, rows: Rows) -> Array:
        return np.outer(np.sqrt(self.draws.sigma2), 1 / np.sqrt(rows.weights))

    def residuals(self, rows: Rows) -> Array:
        """In units of each row's own σ."""
        return (rows.y - self.line(rows)) / self.spread(rows)

    def some(self, picked: Array) -> "Replicates":
        """With only the draws at these positions, as one chain."""
        draws = self.draws
        nu = None if draws.nu is None else draws.nu.ravel()[None, picked]
        sigma2 = draws.sigma2.ravel()[None, picked]
        return replace(self, draws=Draws(draws.flat_beta[None, picked], sigma2, nu))

    def thinned(self, size: int) -> "Replicates":
        """With about this many draws, evenly spaced."""
        return self.some(np.arange(0, self.draws.size, max(self.draws.size // size, 1)))

    def responses(self, rows: Rows, positions: Array) -> Array:
        """Replicates of the rows at `positions`: the same values, however they are asked for."""
        errors = np.empty((self.draws.size, len(positions)))
        streams, places = np.divmod(positions, _ROWS_PER_STREAM)
        for stream in np.unique(streams):
            wanted = streams == stream
            rng = np.random.default_rng([self.seed, 1, stream])
            errors[:, wanted] = self.standard_errors(rng, places[wanted].max() + 1)[
                :, places[wanted]
            ]
        picked = rows.take(positions)
        return self.line(picked) + self.spread(picked) * errors

    def with_common_errors(self, rows: Rows) -> Array:
        """Replicates that share their errors, so that bands drawn through them are smooth."""
        errors = self.standard_errors(np.random.default_rng([self.seed, 2]), 1)
        return self.line(rows) + self.spread(rows) * errors

    def standard_errors(self, rng: np.random.Generator, count: int) -> Array:
        """Errors of unit scale. Asking for more columns leaves the earlier ones as they were."""
        shape = (count, self.draws.size)
        return (
            rng.standard_t(self._nu[:, 0], shape)
            if self.problem.errors
            else rng.standard_normal(shape)
        ).T

    def log_likelihood(self, rows: Rows) -> Array:
        spread, squares = self.spread(rows), self.residuals(rows) ** 2
        if not self.problem.errors:
            return -(squares + np.log(2 * np.pi)) / 2 - np.log(spread)
        nu = self._nu
        constant = gammaln((nu + 1) / 2) - gammaln(nu / 2) - np.log(nu * np.pi) / 2
        return constant - (nu + 1) / 2 * np.log1p(squares / nu) - np.log(spread)

    def mixing_weights(self, rows: Rows) -> Array:
        """Each row's posterior mean weight under Student-t errors: near 0 for an outlier."""
        return ((self._nu + 1) / (self._nu + self.residuals(rows) ** 2)).mean(axis=0)

    @property
    def _nu(self) -> Array:
        assert self.problem.errors
        return self.draws.degrees_of_freedom(self.problem.errors.df)[:, None]


def from_prior(problem: Problem, seed: int, size: int) -> Replicates:
    if reason := why_prior_cannot_be_drawn(problem):
        raise BayesregError(
            f"This prior cannot be simulated: {reason}. The default prior can, and so can Normal "
            "coefficients with, say, sigma2=InverseGamma(2, s) for a plausible variance s."
        )
    rng = np.random.default_rng([seed, 3])
    sigma2 = problem.prior.variance.draw(rng, size)
    df_prior = problem.df_prior
    nu = df_prior.draw(rng, size)[None] if isinstance(df_prior, EstimatedDf) else None
    draws = Draws(problem.prior.draw(rng, sigma2)[None], sigma2[None], nu)
    return Replicates(problem, draws, int(rng.integers(2**32)))


def why_prior_cannot_be_drawn(problem: Problem) -> str:
    variance = problem.prior.variance
    if not problem.prior.proper:
        return "it is improper, so it is no distribution to draw from"
    if isinstance(variance, GammaKernel) and variance.shape < _LEAST_SHAPE:
        return f"under {variance}, draws of σ² overflow the largest floating-point number"
    return ""
