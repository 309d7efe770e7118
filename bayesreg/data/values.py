"""One column, in whatever form it came, as floats or as categories."""

import re
from typing import Any

import numpy as np
import pandas as pd

from bayesreg.arrays import Array
from bayesreg.errors import BayesregError

type Values = Array | pd.Categorical

_NUMBER = re.compile(r"[\s(]*[-+−]?(R?\$|€|£)?\s*[-+−]?[.,]?\d[\d.,\s]*([eE][-+]?\d+)?[\s%€)-]*")
_NOTHING = re.compile(r"\W*(n\W?[ad]|nan|null|none|missing|sem dados?)?\W*", re.IGNORECASE)
_DATE = re.compile(r"\s*\d{1,4}[-/]\d{1,2}[-/]\d{1,4}([ T].*)?")


def one_dimensional(name: str, column: Any) -> Any:
    if isinstance(column, pd.DataFrame) and column.shape[1] == 1:
        return column.iloc[:, 0]
    if isinstance(column, pd.Series | pd.Categorical):
        return column
    if isinstance(column, np.ma.MaskedArray):
        column = np.ma.filled(
            column.astype(float if column.dtype.kind in "fiub" else object), np.nan
        )
    elif hasattr(column, "to_pandas"):
        return one_dimensional(name, column.to_pandas()).array
    # A list goes through objects, or NumPy would spell a NaN among words as the word "nan".
    array = np.atleast_1d(np.asarray(column, object if isinstance(column, list | tuple) else None))
    if array.shape[1:] not in ((), (1,)):
        raise BayesregError(f"{name!r} must be one column of values; got shape {array.shape}.")
    return array.reshape(-1)


def as_values(name: str, column: Any, is_label: bool, index: pd.Index) -> Values:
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
