"""Sorted codes such as 1, 2 and A1 look like numbers in a first batch. Only the rest can tell."""

import os
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from bayesreg.files import delimited
from bayesreg.files.body import data_rows
from bayesreg.files.cells import MISSING_NUMBER, is_label
from bayesreg.files.formats import unpacked
from bayesreg.files.frames import gathered
from bayesreg.files.numerals import blanked
from bayesreg.files.options import Options
from bayesreg.files.record import Log
from bayesreg.files.source import Source

MOST_RUNS = 100
# A model reads its file several times, and one look ahead serves for all of them.
_latest: dict[object, frozenset[str]] = {}


def worded_columns(source: Source, options: Options, size: int) -> frozenset[str]:
    """The columns that open with a few runs of whole numbers, and have a word further down."""
    if not isinstance(source, str | os.PathLike):
        return frozenset()
    path = Path(source).expanduser()
    if not path.is_file():  # a pipe can be read only once
        return frozenset()
    status = path.stat()
    key = path.resolve(), status.st_size, status.st_mtime_ns, repr(options), size
    if (worded := _latest.get(key)) is None:
        worded = _look_ahead(path, options, size)
        _latest.clear()
        _latest[key] = worded
    return worded


def _look_ahead(path: Path, options: Options, size: int) -> frozenset[str]:
    with unpacked(path) as (file, kind):
        if kind != "text":
            return frozenset()
        grid = delimited.read_grid(file, options)
        fields = {name: grid.layout.field(name) for name in options.chosen(grid.layout.names)}
        batches = gathered(data_rows(grid, options, Log()), size)
        first = next(batches)
        doubtful = {name for name, field in fields.items() if _is_in_runs(first[field])}
        worded: set[str] = set()
        while doubtful != worded and (batch := next(batches, None)) is not None:
            for name in doubtful - worded:
                values = set(pc.unique(batch[fields[name]]).to_pylist())
                if any(map(is_label, values - set(options.codes(name) or ()))):
                    worded.add(name)
    return frozenset(worded)


def _is_in_runs(cells: pa.ChunkedArray) -> bool:
    codes = blanked(cells, MISSING_NUMBER).drop_null()
    if not pc.all(pc.ascii_is_decimal(codes)).as_py():
        return False
    return (pc.sum(pc.not_equal(codes[1:], codes[:-1])).as_py() or 0) < MOST_RUNS
