"""Dates and times as text, with no guess at whether 01/04/1999 is in April or in January."""

import pandas as pd

from bayesreg.errors import BayesregError
from bayesreg.files.numerals import PROBE_ROWS
from bayesreg.files.options import spelled

MONTHS = [
    *("jan(?:eiro|uary)?", "fev(?:ereiro)?|feb(?:ruary)?", "mar(?:ço|ch)?"),
    *("abr(?:il)?|apr(?:il)?", "maio?|may", "jun(?:ho|e)?"),
    *("jul(?:ho|y)?", "ago(?:sto)?|aug(?:ust)?", "set(?:embro)?|sep(?:t|tember)?"),
    *("out(?:ubro)?|oct(?:ober)?", "nov(?:embro|ember)?", "dez(?:embro)?|dec(?:ember)?"),
]

_TIME = r"((?:[ T]\d\d?:\d\d.*)?)"
_YEAR = r"(\d{4}|\d\d)"
_NAME = r"<(\d\d)>"  # a month's name, once it has been numbered
_GAP = r"(?:[-/ ]| de |, )"
EITHER_ORDER = rf"(\d\d?)[-/.](\d\d?)[-/.]{_YEAR}{_TIME}"
# Each way to write a date, and how to rewrite it with the year first.
SPELLINGS = {
    rf"(\d{{4}})[-/.](\d\d?)[-/.](\d\d?){_TIME}": r"\1-\2-\3\4",
    EITHER_ORDER: r"\3-\2-\1\4",
    r"(\d\d)[-/](\d{4})": r"\2-\1-01",
    r"(\d{4})[-/](\d\d)": r"\1-\2-01",
    rf"(\d\d?){_GAP}{_NAME}{_GAP}{_YEAR}{_TIME}": r"\3-\2-\1\4",
    rf"{_NAME} (\d\d?),? (\d{{4}}){_TIME}": r"\3-\1-\2\4",
    rf"{_NAME}{_GAP}{_YEAR}": r"\2-\1-01",
}
MONTH_FIRST = r"\3-\1-\2\4"
# 1:10 alone is as likely a ratio, so a time has seconds, or is two digits of a clock's hour.
TIME = r"^(-?\d{1,6}:[0-5]\d:[0-5]\d(\.\d+)?|([01]?\d|2[0-3]):[0-5]\d)$"
SURE_TIME = r"^(\d\d|.*:.*):"


def parse_times(text: pd.Series) -> pd.Series:
    """Times of day and durations alike, from text that matches `TIME`."""
    with_seconds = text.str.replace(r"^(\d+:\d+)$", r"\1:00", regex=True)
    return pd.to_timedelta(with_seconds).dt.as_unit("us")


def parse_dates(name: str, text: pd.Series, dayfirst: bool | None) -> pd.Series | None:
    """The dates, or None if most values are not dates. A doubtful order is an error."""
    return parse_with_order(name, text, dayfirst)[0]


def parse_with_order(
    name: str, text: pd.Series, dayfirst: bool | None
) -> tuple[pd.Series | None, bool | None]:
    """The dates, and whether the day came first. That is None where it made no difference."""
    spelling = _spelling(text.dropna().head(PROBE_ROWS).astype("str").str.strip())
    if spelling is None:
        return None, None
    codes, distinct = text.astype("str").str.strip().replace("", None).factorize()
    values = pd.Series(distinct)
    if spelling == EITHER_ORDER:
        dayfirst = _order_shown(name, values) if dayfirst is None else dayfirst
    else:
        dayfirst = None
    dates = _rewritten(values, spelling, MONTH_FIRST if dayfirst is False else SPELLINGS[spelling])
    _refuse_strays(name, values, dates, dayfirst)
    return pd.Series(dates.array.take(codes, allow_fill=True), text.index, name=text.name), dayfirst


