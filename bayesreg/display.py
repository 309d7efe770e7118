"""How results show themselves: as text, as HTML in a notebook, as Markdown and as LaTeX."""

import html
import re
import sys
import textwrap
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, ClassVar

import numpy as np
import pandas as pd

type Part = str | pd.DataFrame

_MOST_ROWS = 60


def number(value: float, digits: int = 4, *, zeros: bool = False) -> str:
    """Significant digits, so that 3e-12 never shows as 0.000 nor 12345 as 1.235e+04."""
    if 10**digits <= abs(value) < 1e12:
        return f"{value:.0f}"
    return f"{value:#.{digits}g}".rstrip(".") if zeros and value else f"{value:.{digits}g}"


class _Escaping:
    """Exports in which text stays text. Names and levels come from users' files."""

    def to_markdown(self, *args: Any, **options: Any) -> Any:
        """As pandas' own, with text escaped."""
        return _escaped(self, _markdown).to_markdown(*args, **options)

    def to_latex(self, *args: Any, escape: bool | None = None, **options: Any) -> Any:
        """As pandas' own, with text escaped unless `escape` is False."""
        rule = str if escape is False else _latex
        table, options = _escaped(self, rule), _renamed(options, rule)
        return table.to_latex(*args, escape=False, **options)

    def to_csv(self, *args: Any, **options: Any) -> Any:
        """As pandas' own, with an apostrophe before text that a spreadsheet would run."""
        return _escaped(self, _spreadsheet).to_csv(*args, **_renamed(options, _spreadsheet))

    def to_excel(self, *args: Any, **options: Any) -> Any:
        """As pandas' own, with an apostrophe before text that a spreadsheet would run."""
        return _escaped(self, _spreadsheet).to_excel(*args, **_renamed(options, _spreadsheet))


class Frame(_Escaping, pd.DataFrame):  # type: ignore[misc]
    """A DataFrame whose exports escape text, as do those of whatever is derived from it."""

    @property
    def _constructor(self) -> type["Frame"]:
        return Frame

    @property
    def _constructor_sliced(self) -> type["Column"]:
        return Column


class Column(_Escaping, pd.Series):  # type: ignore[misc]
    """A Series whose exports escape text, as do those of whatever is derived from it."""

    @property
    def _constructor(self) -> type["Column"]:
        return Column

    @property
    def _constructor_expanddim(self) -> type[Frame]:
        return Frame


class Table(Frame):
    """A DataFrame that prints with its notes. Its values are never rounded.

    What is derived from it is a `Frame`, which prints as pandas does: the notes may no longer hold.
    """

    _metadata: ClassVar[list[str]] = ["notes"]
    notes: Sequence[str] = ()

    def noting(self, *notes: str) -> "Table":
        self.notes = (*self.notes, *filter(None, notes))
        return self

    def __repr__(self) -> str:
        return for_console(as_text([self]))

    def _repr_html_(self) -> str:
        return as_html([self])

    def to_markdown(self, *args: Any, **options: Any) -> Any:
        """As pandas' own, with text escaped and five significant digits."""
        return super().to_markdown(*args, **{"floatfmt": ".5g", **options})

    def to_latex(self, *args: Any, **options: Any) -> Any:
        """As pandas' own, with text escaped and five significant digits."""
        defaults = {"float_format": "{:.5g}".format, "na_rep": ""}
        return super().to_latex(*args, **{**defaults, **options})


class Printable:
    """A result that shows as a title followed by sentences and tables."""

    def parts(self) -> Sequence[Part]:
        """The title, then the sentences and tables."""
        raise NotImplementedError

    def __repr__(self) -> str:
        return for_console(as_text(self.parts()))

    def _repr_html_(self) -> str:
        title, *rest = self.parts()
        return as_html(rest, title=title)


