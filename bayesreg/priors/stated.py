"""A prior as the user states it: in part, and before it has met any data."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from numbers import Real
from typing import Any

import numpy as np

from bayesreg.arguments import positive
from bayesreg.errors import BayesregError
from bayesreg.limits import MAGNITUDE
from bayesreg.priors.distributions import (
    Flat,
    InverseGamma,
    MultivariateNormal,
    Normal,
    describe,
    from_preliz,
    is_preliz,
    numbers,
)
from bayesreg.priors.variance import GammaKernel, KnownVariance, OtherVariance, VariancePrior


@dataclass(frozen=True, kw_only=True, repr=False)
class Prior:
    """Priors on the coefficients and the noise. Whatever is left out gets the default.

    A prior means what the textbook says: the intercept's is for the value at x = 0, and nothing
    is centred or rescaled behind it.

    Args:
        intercept: a `Normal`, `Flat()` or a PreliZ distribution.
        slopes: one such distribution for all, a dict of them by name, a list in the model's
            order, or a `MultivariateNormal`.
        coefficients: as `slopes`, for all the coefficients at once, intercept first.
        sigma2: for the variance: an `InverseGamma`, a known number, `Flat()` or a PreliZ
            distribution.
        sigma: in place of `sigma2`: a known number, `Flat()` or a PreliZ distribution.
    """

    intercept: Any = None
    slopes: Any = None
    coefficients: Any = None
    sigma2: Any = None
    sigma: Any = None

    def __post_init__(self) -> None:
        if self.coefficients is not None and (self.intercept, self.slopes) != (None, None):
            raise BayesregError("Give coefficients=, or intercept= and slopes=, but not both.")
        if self.sigma is not None and self.sigma2 is not None:
            raise BayesregError("Give sigma= or sigma2=, but not both.")
        if self.intercept is not None:
            object.__setattr__(self, "intercept", _single("intercept", self.intercept))
        for name in ("slopes", "coefficients"):
            object.__setattr__(self, name, _several(name, getattr(self, name)))
        self.variance()

    @staticmethod
    def vague() -> "Prior":
        """The course's prior: N(0, 10⁶) and InverseGamma(0.001, 0.001). It depends on units."""
        return Prior(coefficients=Normal(0, sd=1000), sigma2=InverseGamma(0.001, 0.001))

    @staticmethod
    def reference() -> "Prior":
        """Flat coefficients and p(σ²) ∝ 1/σ²: intervals equal those of least squares."""
        return Prior(coefficients=Flat(), sigma2=GammaKernel(0, 0))

    @staticmethod
    def conjugate(mean: Any, covariance: Any, sigma2: Any) -> "Prior":
        """β | σ² ~ N(mean, σ²·covariance). A number or a vector is taken as a diagonal."""
        spread = numbers("The covariance", covariance)
        if spread.ndim > 1:
            return Conjugate(coefficients=MultivariateNormal(mean, spread), sigma2=sigma2)
        centre = numbers("The mean", mean)
        if centre.ndim > 1 or (centre.ndim and spread.ndim and centre.shape != spread.shape):
            raise BayesregError(f"Got {centre.size} means for {spread.size} variances.")
        normals = [Normal(m, variance=v) for m, v in np.broadcast(centre, spread)]
        return Conjugate(
            coefficients=normals if centre.ndim or spread.ndim else normals[0], sigma2=sigma2
        )

    @staticmethod
    def zellner(g: float | None = None) -> "Prior":
        """Slopes | σ² ~ N(0, g·σ²·(Xc'Xc)⁻¹), a flat intercept and 1/σ². `g` defaults to n."""
        return Zellner(g=None if g is None else positive("g", g), sigma2=GammaKernel(0, 0))

    @staticmethod
    def zellner_siow() -> "Prior":
        """For `average`: the g-prior, with one g ~ InverseGamma(½, n/2) for all the terms."""
        return ZellnerSiow(sigma2=GammaKernel(0, 0))

    def variance(self) -> VariancePrior | None:
        """The stated prior on the noise, in the engines' terms."""
        name, power = ("sigma2", 1.0) if self.sigma is None else ("sigma", 0.5)
        stated = getattr(self, name)
        if stated is None or isinstance(stated, GammaKernel):
            return stated
        if isinstance(stated, Flat):
            return GammaKernel(-power, 0)
        if isinstance(stated, Real):
            if not 1 / MAGNITUDE < positive(f"A known {name}", stated) < MAGNITUDE:
                raise BayesregError(f"A known {name} must lie between 1e-100 and 1e100.")
            return KnownVariance(float(stated) ** (1 / power))
        ours = from_preliz(stated) if is_preliz(stated) else stated
        if isinstance(ours, InverseGamma) and name == "sigma2":
            return GammaKernel(ours.shape, ours.scale)
        if is_preliz(stated) and stated.support[0] >= 0:
            return OtherVariance(stated, power)
        if isinstance(stated, InverseGamma):
            raise BayesregError("InverseGamma is a prior on the variance: pass it as sigma2=.")
        first = "an InverseGamma, " if name == "sigma2" else ""
        raise BayesregError(
            f"{name} takes {first}a known number, Flat() or a "
            f"PreliZ distribution on positive values, such as HalfNormal; got {describe(stated)}."
        )

    def __repr__(self) -> str:
        if self == Prior.reference():
            return "Prior.reference()"
        given = ((each.name, getattr(self, each.name)) for each in fields(self))
        shown = (f"{name}={_spelt(value)}" for name, value in given if value is not None)
        return f"Prior({', '.join(shown)})"


@dataclass(frozen=True, kw_only=True, repr=False)
class Conjugate(Prior):
    """The coefficients' covariance is in units of σ²."""

    def __repr__(self) -> str:
        stated = self.coefficients
        mean: Any
        covariance: Any
        if isinstance(stated, tuple):
            mean, covariance = [each.mean for each in stated], [each.variance for each in stated]
        else:
            mean = stated.mean
            covariance = stated.variance if isinstance(stated, Normal) else stated.covariance
        return f"Prior.conjugate({mean}, {covariance}, {describe(self.sigma2)})"


@dataclass(frozen=True, kw_only=True, repr=False)
class Zellner(Prior):
    g: float | None = None

    def __repr__(self) -> str:
        return f"Prior.zellner({self.g or ''})"


@dataclass(frozen=True, kw_only=True, repr=False)
class ZellnerSiow(Prior):
    def __repr__(self) -> str:
        return "Prior.zellner_siow()"


def _single(what: str, stated: Any) -> Any:
    if is_preliz(stated):
        ours = from_preliz(stated)
        return ours if isinstance(ours, Normal) else stated
    if not isinstance(stated, Normal | Flat):
        raise BayesregError(
            f"The prior for {what} must be Normal(mean, sd=...), Flat() or a PreliZ distribution; "
            f"got {stated!r}."
        )
    return stated


def _several(what: str, stated: Any) -> Any:
    if stated is None or isinstance(stated, MultivariateNormal):
        return stated
    if isinstance(stated, Mapping):
        return {name: _single(repr(name), each) for name, each in stated.items()}
    if isinstance(stated, list | tuple):
        return tuple(_single(what, each) for each in stated)
    return _single(what, stated)


def _spelt(stated: Any) -> str:
    if isinstance(stated, Mapping):
        return "{" + ", ".join(f"{name!r}: {describe(each)}" for name, each in stated.items()) + "}"
    if isinstance(stated, tuple):
        return "[" + ", ".join(map(describe, stated)) + "]"
    return describe(stated)
