"""The share of the response's variation that a model accounts for."""

import numpy as np
from scipy.special import betainc

from bayesreg import arguments
from bayesreg.analyses import estimates
from bayesreg.analyses.replicates import Replicates
from bayesreg.arrays import Array
from bayesreg.data.design import Design
from bayesreg.data.reduction import System, triangle
from bayesreg.display import Table, number
from bayesreg.engines.marginals import Sample
from bayesreg.errors import BayesregError


def table(posterior: Replicates, prob: float, kind: str) -> Table:
    if arguments.choice("kind", kind, ("residual", "gelman")) == "gelman":
        return estimates.estimate(Sample(_gelman(posterior)[None]), "r2_gelman", prob).noting(
            "Gelman's R² is the fitted values' share of the modelled variance. It is above 0 even "
            "for predictors that are pure noise."
        )
    return estimates.estimate(Sample(_residual(posterior)[None]), "r2", prob).noting(
        "r2 is 1 − var(errors)/var(y). At 0 or below, the model does no better than the mean.",
        f"Gelman's R², which kind='gelman' gives, is {number(np.median(_gelman(posterior)), 3)}.",
    )


def in_sample(design: Design, beta: Array) -> float:
    """The share that one line accounts for, in these very rows."""
    return float(1 - _residual_squares(design, beta) / _total_squares(design))


def within_chance(design: Design, share: float) -> bool:
    """Whether predictors that are noise would reach this share one time in twenty."""
    slopes, df = max(design.system.rank - 1, 1), design.system.residual_df
    return not df or bool(betainc(df / 2, slopes / 2, 1 - share) > 0.05)


def _residual(posterior: Replicates) -> Array:
    """explained / (explained + unexplained), where explained is var(y) − var(errors).

    The errors' variance is drawn from each draw's own residuals, and not taken to be σ², which
    leaves out the outliers of a Student-t fit, and which a prior can hold anywhere.
    """
    design, beta = posterior.problem.design, posterior.draws.flat_beta
    total = _total_squares(design)
    chi2 = np.random.default_rng([posterior.seed, 7]).chisquare(design.n, len(beta))
    errors = _residual_squares(design, beta) / chi2
    by_the_mean_line = total - _residual_squares(design, beta.mean(axis=0))
    fitted = _centred_fit(design, beta)
    lengths = (fitted**2).sum(axis=1)
    # A steeper line explains more. But even noise gains the fitted values' variance by chance.
    explained = by_the_mean_line + (lengths - lengths.mean()) - fitted.var(axis=0).sum()
    return explained / np.where(explained > 0, explained + (design.n - 1) * errors, total)


def _centred_fit(design: Design, beta: Array) -> Array:
    """For each draw, a vector as long as its fitted values less their mean."""
    return beta @ design.reduction.factor[1:, not design.formula.intercept : -1].T


def _gelman(posterior: Replicates) -> Array:
    design, draws, errors = posterior.problem.design, posterior.draws, posterior.problem.errors
    explained = (_centred_fit(design, draws.flat_beta) ** 2).sum(axis=1) / max(design.n - 1, 1)
    if errors:
        # Their variance is σ²·ν/(ν − 2), and infinite from ν = 2 down, where the share is 0.
        explained *= np.maximum(1 - 2 / draws.degrees_of_freedom(errors.df), 0)
    return explained / (explained + draws.sigma2.ravel())


def _residual_squares(design: Design, beta: Array) -> Array:
    system = design.system
    return system.rss + ((beta @ system.R.T - system.r) ** 2).sum(axis=-1)


def _total_squares(design: Design) -> float:
    reduction = design.reduction
    about_the_mean = System.of(triangle(reduction.factor[:, [0, -1]]), reduction.n, 0)
    if not about_the_mean.rss:
        raise BayesregError("R² is undefined, since the response does not vary.")
    return about_the_mean.rss
