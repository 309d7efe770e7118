"""Learning a formula's constants and levels from all the rows, in as few passes as it takes.

Each step that learns has a summary of one batch of rows, which merges with the next by `|`.
"""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from bayesreg.data import bases, transforms
from bayesreg.data.coding import Coding, categories, numeric
from bayesreg.data.columns import Columns
from bayesreg.data.expression import Expression, State
from bayesreg.data.formula import Formula
from bayesreg.data.levels import Levels
from bayesreg.data.sources import Source
from bayesreg.errors import BayesregError


def learn(formula: Formula, source: Source) -> Coding:
    first = source.first()
    categorical = [each for each in formula.factors if _is_category(each, first)]
    if factor := next((each for each in formula.nesting if _is_number(each, first)), None):
        raise BayesregError(
            f"In a formula, / nests a term in a category, and {factor.label} is a number. For a "
            f"ratio, use I(), as in I(x / z). For levels, use C({factor.label})."
        )
    branched = _branched(formula)
    pending = [e for e in formula.steps if e.learns or e in branched] + categorical
    state: dict[str, Any] = {}
    while pending:  # one pass for each depth at which such steps are nested
        ready = [each for each in pending if _is_ready(each, state)]
        pending = [each for each in pending if not _is_ready(each, state)]
        mergeable = [each for each in ready if each.operation not in bases.OPTIONS]
        for each in ready:
            if each.operation in bases.OPTIONS:
                state[each.label] = _basis(each, source, state)
        if mergeable:
            summaries = source.fold(partial(_summarise, mergeable, branched, state), _merge)
            for each, summary in zip(mergeable, summaries, strict=True):
                state[each.label] = summary.constants()
    return Coding(formula, state)


def with_signs_of(more: Columns, coding: Coding) -> Coding:
    """The same coding, but with no branch of the left side that these further rows rule out."""
    state = dict(coding.state)
    for step, inner in _branched(coding.formula).items():
        if (state[step.label]["sign"] * numeric(inner, more, state) < 0).any():
            state[step.label] = {"sign": 0}
    return coding if state == coding.state else Coding(coding.formula, state)


@dataclass(frozen=True)
class _Signs:
    has_positive: bool
    has_negative: bool

    def __or__(self, other: "_Signs") -> "_Signs":
        return _Signs(
            self.has_positive or other.has_positive, self.has_negative or other.has_negative
        )

    def constants(self) -> dict[str, int]:
        if self.has_positive == self.has_negative:
            return {"sign": 0}
        return {"sign": 1 if self.has_positive else -1}


@dataclass(frozen=True)
class _Earliest:
    time: Any

    def __or__(self, other: "_Earliest") -> "_Earliest":
        return _Earliest(min(self.time, other.time))

    def constants(self) -> dict[str, str | None]:
        """A duration counts from 0."""
        return {"origin": str(self.time) if isinstance(self.time, np.datetime64) else None}


def _branched(formula: Formula) -> dict[Expression, Expression]:
    """Each power of the response or division by it, and the part whose sign tells its branch."""
    found = {}
    for step in formula.response.walk():
        if step.operation in ("**", "/"):
            inner = step.operands[0] if step.operation == "**" else step.operands[1]
            if formula.response_column in inner.variables:
                found[step] = inner
    return found


def _is_category(factor: Expression, columns: Columns) -> bool:
    if factor.operation == "column":
        return isinstance(columns.values[factor.label], pd.Categorical)
    return factor.operation == "C"


def _is_number(factor: Expression, columns: Columns) -> bool:
    """A term that was nested in and then removed may not be among the columns."""
    return set(factor.variables) <= columns.values.keys() and not _is_category(factor, columns)


def _is_ready(step: Expression, state: State) -> bool:
    inner = (part for operand in step.operands for part in operand.walk())
    return all(part.label in state for part in inner if part.learns)


def _summarise(
    steps: list[Expression], branched: dict[Expression, Expression], state: State, columns: Columns
) -> list[Any]:
    def summary(step: Expression) -> Any:
        if step in branched:
            values = numeric(branched[step], columns, state)
            return _Signs(bool((values > 0).any()), bool((values < 0).any()))
        if step.operation in transforms.DAYS_IN:
            return _Earliest(columns.values[step.variables[0]].min())
        if step.operation in transforms.STANDARDISING:
            values = numeric(step.operands[0], columns, state)
            return transforms.Moments.of(step.operation, step.label, values)
        return Levels.of(step, categories(step, columns, state))

    return [summary(step) for step in steps] if len(columns) else []


def _merge(first: list[Any], second: list[Any]) -> list[Any]:
    if not first or not second:  # a batch with no complete row
        return first or second
    return [a | b for a, b in zip(first, second, strict=True)]


def _basis(step: Expression, source: Source, state: State) -> bases.Constants:
    advice = "Powers such as I(x**2), and poly(x, 2, raw=True), can be streamed."
    x = numeric(step.operands[0], source.whole(step.label, advice), state)
    return bases.constants(step.operation, x, step.options, step.label)
