"""Example data."""

import io
from os import PathLike

import pandas as pd

from bayesreg.errors import BayesregError

DRINKS_ADDRESS = "https://filipezabala.com/data/drinks.txt"
_DRINKS_COLUMNS = ["temp", "gar"]
_PATIENCE_SECONDS = 20


def allergy() -> pd.DataFrame:
    """The `dose` of an anti-allergy drug, and the `time` for which its relief lasted: ten rows."""
    return pd.DataFrame(
        {"dose": [3, 3, 4, 5, 6, 6, 7, 8, 8, 9], "time": [9, 5, 12, 9, 14, 16, 22, 18, 24, 22]}
    )


def drinks(path: str | PathLike[str] | None = None) -> pd.DataFrame:
    """The day's highest temperature, `temp`, and the bottles sold, `gar`: thirty days.

    The data is from Filipe Zabala's *Estatística Básica*. It is read from the book's address, or
    from the `path` of a copy.
    """
    from http.client import HTTPException
    from urllib.request import urlopen

    from bayesreg.files import read_table

    if path is not None:
        return read_table(path, columns=_DRINKS_COLUMNS)
    try:
        with urlopen(DRINKS_ADDRESS, timeout=_PATIENCE_SECONDS) as response:
            return read_table(io.BytesIO(response.read()), columns=_DRINKS_COLUMNS)
    except (OSError, HTTPException, BayesregError) as error:
        raise BayesregError(
            f"Cannot read the drinks data from {DRINKS_ADDRESS} ({error}). Save a copy of that "
            "file and pass its path: drinks('drinks.txt')."
        ) from None
