"""One column, in whatever form it came, as floats or as categories."""

from typing import Any

import numpy as np
import pandas as pd

from bayesreg.arrays import Array
from bayesreg.data import dates, disguises, tables
from bayesreg.errors import BayesregError

# The array holds floats or, under days() and years(), NumPy's dates or durations.
type Values = Array | pd.Categorical

LONGEST_CODE = 2**53  # past it, floats run whole numbers together
_NUMERIC = ("floating", "integer", "mixed-integer-float", "decimal", "boolean", "empty")


def one_dimensional(name: str, column: Any) -> Any:
    if isinstance(column, pd.DataFrame) and column.shape[1] == 1:
        return column.iloc[:, 0]
    if isinstance(column, pd.Series | pd.api.extensions.ExtensionArray):
        return column
    tables.require_in_memory(repr(name), column)
    if isinstance(column, np.ma.MaskedArray):
        column = np.ma.filled(
            column.astype(float if column.dtype.kind in "fiub" else object), np.nan
        )
    elif hasattr(column, "to_pandas"):
        is_table = hasattr(column, "columns")
        converted = tables.as_pandas(column) if is_table else tables.as_array(column)
        converted = one_dimensional(name, converted)
        return converted.array if isinstance(converted, pd.Series) else converted
    # A list goes through objects, or NumPy would spell a NaN among words as the word "nan".
    array = np.atleast_1d(np.asarray(column, object if isinstance(column, list | tuple) else None))
    if array.shape[1:] not in ((), (1,)):
        raise BayesregError(f"{name!r} must be one column of values; got shape {array.shape}.")
    return array.reshape(-1)


def as_values(name: str, column: Any, is_label: bool, index: pd.Index) -> Values:
    """A copy of the column. Only a label may hold dates, or text that looks like numbers."""
    if column.dtype.kind in "fiub":
        return _numbers(name, column, is_label)
    series = pd.Series(column, index=index)
    if isinstance(series.dtype, pd.CategoricalDtype):
        return _categorical(series.array)
    kind = pd.api.types.infer_dtype(series, skipna=True)
    if kind in _NUMERIC or series.isna().all():
        return _numbers(name, series.astype(object), is_label)
    if kind.startswith(("date", "time", "period")) or series.dtype.kind in "mM":
        if not is_label:
            raise dates.needs_unit(name)
        return pd.Categorical(dates.date_labels(series))
    if kind == "complex" or not all(map(pd.api.types.is_scalar, series.dropna().head())):
        raise BayesregError(f"Column {name!r} must hold real numbers or text; it holds {kind}.")
    categories = _categorical(pd.Categorical(series.astype("str")))
    if not is_label:
        disguises.require_words(name, categories, index)
    return categories


def level_label(level: object) -> str:
    if not isinstance(level, float):
        return str(level)
    return f"{level:.0f}" if 1e15 <= abs(level) <= LONGEST_CODE else f"{level:.15g}"


def _numbers(name: str, column: Any, is_label: bool) -> Values:
    if isinstance(column.dtype, np.dtype) and column.dtype.kind != "O":
        floats = np.array(getattr(column, "values", column), dtype=float)
    else:
        try:
            floats = column.to_numpy(dtype=float, na_value=np.nan, copy=True)
        except OverflowError:
            raise BayesregError(f"Column {name!r} has a number too large to hold.") from None
    if is_label and (np.abs(floats) >= LONGEST_CODE).any():
        return _long_codes(pd.Series(column).astype(object), floats)
    return floats


def _long_codes(exact: pd.Series, floats: Array) -> Values:
    """Whole numbers as text, which keeps every digit."""
    places, distinct = exact.factorize()
    if any(isinstance(each, float) and abs(each) >= LONGEST_CODE for each in distinct):
        return floats  # their digits are lost already
    labels = pd.array([level_label(each) for each in distinct], dtype="str")
    return pd.Categorical(labels.take(places, allow_fill=True))


def _categorical(values: pd.Categorical) -> pd.Categorical:
    """A copy whose levels are floats or text, and in which blank text is missing."""
    levels = values.categories
    is_numeric = levels.dtype.kind in "fiub"
    if levels.dtype.kind in "iu" and (np.abs(levels.astype(float)) >= LONGEST_CODE).any():
        is_numeric = False
    places, levels = levels.astype(float if is_numeric else str).factorize()
    renamed = pd.Categorical.from_codes(np.append(places, -1)[values.codes], levels)
    blank = [] if is_numeric else levels[levels.str.strip() == ""]
    return renamed.remove_categories(blank) if len(blank) else renamed
