"""Small immutable distributions, for stating priors and errors."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from bayesreg.arguments import finite, positive
from bayesreg.display import number
from bayesreg.errors import BayesregError, listing
from bayesreg.limits import MAGNITUDE
from bayesreg.priors import preliz_calls

_LARGEST_VARIANCE = 1e250  # room for the square of the largest data, and for sums of such
_LEAST_MASS = 1e-9  # a smaller difference between two values of a CDF is largely rounding


@dataclass(frozen=True, init=False, repr=False)
class Normal:
    """A Normal distribution. Give its spread by keyword, since textbooks differ.

    `Normal(0, sd=1000)`, `Normal(0, variance=1e6)` and `Normal(0, precision=1e-6)` are equal.
    """

    mean: float
    sd: float

    def __init__(
        self,
        mean: float = 0.0,
        *unnamed: float,
        sd: float | None = None,
        variance: float | None = None,
        precision: float | None = None,
    ) -> None:
        spreads = {"sd": (sd, 1.0), "variance": (variance, 0.5), "precision": (precision, -0.5)}
        given = [(name, *spread) for name, spread in spreads.items() if spread[0] is not None]
        if unnamed or len(given) != 1:
            spread = unnamed[0] if unnamed else "..."
            raise BayesregError(
                f"Normal takes one spread, by keyword, since textbooks differ: sd={spread}, "
                f"variance={spread} or precision={spread}."
            )
        name, value, power = given[0]
        object.__setattr__(self, "mean", _mean(mean))
        object.__setattr__(self, "sd", positive(f"A Normal's {name}", value) ** power)
        if not 1 / MAGNITUDE < self.sd < MAGNITUDE**0.5:
            raise BayesregError(
                f"A Normal's sd must lie between 1e-100 and 1e50; got {self.sd:g}. For no prior "
                "information, use Flat()."
            )

    @property
    def variance(self) -> float:
        return self.sd**2

    def __repr__(self) -> str:
        return f"Normal({number(self.mean, 6)}, sd={number(self.sd, 6)})"


@dataclass(frozen=True, init=False)
class MultivariateNormal:
    """A joint Normal distribution for several coefficients, in the model's order."""

    mean: tuple[float, ...]
    covariance: tuple[tuple[float, ...], ...]

    def __init__(self, mean: Any, covariance: Any) -> None:
        matrix = np.atleast_2d(numbers("The covariance", covariance))
        vector = numbers("The mean", mean)
        if matrix.shape != (len(matrix),) * 2 or vector.shape not in ((), (len(matrix),)):
            raise BayesregError(
                "The covariance must be a square matrix with one row for each mean; got shape "
                f"{matrix.shape} for {vector.size} means."
            )
        scale = np.sqrt(np.abs(np.outer(np.diag(matrix), np.diag(matrix))))
        try:
            np.linalg.cholesky(matrix)
            if (np.abs(matrix - matrix.T) > 1e-8 * scale).any():
                raise np.linalg.LinAlgError
        except np.linalg.LinAlgError:
            raise BayesregError("The covariance must be symmetric and positive definite.") from None
        object.__setattr__(self, "mean", tuple(map(_mean, np.broadcast_to(vector, len(matrix)))))
        object.__setattr__(self, "covariance", tuple(map(tuple, matrix.tolist())))


@dataclass(frozen=True, repr=False)
class InverseGamma:
    """The prior on a variance s with density ∝ s^−(shape + 1) · exp(−scale / s)."""

    shape: float
    scale: float

    def __post_init__(self) -> None:
        object.__setattr__(self, "shape", positive("An InverseGamma's shape", self.shape))
        object.__setattr__(self, "scale", positive("An InverseGamma's scale", self.scale))
        require_kernel_in_range(self.shape, self.scale)

    def __repr__(self) -> str:
        return f"InverseGamma(shape={number(self.shape, 6)}, scale={number(self.scale, 6)})"


@dataclass(frozen=True)
class Flat:
    """The improper prior of constant density."""


@dataclass(frozen=True)
class StudentT:
    """Robust errors, for `errors=`. With no `df`, the degrees of freedom are estimated."""

    df: float | None = None

    def __post_init__(self) -> None:
        if self.df is not None:
            object.__setattr__(self, "df", positive("StudentT's df", self.df))


def numbers(what: str, values: Any) -> Any:
    try:
        array = np.array(values, dtype=float)
    except (TypeError, ValueError, OverflowError):
        array = np.array(np.nan)
    if not np.isfinite(array).all():
        raise BayesregError(f"{what} must hold finite numbers only; got {values!r}.")
    return array


def require_kernel_in_range(shape: float, scale: float) -> None:
    if max(abs(shape), scale) > _LARGEST_VARIANCE:
        raise BayesregError(
            f"An InverseGamma's shape and scale must be below 1e250; got {shape:g} and {scale:g}."
        )


