"""statsmodels' results for a design of any scale.

Its solvers drop the small singular values of the raw design, or invert R'R. So it is handed an
orthonormal basis, and its answer is carried back to the user's coefficients. This happens in the
model's `fit`, so that the refits behind `get_influence` are conditioned too.
"""

from typing import Any

import numpy as np
import pandas as pd
from scipy.linalg import solve_triangular
from statsmodels.regression import linear_model

from bayesreg.data.design import Design
from bayesreg.data.reduction import dependent_columns
from bayesreg.private_names import preset_statsmodels_results


def results(design: Design) -> Any:
    rows = design.rows("statsmodels")
    y = pd.Series(rows.target, rows.columns.index, name=design.formula.response.label)
    X = pd.DataFrame(rows.X, rows.columns.index, list(design.names))
    if design.weights_column is None:
        return OLS(y, X, hasconst=design.formula.intercept).fit()
    return WLS(y, X, rows.weights, hasconst=design.formula.intercept).fit()


class WeightedResults(linear_model.RegressionResults):  # type: ignore[misc]
    def get_influence(self) -> Any:
        """statsmodels has this for OLS alone, which a weighted fit is once its rows are scaled."""
        model = self.model
        X = pd.DataFrame(model.wexog, model.data.row_labels, model.exog_names)
        return OLS(model.wendog, X).fit().get_influence()


class WLS(linear_model.WLS):  # type: ignore[misc]
    results_class = WeightedResults

    def fit(self, method: str = "pinv", *args: Any, **options: Any) -> Any:
        X, y = self.exog, self.endog
        x0, y0 = np.zeros(X.shape[1]), 0.0
        if (X[:, 0] == 1).all():
            x0[1:], y0 = X[:, 1:].mean(axis=0), y.mean()
        Q, R = np.linalg.qr(self.whiten(X - x0))
        if dependent_columns(R, len(X)):  # a refit without a row of leverage 1
            return super().fit(method, *args, **options)
        inner = linear_model.OLS(self.whiten(y - y0), Q, hasconst=False).fit(method)

        back = solve_triangular(R, np.eye(len(R)))
        back[0] -= x0 @ back
        params = solve_triangular(R, inner.params)
        params[0] += y0 - x0 @ params
        self.rank, self.pinv_wexog = len(R), back @ Q.T
        self.normalized_cov_params = back @ back.T
        self.wexog_singular_values = np.linalg.svd(R + np.outer(R[:, 0], x0), compute_uv=False)
        found = self.results_class(self, params, self.normalized_cov_params, 1.0, *args, **options)

        # Left to itself, it would take these from y − Xβ, which cancels badly.
        resid = inner.resid / self.whiten(np.ones(len(y)))
        preset_statsmodels_results(found, wresid=inner.resid, resid=resid, fittedvalues=y - resid)
        if inner.ssr:
            preset_statsmodels_results(found, llf=inner.llf + np.log(self.weights).sum() / 2)
        return linear_model.RegressionResultsWrapper(found)


class OLS(WLS, linear_model.OLS):  # type: ignore[misc]
    results_class = linear_model.OLSResults
