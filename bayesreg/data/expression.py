"""One factor of a formula, such as `log(x + 1)`: evaluating it, and undoing it."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, reduce
from typing import Any

import numpy as np
import pandas as pd

from bayesreg.arrays import Array
from bayesreg.data import bases, dates, transforms
from bayesreg.data.syntax import COMPARISONS
from bayesreg.data.values import Values
from bayesreg.errors import BayesregError

# What stateful transforms and categories learnt from the data, by label. It is plain JSON.
type State = Mapping[str, Any]

OPERATORS: dict[str, Callable[..., Any]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "**": np.power,
    "%": np.mod,
    "//": np.floor_divide,
    "%%": np.mod,
    "%/%": np.floor_divide,
    "negative": np.negative,
    "!": np.logical_not,
    "&": np.logical_and,
    "|": np.logical_or,
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
    "==": np.equal,
    "!=": np.not_equal,
}
TESTS = (*COMPARISONS, "%in%", "&", "|", "!")


@dataclass(frozen=True)
class Expression:
    """A column, a constant, or an operator or function applied to other expressions."""

    label: str
    operation: str = "column"
    operands: tuple["Expression", ...] = field(default=(), compare=False)
    options: dict[str, Any] = field(default_factory=dict, compare=False)

    def walk(self) -> Iterator["Expression"]:
        """Every part, inner ones first."""
        for operand in self.operands:
            yield from operand.walk()
        yield self

    @cached_property
    def variables(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(e.label for e in self.walk() if e.operation == "column"))

    @property
    def learns(self) -> bool:
        """Whether this step has constants that come from the data."""
        known = (*transforms.STANDARDISING, *transforms.DAYS_IN, *bases.OPTIONS)
        return self.operation in known and not self.options.get("raw")

    def evaluate(self, columns: Mapping[str, Values], state: State) -> Any:
        """An array, a Categorical, a constant, or for a basis a list of arrays."""
        if self.operation == "column":
            return columns[self.label]
        if self.operation == "constant":
            return self.options["value"]
        values = [operand.evaluate(columns, state) for operand in self.operands]
        if self.operation in transforms.DAYS_IN:
            return self.days(values[0], state) / transforms.DAYS_IN[self.operation]
        for operand, value in zip(self.operands, values, strict=True):
            if dates.is_temporal(value):
                raise dates.needs_unit(operand.label)
        if self.operation == "C":
            return values[0]
        if self.operation in TESTS:
            return self._test(values, state)
        self._require_numbers(values)
        with np.errstate(all="ignore"):
            return self._apply(values, state)

    def invert(self, result: Array, columns: Mapping[str, Values], state: State) -> Array:
        """The value of the first column at which this expression equals `result`."""
        if self.operation == "column":
            return result
        holds = [self.variables[0] in operand.variables for operand in self.operands]
        inner = self.operands[holds.index(True)]
        inverse = transforms.ELEMENTWISE.get(self.operation, (None, None))[1]
        with np.errstate(all="ignore"):
            if self.operation in transforms.STANDARDISING:
                result = result * state[self.label]["sd"] + state[self.label]["mean"]
            elif self.operation in transforms.DAYS_IN:
                result = result * transforms.DAYS_IN[self.operation]
            elif self.operation == "negative":
                result = -result
            elif inverse:
                result = inverse(result)
            elif (key := (self.operation, *holds)) in _SOLVED:
                other = self.operands[holds.index(False)].evaluate(columns, state)
                result = _SOLVED[key](result, other)
            elif key in _BRANCHED:
                other = self.operands[holds.index(False)].evaluate(columns, state)
                result = _BRANCHED[key](result, other, state[self.label]["sign"])
            else:
                raise BayesregError(f"{self.label} cannot be transformed back.")
        return inner.invert(result, columns, state)

    def _apply(self, values: list[Any], state: State) -> Any:
        if self.operation in OPERATORS:
            return OPERATORS[self.operation](*values)
        (x,) = values
        if self.operation in transforms.ELEMENTWISE:
            return transforms.ELEMENTWISE[self.operation][0](x)
        if self.operation in transforms.STANDARDISING:
            return (x - state[self.label]["mean"]) / state[self.label]["sd"]
        return bases.columns(self.operation, x, self.options, state.get(self.label, {}))

    def days(self, times: Any, state: State) -> Any:
        """For `days` and `years`: the days since the first date in the data, or in a duration."""
        if not dates.is_temporal(times):  # a response in days already, for its Jacobian
            return times
        origin = state[self.label]["origin"]
        if (times.dtype.kind == "M") != (origin is not None):
            wanted = "dates" if origin else "durations or times of day"
            raise BayesregError(f"{self.label} was fitted on {wanted}, and needs them here too.")
        return (times - np.datetime64(origin) if origin else times) / dates.DAY

    def _test(self, values: list[Any], state: State) -> Any:
        """1 or 0, or NaN where the answer rests on an undefined value, such as log(-1)."""
        first, *others = values
        if self.operation == "%in%":
            result = reduce(np.logical_or, (self._equal(first, each) for each in others))
        elif self.operation in ("==", "!="):
            result = self._equal(first, *others) == (self.operation == "==")
        else:
            self._require_numbers(values)
            result = OPERATORS[self.operation](*values)
        if state.get(self.label, {}).get("always_defined"):
            return result * 1.0
        undefined = reduce(np.logical_or, map(pd.isna, values))
        if self.operation == "&":  # one false side settles it
            undefined &= result
        elif self.operation == "|":  # and so does one true side
            undefined &= np.logical_not(np.logical_or(*map(np.nan_to_num, values)))
        return np.where(undefined, np.nan, result)

    def _equal(self, left: Any, right: Any) -> Any:
        if isinstance(left, pd.Categorical) or isinstance(right, pd.Categorical):
            return np.equal(np.asarray(left, dtype=object), np.asarray(right, dtype=object))
        if isinstance(left, str) or isinstance(right, str):
            raise BayesregError(f"{self.label} compares numbers with text. Leave out the quotes.")
        return np.equal(left, right)

    def _require_numbers(self, values: list[Any]) -> None:
        if any(isinstance(value, str | pd.Categorical) for value in values):
            raise BayesregError(f"{self.label} does arithmetic on text or categories.")


# y from `result = y op other` (True, False) and from `result = other op y` (False, True).
_SOLVED: dict[tuple[Any, ...], Callable[[Any, Any], Any]] = {
    ("+", True, False): np.subtract,
    ("+", False, True): np.subtract,
    ("-", True, False): np.add,
    ("-", False, True): lambda result, other: other - result,
    ("*", True, False): np.divide,
    ("*", False, True): np.divide,
    ("/", True, False): np.multiply,
}


def _denominator(quotient: Array, numerator: Any, sign: int) -> Array:
    """An interval that crosses 0 reaches to infinity, on the side where the data lies."""
    return np.where(sign * numerator * quotient < 0, sign * np.inf, numerator / quotient)


def _root(power: Array, exponent: Any, sign: int) -> Array:
    if np.all((exponent > 0) & (exponent % 2 == 1)):
        return np.sign(power) * np.abs(power) ** (1 / exponent)
    return (sign or 1) * np.maximum(power * float(sign or 1) ** exponent, 0) ** (1 / exponent)


# These have two branches, and need the sign that y's part had in the data.
_BRANCHED: dict[tuple[Any, ...], Callable[..., Any]] = {
    ("/", False, True): _denominator,
    ("**", True, False): _root,
}
