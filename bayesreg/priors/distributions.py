"""Small immutable distributions, for stating priors and errors."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from bayesreg.arguments import finite, positive
from bayesreg.display import number
from bayesreg.errors import BayesregError, listing
from bayesreg.limits import MAGNITUDE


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
        object.__setattr__(self, "mean", finite("A Normal's mean", mean))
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
        object.__setattr__(self, "mean", tuple(np.broadcast_to(vector, len(matrix)).tolist()))
        object.__setattr__(self, "covariance", tuple(map(tuple, matrix.tolist())))


@dataclass(frozen=True, repr=False)
class InverseGamma:
    """The prior on a variance s with density ∝ s^−(shape + 1) · exp(−scale / s)."""

    shape: float
    scale: float

    def __post_init__(self) -> None:
        object.__setattr__(self, "shape", positive("An InverseGamma's shape", self.shape))
        object.__setattr__(self, "scale", positive("An InverseGamma's scale", self.scale))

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
    except (TypeError, ValueError):
        array = np.array(np.nan)
    if not np.isfinite(array).all():
        raise BayesregError(f"{what} must hold finite numbers only; got {values!r}.")
    return array


def is_preliz(value: object) -> bool:
    return type(value).__module__.partition(".")[0] == "preliz"


def require_complete(distribution: Any) -> None:
    """PreliZ itself takes a missing parameter, or a negative scale, without a word."""
    if not distribution.is_frozen:
        family, names = type(distribution).__name__, listing(distribution.param_names)
        raise BayesregError(f"{family} needs all of {names}. For no bound, give inf.")
    lower, upper = distribution.support
    for wrapped in (inner := _wrapped(distribution)):
        require_complete(wrapped)
    ranges = zip(() if inner else distribution.params, distribution.params_support, strict=False)
    if np.any(lower >= upper) or any(
        np.any(value <= 0) for value, (least, _) in ranges if least > 0
    ):
        raise BayesregError(f"The parameters of {describe(distribution)} are out of range.")


def from_preliz(distribution: Any) -> Any:
    """Check a PreliZ distribution, and swap it for ours where every engine can then take it."""
    family = type(distribution).__name__
    require_complete(distribution)
    if distribution.kind != "continuous" or family in ("Censored", "Hurdle"):
        raise BayesregError(f"A prior must be continuous; {family} has point masses.")
    if not np.isscalar(distribution.ppf(0.5)) and np.size(distribution.ppf(0.5)) != 1:
        raise BayesregError(f"The prior {family} must be for one number. Give a list of priors.")
    if family == "Normal":
        return Normal(float(distribution.mu), sd=float(distribution.sigma))
    if family == "InverseGamma":
        return InverseGamma(float(distribution.alpha), float(distribution.beta))
    return distribution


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
    return f"{type(distribution).__name__}({', '.join(shown)})"


def _wrapped(distribution: Any) -> list[Any]:
    inner = getattr(distribution, "dist", [])
    return inner if isinstance(inner, list) else [inner]
