"""Saving and loading a whole fit."""

from dataclasses import replace
from typing import Any

import numpy as np
import xarray as xr

from bayesreg import __version__
from bayesreg.analyses.arviz_output import inference_data
from bayesreg.analyses.replicates import Replicates
from bayesreg.arguments import positive
from bayesreg.averaging import Average, AveragedModel
from bayesreg.data.design import Design
from bayesreg.engines.draws import Draws
from bayesreg.engines.problem import Problem
from bayesreg.engines.sampling import Settings
from bayesreg.fit import Fit
from bayesreg.model import Model
from bayesreg.priors.distributions import StudentT
from bayesreg.priors.resolved import ResolvedPrior
from bayesreg.priors.tails import EstimatedDf
from bayesreg.storage import container, designs, format_1, priors
from bayesreg.storage.container import Location, Record
from bayesreg.storage.suffixes import refuse_other_format

# A group that can be worked out again from the draws and the rows is written only up to this size.
MOST_VALUES = 2_000_000
MOST_VARIABLES = 100
_ESSENTIAL = ("posterior", "sample_stats")
_SETTINGS = ("method", "seed", "draws", "chains", "burn_in", "thin", "blocked", "target_accept")
_HELD_FIXED = "resolved"


def save(fit: Fit, path: Location) -> None:
    """Write `fit` to one netCDF file. A failure midway leaves any earlier file as it was."""
    refuse_other_format(path, (".nc",))
    record = {
        "written_by": f"bayesreg {__version__}",
        **designs.encode(fit.problem.design),
        **(_encode_average(fit.model) if isinstance(fit, Average) else _encode_model(fit.problem)),
        "settings": {name: getattr(fit.settings, name) for name in _SETTINGS},
        "warnings": list(fit.warnings),
    }
    container.write(path, record, _arviz_groups(fit))


def load(path: Location) -> Fit:
    """Read a fit that `Fit.save` wrote. No code from the file is run, and the file is closed."""
    with container.reading(path) as (version, record, tree):
        if version == 1:
            format_1.upgrade(record)
        design, draws = designs.decode(record), _draws(tree)
        settings = Settings(**record["settings"])
        if draws.beta.shape != (settings.chains, settings.draws, len(design.names)):
            raise ValueError("the draws are not this model's")
        if "average" in record:
            return _tried(_decode_average(record["average"], design).with_draws(draws, settings))
        model, warnings = _decode_model(record["model"], design), record["warnings"]
        return _tried(Fit(model, draws, settings, list(map(str.strip, warnings))))


def _tried(fit: Fit) -> Fit:
    """Use each part once, so that an altered record fails now and not at some later question."""
    design = fit.problem.design
    fit.model.parts()
    fit.problem.normal_twin.linear(np.eye(1, len(design.names)))
    if not design.streamed:
        design.rows().take(np.arange(1)).X  # noqa: B018
    return fit


def _encode_model(problem: Problem) -> Record:
    stated, errors = problem.stated, problem.errors
    model: Record = {
        "prior": priors.encode_resolved(problem.prior),
        "stated": _HELD_FIXED if isinstance(stated, ResolvedPrior) else priors.encode(stated),
        "errors": {"family": "StudentT", "df": errors.df} if errors else {"family": "Normal"},
    }
    if isinstance(problem.df_prior, EstimatedDf):
        model["errors"]["df_floor"] = problem.df_prior.floor
    return {"model": model}


def _decode_model(record: Record, design: Design) -> Model:
    errors = None if record["errors"]["family"] == "Normal" else StudentT(record["errors"]["df"])
    prior, df_prior = priors.decode_resolved(record["prior"], design.names), None
    if errors and not errors.df:
        df_prior = EstimatedDf(positive("The floor of nu", record["errors"]["df_floor"]))
    problem = Problem.of(design, prior, errors, df_prior)
    if record["stated"] != _HELD_FIXED:
        problem = replace(problem, stated=priors.decode(record["stated"]))
    return Model.from_problem(problem)


def _encode_average(model: AveragedModel) -> Record:
    options = model.options
    average = {
        "stated": priors.encode(options["prior"]),
        "model_prior": options["model_prior"],
        "always": options["always"],
    }
    return {"average": average}


def _decode_average(record: Record, design: Design) -> AveragedModel:
    prior = priors.decode(record["stated"])
    return AveragedModel.from_design(design, prior, record["model_prior"], record["always"])


def _arviz_groups(fit: Fit) -> dict[str, xr.Dataset]:
    # Not fit.idata, which the user may have altered.
    tree = inference_data(Replicates(fit.problem, fit.draws, fit.seed))
    groups = {name: group.to_dataset() for name, group in tree.children.items()}
    return {name: group for name, group in groups.items() if name in _ESSENTIAL or _small(group)}


def _small(group: xr.Dataset) -> bool:
    return len(group) <= MOST_VARIABLES and sum(each.size for each in group.values()) <= MOST_VALUES


def _draws(tree: Any) -> Draws:
    posterior = tree["posterior"]
    nu = np.array(posterior["nu"]) if "nu" in posterior else None
    stats = tree["sample_stats"].data_vars if "sample_stats" in tree else {}
    by_name = {name: np.array(values) for name, values in stats.items()}
    return Draws(np.array(posterior["beta"]), np.array(posterior["sigma2"]), nu, by_name)
