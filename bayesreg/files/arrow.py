"""Parquet and Feather."""

from collections.abc import Iterator
from typing import Any, BinaryIO

import pandas as pd
import pyarrow as pa

from bayesreg import limits
from bayesreg.files.formats import guarded
from bayesreg.files.numerals import numbers_to_pandas
from bayesreg.files.typed import Typed, in_batches


def read_parquet(file: BinaryIO) -> Typed:
    def read(names: list[str], size: int | None) -> Iterator[pd.DataFrame]:
        with guarded("Parquet"):
            if size:
                yield from map(_frame, parquet.iter_batches(size, columns=names))
            else:
                _require_room(parquet.metadata.num_rows * len(names))
                yield _frame(parquet.read(names))

    with guarded("Parquet"):
        parquet = _parquet(file)
        return _typed(parquet.schema_arrow, read)


def parquet_cells(file: BinaryIO) -> int:
    with guarded("Parquet"):
        metadata = _parquet(file).metadata
    return int(metadata.num_rows * metadata.num_columns)


def read_feather(file: BinaryIO) -> Typed:
    from pyarrow import dataset, feather

    def read(names: list[str], size: int | None) -> Iterator[pd.DataFrame]:
        with guarded("Feather"):
            _require_room(fragment.count_rows() * len(names))
            table = feather.read_table(pa.BufferReader(content), names)
            table.validate(full=True)  # this format has no checksums, and is used as it is stored
            yield from in_batches(_frame(table), size)

    with guarded("Feather"):
        content = pa.py_buffer(file.read())
        fragment = dataset.IpcFileFormat().make_fragment(content)
        return _typed(fragment.physical_schema, read)


def _parquet(file: BinaryIO) -> Any:
    from pyarrow.parquet import ParquetFile

    # Buffered reads keep one huge row group from being loaded whole.
    return ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)


def _typed(schema: pa.Schema, read: Any) -> Typed:
    """pandas stores a frame's index as columns, which the frame itself does not count."""
    stored = (schema.pandas_metadata or {}).get("index_columns", [])
    known = [name for name in schema.names if not name.startswith("__index_level_")]
    index = [name for name in known if name in stored]
    return Typed([name for name in known if name not in index], read, index)


def _require_room(cells: int) -> None:
    advice = "Choose fewer columns, or give Model the path of a Parquet file, which it streams."
    limits.require(cells, limits.NUMBERS_IN_MEMORY, "values to read at once", advice)


def _frame(table: pa.Table | pa.RecordBatch) -> pd.DataFrame:
    for index, column in enumerate(table.schema):
        if pa.types.is_decimal(column.type):  # by way of text, for the nearest float
            floats = table.column(index).cast(pa.string()).cast(pa.float64())
            table = table.set_column(index, column.name, floats)
    described = (table.schema.pandas_metadata or {}).get("columns", ())
    declared = {each["name"] for each in described if each["pandas_type"] == "categorical"}
    frame = table.replace_schema_metadata().to_pandas()
    for name, values in frame.items():
        # Any other dictionary is in the order of the rows, which must not choose the reference.
        if values.dtype == "category" and not (values.cat.ordered or name in declared):
            frame[name] = values.cat.reorder_categories(values.cat.categories.sort_values())
        elif pa.types.is_integer(table[name].type) and table[name].null_count:
            frame[name] = numbers_to_pandas(table[name])
    return frame
