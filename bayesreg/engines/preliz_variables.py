"""PreliZ distributions in PyMC, with the density that PreliZ gives them.

PreliZ's own `to_pymc` hands the parameters to PyMC's family of the same name. That family may read
them otherwise, as AsymmetricLaplace does its b, or not exist. So the density is built here from the
very formulas that PreliZ evaluates.
"""

import inspect
from importlib import import_module
from typing import Any

import numpy as np
import pymc as pm
import pytensor.tensor as pt
from pymc.distributions import transforms

from bayesreg.errors import BayesregError
from bayesreg.priors import preliz_calls
from bayesreg.priors.distributions import describe, family_of

_DEEPEST_VALLEY = 5.0  # in log density: two like Normals may lie 6.7 sds apart


def declare(name: str, distribution: Any) -> Any:
    """A variable of the current model."""
    centre = _median(distribution)

    def random(rng: np.random.Generator, size: tuple[int, ...] | None) -> Any:
        shape = size or ()
        return preliz_calls.draw(distribution, rng, int(np.prod(shape))).reshape(shape)

    return pm.CustomDist(
        name,
        class_name=family_of(distribution),
        logp=lambda value: log_density(distribution, value),
        random=random,
        support_point=lambda variable, _: pt.full_like(variable, centre),
        default_transform=_to_real_line(*np.array(distribution.support, dtype=float)),
    )


def log_density(distribution: Any, value: Any) -> Any:
    """The log density at a PyTensor value."""
    lower, upper = np.array(distribution.support, dtype=float)
    inside = (lower <= value) & (value <= upper)
    # Outside its support a formula may give NaN, which would spoil a whole mixture's gradient.
    harmless = pt.switch(inside, value, _median(distribution))
    return pt.switch(inside, _formula(distribution, harmless), -np.inf)


def require_crossable(distribution: Any) -> None:
    """Refuse a mixture whose components a chain could not pass between. It would look healthy."""
    if family_of(distribution) != "Mixture":
        return
    medians = np.unique([_median(each) for each in distribution.dist])
    between = np.append(np.linspace(medians[:-1], medians[1:], 1000, axis=1), medians[-1])
    height = preliz_calls.log_density(distribution, between)
    left_peak, right_peak = np.maximum.accumulate(height), np.maximum.accumulate(height[::-1])[::-1]
    if (height < np.minimum(left_peak, right_peak) - _DEEPEST_VALLEY).any():
        raise BayesregError(
            f"{describe(distribution)} has next to no mass between its components, "
            "and NUTS cannot cross from one side to the other. Let the components overlap, or fit "
            "one model under each."
        )


def _formula(distribution: Any, value: Any) -> Any:
    family = family_of(distribution)
    if family == "Mixture":
        components = pt.stack([log_density(each, value) for each in distribution.dist], axis=-1)
        return pt.logsumexp(components + np.log(distribution.weights), axis=-1)
    if family == "Truncated":
        whole = distribution.dist
        ends = (distribution.lower, distribution.upper)
        below, through = (preliz_calls.share_below(whole, end) for end in ends)
        return _formula(whole, value) - np.log(through - below)
    module = "skew_studentt" if family == "SkewStudentT" else family.lower()
    logpdf = import_module(f"pytensor_distributions.{module}").logpdf
    _, *names = inspect.signature(logpdf).parameters
    return logpdf(value, *(_constant(getattr(distribution, name)) for name in names))


def _constant(number: Any) -> Any:
    return pt.constant(np.asarray(number).item(), dtype="float64")


def _median(distribution: Any) -> np.float64:
    return np.float64(preliz_calls.quantiles(distribution, [0.25, 0.5, 0.75])[1])


def _to_real_line(lower: float, upper: float) -> Any:
    if (lower, upper) == (-np.inf, np.inf):
        return None
    if (lower, upper) == (0, np.inf):
        return transforms.log
    return transforms.Interval(*(end if np.isfinite(end) else None for end in (lower, upper)))
