"""A table from a format whose columns come named and typed."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import pandas as pd

type Labels = Mapping[Any, str]


@dataclass(frozen=True)
class Typed:
    """The names in such a file, and the way to its rows."""

    names: list[str]
    read: Callable[[list[str], int | None], Iterator[pd.DataFrame]]  # columns, and rows in a batch
    index: Sequence[str] = ()  # further columns, which label the rows
    labels: Mapping[str, Labels] = field(default_factory=dict)  # of the values, by column

    @classmethod
    def of(cls, frame: pd.DataFrame, labels: Mapping[str, Labels] | None = None) -> Self:
        """A table that its library has read whole."""
        frame = frame.rename(columns=str).reset_index(drop=True)

        def read(names: list[str], size: int | None) -> Iterator[pd.DataFrame]:
            return in_batches(frame[names], size)

        return cls(list(frame.columns), read, labels=labels or {})


def in_batches(frame: pd.DataFrame, size: int | None) -> Iterator[pd.DataFrame]:
    size = size or max(len(frame), 1)
    for start in range(0, len(frame), size):
        yield frame.iloc[start : start + size].reset_index(drop=True)


def labelled(values: pd.Series, labels: Labels) -> pd.Series:
    """Levels in the order of their codes, if every value has a label, and not 99 alone."""
    codes = sorted(values.dropna().unique())
    if not all(code in labels for code in codes):
        return values
    levels = list(dict.fromkeys(labels[code] for code in codes))
    return values.map(labels).astype(pd.CategoricalDtype(levels))
