"""The plots that ArviZ lacks. Each returns its Matplotlib figure."""

from bayesreg.plot.averaging import inclusion
from bayesreg.plot.classical import against_mean, diagnostics, holdout
from bayesreg.plot.densities import engines, prior_posterior
from bayesreg.plot.fitted import line, lines
from bayesreg.plot.path import joint
from bayesreg.plot.sweep import sensitivity
from bayesreg.plot.weights import row_weights

__all__ = [
    "against_mean",
    "diagnostics",
    "engines",
    "holdout",
    "inclusion",
    "joint",
    "line",
    "lines",
    "prior_posterior",
    "row_weights",
    "sensitivity",
]
