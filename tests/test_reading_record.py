"""What reading a file decided is shown wherever a fit to it is."""

import html
import json

import pandas as pd
import pytest

import bayesreg as br
from bayesreg.cli import main
from bayesreg.errors import BayesregWarning

pytestmark = pytest.mark.filterwarnings("ignore::bayesreg.errors.BayesregWarning")

TEXT = """uf;x;z;y
a;1;5%;3,1
b;2;3%;4,9
c;3;8%;7,2
d;4;1%;8,8
e;5;4%;11,1
f;6;6%;13,0
Brasil;21;27%;48,1
"""
REMARK = "Column 'y' was read with a decimal comma."
CONCERN = "Line 8 ('Brasil', '21', '27%', '48,1') summed up other rows and was left out."


@pytest.fixture
def path(tmp_path):
    (tmp_path / "data.csv").write_text(TEXT)
    return tmp_path / "data.csv"


def unwrapped(text):
    return " ".join(str(text).split())


def assert_tells(result):
    assert unwrapped(result).count(REMARK) == 1
    assert unwrapped(result).count(CONCERN) == 1
    assert sum(each.startswith(CONCERN) for each in result.warnings) == 1
    assert REMARK not in result.warnings


def run(capsys, *words):
    with pytest.raises(SystemExit) as stopped:
        main(list(map(str, words)))
    printed = capsys.readouterr()
    assert not stopped.value.code, printed.err
    return printed


@pytest.mark.parametrize("load", [str, lambda path: br.read_table(path, columns=["x", "y"])])
def test_fit(path, load):
    with pytest.warns(BayesregWarning, match="Line 8") as caught:
        fit = br.Model("y ~ x", load(path), prior=br.Prior.reference()).fit()
    assert len(caught) == 1
    assert fit.summary().loc["beta[x]", "mean"] == pytest.approx(1.991429)
    assert_tells(fit)
    assert REMARK in unwrapped(fit.model)


def test_plain_file_leaves_no_remark(tmp_path):
    table = pd.DataFrame({"x": [1, 2, 3, 4, 5], "y": [3.1, 4.9, 7.2, 8.8, 11.1]})
    table.to_csv(tmp_path / "data.csv", index=False)
    fits = [br.Model("y ~ x", data).fit(seed=1) for data in (table, tmp_path / "data.csv")]
    assert str(fits[0]) == str(fits[1])


def test_saved_fit(path, tmp_path):
    br.Model("y ~ x", path).fit().save(tmp_path / "fit.nc")
    path.unlink()
    assert_tells(br.load(tmp_path / "fit.nc"))


def test_updated_fit(path):
    assert_tells(br.Model("y ~ x", path).fit().update({"x": [7], "y": [15.1]}))


def test_streamed_fit(path, monkeypatch):
    monkeypatch.setattr("bayesreg.files.reading.STREAMING_BYTES", 0)
    monkeypatch.setattr("bayesreg.files.reading.BATCH_ROWS", 2)
    assert_tells(br.Model("y ~ x", path).fit())


def test_average(path):
    average = br.average("y ~ x + z", path)
    assert "Column 'z' was in percent" in unwrapped(average)
    assert_tells(average)


def test_sheet_is_named(tmp_path):
    with pd.ExcelWriter(tmp_path / "data.xlsx") as book:
        pd.DataFrame({"u": [1, 2]}).to_excel(book, sheet_name="Outra", index=False)
        table = pd.DataFrame({"x": [1, 2, 3, 4, 5], "y": [3.1, 4.9, 7.2, 8.8, 11.1]})
        table.to_excel(book, sheet_name="Dados", index=False)
    assert "from sheet 'Dados'" in unwrapped(br.Model("y ~ x", tmp_path / "data.xlsx").fit())


def test_report(path, tmp_path):
    br.Model("y ~ x", path).fit().report(tmp_path / "report.html", nuts=False)
    page = unwrapped(html.unescape((tmp_path / "report.html").read_text("utf-8")))
    assert REMARK in page
    assert CONCERN in page


@pytest.mark.parametrize(
    "words",
    [
        ["fit", "y ~ x"],
        ["compare", "y ~ x", "y ~ 1"],
        ["average", "y ~ x"],
        ["predict", "y ~ x", "--at", "x=2"],
    ],
)
def test_command(path, capsys, words):
    printed = run(capsys, words[0], path, *words[1:])
    assert unwrapped(printed.err).count(CONCERN) == 1
    if words[0] in ("fit", "average", "compare"):
        assert REMARK in unwrapped(printed.out)


def test_command_in_json(path, capsys):
    printed = json.loads(run(capsys, "fit", path, "y ~ x", "--json").out)
    assert REMARK in printed["reading"]
    assert any(each.startswith(CONCERN) for each in printed["warnings"])