def _spelling(sample: pd.Series) -> str | None:
    """The commonest way in which these values are dates, if most of them are."""
    sample = sample[sample != ""]
    if 2 * sample.str.contains(r"\d\d").sum() <= len(sample) or _are_seasons(sample):
        return None
    numbered = _numbered_months(sample)
    counts = {each: numbered.str.fullmatch(each).sum() for each in SPELLINGS}
    spelling = max(counts, key=counts.__getitem__)
    is_date = _rewritten(sample, spelling, SPELLINGS[spelling]).notna()
    if spelling == EITHER_ORDER:
        is_date |= _rewritten(sample, spelling, MONTH_FIRST).notna()
    is_mostly_dates = (
        2 * sum(counts.values()) > len(sample) and 2 * is_date.sum() > counts[spelling]
    )
    return spelling if is_mostly_dates else None


def _are_seasons(values: pd.Series) -> bool:
    """Harvests and school years, such as 2009/10 and 2010/11, only look like months."""
    if not values.str.fullmatch(r"[0-9]{4}[-/][0-9]{2}").all():
        return False
    return all((int(each[:4]) + 1) % 100 == int(each[5:]) for each in values)


def _numbered_months(values: pd.Series) -> pd.Series:
    if values.str.contains("[A-Za-z]{3}").any():
        for number, month in enumerate(MONTHS, start=1):
            values = values.str.replace(rf"(?i)\b(?:{month})\b\.?", f"<{number:02}>", regex=True)
    return values


def _rewritten(values: pd.Series, spelling: str, year_first: str) -> pd.Series:
    """The dates that are spelled in this way, and NaT for other values."""
    values = _numbered_months(values)
    iso = values.where(values.str.fullmatch(spelling))
    iso = iso.str.replace(f"^{spelling}$", year_first, regex=True)
    iso = iso.str.replace(r"^(69|[7-9]\d)-", r"19\1-", regex=True)  # as POSIX reads short years
    iso = iso.str.replace(r"^(\d\d)-", r"20\1-", regex=True)
    dates = pd.to_datetime(iso, format="ISO8601", errors="coerce", utc=True)
    return dates.dt.tz_localize(None).dt.as_unit("us")


def _order_shown(name: str, values: pd.Series) -> bool | None:
    """Whether the day comes first, as a number above 12 shows."""
    by_day = _rewritten(values, EITHER_ORDER, SPELLINGS[EITHER_ORDER])
    by_month = _rewritten(values, EITHER_ORDER, MONTH_FIRST)
    only_by_day = values[by_day.notna() & by_month.isna()]
    only_by_month = values[by_month.notna() & by_day.isna()]
    if len(only_by_day) and len(only_by_month):
        raise BayesregError(
            f"Column {name!r} has the day first in {only_by_day.iloc[0]} and the month first in "
            f"{only_by_month.iloc[0]}. Write all its dates in one way."
        )
    if len(only_by_day) or len(only_by_month):
        return len(only_by_day) > 0
    doubtful = values[by_day.notna() & (by_day != by_month)]
    if not len(doubtful):
        return None
    raise BayesregError(
        f"Column {name!r} is ambiguous: nothing shows whether {doubtful.iloc[0]} has the day or "
        f"the month first. For the day, pass {spelled('dayfirst', True)}. For the month, pass "
        f"{spelled('dayfirst', False)}."
    )


def _refuse_strays(name: str, values: pd.Series, dates: pd.Series, dayfirst: bool | None) -> None:
    if dates.isna().any():
        order = {None: "", True: ", with the day first", False: ", with the month first"}[dayfirst]
        raise BayesregError(
            f"Column {name!r} holds dates, but {values[dates.isna()].iloc[0]!r} is not a date "
            f"written as the others are{order}. Correct that value, or leave it empty."
        )
    # 01/01/68 and 01/01/69 would fall 99 years apart.
    if dates.dt.year.max() - dates.dt.year.min() > 50 and not values.str.contains(r"\d{4}").all():
        raise BayesregError(
            f"Column {name!r} has years of two digits, whose century is not clear, as in "
            f"{values[dates.idxmax()]}. Write them with four."
        )
