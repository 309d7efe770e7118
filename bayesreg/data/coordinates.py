"""Row labels as ArviZ and PyMC take them."""

import numpy as np
import pandas as pd


def row_coordinate(index: pd.Index) -> pd.Index:
    """The rows' own labels, where ArviZ and netCDF can take them; else their positions."""
    plain = index.inferred_type in ("integer", "floating", "string", "datetime64")
    if not plain or not index.is_unique or getattr(index, "tz", None):
        return pd.RangeIndex(len(index))
    return (
        index.rename(None)
        if isinstance(index.dtype, np.dtype)
        else pd.Index(index.to_numpy(), dtype=object if index.inferred_type == "string" else None)
    )
