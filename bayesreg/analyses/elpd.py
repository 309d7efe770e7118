"""Leave-one-out by PSIS where no exact answer exists, and either kind as `az.compare` takes it."""

import numpy as np
import pandas as pd
import xarray as xr
from arviz_stats.base import array_stats
from arviz_stats.utils import ELPDDataLOO

from bayesreg.analyses.arviz_output import row_coordinate
from bayesreg.analyses.leave_one_out import log_jacobian
from bayesreg.analyses.replicates import Replicates
from bayesreg.arrays import Array, blocks
from bayesreg.engines.quadrature import log_sum_exp
from bayesreg.errors import listing, warn


class LeaveOneOut(ELPDDataLOO):  # type: ignore[misc]
    """ArviZ's result, which also says how it was found."""

    def _header(self) -> str:
        if self.pareto_k is None:
            return f"Exact leave-one-out on {self.n_data_points} rows: no Monte Carlo error."
        return f"Estimated by PSIS, since no exact answer exists here.\n{super()._header()}"


def for_arviz(pointwise: pd.DataFrame, samples: int) -> LeaveOneOut:
    def by_row(name: str) -> xr.DataArray:
        return xr.DataArray(pointwise[name].to_numpy(), {"obs": row_coordinate(pointwise.index)})

    elpd, by_psis = pointwise["elpd"].to_numpy(), "pareto_k" in pointwise
    return LeaveOneOut(
        elpd=float(elpd.sum()),
        se=float(np.sqrt(len(elpd) * elpd.var())),
        p=float(pointwise["lpd"].sum() - elpd.sum()),
        n_samples=samples,
        n_data_points=len(elpd),
        scale="log",
        warning=by_psis and bool(pointwise["influential"].any()),
        good_k=_good_k(samples) if by_psis else None,
        elpd_i=by_row("elpd"),
        pareto_k=by_row("pareto_k") if by_psis else None,
    )


def pointwise_by_psis(posterior: Replicates) -> pd.DataFrame:
    """For each row: its log density left out and kept in, LOO-PIT, and Pareto k."""
    rows, size = posterior.problem.design.rows("Leave-one-out by PSIS"), posterior.draws.size

    def scores(part: slice) -> Array:
        logs = posterior.log_likelihood(rows.take(part)).T
        log_weights, k = np.full_like(logs, -np.log(size)), np.zeros(len(logs))
        if (varies := np.ptp(logs, axis=1) > 0).any():
            log_weights[varies], k[varies] = array_stats.psislw(logs[varies], axis=-1)
        below = posterior.responses(rows, np.arange(part.start, part.stop)) <= rows.y[part]
        elpd, lpd = log_sum_exp(logs + log_weights), log_sum_exp(logs) - np.log(size)
        return np.column_stack([elpd, lpd, (np.exp(log_weights) * below.T).sum(axis=1), k])

    values = np.vstack([scores(part) for part in blocks(len(rows), size, at_least=64)])
    values[:, :2] += np.reshape(log_jacobian(posterior.problem), (-1, 1))
    table = pd.DataFrame(values, rows.columns.index, ["elpd", "lpd", "pit", "pareto_k"])
    table["influential"] = table["pareto_k"] > _good_k(size)
    if len(rough := table.index[table["influential"]]):
        warn(f"PSIS is unreliable for the influential rows {listing(rough)}, so the elpd is rough.")
    return table


def _good_k(samples: int) -> float:
    """The largest Pareto k at which so many draws give a reliable estimate."""
    return float(min(1 - 1 / np.log10(samples), 0.7))
