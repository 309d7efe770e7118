"""Predictive checks: could the model have produced data like this?"""

from bayesreg.analyses.checks.own import Statistics
from bayesreg.analyses.checks.table import Checks, check

__all__ = ["Checks", "Statistics", "check"]
