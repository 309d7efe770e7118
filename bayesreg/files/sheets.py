"""Spreadsheets: which sheet holds the data, and its cells as text."""

import re
from typing import TYPE_CHECKING, Any, BinaryIO

from bayesreg.errors import BayesregError, listing, unknown_name
from bayesreg.files.cells import Row, tidy
from bayesreg.files.layout import HEAD_ROWS, Grid, Layout, find_layout
from bayesreg.files.numerals import DOUBTFUL
from bayesreg.files.options import Options, spelled

if TYPE_CHECKING:
    from python_calamine import CalamineWorkbook

_DOUBTFUL = re.compile(DOUBTFUL["."])


def read_grid(file: BinaryIO, options: Options) -> Grid:
    sheets = _read_sheets(file, options.sheet)
    layouts: dict[str, Layout] = {}
    failures: dict[str, BayesregError] = {}
    for name, rows in sheets.items():
        try:
            layouts[name] = find_layout(rows[: HEAD_ROWS + (options.header or 0)], options)
        except BayesregError as error:
            failures[name] = error
    if failures and not any(layout.numeric for layout in layouts.values()):
        fullest = max(
            sheets, key=lambda name: sum(sum(map(bool, row.cells)) for row in sheets[name])
        )
        if fullest in failures:
            raise BayesregError(f"In sheet {fullest!r}: {failures[fullest]}")
    name = _data_sheet(layouts, options)
    layout = layouts[name]
    block = layout.pack(sheets[name][layout.first_line - 1 : options.last_line])
    # Real numbers have no decimal mark, so they say nothing of those typed as text.
    return Grid(layout, iter([block]), marks=frozenset())


def _data_sheet(layouts: dict[str, Layout], options: Options) -> str:
    """The one sheet with the wanted columns or, failing that, the one with a table of numbers."""
    wanted = set(options.columns or ())
    merit = {
        name: (len(wanted.intersection(layout.names)), bool(layout.numeric))
        for name, layout in layouts.items()
    }
    best = [name for name in layouts if merit[name] == max(merit.values())]
    if len(best) > 1:
        options.chosen(list(dict.fromkeys(each for name in best for each in layouts[name].names)))
        raise BayesregError(
            f"The workbook has data in more than one sheet: {listing(map(repr, best))}. "
            f"Choose one, as with {spelled('sheet', best[0])}."
        )
    return best[0]


def _read_sheets(file: BinaryIO, choice: str | int | None) -> dict[str, list[Row]]:
    """The chosen sheet, or else all that are visible."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        with CalamineWorkbook.from_filelike(file) as book:
            names = [
                sheet.name
                for sheet in book.sheets_metadata
                if sheet.typ == SheetTypeEnum.WorkSheet
                and sheet.visible == SheetVisibleEnum.Visible
            ]
            if choice is not None or not names:
                names = [_sheet_named(1 if choice is None else choice, book.sheet_names)]
            return {name: _rows(book, name) for name in names}
    except CalamineError as error:
        raise BayesregError(
            f"The file cannot be read as a spreadsheet ({error}). It may be cut off, locked "
            "with a password, or an archive that needs unpacking."
        ) from None


def _rows(book: "CalamineWorkbook", name: str) -> list[Row]:
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    return [Row(line, [_text(cell) for cell in row]) for line, row in enumerate(rows, start=1)]


def _sheet_named(choice: str | int, names: list[str]) -> str:
    by_number = {str(number): name for number, name in enumerate(names, start=1)}
    name = (by_number | {name: name for name in names}).get(str(choice))
    if name is None:
        raise unknown_name("sheet", choice, names, owner="The workbook")
    return name


def _text(cell: object) -> str:
    """A cell as text that reads back to the same value."""
    if isinstance(cell, float):
        text = repr(cell).removesuffix(".0")
        return text + "0" if _DOUBTFUL.match(text) else text  # 25.4610 has one reading
    return tidy(str(getattr(cell, "value", cell))).strip()  # errors, as #DIV/0!, have a value
