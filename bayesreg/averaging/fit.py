"""An average over models: a Fit that also says which terms matter."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from bayesreg import arguments
from bayesreg.analyses import checks, estimates
from bayesreg.analyses.bayes_factors import BayesFactor
from bayesreg.analyses.estimates import Quantity
from bayesreg.arrays import Array
from bayesreg.averaging.draws import SpikeAndSlab
from bayesreg.averaging.mixture import ModelMixture
from bayesreg.display import Column, Part, Table
from bayesreg.errors import BayesregError, listing
from bayesreg.fit import Fit

if TYPE_CHECKING:
    from bayesreg.averaging.model import AveragedModel


@dataclass(frozen=True, eq=False, repr=False)
class Average(Fit):
    """The posterior over models and their parameters. A coefficient is 0 where its term is out.

    The probabilities of models and terms, the means, and the sds in `summary` are exact. The rest
    comes from independent draws.
    """

    model: "AveragedModel"

    @property
    def method(self) -> str:
        return "enumeration"

    @property
    def inclusion(self) -> pd.Series:
        """Each term's posterior probability of being in the model."""
        return self._by_term(self._mixture.probability, "inclusion")

    @property
    def prior_inclusion(self) -> pd.Series:
        """The same before the data: ½, unless terms are forced in or interact."""
        space = self._mixture.space
        return self._by_term(np.exp(space.log_prior(space.codes)), "prior")

    def models(self, n: int = 10) -> Table:
        """The `n` most probable models, each named by its terms."""
        mixture, space = self._mixture, self._mixture.space
        # By logs, which still rank the models whose probability has underflowed.
        cost = -(mixture.log_bf + space.log_prior(space.codes))
        n = min(arguments.count("n", n), len(cost))
        best = np.argpartition(cost, n - 1)[:n]
        best = best[np.argsort(cost[best])]
        codes, terms = space.codes[best], np.array(list(space.terms))
        holds = np.column_stack([space.has(term, codes) for term in space.terms])
        empty = str(int(self.problem.design.formula.intercept))
        columns = {
            "probability": mixture.probability[best],
            "log_bf": mixture.log_bf[best],
            "prior": np.exp(space.log_prior(codes)),
            "r2": 1 - mixture.unexplained[best],
        }
        names = pd.Index([" + ".join(terms[each]) or empty for each in holds], name="model")
        return Table(columns, index=names).noting(
            "log_bf is the log Bayes factor against the model with no terms."
        )

    def summary(self, prob: float = 0.95, *, hdi: bool = False) -> Table:
        """Each parameter's averaged mean, sd, interval and median, unrounded."""
        names = [*self.problem.labels, *self.draws.scalars]
        samples = [*self.draws.flat_beta.T, *self.draws.scalars.values()]
        moments = np.column_stack([self._mixture.mean, self._mixture.sd])[..., None]
        rows = [
            estimates.estimate(SpikeAndSlab(values.reshape(1, -1), *exact), name, prob, hdi)
            for name, values, exact in zip(names, samples, moments, strict=True)
        ]
        table = Table(pd.concat(rows))
        return table.noting(
            *rows[0].notes,
            estimates.missing_moments(table),
            "A coefficient counts as 0 in the models that lack it. Means and sds are exact; the "
            f"rest is from {self.draws.size:,} independent draws.",
        )

    def probability(
        self, term: Quantity, lower: float | None = None, upper: float | None = None
    ) -> float:
        """The posterior mass between the bounds. A term left out is on neither side of 0."""
        if upper == 0 and lower != 0:
            upper = float(np.nextafter(0, -1))
        return super().probability(term, lower, upper)

    def bayes_factor(self, term: str, *, log: bool = False) -> BayesFactor:
        """The inclusion Bayes factor: the models that have the term against those that do not."""
        space, coding = self._mixture.space, self.problem.design.coding
        columns = coding.positions(term)
        whole = [name for name in space.terms if coding.terms[name] == columns]
        if not whole or whole[0] in space.always:
            raise BayesregError(
                f"Nothing tests {term}: it is in every model, or is only a part of a term. This "
                f"average weighs: {listing(space.bits)}."
            )
        value = self._mixture.log_inclusion_factor(whole[0])
        factor = BayesFactor.of(value, whole[0], "the average's prior")
        return factor if log else factor.exp()

    def check(self, statistics: checks.Statistics = None) -> checks.Checks:
        """As `Fit.check`."""
        table = super().check(statistics)
        table.noting(
            "The residuals are those of all the terms, so they show faults that no model escapes."
        )
        return table

    def parts(self) -> list[Part]:
        return [
            f"Average of {self.model.description()}",
            *self.model.assumptions(),
            pd.concat([self.inclusion, self.prior_inclusion], axis=1),
            self.models(5),
            self.summary(),
            *(f"Warning: {each}" for each in self.warnings),
        ]

    @property
    def _mixture(self) -> ModelMixture:
        return self.model.problem.mixture

    def _by_term(self, probability: Array, name: str) -> pd.Series:
        space = self._mixture.space
        total = probability.sum()
        masses = {term: probability[space.has(term, space.codes)].sum() for term in space.terms}
        return (Column(masses, name=name) / total).clip(upper=1).rename_axis("term")
