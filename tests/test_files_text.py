"""Text files as people save them: read rightly, or refused with the cause."""

import io
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from bayesreg.errors import BayesregError, BayesregWarning
from bayesreg.files import read_table

CLEAN = {"x": [1, 2, 4], "y": [1.5, 2.25, -3.0]}
ROWS = "1,1.5\n2,2.25\n4,-3\n"


def read(text, **options):
    content = text.encode() if isinstance(text, str) else text
    return read_table(io.BytesIO(content), **options)


def assert_holds(frame, expected):
    pd.testing.assert_frame_equal(frame, pd.DataFrame(expected), check_exact=True)
    assert "ambiguous" not in frame.attrs


@pytest.mark.parametrize(
    "text",
    [
        "x,y\n" + ROWS,
        "x,y\n1,1.5\n2,2.25\n4,-3",
        " x , y \n 1 , 1.5\n2, 2.25\n   \n4,−3\n,\n,\n",
        '"x" , "y"\n"1" , "1.5"\n"2" , "2.25"\n"4" , "-3"\n',
        "sep=;\nx;y\n1;1,5\n2;2,25\n4;-3\n",
        "x;y\n1;R$ 1,50\n2;R$ 2,25\n4;-R$ 3,00\n",
        "x y\n1 1,5\n2 2,25\n4 -3\n",
        "Effect of x, in 2020\n  x      y\n  1    1.5\n  2\t2.25\n  4   -3\nSource: IBGE 2020\n",
        "Exported:,2024-01-31\n\nx,y\n" + ROWS,
        "x,y\n1,1.5,\n2,2.25,\n4,-3,\n",
        "x,y\n1,1.5,,see the text\n2,2.25\n4,-3\n",
        "x;y;;x = dose\n1;1,5;;y = effect\n2;2,25\n4;-3\n",
        "x,y\n" + ROWS + "Fonte: IBGE\nDados de 2020\n",
        "x,y\n" + ROWS + "\nColetado em campo\n",
        "```csv\nx,y\n" + ROWS + "```\n",
        '"x" "y"\n"1" 1 1.5\n"2" 2 2.25\n"3" 4 -3\n',
        '"x","y"\n"1",1,1.5\n"2",2,2.25\n"3",4,-3\n',
        '"","x","y"\n"Fiat",1,1.5\n"Volvo",2,2.25\n"Ford",4,-3\n',
        ",x,y\n0,1,1.5\n1,2,2.25\n2,4,-3\n",
        "Dados, do IBGE\nx y\n1 1,5\n2 2,25\n4 -3,0\n",
        "Measures,\nx,y\n" + ROWS,
    ],
)
def test_untidy_file_gives_the_clean_table(text):
    assert_holds(read(text), CLEAN)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1.234,56", "25.461", "7"], [1234.56, 25461, 7]),
        (["1.234.567", "25.461", "7"], [1234567, 25461, 7]),
        (["1,234.56", "25,461", "7"], [1234.56, 25461, 7]),
        (["1\xa0234,5", "1 000", "7"], [1234.5, 1000, 7]),
        (["25.461", "0.461", "7"], [25.461, 0.461, 7]),
        (["25,461", "1,234", "7"], [25.461, 1.234, 7]),
        (["1,5", "2.5", "1,5E-3"], [1.5, 2.5, 0.0015]),
        (["1,5", "#N/D", "-", "", "Inf"], [1.5, np.nan, np.nan, np.nan, np.inf]),
        (["None", "-", "NA", "b"], ["None", "-", np.nan, "b"]),
        (["1,5", "abc", "2,5"], ["1.5", "abc", "2.5"]),
        (["0x10", "2", "3"], ["0x10", "2", "3"]),
        (["Sa\u0303o Jose\u0301", "São\xa0José"], ["São José", "São José"]),
        (['"two\nlines"', '"a;b"', '5" pipe'], ["two\nlines", "a;b", '5" pipe']),
        (["Alta", "Média", "Baixa", "Média"], ["Alta", "Média", "Baixa", "Média"]),
    ],
)
def test_values(cells, values):
    text = "v;n\n" + "".join(f"{cell};1\n" for cell in cells)
    assert_holds(read(text, columns=["v"]), {"v": values})


def test_single_column_with_decimal_commas():
    assert_holds(read("y\n1,5\n2,25\n-3\n"), {"y": CLEAN["y"]})


def test_table_of_words():
    assert_holds(read("a,b\nu,v\nw,\n"), {"a": ["u", "w"], "b": ["v", np.nan]})


def test_last_row_with_no_numbers_is_kept():
    frame = read("city,x,y\nNatal,1,2\nBelém,3,5\nRio de Janeiro,,\n")
    assert list(frame["city"]) == ["Natal", "Belém", "Rio de Janeiro"]


