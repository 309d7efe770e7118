"""Bayes factors for coefficients whose prior was left to the default.

That prior is wide so that estimates are the data's own, and a Bayes factor pays for every bit of
width. So a test has a prior of its own, in units of σ: see `priors.g_prior`.
"""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import logsumexp

from bayesreg.arrays import Array
from bayesreg.data.reduction import column_lengths, rounding_error, triangle
from bayesreg.engines.exact import Exact
from bayesreg.engines.problem import Problem
from bayesreg.errors import BayesregError
from bayesreg.priors import g_prior

_VANISHING_G = 1e-14  # times the prior's scale, it pins the tested coefficients to 0


@dataclass(frozen=True)
class DefaultTest:
    """A model against a smaller one, in which `contrasts`·β = 0.

    The contrasts' least squares `estimates` are independent, and each has the variance σ².
    """

    problem: Problem
    contrasts: Array
    estimates: Array

    @classmethod
    def against(cls, problem: Problem, smaller: Array) -> "DefaultTest":
        """Each row of `smaller` is a column of that model, as a combination of this one's."""
        system = problem.design.system
        columns = system.R @ smaller.T
        U, d, _ = np.linalg.svd(columns / column_lengths(columns))
        beyond = U[:, int((d > rounding_error(system.n) * d.max(initial=0)).sum()) :]
        return cls(problem, beyond.T @ system.R, beyond.T @ system.r)

    @property
    def involved(self) -> Array:
        """Which coefficients the contrasts bear on."""
        lengths = column_lengths(self.problem.design.system.R)
        return np.linalg.norm(self.contrasts, axis=0) > 1e-8 * lengths

    @property
    def applies(self) -> bool:
        """Whether there are residuals to give σ, and columns to test, none with a stated prior."""
        prior, system = self.problem.prior, self.problem.design.system
        if prior.test_width is None or not system.rss or not len(self.estimates):
            return False
        return bool(prior.is_default[self.involved].all())

    def log_factor(self) -> float:
        prior, system = self.problem.prior, self.problem.design.system
        q, df, width = len(self.estimates), system.residual_df, prior.test_width or 1.0
        if not prior.all_default:
            return self._log_factor_beside_stated_priors(g_prior.default_scale(q, df) * width**2)
        return g_prior.log_factor(q, df, float(self.estimates @ self.estimates) / system.rss, width)

    def _log_factor_beside_stated_priors(self, scale: float) -> float:
        """No closed form is left, so each g takes an exact evidence."""
        prior, system, q = self.problem.prior, self.problem.design.system, len(self.estimates)
        if not system.full_rank:
            raise BayesregError(
                "Beside a stated prior, the default test needs independent columns. Drop the "
                "collinear ones, or leave the whole prior to the default."
            )
        stated = prior.without_defaults()

        def log_evidence(g: float) -> float:
            # The prior on the contrasts is q further rows, which say that they are 0.
            further = np.column_stack([self.contrasts / np.sqrt(g), np.zeros(q)])
            factor = triangle(np.vstack([further, np.column_stack([system.R, system.r])]))
            rss = system.rss + factor[-1, -1] ** 2
            longer = replace(system, R=factor[:-1, :-1], r=factor[:-1, -1], rss=rss, n=system.n + q)
            return Exact.of(longer, stated).log_evidence - q / 2 * math.log(g)

        fitted = self.problem.normal_twin
        effects = np.append(self.estimates, self.contrasts @ fitted.centre)
        sigma2 = min(np.exp(fitted.noise.log_moments()[0]), system.rss / system.residual_df)
        g, log_prior = g_prior.g_nodes(scale, q, reach=effects @ effects / sigma2)
        with_them = logsumexp(log_prior + np.array([log_evidence(each) for each in g]))
        return float(with_them - log_evidence(_VANISHING_G * scale))
