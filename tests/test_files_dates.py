"""Dates and times in text."""

import io

import pandas as pd
import pytest

from bayesreg.errors import BayesregError
from bayesreg.files import read_table
from bayesreg.files.dates import parse_dates


def parsed(cells, dayfirst=None):
    dates = parse_dates("t", pd.Series(cells), dayfirst)
    return dates if dates is None else dates.tolist()


@pytest.mark.parametrize(
    ("cells", "dates"),
    [
        (["01/04/1999", "13/04/1999", None, " "], ["1999-04-01", "1999-04-13", None, None]),
        (["4/1/1999", "4/13/1999 8:30"], ["1999-04-01", "1999-04-13 08:30"]),
        (["31.12.99", "01.02.00"], ["1999-12-31", "2000-02-01"]),
        (["01/01/1999", "01/01/2000"], ["1999-01-01", "2000-01-01"]),
        (["01/2020", "12/2021"], ["2020-01-01", "2021-12-01"]),
        (["2020-01", "2021-12"], ["2020-01-01", "2021-12-01"]),
        (["1500-04-22", "2020-01-02T03:04:05-03:00"], ["1500-04-22", "2020-01-02 06:04:05"]),
        (["fev/20", "Março/2020"], ["2020-02-01", "2020-03-01"]),
        (["1 de abril de 1999", "02-Dec-1999"], ["1999-04-01", "1999-12-02"]),
        (["April 1, 1999", "Dec. 2, 1999"], ["1999-04-01", "1999-12-02"]),
    ],
)
def test_dates(cells, dates):
    assert parsed(cells) == [pd.Timestamp(each) for each in dates]


@pytest.mark.parametrize(
    "cells",
    [["a", "b"], ["2020", "2021"], ["2012/13", "2013/14"], ["10-20", "20-30"], ["jan"], [None]],
)
def test_other_text_is_not_dates(cells):
    assert parsed(cells) is None


def test_order_that_the_column_does_not_show():
    cells = ["01/04/1999", "01/05/1999"]
    with pytest.raises(BayesregError, match=r"01/04/1999.*dayfirst=True.*--no-dayfirst"):
        parsed(cells)
    assert parsed(cells, True) == [pd.Timestamp("1999-04-01"), pd.Timestamp("1999-05-01")]
    assert parsed(cells, False) == [pd.Timestamp("1999-01-04"), pd.Timestamp("1999-01-05")]


@pytest.mark.parametrize(
    ("cells", "dayfirst", "message"),
    [
        (["13/04/1999", "04/14/1999"], None, "day first in 13/04/1999 and the month first"),
        (["13/04/1999", "01/04/1999"], False, "'13/04/1999'.*month first"),
        (["13/04/1999", "14/04/1999", "31/02/1999"], None, "'31/02/1999'"),
        (["1999-01-04", "13/04/1999", "14/04/1999"], None, "'1999-01-04'"),
        (["13/04/68", "13/04/69"], None, "century"),
    ],
)
def test_dates_that_disagree(cells, dayfirst, message):
    with pytest.raises(BayesregError, match=message):
        parsed(cells, dayfirst)


def read(text, **options):
    return read_table(io.BytesIO(text.encode()), **options)


def test_file_gives_dates_and_times():
    frame = read("a;b;c;d;y\n01/04/1999;01/2020;2020-01-02;08:30;1\n13/04/1999;-;;26:00:30;2\n")
    assert frame["a"].tolist() == [pd.Timestamp("1999-04-01"), pd.Timestamp("1999-04-13")]
    assert frame["b"].tolist() == [pd.Timestamp("2020-01-01"), pd.NaT]
    assert frame["c"].tolist() == [pd.Timestamp("2020-01-02"), pd.NaT]
    assert frame["d"].dt.total_seconds().tolist() == [30_600, 93_630]


def test_ambiguous_dates_stay_text_without_a_word():
    text = "t;y\n01/04/1999;1\n01/05/1999;2\n"
    assert read(text, columns=["t"])["t"].tolist() == ["01/04/1999", "01/05/1999"]
    assert read(text, dayfirst=True)["t"].dt.month.tolist() == [4, 5]
    assert read(text, dayfirst=False)["t"].dt.day.tolist() == [4, 5]


def test_harvests_are_not_months():
    assert read("t;y\n2009/10;1\n2010/11;2\n")["t"].tolist() == ["2009/10", "2010/11"]
    assert read("t;y\n2009/10;1\n2009/11;2\n")["t"].dt.month.tolist() == [10, 11]


def test_ratios_are_not_times():
    assert read("dilution,y\n1:10,1\n1:20,2\n")["dilution"].tolist() == ["1:10", "1:20"]
