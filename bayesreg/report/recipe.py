"""The seed, the versions and the Python script that reproduce a report."""

import dataclasses
import platform
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from typing import Any

import numpy as np
import pandas as pd

import bayesreg
from bayesreg.averaging import AveragedModel
from bayesreg.data.design import GIVEN_WEIGHTS, Design
from bayesreg.data.formula import Formula
from bayesreg.data.learning import learn
from bayesreg.data.sources import Streamed
from bayesreg.data.values import Values
from bayesreg.engines.problem import Problem
from bayesreg.errors import listing
from bayesreg.fit import Fit
from bayesreg.model import Model
from bayesreg.priors.resolved import ResolvedPrior
from bayesreg.report.content import Code, Section, Step
from bayesreg.report.spelling import Source, call, imports, spelt

# A data file's path, and `read_table`'s options for it.
type DataFile = tuple[str, Mapping[str, Any]]

_MOST_VALUES = 2000  # to print in the script
_LIBRARIES = ("numpy", "scipy", "pandas", "statsmodels", "numba", "pymc", "nutpie", "arviz")


def section(fit: Fit, body: Sequence[Section], source: DataFile | None) -> Section:
    (where, data), (first, fitting) = _data(fit.problem.design, source), _fit(fit)
    steps = [step.text for each in body for step in each.of_kind(Step)]
    script = "\n\n".join([data, fitting, "\n".join(steps)])
    versions = [
        f"bayesreg {bayesreg.__version__}",
        f"Python {platform.python_version()}",
        *(f"{name} {version(name)}" for name in _LIBRARIES),
    ]
    return Section(
        "Reproducing this report",
        [
            f"The seed is {fit.seed}. The versions are {', '.join(versions)}.",
            f"With them, this script prints the tables above. {where}{first}",
            Code("\n".join([*imports(script), "", script])),
        ],
    )


def model_call(model: Model, function: str = "br.Model", **more: Any) -> str:
    """The call that makes this model from the script's `data`."""
    design, formula = model.problem.design, model.problem.design.formula
    given: dict[str, Any] = {"prior": model.problem.stated, "errors": model.problem.errors}
    options = {name: value for name, value in (given | more).items() if value is not None}
    weights = design.weights_column
    plain = Formula.of_columns(formula.response_column, formula.predictors, formula.intercept)
    if formula == plain and "`" in "".join(formula.variables):  # no formula can spell such a name
        picked = (list(formula.predictors), formula.response_column, weights)
        x, y, w = (Source(f"data[{spelt(each)}]") for each in picked)
        options |= {"weights": w} if weights else {}
        return call("br.rls" if formula.intercept else "br.rpo", x, y, **options)
    options |= {"weights": weights} if weights else {}
    if isinstance(design.source, Streamed) and design.source.options:
        options["reading"] = design.source.options
    return call(function, formula.text, Source("data"), **options)


def _data(design: Design, file: DataFile | None) -> tuple[str, str]:
    """What the reader must do before running the script, and the line that sets `data`."""
    if isinstance(design.source, Streamed):
        path = file[0] if file else str(design.source.path)
        return "It streams the data from its file.", f"data = {spelt(path)}"
    table = design.source.first()
    names = list(table.values)
    if file:
        reading = call("br.read_table", file[0], **{"columns": names, **file[1]})
        return "It reads the data from its file.", f"data = {reading}"
    if design.streamed or design.n * len(names) > _MOST_VALUES:
        weights = f", where {GIVEN_WEIGHTS} holds the weights" if GIVEN_WEIGHTS in names else ""
        return (
            f"The {design.n:,} rows are not printed here: first save them as data.parquet, with "
            f"the columns {listing(names)}{weights}.",
            'data = pd.read_parquet("data.parquet")',
        )
    columns = {name: _column(values) for name, values in table.values.items()}
    index = {} if table.index.equals(pd.RangeIndex(design.n)) else {"index": _labels(table.index)}
    return "It holds the rows that were used.", f"data = {call('pd.DataFrame', columns, **index)}"


def _column(values: Values) -> Any:
    if isinstance(values, pd.Categorical):
        return call("pd.Categorical", values.tolist(), values.categories.tolist())
    if values.dtype.kind == "M":
        return np.datetime_as_string(values, unit="us").tolist()
    if values.dtype.kind == "m":
        return call("pd.to_timedelta", values.astype(int).tolist(), unit="us")
    whole = (values == values.round()).all() and np.abs(values).max() < 1e15
    return (values.astype(int) if whole else values).tolist()


def _labels(index: pd.Index) -> list[Any]:
    return [label if isinstance(label, int | float) else str(label) for label in index.tolist()]


def _fit(fit: Fit) -> tuple[str, str]:
    """What the reader must do first, and the lines that set `model` and `fit`."""
    model, settings = fit.model, dataclasses.asdict(fit.settings)
    if _rests_on_an_earlier_fit(model.problem):
        advice = (
            " The prior or the coding comes from an earlier fit, so first save this one: "
            'fit.save("fit.nc").'
        )
        return advice, 'fit = br.load("fit.nc")\nmodel = fit.model'
    defaults = {each.name: each.default for each in dataclasses.fields(fit.settings)}
    changed = {name: value for name, value in settings.items() if value != defaults[name]}
    if isinstance(model, AveragedModel):
        del changed["method"]
        averaging = model_call(model, "br.average", **model.options, **changed)
        return "", f"fit = {averaging}\nmodel = fit.model"
    return "", f"model = {model_call(model)}\nfit = {call('model.fit', **changed)}"


def _rests_on_an_earlier_fit(problem: Problem) -> bool:
    """Whether the same call on the same rows would now give another model."""
    design = problem.design
    if isinstance(problem.stated, ResolvedPrior) or problem.prior.test_width is None:
        return True
    return learn(design.formula, design.source).state != design.coding.state
