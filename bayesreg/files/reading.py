"""The ways in: a whole table, its batches, or only its names."""

import os
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, BinaryIO

import pandas as pd

from bayesreg.errors import warn
from bayesreg.files import arrow, delimited, json_tables, r, readstat, sheets
from bayesreg.files.formats import format_of, unpacked
from bayesreg.files.frames import text_frames, typed_frames
from bayesreg.files.layout import Grid
from bayesreg.files.options import Codes, Options
from bayesreg.files.record import Log
from bayesreg.files.runs import worded_columns
from bayesreg.files.source import Source, opened, peek
from bayesreg.files.typed import Typed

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
    missing: Codes | Mapping[str, Codes] | None = None,
    dayfirst: bool | None = None,
) -> pd.DataFrame:
    """Read the table in a file: text, a spreadsheet, Parquet, Feather, JSON, R, Stata or SPSS.

    The options are for files that can be read in two ways. The error then names the one to pass.

    Parameters
    ----------
    source
        A path, or a file opened in binary mode. It may be compressed.
    columns
        The columns to return. An ambiguous one among them is an error. Without `columns` it stays
        text, with a warning that ``frame.attrs["ambiguous"]`` keeps.
    decimal
        ``"."`` or ``","``: the decimal mark in values such as ``25.461``.
    names
        A name for each column, where the file has none or has poor ones.
    sheet
        The name of a workbook's sheet or its number from 1, or a data frame's name in an .RData.
    separator
        One character, ``"tab"``, or ``"space"`` for any run of blanks.
    encoding
        The text's encoding, if not UTF-8, UTF-16 or cp1252.
    header
        The line that names the columns, counted from 1.
    last_line
        The last line of data. No row down to it is taken for a total, and none below is read.
    line_numbers
        Label each row by its line in the file, as a spreadsheet numbers it.
    missing
        Further spellings of a missing value, such as ``[-9999, "sem dado"]``, or a dict with a
        list for each column. An empty list says that values such as 999 are real.
    dayfirst
        Whether the day comes first in dates such as ``01/02/2020``.

    Returns
    -------
    pandas.DataFrame
        Its ``attrs["reading"]`` holds what reading decided, in the form that
        `bayesreg.files.Record.from_json` takes.
    """
    options = Options(
        columns=columns,
        decimal=decimal,
        names=names,
        sheet=sheet,
        separator=separator,
        encoding=encoding,
        header=header,
        last_line=last_line,
        line_numbers=line_numbers,
        missing=missing,
        dayfirst=dayfirst,
    )
    (frame,) = _frames(source, options, size=None)
    return frame


def read_batches(path: Source, columns: Sequence[str], **options: Any) -> Iterator[pd.DataFrame]:
    """The rows that `read_table` gives with these options, 100,000 at a time.

    Each frame's ``attrs["reading"]`` holds what has been decided so far, and the last is complete.
    """
    chosen = Options(columns, **options)
    yield from _frames(path, chosen, BATCH_ROWS, worded_columns(path, chosen, BATCH_ROWS))


def column_names(path: Source, **options: Any) -> list[str]:
    """The names of the columns, from the head of the file. It takes `read_table`'s options."""
    with unpacked(path) as (file, kind):
        table = _table(file, kind, Options(**options), Log())
        return list(dict.fromkeys(table.layout.names if isinstance(table, Grid) else table.names))


def has_lines(path: Source) -> bool:
    """Whether `line_numbers` applies to this file, as it does to text and spreadsheets."""
    with unpacked(path) as (_, kind):
        return kind in ("text", "workbook")


def worth_streaming(path: str | os.PathLike[str]) -> bool:
    """Whether this is Parquet or text whose data would take over about 200 MB in memory."""
    location = Path(path).expanduser()
    if not location.is_file():  # a pipe can be read only once
        return False
    with opened(location) as file:
        kind = format_of(file)
        if kind != "text":
            return kind == "Parquet" and 8 * arrow.parquet_cells(file) > STREAMING_BYTES
        sample = peek(file, 100_000)
    cells_per_byte = len(re.findall(rb"[^\s,;|]+", sample)) / max(len(sample), 1)
    return location.stat().st_size * max(8 * cells_per_byte, 1) > STREAMING_BYTES


def _table(file: BinaryIO, kind: str, options: Options, log: Log) -> Grid | Typed:
    match kind:
        case "text":
            return delimited.read_grid(file, options)
        case "workbook":
            return sheets.read_grid(file, options, log)
        case "Parquet":
            return arrow.read_parquet(file)
        case "Feather":
            return arrow.read_feather(file)
        case "JSON":
            return json_tables.read_grid(file)
        case "R":
            return r.read(file, options, log)
        case _:
            return readstat.read(file, kind, options)


def _frames(
    source: Source, options: Options, size: int | None, worded: Collection[str] = ()
) -> Iterator[pd.DataFrame]:
    log = Log()
    with unpacked(source) as (file, kind):
        table = _table(file, kind, options, log)
        if isinstance(table, Grid):
            yield from text_frames(table, options, log, size, worded)
        else:
            yield from typed_frames(table, options, log, size)
    for concern in log.record().concerns():
        warn(concern)