def test_stray_word_in_the_first_row_is_not_the_header():
    assert list(read("city,y\nNatal,abc\nBelém,3\nRio,4\n")["y"]) == ["abc", "3", "4"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('x,y\n"1,5",25.461\n2,3.000\n', "decimal commas"),
        ("x;y\n1;25.461\n2;3.000\n", "decimal commas"),
        ("x\ty\n1\t25.461\n2\t3.000\n", "nothing else in the file"),
    ],
)
def test_point_that_may_mark_thousands(text, cause):
    with pytest.raises(
        BayesregError, match=rf'line 2 has 25\.461.*{cause}.*decimal=",".*--decimal ,'
    ):
        read(text, columns=["y"])
    assert list(read(text, decimal=",")["y"]) == [25461, 3000]
    assert list(read(text, decimal=".")["y"]) == [25.461, 3]
    assert list(read(text, columns=["x"])) == ["x"]
    with pytest.warns(BayesregWarning, match="left as text"):
        frame = read(text)
    assert list(frame["y"]) == ["25.461", "3.000"]
    assert list(frame.attrs["ambiguous"]) == ["y"]


@pytest.mark.parametrize("text", ["x,y\n1,25.461\n2,3.000\n", "x;y\n1.5;25.461\n2;3.000\n"])
def test_point_in_a_file_of_decimal_points(text):
    assert list(read(text)["y"]) == [25.461, 3]


@pytest.mark.parametrize(
    ("text", "message", "options"),
    [
        (ROWS, r"no header.*names=\[.*--names x1,x2", {"names": ["x", "y"]}),
        ("My data\n\n" + ROWS, "no header", {"names": ["x", "y"]}),
        ("x,x\n" + ROWS, "that name 2 times.*--names x_1,x_2", {"names": ["x", "y"]}),
        ("x,y\n" + ROWS + "5", "Line 5.*cut off.*--last-line 4", {"last_line": 4}),
        ("x,y\n" + ROWS + '5,"1', "Line 5.*quote", {"last_line": 4}),
        ("x:y\n1:1.5\n2:2.25\n4:-3\n", "No column named 'x'", {"separator": ":"}),
        (("x,y\n" + ROWS + "\0" * 9).encode(), "--encoding", {"encoding": "utf-8"}),
    ],
)
def test_error_and_the_option_that_settles_it(text, message, options):
    with pytest.raises(BayesregError, match=message):
        read(text, columns=["x"])
    assert_holds(read(text, **options), CLEAN)


def test_years_as_names():
    text = "city,2019,2020\nNatal,1,2\nBelém,3,4\n"
    with pytest.raises(BayesregError, match="--header 1"):
        read(text)
    assert list(read(text, header=1)["2020"]) == [2, 4]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x,y\n(mg),(kg)\n" + ROWS, "Line 2.*units"),
        ("x,y\n-,-\n" + ROWS, "Line 2.*units"),
        ("x,y\nmg,kg\n" + ROWS, "Line 2.*units"),
        ("x,y\n" + ROWS + "Total,0.75\n", "Line 5.*Total.*left out"),
        ("x,y\n" + ROWS + "\nMédia,0.25\nFonte: IBGE\n", "Line 6.*Média.*left out"),
    ],
)
def test_units_and_totals_are_left_out_with_a_warning(text, message):
    with pytest.warns(BayesregWarning, match=message):
        assert_holds(read(text), CLEAN)


def test_last_line_keeps_a_row_that_looks_like_a_total():
    assert list(read("level,y\nAlta,1\nBaixa,2\nMédia,4\n", last_line=4)["y"]) == [1, 2, 4]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("\n \n", "empty"),
        ("x,y\n", "no rows"),
        ("x,y\n1,2\n3,4,5\n6,7\n", "Line 3.*3 fields where 2"),
        ("x,y\n1,2,5\n2,3,5\n3,4,5\n", "3 fields"),
        ("x;y\n1;2;5\n2;3;5\n3;4;5\n", "3 fields"),
        ("NA,ND\n1,2\n3,4\n", "no header"),
        ("x y z\n1 2 3\n4   6\n7 8 9\n", "Line 3.*2 fields where 3"),
        ('g,y\n"a,1\n"b",2\nc,3\n', "Line 2.*quote"),
        (bytes(range(256)) * 4, "not a spreadsheet"),
    ],
)
def test_broken_file(text, message):
    with pytest.raises(BayesregError, match=message):
        read(text)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"columns": ["Y"]}, "Did you mean 'y'. The file has: x, y"),
        ({"columns": "x"}, "list of names"),
        ({"names": ["a"]}, "1 names.*2 columns"),
        ({"names": ["a", "a"]}, "must all differ"),
        ({"decimal": ";"}, "decimal must be"),
        ({"separator": "::"}, "one character"),
        ({"encoding": "klingon"}, "No encoding"),
        ({"header": 0}, "line number"),
        ({"header": 9}, "no names"),
    ],
)
def test_wrong_option(options, message):
    with pytest.raises(BayesregError, match=message):
        read("x,y\n" + ROWS, **options)


def test_source_that_is_no_file(tmp_path):
    for source, message in [
        (tmp_path / "lost.csv", "lost.csv.*No such file"),
        (tmp_path, "folder"),
        (io.StringIO(ROWS), "binary mode"),
    ]:
        with pytest.raises(BayesregError, match=message):
            read_table(source)


def test_import_is_light():
    code = (
        "import sys, pandas; before = set(sys.modules); import bayesreg.files;"
        "print(*{name.split('.')[0] for name in set(sys.modules) - before})"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert set(loaded) - sys.stdlib_module_names == {"bayesreg"}
