"""Mixtures of g-priors, which are in units of σ and so can test an effect of any size.

The q tested coefficients have the prior N(0, g·σ²·V), where σ²·V is their least squares
covariance, and g ~ InverseGamma(½, scale). Let the other coefficients be flat, p(σ²) ∝ 1/σ², and
u be the residual sum of squares with the tested columns over that without them. Then, with df
residual degrees of freedom, the Bayes factor for keeping them is

    E[ (1 + g)^(df/2) · (1 + g·u)^(−(df + q)/2) ]
"""

import numpy as np
from scipy.special import logsumexp

from bayesreg.arrays import Array


def default_scale(q: int, df: int) -> float:
    """The default. For one column it is a Cauchy prior on an effect of σ/2 for each sd of x.

    A term's columns share that effect, or else a category of many levels would be rejected. The
    rows are those that the other slopes leave over.
    """
    rows = df + q + 1
    return rows / (8 * q)


def g_nodes(scale: float, q: int, reach: float) -> tuple[Array, Array]:
    """Values of g, and the log of each one's prior mass. The data asks for no g above `reach`.

    The posterior of log g is smooth, dies away on both sides, and has an sd of at least
    √(2/(q + 1)). So even steps give every digit.
    """
    low = np.log(scale / (q + 1) / 50)
    high = np.log(max(reach, scale)) + 2 + 70 / (q + 1)
    step = (q + 9) ** -0.5
    g = np.exp(np.arange(low, high, step))
    return g, np.log(step * np.sqrt(scale / (np.pi * g))) - scale / g


def log_factor(q: int, df: int, explained: float, width: float = 1.0) -> float:
    """The log of that Bayes factor, where `explained` = 1/u − 1. `width` stretches the prior."""
    scale = default_scale(q, df) * width**2
    g, log_prior = g_nodes(scale, q, reach=df * (1 + explained))
    left_over = np.log1p(explained / (1 + g)) - np.log1p(explained)
    return float(logsumexp(log_prior - q / 2 * np.log1p(g) - (df + q) / 2 * left_over))
