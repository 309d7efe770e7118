"""The classical fit, which stands beside the posterior as its cross-check."""

from bayesreg.analyses.classical.accuracy import metrics
from bayesreg.analyses.classical.least_squares import LeastSquares
from bayesreg.analyses.classical.line import Line
from bayesreg.analyses.classical.train_test import Holdout, holdout

__all__ = ["Holdout", "LeastSquares", "Line", "holdout", "metrics"]
