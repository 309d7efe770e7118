"""A design as plain data: its formula, what was learnt from the rows, and the rows themselves."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from bayesreg import files
from bayesreg.data.coding import Coding
from bayesreg.data.columns import Columns
from bayesreg.data.dates import is_temporal
from bayesreg.data.design import Design
from bayesreg.data.formula import Formula, parse
from bayesreg.data.reduction import Reduction
from bayesreg.data.sources import InMemory, Source
from bayesreg.errors import BayesregError
from bayesreg.storage import labels
from bayesreg.storage.container import Record

_TIMES = {"date": "datetime64[us]", "duration": "timedelta64[us]"}


class Unsaved(Source):
    """The rows of a streamed fit, which its file does not hold."""

    def tables(self) -> Iterator[Columns]:
        yield self.whole("This")

    def whole(self, purpose: str, advice: str = "") -> Columns:
        raise BayesregError(
            f"{purpose} needs the rows, and this fit was saved without them because they were "
            "streamed. Fit the model to its data again."
        )


def encode(design: Design) -> Record:
    reduction = design.reduction
    return {
        "formula": _encode_formula(design.formula),
        "coding": design.coding.state,
        "coefficients": design.names,
        "weights": design.weights_column,
        "n": reduction.n,
        "dropped": design.dropped,
        "dayfirst": design.dayfirst,
        "reading": design.reading.to_json() if design.reading else [],
        "reduction": {
            "factor": reduction.shifted,
            "shift": reduction.shift,
            "log_weight": reduction.log_weight,
        },
        "rows": None if design.streamed else _encode_rows(design.rows("Saving").columns),
    }


def decode(record: Record) -> Design:
    coding = Coding(decode_formula(record["formula"]), record["coding"])
    if list(coding.names) != record["coefficients"]:
        raise ValueError("the formula does not give the saved coefficients")
    rows, saved = record["rows"], record["reduction"]
    source = Unsaved() if rows is None else InMemory(_decode_rows(rows))
    reduction = Reduction(saved["factor"], saved["shift"], record["n"], saved["log_weight"])
    reading = files.Record.from_json(record["reading"]) if record["reading"] else None
    return Design(
        source, coding, record["weights"], reduction, record["dropped"], record["dayfirst"], reading
    )


def _encode_formula(formula: Formula) -> Record:
    return {
        "text": formula.text,
        "columns": formula.variables,
        "excepted": formula.excepted,
        "intercept": formula.intercept,
        "terms": [[factor.label for factor in term] for term in formula.terms],
    }


def decode_formula(record: Record) -> Formula:
    response, *predictors = columns = record["columns"]
    # A model made from arrays may have names that no formula can spell.
    plain = Formula.of_columns(response, predictors, record["intercept"])
    if plain.text == record["text"]:
        return plain
    # What a dot stood for, and in which order, is known only from the saved terms.
    parsed = parse(record["text"], lambda: [*columns, *record["excepted"]])
    factors = {factor.label: factor for factor in parsed.factors}
    return replace(parsed, terms=tuple(tuple(factors[f] for f in term) for term in record["terms"]))


def _encode_rows(table: Columns) -> Record:
    categories = {name: v for name, v in table.values.items() if isinstance(v, pd.Categorical)}
    times = {name: each for name, each in table.values.items() if is_temporal(each)}
    numbers = dict(table.values)
    numbers |= {name: each.codes for name, each in categories.items()}
    numbers |= {name: each.view(np.int64) for name, each in times.items()}
    return {
        "columns": list(numbers),
        "values": np.stack(list(numbers.values()), dtype=float),
        "levels": {name: each.categories.tolist() for name, each in categories.items()},
        "times": {name: "date" if v.dtype.kind == "M" else "duration" for name, v in times.items()},
        "index": labels.encode_index(table.index),
        "dropped": list(map(labels.encode, table.dropped)),
    }


def _decode_rows(record: Record) -> Columns:
    values: dict[str, Any] = dict(zip(record["columns"], record["values"], strict=True))
    for name, levels in record["levels"].items():
        values[name] = pd.Categorical.from_codes(values[name].astype(int), levels)
    for name, kind in record["times"].items():
        values[name] = values[name].astype(np.int64).view(_TIMES[kind])
    dropped = list(map(labels.decode, record["dropped"]))
    return Columns(values, labels.decode_index(record["index"]), dropped)
