"""One table gives one model, whatever holds it."""

from decimal import Decimal

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from pytest import approx

import bayesreg as br
from bayesreg import files
from bayesreg.data import inputs
from bayesreg.files import reading

LONG = 2**53


def random_table(rng):
    """Each kind of column, with gaps, and with levels in runs that a batch may lie within."""
    n = int(rng.integers(60, 90))

    def with_gaps(values, dtype=None):
        return pd.Series(values, dtype=dtype).mask(rng.random(n) < 0.03)

    table = pd.DataFrame(
        {
            "y": rng.uniform(1, 9, n).round(4),
            "x": with_gaps(rng.normal(size=n).round(4)),
            "g": with_gaps(np.resize(np.repeat(rng.permutation(["3", "B2", "A1", "ç"]), 14), n)),
            "ok": with_gaps(rng.random(n) < 0.5, "boolean"),
            "k": with_gaps(rng.choice([10, 9, 100], n), "Int64"),
            "t": with_gaps(np.datetime64("2019-01-01") + rng.integers(900, size=n).astype("m8[D]")),
        }
    )
    table.loc[: rng.integers(12), "g"] = None
    return table.set_axis(rng.permutation(n) * 3)


def by_hand(table):
    """The names and least squares estimates of FORMULA, from pandas and NumPy alone."""
    rows = table.dropna()
    columns = {"Intercept": np.ones(len(rows)), "x": rows.x}
    columns |= {f"g[T.{level}]": rows.g == level for level in sorted(set(rows.g))[1:]}
    columns |= {"ok": rows.ok, "C(k)[T.10]": rows.k == 10, "C(k)[T.100]": rows.k == 100}
    columns |= {"years(t)": (rows.t - rows.t.min()).dt.days / 365.25, "x:ok": rows.x * rows.ok}
    X = np.column_stack([np.asarray(each, dtype=float) for each in columns.values()])
    return dict(zip(columns, np.linalg.lstsq(X, np.log(rows.y))[0], strict=True))


FORMULA = "log(y) ~ . - k - t + C(k) + years(t) + x:ok"


def estimates(formula, data):
    design = inputs.from_formula(formula, data, None, {})
    return dict(zip(design.names, design.system.coefficients, strict=True))


@pytest.mark.parametrize("seed", range(5))
def test_a_table_gives_one_model_from_every_source(seed, tmp_path, monkeypatch):
    table = random_table(np.random.default_rng(seed))
    expected = approx(by_hand(table), rel=1e-8)
    paths = {suffix: tmp_path / f"table.{suffix}" for suffix in ("csv", "xlsx", "parquet")}
    table.to_csv(paths["csv"], index=False)
    table.to_excel(paths["xlsx"], index=False)
    table.to_parquet(paths["parquet"])
    sources = {
        "pandas": table,
        "Arrow": pa.Table.from_pandas(table),
        "Polars": pl.from_pandas(table).cast({"g": pl.Categorical}),
        "Polars from Parquet": pl.read_parquet(paths["parquet"]),
        "Dask": dd.from_pandas(table, 9, sort=False),
        **paths,
    }
    for name, source in sources.items():
        assert estimates(FORMULA, source) == expected, name

    monkeypatch.setattr(files, "worth_streaming", lambda path: True)
    monkeypatch.setattr(reading, "BATCH_ROWS", 7)
    for suffix in ("csv", "parquet"):
        assert estimates(FORMULA, paths[suffix]) == expected, f"streamed {suffix}"


@pytest.mark.parametrize(
    "index",
    [
        pd.Index([5, 3, 9, 1, 7, 2]),
        pd.Index(list("abcdef"), name="who"),
        pd.RangeIndex(10, 16),
        pd.MultiIndex.from_product([["p", "q"], [1, 2, 3]], names=["a", None]),
    ],
)
def test_an_index_stored_in_arrow_labels_the_rows_and_is_not_fitted(six_rows, index):
    model = br.Model("y ~ .", pa.Table.from_pandas(six_rows.set_axis(index)))
    assert model.coefficients == ("Intercept", "x")
    assert model.fit().predict().index.tolist() == index.tolist()


WORDS = ["low", "high"] * 3


@pytest.mark.parametrize(
    ("g", "other"),
    [
        (pl.Series(WORDS, dtype=pl.Categorical), "low"),
        (pa.array(WORDS).dictionary_encode(), "low"),
        (pl.Series(WORDS, dtype=pl.Enum(["low", "high"])), "high"),
        (pa.array(pd.Categorical(WORDS, ["low", "high"], ordered=True)), "high"),
    ],
)
def test_levels_are_sorted_unless_their_order_is_declared(six_rows, g, other):
    columns = {"g": g, "y": six_rows.y.to_numpy()}
    table = pl.DataFrame(columns) if isinstance(g, pl.Series) else pa.table(columns)
    for data in (table, columns):
        assert br.Model("y ~ g", data).coefficients[1] == f"g[T.{other}]"
    assert br.rls(table.select(["g"]), six_rows.y).coefficients[1] == f"g[T.{other}]"


def test_the_order_of_a_pandas_categorical_survives_arrow(six_rows):
    table = pa.Table.from_pandas(six_rows.assign(g=pd.Categorical(WORDS, ["low", "high"])))
    assert br.Model("y ~ g", table).coefficients[1] == "g[T.high]"


