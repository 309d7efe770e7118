"""Leave-one-out by PSIS where no exact answer exists, and either kind as `az.compare` takes it."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np
import pandas as pd
import xarray as xr
from arviz_stats.base import array_stats
from arviz_stats.utils import ELPDDataLOO

from bayesreg.analyses.leave_one_out import log_jacobian
from bayesreg.analyses.replicates import Replicates
from bayesreg.arrays import Array, blocks
from bayesreg.data.coordinates import row_coordinate
from bayesreg.engines.quadrature import log_sum_exp
from bayesreg.errors import BayesregError, listing, warn

_MOST_REFITS = 10


class LeaveOneOut(ELPDDataLOO):  # type: ignore[misc]
    """ArviZ's result, which also says how it was found."""

    def _header(self) -> str:
        if self.pareto_k is None:
            return f"Exact leave-one-out on {self.n_data_points} rows: no Monte Carlo error."
        return f"Estimated by PSIS, since no exact answer exists here.\n{super()._header()}"


def for_arviz(pointwise: pd.DataFrame, samples: int) -> LeaveOneOut:
    def by_row(name: str) -> xr.DataArray:
        return xr.DataArray(
            pointwise[name].to_numpy(copy=True), {"obs": row_coordinate(pointwise.index)}
        )

    elpd, by_psis = pointwise["elpd"].to_numpy(), "pareto_k" in pointwise
    return LeaveOneOut(
        elpd=float(elpd.sum()),
        se=float(np.sqrt(len(elpd) * elpd.var())),
        p=float(pointwise["lpd"].sum() - elpd.sum()),
        n_samples=samples,
        n_data_points=len(elpd),
        scale="log",
        warning=by_psis and bool(pointwise["pareto_k"].max() > _good_k(samples)),
        good_k=_good_k(samples) if by_psis else None,
        elpd_i=by_row("elpd"),
        pareto_k=by_row("pareto_k") if by_psis else None,
    )


def pointwise_by_psis(posterior: Replicates, without: Callable[[int], Replicates]) -> pd.DataFrame:
    """For each row: its log density left out and kept in, LOO-PIT, and Pareto k.

    Where PSIS is unreliable, `without` refits with the row at that position left out.
    """
    rows, size = posterior.problem.design.rows("Leave-one-out by PSIS"), posterior.draws.size

    def scores(source: Replicates, part: slice, *, reweigh: bool) -> Array:
        logs = source.log_likelihood(rows.take(part)).T
        log_weights, k = np.full_like(logs, -np.log(size)), np.zeros(len(logs))
        if reweigh and (varies := np.ptp(logs, axis=1) > 0).any():
            log_weights[varies], k[varies] = array_stats.psislw(logs[varies], axis=-1)
        below = source.responses(rows, np.arange(part.start, part.stop)) <= rows.y[part]
        elpd, lpd = log_sum_exp(logs + log_weights), log_sum_exp(logs) - np.log(size)
        return np.column_stack([elpd, (np.exp(log_weights) * below.T).sum(axis=1), k, lpd])

    parts = blocks(len(rows), size, at_least=64)
    values = np.vstack([scores(posterior, part, reweigh=True) for part in parts])
    influential = values[:, 2] > _good_k(size)
    if influential.sum() <= _MOST_REFITS:
        for i in np.flatnonzero(influential).tolist():
            with suppress(BayesregError):  # no posterior without it: the warning below stands
                values[i, :3] = scores(without(i), slice(i, i + 1), reweigh=False)[0, :3]
    values[:, [0, 3]] += np.reshape(log_jacobian(posterior.problem), (-1, 1))
    table = pd.DataFrame(values, rows.columns.index, ["elpd", "pit", "pareto_k", "lpd"])
    if len(rough := table.index[table["pareto_k"] > _good_k(size)]):
        warn(f"PSIS is unreliable for the influential rows {listing(rough)}, so the elpd is rough.")
    return table.assign(influential=influential)


def _good_k(samples: int) -> float:
    """The largest Pareto k at which so many draws give a reliable estimate."""
    return float(min(1 - 1 / np.log10(samples), 0.7))
