"""The exact marginal posterior of σ²: the one integral that the exact engine has to do."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from bayesreg.arrays import Array
from bayesreg.engines.quadrature import PANEL_WIDTH, Quadrature, log_sum_exp
from bayesreg.engines.rotation import Rotation
from bayesreg.errors import BayesregError
from bayesreg.priors import preliz_calls
from bayesreg.priors.variance import GammaKernel, KnownVariance, OtherVariance

_FAR = 60.0  # this far past every scale in the problem, log σ²'s log density is a straight line


@dataclass(frozen=True)
class Noise:
    """σ² as nodes and weights. Known, or 0 in a perfect fit, it is one node and no quadrature."""

    sigma2: Array
    weights: Array
    log_total: float  # log p(y), up to the constants of improper priors
    quadrature: Quadrature | None = None
    tail_index: float = np.inf  # E[(σ²)^m] exists for m below this
    bounded: tuple[bool, bool] = (False, False)  # whether the prior's support ends the panels

    @classmethod
    def of(cls, rotation: Rotation) -> "Noise":
        prior, system = rotation.prior.variance, rotation.system
        if isinstance(prior, KnownVariance):
            value = np.array([prior.value])
            return cls(value, np.ones(1), float(rotation.log_likelihood(np.log(value))[0]))

        log_density = partial(_log_density, rotation, prior)
        edges, bounded = _panels(rotation, prior)
        ends = log_density(np.array([edges[0], edges[0] + 1, edges[-1] - 1, edges[-1]]))
        rise, fall = (np.inf if b == -np.inf else a - b for a, b in (ends[[1, 0]], ends[[2, 3]]))
        piles_up_at_zero = rise < 0.1 and not bounded[0]
        tail_index = np.inf if bounded[1] else fall
        if piles_up_at_zero and system.residual_df:
            return cls(np.zeros(1), np.ones(1), np.inf)
        if piles_up_at_zero or tail_index < 0.45:
            raise BayesregError(
                f"Too few rows to estimate σ under this prior: {system.n}, for "
                f"{len(rotation.base)} coefficients. Add rows, or give sigma2 an informative prior."
            )
        rule = Quadrature.of(log_density, edges)
        if not rule.log_total > -1e12:  # its differences, which are the posterior, are rounding
            raise BayesregError(
                f"The prior {prior} is so far from the data that the posterior cannot be computed. "
                "Is it in the response's units?"
            )
        return cls(np.exp(rule.nodes), rule.weights, rule.log_total, rule, tail_index, bounded)

    @property
    def is_zero(self) -> bool:
        return bool(self.sigma2[-1] == 0)

    def log_moments(self) -> tuple[float, float]:
        """The mean and sd of log σ²."""
        t = np.log(self.sigma2)
        mean = float(self.weights @ t)
        return mean, float(np.sqrt(self.weights @ (t - mean) ** 2))

    def has_moment(self, power: float) -> bool:
        return self.tail_index > power + 1e-6

    def moment(self, power: float) -> float:
        """E[(σ²)^power], which is infinite if the tail is too heavy."""
        if self.quadrature is None:
            return float(self.sigma2[0] ** power)
        logs = self.quadrature.log_weights + power * self.quadrature.nodes
        with np.errstate(over="ignore"):
            return float(np.exp(log_sum_exp(logs))) + self.beyond(power)

    def beyond(self, power: float) -> float:
        """The part of that moment past the last panel, where the tail is a power law."""
        if self.quadrature is None or self.tail_index == np.inf:
            return 0.0
        if not self.has_moment(power):
            return np.inf
        end = self.quadrature.edges[-1:]
        log_height = self.quadrature.log_density(end) - self.log_total + power * end
        with np.errstate(over="ignore"):
            return float(np.exp(log_height[0]) / (self.tail_index - power))

    def draw(self, rng: np.random.Generator, size: int) -> Array:
        if self.quadrature is None:
            return np.full(size, self.sigma2[0])
        # Looking the probabilities up in order is several times quicker; a shuffle undoes it.
        ordered = self.quadrature.interpolated_quantile(np.sort(rng.random(size)))
        return np.exp(rng.permutation(ordered))


def _log_density(rotation: Rotation, prior: GammaKernel | OtherVariance, t: Array) -> Array:
    return rotation.log_likelihood(t) + prior.log_density(t)


def _panels(
    rotation: Rotation, prior: GammaKernel | OtherVariance
) -> tuple[Array, tuple[bool, bool]]:
    """First edges in log σ², and whether each end is that of the prior's support."""
    system, normal = rotation.system, slice(rotation.flats, None)
    d2, z2 = rotation.d[normal] ** 2, rotation.z[normal] ** 2
    squares = system.rss + ((z2 / (1 + d2)).sum() if rotation.prior.scaled else 0)
    scales = np.array([squares, *([] if rotation.prior.scaled else [*d2, z2.sum()])])
    marks, support = np.zeros(0), np.array([-np.inf, np.inf])
    if isinstance(prior, GammaKernel):
        squares += 2 * prior.scale
        scales = np.append(scales, squares)
    else:
        levels = [1e-6, 0.01, 0.5, 0.99, 1 - 1e-6]
        marks = prior.in_logs(preliz_calls.quantiles(prior.distribution, levels))
        marks, support = marks[np.isfinite(marks)], prior.in_logs(prior.distribution.support)
    landmarks = np.concatenate([np.log(scales[scales > 0]), marks])
    low, high = (landmarks.min(), landmarks.max()) if len(landmarks) else (0, 0)
    if squares:  # below this, exp(−squares / 2σ²) has killed the density
        rows = system.n + 1 + (2 * abs(prior.shape) if isinstance(prior, GammaKernel) else 0)
        low = marks.min(initial=np.log(squares / rows)) - 6
    else:
        low -= _FAR
    low, high = max(low, support[0], -700), min(high + _FAR, support[1], 700)
    edges = np.linspace(low, high, int((high - low) / PANEL_WIDTH) + 2)
    if len(marks):
        edges = np.union1d(edges, marks.clip(low, high))
    return edges, (low == support[0], high == support[1])
