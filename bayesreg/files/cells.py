"""What one cell may hold: a number, a label, or a sign that the value is missing."""

import re
import unicodedata
from datetime import timedelta
from typing import NamedTuple

from bayesreg.errors import listing
from bayesreg.files.numerals import DOUBTFUL, is_number

MISSING = frozenset({"", "NA", "N/A", "n/a", "#N/A", "#N/D", "<NA>", "NaN", "nan", "NULL", "null"})
# Among words these could be categories, so they mean "missing" only among numbers.
MISSING_NUMBER = MISSING | {
    *("na", "Na", "NAN", "N.A.", "n.a.", "ND", "nd", "N/D", "n/d", "n.d.", "s/d"),
    *("-", "--", "–", "—", ".", "..", "...", "…", "?"),
}
SUMMARY = re.compile(
    r"((sub-?|grand )?tota(l|ls|is)( geral)?|somas?|somatório|sum|Σ|m[ée]dias?( geral)?|mean"
    r"|average|mediana?|desvio[- ]padrão|std\.?( dev\.?)?|variância|variance|contagem|count"
    r"|m[íi]nim(o|um)|m[áa]xim(o|um))( ?\(.*\))?:?|total d[aeo]s? .*",
    re.IGNORECASE,
)
NOTE = re.compile(r"(fontes?|sources?|not[ae]s?|obs)\b[.:]?(\s|$)|[*`]|[^\d:]+[:=]( |$)", re.I)
_SHEET_ERROR = re.compile(r"#(N/[AD]|[A-ZÚ/0]+[!?])")


class Row(NamedTuple):
    """The cells of one record, and the line (or sheet row) where it starts."""

    line: int
    cells: list[str]

    def at(self, position: int) -> str:
        return self.cells[position] if position < len(self.cells) else ""

    @property
    def opening(self) -> str:
        """The first cell that is not empty."""
        return next(filter(None, self.cells), "")

    @property
    def is_hashed(self) -> bool:
        """Whether it opens with #, as a comment does. A value such as #N/A does not count."""
        return self.opening.startswith("#") and not _SHEET_ERROR.fullmatch(self.opening)

    @property
    def has_number(self) -> bool:
        return any(map(is_number, self.cells))

    def quoted(self) -> str:
        """The first cells, for a message."""
        return listing((repr(cell[:40]) for cell in self.cells if cell), most=4)

    def numbers(self, positions: list[int]) -> int:
        """How many of these positions hold a number."""
        return sum(is_number(self.at(position)) for position in positions)

    def labels(self, positions: list[int]) -> int:
        """How many of these positions hold a label."""
        return sum(is_label(self.at(position)) for position in positions)


def filled_rows(head: list[Row], last_line: int | None) -> list[Row]:
    """The rows that hold anything, down to `last_line` if there is one."""
    return [row for row in head if any(row.cells) and row.line <= (last_line or row.line)]


def without_comments(head: list[Row]) -> list[Row]:
    """The rows that do not open with #, unless all the data does, as with labels #1, #2, #3."""
    plain = [row for row in head if not row.is_hashed]
    is_all_hashed = not any(row.has_number for row in plain) and len(plain) < len(head) - 1
    return head if is_all_hashed and any(row.has_number for row in head) else plain


def is_label(cell: str) -> bool:
    return cell not in MISSING_NUMBER and not is_number(cell)


def tidy(text: str) -> str:
    """Spell alike what looks alike, so that one category does not become two."""
    composed = unicodedata.normalize("NFC", text)
    return composed.replace("\xa0", " ").replace("\u202f", " ").replace("\0", "")


def cell_text(cell: object) -> str:
    """A typed cell, of a sheet or of JSON, as text that reads back to the same value."""
    if isinstance(cell, float):
        text = repr(cell).removesuffix(".0")
        return text + "0" if re.match(DOUBTFUL["."], text) else text  # 25.4610 has one reading
    if isinstance(cell, timedelta):
        minutes, rest = divmod(abs(cell), timedelta(minutes=1))
        sign = "-" if cell.days < 0 else ""
        return f"{sign}{minutes // 60}:{minutes % 60:02}:{rest.total_seconds():09.6f}"
    return tidy(str(getattr(cell, "value", cell))).strip()  # errors, as #DIV/0!, have a value
