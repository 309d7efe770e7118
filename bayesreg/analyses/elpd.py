"""Leave-one-out results in the form that `az.compare` and `az.plot_compare` take."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from arviz_stats import loo, loo_pit
from arviz_stats.utils import ELPDDataLOO

from bayesreg.analyses.arviz_output import row_coordinate
from bayesreg.errors import warn


class ExactLOO(ELPDDataLOO):  # type: ignore[misc]
    def _header(self) -> str:
        return f"Exact leave-one-out on {self.n_data_points} observations: no Monte Carlo error."


class ApproximateLOO(ELPDDataLOO):  # type: ignore[misc]
    def _header(self) -> str:
        return f"Estimated by PSIS, since no exact answer exists here.\n{super()._header()}"


def from_exact(pointwise: pd.DataFrame, samples: int) -> ELPDDataLOO:
    elpd = pointwise["elpd"].to_numpy()
    return ExactLOO(
        elpd=float(elpd.sum()),
        se=float(np.sqrt(len(elpd) * elpd.var())),
        p=float(pointwise["lpd"].sum() - elpd.sum()),
        n_samples=samples,
        n_data_points=len(elpd),
        scale="log",
        warning=False,
        good_k=None,
        elpd_i=xr.DataArray(elpd, {"obs": row_coordinate(pointwise.index)}, "obs", "elpd_i"),
    )


def by_psis(idata: Any) -> ELPDDataLOO:
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # reworded below
        result = loo(idata, pointwise=True)
    if result.warning:
        rows = result.pareto_k["obs"][result.pareto_k > result.good_k].to_numpy().tolist()
        warn(f"PSIS is unreliable for the influential rows {rows[:10]}, so this elpd is rough.")
    return ApproximateLOO(**vars(result))


def pointwise(psis: ELPDDataLOO, idata: Any) -> pd.DataFrame:
    """For each row: its elpd, LOO-PIT and Pareto k, which is the measure of influence here."""
    pit = loo_pit(idata, log_weights=psis.log_weights, pareto_k=psis.pareto_k)["y"]
    columns = {"elpd": psis.elpd_i, "pit": pit, "pareto_k": psis.pareto_k}
    table = pd.DataFrame({name: each.to_numpy() for name, each in columns.items()})
    return table.assign(influential=table["pareto_k"] > psis.good_k)
