"""One model, fitted afresh to each training set and asked for the rows left out."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bayesreg.analyses.classical.least_squares import require_full_rank
from bayesreg.analyses.classical.posterior_mean import GIBBS_DRAWS, posterior_mean
from bayesreg.arrays import Array
from bayesreg.data.design import Design
from bayesreg.data.reduction import Reduction
from bayesreg.data.response import response_column
from bayesreg.data.rows import Rows
from bayesreg.data.sources import Source
from bayesreg.engines.problem import Problem
from bayesreg.errors import BayesregError
from bayesreg.priors.resolved import ResolvedPrior

LEAST_SQUARES, BAYES = "least_squares", "bayes"


@dataclass(frozen=True)
class Refits:
    name: str
    problem: Problem
    fewest: int  # rows in a training set
    original_scale: bool

    @cached_property
    def rows(self) -> Rows:
        return self.problem.design.rows("holdout()")

    @cached_property
    def obstacles(self) -> dict[str, str]:
        """Why a method cannot be scored on any split."""
        design, found = self.problem.design, {}
        if self.fewest < len(design.names):
            found[LEAST_SQUARES] = "there are fewer training rows than coefficients"
        elif not design.system.full_rank:
            found[LEAST_SQUARES] = "its columns are collinear"
        if self.problem.obstacle("exact") and (obstacle := self.problem.obstacle("gibbs")):
            found[BAYES] = f"{obstacle} rules out the engines that are quick enough to refit"
        return found

    @cached_property
    def methods(self) -> list[str]:
        return [each for each in (LEAST_SQUARES, BAYES) if each not in self.obstacles]

    def notes(self) -> list[str]:
        name, stated = self.name, self.problem.stated
        notes = [f"{name} has no {method} score: {why}." for method, why in self.obstacles.items()]
        if self.problem.errors and BAYES in self.methods:
            notes.append(
                f"The posterior mean of {name} is from {GIBBS_DRAWS:,} Gibbs draws a split."
            )
        if isinstance(stated, ResolvedPrior) and stated.defaults:
            notes.append(
                f"The prior of {name} is held as it was given. It is a default scaled to earlier "
                "data: if that included these rows, it has seen the test rows."
            )
        return notes

    def predict(self, train: Array, test: Array, seed: int) -> tuple[Array, Array]:
        """The test rows' response, and a row of predictions for each method."""
        design, X, offset, y = self._split(train, test)
        estimates = []
        if LEAST_SQUARES in self.methods:
            require_full_rank(design)
            estimates.append(design.system.coefficients)
        if BAYES in self.methods:
            problem = Problem.of(design, self.problem.stated, self.problem.errors)
            estimates.append(posterior_mean(problem, seed))
        predicted, left = np.array(estimates) @ X.T + offset, design.formula.response
        if self.original_scale and left.operation != "column":
            values = self.rows.columns.take(test).values
            y = response_column(design.coding, values)
            predicted = left.invert(predicted, values, design.coding.state)
            if not (np.abs(predicted) < 1e150).all():
                raise BayesregError(f"A prediction of {left.label} has no finite inverse.")
        return y, predicted

    def _split(self, train: Array, test: Array) -> tuple[Design, Array, Array, Array]:
        """The training design, and the test rows' X, offset and y in its coding."""
        design, rows = self.problem.design, self.rows
        if design.coding.state or self.problem.errors:
            design = design.subset(train)
            new = Rows(rows.columns.take(test), design.coding, design.weights_column)
            return design, new.X, new.offset, new.y
        # A coding that learns nothing is the same for every split, so the rows are coded once.
        # Normal errors need only their reduction, so this design's source has no rows to give.
        weights = None if design.weights_column is None else rows.weights[train]
        reduction = Reduction.of(np.asfortranarray(self._coded[train]), weights)
        design = Design(Source(), design.coding, design.weights_column, reduction, dropped=0)
        return design, rows.X[test], rows.offset[test], rows.y[test]

    @cached_property
    def _coded(self) -> Array:
        """[1 X y], as a reduction takes them."""
        rows, intercept = self.rows, self.problem.design.formula.intercept
        return np.column_stack([np.ones(len(rows)), rows.X[:, intercept:], rows.target])
