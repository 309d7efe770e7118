"""The rows of data, apart from the empty rows among them and the totals and notes below."""

import re
from collections.abc import Iterator
from functools import reduce

import pyarrow as pa
import pyarrow.compute as pc

from bayesreg.errors import BayesregError, listing, warn
from bayesreg.files.cells import Row
from bayesreg.files.layout import Grid, Layout
from bayesreg.files.options import spelled

TAIL_ROWS = 1_000
SUMMARY = re.compile(
    r"((sub-?|grand )?tota(l|ls|is)( geral)?|somas?|somatório|sum|Σ|m[ée]dias?( geral)?|mean"
    r"|average|mediana?|desvio[- ]padrão|std\.?( dev\.?)?|variância|variance|contagem|count"
    r"|m[íi]nim(o|um)|m[áa]xim(o|um))( ?\(.*\))?:?|total d[aeo]s? .*",
    re.IGNORECASE,
)
TOTALS = ["Total", "TOTAL", "total", "Subtotal", "SUBTOTAL", "Total geral", "Total Geral"]
NOTE = re.compile(r"(fontes?|sources?|not[ae]s?|obs)\b[.:]?(\s|$)|[*`]|# |[^\d:]+[:=]( |$)", re.I)


def data_rows(grid: Grid, last_line: int | None) -> Iterator[pa.Table]:
    """Blocks that hold every row of data and nothing else."""
    layout = grid.layout
    if layout.units:
        warn(
            f"Line {layout.units.line} ({_quoted(layout.units)}) was taken for units and left out. "
            f"If it names the columns, pass {spelled('header', layout.units.line)}."
        )
    blocks = (_without_blanks(block, layout) for block in grid.blocks)
    count, seen_total = 0, False
    for block in blocks if last_line else _until_footer(blocks, layout):
        _refuse_misfits(block, layout)
        seen_total = seen_total or (not last_line and _warn_of_total(block, layout))
        count += len(block)
        yield block
    if not count:
        raise BayesregError(f"The file has a header ({listing(layout.names)}) but no rows of data.")


def _until_footer(blocks: Iterator[pa.Table], layout: Layout) -> Iterator[pa.Table]:
    """The latest rows are held back, since only the end of the file shows what they are."""
    held = layout.pack([])
    for block in blocks:
        rows = pa.concat_tables([held, block])
        settled = max(len(rows) - TAIL_ROWS, 0)
        yield rows[:settled]
        held = rows[settled:]
    yield held[: _footer_start(held, layout)]


def _without_blanks(block: pa.Table, layout: Layout) -> pa.Table:
    is_filled = reduce(pc.or_, (pc.not_equal(block[str(at)], "") for at in layout.positions))
    return block if pc.all(is_filled).as_py() else block.filter(is_filled)


def _footer_start(tail: pa.Table, layout: Layout) -> int:
    """The index of the first of the totals and notes that end the file."""
    rows = _unpack(tail, layout)
    numeric = [layout.positions.index(at) for at in layout.numeric]
    misfits = tail["misfit"].to_pylist()
    start = len(rows)
    summaries: list[Row] = []
    for index in range(len(rows) - 1, 0, -1):
        row = rows[index]
        is_uneven = bool(misfits[index]) or not all(row.cells)
        is_apart = row.line > rows[index - 1].line + 1
        if _is_summary(row, rows[:index]):
            summaries.insert(0, row)
        elif _holds_data(row, numeric):
            break
        elif not _opens_notes(row, is_uneven=is_uneven, is_apart=is_apart):
            continue  # it goes only if a note or a total stands above it
        start = index
    for row in summaries:
        warn(
            f"Line {row.line} ({_quoted(row)}) sums up the table and was left out. "
            f"If it is data, pass {spelled('last_line', row.line)}."
        )
    return start


def _is_summary(row: Row, above: list[Row]) -> bool:
    """A label such as "Média" that no row above has: there, it would be a category."""
    for at, cell in enumerate(row.cells):
        if cell:
            return bool(SUMMARY.fullmatch(cell)) and all(each.at(at) != cell for each in above)
    return False


def _holds_data(row: Row, numeric: list[int]) -> bool:
    if not numeric:
        return all(row.cells)
    opens_as_note = NOTE.match(" ".join(row.cells).strip())
    return row.numbers(numeric) > (row.labels(numeric) if opens_as_note else 0)


def _opens_notes(row: Row, *, is_uneven: bool, is_apart: bool) -> bool:
    text = " ".join(row.cells).strip()
    is_prose = any(len(cell.split()) > 4 for cell in row.cells)
    return bool(NOTE.match(text)) or (is_uneven and (is_apart or is_prose))


def _refuse_misfits(block: pa.Table, layout: Layout) -> None:
    if not pc.max(block["misfit"]).as_py():
        return
    misfits = block.filter(pc.greater(block["misfit"], 0))[:1]
    (row,), count = _unpack(misfits, layout), misfits["misfit"][0].as_py()
    cause = (
        "A value is lacking, or the file was cut off"
        if count < layout.width
        else "A value that holds the separator, such as a decimal comma, needs quotes"
    )
    raise BayesregError(
        f"Line {row.line} ({_quoted(row)}) has {count} fields where {layout.width} are expected. "
        f"{cause}. Mend that line or, if the table ends above it, pass "
        f"{spelled('last_line', row.line - 1)}."
    )


def _warn_of_total(block: pa.Table, layout: Layout) -> bool:
    """A total inside the table may be a subtotal or a category, so it stays, but not silently."""
    for at in layout.positions:
        if at not in layout.numeric:
            totals = block.filter(pc.is_in(block[str(at)], pa.array(TOTALS)))
            for row in _unpack(totals[:1], layout):
                warn(
                    f"Line {row.line} ({_quoted(row)}) was read as data. "
                    "If it sums up other rows, remove it and any like it from the file."
                )
                return True
    return False


def _unpack(block: pa.Table, layout: Layout) -> list[Row]:
    """Rows that hold the table's columns only."""
    columns = [block[str(at)].to_pylist() for at in layout.positions]
    return [
        Row(line, cells) for line, *cells in zip(block["line"].to_pylist(), *columns, strict=True)
    ]


def _quoted(row: Row) -> str:
    return listing((repr(cell[:40]) for cell in row.cells if cell), most=4)
