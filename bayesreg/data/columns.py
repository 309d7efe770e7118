"""The columns that a model uses, copied out of the user's table as numbers or categories."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from bayesreg.arrays import Array
from bayesreg.errors import BayesregError, unknown_name

type Values = Array | pd.Categorical

_NUMBER = re.compile(r"[\s(]*[-+−]?(R?\$|€|£)?\s*[-+−]?[.,]?\d[\d.,\s]*([eE][-+]?\d+)?[\s%€)-]*")
_NOTHING = re.compile(r"\W*(n\W?[ad]|nan|null|none|missing|sem dados?)?\W*", re.IGNORECASE)
_DATE = re.compile(r"\s*\d{1,4}[-/]\d{1,2}[-/]\d{1,4}([ T].*)?")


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
    columns = {name: _one_dimensional(name, column) for name, column in given.items()}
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
    values = {name: _values(name, each, name in labels, index) for name, each in columns.items()}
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


def _one_dimensional(name: str, column: Any) -> Any:
    if isinstance(column, pd.DataFrame) and column.shape[1] == 1:
        return column.iloc[:, 0]
    if isinstance(column, pd.Series | pd.Categorical):
        return column
    if isinstance(column, np.ma.MaskedArray):
        column = np.ma.filled(
            column.astype(float if column.dtype.kind in "fiub" else object), np.nan
        )
    elif hasattr(column, "to_pandas"):
        return _one_dimensional(name, column.to_pandas()).array
    # A list goes through objects, or NumPy would spell a NaN among words as the word "nan".
    array = np.atleast_1d(np.asarray(column, object if isinstance(column, list | tuple) else None))
    if array.shape[1:] not in ((), (1,)):
        raise BayesregError(f"{name!r} must be one column of values; got shape {array.shape}.")
    return array.reshape(-1)


def _values(name: str, column: Any, is_label: bool, index: pd.Index) -> Values:
    long_codes = is_label and column.dtype.kind in "iu" and (np.abs(column) > 2**53).any()
    if long_codes:  # which floats would run together
        return _categorical(pd.Categorical(pd.Series(column).astype("str")))
    if column.dtype.kind in "fiub":
        if isinstance(column.dtype, np.dtype):
            return np.array(getattr(column, "values", column), dtype=float)
        return column.to_numpy(dtype=float, na_value=np.nan, copy=True)
    series = pd.Series(column, index=index)
    if isinstance(series.dtype, pd.CategoricalDtype):
        return _categorical(series.array)
    kind = pd.api.types.infer_dtype(series, skipna=True)
    numeric = ("floating", "integer", "mixed-integer-float", "decimal", "boolean", "empty")
    if kind in numeric or series.isna().all():
        return series.astype(object).where(series.notna(), np.nan).to_numpy(dtype=float)
    if not is_label and kind.startswith(("date", "time", "period")):
        raise _dates(name)
    if kind == "complex" or not all(map(pd.api.types.is_scalar, series.dropna().head())):
        raise BayesregError(f"Column {name!r} must hold real numbers or text; it holds {kind}.")
    categories = _categorical(pd.Categorical(series.astype("str")))
    if not is_label:
        _refuse_disguised(name, categories, index)
    return categories


def _categorical(values: pd.Categorical) -> pd.Categorical:
    """A copy whose levels are floats or text, and in which blank text is missing."""
    levels = values.categories
    places, levels = levels.astype(float if levels.dtype.kind in "fiub" else str).factorize()
    renamed = pd.Categorical.from_codes(np.append(places, -1)[values.codes], levels)
    blank = [] if levels.dtype.kind == "f" else levels[levels.str.strip() == ""]
    return renamed.remove_categories(blank) if len(blank) else renamed


def _refuse_disguised(name: str, text: pd.Categorical, index: pd.Index) -> None:
    """Numbers or dates stored as text would otherwise become categories without a word."""
    sample = [each for each in text[text.codes >= 0][:1000] if not _NOTHING.fullmatch(each)]
    if 2 * sum(bool(_DATE.fullmatch(each)) for each in sample) > len(sample):
        raise _dates(name)
    numbers = [each for each in sample if _NUMBER.fullmatch(each)]
    if 2 * len(numbers) > len(sample):
        words = [each for each in text.categories if not _NUMBER.fullmatch(each)]
        example = words[0] if words else numbers[0]
        row = index[text == example][:1].tolist()[0]
        raise BayesregError(
            f"Column {name!r} holds numbers stored as text: row {row!r} has {example!r}. Leave "
            "only the number in each cell, with no unit or sign such as %, and a decimal point "
            "(read_table reads decimal commas). If they really are categories, put it in C()."
        )


def _dates(name: str) -> BayesregError:
    return BayesregError(
        f"Column {name!r} holds dates or times, which have no unit. Use a column of numbers "
        "instead, such as the year, or the days since the start."
    )
