"""The table in a JSON file."""

import json
from typing import Any, BinaryIO

import pandas as pd

from bayesreg.errors import BayesregError
from bayesreg.files.cells import Row, cell_text
from bayesreg.files.decimals import FileMarks
from bayesreg.files.formats import guarded
from bayesreg.files.header import Shape
from bayesreg.files.layout import HEAD_ROWS, Grid, Layout


def read_grid(file: BinaryIO) -> Grid:
    """A list of records, one record to a line, or lists or dicts of values by column."""
    content = file.read()
    with guarded("JSON"):
        try:
            found = json.loads(content)
        except json.JSONDecodeError as error:
            if error.msg != "Extra data":
                raise
            found = [json.loads(line) for line in content.splitlines() if line.strip()]
    try:
        frame = _frame(found)
    except (ValueError, TypeError, AttributeError, OverflowError) as error:
        raise BayesregError(
            f"The JSON file holds no table ({error}). Write it as a list of records, such as "
            '[{"x": 1, "y": 3.1}, {"x": 2, "y": 4.9}].'
        ) from None
    if frame.empty:
        raise BayesregError("The JSON file has no rows of data.")
    return _grid(frame)


def _grid(frame: pd.DataFrame) -> Grid:
    """Values may be numbers or text, as in a sheet. A row's line is its count from 1."""
    values = frame.astype(object).where(frame.notna(), "").to_numpy()
    rows = [Row(line, list(map(cell_text, row))) for line, row in enumerate(values, start=1)]
    layout = Layout(
        names=list(map(cell_text, frame.columns)),
        positions=list(range(frame.shape[1])),
        numeric=Shape.of(rows[:HEAD_ROWS]).numeric,
        width=frame.shape[1],
        first_line=1,
        first=0,
        has_comments=False,
        titles=[],
    )
    return Grid(layout, iter([layout.pack(rows)]), FileMarks(is_text=False), head=[])


def _frame(found: Any) -> pd.DataFrame:
    if isinstance(found, list):
        return pd.json_normalize(found)
    if {"columns", "data"} <= found.keys():
        return pd.DataFrame(found["data"], columns=found["columns"])
    lists = [each for each in found.values() if isinstance(each, list)]
    if len(lists) == 1 and all(isinstance(each, dict) for each in lists[0]):  # {"data": [...]}
        return pd.json_normalize(lists[0])
    return pd.DataFrame(found)
