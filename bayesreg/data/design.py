"""A formula bound to its rows: their coding, their reduction, and the rows themselves on demand."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from bayesreg import limits
from bayesreg.arguments import finite
from bayesreg.arrays import Array
from bayesreg.data import provenance
from bayesreg.data.cells import empty_cells
from bayesreg.data.coding import Coding
from bayesreg.data.columns import Columns, select
from bayesreg.data.formula import Formula
from bayesreg.data.learning import learn, with_signs_of
from bayesreg.data.precision import without_rounding
from bayesreg.data.reduction import Reduction, System
from bayesreg.data.response import log_jacobian
from bayesreg.data.rows import Rows
from bayesreg.data.sources import InMemory, Source
from bayesreg.data.tables import column_names, is_polars
from bayesreg.errors import BayesregError

if TYPE_CHECKING:
    from bayesreg.files import Record

GIVEN_WEIGHTS = "(weights)"  # the column that weights given as an array are kept under


@dataclass(frozen=True)
class Design:
    source: Source
    coding: Coding
    weights_column: str | None
    reduction: Reduction
    dropped: int  # rows left out for a missing value
    # By column of dates, the order in 01/04/1999, for new rows that do not show it themselves.
    dayfirst: Mapping[str, bool | None] = field(default_factory=dict)
    reading: "Record | None" = None  # what reading a file decided, if anything

    @classmethod
    def of(
        cls, formula: Formula, source: Source, weights: str | None, coding: Coding | None = None
    ) -> "Design":
        """Reduce the source's rows, under a coding learnt from them unless one is given."""
        coding = coding or learn(formula, source)
        shorter = (
            min(len(coding.names), len(source.first()))
            if isinstance(source, InMemory)
            else len(coding.names)
        )
        limits.require(
            shorter, limits.SHORTER_SIDE, "design columns for so many rows", "Use fewer."
        )

        def summarise(table: Columns) -> tuple[Reduction, int]:
            return Rows(table, coding, weights).reduce(), len(table.dropped)

        reduction, dropped = source.fold(summarise, lambda a, b: (a[0] | b[0], a[1] + b[1]))
        design = cls(source, coding, weights, reduction, dropped)
        design._require_moderate_slopes()
        exact = without_rounding(reduction, coding, source.first)
        return design if exact is reduction else replace(design, reduction=exact)

    def __post_init__(self) -> None:
        sizes = np.abs(self.reduction.factor).max(axis=0)[1:]
        wrong = ~(sizes < limits.MAGNITUDE) | ((sizes > 0) & (sizes < 1 / limits.MAGNITUDE))
        if wrong.any():
            names = (*self.names[self.formula.intercept :], self.formula.response.label)
            raise BayesregError(
                f"The values of {names[wrong.argmax()]} lie outside 1e-100 to 1e100 in size, too "
                "extreme to square. Change their units."
            )

    def _require_moderate_slopes(self) -> None:
        *sizes, response = np.abs(self.reduction.factor).max(axis=0)[1:]
        for name, size in zip(self.names[self.formula.intercept :], sizes, strict=True):
            if size and response and not 1 / limits.SLOPE < response / size < limits.SLOPE:
                raise BayesregError(
                    f"{self.formula.response.label} and {name} differ in size by more than "
                    f"{limits.SLOPE:g} times, so the slope is too extreme to square. Change their "
                    "units."
                )

    @property
    def formula(self) -> Formula:
        return self.coding.formula

    @property
    def names(self) -> tuple[str, ...]:
        return self.coding.names

    @property
    def n(self) -> int:
        return self.reduction.n

    @property
    def streamed(self) -> bool:
        return not isinstance(self.source, InMemory)

    @cached_property
    def system(self) -> System:
        return self.reduction.system(self.formula.intercept)

    @cached_property
    def empty_cells(self) -> str:
        """A sentence that names the combinations of levels that no row has, if there are any."""
        with suppress(BayesregError):  # without the rows, only the columns can be named
            if not self.system.full_rank:
                return empty_cells(self.coding, self.source.tables())
        return ""

    def rows(self, purpose: str = "This") -> Rows:
        """All the rows at once. `purpose` is named in the error if the data is streamed."""
        return self._bind(self.source.whole(purpose))

    def blocks(self, width: int = 0) -> Iterator[Rows]:
        """One pass over all the rows, in order, in pieces of bounded size."""
        for table in self.source.tables():
            if len(table):
                yield from self._bind(table).blocks(width)

    @cached_property
    def log_jacobian(self) -> Array | float | None:
        """By row, log |d left side / d response column|; None if that is not one-to-one."""
        if self.formula.response.operation == "column":
            return 0.0
        return log_jacobian(self.coding, filter(len, self.source.tables()))

    @property
    def has_density(self) -> bool:
        """Whether a density of the left side can be put on the scale of the response column."""
        return self.log_jacobian is not None and bool(np.isfinite(self.log_jacobian).all())

    def require_density(self, purpose: str) -> None:
        if not self.has_density:
            left, column = self.formula.response.label, self.formula.response_column
            raise BayesregError(
                f"{purpose} is on the scale of {column}, and {left} is not a smooth one-to-one "
                f"function of it on this data. Make {left} a column, or use br.compare."
            )

    def subset(self, rows: Array, coding: Coding | None = None) -> "Design":
        """The design as if these rows, by position, were all the data, or else in `coding`."""
        table = self.source.whole("Splitting the data").take(rows)
        return Design.of(self.formula, InMemory(table), self.weights_column, coding)

    def new_rows(self, data: Any, weights: Any, *, response: Sequence[str] = ()) -> Rows:
        """The predictors and `response` columns of new data, which may have missing values."""
        names = list(dict.fromkeys((*response, *self.formula.predictors)))
        known = (each for each in self.formula.factors if self.coding.levels(each) is not None)
        labels = {each.label for each in known} | self.formula.labels
        dates = {name: self.dayfirst.get(name) for name in self.formula.dates}
        if self.weights_column is None:
            if weights is not None:
                raise BayesregError("This model has no weights, so new rows take none.")
            return self._bind(select(data, names, labels, dates=dates))
        weights = self._new_weights(data, weights)
        if not is_polars(weights) and not np.ndim(weights):
            count = len(select(data, names[:1], labels, dates=dates))
            weights = np.full(count, finite("weights", weights))
        # Under a name of their own, since the weights' column may be a predictor too.
        table = select(data, names, labels, {GIVEN_WEIGHTS: weights}, dates)
        return Rows(table, self.coding, GIVEN_WEIGHTS)

    def extended(self, data: Any, weights: Any) -> "Design":
        """With more rows, in the same coding. The earlier rows are not read again."""
        more = self.new_rows(data, weights, response=self.formula.response.variables)
        table = more.columns.complete()
        if name := self.weights_column:
            values = dict(table.values)
            given = values.pop(GIVEN_WEIGHTS)
            if not np.array_equal(values.setdefault(name, given), given):
                raise BayesregError(f"The weights are the column {name!r}, so leave weights= out.")
            table = replace(table, values=values)
        reduction = self.reduction | self._bind(table).reduce()
        source = self.source.followed_by(table)
        if len(table):
            at_hand = InMemory(table) if self.streamed else source
            reduction = without_rounding(reduction, self.coding, at_hand.first)
        return replace(
            self,
            source=source,
            coding=with_signs_of(table, self.coding) if len(table) else self.coding,
            reduction=reduction,
            reading=provenance.joined(self.reading, provenance.reading_of(data)),
            dropped=self.dropped + len(table.dropped),
        )

    def _bind(self, table: Columns) -> Rows:
        return Rows(table, self.coding, self.weights_column)

    def _new_weights(self, data: Any, weights: Any) -> Any:
        if weights is None and self.weights_column in column_names(data):
            weights = self.weights_column
        if weights is None:
            raise BayesregError(
                "This model is weighted, so the new rows need weights too: pass weights= as a "
                "column name, an array or one number."
            )
        return select(data, [weights]).values[weights] if isinstance(weights, str) else weights
