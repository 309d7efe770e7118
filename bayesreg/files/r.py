"""R's own files, .rds and .RData."""

from collections.abc import Mapping
from typing import Any, BinaryIO

import numpy as np
import pandas as pd

from bayesreg.arrays import Array
from bayesreg.errors import BayesregError, listing, unknown_name
from bayesreg.files.formats import guarded
from bayesreg.files.options import Options, spelled
from bayesreg.files.record import Log
from bayesreg.files.typed import Typed, labelled

type Attributes = Mapping[str, Any]

SECONDS = {"secs": 1, "mins": 60, "hours": 3_600, "days": 86_400, "weeks": 604_800}


def read(file: BinaryIO, options: Options, log: Log) -> Typed:
    """The data frame in an .rds or an .RData. No R code is run."""
    from rdata import conversion, parser

    content = file.read()
    with guarded("R"):
        parsed = parser.parse_data(content, extension=".rda" if content[:2] == b"RD" else ".rds")
        classes = _Classes({**conversion.DEFAULT_CLASS_MAP, **CLASSES})
        found = conversion.convert(parsed, classes, default_encoding=options.encoding or "utf-8")
    if isinstance(found, pd.DataFrame):
        return _table(found)
    objects = found if isinstance(found, Mapping) else {}
    frames = {str(name): each for name, each in objects.items() if isinstance(each, pd.DataFrame)}
    name = _data_frame(frames, options)
    if len(frames) > 1:
        log.file("object", name)
    return _table(frames[name])


def _data_frame(frames: dict[str, pd.DataFrame], options: Options) -> str:
    if not frames:
        raise BayesregError("The R file holds no data frame. Save one, as with as.data.frame().")
    if options.sheet is not None and len(frames) > 1:
        if options.sheet not in frames:
            raise unknown_name("data frame", options.sheet, frames, owner="The file")
        return str(options.sheet)
    wanted = set(options.columns or ())
    merit = {name: len(wanted.intersection(each.columns)) for name, each in frames.items()}
    best = [name for name in frames if merit[name] == max(merit.values())]
    if len(best) > 1:
        raise BayesregError(
            f"The file has more than one data frame: {listing(map(repr, best))}. Choose one, as "
            f"with {spelled('sheet', best[0])}."
        )
    return best[0]


def _floats(values: Any) -> Array:
    """With plain NaNs, since R's NA is one that makes NumPy warn."""
    floats = np.ma.filled(np.ma.asarray(values).astype(float), np.nan)
    return np.where(np.isnan(floats), np.nan, floats)


def _table(frame: pd.DataFrame) -> Typed:
    for place in np.flatnonzero(frame.dtypes == "float64"):
        frame.isetitem(place, _floats(frame.iloc[:, place]))
    return Typed.of(frame)


def _durations(values: Any, attributes: Attributes) -> Any:
    return pd.to_timedelta(_floats(values) * SECONDS[attributes["units"][0]], unit="s").array


def _long_integers(bits: Any, _: Attributes) -> Any:
    values = np.asarray(bits, float).view(np.int64)
    return pd.arrays.IntegerArray(values, values == np.iinfo(np.int64).min)


def _with_labels(values: Any, attributes: Attributes) -> Any:
    """What the haven package makes of an SPSS or a Stata column."""
    column = pd.Series(values)
    column = column.mask(column.isin(list(attributes.get("na_values", ()))))
    if "na_range" in attributes:
        column = column.mask(column.between(*attributes["na_range"]))
    codes = attributes.get("labels")
    labels = {} if codes is None else {code: name for name, code in codes.to_series().items()}
    return labelled(column, labels).array


CLASSES = {
    "Date": lambda days, _: pd.to_datetime(_floats(days), unit="D").array,
    "POSIXct": lambda seconds, _: pd.to_datetime(_floats(seconds), unit="s").array,
    "difftime": _durations,
    "integer64": _long_integers,
    "haven_labelled": _with_labels,
    "ts": lambda values, _: values,
}


class _Classes(dict[Any, Any]):
    """A class such as a tibble's is read as the first that it inherits from, with no warning."""

    def get(self, name: Any, default: Any = None) -> Any:
        return self._construct

    def _construct(self, value: Any, attributes: Attributes) -> Any:
        known = [self[name] for name in attributes["class"] if name in self]
        return known[0](value, attributes) if known else value
