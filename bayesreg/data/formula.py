"""Reading a formula. formulaic expands the terms; we refuse what it would silently misread."""

import ast
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import Any

from bayesreg import limits
from bayesreg.data.expression import Expression
from bayesreg.data.syntax import Reader
from bayesreg.errors import BayesregError

type Term = tuple[Expression, ...]

_TOKEN = re.compile(
    r"""(?P<kept> "[^"]*" | '[^']*' | %in%
          | (?<![\w.]) (?:\d+\.?\d*|\.\d+) (?:[eE][-+]?\d+)? (?![\w.])  # a number
          | [\w.]+ (?=\s*\( | \s*=(?!=))                                # a function or keyword
          | [,=] \s* (?:True|False|Sum|contr\.sum) (?![\w.]) )
      | `(?P<quoted> [^`]+ )`
      | (?P<bare> \w [\w.\u0300-\u036f]* )""",
    re.VERBOSE,
)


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


def quoted(name: str) -> str:
    """A column's name as a formula must spell it."""
    return name if name.replace(".", "_").isidentifier() else f"`{name}`"


def parse(text: object, available: Callable[[], Sequence[Any]] = list) -> Formula:
    """Read `text`, in which a dot stands for the `available` columns that the left side omits."""
    if not isinstance(text, str):
        raise BayesregError(
            f"The formula comes first, as text such as 'y ~ x'; got {type(text).__name__}."
        )
    advice = "For many predictors, write 'y ~ .' or pass an array to rls()."
    limits.require(len(text), limits.FORMULA_CHARACTERS, "characters in the formula", advice)
    has_dot = "." in _TOKEN.sub("", text)
    return _parse(text.strip(), tuple(map(str, available())) if has_dot else ())


@lru_cache(maxsize=256)
def _parse(text: str, available: tuple[str, ...]) -> Formula:
    from formulaic.errors import FormulaicError

    try:
        return _Parser(text, available).formula()
    except (FormulaicError, SyntaxError, RecursionError, MemoryError):
        raise BayesregError(
            f"Cannot read the formula {text[:200]!r}. Write it as 'y ~ x + z', with backticks "
            "round a name that has spaces or signs: `dose (mg)`."
        ) from None


