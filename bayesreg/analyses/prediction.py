"""Bands for the line and for a new observation."""

import numpy as np

from bayesreg import arguments
from bayesreg.analyses.replicates import Replicates
from bayesreg.arrays import Array
from bayesreg.data.design import Rows
from bayesreg.display import Table
from bayesreg.engines.marginals import Marginals, Sample, interval
from bayesreg.errors import BayesregError

_COLUMNS = ["mean", "mean_lower", "mean_upper", "lower", "upper", "mean_sd", "sd"]


def predict(replicates: Replicates, new: Rows, prob: float, original_scale: bool) -> Table:
    """One row out for each row in; a row that lacks a value is NaN."""
    arguments.probability("prob", prob)
    problem, complete = replicates.problem, ~new.columns.missing()
    formula, exact = problem.design.formula, problem.exact
    transformed = formula.response.operation != "column"
    back = original_scale and transformed
    if back and problem.design.log_jacobian is None:
        raise BayesregError(
            f"{formula.response.label} is not one-to-one, so it cannot be transformed back."
        )

    values, positions = np.full((len(new), len(_COLUMNS)), np.nan), np.flatnonzero(complete)
    done = 0
    for rows in (new if complete.all() else new.take(complete)).blocks(
        (exact or replicates.draws).width
    ):
        line = (exact or replicates.draws).linear(rows.X)
        observation: Marginals
        if exact:
            observation = exact.linear(rows.X, 1 / rows.weights)
        else:
            observation = Sample(replicates.with_common_errors(rows).T - rows.offset[:, None])
        centre = line.quantile(0.5) if back else line.mean
        places = (
            np.vstack([centre, interval(line, prob), interval(observation, prob)]) + rows.offset
        )
        found = np.vstack(
            [_transformed_back(places, rows) if back else places, line.sd, observation.sd]
        )
        values[positions[done : done + len(rows)]] = found.T
        done += len(rows)

    table = Table(values, index=new.columns.index, columns=_COLUMNS, copy=False)
    scale = formula.response_column if back else formula.response.label
    line_name = "median" if back else "mean"
    if back:  # quantiles survive a change of scale, and means and sds do not
        table = Table(table.iloc[:, :5].rename(columns=lambda name: name.replace("mean", "median")))
    table.attrs["scale"] = scale
    return table.noting(
        f"{100 * prob:g}% intervals for {scale}: {line_name}_lower to {line_name}_upper for the "
        "line, and lower to upper for a new observation.",
        f"For {formula.response_column} itself, pass original_scale=True."
        * (transformed and not back),
    )


def _transformed_back(places: Array, rows: Rows) -> Array:
    values = rows.coding.formula.response.invert(places, rows.columns.values, rows.coding.state)
    # A falling transform swaps each interval's ends.
    return np.vstack([values[:1], np.sort(values[1:3], axis=0), np.sort(values[3:], axis=0)])
