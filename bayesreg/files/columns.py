"""A column of text into numbers, with no guess at what 25.461 means."""

from dataclasses import dataclass, field
from typing import Literal

import pyarrow as pa
import pyarrow.compute as pc

from bayesreg.errors import BayesregError
from bayesreg.files.cells import MISSING, MISSING_NUMBER
from bayesreg.files.numerals import (
    DOUBTFUL,
    FRACTION,
    GROUPED,
    OTHER,
    VALID,
    blanked,
    first_match,
    has_three_places,
    parsed,
    respelled,
    starts_with_numbers,
    without_currency,
)
from bayesreg.files.options import spelled


class AmbiguousColumn(BayesregError):
    """The column has two readings. The rest of the file is sound."""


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
    kind: Literal["numbers", "numbers and strays", "text"] | None = None

    def read(self, cells: pa.ChunkedArray, lines: pa.ChunkedArray) -> pa.ChunkedArray:
        """Numbers if every cell is one, and text otherwise."""
        present = blanked(cells, MISSING_NUMBER)
        if self.kind is None and not starts_with_numbers(present):
            self.kind = "text"
        if self.kind == "text":
            return as_text(cells)
        numbers = self._read_plain(present, lines)
        return self._read_spelled(present, lines) if numbers is None else numbers

    def _read_plain(self, cells: pa.ChunkedArray, lines: pa.ChunkedArray) -> pa.ChunkedArray | None:
        """The fast way, for numbers as programs write them: one decimal mark and no other."""
        if self.kind == "numbers and strays":
            return None
        mark, numbers = ".", parsed(cells)
        if numbers is None and not pc.any(pc.match_substring(cells, ".")).as_py():
            mark, numbers = ",", parsed(pc.replace_substring(cells, ",", "."))
        if numbers is None:
            return None
        if pa.types.is_floating(numbers.type):
            self._observe(cells, lines, mark)
            if self._mark() != mark and mark in self.doubts:
                return None
        self.kind = "numbers"
        return numbers

    def _read_spelled(self, cells: pa.ChunkedArray, lines: pa.ChunkedArray) -> pa.ChunkedArray:
        """The slower way, for thousands marks, currency signs and stray words."""
        bare = without_currency(cells)
        valid = {mark: pc.match_substring_regex(bare, VALID[mark]) for mark in OTHER}
        is_number = pc.or_(*valid.values())
        stray = pc.index(is_number, False).as_py()
        if stray >= 0 and self.kind == "numbers":
            raise BayesregError(
                f"Column {self.name!r} holds numbers, but line {lines[stray]} has "
                f"{cells[stray].as_py()!r}. Correct that value, or leave it empty."
            )
        self.kind = self.kind or ("numbers" if stray < 0 else "numbers and strays")
        for mark in OTHER:
            self._observe(bare, lines, mark)
            if first_match(bare, GROUPED[mark]) >= 0:
                self.grouped.add(mark)
                self.shown.add(mark)
        mark = self._mark()
        plain = pc.if_else(valid[mark], respelled(bare, mark), respelled(bare, OTHER[mark]))
        # Around a stray word the numbers are respelled too, so that it alone fails to parse.
        return parsed(plain) if self.kind == "numbers" else pc.if_else(is_number, plain, cells)

    def _observe(self, cells: pa.ChunkedArray, lines: pa.ChunkedArray, mark: str) -> None:
        """Note whether a cell proves this decimal mark, and the first that leaves it in doubt."""
        if mark not in self.shown and first_match(cells, FRACTION[mark]) >= 0:
            self.shown.add(mark)
        if mark not in self.doubts and has_three_places(cells, mark):
            index = first_match(cells, DOUBTFUL[mark])
            if index >= 0:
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
    return blanked(cells, MISSING)
