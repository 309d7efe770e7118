"""A formula: its response, and the terms that its right side expands to."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

from bayesreg import limits
from bayesreg.data import bases, transforms
from bayesreg.data.expression import Expression
from bayesreg.data.factors import CONSTANTS, FactorReader
from bayesreg.data.spelling import quoted
from bayesreg.data.syntax import Node, tree, unreadable
from bayesreg.data.terms import Expander, Term
from bayesreg.errors import BayesregError

__all__ = ["Formula", "Term", "parse", "quoted"]


@dataclass(frozen=True)
class Formula:
    text: str
    response: Expression
    intercept: bool
    terms: tuple[Term, ...]
    offsets: tuple[Expression, ...] = ()
    nesting: tuple[Expression, ...] = ()  # left of a "/", which is right for categories only
    excepted: tuple[str, ...] = ()  # the columns taken out of a dot

    @classmethod
    def of_columns(cls, response: str, predictors: Sequence[str], intercept: bool) -> "Formula":
        right = ([] if intercept else ["0"]) + [quoted(name) for name in predictors]
        text = f"{quoted(response)} ~ {' + '.join(right) or 1}"
        terms = tuple((Expression(name),) for name in predictors)
        return cls(text, Expression(response), intercept, terms)

    @cached_property
    def factors(self) -> tuple[Expression, ...]:
        return tuple(dict.fromkeys(factor for term in self.terms for factor in term))

    @cached_property
    def predictors(self) -> tuple[str, ...]:
        """The columns that the right side uses."""
        right = (*self.factors, *self.offsets)
        return tuple(dict.fromkeys(name for each in right for name in each.variables))

    @cached_property
    def variables(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((*self.response.variables, *self.predictors)))

    @property
    def response_column(self) -> str:
        return self.response.variables[0]

    @cached_property
    def labels(self) -> frozenset[str]:
        """The columns that the formula declares to be categories, whatever they look like."""
        declared = (each.operands[0] for each in self.factors if each.operation == "C")
        return frozenset(each.label for each in declared if each.operation == "column")

    @cached_property
    def dates(self) -> frozenset[str]:
        """The columns that the formula declares to be dates or durations."""
        steps = (each for each in self.steps if each.operation in transforms.DAYS_IN)
        return frozenset(each.variables[0] for each in steps)

    @cached_property
    def steps(self) -> tuple[Expression, ...]:
        """Every part of every expression, inner ones first."""
        expressions = (self.response, *self.factors, *self.offsets)
        return tuple(dict.fromkeys(part for each in expressions for part in each.walk()))


def parse(
    text: object, available: Callable[[], Sequence[Any]] = list, weights: str | None = None
) -> Formula:
    """Read `text`, in which a dot stands for the columns other than the left side's and `weights`.

    The `available` columns are asked for only if a dot or a constant such as `pi` depends on them.
    """
    if not isinstance(text, str):
        raise BayesregError(
            f"The formula comes first, as text such as 'y ~ x'; got {type(text).__name__}."
        )
    advice = "For many predictors, write 'y ~ .' or pass an array to rls()."
    limits.require(len(text), limits.FORMULA_CHARACTERS, "characters in the formula", advice)
    text = text.strip()
    try:
        columns = tuple(map(str, available())) if _depends_on_columns(text) else ()
        return _parse(text, columns, weights)
    except RecursionError:
        raise unreadable(text, "its operations are nested too deeply") from None


@lru_cache(maxsize=256)
def _depends_on_columns(text: str) -> bool:
    names = {node.word for node in tree(text).walk() if node.kind == "name"}
    return not names.isdisjoint([".", *CONSTANTS])


@lru_cache(maxsize=256)
def _parse(text: str, available: tuple[str, ...], weights: str | None) -> Formula:
    left, right = _sides(text)
    reader = FactorReader(available)
    response = reader.read(left)
    if not response.variables or response.operation in ("C", "offset", *bases.OPTIONS):
        raise BayesregError(f"The response must be one column of numbers; got {response.label}.")
    dot = [name for name in available if name not in (*response.variables, weights)]
    expander = Expander(reader, dot)
    expanded = expander.expand(right)
    terms, offsets = [], []
    for term in expanded.listed:
        if all(factor.operation != "offset" for factor in term):
            terms.append(term)
        elif len(term) == 1:
            offsets.append(term[0])
        else:
            raise BayesregError("An offset cannot be part of an interaction.")
    formula = Formula(
        text,
        response,
        intercept=expanded.intercept is not False,
        terms=tuple(sorted(terms, key=len)),
        offsets=tuple(offsets),
        nesting=tuple(expander.nesting),
        excepted=tuple(expander.excepted),
    )
    if not formula.terms and not formula.intercept:
        raise BayesregError(f"The formula {text!r} has no coefficient to estimate.")
    if formula.response_column in formula.predictors:
        raise BayesregError(f"The response {formula.response_column!r} is also a predictor.")
    return formula


def _sides(text: str) -> tuple[Node, ...]:
    root = tree(text)
    if not root.is_infix("~") or sum(node.is_infix("~") for node in root.walk()) > 1:
        raise unreadable(text, "it needs one ~, between the response and the terms")
    return root.parts
