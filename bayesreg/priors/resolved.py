"""A prior in numbers, for one design. Every family takes this one form:

    γ = mean + root·ξ,   ξ ~ N(0, I), or N(0, σ²I) if `scaled`;   β = γ, but β₀ = γ₀ − centre·γ

So γ₀ is the intercept where `centre` is zero, and else the line's height at `centre`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from bayesreg.arrays import Array
from bayesreg.data.reduction import triangle
from bayesreg.display import Part, Printable, Table, number
from bayesreg.errors import BayesregError, listing
from bayesreg.priors import preliz_calls
from bayesreg.priors.distributions import Flat, InverseGamma, describe
from bayesreg.priors.variance import GammaKernel, VariancePrior


@dataclass(frozen=True, eq=False, repr=False)
class ResolvedPrior(Printable):
    """The prior that a model uses. Pass it as `prior=` to hold it fixed for other rows."""

    names: tuple[str, ...]
    gamma_mean: Array
    root: (
        Array  # for the `normal` coordinates only: their sds, or a square root of their covariance
    )
    normal: Array  # which coordinates are Normal; the rest are flat, or in `others`
    centre: Array
    variance: VariancePrior
    scaled: bool = False
    others: Mapping[int, Any] = field(default_factory=dict)  # PreliZ distributions, by position
    defaults: frozenset[str] = frozenset()  # the coefficients, and "sigma2", scaled to the data
    # Tests of default coefficients take the default test prior, this many times as wide. With
    # None, which is how fits in format 1 were tested, they take this prior.
    test_width: float | None = 1.0

    def __post_init__(self) -> None:
        for array in (self.gamma_mean, self.root, self.normal, self.centre):
            array.flags.writeable = False

    @cached_property
    def flat(self) -> Array:
        return ~self.normal & ~np.isin(np.arange(len(self.names)), list(self.others))

    @cached_property
    def is_default(self) -> Array:
        """Which coefficients were left to the default."""
        return np.array([name in self.defaults for name in self.names], dtype=bool)

    @property
    def all_default(self) -> bool:
        return bool(self.is_default.all()) and "sigma2" in self.defaults

    @property
    def proper(self) -> bool:
        return self.variance.proper and not self.flat.any()

    @property
    def mean(self) -> Array:
        """The mean of β, taking 0 for coordinates that are not Normal."""
        return self.to_beta(self.gamma_mean)

    @property
    def covariance(self) -> Array:
        """The covariance of β from its Normal coordinates, in units of σ² if `scaled`."""
        root = self.push(np.eye(len(self.root)))
        return root.T @ root

    @property
    def sigma2(self) -> Any:
        """The prior on the noise: an `InverseGamma` where it is one."""
        if isinstance(self.variance, GammaKernel) and self.variance.proper:
            return InverseGamma(self.variance.shape, self.variance.scale)
        return self.variance

    @cached_property
    def gamma_sd(self) -> Array:
        sd = np.full(len(self.names), np.inf)
        sd[self.normal] = self.root if self.root.ndim == 1 else np.linalg.norm(self.root, axis=1)
        return sd

    @property
    def log_volume(self) -> float:
        """log |det root|."""
        if self.root.ndim == 1:
            return float(np.log(self.root).sum())
        return float(np.linalg.slogdet(self.root)[1])

    def to_beta(self, gamma: Array) -> Array:
        beta = np.array(gamma)
        beta[..., :1] -= (gamma @ self.centre)[..., None]
        return beta

    def to_gamma(self, beta: Array) -> Array:
        gamma = np.array(beta)
        gamma[..., :1] += (beta @ self.centre)[..., None]
        return gamma

    def on_gamma(self, rows: Array) -> Array:
        """The rows A·T, such that A·β = (A·T)·γ."""
        return rows - rows[:, :1] * self.centre

    def pull(self, rows: Array) -> Array:
        """How the linear combinations `rows`·β load on ξ."""
        loadings = self.on_gamma(rows)[:, self.normal]
        return loadings * self.root if self.root.ndim == 1 else loadings @ self.root

    def push(self, xi: Array) -> Array:
        """The deviation of β from its mean, for each row of `xi`."""
        gamma = np.zeros((len(xi), len(self.names)))
        gamma[:, self.normal] = xi * self.root if self.root.ndim == 1 else xi @ self.root.T
        return self.to_beta(gamma)

    def whiten(self, deviations: Array) -> Array:
        """The ξ of each row of deviations from the mean of β: the inverse of `push`."""
        gamma = self.to_gamma(deviations)
        if self.root.ndim == 1:
            return gamma[:, self.normal] / self.root
        return np.linalg.solve(self.root, gamma[:, self.normal].T).T

    def log_density(self, beta: Array, sigma2: Array) -> Array:
        """log p(β | σ²) for each row of `beta`, counting a flat density as 1."""
        xi, scale = self.whiten(beta - self.mean), sigma2 if self.scaled else 1.0
        normal = -0.5 * (len(self.root) * np.log(2 * np.pi * scale) + (xi**2).sum(axis=1) / scale)
        others = sum(preliz_calls.log_density(each, beta[:, j]) for j, each in self.others.items())
        return normal - self.log_volume + others

    def draw(self, rng: np.random.Generator, sigma2: Array) -> Array:
        """One draw of β for each σ². Needs a prior with no flat part."""
        xi = rng.standard_normal((len(sigma2), len(self.root)))
        gamma = np.zeros((len(sigma2), len(self.names)))
        for j, each in self.others.items():
            gamma[:, j] = preliz_calls.draw(each, rng, len(sigma2))
        spread = np.sqrt(sigma2)[:, None] if self.scaled else 1.0
        return self.mean + self.push(xi * spread) + self.to_beta(gamma)

    def widened(self, factor: float, positions: Sequence[int]) -> "ResolvedPrior":
        """With the sd of these Normal coordinates multiplied by `factor`."""
        stretch = np.where(np.isin(np.flatnonzero(self.normal), positions), factor, 1.0)
        test_width = self.test_width and self.test_width * factor
        return replace(self, root=(self.root.T * stretch).T, test_width=test_width)

    def without_defaults(self) -> "ResolvedPrior":
        """What was stated, with the other coefficients flat, and else 1/σ²."""
        kept = ~self.is_default[self.normal]
        return replace(
            self,
            root=self.root[kept] if self.root.ndim == 1 else self.root[np.ix_(kept, kept)],
            normal=self.normal & ~self.is_default,
            variance=GammaKernel(0, 0) if "sigma2" in self.defaults else self.variance,
            defaults=frozenset(),
        )

    def with_normal_stand_ins(self) -> "ResolvedPrior":
        """With each PreliZ prior swapped for the Normal of the same median and quartile range."""
        if not self.others:
            return self
        mean, sd = self.gamma_mean.copy(), self.gamma_sd.copy()
        for j, each in self.others.items():
            lower, mean[j], upper = preliz_calls.quantiles(each, [0.25, 0.5, 0.75])
            sd[j] = (upper - lower) / 1.349
        return replace(self, gamma_mean=mean, root=sd[~self.flat], normal=~self.flat, others={})

    def conditioned(self, zeros: Sequence[int]) -> "ResolvedPrior":
        """The prior of the other parameters, given that the coefficients `zeros` are 0."""
        picked = np.zeros((len(zeros), len(self.names)))
        picked[np.arange(len(zeros)), zeros] = 1
        if (involved := self.on_gamma(picked).any(axis=0) & ~self.normal).any():
            raise BayesregError(
                f"The prior on {listing(np.array(self.names)[involved])} is flat, so its density "
                "at 0, and with it the Bayes factor, is undefined. Give it a proper prior."
            )
        keep = np.setdiff1d(np.arange(len(self.names)), zeros)
        free = np.eye(len(self.names))[keep[self.normal[keep]]]
        mean, root, variance = self.restricted(free if 0 in zeros else self.to_beta(free))
        gamma_mean = np.zeros(len(keep))
        gamma_mean[self.normal[keep]] = mean
        names, centre = tuple(self.names[j] for j in keep), self.centre[keep] * (0 not in zeros)
        return ResolvedPrior(
            names, gamma_mean, root, self.normal[keep], centre, variance, self.scaled
        )

    def restricted(self, directions: Array) -> tuple[Array, Array, VariancePrior]:
        """Given that β = θ·directions: θ's mean, the root of its covariance, and σ²'s prior."""
        free = len(directions)
        R = triangle(self.whiten(np.vstack([directions, self.mean])).T)
        root = np.linalg.inv(R[:free, :free])
        variance = self.variance
        if self.scaled and isinstance(variance, GammaKernel) and variance.proper:
            # Here β is informative about σ², so the condition moves that prior too.
            fixed, squares = len(self.root) - free, float((R[free:, -1] ** 2).sum())
            variance = GammaKernel(variance.shape + fixed / 2, variance.scale + squares / 2)
        return root @ R[:free, -1], root, variance

    def parts(self) -> list[Part]:
        return ["Priors", self.table()]

    def table(self) -> Table:
        """Each parameter's prior, in numbers."""
        parameter, _, noise = str(self.variance).partition(" ~ ")
        rows = {f"beta[{name}]": self.described(j) for j, name in enumerate(self.names)}
        rows |= {parameter: noise} if noise else {"sigma2": parameter}
        origin = [
            "default" if name in self.defaults else "stated" for name in (*self.names, "sigma2")
        ]
        joint = self.root.ndim == 2 and len(self.root) > 1 + self.centre.any()
        table = Table({"prior": list(rows.values()), "from": origin}, index=list(rows))
        return table.noting("These are the margins of a joint Normal prior." if joint else "")

    def described(self, j: int) -> str:
        if not self.normal[j]:
            return describe(self.others.get(j, Flat()))
        sd = number(self.gamma_sd[j], 6) + (" × sigma" if self.scaled else "")
        where = " at the predictors' means" if j == 0 and self.centre.any() else ""
        return f"Normal({number(self.gamma_mean[j], 6)}, sd={sd}){where}"