def for_console(text: str) -> str:
    """Text that `print` can write: a sign that standard output cannot encode becomes its name."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    return text.encode(encoding, "namereplace").decode(encoding)


def as_text(parts: Sequence[Part]) -> str:
    """Sentences on lines of their own, with a blank line round each table."""
    pieces = [
        textwrap.fill(part, 100, subsequent_indent="  ", break_on_hyphens=False)
        if isinstance(part, str)
        else f"\n{formatted(part).to_string()}\n"
        for part in _with_notes(parts)
    ]
    return re.sub(r"\n{3,}", "\n\n", "\n".join(pieces)).strip("\n")


def as_html(parts: Sequence[Part], title: str = "") -> str:
    pieces = [f"<p><strong>{html.escape(title)}</strong></p>"] if title else []
    pieces += [
        f"<p>{html.escape(part)}</p>"
        if isinstance(part, str)
        else formatted(part)
        .to_html(border=0)
        .replace('valign="top"', 'style="vertical-align: top"')
        for part in _with_notes(parts)
    ]
    # Without these classes a notebook typesets whatever lies between two prices in R$.
    return "\n".join(['<div class="tex2jax_ignore mathjax_ignore">', *pieces, "</div>"])


def formatted(table: pd.DataFrame) -> pd.DataFrame:
    """The table as text, cut to its ends if it is long."""
    if len(table) > _MOST_ROWS:
        gap = pd.DataFrame("…", index=[f"({len(table) - 20:,} more)"], columns=table.columns)
        return pd.concat([formatted(table.iloc[:10]), gap, formatted(table.iloc[-10:])])
    cells = [
        [_cell(value, row) for value in row.values()]
        for row in pd.DataFrame(table).to_dict("records")
    ]
    return pd.DataFrame(cells, index=table.index, columns=table.columns, dtype=object)


def _digits(value: float, row: dict[str, Any]) -> int:
    """Four digits, or for a value in the row's interval as many as tell its ends apart."""
    lower, upper = row.get("lower"), row.get("upper")
    if isinstance(lower, float) and isinstance(upper, float) and 0 < upper - lower < np.inf:
        needed = np.log10(max(-lower, upper) / (upper - lower)) + 3.5
        return int(np.clip(needed, 4, 15)) if lower <= value <= upper else 4
    return 4


def _cell(value: object, row: dict[str, Any]) -> str:
    if pd.isna(value) is True:
        return "–"
    return (
        number(value, _digits(value, row), zeros=True) if isinstance(value, float) else str(value)
    )


def _with_notes(parts: Sequence[Part]) -> list[Part]:
    return [
        piece
        for part in parts
        for piece in (part, *(part.notes if isinstance(part, Table) else ()))
    ]


def _latex(text: str) -> str:
    words = {"\\": "backslash", "~": "asciitilde", "^": "asciicircum"}
    words |= {"<": "less", ">": "greater", "|": "bar"}
    special = {sign: f"\\text{word}{{}}" for sign, word in words.items()}
    special |= {sign: f"\\{sign}" for sign in "&%$#_{}"} | {"[": "{[}", "]": "{]}"}
    return _one_line(text).translate(str.maketrans(special))


def _markdown(text: str) -> str:
    return re.sub(r"([\\`*_|<>\[\]$&~])", r"\\\1", _one_line(text))


def _spreadsheet(text: str) -> str:
    return re.sub(r"^(?=\s*[=+\-@])", "'", text)


def _one_line(text: str) -> str:
    return " ".join(text.splitlines())


def _escaped_value(escape: Callable[[str], str], value: object) -> object:
    if isinstance(value, tuple):
        return tuple(_escaped_value(escape, each) for each in value)
    return escape(value) if isinstance(value, str) else value


def _escaped(data: Any, escape: Callable[[str], str]) -> pd.DataFrame:
    """A plain DataFrame with all its text escaped: cells, labels and the names of the axes."""
    each = partial(_escaped_value, escape)
    table = pd.DataFrame(data).rename(index=each, columns=each)
    for position, dtype in enumerate(table.dtypes):
        if dtype.kind == "O":
            table.isetitem(position, table.iloc[:, position].map(each))
    return table.rename_axis(
        index=[each(name) for name in table.index.names],
        columns=[each(name) for name in table.columns.names],
    )


def _renamed(options: dict[str, Any], escape: Callable[[str], str]) -> dict[str, Any]:
    """An export's options, with the columns that they name spelt as in the escaped table."""
    each = partial(_escaped_value, escape)
    renamed = dict(options)
    if options.get("columns") is not None:
        renamed["columns"] = [each(name) for name in options["columns"]]
    if isinstance(options.get("formatters"), dict):
        renamed["formatters"] = {each(name): how for name, how in options["formatters"].items()}
    return renamed
