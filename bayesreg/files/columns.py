"""A column of text into numbers, booleans, dates or times, or else left as text."""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from bayesreg.errors import BayesregError
from bayesreg.files.cells import MISSING, MISSING_NUMBER
from bayesreg.files.dates import SURE_TIME, TIME, parse_times, parse_with_order
from bayesreg.files.decimals import AmbiguousColumn, ColumnMarks
from bayesreg.files.numerals import (
    OTHER,
    PROBE_ROWS,
    UNIT,
    are_numbers,
    bare,
    blanked,
    first_match,
    may_hold,
    numbers_to_pandas,
    parsed,
    plain,
)
from bayesreg.files.record import Log

type Kind = Literal["numbers", "numbers and strays", "booleans", "times", "dates", "text"]

TRUE, FALSE = "(?i)^(true|verdadeiro)$", "(?i)^(false|falso)$"


@dataclass
class ColumnReader:
    """Reads one column, whole or batch by batch, and holds each batch to what came before."""

    name: str
    marks: ColumnMarks
    dayfirst: bool | None = None  # as given, or as the column has shown
    kind: Kind | None = None  # until the first value
    units: dict[str, tuple[int, str]] = field(default_factory=dict)  # first line and cell of each
    has_order: bool = False  # whether its dates could have been read in another order

    def read(self, cells: pa.ChunkedArray, lines: pa.ChunkedArray) -> pd.Series:
        """Values of one kind if every cell is of that kind, and text otherwise."""
        if self.kind == "text":
            return as_text(cells)
        has_gaps = blanked(cells[:PROBE_ROWS], MISSING_NUMBER).null_count > 0
        if not has_gaps and (numbers := self._plain_numbers(cells, lines)) is not None:
            return numbers_to_pandas(numbers)
        present = blanked(cells, MISSING_NUMBER)
        if present.null_count == len(present) and self.kind in (None, "numbers"):
            return present.cast(pa.float64()).to_pandas()
        if self.kind in ("numbers", "numbers and strays") or self._opens_with_numbers(present):
            numbers = self._plain_numbers(present, lines)
            if numbers is None:
                numbers = self._spelled_numbers(present, lines)
            return numbers_to_pandas(numbers)
        readers = {"booleans": _booleans, "times": self._times, "dates": self._dates}
        for kind, read in readers.items():
            if self.kind in (None, kind) and (values := read(present)) is not None:
                self.kind = kind  # type: ignore[assignment]
                return values
        if self.kind is not None:
            raise BayesregError(
                f"Column {self.name!r} holds {self.kind}, but something else between lines "
                f"{lines[0]} and {lines[-1]}. Correct that value, or leave it empty."
            )
        self.kind = "text"
        return as_text(cells)

    def note(self, log: Log) -> None:
        """Put down what was decided."""
        marks = self.marks
        if self.kind == "numbers":
            doubts_by = marks.decimal() if marks.doubts else None
            if "," in marks.shown or doubts_by == ",":
                log.column("decimal comma", self.name)
            for mark in OTHER:
                if mark in marks.grouped or (doubts_by == mark and OTHER[mark] in marks.doubts):
                    log.column("thousands", self.name, OTHER[mark])
            if "%" in self.units:
                log.column("percent", self.name)
        if self.has_order:
            log.column("day first" if self.dayfirst else "month first", self.name)

    def _opens_with_numbers(self, cells: pa.ChunkedArray) -> bool:
        if self.kind is not None:
            return False
        return bool(pc.mean(are_numbers(cells.drop_null()[:PROBE_ROWS])).as_py() > 0.5)

    def _plain_numbers(
        self, cells: pa.ChunkedArray, lines: pa.ChunkedArray
    ) -> pa.ChunkedArray | None:
        """The fast way, for numbers as programs write them: one decimal mark and no other."""
        if self.kind not in (None, "numbers") or "%" in self.units:
            return None
        mark, numbers = ".", parsed(cells)
        if numbers is None and may_hold(cells, ",") and not may_hold(cells, "."):
            mark, numbers = ",", parsed(pc.replace_substring(cells, ",", "."))
        if numbers is None:
            return None
        if pa.types.is_floating(numbers.type):
            self.marks.observe(cells, lines, mark)
            self.marks.observe_wholes(cells)
        else:
            self.marks.observe_integers(numbers)
        if self.marks.decimal() != mark and mark in self.marks.doubts:
            return None
        if "" not in self.units and (index := first_match(cells, "[1-9]")) >= 0:
            self.units[""] = lines[index].as_py(), cells[index].as_py()
        self.kind = "numbers"
        return numbers

    def _spelled_numbers(self, cells: pa.ChunkedArray, lines: pa.ChunkedArray) -> pa.ChunkedArray:
        """The slower way, for thousands marks, currencies, percentages and stray words."""
        digits = bare(cells)
        is_number = are_numbers(digits)
        stray = pc.index(is_number, False).as_py()
        if stray >= 0 and self.kind == "numbers":
            raise BayesregError(
                f"Column {self.name!r} holds numbers, but line {lines[stray]} has "
                f"{cells[stray].as_py()!r}. Correct that value, or leave it empty."
            )
        self.kind = self.kind or ("numbers" if stray < 0 else "numbers and strays")
        self._observe_units(pc.if_else(is_number, cells, None), lines)
        for mark in OTHER:
            self.marks.observe(digits, lines, mark)
        self.marks.observe_grouping(digits)
        self.marks.observe_wholes(digits)
        numbers = plain(digits, self.marks.decimal())
        if "%" in self.units:
            numbers = _hundredths(numbers)
        # Around a stray word the numbers are respelled too, so that it alone fails to parse.
        return parsed(numbers) if self.kind == "numbers" else pc.coalesce(numbers, cells)

    def _observe_units(self, cells: pa.ChunkedArray, lines: pa.ChunkedArray) -> None:
        """Refuse 3% beside 0.05, and R$ beside US$. A price may go without its sign."""
        units = pc.struct_field(pc.extract_regex(cells, f"(?P<unit>{UNIT})"), "unit").fill_null("")
        units = pc.if_else(pc.match_substring_regex(cells, "[1-9]"), units, None)  # 0 is 0%
        for unit in pc.unique(units.drop_null()).to_pylist():
            index = pc.index(units, unit).as_py()
            self.units.setdefault(unit, (lines[index].as_py(), cells[index].as_py()))
        self.marks.is_in_reais = "R$" in self.units
        rivals = [place for unit, place in self.units.items() if unit or "%" in self.units]
        if len(rivals) > 1:
            (line, cell), (other_line, other) = sorted(rivals)[:2]
            raise AmbiguousColumn(
                f"Column {self.name!r} is ambiguous: line {line} has {cell}, and line "
                f"{other_line} has {other}. Write all its values in one unit."
            )

    def _times(self, cells: pa.ChunkedArray) -> pd.Series | None:
        if not _all_match(cells, TIME) or (not self.kind and first_match(cells, SURE_TIME) < 0):
            return None
        return parse_times(cells.to_pandas())

    def _dates(self, cells: pa.ChunkedArray) -> pd.Series | None:
        with suppress(pa.ArrowInvalid):  # the fast way, for ISO dates
            cells[:PROBE_ROWS].cast(pa.timestamp("us"))
            return cells.cast(pa.timestamp("us")).to_pandas()
        try:
            dates, dayfirst = parse_with_order(self.name, cells.to_pandas(), self.dayfirst)
        except BayesregError:
            if self.kind == "dates":
                raise
            return None  # as text they stop only a model that uses them
        if dayfirst is not None:
            self.dayfirst, self.has_order = dayfirst, True
        return dates


def as_text(cells: pa.ChunkedArray) -> pd.Series:
    return blanked(cells, MISSING).to_pandas()


def _all_match(cells: pa.ChunkedArray, pattern: str) -> bool:
    parts = (cells[:PROBE_ROWS], cells)
    return all(
        pc.all(pc.match_substring_regex(each, pattern), min_count=0).as_py() for each in parts
    )


def _booleans(cells: pa.ChunkedArray) -> pd.Series | None:
    if not _all_match(cells, f"{TRUE}|{FALSE}"):
        return None
    values = pc.match_substring_regex(cells, TRUE).to_pandas()
    return values.astype("boolean") if cells.null_count else values


def _hundredths(numbers: pa.ChunkedArray) -> pa.ChunkedArray:
    """By way of text, so that 3.10% is the very float that 0.031 is."""
    shifted = pc.replace_substring_regex(numbers, r"^([-+\d.]+)$", r"\1e-2")
    divided = pc.divide(numbers.cast(pa.float64()), 100).cast(pa.string())
    return pc.if_else(pc.equal(shifted, numbers), divided, shifted)
