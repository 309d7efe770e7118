"""What follows a function's column, as in `poly(x, 2, raw=TRUE)`: literal values only."""

from collections.abc import Sequence
from typing import Any

from bayesreg.data import bases
from bayesreg.data.spelling import spelt
from bayesreg.data.syntax import Node
from bayesreg.errors import BayesregError

# Each way to make a category, with its options in the order that they take without keywords.
CATEGORIES = {
    "C": ("reference", "levels"),
    "factor": ("levels",),
    "as.factor": (),
    "relevel": ("ref",),
}
_TRUTHS = dict.fromkeys(("True", "TRUE", "T"), True) | dict.fromkeys(("False", "FALSE", "F"), False)


def options_of(function: str, arguments: Sequence[Node], label: str) -> dict[str, Any]:
    """The options of a call to `function`, by name. `label` is the whole call, for messages."""
    allowed = CATEGORIES.get(function) or bases.OPTIONS.get(function, ())
    named = {each.word: each.parts[0] for each in arguments if each.kind == "keyword"}
    unnamed = [each for each in arguments if each.kind != "keyword"]
    given = dict(zip(allowed, unnamed, strict=False)) | named
    if len(given) < len(arguments) or not given.keys() <= set(allowed):
        takes = ", ".join(("base",) if function == "log" else allowed) or "nothing"
        raise BayesregError(f"Cannot read {label}. After its column it takes: {takes}.")

    options: dict[str, Any] = {}
    for key, node in given.items():
        if key in ("levels", "knots"):
            options[key] = literals(node)
        elif function in CATEGORIES:
            options |= _contrast(node.bare)
        else:
            options[key] = _literal(node)
    if function == "factor" and "levels" in options:
        options["complete"] = True  # R would drop the rows of any other level
    if function in bases.OPTIONS:
        bases.check(function, options, label)
    return options


def literals(node: Node) -> list[Any]:
    """The values in `[1, 2]`, `(1, 2)` or `c(1, 2)`, or one value alone."""
    node = node.bare
    is_list = node.kind == "list" or (node.kind, node.word) == ("call", "c")
    return [_literal(each) for each in (node.parts if is_list and node.parts else [node])]


def _contrast(node: Node) -> dict[str, Any]:
    """A reference level, or a contrast as R, patsy and formulaic spell it."""
    if node.kind in ("name", "call") and node.word in ("Sum", "contr.sum") and not node.parts:
        return {"sum": True}
    if node.kind in ("name", "call") and node.word.lower().endswith("treatment"):
        if not node.parts:
            return {}
        if len(node.parts) == 1:
            (node,) = node.parts
            node = node.parts[0] if node.kind == "keyword" else node
    return {"reference": _literal(node)}


def _literal(node: Node) -> Any:
    node = node.bare
    match node.kind, node.word, node.parts:
        case "text", text, _:
            return text
        case "number", digits, _:
            return int(digits) if digits.isdigit() and len(digits) < 100 else float(digits)
        case "name", name, _ if name in _TRUTHS:
            return _TRUTHS[name]
        case "prefix", "-" | "+" as sign, [Node(kind="number") as number]:
            return -_literal(number) if sign == "-" else _literal(number)
    raise BayesregError(
        f"{spelt(node)} is not allowed there in a formula. Write the value out: a number, a text "
        'in quotes, TRUE or FALSE, or a list such as [1, 2] or c("a", "b").'
    )
