"""What reading a file decided, on its way from the frame to the design.

It is None where nothing was decided, so that a table in memory never imports the reader.
"""

from typing import TYPE_CHECKING, Any

import pandas as pd

if TYPE_CHECKING:
    from bayesreg.files import Record


def reading_of(data: Any) -> "Record | None":
    """The record on a frame that `read_table` returned, or that was made from such a frame."""
    if not isinstance(data, pd.DataFrame) or not data.attrs.get("reading"):
        return None
    from bayesreg.files import Record

    try:
        return Record.from_json(data.attrs["reading"])
    except (KeyError, TypeError, ValueError):  # the user's own attribute of that name
        return None


def joined(first: "Record | None", second: "Record | None") -> "Record | None":
    """The decisions on the earlier rows, and any others on the later ones."""
    if first is None or second is None:
        return first or second
    return type(first)(tuple(dict.fromkeys(first.decisions + second.decisions)))


def order_read(name: str, reading: "Record | None") -> bool | None:
    """Whether the column's dates were read with the day first, if that had to be decided."""
    for decision in reading.decisions if reading else ():
        if decision.kind in ("day first", "month first") and name in decision.subjects:
            return decision.kind == "day first"
    return None
