"""The functions that a formula may call. Nothing else can be called, so no formula runs code."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from bayesreg import arguments, limits
from bayesreg.arrays import Array
from bayesreg.errors import BayesregError

type Elementwise = Callable[[Any], Any]

# Each function with its inverse, where it has one.
ELEMENTWISE: dict[str, tuple[Elementwise, Elementwise | None]] = {
    "I": (np.positive, np.positive),
    "offset": (np.positive, np.positive),
    "log": (np.log, np.exp),
    "log2": (np.log2, np.exp2),
    "log10": (np.log10, lambda x: 10.0**x),
    "log1p": (np.log1p, np.expm1),
    "logit": (lambda p: np.log(p / (1 - p)), lambda x: 1 / (1 + np.exp(-x))),
    "exp": (np.exp, lambda x: np.log(np.maximum(x, 0))),
    "sqrt": (np.sqrt, lambda x: np.maximum(x, 0) ** 2),
    "abs": (np.abs, None),
    "sin": (np.sin, None),
    "cos": (np.cos, None),
    "tan": (np.tan, None),
}
STANDARDISING = ("center", "scale")
# Each basis with its options, in the order in which they may be given without a keyword.
BASES = {"poly": ("degree", "raw"), "bs": ("df", "degree")}


@dataclass(frozen=True)
class Moments:
    """Count, mean and sum of squared deviations, in the form that merges without cancellation."""

    count: int
    mean: float
    squares: float

    @classmethod
    def of(cls, x: Array) -> "Moments":
        if np.abs(x).max(initial=0) > limits.MAGNITUDE:
            raise BayesregError("Values past 1e100 are too extreme to square. Change their units.")
        return cls(len(x), float(x.mean()), float(x.var() * len(x))) if len(x) else cls(0, 0, 0)

    def __or__(self, other: "Moments") -> "Moments":
        if not other.count:
            return self
        count, gap = self.count + other.count, other.mean - self.mean
        between = gap**2 * self.count * other.count / count
        mean = self.mean + gap * other.count / count
        return Moments(count, mean, self.squares + other.squares + between)

    def constants(self, function: str, label: str) -> dict[str, float]:
        if function == "center":
            return {"mean": self.mean, "sd": 1.0}
        if self.squares <= self.count * (4 * np.finfo(float).eps * self.mean) ** 2:
            raise BayesregError(f"{label} is undefined: its values are all the same.")
        return {"mean": self.mean, "sd": (self.squares / (self.count - 1)) ** 0.5}


def basis_constants(function: str, x: Array, options: dict[str, Any], label: str) -> dict[str, Any]:
    """What `poly` or `bs` must remember of the data to give the same columns for new rows."""
    columns = basis_width(function, options)
    if len(np.unique(x)) <= columns:
        raise BayesregError(f"{label} needs more than {columns} distinct values.")
    state: dict[str, Any] = {}
    basis(function, x, options, state)
    # Lists, not dicts keyed by degree, so that the constants survive a trip through JSON.
    return {
        key: [float(value[k]) for k in sorted(value)] if isinstance(value, dict) else value
        for key, value in state.items()
    }


def basis_width(function: str, options: dict[str, Any]) -> int:
    degree = arguments.count(
        f"{function}'s degree", options.get("degree", 3 if function == "bs" else 1)
    )
    width = arguments.count(f"{function}'s df", options.get("df", degree), least=degree)
    limits.require(width, limits.DEGREE, f"columns in {function}()", "Use a lower degree.")
    return width


def basis(function: str, x: Array, options: dict[str, Any], state: dict[str, Any]) -> list[Array]:
    from formulaic.transforms import basis_spline, poly

    if function == "poly":
        return list(np.asarray(poly(x, **options, _state=state)).T)
    if state and ((x < state["lower_bound"]) | (x > state["upper_bound"])).any():
        span = f"{state['lower_bound']:g} to {state['upper_bound']:g}"
        raise BayesregError(f"bs() is defined only over the range that it was fitted on, {span}.")
    return [np.asarray(column) for column in basis_spline(x, **options, _state=state).values()]
