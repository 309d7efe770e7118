import csv
import io
import pickle
import re
import sys

import openpyxl
import pandas as pd
import pytest

import bayesreg as br
from bayesreg.display import Table

NAME = "<b>R$ 5% & a_b|c</b>"


@pytest.fixture
def fit(six_rows):
    return br.Model(f"y ~ `{NAME}`", six_rows.rename(columns={"x": NAME})).fit(seed=1)


def test_users_text_is_escaped_in_every_notebook_output(fit):
    results = [
        fit,
        fit.model,
        fit.model.prior,
        fit.summary(),
        fit.model.sensitivity(),
        fit.rope(NAME, 0, 1),
    ]
    results += [br.compare({NAME: fit, "same": fit}), fit.model.validate(seed=1, nuts=False)]
    for result in results:
        page = result._repr_html_()
        assert "<table" in page
        assert "&lt;b&gt;R$ 5% &amp; a_b|c&lt;/b&gt;" in page
        assert "<b>" not in page


def test_tables_export_with_names_escaped(fit):
    assert r"beta\[\<b\>R\$ 5% \& a\_b\|c\</b\>\] |" in fit.summary().to_markdown()
    assert r"R\$ 5\% \& a\_b\textbar{}c" in fit.summary().to_latex()
    assert Table({"=a": [-1.5], "b": ["@x"]}, index=["+c"]).to_csv() == ",'=a,b\n'+c,-1.5,'@x\n"


def test_narrow_intervals_far_from_zero_keep_their_ends_apart(six_rows):
    text = repr(br.rls(six_rows.x, six_rows.y + 1e6, prior=br.Prior.reference()).fit())
    assert " 1000008.65 " in text  # 9.1733 − 2.7764 × 0.18927


def test_a_long_table_prints_its_ends():
    text = repr(Table({"a": range(1000)}))
    assert "(980 more)" in text
    assert text.endswith("999")


def test_a_fit_can_be_sent_to_another_process(fit):
    pd.testing.assert_frame_equal(pickle.loads(pickle.dumps(fit)).summary(), fit.summary())


@pytest.fixture
def table():
    index = pd.Index(["=1+0", "a_b", "two\nlines"], name="@row")
    return Table({"ess_bulk": [1.234, 2.0, 3.0], "text": ["=2+0", "c_d", "e"]}, index=index)


DERIVED = {
    "head": lambda table: table.head(),
    "round": lambda table: table.round(2),
    "slice": lambda table: table[:3],
    "columns": lambda table: table[["ess_bulk"]],
    "mask": lambda table: table[table.ess_bulk > 0],
    "transpose": lambda table: table.T,
    "copy": lambda table: table.copy().sort_index(),
    "reset": lambda table: table.reset_index().astype({"@row": "category"}),
    "concat": lambda table: pd.concat({"=k": table}),
    "column": lambda table: table["ess_bulk"] * 2,
    "column to frame": lambda table: table["text"].to_frame(),
}


@pytest.mark.parametrize("how", DERIVED)
def test_text_stays_text_in_derived_tables(table, how):
    derived = DERIVED[how](table)
    cells = [cell for row in csv.reader(io.StringIO(derived.to_csv())) for cell in row]
    assert "'=1+0" in cells
    assert not [cell for cell in cells if cell.startswith(("=", "@"))]
    assert r"a\_b" in derived.to_latex()
    assert not re.search(r"[^\\]_", derived.to_latex())
    for text in (derived.to_latex(), derived.to_markdown()):
        assert "two lines" in text


def test_a_workbook_gets_no_formula(table, tmp_path):
    table.head().to_excel(tmp_path / "table.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "table.xlsx").active
    assert {cell.data_type for row in sheet for cell in row} == {"s", "n"}


def test_a_derived_table_prints_as_pandas_does_and_leaves_the_notes(table):
    assert repr(table.noting("A note.").round(1)) == repr(pd.DataFrame(table).round(1))


def test_exports_take_pandas_options(table):
    latex = table.head().to_latex(columns=["ess_bulk"], formatters={"ess_bulk": "{:.1f}".format})
    assert r"a\_b & 2.0 \\" in latex
    assert r"a\_b &" in table.head().to_latex(escape=True)
    assert "a_b &" in table.head().to_latex(escape=False)


def test_exporting_leaves_the_table_as_it_was(table):
    table.to_csv()
    assert (table.index[0], table["text"].iloc[0]) == ("=1+0", "=2+0")


def test_results_print_on_a_console_without_greek(fit, monkeypatch):
    console = io.TextIOWrapper(io.BytesIO(), "cp1252")
    monkeypatch.setattr(sys, "stdout", console)
    ols = fit.model.ols()
    print(fit, fit.check(), ols, ols.working(), ols.line(), [Table({"ação σ": [1]})], flush=True)
    assert r"ação \N{GREEK SMALL LETTER SIGMA}" in console.buffer.getvalue().decode("cp1252")
