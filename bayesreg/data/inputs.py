"""From what users hand over (a table, a path, a Dask frame, or arrays) to a Design."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bayesreg import limits
from bayesreg.arrays import blocks
from bayesreg.data import tables
from bayesreg.data.columns import Columns, gather, require_columns, select
from bayesreg.data.dates import order_shown
from bayesreg.data.design import GIVEN_WEIGHTS, Design
from bayesreg.data.formula import Formula, parse
from bayesreg.data.provenance import order_read, reading_of
from bayesreg.data.rows import Rows
from bayesreg.data.sources import InMemory, Partitioned, Selection, Streamed
from bayesreg.data.streaming import streamed_design
from bayesreg.data.values import one_dimensional
from bayesreg.errors import BayesregError


def from_formula(text: str, data: Any, weights: Any, reading: Mapping[str, Any]) -> Design:
    """`reading` holds `read_table`'s options, for data given as a path."""
    is_path = isinstance(data, str | os.PathLike)
    if reading.keys() - {"dayfirst"} and not is_path:
        raise BayesregError(
            "reading= applies only to data given as the path of a file, apart from dayfirst."
        )
    named = weights if isinstance(weights, str) else None
    formula = parse_for(text, data, weights, reading)
    names = list(dict.fromkeys((*formula.variables, *([named] if named else []))))
    extra = {} if weights is None or named else {GIVEN_WEIGHTS: weights}
    is_streamed = tables.is_dask(data)
    if is_path:
        from bayesreg import files

        reading = {"line_numbers": True, **reading}  # so that messages name the rows users see
        if not (is_streamed := files.worth_streaming(data)):
            data = files.read_table(data, columns=names, **reading)
    if is_streamed and extra:
        raise BayesregError("Streamed data takes its weights as a column name, not as an array.")

    dates = {name: _dayfirst(name, data, reading) for name in sorted(formula.dates)}
    selection = Selection(names, formula.labels, dates)
    if not is_streamed:
        source = InMemory(select(data, names, formula.labels, extra, dates).complete())
        design = Design.of(formula, source, GIVEN_WEIGHTS if extra else named)
    elif is_path:
        batches = partial(Streamed, Path(data), dict(reading))
        design = streamed_design(formula, batches, selection, named)
    else:
        require_columns(names, list(data.columns))
        design = streamed_design(formula, partial(Partitioned, data), selection, named)

    record = design.source.reading if isinstance(design.source, Streamed) else reading_of(data)
    dayfirst = {name: order_read(name, record) for name in dates}
    dayfirst |= {name: order for name, order in dates.items() if order is not None}
    return replace(design, dayfirst=dayfirst, reading=record) if dates or record else design


def _dayfirst(name: str, data: Any, reading: Mapping[str, Any]) -> bool | None:
    """The order of day and month in a column of dates held as text, if stated or shown."""
    if (stated := reading.get("dayfirst")) is not None:
        if not isinstance(stated, bool):
            raise BayesregError(f"dayfirst must be True or False; got {stated!r}.")
        return stated
    if isinstance(data, str | os.PathLike):
        from bayesreg import files

        batches = files.read_batches(data, [name], **reading)
        return order_shown(name, (batch[name] for batch in batches))
    require_columns([name], tables.column_names(data))
    if tables.is_dask(data):
        return order_shown(name, map(tables.computed, data[name].to_delayed()))
    if not isinstance(data, pd.DataFrame | Mapping):
        data = tables.as_pandas(data, [name])
    return order_shown(name, [one_dimensional(name, data[name])])


def parse_for(text: str, data: Any, weights: Any, reading: Mapping[str, Any]) -> Formula:
    """The formula, with a dot standing for the data's columns other than the weights."""
    named = weights if isinstance(weights, str) else None
    formula = parse(text, lambda: _available(data, reading), weights=named)
    if formula.excepted:
        require_columns(formula.excepted, _available(data, reading))
    return formula


def from_arrays(x: Any, y: Any, weights: Any, *, intercept: bool) -> Design:
    if isinstance(x, str) or isinstance(y, str):
        raise BayesregError(
            "x and y are the values themselves. For names, use Model('y ~ x', data)."
        )
    tables.require_in_memory("x", x)
    predictors, matrix = _predictors(x)
    response = _name(y.iloc[:, 0] if isinstance(y, pd.DataFrame) else y, "y")
    while response in predictors or response in matrix:
        response += "_"
    if isinstance(weights, str):
        raise BayesregError(f"With arrays, weights must be an array too; got {weights!r}.")
    extra = {} if weights is None else {GIVEN_WEIGHTS: weights}
    table = gather({**predictors, response: y, **extra}, (), None)
    for name, column in matrix.items():
        if len(column) != len(table):
            raise BayesregError(
                f"The lengths differ: {name!r} has {len(column):,} rows and {response!r} has "
                f"{len(table):,}."
            )
    table = Columns({**matrix, **table.values}, table.index).complete()
    formula = Formula.of_columns(response, [*predictors, *matrix], intercept)
    return Design.of(formula, InMemory(table), GIVEN_WEIGHTS if extra else None)


