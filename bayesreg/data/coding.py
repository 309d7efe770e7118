"""How a formula's terms become numeric columns, the same way for the data and for new rows."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import combinations, product
from typing import Any

import numpy as np
import pandas as pd

from bayesreg import limits
from bayesreg.arrays import Array
from bayesreg.data import bases, dates
from bayesreg.data.columns import Columns
from bayesreg.data.expression import Expression, State
from bayesreg.data.formula import Formula
from bayesreg.data.levels import places
from bayesreg.data.terms import Term, term_label
from bayesreg.data.values import level_label
from bayesreg.errors import BayesregError, listing, unknown_name

__all__ = ["INTERCEPT", "Coding", "categories", "level_label", "loosely", "numeric"]

INTERCEPT = "Intercept"

# A factor, and whether a category gives up one level because earlier columns already span it.
type _Piece = tuple[Expression, bool]


@dataclass(frozen=True)
class Coding:
    formula: Formula
    state: State

    def __post_init__(self) -> None:
        width = sum(math.prod(map(self._width, each)) for _, each in self._products)
        limits.require(width, limits.COLUMNS, "design columns", "Use fewer terms or categories.")
        for name, times in Counter(self.names).items():
            if times > 1:
                raise BayesregError(f"Two coefficients would be named {name!r}. Rename the column.")

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The coefficients, intercept first."""
        return tuple(name for names in self._names_by_term.values() for name in names)

    @cached_property
    def terms(self) -> dict[str, list[int]]:
        """Where each term's columns are."""
        position = iter(range(len(self.names)))
        return {term: [next(position) for _ in each] for term, each in self._names_by_term.items()}

    def positions(self, term: str) -> list[int]:
        """The columns of a term, or the one column of a coefficient, however it is spaced."""
        known = {name: [j] for j, name in enumerate(self.names)} | self.terms
        if isinstance(term, str):
            if term in known:
                return known[term]
            loose = {loosely(name): found for name, found in known.items()}
            for spelling in (term, term.removeprefix("beta[").removesuffix("]")):
                if loosely(spelling) in loose:
                    return loose[loosely(spelling)]
        raise unknown_name("coefficient", term, known)

    def levels(self, factor: Expression) -> list[Any] | None:
        """A category's levels, reference first; None for a numeric factor."""
        return self.state.get(factor.label, {}).get("levels")  # type: ignore[no-any-return]

    def codes(self, factor: Expression, columns: Columns) -> Array:
        """Each row's place among a category's levels."""
        levels, values = self.levels(factor) or [], categories(factor, columns, self.state)
        codes = places(values.categories, levels)[values.codes]
        if (codes < 0).any():
            stranger = values[codes.argmin()]
            shown = repr(stranger) if isinstance(stranger, str) else f"the number {stranger:g}"
            known = f"The model knows only these levels: {listing(map(level_label, levels))}."
            columns.refuse(codes < 0, f"The category {factor.label} has {shown}", known)
        return codes

    def fill(self, out: Array, columns: Columns) -> Array:
        """Write the design matrix of complete rows into `out`."""
        targets = iter(out.T)
        if self.formula.intercept:
            next(targets)[:] = 1
        for _, pieces in self._products:
            coded = [self._code(piece, columns) for piece in reversed(pieces)]
            for factors in product(*coded):
                next(targets)[:] = reduce(np.multiply, factors)
        return out

    def matrix(self, columns: Columns) -> Array:
        return self.fill(np.empty((len(columns), len(self.names)), order="F"), columns)

    def response(self, columns: Columns) -> Array:
        """The formula's left side."""
        return numeric(self.formula.response, columns, self.state)

    def offset(self, columns: Columns) -> Array:
        offsets = (numeric(each, columns, self.state) for each in self.formula.offsets)
        return sum(offsets, np.zeros(len(columns)))

    def _code(self, piece: _Piece, columns: Columns) -> list[Array]:
        factor, reduced = piece
        if (levels := self.levels(factor)) is None:
            values = numeric(factor, columns, self.state)
            return values if isinstance(values, list) else [values]
        codes = self.codes(factor, columns)
        dummies = [(codes == level) * 1.0 for level in range(len(levels))]
        if reduced and factor.options.get("sum"):
            return [dummy - dummies[-1] for dummy in dummies[:-1]]
        return dummies[reduced:]

    def _width(self, piece: _Piece) -> int:
        return len(self._piece_names(piece))

    def _piece_names(self, piece: _Piece) -> list[str]:
        factor, reduced = piece
        if (levels := self.levels(factor)) is not None:
            labels = [level_label(level) for level in levels]
            if reduced and factor.options.get("sum"):
                return [f"{factor.label}[S.{label}]" for label in labels[:-1]]
            return [
                f"{factor.label}[{('T.' if reduced else '')}{label}]" for label in labels[reduced:]
            ]
        if factor.operation in bases.OPTIONS:
            width = bases.width(factor.operation, factor.options)
            return [f"{factor.label}[{k + 1}]" for k in range(width)]
        return [factor.label]

    @cached_property
    def _names_by_term(self) -> dict[str, list[str]]:
        names = {INTERCEPT: [INTERCEPT]} if self.formula.intercept else {}
        for term, pieces in self._products:
            crossed = product(*map(self._piece_names, reversed(pieces)))
            names.setdefault(term_label(term), []).extend(
                ":".join(reversed(each)) for each in crossed
            )
        return names

    @cached_property
    def _products(self) -> list[tuple[Term, list[_Piece]]]:
        """Each term as products of coded factors that add nothing spanned before it."""
        spanned: set[frozenset[Expression]] = {frozenset()} if self.formula.intercept else set()
        products = []
        for term in self.formula.terms:
            crossed = [factor for factor in term if self.levels(factor) is not None]
            numbers = frozenset(term).difference(crossed)
            limits.require(2 ** len(crossed), limits.COLUMNS, "design columns", "Cross fewer.")
            new = [each for each in _subsets(crossed) if numbers | each not in spanned]
            spanned.update(numbers | each for each in new)
            for reduced in _merged(new):
                used = (factor for factor in term if factor in numbers or factor in reduced)
                products.append((term, [(factor, reduced.get(factor, False)) for factor in used]))
        return products


