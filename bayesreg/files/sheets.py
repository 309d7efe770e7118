"""Spreadsheets: which sheet holds the data, and its cells as text."""

from typing import TYPE_CHECKING, Any, BinaryIO, NamedTuple

from bayesreg.errors import BayesregError, listing, unknown_name
from bayesreg.files.cells import Row, cell_text
from bayesreg.files.decimals import FileMarks
from bayesreg.files.layout import HEAD_ROWS, Grid, Layout, find_layout
from bayesreg.files.options import Options, spelled
from bayesreg.files.record import Log

if TYPE_CHECKING:
    from python_calamine import CalamineWorkbook


class Sheet(NamedTuple):
    rows: list[Row]
    merged: list[tuple[int, int]]  # the last line, and the position, of each cell merged downwards

    def head(self, options: Options) -> list[Row]:
        return self.rows[: HEAD_ROWS + (options.header or 0)]

    def size(self) -> int:
        return sum(sum(map(bool, row.cells)) for row in self.rows)


def read_grid(file: BinaryIO, options: Options, log: Log) -> Grid:
    sheets = _read_sheets(file, options.sheet)
    layouts: dict[str, Layout] = {}
    failures: dict[str, BayesregError] = {}
    for name, sheet in sheets.items():
        try:
            layouts[name] = find_layout(sheet.head(options), options)
        except BayesregError as error:
            failures[name] = error
    if failures and not any(layout.numeric for layout in layouts.values()):
        fullest = max(sheets, key=lambda name: sheets[name].size())
        if fullest in failures:
            raise BayesregError(f"In sheet {fullest!r}: {failures[fullest]}")
    # A sheet that names the columns may be the one that is meant, even if it cannot be read.
    rivals = [name for name in failures if _names_columns(sheets[name], options)]
    name = _data_sheet(layouts, rivals, options)
    sheet, layout = sheets[name], layouts[name]
    if options.sheet is not None or sum(bool(each.rows) for each in sheets.values()) > 1:
        log.file("sheet", name)
    if any(line > layout.first_line and at in layout.positions for line, at in sheet.merged):
        log.file("merged")
    block = layout.pack(sheet.rows[layout.first_line - 1 : options.last_line])
    return Grid(layout, iter([block]), FileMarks(is_text=False), sheet.head(options))


def _names_columns(sheet: Sheet, options: Options) -> bool:
    wanted = set(options.columns or ())
    return bool(wanted) and any(wanted.issubset(row.cells) for row in sheet.head(options))


def _data_sheet(layouts: dict[str, Layout], rivals: list[str], options: Options) -> str:
    """The one sheet with the wanted columns or, failing that, the one with a table of numbers."""
    wanted = set(options.columns or ())
    merit = {
        name: (len(wanted.intersection(layout.names)), bool(layout.numeric))
        for name, layout in layouts.items()
    }
    best = [name for name in layouts if merit[name] == max(merit.values())]
    if len(best) > 1 and not rivals:
        options.chosen(list(dict.fromkeys(each for name in best for each in layouts[name].names)))
    if len(best := rivals + best) > 1:
        raise BayesregError(
            f"The workbook has data in more than one sheet: {listing(map(repr, best))}. "
            f"Choose one, as with {spelled('sheet', best[0])}."
        )
    return best[0]


def _read_sheets(file: BinaryIO, choice: str | int | None) -> dict[str, Sheet]:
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
            return {name: _sheet(book, name) for name in names}
    except CalamineError as error:
        raise BayesregError(
            f"The file cannot be read as a spreadsheet ({error}). It may be cut off, locked "
            "with a password, or another kind of document. Save it again as xlsx or CSV."
        ) from None


def _sheet(book: "CalamineWorkbook", name: str) -> Sheet:
    from python_calamine import MergedCellsNotSupported

    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        ranges = sheet.merged_cell_ranges
    except MergedCellsNotSupported:  # in ODS
        sheet, ranges = book.get_sheet_by_name(name, load_merged_cells=False), []
    cells: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    rows = [Row(line, [cell_text(cell) for cell in row]) for line, row in enumerate(cells, start=1)]
    merged = []
    # Only downwards: spread sideways, a title would look like a header.
    for (top, left), (bottom, _) in ranges:
        spanned = rows[top : bottom + 1]
        if len(spanned) > 1 and (value := spanned[0].at(left)):
            for row in filter(lambda row: any(row.cells), spanned):
                row.cells[left] = value
            merged.append((spanned[-1].line, left))
    return Sheet(rows, merged)


def _sheet_named(choice: str | int, names: list[str]) -> str:
    by_number = {str(number): name for number, name in enumerate(names, start=1)}
    name = (by_number | {name: name for name in names}).get(str(choice))
    if name is None:
        raise unknown_name("sheet", choice, names, owner="The workbook")
    return name
