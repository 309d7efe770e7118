"""The rows to predict, typed inline or read from a file, and the table that answers them."""

import io
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd
import pyarrow as pa

from bayesreg import files
from bayesreg.cli import console, inputs
from bayesreg.cli.options import STANDARD_STREAM, Reading
from bayesreg.data.design import Design
from bayesreg.display import Table
from bayesreg.errors import BayesregError, listing, unknown_name
from bayesreg.files.columns import ColumnReader
from bayesreg.files.decimals import AmbiguousColumn, ColumnMarks, FileMarks
from bayesreg.files.options import Options
from bayesreg.fit import Fit
from bayesreg.writing import replacing

_LISTS = 'For several values, put semicolons between them, as in --at "x=1;2.5", or repeat --at.'
# Thousands that could as well be a list, such as 100,200,300 or 100 200.
_LIKE_A_LIST = re.compile(r"\d \d|,.*[,.]")


@dataclass(frozen=True)
class Request:
    at: Sequence[str]
    new: str | None
    weights: str | None
    prob: float
    original_scale: bool

    def __post_init__(self) -> None:
        if self.at and self.new:
            raise BayesregError("Give --at or --new, but not both.")
        if self.weights and not (self.at or self.new):
            raise BayesregError("--new-weights is for the rows of --at or --new.")

    def answer(self, fit: Fit, source: inputs.Source) -> Table:
        """The predictions, after the values that they are for."""
        design, reading = fit.problem.design, source.reading
        weights = self.weights and _number_or_text("--new-weights ", self.weights, reading.decimal)
        needed = list(design.formula.predictors)
        if self.original_scale:
            needed = list(dict.fromkeys([*needed, *design.formula.response.variables[1:]]))
        optional = weights if isinstance(weights, str) else design.weights_column
        rows = None
        if self.at:
            rows = _typed(self.at, needed, optional, design, reading.decimal)
            rows = _with_dates(rows, design, reading.dayfirst)
        elif self.new:
            # Options that describe the layout of one table say nothing of another's.
            shared = Reading(
                decimal=reading.decimal,
                encoding=reading.encoding,
                missing=reading.missing,
                dayfirst=reading.dayfirst,
            )
            with inputs.opened(self.new, reading if source.is_saved else shared) as new:
                rows = _read(new, needed, optional)
        predicted = fit.predict(rows, self.prob, weights, original_scale=self.original_scale)
        if rows is None:
            rows = design.rows().columns.frame()[needed]
        return _beside(rows, predicted)


def write_csv(table: Table, path: str) -> None:
    if path != STANDARD_STREAM:
        with replacing(path) as scratch:
            table.to_csv(scratch, index=False)
        return
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # data must not be respelt to suit a console
    console.write(table.to_csv(index=False, lineterminator="\n").removesuffix("\n"))


def _read(new: inputs.Source, needed: list[str], optional: str | None) -> pd.DataFrame:
    if new.path is None:
        return new.table()[needed]
    known = files.column_names(new.path, **new.options)
    columns = [*needed, *(name for name in known if name == optional)]
    return files.read_table(new.path, columns=columns or None, **new.options)


def _typed(
    at: Sequence[str], needed: list[str], optional: str | None, design: Design, decimal: str | None
) -> pd.DataFrame:
    """Rows from words such as `dose=4;6.5`. A single value serves for every row."""
    known, columns = [*needed, *filter(None, [optional])], dict[str, list[Any]]()
    for words in at:
        name, sign, text = (each.strip() for each in words.partition("="))
        if not sign or not text:
            raise BayesregError(f"--at takes a name and values, as in dose=6.5; got {words!r}.")
        if name not in known:
            raise unknown_name("predictor", name, known, where="--at")
        columns.setdefault(name, []).extend(_values(name, text, _levels(design, name), decimal))
    if missing := [name for name in needed if name not in columns]:
        raise BayesregError(f"Give --at for {listing(missing)} too.")
    count = max(map(len, columns.values()))
    if any(len(values) not in (1, count) for values in columns.values()):
        counts = listing(f"{len(values)} for {name}" for name, values in columns.items())
        raise BayesregError(f"Each --at needs one value, or as many as the others; got {counts}.")
    rows = {name: values * (count // len(values)) for name, values in columns.items()}
    return pd.DataFrame(rows, index=range(1, count + 1))


def _with_dates(rows: pd.DataFrame, design: Design, dayfirst: bool | None) -> pd.DataFrame:
    """The rows with their dates and times read as a file's are, unless they are a text's levels."""
    for name, column in rows.items():
        if column.dtype == "str" and not set(column) <= _levels(design, name):
            reader = ColumnReader(name, ColumnMarks(name, None, FileMarks()), dayfirst)
            values = reader.read(pa.chunked_array([list(column)]), pa.chunked_array([rows.index]))
            if reader.kind in ("dates", "times"):
                rows[name] = values.array
    return rows


def _values(name: str, text: str, levels: set[Any], decimal: str | None) -> Iterator[Any]:
    """Only a semicolon separates values, since a comma may be a decimal mark."""
    option = f"--at {name}="
    for word in [text] if text in levels else map(str.strip, text.removesuffix(";").split(";")):
        if word in levels:
            yield word
            continue
        value = _number_or_text(option, word, decimal)
        if not word or (value == word and "," in word and (levels or re.search(r"\d", word))):
            raise BayesregError(f"Cannot read {word!r} in {option}{text}. {_LISTS}")
        yield value


def _levels(design: Design, name: str) -> set[Any]:
    factors = (each for each in design.formula.factors if name in each.variables)
    return {level for each in factors for level in design.coding.levels(each) or ()}


def _number_or_text(option: str, word: str, decimal: str | None) -> float | str:
    """As a file would be read if this were its only cell: no other value settles a doubt."""
    marks = ColumnMarks(option, Options(decimal=decimal).decimal, FileMarks())
    try:
        values = ColumnReader(option, marks).read(
            pa.chunked_array([[word]]), pa.chunked_array([[1]])
        )
    except AmbiguousColumn:
        raise BayesregError(
            f"{option}{word} is ambiguous. Write {re.sub('[.,]', '', word)} for thousands or "
            f"{word}0 for decimals, or give the decimal mark with --decimal , or --decimal ."
        ) from None
    (value,) = values.tolist()
    if not isinstance(value, int | float) or pd.isna(value):
        return word
    # Where a point is the decimal mark, it is a decimal comma that may be a list.
    if "," in marks.shown if decimal == "." else _LIKE_A_LIST.search(word):
        raise BayesregError(
            f"{option}{word} could be one number or several. For one, write {value}. {_LISTS}"
        )
    return float(value)


def _beside(rows: pd.DataFrame, predicted: Table) -> Table:
    rows = rows.rename(columns=lambda name: f"{name}_" if name in predicted else name)
    times = [name for name, column in rows.items() if column.dtype.kind in "mM"]
    rows = rows.astype(dict.fromkeys(times, "str"))  # JSON has no dates
    table = Table(pd.concat([rows, predicted], axis=1)).noting(*predicted.notes)
    table.attrs = {"scale": predicted.attrs["scale"], "predictors": list(rows)}
    return table
