"""NUTS, by nutpie, on a PyMC model with the textbook's posterior but a kinder geometry.

The likelihood is taken on the reduced data, so a gradient's cost does not depend on n. The sampler
moves w, where u = location(σ²) + width(σ²)·w, which takes out the correlations and the funnel of
small samples. Any location and width would leave the posterior as it is: the density itself is
worked out from the data's factor and the prior, not taken from the exact engine.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
import nutpie
import pymc as pm
import pytensor
import pytensor.tensor as pt

from bayesreg.data.reduction import triangle
from bayesreg.engines import preliz_variables, textbook
from bayesreg.engines.draws import Draws
from bayesreg.engines.problem import Problem
from bayesreg.engines.robust_density import rotated_rows
from bayesreg.priors import preliz_calls
from bayesreg.priors.tails import DfPrior
from bayesreg.priors.variance import GammaKernel, KnownVariance, OtherVariance

_LEAST_SIZE = 3  # smaller models are padded to this, so that RLS and RPO are compiled only once
_STATS = ("diverging", "energy", "step_size", "n_steps", "depth", "logp", "mean_tree_accept")
_ARVIZ_NAMES = {"depth": "tree_depth", "logp": "lp", "mean_tree_accept": "acceptance_rate"}


def sample(
    problem: Problem, rng: np.random.Generator, chains: int, draws: int, tune: int, accept: float
) -> Draws:
    for each in problem.prior.others.values():
        preliz_variables.require_crossable(each)
    if isinstance(problem.prior.variance, OtherVariance):
        preliz_variables.require_crossable(problem.prior.variance.distribution)
    whitened = not problem.prior.others
    compiled = _compile(_compiled_whitened if whitened else _compiled_with_others, problem)
    # Left to wait by itself, nutpie would answer Ctrl-C with the draws made so far.
    sampler = nutpie.sample(
        compiled,
        blocking=False,
        draws=draws,
        tune=tune,
        chains=chains,
        seed=int(rng.integers(2**32)),
        target_accept=accept,
        adaptation="diag" if whitened else "low_rank",
        save_warmup=False,
        progress_bar=False,
    )
    try:
        trace = sampler.wait()
    except KeyboardInterrupt:
        sampler.cancel()
        raise
    posterior = {name: each.to_numpy() for name, each in trace["posterior"].items()}
    if whitened:
        rotation, sigma2 = problem.normal_twin.rotation, posterior["sigma2"].ravel()
        w = posterior["w"].reshape(chains * draws, -1)[:, : len(rotation.d)]
        location, variance = rotation.conditional(sigma2)
        beta = rotation.coefficients(location + np.sqrt(variance) * w, sigma2, rng)
        posterior["beta"] = beta.reshape(chains, draws, -1)
    stats = {
        _ARVIZ_NAMES.get(name, name): trace["sample_stats"][name].to_numpy() for name in _STATS
    }
    return Draws(posterior["beta"], posterior["sigma2"], posterior.get("nu"), stats)


def whitened_data(problem: Problem, size: int) -> dict[str, Any]:
    """The numbers for `whitened_model`. Spare coordinates are standard Normal and touch nothing."""
    twin, system, prior = problem.normal_twin, problem.system, problem.prior
    rotation = twin.rotation
    if problem.errors:
        (X, y), rss = rotated_rows(problem), 0.0
    else:
        X, y, rss = system.R @ rotation.basis, system.r - system.R @ rotation.base, system.rss
    used, factor = len(rotation.d), triangle(prior.whiten(rotation.basis.T).T)
    prior_root = np.diag((np.arange(size) >= used) * 1.0)
    prior_root[: len(factor), :used] = factor
    rotated = np.array([[0.0], [0.0], [1.0]]).repeat(size, axis=1)
    rotated[:, :used] = rotation.d, rotation.z, rotation.is_normal
    kernel = prior.variance if isinstance(prior.variance, GammaKernel) else GammaKernel(0, 0)
    centre, spread = twin.noise.log_moments()
    return {
        "X": np.pad(X, [(0, 0), (0, size - used)]),
        "y": y,
        "prior_root": prior_root,
        "rotation": rotated,
        "constants": np.array(
            [system.n, rss, prior.scaled, kernel.shape, kernel.scale, centre, 2 * spread]
        ),
    }


def whitened_model(size: int, df: DfPrior | None, noise: OtherVariance | bool) -> Any:
    """For `size` coefficients, with σ² under a PreliZ prior, a gamma kernel (True) or known."""
    with pm.Model(model=None) as model:
        X, y = pm.Data("X", np.eye(size)), pm.Data("y", np.zeros(size))
        prior_root = pm.Data("prior_root", np.eye(size))
        d, z, is_normal = map(pm.Data("rotation", np.ones((3, size))).__getitem__, range(3))
        constants = pm.Data("constants", np.ones(7))
        n, rss, scaled, shape, scale, centre, spread = (constants[j] for j in range(7))

        if isinstance(noise, OtherVariance):
            t = pt.log(textbook.declare_variance(noise))
        else:
            t = centre + spread * pm.Flat("v") if noise else centre
            pm.Deterministic("sigma2", pt.exp(t))
            pm.Potential("variance_prior", -shape * t - scale * pt.exp(-t))

        total = d**2 + is_normal * pt.exp((1 - scaled) * t)
        width = pt.sqrt(pt.exp(t) / total)
        u = d * z / total + width * pm.Flat("w", shape=size)
        pm.Potential("jacobian", pt.log(width).sum())

        prior_squares = ((prior_root @ u) ** 2).sum() * pt.exp(-scaled * t)
        pm.Potential("coefficient_prior", -(prior_squares + scaled * is_normal.sum() * t) / 2)
        pm.Potential("likelihood", _log_likelihood(y - X @ u, n, rss, t, df))
    return model


def _log_likelihood(residuals: Any, n: Any, rss: Any, t: Any, df: DfPrior | None) -> Any:
    if df:
        law = pm.StudentT.dist(nu=textbook.declare_df(df), mu=0, sigma=pt.exp(t / 2))
        return pm.logp(law, residuals).sum()
    return -(n * t + (rss + (residuals**2).sum()) * pt.exp(-t)) / 2


def _compile(compiler: Callable[[Problem], Any], problem: Problem) -> Any:
    with preliz_calls.pytensor_lock:
        try:
            return compiler(problem)
        except preliz_calls.CACHE_FAULTS:
            with pytensor.config.change_flags(numba__cache=False):
                return compiler(problem)


def _compiled_whitened(problem: Problem) -> Any:
    size, variance = max(len(problem.normal_twin.rotation.d), _LEAST_SIZE), problem.prior.variance
    if isinstance(variance, OtherVariance):
        model = whitened_model(size, problem.df_prior, variance)
        compiled = nutpie.compile_pymc_model(model, initial_points=_variance_start(problem))
    else:
        compiled = _compiled_once(size, problem.df_prior, isinstance(variance, GammaKernel))
    return compiled.with_data(**whitened_data(problem, size))


@lru_cache(maxsize=32)
def _compiled_once(size: int, df: DfPrior | None, unknown_variance: bool) -> Any:
    """Compiling takes seconds and sampling a tenth of one, so models of one size share it."""
    return nutpie.compile_pymc_model(whitened_model(size, df, unknown_variance))


def _compiled_with_others(problem: Problem) -> Any:
    """Coefficients with PreliZ priors, which may have bounds, keep variables of their own.

    The rest are whitened given those, along the ridge that the Normal twin shows.
    """
    prior, system, twin = problem.prior, problem.system, problem.normal_twin
    X, y, rss = system.R, system.r, system.rss
    if problem.errors:
        rows, rss = problem.design.rows("StudentT errors"), 0.0
        X, y = rows.X * np.sqrt(rows.weights)[:, None], rows.target * np.sqrt(rows.weights)
    own, identity = list(prior.others), np.eye(len(prior.names))
    rest, typical = np.setdiff1d(np.arange(len(identity)), own), twin.noise.log_moments()[0]
    to_xi = prior.whiten(identity).T
    precision_root = triangle(np.vstack([system.R / np.exp(typical / 2), to_xi])[:, [*rest, *own]])
    whitening = identity[:, rest] @ np.linalg.inv(precision_root[: len(rest), : len(rest)])
    ridge = identity[:, own] - whitening @ precision_root[: len(rest), len(rest) :]

    starts = _variance_start(problem)
    with pm.Model(model=None) as model:
        t = pt.log(textbook.declare_variance(prior.variance))
        stated = pt.stack([preliz_variables.declare(f"beta_{j}", prior.others[j]) for j in own])
        deviation = ridge @ (stated - twin.centre[own])
        if len(rest):
            deviation += whitening @ pm.Flat("w", shape=len(rest)) * pt.exp((t - typical) / 2)
            pm.Potential("jacobian", len(rest) * t / 2)
        beta = pm.Deterministic("beta", twin.centre + deviation)
        if len(to_xi):
            pm.Potential("coefficient_prior", -((to_xi @ (beta - prior.mean)) ** 2).sum() / 2)
        pm.Potential(
            "likelihood", _log_likelihood(y - X @ beta, system.n, rss, t, problem.df_prior)
        )
    for j, each in prior.others.items():
        start = twin.centre[j]
        if not each.support[0] < start < each.support[1]:
            start = np.clip(start, *preliz_calls.quantiles(each, [0.01, 0.99]))
        starts[f"beta_{j}"] = start
    free = {each.name: each for each in model.free_RVs}
    # A jitter of ±1 suits all but these coefficients, whose units may be anything.
    return nutpie.compile_pymc_model(
        model,
        initial_points={name: value for name, value in starts.items() if name in free},
        jitter_rvs={each for name, each in free.items() if not name.startswith("beta")},
    )


def _variance_start(problem: Problem) -> dict[str, Any]:
    variance, t = problem.prior.variance, problem.normal_twin.noise.log_moments()[0]
    if isinstance(variance, KnownVariance):
        return {}
    if isinstance(variance, OtherVariance):
        return {variance.parameter: np.exp(variance.power * t)}
    return {"sigma2": np.exp(t), "sigma": np.exp(t / 2)}
