"""The rows of data, apart from the empty rows and comments among them and the footer below."""

import re
from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from bayesreg.errors import BayesregError, listing
from bayesreg.files.cells import NOTE, SUMMARY, Row
from bayesreg.files.layout import Grid, Layout
from bayesreg.files.numerals import may_hold
from bayesreg.files.options import Options, spelled
from bayesreg.files.record import Log
from bayesreg.files.stacked import refuse_second_table
from bayesreg.files.totals import without_totals

TAIL_ROWS = 1_000
# Labels of a summary that are also levels of a category: Parcial and Total, or Alta and Média.
LEVEL = re.compile(
    r"total( d[aeo]s? .*)?|m[ée]dia(na)?|average|m[íi]nim(o|um)|m[áa]xim(o|um)", re.I
)


def data_rows(grid: Grid, options: Options, log: Log) -> Iterator[pa.Table]:
    """Blocks that hold every row of data and nothing else."""
    layout = grid.layout
    refuse_second_table(grid.head, layout, options)
    log.lines("notes", layout.titles)
    if layout.units:
        log.lines("units", [layout.units.line], layout.units.quoted(), layout.units.line)
    for at in layout.unnamed:
        log.column("unnamed", at + 1)
    blocks = _filled(grid, log)
    if not options.last_line:
        blocks = _until_footer(blocks, layout, log)
    yield from without_totals(_fitting(blocks, layout), grid, options, log)


def _filled(grid: Grid, log: Log) -> Iterator[pa.Table]:
    """Blocks without empty rows and comments. Their cells are the evidence of the decimal mark."""
    for block in grid.blocks:
        block = _without_blanks(_without_comments(block, grid.layout, log), grid.layout)
        grid.marks.observe([block[str(at)] for at in grid.layout.positions])
        yield block


def _without_blanks(block: pa.Table, layout: Layout) -> pa.Table:
    is_filled = False
    for at in layout.positions:
        is_filled = pc.or_(is_filled, pc.not_equal(block[str(at)], ""))
        if pc.all(is_filled).as_py():
            return block
    return block.filter(is_filled)


def _without_comments(block: pa.Table, layout: Layout, log: Log) -> pa.Table:
    opening = block[str(layout.first)]
    if not layout.has_comments or not may_hold(opening, "#"):
        return block
    hashed = block.filter(pc.starts_with(opening, "#"))
    has_labels = layout.first in layout.positions and layout.first not in layout.numeric
    lines = []
    for row, misfit in zip(layout.unpack(hashed), hashed["misfit"].to_pylist(), strict=True):
        # In a column of text, #FF0000 and #2 are labels if their rows are like any other.
        is_label = has_labels and re.match(r"#[^#\s]", row.opening)
        is_like_data = not misfit and not row.labels(layout.numeric) and row.has_number
        if row.is_hashed and not (is_label and is_like_data):
            lines.append(row.line)
    log.lines("notes", lines)
    return block.filter(pc.invert(pc.is_in(block["line"], pa.array(lines, pa.int64()))))


def _until_footer(blocks: Iterator[pa.Table], layout: Layout, log: Log) -> Iterator[pa.Table]:
    """The latest rows are held back, since only the end of the file shows what they are."""
    held = layout.pack([])
    for block in blocks:
        rows = pa.concat_tables([held, block])
        settled = max(len(rows) - TAIL_ROWS, 0)
        yield rows[:settled]
        held = rows[settled:]
    tail = layout.unpack(held)
    start = _footer_start(tail, held["misfit"].to_pylist(), layout)
    for index, row in enumerate(tail[start:], start):
        if _is_summary(row, tail[:index]):
            log.lines("sum", [row.line], row.quoted(), row.line)
        else:
            log.lines("notes", [row.line])
    yield held[:start]


def _footer_start(rows: list[Row], misfits: list[int], layout: Layout) -> int:
    """The index of the first of the totals and notes that end the file."""
    start, has_summary = len(rows), False
    upper_half = rows[: len(rows) // 2]
    always_filled = [at for at in layout.positions if all(row.at(at) for row in upper_half)]
    for index in range(len(rows) - 1, 0, -1):
        row = rows[index]
        is_uneven = bool(misfits[index]) or not all(map(row.at, always_filled))
        is_apart = row.line > rows[index - 1].line + 1
        if _is_summary(row, rows[:index]):
            has_summary = has_summary or bool(SUMMARY.fullmatch(rows[index - 1].opening))
            is_set_off = is_uneven or is_apart or has_summary or len(rows) == TAIL_ROWS
            if not is_set_off and _could_be_level(row, layout):
                break  # its numbers will tell
            has_summary = True
        elif _holds_data(row, layout):
            break
        elif not _opens_notes(row, is_uneven=is_uneven, is_apart=is_apart):
            continue  # it goes only if a note or a total stands above it
        start = index
    return start


def _is_summary(row: Row, above: list[Row]) -> bool:
    """A label such as "Média" that no row above has: there, it would be a category."""
    at = row.cells.index(row.opening)
    return bool(SUMMARY.fullmatch(row.opening)) and all(
        each.at(at) != row.opening for each in above
    )


def _could_be_level(row: Row, layout: Layout) -> bool:
    at = row.cells.index(row.opening)
    return (
        at in layout.positions and at not in layout.numeric and bool(LEVEL.fullmatch(row.opening))
    )


def _holds_data(row: Row, layout: Layout) -> bool:
    if not layout.numeric:
        return all(map(row.at, layout.positions))
    opens_as_note = NOTE.match(" ".join(row.cells).strip())
    return row.numbers(layout.numeric) > (row.labels(layout.numeric) if opens_as_note else 0)


def _opens_notes(row: Row, *, is_uneven: bool, is_apart: bool) -> bool:
    text = " ".join(row.cells).strip()
    is_prose = any(len(cell.split()) > 4 for cell in row.cells)
    return bool(NOTE.match(text)) or (is_uneven and (is_apart or is_prose))


def _fitting(blocks: Iterator[pa.Table], layout: Layout) -> Iterator[pa.Table]:
    """The same blocks, if they have rows and each row has its fields."""
    count = 0
    for block in blocks:
        if pc.max(block["misfit"]).as_py():
            raise _misfit(block.filter(pc.greater(block["misfit"], 0))[:1], layout)
        count += len(block)
        yield block
    if not count:
        raise BayesregError(f"The file has a header ({listing(layout.names)}) but no rows of data.")


def _misfit(block: pa.Table, layout: Layout) -> BayesregError:
    (row,), count = layout.unpack(block), block["misfit"][0].as_py()
    cause = (
        "A value is lacking, or the file was cut off"
        if count < layout.width
        else "A value that holds the separator, such as a decimal comma, needs quotes"
    )
    return BayesregError(
        f"Line {row.line} ({row.quoted()}) has {count} fields where {layout.width} are expected. "
        f"{cause}. Mend that line or, if the table ends above it, pass "
        f"{spelled('last_line', row.line - 1)}."
    )
