"""A straight line, in the three forms that a first course uses."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from bayesreg import arguments
from bayesreg.display import Part, Printable, number
from bayesreg.errors import BayesregError, listing


@dataclass(frozen=True, repr=False)
class Line(Printable):
    """y = intercept + slope·x. Call it to evaluate it, and print it for its three forms."""

    intercept: float
    slope: float

    def __post_init__(self) -> None:
        for name in ("intercept", "slope"):  # adding 0 turns −0 into 0
            object.__setattr__(self, name, arguments.finite(name, getattr(self, name)) + 0.0)

    @classmethod
    def through(cls, first: Any, second: Any) -> "Line":
        """The line through two points, each given as (x, y)."""
        (x1, y1), (x2, y2) = _point(first), _point(second)
        if x1 == x2:
            raise BayesregError(f"Both points have x = {x1:g}, so they give no line with a slope.")
        slope = (y2 - y1) / (x2 - x1)
        return cls(y1 - slope * x1, slope)

    @classmethod
    def of(cls, fit: Any) -> "Line":
        """The least squares line of `model.ols()`, or the posterior mean line of `model.fit()`."""
        if hasattr(fit, "draws"):
            design, estimates = fit.problem.design, fit.summary().loc[fit.problem.labels, "mean"]
        elif hasattr(fit, "design"):
            design, estimates = fit.design, fit.coefficients()["estimate"]
        else:
            raise BayesregError(
                f"A line comes from model.fit() or model.ols(); got {type(fit).__name__}."
            )
        formula = design.formula
        others = [*design.names[formula.intercept :], *(each.label for each in formula.offsets)]
        if len(others) > 1 or formula.offsets:
            raise BayesregError(
                f"A line has one predictor and no offset. This model has: {listing(others)}."
            )
        if estimates.isna().any():
            raise BayesregError("With so few rows the posterior has no mean, and so no mean line.")
        return cls(estimates.iloc[0] * formula.intercept, estimates.iloc[-1] * len(others))

    def __call__(self, x: Any) -> Any:
        return self.intercept + np.multiply(self.slope, x)

    @property
    def general(self) -> tuple[float, float, float]:
        """(a, b, c) in ax + by + c = 0, with b = −1."""
        return self.slope, -1.0, self.intercept

    @property
    def intercepts(self) -> tuple[float, float]:
        """(p, q) in x/p + y/q = 1: where the line meets each axis."""
        if self._lacks_intercepts:
            raise BayesregError(f"This line has no intercept form: it {self._lacks_intercepts}.")
        return -self.intercept / self.slope, self.intercept

    def parts(self) -> list[Part]:
        term = f"{number(self.slope, 6)}x"
        sign = "-" if self.intercept < 0 else "+"
        constant = f" {sign} {number(abs(self.intercept), 6)}" if self.intercept else ""
        if self._lacks_intercepts:
            segments = f"none, since the line {self._lacks_intercepts}"
        else:
            segments = "x/{} + y/{} = 1".format(*map(bracketed, self.intercepts))
        return [
            f"Slope-intercept form: y = {term}{constant}",
            f"General form: {term} - y{constant} = 0",
            f"Intercept (segmentary) form: {segments}",
        ]

    @property
    def _lacks_intercepts(self) -> str:
        if not self.intercept:
            return "goes through the origin"
        return "" if self.slope else "is horizontal"


def bracketed(value: float, digits: int = 6) -> str:
    """A number as it stands inside a formula."""
    return f"({number(value, digits)})" if value < 0 else number(value, digits)


def _point(point: Any) -> tuple[float, float]:
    try:
        x, y = point
    except (TypeError, ValueError):
        raise BayesregError(f"A point is a pair (x, y); got {point!r}.") from None
    return arguments.finite("x", x), arguments.finite("y", y)
