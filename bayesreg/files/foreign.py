"""The files of other programs: Stata, SPSS, SAS and JSON."""

import json
from typing import Any, BinaryIO

import pandas as pd

from bayesreg.errors import BayesregError
from bayesreg.files.formats import guarded
from bayesreg.files.options import Options
from bayesreg.files.typed import Typed

READSTAT = {"Stata": "read_dta", "SPSS": "read_sav", "SAS": "read_sas7bdat"}


def read_statistical(file: BinaryIO, kind: str, options: Options) -> Typed:
    """Stata, SPSS or SAS. What the file declares to be missing is missing."""
    try:
        import pyreadstat
    except ImportError:
        raise BayesregError(
            f"To read a {kind} file, run pip install pyreadstat, which is the readstat extra of "
            "bayesreg. Or export the table as CSV."
        ) from None
    with guarded(kind):
        read = getattr(pyreadstat, READSTAT[kind])
        frame, about = read(file, dates_as_pandas_datetime=True, encoding=options.encoding)
    return Typed.of(frame, about.variable_value_labels)


def read_json(file: BinaryIO) -> Typed:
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
        return Typed.of(_json_frame(found))
    except (ValueError, TypeError, AttributeError, OverflowError) as error:
        raise BayesregError(
            f"The JSON file holds no table ({error}). Write it as a list of records, such as "
            '[{"x": 1, "y": 3.1}, {"x": 2, "y": 4.9}].'
        ) from None


def _json_frame(found: Any) -> pd.DataFrame:
    if isinstance(found, list):
        return pd.json_normalize(found)
    if {"columns", "data"} <= found.keys():
        return pd.DataFrame(found["data"], columns=found["columns"])
    lists = [each for each in found.values() if isinstance(each, list)]
    if len(lists) == 1 and all(isinstance(each, dict) for each in lists[0]):  # {"data": [...]}
        return pd.json_normalize(lists[0])
    return pd.DataFrame(found)
