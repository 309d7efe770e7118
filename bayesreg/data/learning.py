"""Learning a formula's constants and levels from all the rows, in as few passes as it takes."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from bayesreg import limits
from bayesreg.data import bases, transforms
from bayesreg.data.coding import Coding, level_label, numeric
from bayesreg.data.columns import Columns
from bayesreg.data.expression import Expression, State
from bayesreg.data.formula import Formula
from bayesreg.data.sources import Source
from bayesreg.errors import BayesregError, listing


def learn(formula: Formula, source: Source) -> Coding:
    first = source.first()
    categories = [each for each in formula.factors if _is_category(each, first)]
    if factor := next((each for each in formula.nesting if each not in categories), None):
        raise BayesregError(
            f"In a formula, / nests a term in a category, and {factor.label} is a number. For a "
            "ratio, use I(), as in I(x / z)."
        )
    expressions = (formula.response, *formula.factors, *formula.offsets)
    transformed = (part for each in expressions for part in each.walk() if part.learns)
    pending = list(dict.fromkeys((*transformed, *categories)))
    state: dict[str, Any] = {}
    while pending:  # one pass for each depth at which such steps are nested
        ready = [
            e for e in pending if not any(p in pending for p in list(e.walk())[:-1] if p.learns)
        ]
        pending = [each for each in pending if each not in ready]
        mergeable = [each for each in ready if each.operation not in bases.OPTIONS]
        state |= {
            each.label: _basis(each, source, state) for each in ready if each not in mergeable
        }
        if mergeable:
            summaries = source.fold(partial(_summarise, mergeable, state), _merge)
            for each, summary in zip(mergeable, summaries, strict=True):
                state[each.label] = summary.constants(each.operation, each.label)
    return Coding(formula, state | _signs(formula, first, state))


def _signs(formula: Formula, columns: Columns, state: State) -> dict[str, Any]:
    """For each power or quotient on the left side, the sign of y's part in it: 0 if it has both."""
    signs = {}
    for step in formula.response.walk():
        for inner in step.operands if step.operation in ("**", "/") else ():
            if formula.response_column in inner.variables:
                values = numeric(inner, columns, state)
                signs[step.label] = {"sign": int((values >= 0).all()) - int((values <= 0).all())}
    return signs


@dataclass(frozen=True)
class _Levels:
    """The levels met so far, in the order that the data declares or else sorted."""

    factor: Expression
    seen: frozenset[Any]
    declared: tuple[Any, ...]
    rows: int

    def __post_init__(self) -> None:
        advice = "Is it an identifier, or a number stored as text?"
        limits.require(len(self.seen), limits.LEVELS, f"levels in {self.factor.label}", advice)

    def __or__(self, other: "_Levels") -> "_Levels":
        declared = self.declared
        if declared != other.declared:
            declared = tuple(sorted(self.seen | other.seen, key=lambda x: (isinstance(x, str), x)))
        return _Levels(self.factor, self.seen | other.seen, declared, self.rows + other.rows)

    def constants(self, function: str, label: str) -> dict[str, Any]:
        options = self.factor.options
        order = dict.fromkeys((*map(self._named, options.get("levels", ())), *self.declared))
        if "reference" in options:
            order = {self._named(options["reference"]): None} | order
        levels = [level for level in order if level in self.seen]
        if len(levels) < 2:
            raise BayesregError(f"The category {label} has only one level: {levels[0]!r}.")
        if function != "C" and len(levels) == self.rows > 5:
            raise BayesregError(
                f"Every row has its own level of {label}, so it identifies rows and cannot predict."
            )
        return {"levels": levels}

    def _named(self, wanted: object) -> Any:
        for level in self.declared:
            if wanted in (level, level_label(level)):
                return level
        known = listing(map(level_label, self.declared))
        raise BayesregError(f"{self.factor.label} has no level {wanted!r}. It has: {known}.")


def _is_category(factor: Expression, columns: Columns) -> bool:
    if factor.operation == "column":
        return isinstance(columns.values[factor.label], pd.Categorical)
    return factor.operation == "C"


def _summarise(steps: list[Expression], state: State, columns: Columns) -> list[Any]:
    def summary(step: Expression) -> Any:
        if step.learns:
            return transforms.Moments.of(numeric(step.operands[0], columns, state))
        values = pd.Categorical(step.evaluate(columns.values, state))
        seen = values.categories[np.bincount(values.codes).nonzero()[0]].tolist()
        return _Levels(step, frozenset(seen), tuple(values.categories.tolist()), len(values))

    return [summary(step) for step in steps]


def _merge(first: list[Any], second: list[Any]) -> list[Any]:
    return [a | b for a, b in zip(first, second, strict=True)]


def _basis(step: Expression, source: Source, state: State) -> bases.Constants:
    advice = "Powers such as I(x**2), and poly(x, 2, raw=True), can be streamed."
    x = numeric(step.operands[0], source.whole(step.label, advice), state)
    return bases.constants(step.operation, x, step.options, step.label)
