"""Files read batch by batch. Batches are made small here, so that short files have many."""

import numpy as np
import pandas as pd
import pytest

from bayesreg.errors import BayesregError, BayesregWarning
from bayesreg.files import column_names, read_batches, read_table, worth_streaming

ROWS = 2_500


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr("bayesreg.files.reading.BATCH_ROWS", 1_000)
    monkeypatch.setattr("bayesreg.files.delimited.BLOCK_CELLS", 700)


@pytest.fixture
def table():
    rng = np.random.default_rng(1)
    return pd.DataFrame(
        {
            "x": rng.normal(size=ROWS) * 10.0 ** rng.integers(-30, 30, ROWS),
            "g": rng.choice(["a", "b;c", "two\nlines"], ROWS),
            "n": rng.integers(100, size=ROWS),
        }
    )


@pytest.mark.parametrize(
    "write",
    [
        lambda table, path: table.to_csv(path),
        lambda table, path: table.to_csv(path, sep=";", decimal=",", encoding="utf-16"),
        lambda table, path: table.to_parquet(path, row_group_size=700),
    ],
)
def test_batches_hold_the_table(tmp_path, table, write):
    path = tmp_path / "data"
    write(table, path)
    batches = list(read_batches(path, ["g", "x"]))
    assert [len(batch) for batch in batches] == [1_000, 1_000, 500]
    whole = pd.concat(batches, ignore_index=True)
    pd.testing.assert_frame_equal(whole, table[["g", "x"]], check_exact=True)
    pd.testing.assert_frame_equal(read_table(path), table, check_exact=True)
    assert column_names(path) == ["x", "g", "n"]


def long_file(tmp_path, usual, last):
    path = tmp_path / "long.csv"
    path.write_text("x,y\n" + f"{usual}\n" * ROWS + last + "\n", "utf-8")
    return path


@pytest.mark.parametrize(
    ("usual", "last", "message"),
    [
        ("1,2.5", "1,abc", "line 2502 has 'abc'"),
        ("1,2.5", "1,2,5", "Line 2502.*3 fields"),
        ("1,2.125", '1,"2,5"', "line 2 has 2.125.*--decimal"),
        ("1,2.125", '1,"1.002,5"', "line 2 has 2.125.*--decimal"),
    ],
)
def test_later_batch_that_contradicts_the_head(tmp_path, usual, last, message):
    with pytest.raises(BayesregError, match=message):
        list(read_batches(long_file(tmp_path, usual, last), ["x", "y"]))


def test_column_of_words_stays_text_in_a_batch_of_digits(tmp_path):
    path = tmp_path / "codes.csv"
    path.write_text("x,code\n" + "1,a\n" * 1_000 + "1,07\n" * 1_000)
    assert set(pd.concat(read_batches(path, ["code"]))["code"]) == {"a", "07"}


def test_footer_is_left_out(tmp_path):
    path = long_file(tmp_path, "1,2", "Total,5000\n\nFonte: IBGE")
    with pytest.warns(BayesregWarning, match="Line 2502"):
        assert sum(batch["y"].sum() for batch in read_batches(path, ["y"])) == 5_000


def test_worth_streaming(tmp_path, table, monkeypatch):
    paths = [tmp_path / "data.csv", tmp_path / "data.parquet"]
    table.to_csv(paths[0])
    table.to_parquet(paths[1])
    assert not any(map(worth_streaming, paths))
    monkeypatch.setattr("bayesreg.files.reading.STREAMING_BYTES", 20_000)
    assert all(map(worth_streaming, paths))


@pytest.mark.parametrize(
    "runs",
    [["3", "A1", "B2"], ["A1", "B2", "3"], ["", "", "a"], ["", "TRUE", "FALSE"], ["1", "2", "3"]],
)
def test_values_in_runs_are_as_in_memory(tmp_path, runs):
    path = tmp_path / "runs.csv"
    path.write_text("x,g\n" + "".join(f"1,{value}\n" * 1_000 for value in runs))
    streamed = pd.concat(read_batches(path, ["g"]))["g"]
    assert streamed.dropna().tolist() == read_table(path)["g"].dropna().tolist()


def test_order_of_dates_carries_over(tmp_path):
    path = tmp_path / "dates.csv"
    path.write_text("x,t\n" + "1,13/01/2020\n" * 1_000 + "1,01/02/2020\n" * 1_000)
    assert pd.concat(read_batches(path, ["t"]))["t"].iloc[-1] == pd.Timestamp("2020-02-01")


def test_last_batch_has_the_whole_record(tmp_path):
    path = tmp_path / "long.csv"
    path.write_text("x;y\n" + "1;2\n" * 2_999 + "1;2,5\n# end\nFonte: IBGE\n")
    *_, last = read_batches(path, ["y"])
    assert len(last.attrs["reading"]) == 2
    assert last.attrs["reading"] == read_table(path, columns=["y"]).attrs["reading"]


def test_code_is_judged_by_the_whole_column(tmp_path):
    usual = "1,2\n1,3\n" * 600 + "1,999"
    assert len(
        pd.concat(read_batches(long_file(tmp_path, "1,2", usual + "\n" + "1,800\n" * 2_000), ["y"]))
    )
    with pytest.raises(BayesregError, match="--missing 999"):
        list(read_batches(long_file(tmp_path, "1,2", usual), ["y"]))
