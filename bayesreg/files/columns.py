"""Columns of text into numbers, whichever of point and comma is the decimal mark."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

import pyarrow as pa
import pyarrow.compute as pc

from bayesreg.errors import BayesregError
from bayesreg.files.cells import MISSING, MISSING_NUMBER
from bayesreg.files.options import spelled

OTHER = {".": ",", ",": "."}
PROBE_ROWS = 1_000


def _for_each_mark(pattern: str) -> dict[str, str]:
    """A whole-cell pattern for each decimal mark, with D for it and T for the thousands mark."""
    return {
        mark: f"^[-+]?({pattern})$".replace("D", f"[{mark}]").replace("T", f"[{other}]")
        for mark, other in OTHER.items()
    }


VALID = _for_each_mark(
    r"(\d+D?\d*|D\d+)([eE][-+]?\d+)?|[1-9]\d{0,2}((T| )\d{3})+(D\d*)?|(?i:inf|infinity)"
)
# 25.461 could be either; 25.46 and 0.461 show the decimal mark; 25,461.5 shows both marks.
DOUBTFUL = _for_each_mark(r"[1-9]\d{0,2}D\d{3}")
FRACTION = _for_each_mark(r"[\d ]*D(\d{1,2}|\d{4,}|\d*[eE][-+]?\d+)|(0?|[\d ]{4,})D\d{3}")
GROUPED = _for_each_mark(r"[1-9]\d{0,2}T\d{3}((T\d{3})+(D\d*)?|D\d*)")


class AmbiguousColumn(BayesregError):
    """The column has two readings. The rest of the file is sound."""


def marks_shown(cells: Iterable[str]) -> frozenset[str]:
    """The decimal marks of those cells that have only one reading."""
    distinct = {cell.removeprefix("R$").strip() for cell in cells}
    proofs = {mark: re.compile(f"{FRACTION[mark]}|{GROUPED[mark]}") for mark in OTHER}
    return frozenset(mark for mark, proof in proofs.items() if any(map(proof.match, distinct)))


@dataclass
class ColumnReader:
    """Reads one column, whole or batch by batch, and holds each batch to what came before."""

    name: str
    decimal: str | None  # as the user gave it
    file_marks: frozenset[str]
    shown: set[str] = field(default_factory=set)  # decimal marks that this column proves
    grouped: set[str] = field(default_factory=set)  # those seen beside a thousands mark
    doubts: dict[str, tuple[int, str]] = field(default_factory=dict)  # first line and cell, by mark
    settled: str | None = None  # the mark by which doubtful cells have been read
    is_numeric: bool | None = None

    def read(self, cells: pa.ChunkedArray, lines: pa.ChunkedArray) -> pa.ChunkedArray:
        """Numbers if every cell is one, and text otherwise."""
        present = _blanked(cells, MISSING_NUMBER)
        numbers = _cast(present)
        if numbers is None or self.is_numeric is False:
            return self._read_spelled(cells, present, lines)
        if pa.types.is_floating(numbers.type):
            self._observe(present, lines, ".", is_plain=True)
            if self._mark() == "," and "." in self.doubts:
                return self._read_spelled(cells, present, lines)
        self.is_numeric = True
        return numbers

    def _read_spelled(
        self, cells: pa.ChunkedArray, present: pa.ChunkedArray, lines: pa.ChunkedArray
    ) -> pa.ChunkedArray:
        """The slower way, for all that is not written as a program would write a number."""
        bare = pc.replace_substring_regex(pc.replace_substring(present, "−", "-"), r"R\$ *", "")
        valid = {mark: pc.match_substring_regex(bare, VALID[mark]) for mark in OTHER}
        is_number = pc.or_(*valid.values())
        stray = pc.index(is_number, False).as_py()
        if stray >= 0 and self.is_numeric:
            raise BayesregError(
                f"Column {self.name!r} holds numbers, but line {lines[stray]} has "
                f"{cells[stray].as_py()!r}. Correct that value, or leave it empty."
            )
        self.is_numeric = stray < 0 and self.is_numeric is not False
        if (pc.mean(is_number).as_py() or 0) <= 0.5 and not self.is_numeric:
            return as_text(cells)

        for mark in OTHER:
            self._observe(bare, lines, mark, is_plain=False)
        mark = self._mark()
        plain = pc.if_else(valid[mark], _plain(bare, mark), _plain(bare, OTHER[mark]))
        # Around a stray word the numbers are respelled too, so that it alone fails to parse.
        return _cast(plain) if self.is_numeric else pc.if_else(is_number, plain, present)

    def _observe(
        self, cells: pa.ChunkedArray, lines: pa.ChunkedArray, mark: str, *, is_plain: bool
    ) -> None:
        if not is_plain and mark not in self.grouped and _find(cells, GROUPED[mark]) >= 0:
            self.grouped.add(mark)
            self.shown.add(mark)
        if mark not in self.shown and _find(cells, FRACTION[mark]) >= 0:
            self.shown.add(mark)
        if mark not in self.doubts and (index := _find(cells, DOUBTFUL[mark])) >= 0:
            self.doubts[mark] = lines[index].as_py(), cells[index].as_py()

    def _mark(self) -> str:
        """The decimal mark by which to read a cell such as 25.461."""
        if self.decimal or not self.doubts:
            return self.decimal or "."
        known = self.shown or self.file_marks
        mark = min(known, default=".")
        # Dropping a thousands mark takes proof from this very column.
        unproven = [each for each in self.doubts if each != mark and mark not in self.grouped]
        if len(known) == 1 and not unproven and self.settled in (None, mark):
            self.settled = mark
            return mark
        raise self._ambiguity(unproven[0] if unproven else next(iter(self.doubts)))

    def _ambiguity(self, mark: str) -> AmbiguousColumn:
        line, cell = self.doubts[mark]
        rival = "commas" if mark == "." else "points"
        cause = (
            f"the rest of the file suggests decimal {rival}"
            if OTHER[mark] in self.shown | self.file_marks
            else "nothing else in the file shows its decimal mark"
        )
        return AmbiguousColumn(
            f"Column {self.name!r} is ambiguous: line {line} has {cell}, and {cause}. "
            f"If it means {cell.replace(mark, '')}, pass {spelled('decimal', OTHER[mark])}. "
            f"If it has three decimal places, pass {spelled('decimal', mark)}."
        )


def as_text(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    return _blanked(cells, MISSING)


def _blanked(cells: pa.ChunkedArray, missing: frozenset[str]) -> pa.ChunkedArray:
    is_missing = pc.is_in(cells, pa.array(missing))
    return pc.if_else(is_missing, None, cells) if pc.any(is_missing).as_py() else cells


def _plain(cells: pa.ChunkedArray, mark: str) -> pa.ChunkedArray:
    ungrouped = pc.replace_substring(pc.replace_substring(cells, " ", ""), OTHER[mark], "")
    return pc.replace_substring(ungrouped, mark, ".")


def _cast(cells: pa.ChunkedArray) -> pa.ChunkedArray | None:
    """Integers or floats, if all cells are plain numbers. A probe spares most failing casts."""
    numbers = None
    for kind in (pa.float64(), pa.int64()):
        try:
            cells[:PROBE_ROWS].cast(kind)
            numbers = cells.cast(kind)
        except pa.ArrowInvalid:
            break
    return numbers


def _find(cells: pa.ChunkedArray, pattern: str) -> int:
    """The index of the first cell that matches, or -1."""
    for part in (cells[:PROBE_ROWS], cells):
        index: int = pc.index(pc.match_substring_regex(part, pattern), True).as_py()
        if index >= 0:
            break
    return index
