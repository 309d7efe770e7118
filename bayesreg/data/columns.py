"""The columns that a model uses, copied out of the user's table as numbers or categories."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from bayesreg.arrays import Array
from bayesreg.data.dates import as_times
from bayesreg.data.levels import as_levels
from bayesreg.data.tables import as_pandas, column_names
from bayesreg.data.values import Values, as_values, one_dimensional
from bayesreg.errors import BayesregError, unknown_name


@dataclass(frozen=True)
class Columns:
    """Equally long columns, their rows' labels, and the labels of the rows left out."""

    values: Mapping[str, Values]
    index: pd.Index
    dropped: Sequence[Any] = field(default=())

    def __len__(self) -> int:
        return len(self.index)

    def take(self, rows: slice | Array) -> "Columns":
        return Columns({name: each[rows] for name, each in self.values.items()}, self.index[rows])

    def missing(self) -> Array:
        """Which rows lack a value. An infinite value is an error."""
        missing = np.zeros(len(self), dtype=bool)
        for name, values in self.values.items():
            if isinstance(values, pd.Categorical):
                missing |= values.codes < 0
            elif not np.isfinite(values).all():
                self.refuse(np.isinf(values), f"Column {name!r} is infinite")
                missing |= np.isnan(values)
        return missing

    def complete(self) -> "Columns":
        """Without the rows that lack a value."""
        if not (missing := self.missing()).any():
            return self
        kept = self.take(~missing)
        return Columns(kept.values, kept.index, self.index[missing].tolist())

    def refuse(self, wrong: Array, fault: str, advice: str = "") -> None:
        """Raise, naming the first wrong row, if there is one."""
        if wrong.any():
            label = self.index[wrong][:1].tolist()[0]
            others = f" and {wrong.sum() - 1:,} more" if wrong.sum() > 1 else ""
            raise BayesregError(f"{fault} at row {label!r}{others}. {advice}".strip())

    def frame(self) -> pd.DataFrame:
        return pd.DataFrame(dict(self.values), index=self.index)


def require_columns(names: Sequence[str], available: Sequence[Any]) -> None:
    known = set(available)
    if (name := next((each for each in names if each not in known), None)) is None:
        return
    if name[-1:] in ("²", "³"):
        power = 2 if name.endswith("²") else 3
        raise BayesregError(
            f"No column named {name!r}. For a power, write I({name[:-1]}**{power})."
        )
    raise unknown_name("column", name, available, owner="The data")


def select(
    data: Any,
    names: Sequence[str],
    labels: Collection[str] = (),
    extra: Mapping[str, Any] = {},
    dates: Mapping[str, bool | None] = {},
) -> Columns:
    """Copy `names` out of a table, beside the `extra` columns. Only `labels` may hold any text.

    `dates` has the columns to take as dates, and whether their text has the day first, if known.
    """
    require_columns(names, column_names(data))
    index = None
    if isinstance(data, pd.DataFrame):
        index = data.index
        ambiguous = data.attrs.get("ambiguous", {})
        repeated = set(data.columns[data.columns.duplicated()])
        for name in names:
            if name in repeated:
                raise BayesregError(f"The data has more than one column named {name!r}.")
            if name in ambiguous and name not in labels and data[name].dtype.kind not in "fiu":
                raise BayesregError(ambiguous[name])
    elif not isinstance(data, Mapping):
        data = as_pandas(data, names)
        index = data.index
    elif not names and data:
        index = pd.RangeIndex(np.size(next(iter(data.values()))))
    return gather({name: data[name] for name in names} | dict(extra), labels, index, dates)


def gather(
    given: Mapping[str, Any],
    labels: Collection[str],
    index: pd.Index | None,
    dates: Mapping[str, bool | None] = {},
) -> Columns:
    """Line up separate columns. Rows are never re-paired: differing indexes are an error."""
    columns = {name: one_dimensional(name, column) for name, column in given.items()}
    owner = "the data"
    for name, column in columns.items():
        own = column.index if isinstance(column, pd.Series) else None
        if index is None and own is not None:
            index, owner = own, repr(name)
        elif own is not None and len(own) == len(index) and not own.equals(index):  # type: ignore[arg-type]
            raise BayesregError(
                f"{name!r} and {owner} have different indexes, so their rows cannot be paired. "
                "Align them, or pass .to_numpy() to pair them by position."
            )
    if index is None:
        first = next(iter(columns), "")
        index, owner = pd.RangeIndex(len(columns.get(first, ()))), repr(first)
    for name, column in columns.items():
        if len(column) != len(index):
            raise BayesregError(
                f"The lengths differ: {name!r} has {len(column):,} rows and {owner} has "
                f"{len(index):,}."
            )
    values: dict[str, Values] = {}
    for name, column in columns.items():
        if name in dates:
            values[name] = as_times(name, column, dates[name])
        else:
            values[name] = as_values(name, column, name in labels, index)
    return Columns(values, index)


def concatenate(first: Columns, second: Columns) -> Columns:
    """One table after the other. Rows that were merely numbered go on being numbered."""
    values = {name: _joined(head, second.values[name]) for name, head in first.values.items()}
    later = second.index
    if first.index.dtype.kind == later.dtype.kind == "i" and later.isin(first.index).any():
        later = later + (first.index.max() + 1 - later.min())
    return Columns(values, first.index.append(later), [*first.dropped, *second.dropped])


def _joined(head: Values, tail: Values) -> Values:
    if not len(tail):  # with no rows to go by, its type means nothing
        return head
    if isinstance(head, np.ndarray) and isinstance(tail, np.ndarray):
        return np.concatenate([head, tail])
    if _is_text(head) and not _is_text(tail):
        tail = as_levels(tail, pd.Categorical(head).categories.tolist())
    elif _is_text(tail) and not _is_text(head):
        head = as_levels(head, pd.Categorical(tail).categories.tolist())
    joined = pd.concat([pd.Series(head), pd.Series(tail)], ignore_index=True)
    return pd.Categorical(joined) if isinstance(head, pd.Categorical) else joined.to_numpy(float)


def _is_text(values: Values) -> bool:
    return isinstance(values, pd.Categorical) and values.categories.dtype.kind != "f"
