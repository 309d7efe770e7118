"""Polars and Arrow tables as pandas, without what their own conversions add or lose."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from bayesreg.errors import BayesregError

_UNNAMED_INDEX = "__index_level_"  # how pandas stores one in Arrow and Parquet


def is_dask(data: Any) -> bool:
    return hasattr(data, "to_delayed")


def computed(task: Any) -> Any:
    """The result of a Dask task, which is when a fault in the frame's own files comes out."""
    try:
        return task.compute()
    except BayesregError:
        raise
    except (OSError, ValueError) as error:
        raise BayesregError(f"Dask could not compute the frame: {error}") from error


def is_polars(data: Any) -> bool:
    return hasattr(type(data), "to_arrow")


def column_names(data: Any) -> list[Any]:
    """The table's columns. A stored pandas index is not one of them."""
    if isinstance(data, pd.DataFrame | Mapping):
        return list(data.keys())
    if is_dask(data):
        return list(data.columns)
    index = _stored_index(data)
    names = _eager(data).columns
    return [name for name in names if name not in index and not name.startswith(_UNNAMED_INDEX)]


def as_pandas(data: Any, names: Sequence[str] | None = None) -> pd.DataFrame:
    """These columns of a Polars or Arrow table, or else all of them."""
    names = column_names(data) if names is None else names
    frame, metadata = _eager(data), _pandas_metadata(data)
    index = data.select(_stored_index(data)).to_pandas().index if metadata else None
    if index is None or len(index) != len(frame):
        index = pd.RangeIndex(len(frame))
    described = metadata.get("columns", ())
    declared = {each["name"] for each in described if each["pandas_type"] == "categorical"}
    columns = {name: as_array(frame[name].to_native(), name in declared) for name in names}
    return pd.DataFrame(columns, index, copy=False)


def as_array(column: Any, has_order: bool = False) -> Any:
    """One Polars or Arrow column. Its levels are sorted, unless it declares their order."""
    import pyarrow as pa

    if is_polars(column):
        # Arrow has no type for these.
        if "Int128" in str(column.dtype) or str(column.dtype) == "Object":
            return pd.Series(column.to_list(), dtype=object).array
        column = column.to_arrow()
    if not isinstance(column, pa.Array | pa.ChunkedArray):
        return column.to_pandas()
    if pa.types.is_integer(column.type) and column.null_count:  # floats would round long codes
        return pd.arrays.ArrowExtensionArray(column)
    values = column.to_pandas(date_as_object=False).array
    if isinstance(values, pd.Categorical) and not (values.ordered or has_order):
        return values.reorder_categories(values.categories.sort_values())
    return values


def require_in_memory(name: str, data: Any) -> None:
    """Refuse a table that has yet to be computed."""
    if is_dask(data) and hasattr(data, "columns"):
        raise BayesregError(
            f"{name} is a Dask frame, and must be in memory here: call its .compute(). To fit it "
            "as it is, use Model('y ~ x', frame)."
        )
    if hasattr(type(data), "collect"):
        raise BayesregError(f"{name} is a lazy table. Call its .collect() first.")


def _eager(data: Any) -> Any:
    import narwhals
    from narwhals.exceptions import DuplicateError

    require_in_memory("The data", data)
    if type(data).__name__ == "RecordBatch":
        import pyarrow as pa

        data = pa.table(data)
    try:
        return narwhals.from_native(data, eager_only=True)
    except DuplicateError:
        raise BayesregError("The data has more than one column of the same name.") from None
    except TypeError:
        raise BayesregError(
            "The data must be a pandas, Polars or Arrow table, or a dict of columns; got "
            f"{type(data).__name__}."
        ) from None


def _pandas_metadata(data: Any) -> Mapping[str, Any]:
    is_arrow = hasattr(type(data), "column_names")
    return (is_arrow and data.schema.pandas_metadata) or {}


def _stored_index(data: Any) -> list[str]:
    stored = _pandas_metadata(data).get("index_columns", ())
    return [name for name in stored if isinstance(name, str) and name in data.column_names]
