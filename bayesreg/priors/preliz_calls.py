"""Numbers from a PreliZ distribution, safe to ask for from any thread."""

import pickle
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from bayesreg.arrays import Array
from bayesreg.errors import BayesregError

# PyTensor compiles with process-wide settings, and a function that it has compiled, as each of
# PreliZ's is, keeps its arguments in one shared place. So threads must take turns.
pytensor_lock = threading.RLock()
# What comes of PyTensor's cache of compiled code when a file is cut off, or the disk is full.
CACHE_FAULTS = (OSError, EOFError, pickle.UnpicklingError)


def log_density(distribution: Any, values: Any) -> Array:
    with _turn():
        return np.asarray(distribution.logpdf(values))


def share_below(distribution: Any, value: float) -> float:
    return float(shares_below(distribution, float(value)))


def shares_below(distribution: Any, values: float | Array) -> Array:
    with _turn():
        return np.asarray(distribution.cdf(values))


def quantiles(distribution: Any, levels: Any) -> Array:
    with _turn():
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
    with _turn():
        return np.asarray(distribution.rvs(size, random_state=rng))


@contextmanager
def _turn() -> Iterator[None]:
    try:
        with pytensor_lock, np.errstate(all="ignore"):
            yield
    except CACHE_FAULTS as error:
        import pytensor

        raise BayesregError(
            f"PreliZ cannot use its compiled code in {pytensor.config.base_compiledir} ({error}). "
            "Delete that folder, check that the disk has room, and start Python again."
        ) from error
