"""Five measures of how far predictions fall from what was observed."""

from typing import Any

import numpy as np

from bayesreg.arrays import Array
from bayesreg.data.columns import gather
from bayesreg.display import Table
from bayesreg.errors import BayesregError

METRICS = ("mse", "rmse", "mae", "mape", "smape")


def metrics(observed: Any, predicted: Any) -> Table:
    """MSE, RMSE, MAE, MAPE and SMAPE, in the column `value`. The last two are fractions."""
    columns = gather({"observed": observed, "predicted": predicted}, (), None)
    y, prediction = columns.values.values()
    if not len(columns) or not isinstance(y, np.ndarray) or not isinstance(prediction, np.ndarray):
        raise BayesregError("observed and predicted must each hold one number or more.")
    columns.refuse(columns.missing(), "A value is missing", "Drop such rows from both.")
    return Table({"value": scores(y, prediction)}, index=METRICS).noting(*notes(not y.all()))


def scores(y: Array, predicted: Array) -> Array:
    """The metrics along the first axis, for one row of predictions or for several."""
    error, size = np.abs(predicted - y), np.abs(predicted) + np.abs(y)
    relative = error / np.where(y == 0, np.nan, np.abs(y))
    symmetric = 2 * error / np.where(size == 0, 1, size)  # 0 predicted as 0 is no error
    mse, mae, mape, smape = np.mean([error**2, error, relative, symmetric], axis=-1)
    return np.array([mse, np.sqrt(mse), mae, mape, smape])


def notes(has_zero: bool) -> list[str]:
    return [
        "mape and smape are fractions. smape is the mean of 2|ŷ − y| / (|ŷ| + |y|), from 0 to 2.",
        ("mape is undefined, since it divides by y and some y is 0." if has_zero else ""),
    ]
