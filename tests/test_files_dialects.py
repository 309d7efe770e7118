"""A table written in any supported dialect reads back the same."""

import csv
import io

import numpy as np
import openpyxl
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from bayesreg.files import read_table

NAMES = ["dose", "preço", "Temp (°C)", "x.1", "área útil", "y"]
WORDS = ["São Paulo", "março", "a;b", "um, dois", 'o "tal"', "Belém", "x|y", "None", "ação"]


@st.composite
def tables(draw, floats):
    rows = draw(st.integers(3, 8))
    kinds = [floats, st.integers(-(10**9), 10**9), st.sampled_from(WORDS), floats | st.just(np.nan)]
    names = draw(st.lists(st.sampled_from(NAMES), min_size=2, max_size=5, unique=True))
    columns = [
        draw(st.lists(draw(st.sampled_from(kinds)), min_size=rows, max_size=rows))
        for _ in names[1:]
    ]
    # One value with a single reading shows the decimal mark, as in any real table.
    anchor = [0.25 - row for row in range(rows)]
    columns = [[1.5, *each[1:]] if isinstance(each[0], float) else each for each in columns]
    columns.insert(draw(st.integers(0, len(columns))), anchor)
    return pd.DataFrame(dict(zip(names, columns, strict=True)))


@st.composite
def texts(draw, table):
    separator = draw(st.sampled_from(",;\t| "))
    decimal = draw(st.sampled_from(".,"))
    missing = draw(st.sampled_from(["NA", "#N/D", "-"] + [""] * (separator != " ")))
    quoting = draw(st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]))

    def spell(value):
        if isinstance(value, float):
            return missing if np.isnan(value) else repr(value).replace(".", decimal)
        return str(value)

    rows = [list(table), *([spell(each) for each in row] for row in table.astype(object).values)]
    if separator != " " and draw(st.booleans()):
        rows = [[*row, ""] for row in rows]
    if draw(st.booleans()):
        rows.insert(draw(st.integers(1, len(rows))), [])
    rows = [
        *draw(st.sampled_from([[], [["Tabela 3"], []], [["Dados do experimento"]]])),
        *rows,
        *draw(st.sampled_from([[], [[], []], [[], ["Fonte: IBGE"]]])),
    ]
    text = io.StringIO()
    ending = draw(st.sampled_from(["\n", "\r\n", "\r"]))
    csv.writer(text, delimiter=separator, quoting=quoting, lineterminator=ending).writerows(rows)
    return text.getvalue().encode(draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"])))


def assert_reads_back(content, table):
    frame = read_table(io.BytesIO(content), missing=[])  # a drawn 999 is a real value
    pd.testing.assert_frame_equal(frame, table, check_dtype=False, check_exact=True)


@settings(max_examples=200)
@given(st.data())
def test_delimited_text(data):
    table = data.draw(tables(st.floats(-1e300, 1e300)))
    assert_reads_back(data.draw(texts(table)), table)


@settings(max_examples=30)
@given(tables(st.integers(-(10**6), 10**6).map(lambda n: n / 1000)), st.integers(0, 3), st.data())
def test_spreadsheet(table, margin, data):
    book = openpyxl.Workbook()
    book.active.append(["Trabalho de econometria"])
    sheet = book.create_sheet("Dados")
    above = data.draw(st.sampled_from([[], [["Tabela 3"], []]]))
    for row in [*above, list(table), *table.astype(object).values, [], ["Fonte: IBGE"]]:
        sheet.append([None] * margin + [None if pd.isna(each) else each for each in row])
    content = io.BytesIO()
    book.save(content)
    assert_reads_back(content.getvalue(), table)


@settings(max_examples=15)
@given(tables(st.floats(allow_nan=False)))
def test_parquet(table):
    assert_reads_back(table.to_parquet(), table)