def numeric(expression: Expression, columns: Columns, state: State) -> Any:
    """The expression's values, which must be finite numbers."""
    values = expression.evaluate(columns.values, state)
    if isinstance(values, pd.Categorical):
        example = f", such as {values[0]!r}" if len(values) else ""
        raise BayesregError(
            f"Column {expression.label!r} must hold numbers, but holds text{example}."
        )
    if dates.is_temporal(values):
        raise dates.needs_unit(expression.label)
    if expression.operation != "column":  # plain columns were checked when they were copied
        wrong = ~np.isfinite(np.atleast_2d(values)).all(axis=0)
        if wrong.any():
            row = wrong.argmax()
            inputs = (f"{name} = {columns.values[name][row]}" for name in expression.variables)
            fault = f"{expression.label} is undefined or infinite"
            columns.refuse(wrong, fault, f"There, {', '.join(inputs)}.")
    return values


def categories(factor: Expression, columns: Columns, state: State) -> pd.Categorical:
    """A category's value in each row."""
    inner = factor.operands[0] if factor.operation == "C" else factor
    if inner.operation == "column":
        return pd.Categorical(factor.evaluate(columns.values, state))
    return pd.Categorical(numeric(inner, columns, state))


def _subsets(factors: list[Expression]) -> Iterator[frozenset[Expression]]:
    for size in range(len(factors) + 1):
        yield from map(frozenset, combinations(factors, size))


def _merged(subsets: list[frozenset[Expression]]) -> list[dict[Expression, bool]]:
    """Join 1 and a category's contrasts into its full set of dummies, wherever both are new."""
    merged: list[dict[Expression, bool]] = []
    for subset in subsets:
        current = dict.fromkeys(subset, True)
        while smaller := [
            each
            for each in merged
            if each.items() < current.items()
            and [current[factor] for factor in current.keys() - each.keys()] == [True]
        ]:
            merged.remove(smaller[0])
            current = dict.fromkeys(current, False) | smaller[0]
        merged.append(current)
    return merged


def loosely(name: str) -> str:
    """What is left of a name without its spacing, quoting and order of factors."""
    plain = name.replace(" ", "").replace("`", "").replace("^", "**").replace('"', "'")
    return ":".join(sorted(plain.split(":")))
