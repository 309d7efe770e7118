"""The functions that turn one column into one other."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from bayesreg import limits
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
DAYS_IN = {"days": 1.0, "years": 365.25}


@dataclass(frozen=True)
class Moments:
    """Count, mean and sum of squared deviations, in the form that merges without cancellation."""

    function: str
    label: str
    count: int
    mean: float
    squares: float

    @classmethod
    def of(cls, function: str, label: str, x: Array) -> "Moments":
        if np.abs(x).max() > limits.MAGNITUDE:
            raise BayesregError("Values past 1e100 are too extreme to square. Change their units.")
        return cls(function, label, len(x), float(x.mean()), float(x.var() * len(x)))

    def __or__(self, other: "Moments") -> "Moments":
        count, gap = self.count + other.count, other.mean - self.mean
        between = gap**2 * self.count * other.count / count
        mean = self.mean + gap * other.count / count
        return replace(self, count=count, mean=mean, squares=self.squares + other.squares + between)

    def constants(self) -> dict[str, float]:
        if self.function == "center":
            return {"mean": self.mean, "sd": 1.0}
        if self.squares <= self.count * (4 * np.finfo(float).eps * self.mean) ** 2:
            raise BayesregError(f"{self.label} is undefined: its values are all the same.")
        return {"mean": self.mean, "sd": (self.squares / (self.count - 1)) ** 0.5}
