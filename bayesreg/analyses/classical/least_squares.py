"""Least squares, by statsmodels."""

import numpy as np
import statsmodels.api as sm

from bayesreg.data.design import Design
from bayesreg.display import Table


class LeastSquares:
    def __init__(self, design: Design) -> None:
        self.design = design
        rows = design.rows("Least squares")
        self._whitened = sm.WLS(rows.target, rows.X @ design.system.inverse, rows.weights).fit()

    @property
    def sigma(self) -> float:
        return float(np.sqrt(self._whitened.scale))

    def coefficients(self, prob: float = 0.95) -> Table:
        test = self._whitened.t_test(self.design.system.inverse)
        values = np.column_stack([test.effect, test.sd, test.conf_int(1 - prob)])
        return Table(values, self.design.names, ["estimate", "std_error", "lower", "upper"])
