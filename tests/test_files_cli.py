"""The command line's options for reading a file."""

import json

import pandas as pd
import pytest

from bayesreg.cli import main

DATED = "t;y\n01/02/2020;3,1\n02/02/2020;4,9\n03/02/2020;7,2\n04/02/2020;8,8\n"
CODED = "x,y\n1,3.1\n2,4.9\n3,7.2\n4,8.8\n5,11.1\n6,13.0\n7,-9999\n8,-9999\n"


@pytest.fixture
def run(tmp_path, capsys):
    def run(command, text, *words):
        (tmp_path / "data.csv").write_text(text)
        with pytest.raises(SystemExit) as stopped:
            main([command, str(tmp_path / "data.csv"), *words, "--prior", "reference", "--json"])
        printed = capsys.readouterr()
        return printed.err if stopped.value.code else json.loads(printed.out)

    return run


def test_missing(run):
    assert "pass --missing -9999. If it is a real value, pass --missing none." in run(
        "fit", CODED, "y ~ x"
    )
    summary = run("fit", CODED, "y ~ x", "--missing", "-9999", "--missing", "X")["summary"]
    assert summary["beta[x]"]["mean"] == pytest.approx(1.991429)
    assert run("fit", CODED, "y ~ x", "--missing", "none")["n"] == 8


def test_dayfirst(run):
    assert "--no-dayfirst" in run("fit", DATED, "y ~ days(t)")
    summary = run("fit", DATED, "y ~ days(t)", "--dayfirst")["summary"]
    assert summary["beta[days(t)]"]["mean"] == pytest.approx(1.94)
    summary = run("fit", DATED, "y ~ days(t)", "--no-dayfirst")["summary"]
    assert summary["beta[days(t)]"]["mean"] == pytest.approx(1.94 / 30.2, rel=1e-3)


def test_date_to_predict(run):
    printed = run("predict", DATED, "y ~ days(t)", "--dayfirst", "--at", "t=05/02/2020")
    assert printed["predictions"][0]["mean"] == pytest.approx(6 + 2.5 * 1.94)


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_dayfirst_where_formulas_lack_different_rows(tmp_path, capsys, suffix):
    days = [f"0{day}/02/2020" for day in range(1, 9)]
    y = [3.1, 4.9, 7.2, 8.8, 11.1, 13.0, 15.2, 16.8]
    table = pd.DataFrame({"t": days, "z": [None, 4, 1, 5, 9, 2, 6, 5], "y": y})
    path = tmp_path / f"data.{suffix}"
    getattr(table, f"to_{suffix}")(path, index=False)
    with pytest.raises(SystemExit):
        main(["compare", str(path), "y ~ days(t)", "y ~ z", "--dayfirst", "--json"])
    assert json.loads(capsys.readouterr().out)["n"] == 7
