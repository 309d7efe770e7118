"""Tests of a sampler against the prior, and samplers broken on purpose for them to catch."""

from dataclasses import replace

import arviz as az
import numpy as np
from scipy import stats

import bayesreg as br
from bayesreg.engines import gibbs
from bayesreg.engines.sampling import Settings, run

X = np.linspace(-1, 2, 6)
MEANS, SDS, SHAPE, SCALE = np.array([1.0, -2.0]), np.array([1.0, 0.5]), 4, 6
PRIOR = br.Prior(
    coefficients=[br.Normal(m, sd=s) for m, s in zip(MEANS, SDS, strict=True)],
    sigma2=br.InverseGamma(SHAPE, SCALE),
)


def from_prior(rng):
    return rng.normal(MEANS, SDS), SCALE / rng.gamma(SHAPE)


def geweke_gap(blocked, steps):
    """Alternate y | θ with one sweep of θ | y. If the sweep is right, θ keeps its prior.

    Returns the largest gap from the prior's moments, in Monte Carlo standard errors.
    """
    rng = np.random.default_rng(0)
    (beta, sigma2), once, levels = from_prior(rng), gibbs.Schedule(1, 0, 1), []
    for _ in range(steps):
        problem = br.rls(X, rng.normal(beta[0] + beta[1] * X, sigma2**0.5), prior=PRIOR).problem
        if blocked:
            (beta,), (sigma2,) = gibbs.run_blocked(problem, rng, once, sigma2)
        else:
            (beta,), (sigma2,) = gibbs.run_one_at_a_time(problem, rng, once, sigma2, beta)
        levels.append([*beta, sigma2])
    levels = np.array(levels)
    uniform = np.c_[
        stats.norm.cdf(levels[:, :2], MEANS, SDS),
        stats.invgamma.cdf(levels[:, 2], SHAPE, scale=SCALE),
    ]
    centred = np.c_[uniform - 1 / 2, (uniform - 1 / 2) ** 2 - 1 / 12].T
    return max(abs(each.mean()) / (az.mcse(each[None]) + 1e-12) for each in centred)


def calibration_p_value(method, runs, errors=None):
    """Simulation-based calibration: the truth's rank among the draws must be uniform."""
    rng, ranks = np.random.default_rng(0), []
    x = X if errors is None else np.linspace(-1, 2, 25)
    for seed in range(runs):
        beta, sigma2 = from_prior(rng)
        nu = errors and (errors.df or 2 + rng.exponential(10))  # the floor at 25 rows
        y = (
            beta[0]
            + beta[1] * x
            + sigma2**0.5 * (rng.standard_t(nu, len(x)) if nu else rng.normal(size=len(x)))
        )
        thinning = {"thin": 5, "burn_in": 50} if method == "gibbs" else {}
        draws = run(
            br.rls(x, y, prior=PRIOR, errors=errors).problem,
            Settings(method, seed, 49, 1, **thinning),
        )
        found, truth = np.c_[draws.flat_beta, draws.sigma2[0]], np.r_[beta, sigma2]
        # The data's misfit is ranked too: a sampler that ignored y would pass on the rest.
        both = np.vstack([truth, found])
        misfit = ((y - both[:, :1] - both[:, 1:2] * x) ** 2).sum(axis=1) / both[:, 2]
        both = (
            np.c_[both, misfit] if draws.nu is None else np.c_[both, misfit, np.r_[nu, draws.nu[0]]]
        )
        ranks.append((both[1:] < both[0]).sum(axis=0))
    p_values = [
        stats.chisquare(np.bincount(each // 5, minlength=10)).pvalue for each in np.transpose(ranks)
    ]
    return min(p_values) * len(p_values)


def _interpreted(monkeypatch, name, replacement):
    monkeypatch.setattr(gibbs, "blocked_chain", gibbs.blocked_chain.py_func)
    monkeypatch.setattr(gibbs, name, replacement)


def swap_mean_and_variance(monkeypatch):
    right = gibbs.coefficient_conditional
    _interpreted(
        monkeypatch, "coefficient_conditional", lambda *a: (right(*a)[1], abs(right(*a)[0]))
    )


def take_rate_for_scale(monkeypatch):
    _interpreted(
        monkeypatch, "draw_inverse_gamma", lambda rng, shape, scale: 1 / rng.gamma(shape, scale)
    )


def drop_the_prior_mean(monkeypatch):
    right = gibbs.run_blocked

    def without_mean(problem, *rest):
        return right(
            problem.under(replace(problem.prior, gamma_mean=0 * problem.prior.mean)), *rest
        )

    monkeypatch.setattr(gibbs, "run_blocked", without_mean)


BROKEN = {
    each.__name__: each
    for each in (swap_mean_and_variance, take_rate_for_scale, drop_the_prior_mean)
}
