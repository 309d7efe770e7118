"""Matching a stated prior to a design's coefficients, and filling the gaps with the default."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from bayesreg.arrays import Array
from bayesreg.data.design import Design
from bayesreg.data.reduction import dependent_columns, triangle
from bayesreg.errors import BayesregError, listing, unknown_name
from bayesreg.priors.defaults import Default
from bayesreg.priors.distributions import MultivariateNormal, Normal, is_preliz
from bayesreg.priors.resolved import ResolvedPrior
from bayesreg.priors.stated import Conjugate, Prior, Zellner, ZellnerSiow
from bayesreg.priors.variance import GammaKernel

type AnyPrior = Prior | ResolvedPrior | None


def resolve(prior: AnyPrior, design: Design, default: Default) -> ResolvedPrior:
    if isinstance(prior, ResolvedPrior):
        if prior.names != design.names:
            raise BayesregError(
                f"This prior is for {listing(prior.names)}. This model has: "
                f"{listing(design.names)}."
            )
        return prior
    if prior is not None and not isinstance(prior, Prior):
        raise BayesregError(
            f"prior must be a Prior, such as Prior.vague() or Prior(slopes=...); got {prior!r}."
        )
    prior = prior or Prior()
    if isinstance(prior, ZellnerSiow):
        raise BayesregError("Zellner–Siow's prior is for average(). One model takes zellner(g).")
    if isinstance(prior, Zellner):
        return _zellner(prior.g or design.n, design, default)

    p, stated = len(design.names), _by_position(prior, design)
    left_out = [j for j in range(p) if j not in stated]
    mean, sd = np.zeros(p), np.zeros(p)
    joint: list[tuple[list[int], Array]] = []  # correlated groups, each with its root
    if left_out:
        default_mean, root = default.normal()
        mean[left_out] = default_mean[left_out]
        if root.ndim == 1:
            sd[left_out] = root[left_out]
        else:
            joint.append((left_out, triangle(root[left_out].T).T if stated else root))
    for j, each in stated.items():
        if isinstance(each, Normal):
            mean[j], sd[j] = each.mean, each.sd
    if group := [j for j, each in stated.items() if isinstance(each, MultivariateNormal)]:
        mean[group] = stated[group[0]].mean
        joint.append((group, np.linalg.cholesky(stated[group[0]].covariance)))

    normal = np.array(
        [isinstance(stated.get(j), Normal | MultivariateNormal | None) for j in range(p)]
    )
    root = np.diag(sd) if joint else sd
    for group, block in joint:
        root[np.ix_(group, group)] = block
    variance = prior.variance()
    return ResolvedPrior(
        names=design.names,
        gamma_mean=mean,
        root=root[np.ix_(normal, normal)] if joint else root[normal],
        normal=normal,
        centre=default.centre if design.formula.intercept and 0 in left_out else np.zeros(p),
        variance=variance or default.variance(),
        scaled=isinstance(prior, Conjugate),
        others={j: each for j, each in stated.items() if is_preliz(each)},
        defaults=frozenset([design.names[j] for j in left_out] + ["sigma2"] * (not variance)),
    )


def _by_position(prior: Prior, design: Design) -> dict[int, Any]:
    everything, intercept = range(len(design.names)), design.formula.intercept
    if prior.intercept is not None and not intercept:
        raise BayesregError(
            "The prior has an intercept, but this model goes through the origin. This model has: "
            f"{listing(design.names)}."
        )
    stated = {} if prior.intercept is None else {0: prior.intercept}
    stated |= _spread(prior.slopes, everything[intercept:], design)
    return stated | _spread(prior.coefficients, everything, design)


def _spread(stated: Any, positions: range, design: Design) -> dict[int, Any]:
    if stated is None:
        return {}
    names = [design.names[j] for j in positions]
    if isinstance(stated, Mapping):
        found = {}
        for name in stated:
            try:
                found[name] = design.coding.positions(name)
            except BayesregError:
                raise unknown_name("coefficient", name, design.names, where="the prior") from None
            if found[name][0] not in positions:
                raise BayesregError(f"{name} is not a slope. Give its prior as intercept=.")
        # A prior for one of a term's columns overrides that for the whole term.
        widest_first = sorted(found, key=lambda name: -len(found[name]))
        return {j: stated[name] for name in widest_first for j in found[name]}
    given = stated.mean if isinstance(stated, MultivariateNormal) else stated
    if isinstance(given, tuple) and len(given) != len(positions):
        raise BayesregError(
            f"The prior is for {len(given)} coefficients, where this model has {len(names)}: "
            f"{listing(names)}."
        )
    if isinstance(stated, tuple):
        return dict(zip(positions, stated, strict=True))
    return dict.fromkeys(positions, stated)


def _zellner(g: float, design: Design, default: Default) -> ResolvedPrior:
    if not design.system.full_rank:
        names = [design.names[j] for j in dependent_columns(design.system.R, design.n)]
        fault = f"The g-prior needs independent columns; {listing(names)} are not."
        raise BayesregError(f"{fault} {design.empty_cells}".strip())
    p, first = len(design.names), int(design.formula.intercept)
    return ResolvedPrior(
        names=design.names,
        gamma_mean=np.zeros(p),
        root=g**0.5 * default.unit_root()[first:, first:],
        normal=np.arange(p) >= first,
        centre=default.centre if first else np.zeros(p),
        variance=GammaKernel(0, 0),
        scaled=True,
    )
