"""What the data says of g, in a model whose slopes have the prior N(0, g·σ²·(Xc'Xc)⁻¹).

With k slopes, m = n − 1, u = 1 − R² and h = 1/(1 + g), the Bayes factor against no slopes is

    h^(k/2) · q^(−m/2),   where q = u + h·(1 − u)

and q is the share of y's sum of squares that is left for σ². Zellner and Siow's prior is
g ~ InverseGamma(½, n/2). A fixed g is the same sum over values of g, with one value. Given g,

    σ² ~ InverseGamma(m/2, q/2),   θ | σ² ~ N((1 − h)·θ̂, (1 − h)·σ²·(Xc'Xc)⁻¹)
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from bayesreg.arrays import Array, blocks
from bayesreg.averaging.subsets import Subsets
from bayesreg.averaging.weighing import Weighed, noise_moments
from bayesreg.display import number
from bayesreg.engines.quadrature import log_sum_exp
from bayesreg.priors.g_prior import g_nodes

_KNOT_SPACING = 0.04  # in log u


class Expectations(NamedTuple):
    """For each model: its log Bayes factor, and posterior means over g."""

    log_bf: Array
    h: Array
    h_squared: Array
    q: Array
    root_q: Array


@dataclass(frozen=True)
class Shrinkage:
    g: float | None  # None for Zellner–Siow
    n: int
    df: int
    least_unexplained: float  # the full model's u
    _splines: dict[int, Callable[[Array], Array]] = field(default_factory=dict)

    @property
    def description(self) -> str:
        return f"g-prior with g = {number(self.g)}" if self.g else "Zellner–Siow"

    @property
    def least_df(self) -> int:
        return self.df

    def weigh(self, models: Subsets) -> Weighed:
        log_bf, h, h_squared, q, root_q = self.expectations(models.sizes, models.unexplained)
        explained, h_variance = 1 - models.unexplained, np.maximum(h_squared - h**2, 0)
        kept_sigma2 = ((1 - h) * q - explained * h_variance) / (self.df - 2)
        slopes = (1 - h)[:, None] * models.estimates
        slope_variances = kept_sigma2[:, None] * models.variances
        slope_variances += h_variance[:, None] * models.estimates**2
        df = np.full(len(q), self.df)
        means, variances = noise_moments(df, q, root_q, explained**2 * h_variance)
        return Weighed(log_bf, np.hstack([slopes, means]), np.hstack([slope_variances, variances]))

    def draw(
        self, rng: np.random.Generator, sizes: Array, unexplained: Array
    ) -> tuple[Array, Array]:
        g = self._draw_g(rng, sizes, unexplained)
        q = unexplained + (1 - unexplained) / (1 + g)
        return g / (1 + g), q / rng.chisquare(self.df, len(q))

    def expectations(self, sizes: Array, unexplained: Array) -> Expectations:
        depth, logs = -np.log(unexplained), np.empty((len(sizes), 4))
        for size, these in _by_size(sizes):
            logs[these] = (
                self._logs(size, depth[these]) if self.g else self._spline(size)(depth[these])
            )
        h, h_squared, root_ratio = np.exp(logs[:, 1:].T)
        q = unexplained + h * (1 - unexplained)
        log_bf = np.where(sizes, self.df / 2 * depth + logs[:, 0], 0)
        return Expectations(log_bf, h, h_squared, q, root_ratio * np.sqrt(q))

    def _draw_g(self, rng: np.random.Generator, sizes: Array, unexplained: Array) -> Array:
        """One g from each model's posterior."""
        drawn, uniform = np.empty(len(sizes)), rng.random((len(sizes), 1))
        for size, these in _by_size(sizes):
            g = self._nodes(size)[0]
            for part in (these[each] for each in blocks(len(these), len(g))):
                weights = self._posterior(size, -np.log(unexplained[part]))[1]
                drawn[part] = g[(weights[:, :-1].cumsum(axis=1) < uniform[part]).sum(axis=1)]
        return drawn

    def _nodes(self, size: int) -> tuple[Array, Array]:
        """Values of g, and the log of each one's prior mass."""
        if self.g:
            return np.array([self.g]), np.zeros(1)
        return g_nodes(self.n / 2, size, reach=self.n / self.least_unexplained)

    def _posterior(self, size: int, depth: Array) -> tuple[Array, Array]:
        """At each `depth` = −log u: the log Bayes factor less m/2·depth, and the nodes' weights."""
        g, log_prior = self._nodes(size)
        log_q_over_u = np.log1p(np.expm1(depth)[:, None] / (1 + g))
        logs = log_prior - size / 2 * np.log1p(g) - self.df / 2 * log_q_over_u
        total = log_sum_exp(logs)
        return total, np.exp(logs - total[:, None])

    def _logs(self, size: int, depth: Array) -> Array:
        """That log Bayes factor, and the logs of E[h], E[h²] and E[√q]/√E[q]."""
        total, weights = self._posterior(size, depth)
        h = 1 / (1 + self._nodes(size)[0])
        q_over_u = 1 + np.expm1(depth)[:, None] * h
        root_ratio = np.vecdot(weights, np.sqrt(q_over_u)) / np.sqrt(np.vecdot(weights, q_over_u))
        return np.column_stack([total, *np.log([weights @ h, weights @ h**2, root_ratio])])

    def _spline(self, size: int) -> Callable[[Array], Array]:
        """`_logs` is so smooth in the depth that a few integrals serve for millions of models."""
        from scipy.interpolate import make_interp_spline

        if size not in self._splines:
            deepest = -np.log(self.least_unexplained)
            knots = np.arange(0, deepest + 6 * _KNOT_SPACING, _KNOT_SPACING)
            self._splines[size] = make_interp_spline(knots, self._logs(size, knots), k=5)
        return self._splines[size]


def _by_size(sizes: Array) -> Iterator[tuple[int, Array]]:
    return ((int(size), np.flatnonzero(sizes == size)) for size in np.unique(sizes))
