"""Two tables in one file, one above the other. Which one is meant is not for us to guess."""

from functools import partial
from itertools import pairwise, takewhile

from bayesreg.errors import BayesregError
from bayesreg.files.cells import NOTE, SUMMARY, Row, filled_rows, is_label, without_comments
from bayesreg.files.layout import Layout
from bayesreg.files.numerals import is_number
from bayesreg.files.options import Options, spelled


def refuse_second_table(head: list[Row], layout: Layout, options: Options) -> None:
    """Raise if the first rows show a table above or below the one in this layout."""
    rows = without_comments(filled_rows(head, options.last_line))
    above = [row for row in rows if row.line in layout.titles]
    below = [row for row in rows if row.line >= layout.first_line]
    if options.header is None and (first := _table_among_titles(above, layout, options)):
        raise _two_tables(first, rows[len(above)])
    codes = {str(code) for name in layout.names for code in options.codes(name) or ()}
    for index, (before, row) in enumerate(pairwise(below[:-1]), start=1):
        if row.has_number or codes.intersection(row.cells):
            continue
        is_apart = row.line > before.line + 1 or _is_heading(before, layout)
        is_wordy = row.labels(layout.numeric) > 1 or len(set(row.cells) & set(layout.names)) > 1
        is_odd = is_apart or is_wordy or not layout.fits(row.cells)
        if not is_odd or not _heads(row, below[index + 1]):
            continue
        if first := [each for each in below[:index] if _is_data(each, layout)]:
            raise _two_tables(first, row)


def _heads(row: Row, following: Row) -> bool:
    """Whether the row has several different names, and numbers stand under them."""
    names = list(filter(None, row.cells))
    if len(set(names)) < max(len(names), 2) or not all(map(is_label, names)):
        return False
    if NOTE.match(" ".join(names)) or SUMMARY.fullmatch(following.opening):
        return False
    return any(name and is_number(following.at(at)) for at, name in enumerate(row.cells))


def _is_heading(row: Row, layout: Layout) -> bool:
    """Whether the row could come between two tables, as a total or a title does."""
    is_alone = sum(map(bool, row.cells)) == 1
    return is_alone or not layout.fits(row.cells) or bool(SUMMARY.fullmatch(row.opening))


def _is_data(row: Row, layout: Layout) -> bool:
    is_numeric = row.numbers(layout.numeric) > 0 and not row.labels(layout.numeric)
    return is_numeric and layout.fits(row.cells) and not SUMMARY.fullmatch(row.opening)


def _table_among_titles(titles: list[Row], layout: Layout, options: Options) -> list[Row]:
    """The rows of such a table. Settings such as "Latitude;-1,4" make none."""
    known = {*layout.names, *(options.columns or ())}
    for index, (header, following) in enumerate(pairwise(titles), start=1):
        if _heads(header, following):
            rows = list(takewhile(partial(_stands_under, header), titles[index:]))
            has_columns = all(sum(map(is_number, row.cells)) > 1 for row in rows)
            if len(rows) > 1 and (has_columns or known.intersection(header.cells)):
                return rows
    return []


def _stands_under(header: Row, row: Row) -> bool:
    is_title = sum(map(bool, row.cells)) < 2 or SUMMARY.fullmatch(row.opening)
    return row.has_number and len(row.cells) == len(header.cells) and not is_title


def _two_tables(first: list[Row], header: Row) -> BayesregError:
    return BayesregError(
        f"The file has more than one table: another starts at line {header.line} "
        f"({header.quoted()}). For the one above, pass {spelled('last_line', first[-1].line)}. "
        f"For the one below, pass {spelled('header', header.line)}."
    )
