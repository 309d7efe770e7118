"""Rows in a model's coding, and their reduction."""

import operator
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, reduce

import numpy as np

from bayesreg.arrays import Array, blocks
from bayesreg.data.coding import Coding, numeric
from bayesreg.data.columns import Columns
from bayesreg.data.expression import Expression
from bayesreg.data.reduction import Reduction


@dataclass(frozen=True)
class Rows:
    """Complete rows in the model's coding. Each array is worked out when first asked for."""

    columns: Columns
    coding: Coding
    weights_column: str | None

    def __len__(self) -> int:
        return len(self.columns)

    @cached_property
    def X(self) -> Array:
        return self.coding.matrix(self.columns)

    @cached_property
    def y(self) -> Array:
        """The formula's left side."""
        return self.coding.response(self.columns)

    @cached_property
    def offset(self) -> Array:
        return self.coding.offset(self.columns)

    @property
    def target(self) -> Array:
        """What Xβ is to explain: the left side less any offset."""
        return self.y - self.offset if self.coding.formula.offsets else self.y

    @cached_property
    def weights(self) -> Array:
        if self.weights_column is None:
            return np.ones(len(self))
        weights: Array = numeric(Expression(self.weights_column), self.columns, {})
        advice = "Weights are precisions; to leave a row out, remove it from the data."
        self.columns.refuse(weights <= 0, "The weight is not positive", advice)
        return weights

    def take(self, rows: slice | Array) -> "Rows":
        return replace(self, columns=self.columns.take(rows))

    def blocks(self, width: int = 0, *, at_least: int = 1) -> Iterator["Rows"]:
        """These rows in pieces small enough to hold X, or `width` numbers a row, for each."""
        pieces = list(blocks(len(self), max(width, len(self.coding.names)), at_least=at_least))
        return iter([self]) if len(pieces) <= 1 else map(self.take, pieces)

    def reduce(self, target: Array | None = None) -> Reduction:
        """Reduce [1 X y], with `target` in the place of y if it is given."""
        ones = not self.coding.formula.intercept  # the first column is 1 whether or not X has it
        width = ones + len(self.coding.names) + 1
        if not len(self):  # the types of empty columns mean nothing, so they are not coded
            return Reduction.of(np.empty((0, width)), None)
        target = self.target if target is None else target
        weights = None if self.weights_column is None else self.weights

        def reduced(part: slice) -> Reduction:
            columns = self.columns if part == slice(0, len(self)) else self.columns.take(part)
            rows = np.empty((len(columns), width), order="F")
            rows[:, 0], rows[:, -1] = 1, target[part]
            self.coding.fill(rows[:, ones:-1], columns)
            return Reduction.of(rows, None if weights is None else weights[part])

        parts = blocks(len(self), width, at_least=8 * width)
        with np.errstate(over="ignore", invalid="ignore"):  # Design names the column at fault
            return reduce(operator.or_, map(reduced, parts))
