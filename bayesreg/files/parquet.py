"""Parquet, whose columns come named and typed."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

import pandas as pd
import pyarrow as pa

from bayesreg.errors import BayesregError
from bayesreg.files.options import Options


def column_names(file: BinaryIO) -> list[str]:
    with _opened(file) as parquet:
        return _names(parquet)


def cell_count(file: BinaryIO) -> int:
    with _opened(file) as parquet:
        return int(parquet.metadata.num_rows * parquet.metadata.num_columns)


def frames(file: BinaryIO, options: Options, batch_rows: int | None) -> Iterator[pd.DataFrame]:
    """The chosen columns, in batches or else whole."""
    with _opened(file) as parquet:
        known = _names(parquet)
        names = options.chosen(known)
        for name in names:
            if known.count(name) > 1:
                raise BayesregError(f"The file has more than one column named {name!r}.")
        if not parquet.metadata.num_rows:
            raise BayesregError("The file has columns but no rows of data.")
        if batch_rows is None:
            yield _frame(parquet.read(names))
        else:
            yield from map(_frame, parquet.iter_batches(batch_rows, columns=names))


@contextmanager
def _opened(file: BinaryIO) -> Iterator[Any]:
    from pyarrow.parquet import ParquetFile

    try:
        # Buffered reads keep one huge row group from being loaded whole.
        yield ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
    except (pa.ArrowException, OSError) as error:
        raise BayesregError(f"The Parquet file is damaged or was cut off ({error}).") from None


def _names(parquet: Any) -> list[str]:
    return [name for name in parquet.schema_arrow.names if not name.startswith("__index_level_")]


def _frame(table: pa.Table | pa.RecordBatch) -> pd.DataFrame:
    for index, column in enumerate(table.schema):
        if pa.types.is_decimal(column.type):  # by way of text, for the nearest float
            floats = table.column(index).cast(pa.string()).cast(pa.float64())
            table = table.set_column(index, column.name, floats)
    return table.replace_schema_metadata().to_pandas()
