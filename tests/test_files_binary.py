"""Spreadsheets and Parquet."""

import decimal
import io

import openpyxl
import pandas as pd
import pytest

from bayesreg.errors import BayesregError
from bayesreg.files import column_names, read_table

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
