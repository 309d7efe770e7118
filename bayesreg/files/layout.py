"""Where the table lies among the titles, units and notes of a file's first rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile

import pyarrow as pa

from bayesreg.errors import BayesregError, listing
from bayesreg.files.cells import Row
from bayesreg.files.header import Shape, find_header, no_header
from bayesreg.files.numerals import is_number
from bayesreg.files.options import Options

HEAD_ROWS = 1_000


@dataclass(frozen=True)
class Layout:
    """The table's place in the file. Positions count a row's fields from zero."""

    names: list[str]
    positions: list[int]  # of each name
    numeric: list[int]  # the positions that mostly hold numbers
    width: int  # fields in a full row
    first_line: int  # of the data
    units: Row | None

    def fits(self, cells: list[str]) -> bool:
        """Whether each value surely stands under its own name."""
        beyond = cells[self.positions[-1] + 1 :]
        if len(cells) > self.width:
            return not beyond[0] and any(beyond)  # a note beside the table, past a gap
        return len(cells) > self.positions[-1]

    def pack(self, rows: Sequence[Row]) -> pa.Table:
        """A block of these rows."""
        return self.block(
            [pa.array([row.at(at) for row in rows], pa.string()) for at in self.positions],
            lines=pa.array([row.line for row in rows], pa.int64()),
            misfits=pa.array([0 if self.fits(cells) else len(cells) for _, cells in rows], "int64"),
        )

    def block(self, cells: list[pa.Array], *, lines: pa.Array, misfits: pa.Array) -> pa.Table:
        """Rows of text, with their line and, where they do not fit, their count of fields."""
        return pa.table([*cells, lines, misfits], [*map(str, self.positions), "line", "misfit"])


@dataclass(frozen=True)
class Grid:
    """A table as text, be it from a delimited file or from a sheet."""

    layout: Layout
    blocks: Iterator[pa.Table]
    marks: frozenset[str]  # the decimal marks that the file as a whole is known to use


def find_layout(head: list[Row], options: Options, *, row_names: bool = False) -> Layout:
    """Work out the layout from the first rows."""
    last_line = options.last_line
    head = [row for row in head if any(row.cells) and row.line <= (last_line or row.line)]
    if not head:
        raise BayesregError("The file is empty.")
    shape = Shape.of([row for row in head if row.line > (options.header or 0)] or head)
    header = find_header(head, shape, options, row_names=row_names)
    if header is None:
        if options.names is None:
            raise no_header(head, shape)
        return _without_header(head, shape, options.names)

    below = [row for row in head if row.line > header.line]
    units = below[0] if below and _holds_units(below[0], shape) else None
    named = _named_columns(header, below, shape)
    # Some programs end each row of data with a separator, but not the header.
    is_padded = not any(row.at(len(header.cells)) for row in shape.rows)
    return Layout(
        names=_fitting(options.names, len(named)) if options.names else list(named.values()),
        positions=list(named),
        numeric=[at for at in shape.numeric if at in named],
        width=max(len(header.cells), shape.width if is_padded else 0),
        first_line=below[0].line + bool(units) if below else header.line + 1,
        units=units,
    )


def _without_header(head: list[Row], shape: Shape, names: Sequence[str]) -> Layout:
    used = sorted({at for row in shape.rows for at, cell in enumerate(row.cells) if cell})
    positions = list(range(shape.width)) if len(names) == shape.width else used

    def is_title(row: Row) -> bool:
        words = sum(map(bool, row.cells))
        is_uneven = words == 1 < len(positions) or len(row.cells) != shape.width
        return is_uneven and row.numbers(shape.numeric) <= row.labels(positions)

    titles = list(takewhile(is_title, head))
    return Layout(
        names=_fitting(names, len(positions)),
        positions=positions,
        numeric=[at for at in shape.numeric if at in positions],
        width=shape.width,
        first_line=titles[-1].line + 1 if titles else 1,
        units=None,
    )


def _named_columns(header: Row, below: list[Row], shape: Shape) -> dict[int, str]:
    """The table's columns by position, leaving out row names and notes at the side."""
    named: dict[int, str] = {}
    past_gap = False
    for at, cell in enumerate(header.cells):
        name = " ".join(cell.splitlines())
        holds_data = at in shape.filled or any(is_number(row.at(at)) for row in below)
        if name and (holds_data or not past_gap):
            named[at] = name
        elif named and at in shape.numeric and not past_gap:
            named[at] = f"column_{at + 1}"
        elif named:
            past_gap = True
    return named


def _holds_units(row: Row, shape: Shape) -> bool:
    """One word where a number belongs is a slip. A row of them, or one in brackets, is not."""
    in_brackets = any(row.at(at).startswith(("(", "[")) for at in shape.numeric)
    only_dashes = set(row.cells) <= {"", "-"}
    is_wordy = row.labels(shape.numeric) > 1
    return not row.numbers(shape.numeric) and (is_wordy or in_brackets or only_dashes)


def _fitting(names: Sequence[str], count: int) -> list[str]:
    if len(names) != count:
        raise BayesregError(
            f"Got {len(names)} names ({listing(names)}), but the file has {count} columns."
        )
    return list(names)
