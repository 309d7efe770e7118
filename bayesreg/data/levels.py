"""A category's levels: learning them from batches of rows, naming them, and finding them again."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from bayesreg import limits
from bayesreg.arrays import Array
from bayesreg.data import dates
from bayesreg.data.expression import Expression
from bayesreg.data.values import LONGEST_CODE, Values, level_label
from bayesreg.errors import BayesregError, listing

_EXACT_NUMBER = re.compile(r"-?[0-9]{1,15}(\.[0-9]+)?")


@dataclass(frozen=True)
class Levels:
    """The levels met so far, in the order that the data declares or else sorted."""

    factor: Expression
    seen: frozenset[Any]
    declared: tuple[Any, ...]
    rows: int

    @classmethod
    def of(cls, factor: Expression, values: pd.Categorical) -> "Levels":
        seen = values.categories[np.bincount(values.codes).nonzero()[0]].tolist()
        if any(isinstance(level, float) and abs(level) >= LONGEST_CODE for level in seen):
            raise BayesregError(
                f"The levels of {factor.label} are floats past 9e15, which have lost their last "
                "digits and may have run together. Store them as text or as whole numbers; in a "
                "file, put a letter before each."
            )
        return cls(factor, frozenset(seen), tuple(values.categories.tolist()), len(values))

    def __post_init__(self) -> None:
        advice = "Is it an identifier, or a number stored as text?"
        limits.require(len(self.seen), limits.LEVELS, f"levels in {self.factor.label}", advice)

    def __or__(self, other: "Levels") -> "Levels":
        seen, declared = self.seen | other.seen, self.declared
        if any(isinstance(level, str) for level in seen):  # a batch may have had only numbers
            seen = frozenset(map(level_label, seen))
        if declared != other.declared:
            declared = tuple(sorted(seen))
        return Levels(self.factor, seen, declared, self.rows + other.rows)

    def constants(self) -> dict[str, Any]:
        label, options = self.factor.label, self.factor.options
        stated = list(map(self._named, options.get("levels", ())))
        if options.get("complete") and (unlisted := self.seen.difference(stated)):
            raise BayesregError(
                f"{label} leaves out {listing(map(level_label, sorted(unlisted)))}. List every "
                "level, or remove those rows from the data."
            )
        first = [self._named(options["reference"])] if "reference" in options else []
        order = dict.fromkeys((*first, *stated, *self.declared))
        levels = [level for level in order if level in self.seen]
        if len(levels) < 2:
            raise BayesregError(f"The category {label} has only one level: {levels[0]!r}.")
        if self.factor.operation != "C" and len(levels) == self.rows > 5:
            raise BayesregError(
                f"Every row has its own level of {label}, so it identifies rows and cannot predict."
            )
        return {"levels": levels}

    def _named(self, wanted: object) -> Any:
        for level in self.declared:
            if wanted == level or str(wanted) == level_label(level):
                return level
        known = listing(map(level_label, self.declared))
        raise BayesregError(f"{self.factor.label} has no level {wanted!r}. It has: {known}.")


def places(found: pd.Index, levels: Sequence[Any]) -> Array:
    """Where each value is among the levels, or -1.

    A source may type what another left as text, so 3 finds the level "3", true finds "TRUE", and a
    date finds "13/01/2020".
    """
    where: Array = pd.Index(levels).get_indexer(found)
    if (where >= 0).all() or not isinstance(levels[0], str):
        return where
    strangers = found[where < 0].tolist()
    if found.dtype.kind == "f":
        known: list[Any] = [_as_number(level) for level in levels]
    else:
        known, strangers = _as_dates(list(levels)), _as_dates(strangers)
    place = {meaning: k for k, meaning in enumerate(known)}
    if len(place) == len(levels):  # 1 is not surely "01" beside a level "1"
        where[where < 0] = [place.get(each, -1) for each in strangers]
    return where


def as_levels(numbers: Values, levels: list[str]) -> pd.Categorical:
    """Numbers as text, spelt as these levels are where they are among them."""
    values = pd.Categorical(numbers)
    found = zip(places(values.categories, levels), values.categories, strict=True)
    return values.rename_categories([levels[k] if k >= 0 else level_label(x) for k, x in found])


def _as_number(text: str) -> float | str:
    from bayesreg.files.columns import FALSE, TRUE

    if re.match(TRUE, text) or re.match(FALSE, text):
        return 1.0 if re.match(TRUE, text) else 0.0
    return float(text) if _EXACT_NUMBER.fullmatch(text) else text


def _as_dates(text: list[str]) -> list[Any]:
    read = dates.parsed("", pd.Series(text), dayfirst=None)
    return text if read is None else read.tolist()
