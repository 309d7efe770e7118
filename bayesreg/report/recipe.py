"""The seed, the versions and the Python script that reproduce a report."""

import dataclasses
import platform
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from typing import Any

import numpy as np
import pandas as pd

import bayesreg
from bayesreg.data.columns import Values
from bayesreg.data.design import GIVEN_WEIGHTS, Design
from bayesreg.data.formula import Formula
from bayesreg.data.learning import learn
from bayesreg.data.sources import Streamed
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
    advice, data = _data(fit.problem.design, source)
    steps = [step.text for each in body for step in each.of_kind(Step)]
    script = "\n\n".join([data, f"{_model(fit.model)}\n{_fit(fit)}", "\n".join(steps)])
    in_pieces = isinstance(fit.problem.stated, ResolvedPrior) or fit.problem.design.streamed
    caveat = " Figures that rest on random draws may differ by Monte Carlo error." * in_pieces
    versions = [
        f"bayesreg {bayesreg.__version__}",
        f"Python {platform.python_version()}",
        *(f"{name} {version(name)}" for name in _LIBRARIES),
    ]
    return Section(
        "Reproducing this report",
        [
            f"The seed is {fit.seed}. The versions are {', '.join(versions)}.",
            f"With them, this script prints the tables above. {advice}" + caveat,
            Code("\n".join([*imports(script), "", script])),
        ],
    )


def model_call(model: Model) -> str:
    """The call that makes this model from the script's `data`."""
    design, formula = model.problem.design, model.problem.design.formula
    given: dict[str, Any] = {"prior": model.problem.stated, "errors": model.problem.errors}
    options = {name: value for name, value in given.items() if value is not None}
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
    return call("br.Model", formula.text, Source("data"), **options)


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
        weights = f", where {GIVEN_WEIGHTS} holds the weights" * (GIVEN_WEIGHTS in names)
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
    whole = (values == values.round()).all() and np.abs(values).max() < 1e15
    return (values.astype(int) if whole else values).tolist()


def _labels(index: pd.Index) -> list[Any]:
    return [label if isinstance(label, int | float) else str(label) for label in index.tolist()]


def _model(model: Model) -> str:
    design = model.problem.design
    updated = isinstance(model.problem.stated, ResolvedPrior)
    if not updated or learn(design.formula, design.source).state == design.coding.state:
        return f"model = {model_call(model)}"
    plain = model_call(model.from_problem(dataclasses.replace(model.problem, stated=None)))
    formula, source, weights = map(Source, ("rows.formula", "rows.source", "rows.weights_column"))
    coding = call("bayesreg.data.coding.Coding", formula, design.coding.state)
    coded = call("bayesreg.data.design.Design.of", formula, source, weights, coding)
    problem = call(
        "bayesreg.engines.problem.Problem.of", Source("design"), model.prior, model.problem.errors
    )
    return (
        "# Rows were added by update(), so the coding is that of the first rows.\n"
        f"rows = {plain}.problem.design\ndesign = {coded}\n"
        f"model = {call('br.Model.from_problem', problem)}"
    )


def _fit(fit: Fit) -> str:
    fields = dataclasses.fields(fit.settings)
    changed = (each.name for each in fields if getattr(fit.settings, each.name) != each.default)
    return f"fit = {call('model.fit', **{name: getattr(fit.settings, name) for name in changed})}"
