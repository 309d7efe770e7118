"""Codes for a missing value: those that the user names, and nines that look like one."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from bayesreg.errors import listing
from bayesreg.files.decimals import AmbiguousColumn
from bayesreg.files.numerals import is_number
from bayesreg.files.options import Codes, spelled

NINES = [float("9" * digits + end) for digits in range(2, 11) for end in ("", ".9", ".99", ".999")]
# Surveys put 997, 998, 777 or 888 beside 999. They raise no alarm, but must not hide the 999.
NEAR_NINES = [
    float(code)
    for digits in range(2, 11)
    for code in (10**digits - 2, 10**digits - 3, "7" * digits, "8" * digits)
]
# How far off a code must lie, in ranges of the other values. One that recurs needs less.
FAR_ONCE, FAR_AGAIN = 8, 2


@dataclass
class MissingCodes:
    """Blanks the named codes in one column, and watches for others, batch by batch."""

    name: str
    given: Codes | None
    met: set[str] = field(default_factory=set)  # those of the given codes that the column had
    nines: Counter[float] = field(default_factory=Counter)
    lowest: float = np.inf  # of the other values
    highest: float = -np.inf
    count: int = 0
    are_prices: bool = False  # such as 49, 199 and 999

    @property
    def words(self) -> frozenset[str]:
        """The codes as they may be written in a cell."""
        return frozenset(str(code).strip() for code in self.given or ())

    def blanked(self, column: pd.Series) -> pd.Series:
        """The column without the named codes. -99 stands for -99.0 and -99,00 too."""
        if not self.given:
            return column
        codes: list[str | float] = list(self.words)
        if column.dtype.kind in "fiu":
            codes = _numbers(self.given)
            if column.dtype.itemsize == 4:  # single precision has no -999.99
                codes += np.array(codes, np.float32).tolist()
        is_code = column.isin(codes)
        self.met.update(str(code).removesuffix(".0") for code in column[is_code].unique())
        return column.mask(is_code) if is_code.any() else column

    def observe(self, column: pd.Series) -> None:
        if column.dtype.kind not in "fiu" or (self.given is not None and not self.given):
            return
        values = column.to_numpy(float)
        lowest, highest = _ends(values)
        if _is_among(np.array([lowest, highest]), NINES + NEAR_NINES).any():
            self.nines.update(values[_is_among(values, NINES)].round(3).tolist())
            values = values[~_is_among(values, NINES + NEAR_NINES) & np.isfinite(values)]
            lowest, highest = _ends(values)
            self.are_prices = 2 * np.sum(values // 1 % 10 == 9) > max(len(values), 2)
        self.lowest, self.highest = min(self.lowest, lowest), max(self.highest, highest)
        self.count += len(values)

    def refuse_suspects(self) -> None:
        """Only the whole column shows what is far off, so this comes after the last batch."""
        if suspects := [_tidy(code) for code in sorted(self.nines) if self._is_suspect(code)]:
            raise AmbiguousColumn(
                f"Column {self.name!r} is ambiguous: it has {listing(suspects)}, like a code for "
                f"a missing value, and its other values lie from {self.lowest:g} to "
                f"{self.highest:g}. If it is a code, pass {spelled('missing', suspects)}. If it "
                f"is a real value, pass {spelled('missing', [])}."
            )

    def _is_suspect(self, code: float) -> bool:
        if code < 0 <= self.lowest and self.count > 1:
            return True
        has_range = self.count > 2 and self.lowest < self.highest
        is_within_reach = self.are_prices or code < 1.5 * self.highest  # as 99.9 is from 92
        if not has_range or (code > 0 and is_within_reach):
            return False
        gap = max(code - self.highest, self.lowest - code)
        is_likely = code < 0 or self.nines[code] > 1
        return gap > (FAR_AGAIN if is_likely else FAR_ONCE) * (self.highest - self.lowest)


def _numbers(codes: Codes) -> list[str | float]:
    """Those codes that are numbers with one decimal mark at most."""
    words = pd.Series([str(code).replace(",", ".") for code in codes if is_number(str(code))])
    return list(pd.to_numeric(words, errors="coerce").dropna())


def _ends(values: np.ndarray) -> tuple[float, float]:
    return np.fmin.reduce(values, initial=np.inf), np.fmax.reduce(values, initial=-np.inf)


def _is_among(values: np.ndarray, codes: list[float]) -> np.ndarray:
    """Whether each value is one of these codes, of either sign, even in single precision."""
    return np.isin(np.abs(values).clip(max=1e15).round(3), codes)


def _tidy(code: float) -> float:
    return int(code) if code.is_integer() else code
