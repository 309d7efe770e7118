"""The ways in: a whole table, its batches, or only its names."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pandas as pd
import pyarrow as pa

from bayesreg.errors import warn
from bayesreg.files import delimited, parquet, sheets
from bayesreg.files.body import data_rows
from bayesreg.files.columns import AmbiguousColumn, ColumnReader, as_text
from bayesreg.files.layout import Grid, Layout
from bayesreg.files.options import Options, spelled
from bayesreg.files.source import Source, format_of, opened, peek

BATCH_ROWS = 100_000
STREAMING_BYTES = 200_000_000


def read_table(
    source: Source,
    *,
    columns: Sequence[str] | None = None,
    decimal: str | None = None,
    names: Sequence[str] | None = None,
    sheet: str | int | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    header: int | None = None,
    last_line: int | None = None,
    line_numbers: bool = False,
) -> pd.DataFrame:
    """Read the table in a CSV, TSV, whitespace-aligned, spreadsheet or Parquet file.

    The options are for files that can be read in two ways. The error then names the one to pass.

    Args:
        source: A path, or a file opened in binary mode.
        columns: The columns to return. An ambiguous one among them is an error. Without
            `columns` it stays text, with a warning that `frame.attrs["ambiguous"]` keeps.
        decimal: `"."` or `","`: the decimal mark in values such as `25.461`.
        names: A name for each column, where the file has none or has poor ones.
        sheet: The name of a workbook's sheet, or its number from 1.
        separator: One character, `"tab"`, or `"space"` for any run of blanks.
        encoding: The text's encoding, if not UTF-8, UTF-16 or cp1252.
        header: The line that names the columns, counted from 1.
        last_line: The last line of data. All lines down to it are data, and none below.
        line_numbers: Label each row by its line in the file, as a spreadsheet numbers it.
    """
    options = Options(
        columns, decimal, names, sheet, separator, encoding, header, last_line, line_numbers
    )
    with opened(source) as file:
        (frame,) = _frames(file, options, batch_rows=None)
    return frame


def read_batches(path: Source, columns: Sequence[str], **options: Any) -> Iterator[pd.DataFrame]:
    """The rows that `read_table` gives with these options, about 100,000 at a time."""
    with opened(path) as file:
        yield from _frames(file, Options(columns, **options), BATCH_ROWS)


def column_names(path: Source, **options: Any) -> list[str]:
    """The names of the columns, from the head of the file. It takes `read_table`'s options."""
    with opened(path) as file:
        if format_of(file) == "parquet":
            return parquet.column_names(file)
        return list(dict.fromkeys(_grid(file, Options(**options)).layout.names))


def worth_streaming(path: str | os.PathLike[str]) -> bool:
    """Whether this is Parquet or text whose data would take over about 200 MB in memory."""
    location = Path(path).expanduser()
    if not location.is_file():  # a pipe can be read only once
        return False
    with opened(location) as file:
        kind = format_of(file)
        if kind != "text":
            return kind == "parquet" and 8 * parquet.cell_count(file) > STREAMING_BYTES
        sample = peek(file, 100_000)
    cells_per_byte = len(re.findall(rb"[^\s,;|]+", sample)) / max(len(sample), 1)
    return location.stat().st_size * max(8 * cells_per_byte, 1) > STREAMING_BYTES


def _grid(file: BinaryIO, options: Options) -> Grid:
    read = sheets.read_grid if format_of(file) == "workbook" else delimited.read_grid
    return read(file, options)


def _frames(file: BinaryIO, options: Options, batch_rows: int | None) -> Iterator[pd.DataFrame]:
    if format_of(file) == "parquet":
        yield from parquet.frames(file, options, batch_rows)
        return
    grid = _grid(file, options)
    layout = grid.layout
    names = options.chosen(layout.names)
    readers = [ColumnReader(name, options.decimal, grid.marks) for name in names]
    fields = [str(layout.positions[layout.names.index(name)]) for name in names]
    blocks = (block.select([*fields, "line"]) for block in data_rows(grid, options.last_line))
    for batch in _gathered(blocks, batch_rows):
        frame = _frame(batch, readers, layout, strict=options.columns is not None)
        if batch_rows is None and not options.last_line:
            _warn_of_bare_total(frame, batch["line"][-1].as_py())
        yield frame.set_axis(pd.Index(batch["line"].to_numpy())) if options.line_numbers else frame


def _gathered(blocks: Iterable[pa.Table], batch_rows: int | None) -> Iterator[pa.Table]:
    waiting: list[pa.Table] = []
    for block in filter(len, blocks):
        waiting.append(block)
        while batch_rows and sum(map(len, waiting)) >= batch_rows:
            rows = pa.concat_tables(waiting)
            yield rows[:batch_rows]
            waiting = [rows[batch_rows:]]
    if any(map(len, waiting)):
        yield pa.concat_tables(waiting)


def _frame(
    batch: pa.Table, readers: list[ColumnReader], layout: Layout, *, strict: bool
) -> pd.DataFrame:
    def read(reader: ColumnReader, cells: pa.ChunkedArray) -> pd.Series:
        _refuse_repeated(reader.name, layout)
        return reader.read(cells, batch["line"]).to_pandas()

    columns = list(zip(readers, batch.columns[:-1], strict=True))
    with ThreadPoolExecutor(pa.cpu_count()) as pool:  # Arrow works outside the interpreter's lock
        readings = [pool.submit(read, *column) for column in columns]
    values, ambiguous = {}, {}
    for (reader, cells), reading in zip(columns, readings, strict=True):
        try:
            values[reader.name] = reading.result()
        except AmbiguousColumn as error:
            if strict:
                raise
            warn(f"{error} For now it is left as text.")
            values[reader.name], ambiguous[reader.name] = as_text(cells).to_pandas(), str(error)
    frame = pd.DataFrame(values, index=pd.RangeIndex(len(batch)))
    if ambiguous:
        frame.attrs["ambiguous"] = ambiguous
    return frame


def _refuse_repeated(name: str, layout: Layout) -> None:
    if layout.names.count(name) > 1:
        distinct = [
            f"{each}_{count}" if layout.names.count(each) > 1 else each
            for count, each in enumerate(layout.names, start=1)
        ]
        raise AmbiguousColumn(
            f"Column {name!r} is ambiguous: the header has that name {layout.names.count(name)} "
            f"times. Rename the columns, as with {spelled('names', distinct)}."
        )


def _warn_of_bare_total(frame: pd.DataFrame, line: int) -> None:
    """A row of totals with no label gives itself away only by its arithmetic."""
    numbers = frame.select_dtypes("number")
    last = numbers.iloc[-1].dropna()
    if len(frame) < 5 or not (last.abs() > 1).any() or not np.isfinite(last).all():
        return
    if all(np.isclose(numbers[name].iloc[:-1].sum(), last[name], rtol=1e-6) for name in last.index):
        warn(
            f"Line {line} is the sum of the rows above it, and was read as data. "
            f"If it is a total, pass {spelled('last_line', line - 1)}."
        )
