"""The allow-list: which Python syntax may become an Expression."""

import ast
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from bayesreg.data import transforms
from bayesreg.data.expression import Expression
from bayesreg.errors import BayesregError

_SIGNS: dict[type, str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.Pow: "**",
    ast.Mod: "%",
    ast.FloorDiv: "//",
    ast.BitAnd: "&",
    ast.BitOr: "|",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.Eq: "==",
    ast.NotEq: "!=",
}
FUNCTIONS = ("C", *transforms.ELEMENTWISE, *transforms.STANDARDISING, *transforms.BASES)


@dataclass(frozen=True)
class Reader:
    """Turns Python syntax into an Expression, refusing whatever is not on the allow-list."""

    names: Mapping[str, str]  # a column's name by the placeholder that stands for it
    restore: Callable[[str], str]  # text with the names put back

    def read(self, node: ast.expr, *, outermost: bool = True) -> Expression:
        label = self.restore(ast.unparse(node))
        match node:
            case ast.Name(id=placeholder) if placeholder in self.names:
                return Expression(self.names[placeholder])
            case ast.Constant(value=str() as text):
                return Expression(label, "constant", options={"value": text})
            case ast.Constant(value=int() | float()):
                return Expression(label, "constant", options={"value": np.float64(label)})
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                return Expression(label, "negative", self._inner(operand))
            case ast.BinOp(left=left, op=op, right=right) if type(op) in _SIGNS:
                return Expression(label, _SIGNS[type(op)], self._inner(left, right))
            case ast.Compare(left=left, ops=[test], comparators=[right]) if type(test) in _SIGNS:
                return Expression(label, _SIGNS[type(test)], self._inner(left, right))
            case ast.Call():
                return self._call(node, label, outermost)
        raise BayesregError(f"{label} is not allowed in a formula.")

    def _inner(self, *nodes: ast.expr) -> tuple[Expression, ...]:
        return tuple(self.read(node, outermost=False) for node in nodes)

    def _call(self, node: ast.Call, label: str, outermost: bool) -> Expression:
        called = self.restore(ast.unparse(node.func))
        function = called.removeprefix("np.").removeprefix("numpy.")
        if function not in FUNCTIONS:
            method = called.rpartition(".")[2]
            hint = f" Write {_MEANT[method]}." if method in _MEANT else ""
            raise BayesregError(
                f"A formula cannot call {called}().{hint} It can call: {', '.join(FUNCTIONS)}."
            )
        if not outermost and function in ("C", "offset", *transforms.BASES):
            raise BayesregError(f"{label} must stand by itself, not inside another expression.")
        operands = self._inner(*node.args[:1])
        if not operands or (function not in transforms.ELEMENTWISE and not operands[0].variables):
            raise BayesregError(f"{label} needs a column to work on.")
        try:
            options = _options(function, node.args[1:], node.keywords)
        except (ValueError, TypeError):
            allowed = ", ".join(_OPTIONS.get(function, ())) or "nothing"
            raise BayesregError(
                f"Cannot read {label}. After its column it takes: {allowed}."
            ) from None
        return Expression(label, function, operands, options)


_MEANT = {
    "factor": "C(x)",
    "ln": "log(x)",
    "mean": "center(x)",
    "std": "scale(x)",
    "sd": "scale(x)",
}
_OPTIONS = {**transforms.BASES, "C": ("reference", "levels")}


def _options(function: str, unnamed: list[ast.expr], named: list[ast.keyword]) -> dict[str, Any]:
    allowed = _OPTIONS.get(function, ())
    given = dict(zip(allowed[: len(unnamed)], unnamed, strict=True))
    given |= {str(keyword.arg): keyword.value for keyword in named}
    if not given.keys() <= set(allowed):
        raise ValueError(given)
    options: dict[str, Any] = {}
    for key, node in given.items():
        # The spellings of contrasts that patsy and formulaic have made familiar.
        if ast.unparse(node).removesuffix("()") in ("Sum", "contr.sum"):
            options["sum"] = True
        elif isinstance(node, ast.Call) and ast.unparse(node.func).lower().endswith("treatment"):
            (level,) = (*node.args, *(keyword.value for keyword in node.keywords))
            options[key] = ast.literal_eval(level)
        else:
            options[key] = ast.literal_eval(node)
    if not isinstance(options.get("levels", []), list | tuple):
        raise TypeError(options)
    return options
