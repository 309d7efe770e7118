"""Example data."""

import pandas as pd


def allergy() -> pd.DataFrame:
    """The `dose` of an anti-allergy drug, and the `time` for which its relief lasted: ten rows."""
    return pd.DataFrame(
        {"dose": [3, 3, 4, 5, 6, 6, 7, 8, 8, 9], "time": [9, 5, 12, 9, 14, 16, 22, 18, 24, 22]}
    )
