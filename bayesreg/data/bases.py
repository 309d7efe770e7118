"""Several columns from one: polynomials and splines, with the values that R gives them."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from bayesreg import arguments, limits
from bayesreg.arrays import Array
from bayesreg.errors import BayesregError

type Options = Mapping[str, Any]
type Constants = Mapping[str, Any]

# Each basis with its options, in the order that they take without keywords.
OPTIONS = {"poly": ("degree", "raw"), "bs": ("df", "knots", "degree"), "ns": ("df", "knots")}


def check(function: str, options: Options, label: str) -> None:
    """Refuse options that no data could make sense of."""
    if "df" in options and "knots" in options:
        raise BayesregError(f"{label} has both df and knots. Give one, and any degree by name.")
    for knot in options.get("knots", ()):
        arguments.finite(f"Each knot of {label}", knot)
    if isinstance(options.get("raw"), str):
        raise BayesregError(f"In {label}, raw is TRUE or FALSE, without quotes.")
    size = min(width(function, options), 10**100)
    limits.require(size, limits.DEGREE, f"columns in {function}()", "Use a lower degree.")


def width(function: str, options: Options) -> int:
    """How many columns the basis has."""
    least = _width_without_knots(function, options)
    if "knots" in options:
        return least + len(options["knots"])
    return arguments.count(f"{function}'s df", options.get("df", least), least=least)


def constants(function: str, x: Array, options: Options, label: str) -> Constants:
    """What the basis must remember of the data, to give the same columns for new rows."""
    count = width(function, options)
    if len(np.unique(x)) <= count:
        raise BayesregError(f"{label} needs more than {count} distinct values.")
    if function == "poly":
        return _recurrence(x, count, label)
    lower, upper = float(x.min()), float(x.max())
    shares = np.linspace(0, 1, count - _width_without_knots(function, options) + 2)[1:-1]
    inner = np.sort(options["knots"]) if "knots" in options else np.quantile(x, shares)
    # Where ties put a quantile at an end, B-splines only gain a needless column.
    is_strict = "knots" in options or function == "ns"
    if is_strict and ((inner <= lower) | (inner >= upper)).any():
        advice = "" if "knots" in options else " Ties put a quantile at an end, so give knots=."
        raise BayesregError(
            f"The knots of {label} must lie strictly between {lower:g} and {upper:g}, the ends of "
            f"the data.{advice}"
        )
    knots = np.pad([lower, *inner, upper], options.get("degree", 3), mode="edge")
    return {"lower_bound": lower, "upper_bound": upper, "knots": knots.tolist()}


def columns(function: str, x: Array, options: Options, learnt: Constants) -> list[Array]:
    if options.get("raw"):
        return [x ** (k + 1) for k in range(width(function, options))]
    if function == "poly":
        return _orthogonal_polynomials(x, learnt["alpha"], learnt["norms2"])
    if function == "ns":
        return list(_natural_splines(x, learnt["knots"]).T)
    return list(_b_splines(x, learnt["knots"], options.get("degree", 3)).T)


def _width_without_knots(function: str, options: Options) -> int:
    degree = options.get("degree", 3 if function == "bs" else 1)
    return arguments.count(f"{function}'s degree", degree)


def _recurrence(x: Array, degree: int, label: str) -> Constants:
    """Stieltjes: pₖ₊₁ = (x − αₖ)·pₖ − (‖pₖ‖²/‖pₖ₋₁‖²)·pₖ₋₁, where αₖ = Σ x·pₖ² / ‖pₖ‖²."""
    alpha, norms2 = [], [float(len(x))]
    before, current = np.zeros_like(x), np.ones_like(x)
    for k in range(degree):
        with np.errstate(all="ignore"):
            alpha.append(float(np.sum(x * current**2) / norms2[k]))
            following = (x - alpha[k]) * current - norms2[k] / norms2[k - 1] * before
            before, current = current, following
            norms2.append(float(np.sum(current**2)))
        if not 1e-300 < norms2[-1] < 1e300:
            raise BayesregError(f"The powers in {label} are too extreme. Change the units.")
    return {"alpha": alpha, "norms2": norms2}


def _orthogonal_polynomials(x: Array, alpha: list[float], norms2: list[float]) -> list[Array]:
    found = []
    before, current = np.zeros_like(x), np.ones_like(x)
    for k in range(len(alpha)):
        following = (x - alpha[k]) * current - norms2[k] / norms2[k - 1] * before
        before, current = current, following
        found.append(current / np.sqrt(norms2[k + 1]))
    return found


def _b_splines(x: Array, knots: list[float], degree: int) -> Array:
    """All but the first, which the intercept stands for."""
    lower, upper = knots[0], knots[-1]
    if ((x < lower) | (x > upper)).any():
        raise BayesregError(
            f"bs() is defined only over the range that it was fitted on, {lower:g} to {upper:g}. "
            "ns() goes on beyond it, in a straight line."
        )
    if knots[-degree - 2] == upper:  # the last interval is empty, so come from the left
        x = np.minimum(x, np.nextafter(upper, lower))
    return _spline_values(x, knots, degree)


def _natural_splines(x: Array, knots: list[float]) -> Array:
    """The cubic B-splines' combinations that do not bend at the ends, and are straight beyond."""
    ends = np.array([knots[0], knots[-1]])
    bending = _spline_values(ends, knots, 3, derivative=2)
    unbent = np.linalg.qr(bending.T, mode="complete").Q[:, 2:]
    nearest = np.clip(x, *ends)
    slopes = _spline_values(ends, knots, 3, derivative=1)[np.where(x > ends[1], 1, 0)]
    return (_spline_values(nearest, knots, 3) + (x - nearest)[:, None] * slopes) @ unbent


def _spline_values(x: Array, knots: list[float], degree: int, derivative: int = 0) -> Array:
    from scipy.interpolate import BSpline

    each_alone = np.eye(len(knots) - degree - 1)[:, 1:]
    return BSpline(knots, each_alone, degree)(x, nu=derivative)
