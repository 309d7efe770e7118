"""Where the table lies among the titles, units and notes of a file's first rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile

import pyarrow as pa

from bayesreg.errors import BayesregError, listing
from bayesreg.files.cells import Row, filled_rows, without_comments
from bayesreg.files.decimals import FileMarks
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
    first: int  # the position that opens a row: that of any row names, or else of the first column
    has_comments: bool  # False where every row of data opens with #
    titles: list[int]  # the lines above the data that hold neither names nor units
    units: Row | None = None
    unnamed: Sequence[int] = ()  # the positions of numbers that have no name

    @property
    def carried(self) -> list[int]:
        """The positions that a block holds. Row names are among them, since they tell totals."""
        return sorted({self.first, *self.positions})

    def field(self, name: str) -> str:
        """What a block calls the column of this name."""
        return str(self.positions[self.names.index(name)])

    def fits(self, cells: list[str]) -> bool:
        """Whether each value surely stands under its own name."""
        beyond = cells[self.positions[-1] + 1 :]
        if len(cells) > self.width:
            return not beyond[0] and any(beyond)  # a note beside the table, past a gap
        return len(cells) > self.positions[-1]

    def pack(self, rows: Sequence[Row]) -> pa.Table:
        """A block of these rows."""
        return self.block(
            [pa.array([row.at(at) for row in rows], pa.string()) for at in self.carried],
            lines=pa.array([row.line for row in rows], pa.int64()),
            misfits=pa.array([0 if self.fits(cells) else len(cells) for _, cells in rows], "int64"),
        )

    def block(self, cells: list[pa.Array], *, lines: pa.Array, misfits: pa.Array) -> pa.Table:
        """Rows of text, with their line and, where they do not fit, their count of fields."""
        return pa.table([*cells, lines, misfits], [*map(str, self.carried), "line", "misfit"])

    def unpack(self, block: pa.Table) -> list[Row]:
        """The rows of a block, with each cell back in its position."""
        empty = [""] * len(block)
        carried = {at: block[str(at)].to_pylist() for at in self.carried}
        columns = [carried.get(at, empty) for at in range(self.positions[-1] + 1)]
        lines = block["line"].to_pylist()
        return [Row(line, cells) for line, *cells in zip(lines, *columns, strict=True)]


@dataclass(frozen=True)
class Grid:
    """A table as text, be it from a delimited file or from a sheet."""

    layout: Layout
    blocks: Iterator[pa.Table]
    marks: FileMarks
    head: list[Row]  # the first rows, whole


def find_layout(head: list[Row], options: Options, *, row_names: bool = False) -> Layout:
    """Work out the layout from the first rows."""
    filled = filled_rows(head, options.last_line)
    head = without_comments(filled)
    if not head:
        raise BayesregError("The file is empty, or has only comments.")
    has_comments = not any(row.is_hashed for row in head)
    comments = [row for row in filled if row.is_hashed and has_comments]
    shape = Shape.of([row for row in head if row.line > (options.header or 0)] or head)
    header = find_header(head, comments, shape, options, row_names=row_names)
    units, unnamed = None, list[int]()
    if header is not None:
        below = [row for row in head if row.line > header.line]
        units = below[0] if below and _holds_units(below[0], shape) else None
        names, unnamed = _named_columns(header, below, shape)
        # Some programs end each row of data with a separator, but not the header.
        is_padded = not any(row.at(len(header.cells)) for row in shape.rows)
        width = max(len(header.cells), shape.width if is_padded else 0)
        first_line, last_title = (units or header).line + 1, header.line - 1
    elif options.names is not None:
        names = dict.fromkeys(_used_positions(shape, options.names), "")
        width, last_title = shape.width, _last_title(head, shape, list(names))
        first_line = last_title + 1
    else:
        raise no_header(head, shape)
    if options.names is not None:
        positions = list(names) if len(options.names) == len(names) else sorted([*names, *unnamed])
        names = dict(zip(positions, _fitting(options.names, len(positions)), strict=True))
    if not names:
        raise no_header(head, shape)
    return Layout(
        names=list(names.values()),
        positions=list(names),
        numeric=[at for at in shape.numeric if at in names],
        width=width,
        first_line=first_line,
        first=min([*names, *shape.filled]),
        has_comments=has_comments,
        titles=[row.line for row in filled if row.line <= last_title],
        units=units,
        unnamed=[at for at in unnamed if at not in names],
    )


def _used_positions(shape: Shape, names: Sequence[str]) -> list[int]:
    if len(names) == shape.width:
        return list(range(shape.width))
    return sorted({at for row in shape.rows for at, cell in enumerate(row.cells) if cell})


def _last_title(head: list[Row], shape: Shape, positions: list[int]) -> int:
    """The line where the titles end above data that has no header, or 0."""

    def is_title(row: Row) -> bool:
        words = sum(map(bool, row.cells))
        is_uneven = words == 1 < len(positions) or len(row.cells) != shape.width
        return is_uneven and row.numbers(shape.numeric) <= row.labels(positions)

    return max((row.line for row in takewhile(is_title, head)), default=0)


def _named_columns(header: Row, below: list[Row], shape: Shape) -> tuple[dict[int, str], list[int]]:
    """The names by position, without row names and notes at the side, and the unnamed numbers."""
    named: dict[int, str] = {}
    unnamed: list[int] = []
    past_gap = False
    for at, cell in enumerate(header.cells):
        name = " ".join(cell.splitlines())
        holds_data = at in shape.filled or any(is_number(row.at(at)) for row in below)
        if name and (holds_data or not past_gap):
            named[at] = name
        elif named and at in shape.numeric and not past_gap:
            unnamed.append(at)
        elif named:
            past_gap = True
    return named, unnamed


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
