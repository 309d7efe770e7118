"""Bayesian model averaging over the subsets of a formula's terms."""

from bayesreg.averaging.fit import Average
from bayesreg.averaging.model import AveragedModel, average

__all__ = ["Average", "AveragedModel", "average"]
