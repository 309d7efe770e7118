"""Numbers or dates stored as text, which would otherwise become categories without a word."""

import re
from collections import Counter
from collections.abc import Callable

import numpy as np
import pandas as pd

from bayesreg import limits
from bayesreg.data import dates
from bayesreg.errors import BayesregError

_NOTHING = re.compile(r"\W*(n\W?[ad]|nan|null|none|missing|sem dados?)?\W*", re.IGNORECASE)
_DIGIT, _TWO_DIGITS = re.compile(r"\d"), re.compile(r"\d\d")


class DisguisedColumn(BayesregError):
    """Most of a table's text in `column` is not words. A batch may differ from the whole."""

    column: str


def tally(text: pd.Categorical) -> Counter[str]:
    """How many rows have each of the commonest values."""
    counts = np.bincount(text.codes[text.codes >= 0], minlength=len(text.categories))
    commonest = np.argsort(-counts, kind="stable")[: limits.LEVELS]
    return Counter(
        dict(zip(text.categories[commonest].tolist(), counts[commonest].tolist(), strict=True))
    )


def is_words(name: str, counts: Counter[str]) -> bool:
    return _disguise(name, counts) is None


def require_words(name: str, text: pd.Categorical, index: pd.Index) -> None:
    disguise = _disguise(name, tally(text))
    if disguise is None:
        return
    message = dates.needs_unit(name) if disguise == "dates" else _numbers(name, text, index)
    error = DisguisedColumn(str(message))
    error.column = name
    raise error


def _disguise(name: str, counts: Counter[str]) -> str | None:
    """What most rows hold, if it is "numbers" or "dates"."""
    filled = Counter({text: n for text, n in counts.items() if not _NOTHING.fullmatch(text)})

    def is_mostly(test: Callable[[str], object]) -> bool:
        return 2 * sum(n for text, n in filled.items() if test(text.strip())) > filled.total()

    if not is_mostly(_DIGIT.search):  # most categories stop here, without importing the reader
        return None
    from bayesreg.files.dates import SURE_TIME, TIME, parse_dates
    from bayesreg.files.numerals import is_number

    if is_mostly(is_number):
        return "numbers"
    if is_mostly(re.compile(TIME).match) and any(map(re.compile(SURE_TIME).match, filled)):
        return "dates"
    if not is_mostly(_TWO_DIGITS.search):
        return None
    try:
        return None if parse_dates(name, pd.Series(list(filled)), True) is None else "dates"
    except BayesregError:  # they are dates, but not all in that order
        return "dates"


def _numbers(name: str, text: pd.Categorical, index: pd.Index) -> str:
    from bayesreg.files.numerals import is_number

    first = text[text.codes >= 0][0]
    example = next((each for each in text.categories if not is_number(each)), first)
    row = index[text == example][:1].tolist()[0]
    return (
        f"Column {name!r} holds numbers stored as text: row {row!r} has {example!r}. Leave only "
        "the number in each cell, with no unit or sign such as %, and a decimal point (read_table "
        "reads decimal commas). If they really are categories, put it in C()."
    )
