"""Rows that sum up others are left out of a short table, and are an error in a long one."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pandas as pd
import pyarrow as pa

from bayesreg import limits
from bayesreg.arrays import Array
from bayesreg.errors import BayesregError
from bayesreg.files.cells import MISSING_NUMBER
from bayesreg.files.layout import Grid
from bayesreg.files.numerals import bare, blanked, parsed, plain
from bayesreg.files.options import Options, spelled
from bayesreg.files.record import Log
from bayesreg.files.sums import TOTAL, Rows, doubtful_total, find_summaries

SHORT_ROWS = 20_000
SEARCHED_COLUMNS = 30  # of numbers, and as many of text


def without_totals(
    blocks: Iterator[pa.Table], grid: Grid, options: Options, log: Log
) -> Iterator[pa.Table]:
    """The blocks without their sums. Under `last_line` every row is data, and sums only warn."""
    held: list[pa.Table] = []
    for block in blocks:
        held.append(block)
        if sum(map(len, held)) > SHORT_ROWS:
            break
    table = pa.concat_tables(held)
    head = table[:SHORT_ROWS]
    is_short, last_line = len(table) <= SHORT_ROWS, table["line"][-1].as_py()
    rows = _rows(head, grid, options)
    has_numbers = bool(grid.layout.numeric)
    is_sum = find_summaries(rows) if has_numbers else rows.mask([])

    def described(marked: Array) -> tuple[list[int], str]:
        found = head.filter(marked)
        return found["line"].to_pylist(), grid.layout.unpack(found[:1])[0].quoted()

    if (is_level := rows.called(TOTAL.search) & ~is_sum).any() and has_numbers:
        log.lines("level", *described(is_level))
    if not is_sum.any():
        if is_short and not options.last_line and (is_doubtful := doubtful_total(rows)).any():
            (line,), example = described(is_doubtful)
            raise BayesregError(
                f"Line {line} ({example}) may sum up the other rows. If it is a total, remove it "
                f"from the file. If it is data, pass {spelled('last_line', last_line)}."
            )
    elif options.last_line:
        log.lines("kept sum", *described(is_sum))
    elif not is_short:
        lines, example = described(is_sum)
        raise _has_sums(f"Line {lines[0]} ({example}) sums up other rows")
    else:
        log.lines("sum", *described(is_sum), line=last_line)
        table = table.filter(~is_sum)
    yield from chain([table], blocks)


def _rows(table: pa.Table, grid: Grid, options: Options) -> Rows:
    """All the columns count, so that the rows do not depend on which are asked for."""
    layout = grid.layout
    mark = options.decimal or min(grid.marks.known(), default=".")
    numeric = layout.numeric[:SEARCHED_COLUMNS]
    values = np.empty((len(table), len(numeric)), order="F")
    for j, at in enumerate(numeric):
        codes = options.codes(layout.names[layout.positions.index(at)]) or ()
        cells = blanked(table[str(at)], MISSING_NUMBER | set(map(str, codes)))
        numbers = parsed(cells) if mark == "." else None
        if numbers is None:
            numbers = plain(bare(cells), mark).cast(pa.float64())
        values[:, j] = numbers.to_numpy()
    sizes = np.abs(values)
    values[(sizes > limits.MAGNITUDE) | (sizes < 1 / limits.MAGNITUDE)] = 0  # squares must fit
    worded = [at for at in layout.carried if at not in layout.numeric][:SEARCHED_COLUMNS]
    return Rows(values, [table[str(at)].dictionary_encode().to_pandas().array for at in worded])


@dataclass
class Tally:
    """Finds a grand total however long the table, and however its subtotals lie.

    Its value is the column's largest, and the column adds up to twice that. Each tier of
    subtotals adds it once more.
    """

    name: str
    total: float = 0
    largest: float = 0
    count: int = 0  # of values other than zero

    def observe(self, column: pd.Series) -> None:
        if column.dtype.kind in "fiu":
            values = (column.dropna() if column.hasnans else column).to_numpy(float)
            with np.errstate(over="ignore", invalid="ignore"):
                self.total += float(values.sum())
            self.largest = max(self.largest, float(values.max(initial=0)))
            self.count += int(np.count_nonzero(values))

    def refuse_total(self) -> None:
        # Few or small whole numbers would do so by chance.
        if self.count < 20 or self.count * self.largest < 1e6:
            return
        if any(abs(self.total / self.largest - times) < 1e-9 for times in (2, 3, 4)):
            raise _has_sums(f"In column {self.name!r}, {self.largest:.15g} sums up other rows")


def _has_sums(finding: str) -> BayesregError:
    return BayesregError(
        f"{finding}. Remove all totals and subtotals from the file. If they are data, give the "
        "table's last line as last_line in read_table (--last-line on the command line)."
    )