@pytest.mark.parametrize(
    ("first", "convert"),
    [
        (10**15, lambda codes: pd.array(codes, "Int64")),
        (LONG, lambda codes: pd.array(codes, "Int64")),
        (LONG, lambda codes: pd.Categorical(pd.array(codes, "Int64"))),
        (LONG, lambda codes: [each and Decimal(each) for each in codes]),
        (LONG, pl.Series),
        (LONG, pa.array),
        (-(2**63), pa.array),
        (10**30, list),
        (10**30, lambda codes: pl.Series(codes, dtype=pl.Int128)),
    ],
)
def test_long_codes_stay_distinct_beside_a_gap(first, convert):
    codes = convert([first, first + 1, None, first, first + 1])
    found = estimates("y ~ 0 + C(k)", {"k": codes, "y": [1, 5, 0, 2, 7]})
    assert found == approx({f"C(k)[{first}]": 1.5, f"C(k)[{first + 1}]": 6})


def test_short_codes_are_the_same_levels_with_or_without_long_ones_beside_them():
    data = pd.DataFrame({"k": [7, 7, 7, LONG + 1, LONG, LONG + 1], "y": [1.0, 2, 3, 4, 9, 6]})
    expected = {"C(k)[7]": 2, f"C(k)[{LONG}]": 9, f"C(k)[{LONG + 1}]": 5}
    assert estimates("y ~ 0 + C(k)", dd.from_pandas(data, 2)) == approx(expected)
    fit = br.Model("y ~ 0 + C(k)", data, prior=br.Prior.reference()).fit()
    assert fit.update({"k": [7], "y": [6]}).predict()["mean"].tolist() == approx(
        [3, 3, 3, 5, 9, 5, 3]
    )


@pytest.mark.parametrize("first", [LONG, 10**20])
def test_codes_that_floats_have_run_together_are_refused(six_rows, first):
    with pytest.raises(br.BayesregError, match="lost their last digits"):
        br.Model("y ~ C(k)", six_rows.assign(k=[float(first), float(first + 1), 1] * 2))


def test_int128_is_a_number(six_rows):
    table = pl.from_pandas(six_rows).cast({"x": pl.Int128})
    assert estimates("y ~ x", table) == approx({"Intercept": 9.173333, "x": 0.96})
    assert br.rls(table["x"], table["y"]).problem.design.system.coefficients[1] == approx(0.96)


@pytest.mark.parametrize(
    ("defer", "advice"),
    [(lambda d: dd.from_pandas(d, 2), "compute"), (lambda d: pl.from_pandas(d).lazy(), "collect")],
)
def test_arrays_and_new_rows_must_be_in_memory(six_rows, defer, advice):
    x, y = six_rows[["x"]], six_rows[["y"]]
    fit = br.rls(x, y).fit()
    for call in (
        lambda: br.rls(defer(x), y),
        lambda: br.rpo(x, defer(y)),
        lambda: fit.predict(defer(x)),
    ):
        with pytest.raises(br.BayesregError, match=advice):
            call()


@pytest.mark.parametrize(
    ("levels", "new"), [(["A1", "3"], 3), (["01", "02"], 2), (["FALSO", "VERDADEIRO"], True)]
)
def test_a_typed_value_finds_the_level_that_was_text(six_rows, levels, new):
    fit = br.Model("y ~ C(g)", six_rows.assign(g=levels * 3), prior=br.Prior.reference()).fit()
    assert fit.predict({"g": [new]})["mean"].item() == approx(six_rows.y[1::2].mean())
    more = fit.update({"g": [new], "y": [1.4]})
    assert more.predict()["mean"].iloc[-1] == approx(10)


def test_a_number_that_could_be_two_levels_is_refused(six_rows):
    fit = br.Model("y ~ C(g)", six_rows.assign(g=["1.1", "1.10"] * 3)).fit()
    with pytest.raises(br.BayesregError, match=r"has the number 1\.1"):
        fit.predict({"g": [1.1]})


@pytest.fixture(params=["path", "frame", "stream"])
def read(request, tmp_path, monkeypatch):
    """Gives Model a file's text in each way that has a record of how it was read."""
    monkeypatch.setattr(files, "worth_streaming", lambda path: request.param == "stream")
    monkeypatch.setattr(reading, "BATCH_ROWS", 2)

    def source(text):
        (path := tmp_path / "data.csv").write_text(text)
        return br.read_table(path) if request.param == "frame" else path

    return source


def test_what_reading_decided_reaches_the_design_and_its_saved_file(read, tmp_path):
    fit = br.Model("y ~ x", read("x;y\n1;3%\n2;5%\n3;8%\n# a note\n4;9%\n5;11%\n")).fit(draws=5)
    (later := tmp_path / "later.csv").write_text("x;y\n6,5;14%\n")
    fit.update(later).save(tmp_path / "fit.nc")
    first, loaded = (each.problem.design.reading for each in (fit, br.load(tmp_path / "fit.nc")))
    expected = [("notes", (5,)), ("percent", ("y",))]
    assert [(each.kind, each.subjects) for each in first.decisions] == expected
    expected.append(("decimal comma", ("x",)))
    assert [(each.kind, each.subjects) for each in loaded.decisions] == expected


def test_an_attribute_of_the_users_own_is_not_a_record(six_rows):
    six_rows.attrs["reading"] = "by eye"
    assert br.Model("y ~ x", six_rows).problem.design.reading is None


@pytest.mark.parametrize("days", [[13, 14, 1, 2, 3], [1, 2, 3, 4, 13]])
def test_a_files_order_of_day_and_month_serves_for_new_rows(read, days, tmp_path):
    text = "t,y\n" + "".join(f"{day:02}/03/2020,{2 * day}\n" for day in days)
    with pytest.warns(br.BayesregWarning, match="perfect fit"):
        fit = br.Model("y ~ days(t)", read(text)).fit(draws=5)
    (new := tmp_path / "new.csv").write_text("t\n01/04/2020\n")
    for rows in (new, {"t": ["01/04/2020"]}):
        assert fit.predict(rows)["mean"].item() == approx(64)
