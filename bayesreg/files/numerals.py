"""How numbers are spelled, with a point or a comma as the decimal mark."""

import re
from functools import lru_cache

import pandas as pd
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


@lru_cache(maxsize=1 << 14)  # the head of a file is looked over many times
def is_number(text: str) -> bool:
    """Whether the text is one number, as people write them.

    Parameters
    ----------
    text
        Such as ``-1.5e3``, ``1.234,5``, ``R$ 12,50``, ``3,1%`` or an accountant's ``(12)``.
    """
    return _NUMBER.fullmatch(" ".join(text.replace("−", "-").split())) is not None


def blanked(cells: pa.ChunkedArray, missing: frozenset[str]) -> pa.ChunkedArray:
    is_missing = pc.is_in(cells, pa.array(missing))
    return pc.if_else(is_missing, None, cells) if pc.any(is_missing).as_py() else cells


def are_numbers(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Which cells can be converted. Brackets may not mean a minus sign, so those cannot."""
    return pc.match_substring_regex(bare(cells), "|".join(VALID.values()))


def may_hold(cells: pa.ChunkedArray, text: str) -> bool:
    """A look at the raw bytes, which spares most columns a search of each cell."""
    buffers = (chunk.buffers()[2] for chunk in cells.chunks)
    return any(text.encode() in buffer.to_pybytes() for buffer in buffers if buffer)


def bare(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Cells without a currency or percent sign at either end."""
    if may_hold(cells, "−"):
        cells = pc.replace_substring(cells, "−", "-")
    if any(may_hold(cells, sign) for sign in "$€£%"):
        cells = pc.replace_substring_regex(cells, rf"^([-+]?)(?:{UNIT}) *| *(?:{UNIT})$", r"\1")
    return cells


def _respelled(cells: pa.ChunkedArray, mark: str) -> pa.ChunkedArray:
    ungrouped = pc.replace_substring(pc.replace_substring(cells, " ", ""), OTHER[mark], "")
    return pc.replace_substring(ungrouped, mark, ".")


def plain(cells: pa.ChunkedArray, mark: str) -> pa.ChunkedArray:
    """Bare numbers as programs write them, and other cells as null. `mark` settles 25.461."""
    spelling = pa.scalar(None, pa.string())
    for each in (OTHER[mark], mark):
        is_valid = pc.match_substring_regex(cells, VALID[each])
        spelling = pc.if_else(is_valid, _respelled(cells, each), spelling)
    return spelling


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


def numbers_to_pandas(numbers: pa.ChunkedArray) -> pd.Series:
    """Whole numbers with gaps become floats, unless that would round long codes."""
    values = numbers.to_pandas()
    if pa.types.is_integer(numbers.type) and numbers.null_count and values.abs().max() >= 2**53:
        return numbers.to_pandas(types_mapper=pd.ArrowDtype)
    return values


def first_match(cells: pa.ChunkedArray, pattern: str) -> int:
    """The index of the first cell that matches, or -1."""
    for part in (cells[:PROBE_ROWS], cells):
        index: int = pc.index(pc.match_substring_regex(part, pattern), True).as_py()
        if index >= 0:
            break
    return index
