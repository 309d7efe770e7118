"""Dates, times of day and durations, in whatever form they came, as NumPy holds them."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from bayesreg.arrays import Array
from bayesreg.data.spelling import quoted
from bayesreg.errors import BayesregError

DAY = np.timedelta64(1, "D")


def is_temporal(values: Any) -> bool:
    return isinstance(values, np.ndarray) and values.dtype.kind in "mM"


def needs_unit(name: str) -> BayesregError:
    return BayesregError(
        f"Column {name!r} holds dates or times, which have no unit. In a formula, write "
        f"days({quoted(name)}) or years({quoted(name)}) for the time since the first date, or for "
        f"a duration's length. For a level each, write C({quoted(name)})."
    )


def as_times(name: str, column: Any, dayfirst: bool | None) -> Array:
    """Dates in UTC, or durations. A time of day is the duration since midnight."""
    series = _plain(column)
    if series.isna().all():
        return np.full(len(series), "NaT", dtype="datetime64[us]")
    kind = _kind(series)
    try:
        if kind == "string":
            series = _from_text(name, series, dayfirst)
        elif kind == "period":
            series = pd.Series(pd.PeriodIndex(series).to_timestamp())
        elif kind == "time":
            series = pd.to_timedelta(series.astype("str"))
        elif kind.startswith("timedelta"):
            series = pd.to_timedelta(series)
        elif kind.startswith("date"):
            series = pd.to_datetime(series, utc=True).dt.tz_localize(None)
        elif kind == "mixed":
            raise BayesregError(f"Column {name!r} must hold dates of one type, or text alone.")
        else:
            raise _not_dates(name, series)
    except BayesregError:
        raise
    except (ValueError, TypeError) as error:
        raise BayesregError(f"Column {name!r} has a time that cannot be read: {error}") from None
    return np.array(series, dtype=f"{series.dtype.kind}8[us]")


def order_shown(name: str, batches: Iterable[Any]) -> bool | None:
    """Whether dates held as text have the day first, as the first batch that settles it shows."""
    from bayesreg.files.dates import EITHER_ORDER, parse_with_order

    for batch in batches:
        text = _plain(batch).dropna()
        if not len(text):
            continue
        if _kind(text) != "string" or not text.str.strip().str.fullmatch(EITHER_ORDER).any():
            return None
        with suppress(BayesregError):  # a later batch may settle what this one cannot
            if (dayfirst := parse_with_order(name, text, None)[1]) is not None:
                return dayfirst
    return None


def parsed(name: str, text: pd.Series, dayfirst: bool | None) -> pd.Series | None:
    """The dates, or None unless all the text is dates in this order."""
    from bayesreg.files.dates import parse_dates

    try:
        return parse_dates(name, text, dayfirst)
    except BayesregError:
        return None


def date_labels(dates: pd.Series) -> pd.Series:
    """Dates as levels. Each is spelt alike whatever the others in its batch are."""
    return dates.astype("str").str.removesuffix(" 00:00:00")


def _plain(column: Any) -> pd.Series:
    series = pd.Series(column)
    return series.astype(object) if isinstance(series.dtype, pd.CategoricalDtype) else series


def _kind(series: pd.Series) -> str:
    by_dtype = {"M": "datetime", "m": "timedelta"}.get(series.dtype.kind)
    if by_dtype and not isinstance(series.dtype, pd.ArrowDtype):
        return by_dtype
    return str(pd.api.types.infer_dtype(series.dropna().astype(object)))


def _from_text(name: str, text: pd.Series, dayfirst: bool | None) -> pd.Series:
    from bayesreg.files.dates import TIME, parse_dates, parse_times

    text = text.astype("str").str.strip().replace("", None)
    if text.dropna().str.fullmatch(TIME).all():
        return parse_times(text)
    try:
        dates = parse_dates(name, text, dayfirst)
    except BayesregError as error:
        if dayfirst is not None or parsed(name, text, dayfirst=True) is None:
            raise
        raise BayesregError(
            f"{error} Model takes that as reading={{'dayfirst': True}}. Dates with the year first, "
            "such as 1999-04-01, never need it."
        ) from None
    if dates is None:
        raise _not_dates(name, text)
    return dates


def _not_dates(name: str, series: pd.Series) -> BayesregError:
    example = series.dropna()[:1].tolist()[0]
    return BayesregError(
        f"days() and years() need dates such as 1999-04-01, times or durations, and column "
        f"{name!r} has {example!r}. A column of numbers needs neither: use it as it is."
    )
