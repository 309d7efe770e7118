"""Whether a prior is at odds with the data. The residuals are blind to that."""

from dataclasses import replace

import numpy as np
from scipy.special import chdtrc, fdtrc, ndtr, softmax, stdtr, stdtrit

from bayesreg.analyses.checks.misfit import Misfit
from bayesreg.analyses.replicates import Replicates
from bayesreg.arrays import Array
from bayesreg.data.reduction import System, triangle
from bayesreg.engines.exact import Exact
from bayesreg.engines.problem import Problem
from bayesreg.priors import preliz_calls
from bayesreg.priors.resolved import ResolvedPrior

_LEAST_PULL = 0.1  # in standard errors: a prior that moves its estimate less does no harm
_SCORES = np.linspace(-7, 0, 281)  # the lower half of a standard Normal, in even steps


def line_check(prior: ResolvedPrior, system: System) -> Misfit:
    """Could the priors have given the least squares estimates: each alone, and all together?"""
    if not system.full_rank or not system.rss or prior.flat.all():
        return Misfit(0.0, 1.0)
    df, sigma = system.residual_df, np.sqrt(system.rss / system.residual_df)
    estimates = prior.to_gamma(system.coefficients)
    root = sigma * prior.to_gamma(system.inverse.T).T  # of the estimates' covariance
    errors = np.linalg.norm(root, axis=1)

    normal = prior.with_normal_stand_ins()
    unit = sigma if prior.scaled else 1.0
    gaps, spreads = estimates - normal.gamma_mean, np.hypot(errors, unit * normal.gamma_sd)
    distances = np.abs(gaps) / spreads
    pulling = np.flatnonzero(distances * errors / spreads > _LEAST_PULL)
    if not len(pulling):
        return Misfit(distances.max(), 1.0)

    half = stdtrit(df, ndtr(_SCORES))
    t_errors = np.append(half, -half[-2::-1])
    weights = softmax(-(np.append(_SCORES, _SCORES[-2::-1]) ** 2) / 2)

    def tail(j: int) -> float:
        if prior.scaled:
            return float(stdtr(df, -distances[j]))
        # The prior's distribution function, averaged over the estimate's own t error.
        values = estimates[j] + errors[j] * t_errors
        if j in prior.others:
            below = weights @ preliz_calls.shares_below(prior.others[j], values)
        else:
            below = weights @ ndtr((values - prior.gamma_mean[j]) / prior.gamma_sd[j])
        return float(max(min(below, 1 - below), 0))

    least, _, worst = min((tail(j), -distances[j], j) for j in pulling.tolist())
    stated = max(int((~prior.flat & ~prior.is_default).sum()), len(pulling))
    p_value = 2 * least * stated
    if stated > 1 and prior.normal.any():
        p_value = 2 * min(p_value, _joint_p_value(prior, gaps, root, unit, df))
    return Misfit(distances[worst], min(p_value, 1.0), prior.names[worst])


def _joint_p_value(prior: ResolvedPrior, gaps: Array, root: Array, unit: float, df: int) -> float:
    own = np.diag(prior.root) if prior.root.ndim == 1 else prior.root
    both = triangle(np.hstack([root[prior.normal], unit * own]).T)
    standard = np.linalg.solve(both.T, gaps[prior.normal])
    return float(fdtrc(len(standard), df, np.mean(standard**2)))


def sigma_check(problem: Problem, steady: Replicates | None) -> Misfit:
    """Could the posterior's σ have left residuals of this size?"""
    system = problem.system
    if steady:
        sigma2 = steady.draws.sigma2.ravel()
    else:  # PreliZ priors, which have the check of the line to answer to, are left out
        prior = problem.prior
        prior = replace(prior, others={}) if system.full_rank else prior.with_normal_stand_ins()
        sigma2 = Exact.of(system, prior).noise.draw(np.random.default_rng(0), 4000)
    above = chdtrc(system.residual_df, system.rss / sigma2).mean()
    ratio = np.median(system.rss / sigma2) / system.residual_df
    return Misfit(ratio, 2 * min(above, 1 - above), "sigma", 1 if ratio < 1 else -1)
