"""Distributions as plain data: a family's name beside its parameters.

Only the families listed here, and PreliZ's own continuous ones, can be built.
"""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from bayesreg.arguments import finite
from bayesreg.errors import BayesregError, listing, unknown_name
from bayesreg.priors.distributions import (
    Flat,
    InverseGamma,
    MultivariateNormal,
    Normal,
    require_density,
    require_kernel_in_range,
)
from bayesreg.priors.variance import GammaKernel
from bayesreg.storage.container import Record

type Families = Mapping[str, Callable[..., Any]]

_PRELIZ = "preliz."


def _kernel(shape: float, scale: float) -> GammaKernel:
    if finite("A kernel's scale", scale) < 0:
        raise BayesregError(f"A kernel's scale cannot be negative; got {scale!r}.")
    require_kernel_in_range(finite("A kernel's shape", shape), scale)
    return GammaKernel(float(shape), float(scale))


_OURS: Families = {
    "Normal": Normal,
    "MultivariateNormal": MultivariateNormal,
    "InverseGamma": InverseGamma,
    "InverseGammaKernel": _kernel,
    "Flat": Flat,
}


def encode(value: Any) -> Record:
    match value:
        case Normal(mean=mean, sd=sd):
            return {"family": "Normal", "mean": mean, "sd": sd}
        case MultivariateNormal(mean=mean, covariance=covariance):
            return {"family": "MultivariateNormal", "mean": mean, "covariance": covariance}
        case InverseGamma(shape=shape, scale=scale):
            return {"family": "InverseGamma", "shape": shape, "scale": scale}
        case GammaKernel(shape=shape, scale=scale):
            return {"family": "InverseGammaKernel", "shape": shape, "scale": scale}
        case Flat():
            return {"family": "Flat"}
    family = type(value).__name__
    return {"family": _PRELIZ + family, **_preliz_parameters(family, value)}


def decode(record: Any) -> Any:
    family, parameters = _split(record)
    return build(family, _OURS, parameters) if family in _OURS else _decode_preliz(record)


def build(family: str, families: Families, parameters: Record) -> Any:
    """Call one of `families`, with an error that names any wrong or missing key."""
    if not isinstance(family, str) or family not in families:
        raise unknown_name("family", family, families, owner="The choice")
    known = {
        name: each.default is each.empty
        for name, each in inspect.signature(families[family]).parameters.items()
        if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
    }
    for key in parameters:
        if key not in known:
            raise unknown_name("key", key, known or ["no keys"], where=family, owner="It")
    if missing := [name for name, required in known.items() if required and name not in parameters]:
        raise BayesregError(f"{family} needs {listing(missing)}.")
    try:
        return families[family](**parameters)
    except OverflowError:  # TOML and JSON allow whole numbers of any length
        raise BayesregError(f"A number given for {family} is too large.") from None


def _split(record: Any) -> tuple[str, Record]:
    if not isinstance(record, dict) or not isinstance(record.get("family"), str):
        raise BayesregError(
            'A distribution needs a family, as in { family = "Normal", mean = 0, sd = 10 }; got '
            f"{record!r}."
        )
    return record["family"], {key: value for key, value in record.items() if key != "family"}


def _preliz_parameters(family: str, value: Any) -> Record:
    if family == "Mixture":
        return {"dists": list(map(encode, value.dist)), "weights": value.weights.tolist()}
    if family == "Truncated":
        bounds = {"lower": _number(value.lower), "upper": _number(value.upper)}
        return {"dist": encode(value.dist), **bounds}
    return {name: _number(each) for name, each in value.params_dict.items()}


def _number(value: Any) -> Any:
    return np.asarray(value).item()


def _decode_preliz(record: Any) -> Any:
    family, given = _split(record)
    family, families = family.removeprefix(_PRELIZ), _preliz_families()
    if family not in families:
        raise unknown_name("family", family, {**_OURS, **families}, owner="The choice")
    try:
        parameters = {key: _preliz_argument(key, value) for key, value in given.items()}
        with np.errstate(all="ignore"):
            distribution = build(family, families, parameters)
    except BayesregError:
        raise
    except (ValueError, TypeError, AttributeError, ArithmeticError) as error:
        raise BayesregError(f"PreliZ refuses this {family}: {error}") from None
    require_density(distribution)
    return distribution


def _preliz_argument(key: str, value: Any) -> Any:
    if key == "dist":
        return _decode_preliz(value)
    if key in ("dists", "weights") and isinstance(value, list):
        return [_preliz_argument(key.removesuffix("s"), each) for each in value]
    if value not in (np.inf, -np.inf):
        finite(key, value)
    return value


def _preliz_families() -> Families:
    import matplotlib

    cropping = matplotlib.rcParams["savefig.bbox"]
    from preliz.distributions import Mixture, Truncated, all_continuous

    matplotlib.rcParams["savefig.bbox"] = cropping  # which importing PreliZ changes
    return {each.__name__: each for each in (*all_continuous, Truncated, Mixture)}
