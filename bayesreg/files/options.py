"""What the user may say about a file, and how messages spell it."""

import json
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Real

from bayesreg.errors import BayesregError, listing, unknown_name

type Codes = Sequence[str | float]

SEPARATOR_WORDS = {"tab": "\t", "\\t": "\t", "space": " "}


@dataclass(frozen=True)
class Options:
    """The keyword arguments of `read_table`, which documents them."""

    columns: Sequence[str] | None = None
    decimal: str | None = None
    names: Sequence[str] | None = None
    sheet: str | int | None = None
    separator: str | None = None
    encoding: str | None = None
    header: int | None = None
    last_line: int | None = None
    line_numbers: bool = False
    missing: Codes | Mapping[str, Codes] | None = None
    dayfirst: bool | None = None

    def __post_init__(self) -> None:
        for name, value in {"columns": self.columns, "names": self.names}.items():
            if isinstance(value, str):
                raise BayesregError(f"{name} must be a list of names, not the text {value!r}.")
        for name, line in {"header": self.header, "last_line": self.last_line}.items():
            if line is not None and (type(line) is not int or line < 1):
                raise BayesregError(f"{name} must be a line number, from 1 up, not {line!r}.")
        by_column = self.missing if isinstance(self.missing, Mapping) else {"": self.missing}
        if not all(codes is None or _are_codes(codes) for codes in by_column.values()):
            raise BayesregError(
                'missing must be a list such as [-9999, "sem dado"], or a dict with a list for '
                f"each column, not {self.missing!r}."
            )
        if self.dayfirst not in (None, True, False):
            raise BayesregError(f"dayfirst must be True or False, not {self.dayfirst!r}.")
        if self.decimal not in (None, ".", ","):
            raise BayesregError(f'decimal must be "." or ",", not {self.decimal!r}.')
        if self.names is not None and len(set(self.names)) < len(self.names):
            raise BayesregError(f"names must all differ, but are: {listing(self.names)}.")
        mark = self.delimiter
        if mark is not None and (len(mark) != 1 or not mark.isascii() or mark in '"\r\n'):
            raise BayesregError(
                f'separator must be one character such as ";", or "tab" or "space", not {mark!r}.'
            )

    @property
    def delimiter(self) -> str | None:
        """The separator as a character."""
        return self.separator and SEPARATOR_WORDS.get(self.separator, self.separator)

    def chosen(self, known: Sequence[str]) -> list[str]:
        """The columns to return, out of those that the file has."""
        wanted = list(dict.fromkeys(known if self.columns is None else self.columns))
        for name in [*wanted, *(self.missing if isinstance(self.missing, Mapping) else ())]:
            if name not in known:
                raise unknown_name("column", name, known, owner="The file")
        return wanted

    def codes(self, column: str) -> Codes | None:
        """What the user says stands for a missing value in this column."""
        return self.missing.get(column) if isinstance(self.missing, Mapping) else self.missing


def _are_codes(codes: object) -> bool:
    return isinstance(codes, list | tuple) and all(isinstance(each, str | Real) for each in codes)


def spelled(option: str, value: str | int | list[str] | list[float]) -> str:
    """An option as both Python and the command line take it."""
    flag = option.replace("_", "-")
    if isinstance(value, bool):
        argument, words = str(value), f"--{flag}" if value else f"--no-{flag}"
    elif option == "missing" and isinstance(value, list):  # a code may have a comma in it
        argument, words = str(value), " ".join(f"--{flag} {code}" for code in value or ["none"])
    else:
        word = shlex.quote(",".join(map(str, value)) if isinstance(value, list) else str(value))
        argument, words = json.dumps(value, ensure_ascii=False), f"--{flag} {word}"
    return f"{option}={argument} in read_table ({words} on the command line)"
