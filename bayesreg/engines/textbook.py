"""The model in PyMC, as the textbook writes it:

σ² ~ InverseGamma(shape, scale)
β  ~ Normal(m, V)
y  ~ Normal(Xβ, σ²/w)
"""

from typing import Any

import numpy as np
import pymc as pm
import pytensor.tensor as pt

from bayesreg.data.reduction import triangle
from bayesreg.engines.problem import Problem
from bayesreg.priors.distributions import DF_EXCESS, DF_FLOOR, StudentT
from bayesreg.priors.resolved import ResolvedPrior
from bayesreg.priors.variance import KnownVariance, OtherVariance, VariancePrior


def build(problem: Problem) -> Any:
    design = problem.design
    rows = design.rows("The PyMC model")
    with pm.Model(coords={"coef": design.names}) as model:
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
        if problem.errors:
            pm.StudentT("y", nu=declare_df(problem.errors), mu=mu, sigma=sigma, **observed)
        else:
            pm.Normal("y", mu=mu, sigma=sigma, **observed)
    return model


def declare_variance(prior: VariancePrior) -> Any:
    if isinstance(prior, KnownVariance):
        return pm.Deterministic("sigma2", pt.constant(prior.value, dtype="float64"))
    if isinstance(prior, OtherVariance):
        stated = prior.distribution.to_pymc(prior.parameter)
        return stated if prior.power == 1 else pm.Deterministic("sigma2", stated**2)
    if prior.proper:
        return pm.InverseGamma(
            "sigma2", alpha=np.float64(prior.shape), beta=np.float64(prior.scale)
        )
    if prior.shape == -1:
        return pm.HalfFlat("sigma2")
    if prior.shape == -0.5:
        return pm.Deterministic("sigma2", pm.HalfFlat("sigma") ** 2)
    return pm.Deterministic("sigma2", pt.exp(pm.Flat("log_sigma2")))  # p(σ²) ∝ 1/σ²


def declare_coefficients(prior: ResolvedPrior, sigma: Any) -> Any:
    unit = sigma if prior.scaled else 1.0
    if prior.flat.all():
        return pm.Flat("beta", dims="coef")
    if prior.normal.all() and not prior.centre.any():
        return _normal("beta", prior.mean, prior.root, unit, dims="coef")
    if prior.normal.all() and prior.root.ndim == 2:
        return _normal("beta", prior.mean, prior.push(np.eye(len(prior.root))).T, unit, dims="coef")

    # A prior of several kinds is declared in pieces, and β put together from them.
    gamma = pt.zeros(len(prior.names))
    if prior.normal.any():
        piece = _normal("beta_normal", prior.gamma_mean[prior.normal], prior.root, unit)
        gamma = gamma[np.flatnonzero(prior.normal)].set(piece)
    if prior.flat.any():
        gamma = gamma[np.flatnonzero(prior.flat)].set(
            pm.Flat("beta_flat", shape=int(prior.flat.sum()))
        )
    for j, distribution in prior.others.items():
        gamma = gamma[j].set(distribution.to_pymc(f"beta_{j}"))
    return pm.Deterministic("beta", gamma[0].inc(-gamma @ prior.centre), dims="coef")


def declare_df(errors: StudentT) -> Any:
    if errors.df:
        return np.float64(errors.df)
    return pm.Deterministic("nu", DF_FLOOR + pm.Exponential("nu_excess", scale=DF_EXCESS))


def _normal(name: str, mean: Any, root: Any, unit: Any, **dims: str) -> Any:
    if root.ndim == 1:
        return pm.Normal(name, mu=mean, sigma=root * unit, **dims)
    cholesky = triangle(np.array(root.T)).T
    return pm.MvNormal(name, mu=mean, chol=cholesky * np.sign(np.diag(cholesky)) * unit, **dims)
