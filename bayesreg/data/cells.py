"""Combinations of levels that no row has, which leave an interaction without data."""

import math
from collections.abc import Iterable
from itertools import islice, product

import numpy as np

from bayesreg.data.coding import Coding
from bayesreg.data.columns import Columns
from bayesreg.data.terms import Term, term_label
from bayesreg.data.values import level_label

_MOST_NAMED = 3


def empty_cells(coding: Coding, tables: Iterable[Columns]) -> str:
    """A sentence on the first interaction that has any, or else nothing."""
    crossed = {
        term_label(term): categories
        for term in coding.formula.terms
        if len(categories := tuple(filter(coding.levels, term))) > 1
    }
    seen: dict[str, set[tuple[int, ...]]] = {label: set() for label in crossed}
    for table in filter(len, tables if crossed else ()):
        for label, categories in crossed.items():
            codes = np.column_stack([coding.codes(each, table) for each in categories])
            seen[label].update(map(tuple, np.unique(codes, axis=0).tolist()))
    sentences = (_described(coding, label, crossed[label], seen[label]) for label in crossed)
    return next(filter(None, sentences), "")


def _described(coding: Coding, label: str, categories: Term, seen: set[tuple[int, ...]]) -> str:
    levels = [coding.levels(each) or [] for each in categories]
    count = math.prod(map(len, levels)) - len(seen)
    if not count:
        return ""

    def named(cell: tuple[int, ...]) -> str:
        parts = zip(categories, levels, cell, strict=True)
        return " and ".join(f"{f.label} = {level_label(known[k])}" for f, known, k in parts)

    cells = product(*(range(len(each)) for each in levels))
    empty = islice((cell for cell in cells if cell not in seen), _MOST_NAMED)
    more = f", nor {count - _MOST_NAMED:,} more such cells" if count > _MOST_NAMED else ""
    return (
        f"No row has {', nor '.join(map(named, empty))}{more}, so the data cannot give all of "
        f"{label}. Merge levels, leave that interaction out, or make one column of the "
        "combinations that occur."
    )
