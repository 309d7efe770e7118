"""Comments, columns without a name, stacked tables, and the record of what was decided."""

import io
import json
import re

import numpy as np
import pytest

from bayesreg.errors import BayesregError, BayesregWarning
from bayesreg.files import Record, read_table

D = {"x": [1, 2, 3, 4, 5, 6], "y": [3.1, 4.9, 7.2, 8.8, 11.1, 13.0]}


def rows(pattern, start=0, stop=6):
    pairs = list(zip(D["x"], D["y"], strict=True))[start:stop]
    return "".join(pattern.format(x=x, y=y, xx=x * x, xy=round(x * y, 1)) + "\n" for x, y in pairs)


def read(text, **options):
    return read_table(io.BytesIO(text.encode()), **options)


@pytest.mark.parametrize(
    "text",
    [
        "x;y;;\n" + rows("{x};{y};{xx};{xy}"),
        "Exercício 3;;;\nx;y;;\n" + rows("{x};{y};{xx};{xy}"),
        "x,,y,,\n" + rows("{x},{xx},{y},{xy},{xx}"),
        "# Run 12, 2020\n# gain 1.5, offset 2\nx,y\n" + rows("{x},{y}"),
        "# a comment with 3 numbers 1 2\n" * 10 + "x y\n" + rows("{x} {y}"),
        "x,y\n" + rows("{x},{y}", 0, 3) + '# changed, "probe 2\n' + rows("{x},{y}", 3),
        "x,y\n" + rows("{x},{y}", 0, 3) + "#7,99.5\n# 8,1\n" + rows("{x},{y}", 3) + "# end\n",
        "# dose,effect\nx,y\n# mg,kg\n" + rows("{x},{y}\n# next"),
        "#x;y\n" + rows("{x};{y}"),
        "x\ty\n" + rows("{x}\t{y}", 0, 1) + "## 1\t2\t3\n" + rows("{x}\t{y}", 1),
    ],
)
def test_gives_the_table(text):
    assert read(text).to_dict("list") == D


@pytest.mark.parametrize("separator", " ,;\t")
def test_header_as_numpy_writes_it(separator):
    text = io.StringIO()
    header = f"Measured in 2020\nx{separator}y"
    np.savetxt(text, np.transpose([D["x"], D["y"]]), delimiter=separator, header=header)
    assert read(text.getvalue()).to_dict("list") == D


@pytest.mark.parametrize(
    ("text", "name", "first"),
    [
        ("#,y\n" + rows("{x},{y}"), "#", 1),
        ("# of cars,y\n" + rows("{x},{y}"), "# of cars", 1),
        ("id,y\n" + rows("#{x},{y}"), "id", "#1"),
        ("id,y\n" + rows("# {x},{y}"), "id", "# 1"),
        ("colour,y\n#FF0000,1\n" + rows("red,{y}", 1), "colour", "#FF0000"),
        ("x,y\n#DIV/0!,1\n" + rows("{x},{y}", 1), "x", "#DIV/0!"),
    ],
)
def test_hash_that_is_no_comment(text, name, first):
    column = read(text, columns=[name])[name]
    assert (len(column), column[0]) == (6, first)


def test_commented_header_above_commented_units():
    assert read("# x y\n# m kg\n1 3.1\n2 4.9\n", columns=["x", "y"])["y"].tolist() == [3.1, 4.9]


def test_first_accent_beyond_the_sample_of_the_encoding(monkeypatch):
    monkeypatch.setattr("bayesreg.files.text.SAMPLE_BYTES", 100_000)
    text = "g,y\n" + "abcdefghij,1.5\nk,2.5\n" * 5_000 + "São,3\n"
    assert read_table(io.BytesIO(text.encode()))["g"].iloc[-1] == "São"
    with pytest.raises(BayesregError, match="--encoding cp1252"):
        read_table(io.BytesIO(text.encode("cp1252")))


def test_units_above_columns_without_a_name():
    with pytest.warns(BayesregWarning, match="Line 2.*units"):
        assert read("x;y;;\n(mg);(kg);;\n" + rows("{x};{y};{xx};{xy}")).to_dict("list") == D


def test_columns_without_a_name_can_be_named():
    text = "x;y;;\n" + rows("{x};{y};{xx};{xy}")
    assert read(text, names=["x", "y", "square", "product"])["square"].iloc[-1] == 36


@pytest.mark.parametrize("between", ["", "\n", "\nTabela 2\n", "Total,48.1\n\nTabela 2,\n"])
@pytest.mark.parametrize(
    "second",
    ["x,y\n7,1\n8,3\n", "a,b\n7,1\n8,3\n", "a,b,c\n7,1,2\n8,3,1\n", "x,y,z\n" + "7,1,2\n" * 9],
)
def test_advice_on_stacked_tables_works(between, second):
    text = "x,y\n" + rows("{x},{y}") + between + second
    with pytest.raises(BayesregError, match="more than one table") as caught:
        read(text)
    advice = dict(re.findall(r"(last_line|header)=(\d+)", str(caught.value)))
    assert read(text, last_line=int(advice["last_line"])).to_dict("list") == D
    assert read(text, header=int(advice["header"])).equals(read(second))


def test_settings_above_the_header_are_no_table():
    text = "Estação;Belém\nLatitude;-1.4\nAltitude;10\nx;y;z\n" + rows("{x};{y};0")
    assert read(text, columns=["x", "y"]).to_dict("list") == D


@pytest.mark.parametrize("encoding", ["utf-16-be", "utf-16-le", "utf-8"])
@pytest.mark.parametrize("mark", ["\ufeff", ""])
def test_text_longer_than_the_sample_of_its_encoding(monkeypatch, encoding, mark):
    content = (mark + "cidade,y\n" + "São João,1\nBelém,2\n" * 100).encode(encoding)
    for size in range(1_000, 1_008):
        monkeypatch.setattr("bayesreg.files.text.SAMPLE_BYTES", size)
        assert read_table(io.BytesIO(content))["cidade"].tolist() == ["São João", "Belém"] * 100


def test_record():
    assert read("x,y\n" + rows("{x},{y}")).attrs["reading"] == Record().to_json()
    text = "Vendas\nday;y;share;\n13/01/2020;1.234,5;3%;1\n14/01/2020;-9;4%;2\nTotal;1.225,5;;\n"
    with pytest.warns(BayesregWarning):
        stored = read(text, missing=[-9]).attrs["reading"]
    record = Record.from_json(json.loads(json.dumps(stored)))
    assert record.to_json() == stored
    assert record.sentences() == [
        "Line 1 was left out as titles, comments or notes.",
        "Column 4, with no name, was left out.",
        "Column 'y' was read with a decimal comma.",
        "Column 'y' was read with '.' as the thousands mark.",
        "Column 'share' was in percent, so 3.1% was read as 0.031.",
        "Column 'y' had -9, which was read as missing.",
        "Column 'day' was read as dates with the day first.",
        "Line 5 ('Total', '1.225,5') summed up other rows and was left out. If that is data, pass "
        "last_line=5 in read_table (--last-line 5 on the command line).",
    ]
    assert record.concerns() == record.sentences()[-1:]


def test_record_counts_the_lines_that_it_does_not_list():
    stored = read("x,y\n" + "# note\n" * 50 + rows("{x},{y}")).attrs["reading"]
    assert Record.from_json(stored).sentences()[0].startswith("Lines 2, 3, 4, 5, 6, 7 and 44 more")
