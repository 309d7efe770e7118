"""The columns that a model uses, copied out of the user's table as numbers or categories."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from bayesreg.arrays import Array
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


def column_names(data: Any) -> list[Any]:
    if isinstance(data, pd.DataFrame | Mapping):
        return list(data.keys())
    return list(_other_frame(data).columns)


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
    data: Any, names: Sequence[str], labels: Collection[str] = (), extra: Mapping[str, Any] = {}
) -> Columns:
    """Copy `names` out of a table, beside the `extra` columns. Only `labels` may hold any text."""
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
        frame = _other_frame(data)
        index = pd.RangeIndex(len(frame))
        data = frame.select(names).to_pandas()
    elif not names and data:
        index = pd.RangeIndex(np.size(next(iter(data.values()))))
    return gather({name: data[name] for name in names} | dict(extra), labels, index)


def gather(given: Mapping[str, Any], labels: Collection[str], index: pd.Index | None) -> Columns:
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
    values = {name: as_values(name, each, name in labels, index) for name, each in columns.items()}
    return Columns(values, index)


def concatenate(first: Columns, second: Columns) -> Columns:
    """One table after the other. Rows that were merely numbered go on being numbered."""
    values: dict[str, Values] = {}
    for name, head in first.values.items():
        pair = [pd.Series(head), pd.Series(second.values[name])]
        joined = pd.concat(pair, ignore_index=True)
        values[name] = pd.Categorical(joined) if isinstance(head, pd.Categorical) else joined.values
    later = second.index
    if first.index.dtype.kind == later.dtype.kind == "i" and later.isin(first.index).any():
        later = later + (first.index.max() + 1 - later.min())
    return Columns(values, first.index.append(later), [*first.dropped, *second.dropped])


def _other_frame(data: Any) -> Any:
    import narwhals

    try:
        return narwhals.from_native(data, eager_only=True)
    except TypeError:
        raise BayesregError(
            "The data must be a pandas, Polars or Arrow table, or a dict of columns; got "
            f"{type(data).__name__}."
        ) from None
