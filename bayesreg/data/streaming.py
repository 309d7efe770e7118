"""A design from batches of rows, which is refused only if the whole table would be."""

import operator
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import pandas as pd

from bayesreg.data import disguises
from bayesreg.data.columns import Columns
from bayesreg.data.design import Design
from bayesreg.data.formula import Formula
from bayesreg.data.sources import Selection, Source


def streamed_design(
    formula: Formula,
    source_of: Callable[[Selection], Source],
    selection: Selection,
    weights: str | None,
) -> Design:
    """One batch of text may look like numbers, so it is the whole column that is then judged."""
    try:
        return Design.of(formula, source_of(selection), weights)
    except disguises.DisguisedColumn as error:
        name = error.column
        alone = source_of(Selection([name], frozenset([name]), {}))
        if not disguises.is_words(name, alone.fold(partial(_tally, name), operator.add)):
            raise
    trusted = replace(selection, labels=selection.labels | {name})
    return streamed_design(formula, source_of, trusted, weights)


def _tally(name: str, table: Columns) -> Counter[str]:
    values = table.values[name]
    return disguises.tally(values) if isinstance(values, pd.Categorical) else Counter()
