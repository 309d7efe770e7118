"""The classical fit, which stands beside the posterior as its cross-check."""

from bayesreg.analyses.classical.least_squares import LeastSquares

__all__ = ["LeastSquares"]
