"""A formula's text as a tree, with R's precedence. The tree is only ever read, never run."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import accumulate
from typing import Literal

from bayesreg import limits
from bayesreg.errors import BayesregError

COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
# How tightly each operator holds its operands. Python's % and // keep Python's place.
INFIX: Mapping[str, int] = {
    "~": 1,
    **dict.fromkeys(("|", "||"), 2),
    "&": 4,
    **dict.fromkeys(COMPARISONS, 6),
    **dict.fromkeys(("+", "-"), 10),
    **dict.fromkeys(("*", "/", "%", "//"), 12),
    **dict.fromkeys(("%%", "%/%", "%in%"), 14),
    ":": 16,
    "**": 20,
}
PREFIX: Mapping[str, int] = {"!": 5, "+": 18, "-": 18}
CLOSING = {"(": ")", "[": "]", "{": "}"}

_LETTER = r"(?:[\w.]|[^\s\x00-\x7f])"
_TOKEN = re.compile(
    rf"""(?P<number> (?:[0-9]+\.?[0-9]*|\.[0-9]+) (?:[eE][-+]?[0-9]+)? (?!{_LETTER}) )
      | (?P<name> (?:(?:splines|stats|base)::)? {_LETTER}+ )
      | `(?P<quoted> [^`]+ )`
      | (?P<text> "(?:\\.|[^"\\])*" | '(?:\\.|[^'\\])*' )
      | (?P<sign> %in% | %/% | %% | \*\* | // | \|\| | [<>=!]= | \S )""",
    re.VERBOSE,
)
_ESCAPE = re.compile(r"""\\(?:[\\'"nrt]|x[0-9a-f]{2}|u[0-9a-f]{4}|U000[0-9a-f]{5})""")

type Kind = Literal[
    "name",
    "quoted",  # a name in backticks, which is always a column
    "number",
    "text",
    "prefix",
    "infix",
    "group",  # one part in round brackets
    "list",  # parts in any other brackets, or several in round ones
    "call",
    "keyword",  # an argument such as df=5
]


@dataclass(frozen=True, eq=False)
class Node:
    """One piece of a formula. `word` is its name, value, operator or opening bracket."""

    kind: Kind
    word: str
    parts: tuple["Node", ...] = ()

    @property
    def bare(self) -> "Node":
        """Without the round brackets round it."""
        return self.parts[0].bare if self.kind == "group" else self

    def is_infix(self, *operators: str) -> bool:
        return self.kind == "infix" and self.word in operators

    def walk(self) -> Iterator["Node"]:
        """Every piece, outer ones first. A loop, since a long sum is a deep tree."""
        pending = [self]
        while pending:
            yield (node := pending.pop())
            pending += reversed(node.parts)


def tree(text: str, precedence: Mapping[str, int] = INFIX) -> Node:
    """The tree of a formula, or of any part of one."""
    parser = _Parser(text, precedence)
    root = parser.expression()
    parser.expect("")
    return root


def unreadable(text: str, cause: str) -> BayesregError:
    return BayesregError(
        f"Cannot read the formula {text[:200]!r}: {cause}. Write it as 'y ~ x + z', with backticks "
        "round a name that has spaces or signs: `dose (mg)`."
    )


@dataclass(frozen=True)
class _Token:
    kind: str
    word: str

    @property
    def sign(self) -> str | None:
        if self.kind != "sign":
            return None
        return "**" if self.word == "^" else self.word


class _Parser:
    """Precedence climbing: an operand, then each operator that holds it tightly enough."""

    def __init__(self, text: str, precedence: Mapping[str, int]) -> None:
        self.text, self.precedence = text, precedence
        found = [_Token(kind := str(each.lastgroup), each[kind]) for each in _TOKEN.finditer(text)]
        steps = (1 if t.sign in CLOSING else -1 if t.sign in CLOSING.values() else 0 for t in found)
        depth = max(accumulate(steps), default=0)
        limits.require(depth, limits.FORMULA_NESTING, "nested brackets", "Simplify the formula.")
        self.tokens = [_Token("sign", ""), *reversed(found)]  # a stack, with "" for the end

    @property
    def sign(self) -> str | None:
        """The next token, if it is an operator or punctuation."""
        return self.tokens[-1].sign

    def expression(self, floor: int = 0) -> Node:
        left = self.operand()
        while (sign := self.sign) and (power := self.precedence.get(sign, 0)) > floor:
            self.tokens.pop()
            # Only powers group to the right.
            right = self.expression(power - 1 if sign == "**" else power)
            left = Node("infix", sign, (left, right))
        return left

    def operand(self) -> Node:
        sign = self.sign
        if sign and sign in PREFIX:
            self.tokens.pop()
            return Node("prefix", sign, (self.expression(PREFIX[sign]),))
        if sign in CLOSING:
            parts = self.bracketed()
            return Node("group" if sign == "(" and len(parts) == 1 else "list", sign, parts)
        if sign is not None:
            raise self.unexpected()
        token = self.tokens.pop()
        if token.kind == "number":
            return Node("number", _tidy_number(token.word))
        if token.kind == "text":
            return Node("text", _unescaped(token.word[1:-1]))
        if token.kind == "quoted":
            return Node("quoted", token.word)
        if self.sign == "(":
            return Node("call", token.word, self.bracketed())
        return Node("name", token.word)

    def bracketed(self) -> tuple[Node, ...]:
        closing = CLOSING[self.tokens.pop().word]
        parts = []
        while self.sign != closing:
            parts.append(self.argument())
            if self.sign != closing:
                self.expect(",")
        self.tokens.pop()
        return tuple(parts)

    def argument(self) -> Node:
        node = self.expression()
        if node.kind != "name" or self.sign != "=":
            return node
        self.tokens.pop()
        return Node("keyword", node.word, (self.expression(),))

    def expect(self, sign: str) -> None:
        if self.sign != sign:
            raise self.unexpected()
        self.tokens.pop()

    def unexpected(self) -> BayesregError:
        word = self.tokens[-1].word[:50]
        return unreadable(self.text, f"{word!r} is not allowed there" if word else "it stops short")


def _tidy_number(word: str) -> str:
    return (word.lstrip("0") or "0") if word.isdigit() else repr(float(word))


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda escape: escape[0].encode().decode("unicode_escape"), text)