class _Parser:
    """Columns go through formulaic and Python's parser as placeholders, so any name is safe."""

    def __init__(self, text: str, available: tuple[str, ...]) -> None:
        self.text, self.available = text, available
        self.placeholders: dict[str, str] = {}
        self.names: dict[str, str] = {}
        self.others: list[str] = []  # what a dot stands for
        self.nesting: list[Expression] = []
        self.removals: list[Any] = []
        self.reader = Reader(self.names, self.restore)

    def formula(self) -> Formula:
        from formulaic.parser import DefaultFormulaParser

        left, right = self.sides()
        response = self.expression(left)
        if not response.variables or response.operation in ("C", "offset", "poly", "bs"):
            raise BayesregError(
                f"The response must be one column of numbers; got {response.label}."
            )
        self.others = [self.hide(name) for name in self.available if name not in response.variables]
        parser = DefaultFormulaParser(feature_flags=set())
        self.size(parser.get_ast(right))
        context = {
            "__formulaic_variables_available__": self.others,
            "__formulaic_variables_used_lhs__": [],
        }
        expanded = parser.get_terms(right, context=context).root
        spelt = [[factor.expr for factor in term.factors] for term in expanded]
        terms = [tuple(map(self.factor, term)) for term in spelt if term != ["1"]]
        offsets = [term for term in terms if any(each.operation == "offset" for each in term)]
        if any(len(term) > 1 for term in offsets):
            raise BayesregError("An offset cannot be part of an interaction.")
        formula = Formula(
            self.text,
            response,
            ["1"] in spelt,
            tuple(sorted((term for term in terms if term not in offsets), key=len)),
            tuple(term[0] for term in offsets),
            tuple(self.nesting),
            tuple(self.excepted(context)),
        )
        if not formula.terms and not formula.intercept:
            raise BayesregError(f"The formula {self.text!r} has no coefficient to estimate.")
        if formula.response_column in formula.predictors:
            raise BayesregError(f"The response {formula.response_column!r} is also a predictor.")
        return formula

    def excepted(self, context: dict[str, Any]) -> Iterator[str]:
        """Check each minus sign. Whether a dot's exceptions exist is for the data to say."""
        for *before, removed in (node.args for node in self.removals):
            there = [term for each in before for term in each.to_terms(context=context)]
            for term in removed.to_terms(context=context):
                if str(term) in self.names and any("." in _leaves(each) for each in before):
                    yield self.names[str(term)]
                elif term not in there:
                    name = self.restore(str(term))
                    raise _arithmetic(f"A minus sign removes a term, and there is no {name}")

    def sides(self) -> list[str]:
        def token(match: re.Match[str]) -> str:
            if match["kept"] == "as.factor":  # Python's parser would stop at the keyword
                return "factor"
            return match["kept"] or self.hide(match["quoted"] or match["bare"])

        hidden = _TOKEN.sub(token, self.text).replace("\n", " ")
        hidden = re.sub(r"""("[^"]*"|'[^']*')|\^""", lambda match: match[1] or "**", hidden)
        depth = max(accumulate(((c in "([{") - (c in ")]}") for c in hidden), initial=0))
        limits.require(depth, limits.FORMULA_NESTING, "nested brackets", "Simplify the formula.")
        sides = [side.strip() for side in hidden.split("~")]
        if len(sides) != 2 or not all(sides):
            raise SyntaxError(self.text)
        if re.search(r"\|\s*_\d+_\s*\)|^[^(]*\|", sides[1]):
            raise BayesregError("Group effects such as (1 | g) are out of scope; Bambi fits them.")
        return sides

    def hide(self, name: str) -> str:
        placeholder = self.placeholders.setdefault(name, f"_{len(self.placeholders)}_")
        self.names[placeholder] = name
        return placeholder

    def restore(self, text: str) -> str:
        def name(match: re.Match[str]) -> str:
            return quoted(self.names[match[0]]) if match[0] in self.names else match[0]

        return re.sub(r"""'[^']*'|\b_\d+_\b""", name, text)

    def expression(self, code: str) -> Expression:
        if code in self.names:
            return Expression(self.names[code])
        return self.reader.read(ast.parse(code, mode="eval").body)

    def factor(self, code: str) -> Expression:
        if not (factor := self.expression(code)).variables:
            raise _arithmetic(f"{factor.label} is a constant, not a term")
        return factor

    def size(self, node: Any) -> float:
        """An upper bound on the work of expanding `node`, found without expanding it."""
        total = 0.0
        while _symbol(node) in ("+", "-"):  # a loop, since a long sum is a deep tree
            *before, last = node.args
            if _symbol(node) == "-" and _leaves(last) != {"1"}:
                self.removals.append(node)
            total += self.size(last)
            if not before:
                return total
            node = before[0]
        total += self.product_size(node)
        limits.require(total, limits.COLUMNS, "terms in the formula", "Use fewer interactions.")
        return total

    def product_size(self, node: Any) -> float:
        if (symbol := _symbol(node)) in (None, "."):
            return len(self.others) if symbol else 1
        left, right = node.args
        if symbol == "**":
            if len(_leaves(left) - {"1"}) < 2 and _leaves(left) != {"."}:
                raise _arithmetic("In a formula, ^ and ** cross terms and do not raise to a power")
            if not str(right).isdigit():
                raise SyntaxError(self.text)
            return self.size(left) ** min(int(str(right)), 30)
        if not _symbol(left) and _leaves(left) == _leaves(right):
            raise _arithmetic("A term crossed with itself is only that term")
        if any(not _symbol(side) and str(side)[0].isdigit() for side in node.args):
            raise _arithmetic("In a formula, *, / and : combine terms and do no arithmetic")
        if symbol == "/":
            self.nesting += map(self.factor, sorted(_leaves(left) - {".", "1"}))
        a, b = self.size(left), self.size(right)
        return a * b + (a + b if symbol == "*" else 0)


def _symbol(node: Any) -> str | None:
    return node.operator.symbol if hasattr(node, "operator") else None


def _leaves(node: Any) -> set[str]:
    def tokens() -> Iterator[str]:
        pending = [node]
        while pending:
            if (each := pending.pop()) and _symbol(each) not in (None, "."):
                pending += each.args
            else:
                yield _symbol(each) or str(each)

    return set(tokens())


def _arithmetic(fault: str) -> BayesregError:
    return BayesregError(f"{fault}. For arithmetic, use I(), as in I(x**2), I(x / z) or I(x - z).")
