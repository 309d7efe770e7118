"""A fitted model, and the questions that can be put to it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from os import PathLike
from typing import TYPE_CHECKING, Any, Self, cast

import numpy as np
import pandas as pd

from bayesreg.analyses import (
    bayes_factors,
    checks,
    comparison,
    estimates,
    evidence,
    leave_one_out,
    prediction,
    r_squared,
    remarks,
)
from bayesreg.analyses.bayes_factors import BayesFactor
from bayesreg.analyses.estimates import Quantity
from bayesreg.analyses.replicates import Replicates
from bayesreg.data import inputs
from bayesreg.display import Column, Part, Printable, Table
from bayesreg.engines.draws import Draws
from bayesreg.engines.marginals import Marginals
from bayesreg.engines.problem import ENGINES, Problem
from bayesreg.engines.sampling import Settings
from bayesreg.errors import BayesregError, warn

if TYPE_CHECKING:
    import xarray as xr

    from bayesreg.model import Model


@dataclass(frozen=True, eq=False, repr=False)
class Fit(Printable):
    """A posterior. `summary` and `idata` show what this fit's engine found; every other answer
    is exact wherever the exact engine applies, whichever engine drew the samples.
    """

    model: "Model"
    draws: Draws
    settings: Settings
    warnings: Sequence[str] = ()

    @property
    def method(self) -> str:
        """The engine that was used."""
        return self.settings.method

    @property
    def seed(self) -> int:
        """The seed that repeats this fit, also where none was given."""
        return self.settings.seed

    @property
    def problem(self) -> Problem:
        return self.model.problem

    @cached_property
    def posterior(self) -> "xr.Dataset":
        """The draws of `beta`, `sigma` and `sigma2`."""
        from bayesreg.analyses.arviz_output import parameters

        return parameters(self.problem, self.draws)

    @cached_property
    def idata(self) -> "xr.DataTree":
        """Everything that ArviZ needs, the same for every engine."""
        from bayesreg.analyses.arviz_output import inference_data

        return inference_data(self._replicates)

    def summary(self, prob: float = 0.95, *, hdi: bool = False) -> Table:
        """Each parameter's mean, sd, interval and median. `hdi` asks for the shortest interval."""
        return estimates.summary(self.problem, self.draws, self.method, prob, hdi)

    def probability(
        self, term: Quantity, lower: float | None = None, upper: float | None = None
    ) -> float:
        """The posterior mass of an interval: `probability("dose", lower=0)` is P(β > 0).

        `term` is a coefficient, `"sigma"`, or a contrast such as `{"a": 1, "b": -1}`.
        """
        return estimates.probability(self._marginal(term), lower, upper)

    def rope(self, term: Quantity, lower: float, upper: float) -> Table:
        """The mass below, inside and above a region of practical equivalence."""
        return estimates.rope(partial(self.probability, term), estimates.label(term), lower, upper)

    def contrast(self, weights: Quantity, prob: float = 0.95, *, hdi: bool = False) -> Table:
        """The posterior of a weighted sum of coefficients, such as `{"a": 1, "b": -1}`."""
        return estimates.estimate(self._marginal(weights), estimates.label(weights), prob, hdi)

    def density(self, term: Quantity, at: Any = None) -> pd.Series:
        """The marginal posterior density, at the given points or over its whole range."""
        return estimates.density(self._marginal(term), estimates.label(term), at)

    def r2(self, prob: float = 0.95, *, kind: str = "residual") -> Table:
        """The share of the response's variance that the model accounts for, from the draws.

        Parameters
        ----------
        prob : float
            The interval's probability.
        kind : {"residual", "gelman"}
            1 − var(errors)/var(y), which is about 0 for predictors that are noise; or Gelman's
            Bayesian R², the fitted values' share of the modelled variance, which never is.
        """
        return r_squared.table(self._replicates, prob, kind)

    def predict(
        self,
        new: Any = None,
        prob: float = 0.95,
        weights: Any = None,
        *,
        original_scale: bool = False,
    ) -> Table:
        """Bands for the line (`mean_lower`, `mean_upper`) and a new observation (`lower`, `upper`).

        Args:
            new: a table, or bare values of the predictors. By default, the model's own rows.
            weights: the new rows' precision weights, which a weighted model needs.
            original_scale: undo a transform on the formula's left side. The line is then a median.
        """
        rows = inputs.rows_to_predict(new, self.problem.design, weights, original_scale)
        return prediction.predict(self._replicates, rows, prob, original_scale)

    def predict_draws(self, new: Any, weights: Any = None) -> "xr.DataTree":
        """A copy of `idata`, with draws for new rows in its `predictions` group."""
        from bayesreg.analyses.arviz_output import prediction_groups

        tree, rows = self.idata.copy(), inputs.rows_to_predict(new, self.problem.design, weights)
        for name, group in prediction_groups(self._replicates, rows).items():
            tree[name] = group
        return tree

    def loo(self) -> Any:
        """Leave-one-out predictive accuracy, for `az.compare`: exact if it can be, else by PSIS."""
        from bayesreg.analyses import elpd

        self.problem.design.require_density("Leave-one-out")
        return elpd.for_arviz(self._left_out, self.draws.size, self.problem.design.formula)

    def log_evidence(self) -> float:
        """log p(y), on the scale of the response column."""
        self.problem.design.require_density("The evidence")
        return evidence.log_evidence(self.problem)

    def bayes_factor(self, term: str, *, log: bool = False) -> BayesFactor:
        """BF₁₀ for keeping a term or a coefficient. `"Intercept"` sets RLS against RPO.

        A stated prior is used as it is. Where the prior was left to the default, the test has a
        prior of its own, and takes in the interactions that hold the term.

        Parameters
        ----------
        term : str
            A term such as `"group"`, or one coefficient.
        log : bool
            Give the natural logarithm, as a factor past 10³⁰⁸ needs.

        Returns
        -------
        float
            Its `repr`, `.tested` and `.prior` say what was tested, and under which prior.
        """
        factor = bayes_factors.log_bayes_factor(self.problem, term)
        bayes_factors.warn_if_superseded(self.problem, factor)
        return factor if log else factor.exp()

    def check(self, statistics: checks.Statistics = None) -> checks.Checks:
        """Posterior predictive checks, and the influential rows.

        Args:
            statistics: further checks, each a function of the response's values: one, a list, or a
                dict by name.
        """
        return checks.check(self.problem, self._left_out, lambda: self._steady, statistics)

    def row_weights(self) -> pd.Series:
        """How much each row counts under Student-t errors: about 1, and near 0 for an outlier."""
        if not self.problem.errors:
            raise BayesregError("Every row counts in full unless the model has errors=StudentT().")
        rows = self.problem.design.rows("row_weights()")
        weights = map(self._replicates.mixing_weights, rows.blocks(self.draws.size))
        return Column(np.concatenate(list(weights)), rows.columns.index, name="weight")

    def update(self, new: Any, weights: Any = None) -> Self:
        """Add rows. This equals one fit to all the rows, in the same coding.

        The parts of the prior that were stated stay, and the default parts are worked out afresh.
        """
        design = self.problem.design
        extended = design.extended(inputs.as_table(new, design, with_response=True), weights)
        if extended.dropped > design.dropped:
            warn(remarks.dropped_rows(extended))
        problem = self.problem.extended(extended)
        problem.engine(self.settings.method)
        return cast(Self, self.model.from_problem(problem).sample(self.settings))

    def save(self, path: str | PathLike[str]) -> None:
        """Write one netCDF file, which `load` and `az.from_netcdf` open."""
        from bayesreg.storage import save

        save(self, path)

    def report(self, path: str | PathLike[str], *, nuts: bool = True) -> None:
        """Write the whole analysis as one HTML file. `nuts=False` leaves out its slowest part."""
        from bayesreg.report import write_report

        write_report(self, path, nuts=nuts)

    def parts(self) -> list[Part]:
        how = (
            "Exact posterior" if self.method == "exact" else f"Posterior by {ENGINES[self.method]}"
        )
        remarked = [*remarks.on_the_rows(self.problem.design), *self._outliers()]
        warned = (f"Warning: {each}" for each in self.warnings)
        return [
            f"{how} of {self.model.description()}",
            self.summary(),
            *filter(None, remarked),
            *warned,
        ]

    @cached_property
    def _replicates(self) -> Replicates:
        return Replicates(self.problem, self.draws, self.seed)

    @cached_property
    def _steady(self) -> Replicates:
        """Draws that are the same whatever this fit's engine and seed."""
        settings = Settings(self.problem.engine("auto"), seed=0)
        return Replicates(self.problem, self.model._draw(settings), settings.seed)

    @cached_property
    def _left_out(self) -> pd.DataFrame:
        if self.problem.exact:
            return leave_one_out.pointwise(self.problem)
        from bayesreg.analyses import elpd

        return elpd.pointwise_by_psis(self._replicates, self._without)

    def _without(self, row: int) -> Replicates:
        design = self.problem.design
        rest = design.subset(np.delete(np.arange(design.n), row), design.coding)
        model = self.model.from_problem(self.problem.on(rest))
        return Replicates(model.problem, model._draw(self.settings), self.seed)

    def _marginal(self, quantity: Quantity) -> Marginals:
        return estimates.marginal(self.problem, self.draws, quantity)

    def _outliers(self) -> list[str]:
        if not self.problem.errors:
            return []
        discounted = remarks.discounted_rows(self.row_weights())
        return [discounted, remarks.doubtful_rows(self._replicates)]


def compare(fits: Mapping[str, Fit]) -> Table:
    """Compare fits of the same response, across priors or formulas. Printing it gives a verdict.

    The columns are `elpd` and its `se`, the difference from the best and its `dse`, `log_evidence`,
    and each model's posterior `probability` from equal odds.
    """
    if (
        not isinstance(fits, Mapping)
        or len(fits) < 2
        or not all(isinstance(each, Fit) for each in fits.values())
    ):
        raise BayesregError(
            'compare takes two or more fits by name: {"RLS": a.fit(), "RPO": b.fit()}.'
        )
    comparison.require_same_data({name: fit.problem.design for name, fit in fits.items()})
    pointwise = {name: fit._left_out for name, fit in fits.items()}
    return comparison.compare({name: fit.problem for name, fit in fits.items()}, pointwise)
