"""The algebra of a formula's right side, as R has it. What R would silently misread is refused."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from bayesreg import limits
from bayesreg.data.expression import Expression
from bayesreg.data.factors import FactorReader
from bayesreg.data.spelling import spelt
from bayesreg.data.syntax import Node
from bayesreg.errors import BayesregError

type Term = tuple[Expression, ...]

_FEWER = "Use fewer interactions."


@dataclass
class Terms:
    """Distinct terms in order, each under the set of its factors, since a:b is b:a."""

    by_factors: dict[frozenset[Expression], Term]
    intercept: bool | None = None  # as the last 1 or 0 among them left it
    has_dot: bool = False

    @property
    def listed(self) -> list[Term]:
        return list(self.by_factors.values())

    @property
    def factors(self) -> Term:
        return tuple(dict.fromkeys(factor for term in self.listed for factor in term))


class Expander:
    """Expands one right side, and notes what only the data can check."""

    def __init__(self, reader: FactorReader, dot: Sequence[str]) -> None:
        self.reader, self.dot = reader, dot
        self.nesting: list[Expression] = []  # what other terms are nested in
        self.excepted: list[str] = []  # the columns taken out of a dot
        self.work = 0

    def expand(self, node: Node) -> Terms:
        steps = []
        while node.kind == "infix":  # a loop, since a long sum is a deep tree
            steps.append(node)
            node = node.parts[0]
        terms = self._operand(node)
        for step in reversed(steps):
            terms = self._apply(step.word, terms, step.parts[1])
        return terms

    def _operand(self, node: Node) -> Terms:
        match node.kind, node.word:
            case "group", _:
                return self.expand(node.bare)
            case "prefix", "+" | "-":
                return self._apply(node.word, Terms({}), node.parts[0])
            case "prefix", _:
                raise _arithmetic(f"{node.word} does not combine terms")
            case "number", "0" | "1":
                return Terms({}, intercept=node.word == "1")
            case "name", ".":
                columns = ((Expression(name),) for name in self.dot)
                return self._add(Terms({}, has_dot=True), columns)
        factor = self.reader.read(node)
        if not factor.variables:
            raise _arithmetic(f"{factor.label} is a constant, and terms do no arithmetic")
        return self._add(Terms({}), [(factor,)])

    def _apply(self, operator: str, left: Terms, node: Node) -> Terms:
        if operator in ("|", "||"):
            raise BayesregError("Group effects such as (1 | g) are out of scope; Bambi fits them.")
        if operator == "**":
            return self._power(left, node.bare)
        right = self.expand(node)
        if operator == "+":
            left.intercept = left.intercept if right.intercept is None else right.intercept
            left.has_dot |= right.has_dot
            return self._add(left, right.listed)
        if operator == "-":
            return self._remove(left, right)
        if operator in ("*", ":", "/", "%in%"):
            return self._cross(operator, left, right)
        raise _arithmetic(f"{operator} does not combine terms")

    def _add(self, terms: Terms, more: Iterable[Term]) -> Terms:
        for term in more:
            self.work += len(term)
            limits.require(self.work, limits.FORMULA_STEPS, "steps to expand the formula", _FEWER)
            terms.by_factors.setdefault(frozenset(term), tuple(dict.fromkeys(term)))
            limits.require(len(terms.by_factors), limits.COLUMNS, "terms in the formula", _FEWER)
        return terms

    def _remove(self, left: Terms, right: Terms) -> Terms:
        if right.intercept is not None:
            left.intercept = not right.intercept
        for factors, term in right.by_factors.items():
            was_there = left.by_factors.pop(factors, None)
            if left.has_dot and len(term) == 1 and term[0].operation == "column":
                self.excepted.append(term[0].label)
            elif not was_there:
                raise _arithmetic(
                    f"A minus sign removes a term, and there is no {term_label(term)}"
                )
        return left

    def _cross(self, operator: str, left: Terms, right: Terms) -> Terms:
        for side in (left, right):
            # R drops the 1 from g:(1 + x), and takes the whole model's intercept from g * (x - 1).
            is_idle = operator == "*" or (operator == "/" and side is right)
            _require_plain(side, operator, may_add_one=is_idle)
        if len(left.listed) == 1 and left.listed == right.listed:
            raise _arithmetic("A term crossed with itself is only that term")
        result = Terms({}, left.intercept or right.intercept, left.has_dot or right.has_dot)
        outer, inner = left.listed, right.listed
        if operator == "*":
            self._add(result, outer + inner)
        elif operator == "/":
            self._add(result, outer)
            self.nesting += left.factors
            outer = [left.factors]
        elif operator == "%in%":
            outer, inner = [right.factors], outer
        return self._add(result, (first + second for first in outer for second in inner))

    def _power(self, base: Terms, exponent: Node) -> Terms:
        if len(base.factors) < 2 and not base.has_dot:
            raise _arithmetic("In a formula, ^ and ** cross terms and do not raise to a power")
        if exponent.kind != "number" or not exponent.word.isdigit() or exponent.word == "0":
            raise _arithmetic(f"Terms are crossed to a whole order, and not to {spelt(exponent)}")
        _require_plain(base, "^", may_add_one=True)
        originals = newest = base.listed
        for _ in range(1, int(min(float(exponent.word), len(originals)))):
            known = len(base.by_factors)
            self._add(base, (first + second for first in newest for second in originals))
            newest = base.listed[known:]
        return base


def term_label(term: Term) -> str:
    return ":".join(factor.label for factor in term)


def _require_plain(side: Terms, operator: str, *, may_add_one: bool) -> None:
    if side.intercept is False or (side.intercept and not (may_add_one and side.by_factors)):
        raise _arithmetic(
            f"In a formula, {operator} combines terms and does no arithmetic. A 1 or 0 sets the "
            "intercept, and goes outside, as in y ~ 0 + g:x"
        )
    if not side.by_factors:
        raise BayesregError(f"One side of {operator} in the formula has no terms left.")


def _arithmetic(fault: str) -> BayesregError:
    return BayesregError(f"{fault}. For arithmetic, use I(), as in I(x**2), I(x / z) or I(x - z).")
