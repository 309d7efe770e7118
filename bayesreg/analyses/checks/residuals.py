"""Least squares residuals, and the predictors along which a pattern in them might run."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from bayesreg.arrays import Array, blocks
from bayesreg.data.coding import numeric
from bayesreg.data.design import Design
from bayesreg.data.reduction import column_lengths
from bayesreg.data.rows import Rows
from bayesreg.data.terms import term_label

FITTED, WEIGHTS = "the fitted values", "the weights"


@dataclass(frozen=True)
class Residuals:
    """They do not depend on β or σ, so to replicate them it is enough to replicate the errors."""

    rows: Rows
    span: Array  # orthonormal columns that span the weighted design

    @classmethod
    def of(cls, design: Design) -> "Residuals":
        rows, system = design.rows("check()"), design.system
        if system.full_rank:
            inverse = system.inverse
        else:
            lengths = column_lengths(system.R)
            inverse = np.linalg.pinv(system.R / lengths, rtol=0) / lengths[:, None]
        span = np.empty((len(rows), system.rank))
        for part in blocks(len(rows), len(design.names)):
            span[part] = rows.take(part).X @ inverse * np.sqrt(rows.weights[part, None])
        return cls(rows, span)

    def __len__(self) -> int:
        return len(self.rows)

    def outside(self, values: Array) -> Array:
        """What least squares leaves of these columns."""
        return values - self.span @ (self.span.T @ values)

    @cached_property
    def root_weights(self) -> Array:
        return np.sqrt(self.rows.weights)

    @cached_property
    def values(self) -> Array:
        """Weighted, and found twice over, for a response far from zero."""
        return self.outside(self.outside(self.rows.target * self.root_weights))

    @cached_property
    def fitted(self) -> Array:
        return self.rows.target - self.values / self.root_weights

    @cached_property
    def slack(self) -> Array:
        """1 − leverage, which is each residual's variance in units of σ²."""
        return np.maximum(1 - np.einsum("ij,ij->i", self.span, self.span), 0)

    @cached_property
    def numbers(self) -> dict[str, Array]:
        """Each numeric predictor, and then the fitted values."""
        coding, found = self.rows.coding, {}
        for factor in coding.formula.factors:
            if coding.levels(factor) is None:
                values = numeric(factor, self.rows.columns, coding.state)
                if isinstance(values, list):  # a basis, which stands for what it is made from
                    values = numeric(factor.operands[0], self.rows.columns, coding.state)
                found[factor.label] = values
        return found | {FITTED: self.fitted}

    @cached_property
    def groups(self) -> dict[str, Array]:
        """Each row's level in each category, and its cell where categories interact."""
        coding, columns, found = self.rows.coding, self.rows.columns.values, {}
        for term in coding.formula.terms:
            categories = tuple(filter(coding.levels, term))
            cells = np.zeros(len(self), dtype=int)
            for factor in categories:
                codes, levels = pd.factorize(factor.evaluate(columns, coding.state))
                cells = pd.factorize(cells * len(levels) + codes)[0]
            if cells.any():
                found[term_label(categories)] = cells
        return found
