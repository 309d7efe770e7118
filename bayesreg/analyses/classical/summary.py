"""The printout of a least squares fit, after R's `summary(lm)`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from bayesreg.analyses import remarks
from bayesreg.analyses.classical.anova import f_test
from bayesreg.display import Part, Printable, Table, number

if TYPE_CHECKING:
    from bayesreg.analyses.classical.least_squares import LeastSquares

QUARTILES = {"min": 0.0, "q1": 0.25, "median": 0.5, "q3": 0.75, "max": 1.0}


@dataclass(frozen=True, eq=False, repr=False)
class Summary(Printable):
    """The figures of the printout that are not attributes of the `fit` itself.

    Attributes:
        residuals: the quartiles of the weighted residuals. None for streamed data.
        f: the test of all slopes at once, with its degrees of freedom `f_df` and its `p`.
    """

    fit: "LeastSquares"
    residuals: pd.Series | None
    coefficients: Table
    f: float
    f_df: tuple[int, int]
    p: float

    @classmethod
    def of(cls, fit: "LeastSquares", prob: float) -> "Summary":
        design, quartiles = fit.design, None
        if not design.streamed:
            weighted = fit.residuals * np.sqrt(design.rows().weights)
            quartiles = weighted.quantile(list(QUARTILES.values())).set_axis(list(QUARTILES))
        effects = design.system.r[design.formula.intercept :]
        f, p = f_test(float(effects @ effects), len(effects), design.system)
        return cls(fit, quartiles, fit.coefficients(prob), f, (len(effects), fit.df), p)

    def parts(self) -> list[Part]:
        fit, design = self.fit, self.fit.design
        weighted = "weighted " if design.weights_column else ""
        tables: list[Part] = [self.coefficients]
        if self.residuals is not None:
            tables.insert(0, self.residuals.to_frame(f"{weighted}residuals").T)
        sentences = [
            f"Residual standard error: {number(fit.sigma)} on {fit.df:,} degrees of freedom.",
            *self._r2(),
            (
                f"F: {number(self.f)} on {self.f_df[0]:,} and {fit.df:,} degrees of freedom, p "
                f"{f'= {number(self.p)}' if self.p else '< 1e-300'}."
                if not np.isnan(self.f)
                else ""
            ),
            (
                f"AIC: {number(fit.aic, 7)}, BIC: {number(fit.bic, 7)}. As in R, they count σ as a "
                "parameter; statsmodels' do not."
                if fit.rss
                else ""
            ),
            remarks.dropped_rows(design),
        ]
        title = f"Least squares fit of {design.formula.text}, on {design.n:,} {weighted}rows"
        return [title, *tables, *filter(None, sentences)]

    def _r2(self) -> list[str]:
        fit = self.fit
        if np.isnan(fit.r2):
            return ["R² is undefined, since the response does not vary."]
        figures = f"{number(fit.r2)}, adjusted: {number(fit.adj_r2)}."
        if fit.design.formula.intercept:
            return [f"R²: {figures}"]
        centred = "undefined" if np.isnan(fit.r2_centred) else number(fit.r2_centred, 5)
        return [
            f"Uncentred R², as R gives it through the origin: {figures}",
            f"Centred R², the one to set against a model with an intercept: {centred}.",
        ]
