"""A format 1 formula, rewritten wherever its text would now be read as another model.

Format 1 read the inside of a call as Python does, so `t & k == 1` was `(t & k) == 1`, and it
expanded terms by formulaic's rules. Its saved terms say what the text meant.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from bayesreg.data.coding import Coding, loosely
from bayesreg.data.expression import TESTS
from bayesreg.data.formula import Formula, parse
from bayesreg.data.spelling import quoted, spelt
from bayesreg.data.syntax import INFIX, Node, tree
from bayesreg.errors import BayesregError
from bayesreg.storage.container import Record
from bayesreg.storage.designs import decode_formula

_PYTHON = {**INFIX, "|": INFIX["=="] + 1, "&": INFIX["=="] + 2}


def upgrade(record: Record) -> None:
    """Rewrite the formula, and follow any new name into the coding and the priors."""
    _add_later_keys(record)
    formula = record["formula"]
    response, *predictors = columns = formula["columns"]
    old_terms = formula["terms"]
    if formula["text"] != Formula.of_columns(response, predictors, formula["intercept"]).text:
        formula["terms"] = [[_label(factor, columns) for factor in term] for term in old_terms]
        record["coding"] = {_label(key, columns): v for key, v in record["coding"].items()}
        formula["text"] = _text(formula)

    parsed = decode_formula(formula)
    for step in parsed.steps:
        if step.operation in TESTS:  # which gave true or false even of an undefined value
            record["coding"][step.label] = {"always_defined": True}

    names = Coding(parsed, record["coding"]).names
    renamed = dict(zip(record["coefficients"], names, strict=True))
    renamed |= zip(map(":".join, old_terms), map(":".join, formula["terms"]), strict=True)
    record["coefficients"] = list(names)
    _rename_in_priors(record, {loosely(old): new for old, new in renamed.items() if old != new})


def _add_later_keys(record: Record) -> None:
    record |= {"dayfirst": {}, "reading": []}
    record["formula"]["excepted"] = []
    if record["rows"]:
        record["rows"]["times"] = {}


def _label(old: str, columns: list[str]) -> str:
    return old if old in columns else _respelt(tree(old, _PYTHON))


def _respelt(node: Node) -> str:
    node = node.bare
    if node.kind == "list":  # braces stood for I(), and were left out of the label
        return _respelt(node.parts[0])
    if _calls("bs", node) and sum(part.kind != "keyword" for part in node.parts) == 3:
        *first, degree = node.parts  # in the place where R has the knots
        node = replace(node, parts=(*first, Node("keyword", "degree", (degree,))))
    return spelt(node)


def _text(formula: Record) -> str:
    """The saved text if it still gives the saved terms, or else those terms written out."""
    text, columns = formula["text"], formula["columns"]
    left, right = tree(text, _PYTHON).parts
    response = _respelt(left)
    offsets = list(dict.fromkeys(map(_respelt, _offsets(right))))
    if _is_read_as(formula, response, offsets):
        return str(text)

    def written(label: str) -> str:
        if label in columns:
            return quoted(label)
        return label if tree(label).kind == "call" else f"{{{label}}}"

    terms = [":".join(map(written, term)) for term in formula["terms"]]
    origin = [] if formula["intercept"] else ["0"]
    return f"{response} ~ {' + '.join([*origin, *terms, *offsets]) or 1}"


def _is_read_as(formula: Record, response: str, offsets: list[str]) -> bool:
    try:
        today = parse(formula["text"], lambda: formula["columns"])
    except BayesregError:
        return False
    terms = {frozenset(factor.label for factor in term) for term in today.terms}
    return (
        response in (today.response.label, quoted(today.response.label))
        and today.intercept == formula["intercept"]
        and terms == set(map(frozenset, formula["terms"]))
        and {each.label for each in today.offsets} == set(offsets)
    )


def _offsets(right: Node) -> Iterator[Node]:
    """The offsets that no minus sign takes away."""
    removed = {
        spelt(node)
        for minus in right.walk()
        if minus.is_infix("-")
        for node in filter(_is_offset, minus.parts[1].walk())
    }
    return (node for node in filter(_is_offset, right.walk()) if spelt(node) not in removed)


def _is_offset(node: Node) -> bool:
    return _calls("offset", node)


def _calls(function: str, node: Node) -> bool:
    return node.kind == "call" and node.word.rpartition(".")[2] == function


def _rename_in_priors(record: Record, renamed: Mapping[str, str]) -> None:
    def rename(name: str) -> str:
        inner = name.removeprefix("beta[").removesuffix("]")
        return renamed.get(loosely(name)) or renamed.get(loosely(inner), name)

    model = record.get("model") or record["average"]
    if "prior" in model:
        model["prior"]["defaults"] = list(map(rename, model["prior"]["defaults"]))
    if isinstance(always := model.get("always"), str):
        model["always"] = rename(always)
    elif always:
        model["always"] = list(map(rename, always))
    stated = model["stated"] if isinstance(model["stated"], dict) else {}
    for part in ("slopes", "coefficients"):
        by_name = stated.get(part)
        if isinstance(by_name, dict) and all(isinstance(v, dict) for v in by_name.values()):
            stated[part] = {rename(name): each for name, each in by_name.items()}
