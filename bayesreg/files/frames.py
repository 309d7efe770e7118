"""From rows of text, or from typed columns, to the frames that the user gets."""

from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from bayesreg.errors import BayesregError, warn
from bayesreg.files.body import data_rows
from bayesreg.files.codes import MissingCodes
from bayesreg.files.columns import ColumnReader, as_text
from bayesreg.files.decimals import AmbiguousColumn, ColumnMarks
from bayesreg.files.layout import Grid
from bayesreg.files.numerals import blanked
from bayesreg.files.options import Options, spelled
from bayesreg.files.record import Log
from bayesreg.files.totals import Tally
from bayesreg.files.typed import Typed, labelled


class Column:
    """One column on its way out of the file, whole or batch by batch."""

    def __init__(self, name: str, options: Options) -> None:
        self.name, self.options = name, options
        self.codes = MissingCodes(name, options.codes(name))

    def read(self, batch: Any) -> pd.Series:
        """The column's values in this batch."""
        raise NotImplementedError

    def unread(self, batch: Any) -> pd.Series:
        """The column as text, for when it has two readings."""
        raise NotImplementedError

    def finish(self) -> None:
        """Refuse what only the whole column shows."""
        self.codes.refuse_suspects()

    def note(self, log: Log) -> None:
        """Put down what has been decided so far."""
        for code in sorted(self.codes.met):
            log.column("missing", self.name, code)


class TextColumn(Column):
    """A column of a delimited file or of a sheet."""

    def __init__(self, name: str, options: Options, grid: Grid, *, is_text: bool) -> None:
        super().__init__(name, options)
        self.names, self.field = grid.layout.names, grid.layout.field(name)
        marks = ColumnMarks(name, options.decimal, grid.marks)
        self.reader = ColumnReader(name, marks, options.dayfirst, "text" if is_text else None)
        self.tally = Tally(name)

    def read(self, batch: pa.Table) -> pd.Series:
        self._refuse_repeated()
        cells = batch[self.field]
        if words := self.codes.words:
            self.codes.met |= words.intersection(pc.unique(cells).to_pylist())
            cells = blanked(cells, words)
        values = self.codes.blanked(self.reader.read(cells, batch["line"]))
        self.codes.observe(values)
        self.tally.observe(values)
        return values

    def unread(self, batch: pa.Table) -> pd.Series:
        return as_text(batch[self.field])

    def finish(self) -> None:
        super().finish()
        if not self.options.last_line:
            self.tally.refuse_total()

    def note(self, log: Log) -> None:
        super().note(log)
        self.reader.note(log)

    def _refuse_repeated(self) -> None:
        names = self.names
        if names.count(self.name) > 1:
            distinct = [
                f"{each}_{count}" if names.count(each) > 1 else each
                for count, each in enumerate(names, start=1)
            ]
            raise AmbiguousColumn(
                f"Column {self.name!r} is ambiguous: the header has that name "
                f"{names.count(self.name)} times. Rename the columns, as with "
                f"{spelled('names', distinct)}."
            )


class TypedColumn(Column):
    """A column that keeps its type, unless its values have labels."""

    def __init__(self, name: str, options: Options, table: Typed) -> None:
        super().__init__(name, options)
        self.labels = table.labels.get(name, {})
        self.decision: str | None = None

    def read(self, batch: pd.DataFrame) -> pd.Series:
        values = self.codes.blanked(batch[self.name])
        if self.labels:
            values = self._labelled(values)
        self.codes.observe(values)
        return values

    def unread(self, batch: pd.DataFrame) -> pd.Series:
        return batch[self.name].astype("str")

    def note(self, log: Log) -> None:
        super().note(log)
        if self.decision:
            log.column(self.decision, self.name)

    def _labelled(self, codes: pd.Series) -> pd.Series:
        values = labelled(codes, self.labels)
        if values.dtype == "category":
            self.decision = "labels"
            return self.codes.blanked(values).cat.remove_unused_categories()
        if codes.isin(list(self.labels)).any():
            self.decision = "some labels"
        return codes


def text_frames(
    grid: Grid, options: Options, log: Log, size: int | None, worded: Collection[str] = ()
) -> Iterator[pd.DataFrame]:
    """The table in batches of this size, or else whole. `worded` columns are known to be text."""
    names = options.chosen(grid.layout.names)
    columns = [TextColumn(name, options, grid, is_text=name in worded) for name in names]
    fields = [*(column.field for column in columns), "line"]
    for batch in gathered((each.select(fields) for each in data_rows(grid, options, log)), size):
        frame = _frame(batch, columns, options, log, is_whole=size is None)
        yield frame.set_axis(pd.Index(batch["line"].to_numpy())) if options.line_numbers else frame
    if size:
        for column in columns:
            column.finish()


def typed_frames(
    table: Typed, options: Options, log: Log, size: int | None
) -> Iterator[pd.DataFrame]:
    """The table in batches of this size, or else whole. A stored index is the frame's index."""
    known = [*table.names, *table.index]
    names = options.chosen(known)
    for name in names:
        if known.count(name) > 1:
            raise BayesregError(f"The file has more than one column named {name!r}.")
    columns = [TypedColumn(name, options, table) for name in names]
    has_rows = False
    for batch in filter(len, table.read(names, size)):
        frame = _frame(batch, columns, options, log, is_whole=size is None)
        is_indexed = table.index and options.columns is None
        yield frame.set_index(list(table.index)) if is_indexed else frame
        has_rows = True
    if not has_rows:
        raise BayesregError("The file has no rows of data.")
    if size:
        for column in columns:
            column.finish()


def gathered(blocks: Iterator[pa.Table], size: int | None) -> Iterator[pa.Table]:
    """The blocks' rows in batches of this size, or else all together."""
    waiting: list[pa.Table] = []
    for block in filter(len, blocks):
        waiting.append(block)
        # A full batch waits for the next row, so that the last comes after all is decided.
        while size and sum(map(len, waiting)) > size:
            rows = pa.concat_tables(waiting)
            yield rows[:size]
            waiting = [rows[size:]]
    yield pa.concat_tables(waiting)


def _frame(
    batch: Any, columns: Sequence[Column], options: Options, log: Log, *, is_whole: bool
) -> pd.DataFrame:
    def read(column: Column) -> pd.Series:
        values = column.read(batch)
        if is_whole:
            column.finish()
        return values

    with ThreadPoolExecutor(pa.cpu_count()) as pool:  # Arrow works outside the interpreter's lock
        readings = [pool.submit(read, column) for column in columns]
    values, ambiguous = {}, {}
    for column, reading in zip(columns, readings, strict=True):
        try:
            values[column.name] = reading.result()
            column.note(log)
        except AmbiguousColumn as error:
            if options.columns is not None:
                raise
            warn(f"{error} For now it is left as text.")
            values[column.name], ambiguous[column.name] = column.unread(batch), str(error)
    frame = pd.DataFrame(values, index=pd.RangeIndex(len(batch)))
    frame.attrs["reading"] = log.record().to_json()
    if ambiguous:
        frame.attrs["ambiguous"] = ambiguous
    return frame
