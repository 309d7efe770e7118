"""How numbers are spelled, with a point or a comma as the decimal mark."""

import re
from collections.abc import Iterable

import pyarrow as pa
import pyarrow.compute as pc

OTHER = {".": ",", ",": "."}
PROBE_ROWS = 1_000


def _for_each_mark(pattern: str) -> dict[str, str]:
    """A whole-cell pattern for each decimal mark, with D for it and T for the thousands mark."""
    return {
        mark: f"^[-+]?({pattern})$".replace("D", f"[{mark}]").replace("T", f"[{other}]")
        for mark, other in OTHER.items()
    }


VALID = _for_each_mark(
    r"(\d+(D\d*)?|D\d+)([eE][-+]?\d+)?|[1-9]\d{0,2}((T| )\d{3})+(D\d*)?|(?i:inf|infinity)"
)
# 25.461 could be either; 25.46 and 0.461 show the decimal mark; 25,461.5 shows both marks.
DOUBTFUL = _for_each_mark(r"[1-9]\d{0,2}D\d{3}")
FRACTION = _for_each_mark(r"[\d ]*D(\d{1,2}|\d{4,}|\d*[eE][-+]?\d+)|(0?|[\d ]{4,})D\d{3}")
GROUPED = _for_each_mark(r"[1-9]\d{0,2}T\d{3}((T\d{3})+(D\d*)?|D\d*)")

UNIT = r"(?:R|US)?\$|€|£|%"
_DIGITS = "|".join(pattern.strip("^$") for pattern in VALID.values())
_NUMBER = re.compile(rf"\(?[-+]?(({UNIT}) *)?({_DIGITS})( *({UNIT}))?[-)]?", re.ASCII)


def is_number(text: str) -> bool:
    """Whether the text is one number, as people write them.

    Parameters
    ----------
    text
        Such as ``-1.5e3``, ``1.234,5``, ``R$ 12,50``, ``3,1%`` or an accountant's ``(12)``.
    """
    return _NUMBER.fullmatch(" ".join(text.replace("−", "-").split())) is not None


def marks_shown(cells: Iterable[str]) -> frozenset[str]:
    """The decimal marks of those cells that have only one reading."""
    distinct = {cell.removeprefix("R$").strip() for cell in cells}
    proofs = {mark: re.compile(f"{FRACTION[mark]}|{GROUPED[mark]}") for mark in OTHER}
    return frozenset(mark for mark, proof in proofs.items() if any(map(proof.match, distinct)))


def blanked(cells: pa.ChunkedArray, missing: frozenset[str]) -> pa.ChunkedArray:
    is_missing = pc.is_in(cells, pa.array(missing))
    return pc.if_else(is_missing, None, cells) if pc.any(is_missing).as_py() else cells


def starts_with_numbers(cells: pa.ChunkedArray) -> bool:
    """Whether most of the first values are numbers. A column with no values counts as such."""
    first = without_currency(cells.drop_null()[:PROBE_ROWS])
    is_number = pc.match_substring_regex(first, "|".join(VALID.values()))
    return not len(first) or bool(pc.mean(is_number).as_py() > 0.5)


def has_three_places(cells: pa.ChunkedArray, mark: str) -> bool:
    """A quick test that spares most columns the search for a doubtful cell."""
    from_end = pc.subtract(pc.binary_length(cells), pc.find_substring(cells, mark))
    return bool(pc.any(pc.equal(from_end, 4)).as_py())


def without_currency(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.replace_substring_regex(pc.replace_substring(cells, "−", "-"), r"R\$ *", "")


def respelled(cells: pa.ChunkedArray, mark: str) -> pa.ChunkedArray:
    ungrouped = pc.replace_substring(pc.replace_substring(cells, " ", ""), OTHER[mark], "")
    return pc.replace_substring(ungrouped, mark, ".")


def parsed(cells: pa.ChunkedArray) -> pa.ChunkedArray | None:
    """Integers or floats, if all cells are plain numbers. A probe spares most failing casts."""
    numbers = None
    for kind in (pa.float64(), pa.int64()):
        try:
            cells[:PROBE_ROWS].cast(kind)
            numbers = cells.cast(kind)
        except pa.ArrowInvalid:
            break
    return numbers


def first_match(cells: pa.ChunkedArray, pattern: str) -> int:
    """The index of the first cell that matches, or -1."""
    for part in (cells[:PROBE_ROWS], cells):
        index: int = pc.index(pc.match_substring_regex(part, pattern), True).as_py()
        if index >= 0:
            break
    return index
