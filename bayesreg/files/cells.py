"""What one cell may hold: a number, a label, or a sign that the value is missing."""

import unicodedata
from typing import NamedTuple

from bayesreg.files.numerals import is_number

MISSING = frozenset({"", "NA", "N/A", "n/a", "#N/A", "#N/D", "<NA>", "NaN", "nan", "NULL", "null"})
# Among words these could be categories, so they mean "missing" only among numbers.
MISSING_NUMBER = MISSING | {
    *("na", "Na", "NAN", "N.A.", "n.a.", "ND", "nd", "N/D", "n/d", "n.d.", "s/d"),
    *("-", "--", "–", "—", ".", "..", "...", "…", "?"),
}


class Row(NamedTuple):
    """The cells of one record, and the line (or sheet row) where it starts."""

    line: int
    cells: list[str]

    def at(self, position: int) -> str:
        return self.cells[position] if position < len(self.cells) else ""

    def numbers(self, positions: list[int]) -> int:
        """How many of these positions hold a number."""
        return sum(is_number(self.at(position)) for position in positions)

    def labels(self, positions: list[int]) -> int:
        """How many of these positions hold a label."""
        return sum(is_label(self.at(position)) for position in positions)


def is_label(cell: str) -> bool:
    return cell not in MISSING_NUMBER and not is_number(cell)


def tidy(text: str) -> str:
    """Spell alike what looks alike, so that one category does not become two."""
    composed = unicodedata.normalize("NFC", text)
    return composed.replace("\xa0", " ").replace("\u202f", " ").replace("\0", "")
