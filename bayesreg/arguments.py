"""Checks on the plain arguments that many public calls share."""

import math
import numbers
import secrets
from collections.abc import Collection

import numpy as np

from bayesreg.errors import BayesregError, listing

type Seed = int | np.random.Generator | None


def finite(name: str, value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, numbers.Real) or not math.isfinite(value):
        raise BayesregError(f"{name} must be a finite number; got {value!r}.")
    return float(value)


def positive(name: str, value: object) -> float:
    if (number := finite(name, value)) <= 0:
        raise BayesregError(f"{name} must be positive; got {value!r}.")
    return number


def probability(name: str, value: object) -> float:
    if not 0 < (number := finite(name, value)) < 1:
        raise BayesregError(f"{name} must lie between 0 and 1, such as 0.95; got {value!r}.")
    return number


def count(name: str, value: object, *, least: int = 1) -> int:
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or int(value) < least:
        raise BayesregError(f"{name} must be a whole number, at least {least}; got {value!r}.")
    return int(value)


def choice(name: str, value: object, options: Collection[str]) -> str:
    if not isinstance(value, str) or value not in options:
        raise BayesregError(f"{name} must be one of {listing(map(repr, options))}; got {value!r}.")
    return value


def whole_seed(seed: Seed) -> int:
    """The seed as a number, chosen now if none was given, so that any run can be repeated."""
    if seed is None:
        return secrets.randbits(32)
    if isinstance(seed, np.random.Generator):
        return int(seed.integers(2**32))
    return count("seed", seed, least=0)
