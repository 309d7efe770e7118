"""Spreadsheets and Parquet."""

import decimal
import io
from datetime import date, datetime, time, timedelta
from zipfile import ZipFile

import numpy as np
import openpyxl
import pandas as pd
import pyarrow.feather
import pyarrow.parquet
import pytest

from bayesreg.errors import BayesregError
from bayesreg.files import Record, column_names, read_table

FIRST = [["x", "y"], [1, 25.461], [2, 3.125]]
SECOND = [["x", "z"], [5, 6], [7, 8]]


def workbook(**sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def read(content, **options):
    return read_table(io.BytesIO(content), **options).to_dict("list")


def test_two_sheets_of_data():
    content = workbook(First=FIRST, Second=SECOND)
    for columns in (None, ["x"]):
        with pytest.raises(BayesregError, match=r"'First', 'Second'.*--sheet First"):
            read(content, columns=columns)
    assert read(content, sheet="Second") == {"x": [5, 7], "z": [6, 8]}
    assert read(content, sheet=3) == read(content, columns=["x", "z"])
    assert read(content, columns=["y"]) == {"y": [25.461, 3.125]}
    with pytest.raises(BayesregError, match="Did you mean 'Second'"):
        read(content, sheet="second")
    with pytest.raises(BayesregError, match="Did you mean 'z'"):
        read(content, columns=["x", "Z"])


def test_numbers_typed_as_text_beside_real_ones():
    assert read(workbook(A=[["y"], [2.5], ["1,5"], [" 3 "]])) == {"y": [2.5, 1.5, 3]}
    with pytest.raises(BayesregError, match="--decimal"):
        read(workbook(A=[["x", "y"], [1.5, "1.234"], [2, "5.678"]]), columns=["y"])


def test_formula_error_is_not_a_missing_value():
    assert read(workbook(A=[["y"], [1], ["#DIV/0!"], [3]])) == {"y": ["1", "#DIV/0!", "3"]}


def test_sheet_with_no_header():
    content = workbook(Capa=[["Trabalho"]], Dados=SECOND[1:])
    with pytest.raises(BayesregError, match=r"'Dados'.*--names"):
        read(content)
    assert read(content, names=["a", "b"]) == {"a": [5, 7], "b": [6, 8]}


def test_parquet_keeps_categories_and_gives_floats_for_decimals():
    levels = pd.Categorical(["low", "high"], categories=["low", "high"], ordered=True)
    prices = [decimal.Decimal("0.10"), decimal.Decimal("2.35")]
    content = pd.DataFrame({"g": levels, "price": prices}, index=["a", "b"]).to_parquet()
    assert column_names(io.BytesIO(content)) == ["g", "price"]
    pd.testing.assert_frame_equal(
        read_table(io.BytesIO(content)),
        pd.DataFrame({"g": levels, "price": [0.1, 2.35]}),
        check_exact=True,
    )
    with pytest.raises(BayesregError, match="Did you mean 'price'"):
        read(content, columns=["Price"])


def test_cut_off_files():
    for content in (workbook(A=FIRST), pd.DataFrame({"x": [1, 2]}).to_parquet()):
        with pytest.raises(BayesregError, match="cut off"):
            read(content[:-30])


def test_empty_workbook():
    with pytest.raises(BayesregError, match="empty"):
        read(workbook())


def sentences(content, **options):
    frame = read_table(io.BytesIO(content), **options)
    return Record.from_json(frame.attrs["reading"]).sentences()


def test_sheet_that_was_used_is_named():
    assert sentences(workbook(Dados=FIRST)) == []
    content = workbook(Capa=[["Trabalho"]], Dados=FIRST)
    assert sentences(content) == ["The table was read from sheet 'Dados'."]


@pytest.mark.parametrize(
    "rival", [[["x", "y"], [1, 3.1, 1, 3.1], [2, 4.9, 4, 9.8]], [[1, 3.1], [2, 4.9], ["x", "y"]]]
)
def test_untidy_sheet_is_not_passed_over(rival):
    with pytest.raises(BayesregError, match="more than one sheet"):
        read(workbook(Dados=rival, Outra=FIRST), columns=["x", "y"])


def test_merged_cells_fill_their_rows():
    book = openpyxl.Workbook()
    for row in [
        ["Title"],
        ["g", "y"],
        ["a", 1],
        [None, 2],
        [None, 5],
        ["b", 4],
        [None, 7],
        [None, 6],
    ]:
        book.active.append(row)
    for cells in ("A1:B1", "A3:A5", "A6:A7"):
        book.active.merge_cells(cells)
    content = io.BytesIO()
    book.save(content)
    assert read(content.getvalue())["g"] == ["a", "a", "a", "b", "b", np.nan]
    assert "merged cell" in sentences(content.getvalue())[-1]


def test_dates_times_and_booleans_of_a_sheet():
    rows = [
        ["day", "clock", "lasted", "ok", "y"],
        [date(2020, 1, 2), time(8, 30), timedelta(hours=26, seconds=1.5), True, 1],
        [datetime(2020, 2, 1, 12), time(0, 0, 5), timedelta(minutes=3), False, 2],
    ]
    assert read(workbook(A=rows)) == {
        "day": [datetime(2020, 1, 2), datetime(2020, 2, 1, 12)],
        "clock": [timedelta(hours=8.5), timedelta(seconds=5)],
        "lasted": [timedelta(hours=26, seconds=1.5), timedelta(minutes=3)],
        "ok": [True, False],
        "y": [1, 2],
    }


def test_workbook_with_a_changed_digit():
    stored = io.BytesIO()
    with ZipFile(io.BytesIO(workbook(A=FIRST))) as packed, ZipFile(stored, "w") as unpacked:
        for name in packed.namelist():
            unpacked.writestr(name, packed.read(name))
    assert read(stored.getvalue())["y"] == [25.461, 3.125]
    with pytest.raises(BayesregError, match=r"checksum.*damaged"):
        read(stored.getvalue().replace(b"25.461", b"95.461"))


@pytest.mark.parametrize("write", [pyarrow.parquet.write_table, pyarrow.feather.write_feather])
@pytest.mark.parametrize("name", [None, "id"])
def test_stored_index_is_no_column(write, name):
    table = pd.DataFrame({"x": [1, 2], "y": [3.1, 4.9]}, pd.Index([7, 3], name=name))
    content = io.BytesIO()
    write(pyarrow.table(table), content)
    assert column_names(io.BytesIO(content.getvalue())) == ["x", "y"]
    assert read(content.getvalue()) == table.to_dict("list")
    if name:
        assert read_table(io.BytesIO(content.getvalue())).index.equals(table.index)
        assert read(content.getvalue(), columns=["id"]) == {"id": [7, 3]}
