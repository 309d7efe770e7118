"""Which mark is the decimal one in 25.461: what the column shows, and what the file shows."""

from dataclasses import dataclass, field

import pyarrow as pa
import pyarrow.compute as pc

from bayesreg.errors import BayesregError
from bayesreg.files.numerals import (
    DOUBTFUL,
    FRACTION,
    GROUPED,
    OTHER,
    PROBE_ROWS,
    bare,
    first_match,
    may_hold,
)
from bayesreg.files.options import spelled


class AmbiguousColumn(BayesregError):
    """The column has two readings. The rest of the file is sound."""


@dataclass
class FileMarks:
    """The decimal marks of the file as a whole. Every cell with only one reading is evidence."""

    usual: str | None = None  # the one that goes with the file's separator
    is_text: bool = True  # a sheet's real numbers say nothing of those typed as text
    shown: set[str] = field(default_factory=set)
    is_begun: bool = False

    def observe(self, columns: list[pa.ChunkedArray]) -> None:
        """Note what one more block of rows shows. After the first, only a surprise is sought."""
        if not self.is_text:
            return
        for mark in OTHER.keys() - (self.known() if self.is_begun else set()):
            searched = [cells for cells in columns if may_hold(cells, mark)]
            if not self.is_begun:  # 1.234.567 shows a decimal comma without having one
                searched += [cells[:PROBE_ROWS] for cells in columns]
            proof = f"{FRACTION[mark]}|{GROUPED[mark]}"
            if any(first_match(bare(cells), proof) >= 0 for cells in searched):
                self.shown.add(mark)
        self.is_begun = True

    def known(self) -> set[str]:
        return self.shown or set(self.usual or "")


@dataclass
class ColumnMarks:
    """The evidence in one column, gathered batch by batch."""

    name: str
    given: str | None  # by the user
    file: FileMarks
    shown: set[str] = field(default_factory=set)  # decimal marks that this column proves
    grouped: set[str] = field(default_factory=set)  # those seen beside a thousands mark
    doubts: dict[str, tuple[int, str]] = field(default_factory=dict)  # first line and cell, by mark
    settled: str | None = None  # the mark by which doubtful cells have been read
    largest_whole: float = 0  # among the numbers that have no mark
    odd_whole: float = float("inf")  # a whole number above this is odd beside the doubtful cells
    is_in_reais: bool = False

    def observe(self, cells: pa.ChunkedArray, lines: pa.ChunkedArray, mark: str) -> None:
        """Note what bare numbers show of this decimal mark."""
        if mark not in self.shown and first_match(cells, FRACTION[mark]) >= 0:
            self.shown.add(mark)
        if mark not in self.doubts and _has_three_places(cells, mark):
            index = first_match(cells, DOUBTFUL[mark])
            if index >= 0:
                self.doubts[mark] = lines[index].as_py(), cells[index].as_py()
                self._observe_sizes(cells[index:][:PROBE_ROWS], mark)

    def observe_grouping(self, cells: pa.ChunkedArray) -> None:
        for mark in OTHER:
            if first_match(cells, GROUPED[mark]) >= 0:
                self.grouped.add(mark)
                self.shown.add(mark)

    def observe_wholes(self, cells: pa.ChunkedArray) -> None:
        """Note the numbers that have no mark, while no cell has shown one."""
        if not self.shown:
            unsigned = pc.ascii_ltrim(cells, "-") if may_hold(cells, "-") else cells
            self.observe_integers(unsigned.filter(pc.ascii_is_decimal(unsigned)).cast(pa.float64()))

    def observe_integers(self, numbers: pa.ChunkedArray) -> None:
        ends = pc.min_max(numbers).as_py().values()
        self.largest_whole = max(self.largest_whole, *(abs(end or 0) for end in ends))

    def decimal(self) -> str:
        """The mark by which to read a cell such as 25.461."""
        if self.given or not self.doubts:
            return self.given or "."
        known = self.shown or self.file.known()
        mark = min(known, default=".")
        # Dropping a thousands mark takes proof from this very column.
        unproven = [each for each in self.doubts if each != mark and mark not in self.grouped]
        is_settled = len(known) == 1 and not unproven and self.settled in (None, mark)
        if is_settled and not self._suggests_thousands(mark):
            self.settled = mark
            return mark
        raise self._ambiguity(unproven[0] if unproven else next(iter(self.doubts)))

    def _observe_sizes(self, cells: pa.ChunkedArray, mark: str) -> None:
        doubtful = cells.filter(pc.match_substring_regex(cells, DOUBTFUL[mark])).to_pylist()
        smallest = min(abs(float(cell.replace(mark, "."))) for cell in doubtful)
        # Whoever writes 1.060 for a fraction writes 2.000, and not 2.
        is_padded = any(cell.endswith("0") for cell in doubtful)
        self.odd_whole = 0 if is_padded else 10 * smallest

    def _suggests_thousands(self, mark: str) -> bool:
        """As 850, 990, 1.060 does, and R$ 1.500."""
        if self.shown:
            return False
        return self.largest_whole > self.odd_whole or (self.is_in_reais and mark == ".")

    def _ambiguity(self, mark: str) -> AmbiguousColumn:
        line, cell = self.doubts[mark]
        if OTHER[mark] in self.shown | self.file.known():
            cause = f"the rest of the file suggests decimal {'commas' if mark == '.' else 'points'}"
        elif self._suggests_thousands(mark):
            cause = "the column's values look like thousands"
        else:
            cause = "nothing else in the file shows its decimal mark"
        return AmbiguousColumn(
            f"Column {self.name!r} is ambiguous: line {line} has {cell}, and {cause}. "
            f"If it means {cell.replace(mark, '')}, pass {spelled('decimal', OTHER[mark])}. "
            f"If it has three decimal places, pass {spelled('decimal', mark)}."
        )


def _has_three_places(cells: pa.ChunkedArray, mark: str) -> bool:
    """A quick test that spares most columns the search for a doubtful cell."""
    from_end = pc.subtract(pc.binary_length(cells), pc.find_substring(cells, mark))
    return bool(pc.any(pc.equal(from_end, 4)).as_py())