def _mean(value: object) -> float:
    if abs(mean := finite("A Normal's mean", value)) > MAGNITUDE:
        raise BayesregError(f"A Normal's mean must lie within ±1e100; got {mean:g}.")
    return mean


def is_preliz(value: object) -> bool:
    return type(value).__module__.partition(".")[0] == "preliz"


def family_of(distribution: Any) -> str:
    return type(distribution).__name__


def from_preliz(distribution: Any) -> Any:
    """Check a PreliZ distribution, and swap it for ours where every engine can then take it."""
    require_density(distribution)
    if family_of(distribution) == "Normal":
        return Normal(np.ravel(distribution.mu)[0], sd=np.ravel(distribution.sigma)[0])
    if family_of(distribution) == "InverseGamma":
        return InverseGamma(np.ravel(distribution.alpha)[0], np.ravel(distribution.beta)[0])
    return distribution


def require_density(distribution: Any) -> None:
    """Refuse what is not a density of one number. PreliZ takes even a negative scale in silence."""
    family, parts = family_of(distribution), _wrapped(distribution)
    if family in ("MvNormal", "Dirichlet", "Wishart"):
        raise BayesregError(f"A PreliZ prior must be for one number, which {family} is not.")
    if distribution.kind != "continuous" or family in ("Censored", "Hurdle"):
        raise BayesregError(f"A prior must be continuous; {family} has point masses.")
    if not distribution.is_frozen:
        names = listing(distribution.param_names)
        raise BayesregError(f"{family} needs all of {names}. For no bound, give inf.")
    for part in parts:
        require_density(part)
        if family_of(part) == "VonMises":
            raise BayesregError(f"VonMises lies on a circle, so it cannot be part of a {family}.")
    if family != "Mixture" and any(np.size(each) != 1 for each in distribution.params):
        raise BayesregError(f"The prior {family} must be for one number. Give a list of priors.")
    if not _in_range(distribution):
        raise BayesregError(f"The parameters of {describe(distribution)} are out of range.")
    if family == "Truncated":
        _require_mass(distribution)
    if family not in ("Normal", "InverseGamma"):  # whose quartiles may overflow, and do no harm
        _require_spread(distribution)


def _in_range(distribution: Any) -> bool:
    family, (lower, upper) = family_of(distribution), distribution.support
    if not lower < upper:
        return False
    if family == "Mixture":
        weights = distribution.weights
        return bool(weights.shape == (len(distribution.dist),) and (weights > 0).all())
    if family == "Truncated":
        return True
    if family == "Triangular" and not lower <= distribution.c <= upper:
        return False
    ranges = zip(distribution.params_dict.items(), distribution.params_support, strict=False)
    for (name, value), (least, _) in ranges:
        open_end = family == "TruncatedNormal" and name in ("lower", "upper")
        if not (open_end or np.isfinite(value)) or value <= 0 < least:
            return False
    return True


def _require_mass(truncated: Any) -> None:
    below = preliz_calls.share_below(truncated.dist, truncated.lower)
    through = preliz_calls.share_below(truncated.dist, truncated.upper)
    if not through - below > _LEAST_MASS * through:
        raise BayesregError(
            f"{describe(truncated)} keeps too little of its distribution for its density to be "
            "worked out. Move the distribution towards the bounds, or widen them."
        )


def _require_spread(distribution: Any) -> None:
    try:
        lower, median, upper = preliz_calls.quantiles(distribution, [0.25, 0.5, 0.75]).ravel()
    except BayesregError:
        raise
    except (ValueError, RuntimeError, ArithmeticError):  # from the root finder behind some families
        lower = median = upper = np.nan
    # The upper quartile is left free, since that of a vague LogNormal is vast.
    if not (-MAGNITUDE < lower <= median < MAGNITUDE and lower < upper):
        raise BayesregError(
            f"The parameters of {describe(distribution)} are out of range: its quartiles must "
            "differ, and the first two must lie within ±1e100."
        )


def describe(distribution: Any) -> str:
    """A distribution as plain text: PreliZ's own spelling may carry terminal escapes."""
    if not is_preliz(distribution):
        return repr(distribution)
    inner = _wrapped(distribution)
    given = distribution.params_dict
    if inner:  # a wrapper lists the parameters of what it wraps too
        given = {
            name: getattr(distribution, name)
            for name in ("lower", "upper", "weights")
            if hasattr(distribution, name)
        }
    shown = [*map(describe, inner), *(f"{name}={value}" for name, value in given.items())]
    return f"{family_of(distribution)}({', '.join(shown)})"


def _wrapped(distribution: Any) -> list[Any]:
    inner = getattr(distribution, "dist", [])
    return list(inner) if isinstance(inner, list | tuple) else [inner]
