"""Numbers from a PreliZ distribution, safe to ask for from any thread."""

import threading
from typing import Any

import numpy as np

from bayesreg.arrays import Array

# PyTensor compiles with process-wide settings, and a function that it has compiled, as each of
# PreliZ's is, keeps its arguments in one shared place. So threads must take turns.
pytensor_lock = threading.RLock()


def log_density(distribution: Any, values: Any) -> Array:
    with pytensor_lock, np.errstate(all="ignore"):
        return np.asarray(distribution.logpdf(values))


def share_below(distribution: Any, value: float) -> float:
    with pytensor_lock, np.errstate(all="ignore"):
        return float(distribution.cdf(float(value)))


def quantiles(distribution: Any, levels: Any) -> Array:
    with pytensor_lock, np.errstate(all="ignore"):
        return np.asarray(distribution.ppf(levels))


def draw(distribution: Any, rng: np.random.Generator, size: int) -> Array:
    """Independent draws."""
    match type(distribution).__name__:
        case "Mixture":  # PreliZ gives its draws sorted by component
            components = np.array([draw(each, rng, size) for each in distribution.dist])
            chosen = rng.choice(len(components), size, p=distribution.weights)
            return components[chosen, np.arange(size)]
        case "InverseGamma":  # PreliZ makes a deprecated call, which warns
            return np.asarray(distribution.beta / rng.gamma(distribution.alpha, size=size))
    with pytensor_lock:
        return np.asarray(distribution.rvs(size, random_state=rng))