def rows_to_predict(new: Any, design: Design, weights: Any, undoing: bool = False) -> Rows:
    """By default the design's own. `undoing` a left side such as y/n needs its other columns."""
    if new is None:
        own = design.rows("Predicting the model's own rows")
        if weights is None:
            return own
        new = own.columns.frame()
    others = design.formula.response.variables[1:] if undoing else ()
    return design.new_rows(as_table(new, design), weights, response=others)


def as_table(new: Any, design: Design, *, with_response: bool = False) -> Any:
    """New rows as a table. Bare values are taken as the predictors, in the formula's order."""
    names = design.formula.variables if with_response else design.formula.predictors
    if isinstance(new, str | os.PathLike):
        from bayesreg import files

        weights = (
            [design.weights_column] if design.weights_column in files.column_names(new) else []
        )
        return files.read_table(new, columns=[*names, *weights])
    if with_response:
        return new
    tables.require_in_memory("The new data", new)
    if isinstance(new, pd.Series):
        return _from_series(new, names)
    if isinstance(new, pd.DataFrame) and new.columns.equals(pd.RangeIndex(len(names))):
        return new.set_axis(names, axis=1)
    if isinstance(new, Mapping) or hasattr(new, "columns"):
        return new
    if tables.is_polars(new):
        new = np.asarray(tables.as_array(new))
    values = np.asarray(new, dtype=None if isinstance(new, np.ndarray) else object)
    values = values.reshape(-1, 1) if len(names) == 1 and values.ndim < 2 else np.atleast_2d(values)
    if values.shape[1:] != (len(names),):
        raise BayesregError(
            f"New rows need one value for each of the model's {len(names)} predictors; got shape "
            f"{values.shape}. A DataFrame or dict with their names is the safest."
        )
    return dict(zip(names, values.T, strict=True))


def _from_series(new: pd.Series, names: Sequence[str]) -> pd.DataFrame:
    """One row of a table, or the column of a model's only predictor."""
    if len(names) > 1 or (names and names[0] in new.index):
        return new.to_frame().T.infer_objects()
    if isinstance(new.name, str) and names and new.name != names[0]:
        raise BayesregError(
            f"The model needs {names[0]!r}, and this Series is {new.name!r}. If it is the same "
            "thing, pass its .to_numpy()."
        )
    return new.to_frame(*names)


def _available(data: Any, reading: Mapping[str, Any]) -> list[Any]:
    if isinstance(data, str | os.PathLike):
        from bayesreg import files

        return list(files.column_names(data, **reading))
    return tables.column_names(data)


def _name(column: Any, default: str) -> str:
    name = getattr(column, "name", None)
    return name if isinstance(name, str) and name else default


def _predictors(x: Any) -> tuple[dict[str, Any], dict[str, Any]]:
    """Columns still to be checked and copied, and those of a numeric matrix, copied already."""
    if hasattr(x, "columns"):
        frame = x if isinstance(x, pd.DataFrame) else tables.as_pandas(x)
        columns = [each for _, each in frame.items()]
        named = {_name(each, f"x{j + 1}"): each for j, each in enumerate(columns)}
        if len(named) < len(columns):
            raise BayesregError("x has more than one column of the same name.")
        return named, {}
    if isinstance(x, list | tuple) and len({np.shape(row) for row in x[:1000]}) > 1:
        raise BayesregError("The rows of x differ in length.")
    if tables.is_polars(x) or np.ndim(x) < 2 or np.shape(x)[1:] == (1,):
        return {_name(x, "x"): x}, {}
    x = np.asanyarray(x)
    if x.ndim > 2:
        raise BayesregError(f"x must have one or two dimensions; got shape {x.shape}.")
    limits.require(x.shape[1], limits.COLUMNS, "columns in x", "Is it transposed?")
    names = [f"x{j + 1}" for j in range(x.shape[1])]
    if x.dtype.kind not in "fiub" or np.ma.isMaskedArray(x):
        return dict(zip(names, x.T, strict=True)), {}
    by_column = np.empty(x.shape[::-1])
    for part in blocks(*x.shape):  # transposing a block at a time stays in the cache
        by_column[:, part] = x[part].T
    return {}, dict(zip(names, by_column, strict=True))
