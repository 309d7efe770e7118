"""The least squares fit, with R's conventions."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from bayesreg import arguments
from bayesreg.analyses import prediction
from bayesreg.analyses.classical import accuracy, anova, influence
from bayesreg.analyses.classical.basis import Basis
from bayesreg.analyses.classical.line import Line
from bayesreg.analyses.classical.summary import Summary
from bayesreg.analyses.classical.working import Working, working
from bayesreg.arrays import Array
from bayesreg.data import inputs
from bayesreg.data.design import Design
from bayesreg.data.reduction import System, dependent_columns, triangle
from bayesreg.data.rows import Rows
from bayesreg.display import Column, Part, Printable, Table
from bayesreg.errors import BayesregError, listing


class LeastSquares(Printable):
    """The classical fit of a design, which takes no notice of any prior.

    Whatever needs only sums of squares comes from the design's triangular factor, so it costs
    nothing by the row and works for streamed data.
    """

    def __init__(self, design: Design) -> None:
        if design.n <= len(design.names):
            raise BayesregError(
                f"Least squares needs more rows than coefficients, to estimate σ; got {design.n:,} "
                f"for {len(design.names):,}. Add rows or drop terms."
            )
        require_full_rank(design)
        self.design, self._system, self._basis = design, design.system, Basis.of(design)

    @classmethod
    def of(cls, source: Any) -> "LeastSquares":
        """The least squares fit of a `Model` or a `Fit`; one that is given is returned."""
        if isinstance(source, LeastSquares):
            return source
        if not hasattr(source, "problem"):
            raise BayesregError(
                f"Expected a Model, a Fit or model.ols(); got {type(source).__name__}."
            )
        return cls(source.problem.design)

    @cached_property
    def results(self) -> Any:
        """statsmodels' own results. With an offset, their response is the left side less it."""
        from bayesreg.analyses.classical.conditioned import results

        return results(self.design)

    @property
    def df(self) -> int:
        """The residual degrees of freedom."""
        return self._system.residual_df

    @property
    def rss(self) -> float:
        """The weighted residual sum of squares."""
        return self._system.rss

    @property
    def sigma(self) -> float:
        """The residual standard error."""
        return float(np.sqrt(self.rss / self.df))

    @property
    def r2(self) -> float:
        """As R has it: centred with an intercept, and uncentred through the origin."""
        return self.r2_centred if self.design.formula.intercept else self.r2_uncentred

    @property
    def adj_r2(self) -> float:
        return 1 - (1 - self.r2) * (self.design.n - self.design.formula.intercept) / self.df

    @property
    def r2_centred(self) -> float:
        """1 − RSS / Σ(y − ȳ)². Through the origin it is negative if the mean does better."""
        mean_only = triangle(self.design.reduction.factor[:, [0, -1]])
        return self._explained(System.of(mean_only, self.design.n, 0.0).rss)

    @property
    def r2_uncentred(self) -> float:
        """1 − RSS / Σy²."""
        return self._explained(float((self.design.reduction.factor[:, -1] ** 2).sum()))

    @property
    def log_likelihood(self) -> float:
        """At its maximum, on the scale of the formula's left side. Infinite for a perfect fit."""
        n, rss = self.design.n, self.rss
        if not rss:
            return np.inf
        return float(self._system.log_weight - n * (np.log(2 * np.pi * rss / n) + 1)) / 2

    @property
    def aic(self) -> float:
        """Counting σ as a parameter, as R does. `results.aic` does not, and is lower by 2."""
        return self._criterion(2)

    @property
    def bic(self) -> float:
        """Counting σ as a parameter, as R does. `results.bic` does not, and is lower by log n."""
        return self._criterion(float(np.log(self.design.n)))

    @cached_property
    def residuals(self) -> pd.Series:
        """y − ŷ by row, unweighted."""
        rows = self.design.rows("Listing the residuals")
        pieces = [self._basis.residuals(each) for each in rows.blocks()]
        return Column(np.concatenate(pieces) * bool(self.rss), rows.columns.index, name="residual")

    @property
    def fitted(self) -> pd.Series:
        """ŷ by row, with any offset."""
        return (self.design.rows("Listing the fitted values").y - self.residuals).rename("fitted")

    def coefficients(self, prob: float = 0.95) -> Table:
        """Each estimate, its standard error, its t test against 0 and its confidence interval."""
        estimate = self._system.coefficients
        error = self.sigma * np.linalg.norm(self._system.inverse, axis=1)
        t = estimate / (error if self.rss else np.nan)
        reach = self._critical_t(prob) * error
        columns = {"estimate": estimate, "std_error": error, "t": t}
        columns |= {"p": 2 * special.stdtr(self.df, -np.abs(t))}
        columns |= {"lower": estimate - reach, "upper": estimate + reach}
        return Table(columns, index=list(self.design.names)).noting(
            f"lower to upper is the {100 * prob:g}% confidence interval.",
            anova.PERFECT_FIT * (not self.rss),
        )

    def summary(self, prob: float = 0.95) -> Summary:
        """All that R's `summary(lm)` prints, with confidence intervals, AIC and BIC."""
        return Summary.of(self, prob)

    def anova(self, other: Any = None) -> Table:
        """The sequential table or, given another model or fit, the F test between the two."""
        if other is None:
            return anova.sequential(self.design)
        return anova.nested(self.design, LeastSquares.of(other).design)

    def influence(self) -> Table:
        """By row: `leverage`, the `standardized` and `studentized` residuals, `cooks_distance`."""
        rows = self._noisy_rows("Measuring influence")
        variances = np.concatenate([self._basis.line(each)[1] for each in rows.blocks()])
        return influence.by_row(self._scaled(rows), variances * rows.weights, self.df, rows)

    def vif(self) -> Table:
        """How many times each slope's variance is inflated by the other predictors."""
        return influence.variance_inflation(self.design)

    def tests(self) -> Table:
        """Shapiro–Wilk, Breusch–Pagan and Durbin–Watson, on the weighted residuals."""
        from bayesreg.analyses.classical.assumptions import residual_tests

        rows = self._noisy_rows("Testing the residuals")
        return residual_tests(self._scaled(rows), self._basis.coordinates(rows.X), rows.weights)

    def predict(
        self,
        new: Any = None,
        prob: float = 0.95,
        weights: Any = None,
        *,
        original_scale: bool = False,
    ) -> Table:
        """Confidence and prediction bands, with the arguments and columns of `Fit.predict`."""
        t = self._critical_t(prob)

        def bands(rows: Rows) -> Array:
            mean, variance = self._basis.line(rows)
            mean_sd, sd = self.sigma * np.sqrt([variance, variance + 1 / rows.weights])
            ends = (mean + side * t * each for each in (mean_sd, sd) for side in (-1, 1))
            return np.vstack([mean, *ends, mean_sd, sd])

        rows = inputs.rows_to_predict(new, self.design, weights, original_scale)
        return prediction.tabulated(bands, self.design, rows, prob, original_scale)

    def metrics(self) -> Table:
        """MSE, RMSE, MAE, MAPE and SMAPE on the fit's own rows. `holdout` scores unseen ones."""
        return accuracy.metrics(self.design.rows("Measuring errors").y, self.fitted)

    def working(self) -> Working:
        """The sums, and each estimate and standard error as its formula with the numbers put in."""
        return working(self)

    def line(self) -> Line:
        """The fitted line, where there is one predictor."""
        return Line.of(self)

    def parts(self) -> list[Part]:
        return self.summary().parts()

    def _explained(self, total: float) -> float:
        return 1 - self.rss / total if total else np.nan

    def _criterion(self, penalty: float) -> float:
        return penalty * (len(self.design.names) + 1) - 2 * self.log_likelihood

    def _critical_t(self, prob: float) -> float:
        return -float(special.stdtrit(self.df, (1 - arguments.probability("prob", prob)) / 2))

    def _scaled(self, rows: Rows) -> Array:
        """The residuals, each over the estimated sd of its error."""
        return self.residuals.to_numpy() * np.sqrt(rows.weights) / self.sigma

    def _noisy_rows(self, purpose: str) -> Rows:
        if not self.rss:
            raise BayesregError(f"{purpose} is undefined for a perfect fit: every residual is 0.")
        return self.design.rows(purpose)


def require_full_rank(design: Design) -> None:
    if not design.system.full_rank:
        names = listing(design.names[j] for j in dependent_columns(design.system.R, design.n))
        advice = design.empty_cells or "Drop a column, or fit the model under a proper prior."
        raise BayesregError(
            f"Least squares cannot separate {names}: the columns are collinear, or constant. "
            f"{advice}"
        )
