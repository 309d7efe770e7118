"""How numbers are spelled: decimal marks, percentages and codes for a missing value."""

import io

import numpy as np
import pandas as pd
import pytest

import bayesreg as br
from bayesreg.errors import BayesregError, BayesregWarning
from bayesreg.files import Record, read_table
from bayesreg.files.numerals import is_number


@pytest.mark.parametrize(
    "text",
    ["7", " -1.5e3 ", "1.234,5", "1\xa0234", ",5", "−R$ 3,00", "$-3", "3,1 %", "(12)", "5 €"],
)
def test_number(text):
    assert is_number(text)


@pytest.mark.parametrize("text", ["", "-", "A1", "1.2.3", "10-20", "01/2020", "5 kg", "%"])
def test_no_number(text):
    assert not is_number(text)


def read(text, **options):
    return read_table(io.BytesIO(text.encode()), **options)


def sentences(frame):
    return Record.from_json(frame.attrs["reading"]).sentences()


@pytest.mark.parametrize(
    ("text", "decimal", "values"),
    [
        ('y,share\n"98.250","0,36%"\n"7.125","1,5%"\n', ",", [98_250, 7_125]),
        ('y,price\n"98.250","R$ 3,5"\n"7.125","R$ 4"\n', ",", [98_250, 7_125]),
        ('y,area\n"98.250","1.234.567"\n"7.125","12"\n', ",", [98_250, 7_125]),
        ("y\n850\n990\n1.060\n1.130\n", ",", [850, 990, 1_060, 1_130]),
        ("x,y\n0.5,850\n1.5,990\n2.5,1.061\n", ",", [850, 990, 1_061]),
        ("x;y\n1;850\n2;990\n3;1,060\n", ".", [850, 990, 1_060]),
        ("x,y\n1,R$ 1.500\n2,R$ 2.750\n", ",", [1_500, 2_750]),
        ("x,y\n" + "1,2.125\n" * 1_500 + '"0,5",2.125\n', ",", [2_125] * 1_501),
    ],
)
def test_mixed_evidence_of_the_decimal_mark(text, decimal, values):
    with pytest.raises(BayesregError, match=f"'y' is ambiguous.*--decimal {decimal}"):
        read(text, columns=["y"])
    frame = read(text, columns=["y"], decimal=decimal)
    assert frame["y"].tolist() == values
    assert "as the thousands mark" in sentences(frame)[-1]


@pytest.mark.parametrize("cells", ["1.125 2 3.375", "0 1.250 2.500", "850 1.060 2.5"])
def test_three_decimal_places_beside_whole_numbers(cells):
    frame = read("x,y\n" + "".join(f"7,{cell}\n" for cell in cells.split()))
    assert frame["y"].tolist() == [float(cell) for cell in cells.split()]
    assert sentences(frame) == []


def test_percentages():
    frame = read("x;rate\n1;3,10%\n2;-0,7 %\n3;120%\n4;0\n5;-\n")
    np.testing.assert_array_equal(frame["rate"], [0.031, -0.007, 1.2, 0, np.nan])
    assert "Column 'rate' was in percent, so 3.1% was read as 0.031." in sentences(frame)


@pytest.mark.parametrize("cells", [("3,1%", "2,5"), ("R$ 3", "US$ 4")])
def test_two_units_in_one_column(cells):
    with pytest.raises(BayesregError, match=r"line 2 has .* line 3 has .*one unit"):
        read("x;y\n1;{}\n2;{}\n".format(*cells), columns=["y"])


Y = [3.1, 4.9, 7.2, 8.8, 11.1, 13.0]


def with_y(values):
    return pd.DataFrame({"x": range(len(values)), "y": values})


@pytest.mark.parametrize("code", [-9999, -999.99, -99, 999, 99999])
@pytest.mark.parametrize(
    "write",
    [
        lambda table: table.to_csv(index=False).encode(),
        lambda table: table.to_csv(index=False, sep=";", decimal=",").encode(),
        lambda table: table.astype("float32").to_parquet(),
    ],
)
def test_code_for_a_missing_value(code, write):
    content = write(with_y([*Y, code, code]))
    with pytest.raises(BayesregError, match=rf"missing=\[{code}\].*--missing {code} "):
        read_table(io.BytesIO(content), columns=["y"])
    for missing in ([code], [str(code)], {"y": [code]}):
        frame = read_table(io.BytesIO(content), missing=missing)
        np.testing.assert_allclose(frame["y"], [*Y, np.nan, np.nan], rtol=1e-7)
        assert f"Column 'y' had {code}, which was read as missing." in sentences(frame)
    assert read_table(io.BytesIO(content), missing=[])["y"].iloc[-1] == pytest.approx(code)


def test_code_stops_only_a_model_that_uses_its_column():
    with pytest.warns(BayesregWarning, match="-9999"):
        frame = read(with_y([*Y, -9999]).to_csv())
    assert br.Model("x ~ 1", frame)
    with pytest.raises(BayesregError, match="-9999"):
        br.Model("y ~ x", frame)


def test_negative_code_beside_values_that_do_not_vary():
    with pytest.raises(BayesregError, match="it has -9999,"):
        read(with_y([0, 0, -9999]).to_csv(), columns=["y"])


def test_one_named_code_does_not_excuse_another():
    with pytest.raises(BayesregError, match="it has 999,"):
        read(with_y([*Y, -9999, 999]).to_csv(), columns=["y"], missing=[-9999])


@pytest.mark.parametrize(
    "values",
    [
        [450, 720, 999, 1300],
        [310, 450, 720, 999],
        [19, 29, 49, 999],
        [21, 35, 80, 99],
        [-99, -20, 45, 9],
    ],
)
def test_real_nines(values):
    assert read(with_y(values).to_csv())["y"].tolist() == values


def test_other_code_does_not_hide_the_nines():
    with pytest.raises(BayesregError, match="it has -9999,"):
        read("y\n3.1\n4.9\n7.2\n8.8\n-9999\n-8888\n", columns=["y"])


def test_nines_within_reach_of_the_other_values_are_real():
    assert read("purity\n99.9\n90.1\n91.2\n99.9\n92\n")["purity"].max() == 99.9


def test_words_for_a_missing_value():
    frame = read("g;y\na;1,5\nsem dado;sem dado\nb;X\nc;2\n", missing=["sem dado", "X"])
    assert frame.isna().to_numpy().tolist() == [[0, 0], [1, 1], [0, 1], [0, 0]]
    assert frame["y"].sum() == 3.5


@pytest.mark.parametrize("words", [("TRUE", "FALSE"), ("True", "False"), ("VERDADEIRO", "FALSO")])
def test_booleans(words):
    frame = read("a,b,x\n{0},{0},1\n{1},,2\n".format(*words))
    assert frame["a"].dtype == bool
    assert frame["a"].tolist() == [True, False]
    assert frame["b"].tolist() == [True, pd.NA]
