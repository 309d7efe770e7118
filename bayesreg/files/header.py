"""Which of a file's first rows names the columns."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from statistics import mode
from typing import Self

from bayesreg.errors import BayesregError, listing
from bayesreg.files.cells import Row, is_label
from bayesreg.files.numerals import is_number
from bayesreg.files.options import Options, spelled


@dataclass(frozen=True)
class Shape:
    """What the typical row of data looks like."""

    rows: list[Row]  # the sample that it was drawn from
    width: int
    filled: list[int]
    numeric: list[int]

    @classmethod
    def of(cls, head: list[Row]) -> Self:
        # Titles and notes seldom hold a bare number, so they get no vote.
        rows = [row for row in head if row.has_number] or head
        width = mode(len(row.cells) for row in reversed(rows))
        cells = [(at, cell) for row in rows for at, cell in enumerate(row.cells[:width]) if cell]
        counts = Counter(at for at, _ in cells)
        numbers = Counter(at for at, cell in cells if is_number(cell))
        filled = sorted(at for at, count in counts.items() if 2 * count >= len(rows))
        numeric = [at for at in filled if 2 * numbers[at] > counts[at]]
        if len(rows) < min(len(head) / 10, 5):  # a stray number in a table of words
            numeric = []
        return cls([row for row in rows if len(row.cells) == width], width, filled, numeric)

    def is_data(self, row: Row) -> bool:
        """Whether the row is beyond doubt one of the data."""
        return (
            len(row.cells) == self.width
            and 2 * row.numbers(self.numeric) > len(self.numeric)
            and 2 * sum(bool(row.at(at)) for at in self.filled) > len(self.filled)
            and not row.labels(self.numeric)
        )

    def has_row_names(self) -> bool:
        """Whether the first column could be R's row names, which have no field in the header."""
        first = [row.cells[0] for row in self.rows]
        return (
            self.width - 1 in self.filled
            and len(set(first)) == len(first)
            and all(is_label(cell) or re.fullmatch(r"\d+", cell) for cell in first)
        )


def find_header(
    head: list[Row], comments: list[Row], shape: Shape, options: Options, *, row_names: bool
) -> Row | None:
    """The header, lined up with the data. `row_names` allows it to be one field short."""
    for row in comments:
        if row.line == options.header:
            return _uncommented(row, shape.width, options.columns or ())
    plain = _plain_header(head, shape, options, row_names=row_names)
    commented = None if options.header else _commented_header(comments, shape, options)
    if plain is None or commented is None:
        return plain or commented
    is_title = plain.line < commented.line and len(plain.cells) < shape.width - 1
    return commented if is_title else plain


def _plain_header(
    head: list[Row], shape: Shape, options: Options, *, row_names: bool
) -> Row | None:
    above = list(takewhile(lambda row: not shape.is_data(row), head))
    if options.header is not None:
        above = [row for row in head if row.line == options.header]
        if not above:
            raise BayesregError(f"header is {options.header}, but that line holds no names.")
    if row_names and shape.has_row_names():
        short = shape.width - 1
        above = [Row(line, [""] * (len(cells) == short) + cells) for line, cells in above]
    if options.header is not None:
        return above[0]
    if not shape.numeric:
        widest = max(above, key=lambda row: sum(map(bool, row.cells[: shape.width])))
        return None if options.names else widest
    return _likeliest(above, shape, set(options.columns or ()))


def _commented_header(comments: list[Row], shape: Shape, options: Options) -> Row | None:
    """The last comment above the data that has a name for each field, as NumPy writes them."""
    start = shape.rows[0].line
    wanted, found = set(options.columns or ()), []
    for comment in reversed(comments):
        row = _uncommented(comment, shape.width, options.columns or ())
        is_full = len(row.cells) == shape.width and all(map(row.at, shape.filled))
        is_wordy = row.labels(shape.numeric) > row.numbers(shape.numeric)
        if row.line < start and is_full and is_wordy:
            found.append(row)
    return max(found, key=lambda row: len(wanted.intersection(row.cells)), default=None)


def _uncommented(row: Row, width: int, wanted: Sequence[str]) -> Row:
    at = row.cells.index(row.opening)
    name = row.opening.lstrip("# ")
    if row.opening in wanted or (not name and len(row.cells) == width):  # the # is part of a name
        return row
    return Row(row.line, [*row.cells[:at], *filter(None, [name]), *row.cells[at + 1 :]])


def _likeliest(above: list[Row], shape: Shape, wanted: set[str]) -> Row | None:
    """Tell the header from titles and group names above it, and from units below it."""
    named = shape.filled[1:] or shape.filled  # an index column goes without a name
    lines = {row.line for row in above}
    last_gap = max((line for line in lines if line - 1 not in lines), default=0)

    nearest = [row for row in above if not row.opening.startswith(("(", "["))][-1:]  # units aside

    def is_plausible(row: Row) -> bool:
        count = sum(bool(row.at(at)) for at in named)
        # Columns of working beside the table have a field in the header, but no name.
        names_some = len(row.cells) == shape.width and row.labels(shape.filled) > 1
        covers = 2 * count > len(named) or (names_some and row in nearest)
        return covers and row.labels(shape.numeric) > row.numbers(shape.numeric)

    def merit(row: Row) -> tuple[int, ...]:
        return (
            len({row.at(at) for at in named} - {""}),
            len(row.cells) == shape.width,
            len(wanted.intersection(row.cells)),
            row.line >= last_gap,
            bool(row.at(shape.filled[0])),
            -row.line,
        )

    return max(filter(is_plausible, above), key=merit, default=None)


def no_header(head: list[Row], shape: Shape) -> BayesregError:
    """The error for data whose columns have no names."""
    first = next(filter(shape.is_data, head), head[0])
    cells = [cell for cell in first.cells if cell]
    example = [f"x{count}" for count in range(1, len(cells) + 1)]
    return BayesregError(
        f"Found no header with a name for each of the {len(cells)} fields of line {first.line} "
        f"({listing(cells, most=4)}), which looks like data. If the file has none, name the "
        f"columns, as with {spelled('names', example)}. If it has one, give its line, as with "
        f"{spelled('header', head[0].line)}."
    )
