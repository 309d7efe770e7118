"""Delimited and whitespace-aligned text: its encoding, its separator and its rows."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import batched, chain, islice
from typing import BinaryIO, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bayesreg.errors import BayesregError
from bayesreg.files.cells import Row, tidy, without_comments
from bayesreg.files.decimals import FileMarks
from bayesreg.files.header import Shape
from bayesreg.files.layout import HEAD_ROWS, Grid, Layout, find_layout
from bayesreg.files.options import Options
from bayesreg.files.text import lines_of

SEPARATORS = "\t;|, "  # those least likely to stand inside a value come first
ONE_COLUMN = "\x1f"  # a separator that text does not have
USUAL_MARKS = {",": ".", " ": ".", ONE_COLUMN: ".", ";": ","}
BLOCK_CELLS = 200_000


class Dialect(NamedTuple):
    """What one separator makes of the head of the file."""

    separator: str
    layout: Layout
    head: list[Row]

    def merit(self) -> tuple[bool, ...]:
        """A wrong separator takes a title for the header, and then the true one does not fit."""
        body = (row for row in without_comments(self.head) if row.line >= self.layout.first_line)
        fits = [self.layout.fits(row.cells) for row in body]
        mostly_fits = 2 * sum(fits) >= len(fits)
        return mostly_fits and bool(self.layout.numeric), mostly_fits, all(fits[:1])


def read_grid(file: BinaryIO, options: Options) -> Grid:
    lines = lines_of(file, options.encoding)
    head = list(islice(lines, HEAD_ROWS + (options.header or 0)))
    separator, layout, rows = _find_dialect(head, options)
    rest = islice(chain(head, lines), layout.first_line - 1, options.last_line)
    blocks = _blocks(_squeezed(rest, separator), separator, layout)
    return Grid(layout, blocks, FileMarks(USUAL_MARKS.get(separator)), rows)


def _find_dialect(head: list[str], options: Options) -> Dialect:
    """The separator that makes the most convincing table of these lines."""
    separators = options.delimiter or SEPARATORS + ONE_COLUMN
    found: list[Dialect] = []
    failures: list[BayesregError] = []
    for separator in separators:
        rows, _ = _rows(_squeezed(head, separator), separator, 1, len(head), strict=False)
        rows = [row for row in rows if any(row.cells)]
        is_last_resort = separator == separators[-1] and not found
        if not is_last_resort and not _splits(without_comments(rows)):
            continue
        try:
            layout = find_layout(rows, options, row_names=_allows_row_names(head, separator))
        except BayesregError as error:
            failures.append(error)
            continue
        # After a likelier separator has failed, words alone or a name left unsplit prove nothing.
        is_unsplit = separator == ONE_COLUMN and "," in layout.names[0]
        if not failures or (layout.numeric and not is_unsplit):
            found.append(Dialect(separator, layout, rows))
    if not found:
        raise failures[0]
    return max(found, key=Dialect.merit)


def _allows_row_names(head: list[str], separator: str) -> bool:
    """In CSV a field too many is more often a slip, unless it is quoted as R quotes row names."""
    quoted = re.compile(f'"[^"]*"{re.escape(separator)}')
    lines = [line for line in head if line.strip() and not line.startswith("#")]
    return separator.isspace() or all(map(quoted.match, lines[1:]))


def _splits(rows: list[Row]) -> bool:
    """Whether most rows have several fields, titles and notes aside."""
    several = sum(len(row.cells) > 1 for row in rows)
    if not several:
        return False
    shape = Shape.of(rows)
    return shape.width > 1 and (2 * several >= len(rows) or len(shape.rows) > 1)


def _squeezed(lines: Iterable[str], separator: str) -> Iterator[str]:
    """Lines in which a run of blanks, if blanks separate, is one separator."""
    return (" ".join(line.split()) + "\n" for line in lines) if separator == " " else iter(lines)


def _blocks(lines: Iterator[str], separator: str, layout: Layout) -> Iterator[pa.Table]:
    line = layout.first_line
    for chunk in batched(lines, max(BLOCK_CELLS // layout.width, 1)):
        block = _regular_block(chunk, separator, layout, line)
        taken = len(chunk)
        if block is None:
            # A quoted value may run on into the lines of the next chunk.
            rows, taken = _rows(chain(chunk, lines), separator, line, len(chunk), strict=True)
            block = layout.pack(rows)
        yield block
        line += taken


def _regular_block(
    lines: tuple[str, ...], separator: str, layout: Layout, first_line: int
) -> pa.Table | None:
    """Arrow's fast reading, if each line is one full row with its quotes in order."""
    from pyarrow import csv as arrow

    text = tidy("".join(lines))
    if '"' in text and (text.count('"') % 2 or ' "' in text):
        return None
    fields = [str(at) for at in range(layout.width)]
    with suppress(pa.ArrowInvalid):
        table = arrow.read_csv(
            pa.py_buffer(text.encode()),
            arrow.ReadOptions(column_names=fields),
            arrow.ParseOptions(delimiter=separator, ignore_empty_lines=False),
            arrow.ConvertOptions(column_types=dict.fromkeys(fields, pa.string())),
        )
        if len(table) == len(lines):
            cells = [table[at] for at in layout.carried]
            is_padded = any(blank in text for blank in " \t" if blank != separator or '"' in text)
            return layout.block(
                [pc.utf8_trim_whitespace(each) for each in cells] if is_padded else cells,
                lines=pa.array(np.arange(first_line, first_line + len(lines))),
                misfits=pa.repeat(0, len(lines)),
            )
    return None


def _rows(
    lines: Iterable[str], separator: str, first_line: int, count: int, *, strict: bool
) -> tuple[list[Row], int]:
    """The rows that start within `count` lines, however ragged, and the lines that they took."""
    after_quote = re.compile(rf'(?<=") +(?={re.escape(separator)}|$)')

    def mended(text: str) -> str:
        opens_row = first_line + reader.line_num == line
        if opens_row and text.startswith("# "):  # quotes in a comment need not close
            return text.replace('"', "")
        return after_quote.sub("", text) if '" ' in text else text

    reader = csv.reader(
        map(mended, lines), delimiter=separator, skipinitialspace=True, strict=strict
    )
    rows = []
    while reader.line_num < count:
        line = first_line + reader.line_num
        try:
            rows.append(Row(line, [tidy(cell).strip() for cell in next(reader)]))
        except csv.Error as error:
            raise BayesregError(
                f"Line {line} cannot be split into values ({error}). "
                "Look there for a quote that does not close, or for a file that was cut off."
            ) from None
    return rows, reader.line_num
