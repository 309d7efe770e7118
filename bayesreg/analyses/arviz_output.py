"""The DataTree that ArviZ reads, laid out the same for every engine.

Groups of draws × rows hold nothing until they are read.
"""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from bayesreg.analyses import replicates as replicating
from bayesreg.analyses.leave_one_out import log_jacobian
from bayesreg.analyses.on_demand import on_demand
from bayesreg.analyses.replicates import Replicates
from bayesreg.analyses.scales import on_scale
from bayesreg.arrays import Array
from bayesreg.data.coordinates import row_coordinate
from bayesreg.data.rows import Rows
from bayesreg.engines.draws import Draws
from bayesreg.engines.problem import Problem
from bayesreg.priors.tails import EstimatedDf
from bayesreg.priors.variance import KnownVariance

_SAMPLE = ("chain", "draw")
_RESERVED = {*_SAMPLE, "obs", "coef", "sample", "y", "beta", "sigma", "sigma2", "nu"}


def parameters(problem: Problem, draws: Draws) -> xr.Dataset:
    scalars = {name: (_SAMPLE, values.copy()) for name, values in draws.scalars.items()}
    coords = _parameter_coords(draws.sigma2.shape, problem.design.names)
    return xr.Dataset({"beta": ((*_SAMPLE, "coef"), draws.beta.copy()), **scalars}, coords)


def inference_data(posterior: Replicates) -> xr.DataTree:
    problem, draws = posterior.problem, posterior.draws
    groups = {"posterior": parameters(problem, draws)}
    if draws.stats:
        stats = {name: (_SAMPLE, values) for name, values in draws.stats.items()}
        groups["sample_stats"] = xr.Dataset(stats, _sample_coords(draws))
    perfect = problem.normal_twin.noise.is_zero
    if not perfect and (densities := _log_prior(problem, draws)):
        groups["log_prior"] = xr.Dataset(densities, _sample_coords(draws))
    if not problem.design.streamed:
        rows = problem.design.rows("idata")
        formula = problem.design.formula
        replicated = _responses(posterior, rows)
        groups["posterior_predictive"] = on_scale(replicated, formula.response.label)
        if not perfect and problem.design.has_density:
            densities_of = partial(_log_likelihood, posterior, rows)
            groups["log_likelihood"] = _by_row(
                posterior, rows, densities_of, formula.response_column
            )
        groups |= _data(rows)
    if not replicating.why_prior_cannot_be_drawn(problem):
        groups |= _prior(replicating.from_prior(problem, posterior.seed, draws.size))
    elif not problem.prior.flat.any() and not problem.prior.scaled:
        ones = np.ones((1, draws.size))
        beta = problem.prior.draw(np.random.default_rng([posterior.seed, 3]), ones[0])
        groups["prior"] = parameters(problem, Draws(beta[None], ones))[["beta"]]
    return xr.DataTree.from_dict(groups)


def prior_data(prior: Replicates) -> xr.DataTree:
    return xr.DataTree.from_dict(
        _prior(prior) | _data(prior.problem.design.rows("prior_predictive()"))
    )


def prediction_groups(posterior: Replicates, new: Rows) -> dict[str, xr.Dataset]:
    new.columns.refuse(new.columns.missing(), "A value is missing", "Draws need complete rows.")
    new.X  # noqa: B018  (an unseen level should fail now, not when the draws are first read)
    fresh = Replicates(
        posterior.problem,
        posterior.draws,
        int(np.random.default_rng([posterior.seed, 6]).integers(2**63)),
    )
    return {
        "predictions": on_scale(_responses(fresh, new), new.coding.formula.response.label),
        "predictions_constant_data": _predictors(new),
    }


def _prior(prior: Replicates) -> dict[str, xr.Dataset]:
    groups = {"prior": parameters(prior.problem, prior.draws)}
    if not prior.problem.design.streamed:
        rows = prior.problem.design.rows("idata")
        groups["prior_predictive"] = _responses(prior, rows)
    return groups


def _data(rows: Rows) -> dict[str, xr.Dataset]:
    attrs = {"scale": rows.coding.formula.response.label}
    coords = {"obs": row_coordinate(rows.columns.index)}
    observed = xr.Dataset({"y": ("obs", rows.y.copy(), attrs)}, coords, attrs)
    return {"observed_data": observed, "constant_data": _predictors(rows)}


def _predictors(rows: Rows) -> xr.Dataset:
    """Numbers first, for `az.plot_lm`. A name that xarray would trip on goes in `long_name`."""
    values = rows.columns.values
    used = sorted(
        rows.coding.formula.predictors, key=lambda name: isinstance(values[name], pd.Categorical)
    )
    variables = {}
    for position, name in enumerate(used, 1):
        key = name if name.isidentifier() and name not in _RESERVED else f"x{position}"
        while key != name and key in used:
            key += "_"
        view = np.asarray(values[name]).view()
        view.flags.writeable = False  # it is the model's own copy of the data
        variables[key] = ("obs", view, {"long_name": name})
    return xr.Dataset(variables, {"obs": row_coordinate(rows.columns.index)})


def _log_prior(problem: Problem, draws: Draws) -> dict[str, Any]:
    """For σ², the density of its logarithm: power-scaling an InverseGamma's own misleads."""
    prior, densities = problem.prior, {}
    if not prior.flat.all():
        densities["beta"] = prior.log_density(draws.flat_beta, draws.sigma2.ravel())
    if prior.variance.proper and not isinstance(prior.variance, KnownVariance):
        densities["sigma2"] = prior.variance.log_density(np.log(draws.sigma2))
    if isinstance(problem.df_prior, EstimatedDf):
        densities["nu"] = problem.df_prior.log_density(draws.scalars["nu"])
    return {name: (_SAMPLE, each.reshape(draws.sigma2.shape)) for name, each in densities.items()}


def _log_likelihood(posterior: Replicates, rows: Rows, positions: Array) -> Array:
    jacobian = np.broadcast_to(log_jacobian(posterior.problem), len(rows))[positions]
    return posterior.log_likelihood(rows.take(positions)) + jacobian


def _responses(source: Replicates, rows: Rows) -> xr.Dataset:
    scale = rows.coding.formula.response.label
    return _by_row(source, rows, partial(source.responses, rows), scale)


def _by_row(
    source: Replicates, rows: Rows, compute: Callable[[Array], Array], scale: str
) -> xr.Dataset:
    values = on_demand(compute, (*source.draws.sigma2.shape, len(rows)))
    values.attrs["scale"] = scale
    coords = _sample_coords(source.draws) | {"obs": row_coordinate(rows.columns.index)}
    return xr.Dataset({"y": values}, coords, attrs={"scale": scale})


@lru_cache(maxsize=16)
def _parameter_coords(shape: tuple[int, int], names: tuple[str, ...]) -> xr.Coordinates:
    """Building these indexes takes a third as long as a whole small fit."""
    chains, draws = shape
    return xr.Coordinates(
        {"chain": np.arange(chains), "draw": np.arange(draws), "coef": list(names)}
    )


def _sample_coords(draws: Draws) -> dict[str, Any]:
    return dict(zip(_SAMPLE, map(np.arange, draws.sigma2.shape), strict=True))
