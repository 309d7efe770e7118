"""The allow-list: which syntax may become an Expression."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np

from bayesreg import limits
from bayesreg.data import bases, transforms
from bayesreg.data.expression import OPERATORS, Expression
from bayesreg.data.options import CATEGORIES, literals, options_of
from bayesreg.data.spelling import spelt
from bayesreg.data.syntax import COMPARISONS, Node
from bayesreg.errors import BayesregError

FUNCTIONS = (
    *CATEGORIES,
    *transforms.ELEMENTWISE,
    *transforms.STANDARDISING,
    *transforms.DAYS_IN,
    *bases.OPTIONS,
)
CONSTANTS = {"pi": math.pi, "TRUE": 1, "True": 1, "FALSE": 0, "False": 0}
_MEANT = {
    "ln": "log(x)",
    "mean": "center(x)",
    "std": "scale(x)",
    "sd": "scale(x)",
    "ordered": "C(x)",
    "interaction": "g:h",
    "ifelse": "an indicator, such as I(x > 3)",
    "pmax": "a hinge as I((x - 3) * (x > 3))",
    "as.numeric": "the column alone, or days(t) for dates",
    "as.Date": "days(t)",
}


@dataclass(frozen=True)
class FactorReader:
    """Turns a tree into an Expression, refusing whatever is not on the allow-list."""

    available: Collection[str]  # the data's columns, which come before constants

    def read(self, node: Node, depth: int = 0) -> Expression:
        limits.require(depth, limits.FORMULA_DEPTH, "nested operations", "Compute a column first.")
        node = node.bare
        match node.kind, node.word, node.parts:
            case "name", name, _ if name in CONSTANTS and name not in self.available:
                return _constant(name, CONSTANTS[name])
            case "name" | "quoted", name, _:
                return Expression(name)
            case "number", digits, _:
                return _constant(digits, float(digits))
            case "text", text, _:
                return _constant(repr(text), text)
            case "list", "{", [inner]:  # formulaic's spelling of I()
                return self.read(inner, depth + 1)
            case "call", _, _:
                return self._call(node, depth)
            case "prefix", "+", [inner]:
                return self.read(inner, depth + 1)
            case "prefix", sign, [inner]:
                operand = self._inner(inner, depth)
                return Expression(spelt(node), "negative" if sign == "-" else sign, (operand,))
            case "infix", "%in%", [left, right]:
                choices = [_constant(repr(each), each) for each in literals(right)]
                return Expression(spelt(node), "%in%", (self._inner(left, depth), *choices))
            case "infix", sign, [left, right] if sign in OPERATORS:
                operands = (self._inner(left, depth), self._inner(right, depth))
                if sign in COMPARISONS and left.is_infix(*COMPARISONS):
                    raise BayesregError("Comparisons do not chain. Write I(1 < x & x < 3).")
                return Expression(spelt(node), sign, operands)
        hint = " To compare, write ==." if node.kind == "keyword" else ""
        raise BayesregError(f"{spelt(node)} is not allowed in a formula.{hint}")

    def _inner(self, node: Node, depth: int) -> Expression:
        inner = self.read(node, depth + 1)
        _require_nestable(inner)
        return inner

    def _call(self, node: Node, depth: int) -> Expression:
        function, label = _function(node.word), spelt(node)
        if not node.parts:
            raise BayesregError(f"{label} needs a column to work on.")
        first, *rest = node.parts
        if function == "log" and len(rest) == 1:
            (base,) = rest[0].parts if (rest[0].kind, rest[0].word) == ("keyword", "base") else rest
            return _logarithm(label, self._inner(first, depth), self._inner(base, depth))
        options = options_of(function, rest, label)
        operand = self.read(first, depth + 1)
        function = "C" if function in CATEGORIES else function
        if function == operand.operation == "C":  # as in relevel(factor(k), "2")
            return Expression(label, "C", operand.operands, operand.options | options)
        _require_nestable(operand)
        if function in transforms.DAYS_IN and operand.operation != "column":
            raise BayesregError(f"{label} needs one column of dates, as in {function}(t).")
        if function not in transforms.ELEMENTWISE and not operand.variables:
            raise BayesregError(f"{label} needs a column to work on.")
        return Expression(label, function, (operand,), options)


def _require_nestable(inner: Expression) -> None:
    if inner.operation in ("C", "offset", *bases.OPTIONS):
        raise BayesregError(f"{inner.label} must stand by itself, not inside another expression.")


def _function(called: str) -> str:
    function = called.rpartition("::")[2].removeprefix("np.").removeprefix("numpy.")
    if function in FUNCTIONS:
        return function
    meant = _MEANT.get(function) or _MEANT.get(function.rpartition(".")[2])
    hint = f" Write {meant}." if meant else ""
    raise BayesregError(
        f"A formula cannot call {called}().{hint} It can call: {', '.join(FUNCTIONS)}."
    )


def _constant(label: str, value: Any) -> Expression:
    value = value if isinstance(value, str) else np.float64(value)
    return Expression(label, "constant", options={"value": value})


def _logarithm(label: str, x: Expression, base: Expression) -> Expression:
    if base.operation == "constant" and base.label in ("2", "10"):
        return Expression(label, f"log{base.label}", (x,))
    natural = tuple(Expression(f"log({each.label})", "log", (each,)) for each in (x, base))
    return Expression(label, "/", natural)
