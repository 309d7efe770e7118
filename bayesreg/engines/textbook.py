"""The model in PyMC, as the textbook writes it:

σ² ~ InverseGamma(shape, scale)
β  ~ Normal(m, V)
y  ~ Normal(Xβ, σ²/w)
"""

from typing import Any

import numpy as np
import pymc as pm
import pytensor.tensor as pt
from pymc.distributions import transforms

from bayesreg.data.coordinates import row_coordinate
from bayesreg.data.reduction import triangle
from bayesreg.engines import preliz_variables
from bayesreg.engines.problem import Problem
from bayesreg.priors.resolved import ResolvedPrior
from bayesreg.priors.tails import DfPrior, KnownDf
from bayesreg.priors.variance import KnownVariance, OtherVariance, VariancePrior


class Regression(pm.Model):  # type: ignore[misc]
    """A PyMC model whose rows have labels, and which still takes new rows that have none."""

    def set_data(self, name: str, values: Any, coords: Any = None) -> None:
        """As PyMC's own, but the labels are dropped when the number of rows changes."""
        by_row = self.named_vars_to_dims.get(name, ())[:1] == ("obs",)
        if by_row and len(values) != len(self.coords["obs"] or ()):
            self.coords["obs"] = None
        super().set_data(name, values, coords)


def build(problem: Problem) -> Any:
    design = problem.design
    rows = design.rows("The PyMC model")
    coords = {"coef": design.names, "obs": row_coordinate(rows.columns.index)}
    with Regression(coords=coords, model=None) as model:
        X = pm.Data("X", rows.X, dims=("obs", "coef"))
        sigma2 = declare_variance(problem.prior.variance)
        sigma = (
            model["sigma"]
            if "sigma" in model.named_vars
            else pm.Deterministic("sigma", pt.sqrt(sigma2))
        )
        beta = declare_coefficients(problem.prior, sigma)

        mu = X @ beta
        if design.formula.offsets:
            mu = mu + pm.Data("offset", rows.offset, dims="obs")
        if design.weights_column:
            sigma = sigma / pt.sqrt(pm.Data("weights", rows.weights, dims="obs"))
        observed = {"observed": rows.y, "shape": X.shape[0], "dims": "obs"}
        if problem.df_prior:
            pm.StudentT("y", nu=declare_df(problem.df_prior), mu=mu, sigma=sigma, **observed)
        else:
            pm.Normal("y", mu=mu, sigma=sigma, **observed)
    return model


def declare_variance(prior: VariancePrior) -> Any:
    if isinstance(prior, KnownVariance):
        return pm.Deterministic("sigma2", pt.constant(prior.value, dtype="float64"))
    if isinstance(prior, OtherVariance):
        stated = preliz_variables.declare(prior.parameter, prior.distribution)
        return stated if prior.power == 1 else pm.Deterministic("sigma2", stated**2)
    if prior.proper:
        return pm.InverseGamma(
            "sigma2", alpha=np.float64(prior.shape), beta=np.float64(prior.scale)
        )
    if prior.shape == -1:
        return pm.HalfFlat("sigma2")
    if prior.shape == -0.5:
        return pm.Deterministic("sigma2", pm.HalfFlat("sigma") ** 2)
    return pm.CustomDist(
        "sigma2",
        logp=lambda sigma2: -pt.log(sigma2),
        support_point=lambda sigma2, _: pt.ones_like(sigma2),
        default_transform=transforms.log,
    )


def declare_coefficients(prior: ResolvedPrior, sigma: Any) -> Any:
    unit = sigma if prior.scaled else 1.0
    if prior.flat.all():
        return pm.Flat("beta", dims="coef")
    if prior.normal.all() and not prior.centre.any():
        return _normal(prior.mean, prior.root, unit)
    if prior.normal.all() and prior.root.ndim == 2:
        return _normal(prior.mean, prior.push(np.eye(len(prior.root))).T, unit)
    return _of_several_kinds(prior, unit)


def declare_df(prior: DfPrior) -> Any:
    if isinstance(prior, KnownDf):
        return np.float64(prior.value)
    # An Exponential has no memory, so cutting it off at the floor is adding the floor to it.
    return pm.Truncated("nu", pm.Exponential.dist(scale=prior.excess), lower=prior.floor)


def _normal(mean: Any, root: Any, unit: Any) -> Any:
    if root.ndim == 1:
        mu, sd = (each if np.ptp(each) else each[0] for each in (mean, root))  # these print well
        return pm.Normal("beta", mu=mu, sigma=sd * unit, dims="coef")
    return pm.MvNormal("beta", mu=mean, chol=triangle(np.array(root.T)).T * unit, dims="coef")


class _Box(transforms.Interval):  # type: ignore[misc]
    """Bounds on each coordinate of one vector variable."""

    ndim_supp = 1

    def log_jac_det(self, value: Any, *inputs: Any) -> Any:
        return super().log_jac_det(value, *inputs).sum(axis=-1)


def _of_several_kinds(prior: ResolvedPrior, unit: Any) -> Any:
    """One variable, and not one for each kind: PyMC would not find those in a fit's `idata`."""
    start = prior.with_normal_stand_ins().mean
    lower, upper = np.full(len(start), -np.inf), np.full(len(start), np.inf)
    for j, each in prior.others.items():
        lower[j], upper[j] = each.support
    to_xi = prior.whiten(np.eye(len(start)))
    volume = prior.log_volume + len(prior.root) * np.log(2 * np.pi) / 2

    def logp(beta: Any, _: Any, unit: Any) -> Any:
        xi = (beta - prior.mean) @ to_xi / unit
        normal = -(xi**2).sum(axis=-1) / 2 - len(prior.root) * pt.log(unit) - volume
        others = [
            preliz_variables.log_density(each, beta[..., j]) for j, each in prior.others.items()
        ]
        return normal + sum(others)

    def random(_: Any, unit: Any, rng: Any, size: Any) -> Any:
        units = np.broadcast_to(unit, size or ())
        return prior.draw(rng, units.ravel() ** 2).reshape(*units.shape, -1)

    bounded = np.isfinite([lower, upper]).any()
    return pm.CustomDist(
        "beta",
        start,
        unit,
        signature="(p),()->(p)",
        logp=logp,
        random=None if prior.flat.any() else random,
        support_point=lambda _, size, start, unit: start,
        default_transform=_Box(bounds_fn=lambda *_: (lower, upper)) if bounded else None,
        dims="coef",
    )
