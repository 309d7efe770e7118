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
    """Independent draws. A Mixture gives its own sorted by component, so they are shuffled."""
    with pytensor_lock:
        values = np.asarray(distribution.rvs(size, random_state=rng))
    return rng.permutation(values) if hasattr(distribution, "dist") else values
