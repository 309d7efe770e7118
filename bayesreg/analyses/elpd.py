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
from bayesreg.data.formula import Formula
from bayesreg.engines.quadrature import log_sum_exp
from bayesreg.errors import BayesregError, listing, warn

_MOST_REFITS = 10
_FEWEST_DRAWS = 25  # which leave five in the tail that PSIS fits


class LeaveOneOut(ELPDDataLOO):  # type: ignore[misc]
    """ArviZ's result, which also says how it was found, and in `response` of which column."""

    response: str
    left_side: str

    def __str__(self) -> str:
        sampled, _, table = super().__str__().partition("\n\n")
        header = f"Estimated by PSIS, since no exact answer exists here.\n{sampled}"
        if self.pareto_k is None:
            header = f"Exact leave-one-out on {self.n_data_points} rows: no Monte Carlo error."
        if self.left_side != self.response:
            header += (
                f"\nOn the scale of {self.response}: the Jacobian of {self.left_side} is included."
            )
        return f"{header}\n\n{table}"


def for_arviz(pointwise: pd.DataFrame, samples: int, formula: Formula) -> LeaveOneOut:
    def by_row(name: str) -> xr.DataArray:
        return xr.DataArray(
            pointwise[name].to_numpy(copy=True), {"obs": row_coordinate(pointwise.index)}
        )

    elpd, by_psis = pointwise["elpd"].to_numpy(), "pareto_k" in pointwise
    result = LeaveOneOut(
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
    result.response, result.left_side = formula.response_column, formula.response.label
    result.elpd_i.attrs["scale"] = formula.response_column
    return result


def pointwise_by_psis(posterior: Replicates, without: Callable[[int], Replicates]) -> pd.DataFrame:
    """For each row: its log density left out and kept in, LOO-PIT, Pareto k and Cook's distance.

    Where PSIS is unreliable, `without` refits with the row at that position left out.
    """
    rows, size = posterior.problem.design.rows("Leave-one-out by PSIS"), posterior.draws.size
    if size < _FEWEST_DRAWS:
        raise BayesregError(
            f"Leave-one-out by PSIS needs at least {_FEWEST_DRAWS} draws, and this fit has {size}. "
            "Fit it again with more."
        )
    centre, metric = posterior.draws.flat_beta.mean(axis=0), _cooks_metric(posterior)

    def scores(source: Replicates, part: slice, *, reweigh: bool) -> Array:
        logs = source.log_likelihood(rows.take(part)).T
        log_weights, k = np.full_like(logs, -np.log(size)), np.zeros(len(logs))
        if reweigh and (varies := np.ptp(logs, axis=1) > 0).any():
            log_weights[varies], k[varies] = array_stats.psislw(logs[varies], axis=-1)
        weights = np.exp(log_weights)
        below = source.responses(rows, np.arange(part.start, part.stop)) <= rows.y[part]
        moves = weights @ (source.draws.flat_beta - centre) @ metric.T
        elpd, lpd = log_sum_exp(logs + log_weights), log_sum_exp(logs) - np.log(size)
        pit, influence = (weights * below.T).sum(axis=1), (moves**2).sum(axis=1)
        return np.column_stack([elpd, pit, k, influence, lpd])

    parts = blocks(len(rows), size, at_least=64)
    values = np.vstack([scores(posterior, part, reweigh=True) for part in parts])
    unreliable = np.flatnonzero(values[:, 2] > _good_k(size))
    if len(unreliable) <= _MOST_REFITS:
        for i in unreliable.tolist():
            with suppress(BayesregError):  # no posterior without it: the warning below stands
                values[i, :-1] = scores(without(i), slice(i, i + 1), reweigh=False)[0, :-1]
    values[:, [0, -1]] += np.reshape(log_jacobian(posterior.problem), (-1, 1))
    columns = ["elpd", "pit", "pareto_k", "influence", "lpd"]
    table = pd.DataFrame(values, rows.columns.index, columns)
    if len(rough := table.index[table["pareto_k"] > _good_k(size)]):
        warn(f"PSIS is unreliable for the rows {listing(rough)}, so the elpd is rough.")
    return table.assign(influential=table["influence"] > 1)


def _cooks_metric(posterior: Replicates) -> Array:
    """M, such that ‖M·Δ‖² is Cook's distance for a move Δ in β: its size in sds, over p."""
    system, draws = posterior.problem.design.system, posterior.draws
    root = system.R / np.sqrt(np.median(draws.sigma2))
    if posterior.problem.errors:  # least squares' sds would count the outliers, and miss a mode
        covariance = np.atleast_2d(np.cov(root @ draws.flat_beta.T))
        variances, axes = np.linalg.eigh(covariance)
        root = axes.T @ root / np.sqrt(variances.clip(1e-12 * variances.max()))[:, None]
    return root / np.sqrt(max(system.rank, 1))


def _good_k(samples: int) -> float:
    """The largest Pareto k at which so many draws give a reliable estimate."""
    return float(min(1 - 1 / np.log10(samples), 0.7))
