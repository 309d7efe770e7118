"""Priors as plain data. A stated prior reads the same in a saved fit as in a TOML file."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np

from bayesreg.arguments import positive
from bayesreg.priors.distributions import MultivariateNormal, Normal
from bayesreg.priors.resolved import ResolvedPrior
from bayesreg.priors.stated import Conjugate, Prior, Zellner, ZellnerSiow
from bayesreg.priors.variance import KnownVariance, OtherVariance, VariancePrior
from bayesreg.storage import distributions
from bayesreg.storage.container import Record

_PARTS = ("intercept", "slopes", "coefficients", "sigma2", "sigma")
_FAMILIES: distributions.Families = {
    "independent": Prior,
    "vague": Prior.vague,
    "reference": Prior.reference,
    "zellner": Prior.zellner,
    "zellner_siow": Prior.zellner_siow,
    "conjugate": Prior.conjugate,
}


def encode(prior: Prior | None) -> Record | None:
    if prior is None:
        return None
    if isinstance(prior, Zellner):
        return {"family": "zellner", "g": prior.g}
    if isinstance(prior, ZellnerSiow):
        return {"family": "zellner_siow"}
    if isinstance(prior, Conjugate):
        spread = _moments(prior.coefficients)
        return {"family": "conjugate", **spread, "sigma2": _encode_part(prior.sigma2)}
    parts = {name: _encode_part(getattr(prior, name)) for name in _PARTS}
    return {"family": "independent", **{k: v for k, v in parts.items() if v is not None}}


def decode(record: Record | None) -> Prior | None:
    if record is None:
        return None
    given = {key: _decode_part(value) if key in _PARTS else value for key, value in record.items()}
    prior: Prior = distributions.build(given.pop("family", "independent"), _FAMILIES, given)
    return prior


def encode_resolved(prior: ResolvedPrior) -> Record:
    return {
        "mean": prior.gamma_mean,
        "root": prior.root,
        "normal": prior.normal,
        "centre": prior.centre,
        "scaled": prior.scaled,
        "others": {j: distributions.encode(each) for j, each in prior.others.items()},
        "noise": _encode_noise(prior.variance),
        "defaults": sorted(prior.defaults),
        "test_width": prior.test_width,
    }


def decode_resolved(record: Record, names: tuple[str, ...]) -> ResolvedPrior:
    noise = decode(record["noise"])
    if noise is None or (variance := noise.variance()) is None:
        raise ValueError("the noise has no prior")
    return ResolvedPrior(
        names=names,
        gamma_mean=record["mean"],
        root=np.asarray(record["root"], dtype=float),
        normal=record["normal"],
        centre=record["centre"],
        variance=variance,
        scaled=record["scaled"],
        others={int(j): distributions.decode(each) for j, each in record["others"].items()},
        defaults=frozenset(record["defaults"]),
        test_width=None if (width := record["test_width"]) is None else positive("A width", width),
    )


def _moments(stated: Normal | MultivariateNormal | tuple[Normal, ...]) -> Record:
    if isinstance(stated, tuple):
        return {"mean": [n.mean for n in stated], "covariance": [n.variance for n in stated]}
    spread = stated.variance if isinstance(stated, Normal) else stated.covariance
    return {"mean": stated.mean, "covariance": spread}


def _encode_noise(variance: VariancePrior) -> Record:
    if isinstance(variance, KnownVariance):
        return {"sigma2": variance.value}
    if isinstance(variance, OtherVariance):
        return {variance.parameter: distributions.encode(variance.distribution)}
    return {"sigma2": distributions.encode(variance)}


def _encode_part(stated: Any) -> Any:
    match stated:
        case None:
            return None
        case Real():
            return float(stated)
        case tuple():
            return list(map(distributions.encode, stated))
        case Mapping():
            return {name: distributions.encode(each) for name, each in stated.items()}
    return distributions.encode(stated)


def _decode_part(given: Any) -> Any:
    match given:
        case None | Real():
            return given
        case list():
            return list(map(distributions.decode, given))
        case dict() if all(isinstance(each, dict) for each in given.values()):
            return {name: distributions.decode(each) for name, each in given.items()}
    return distributions.decode(given)
