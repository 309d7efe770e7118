"""Files read in batches, and Dask frames, against the same data in memory."""

import os

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from pytest import approx

import bayesreg as br
from bayesreg import files
from bayesreg.files import reading

FORMULA = "log(y) ~ scale(x) * g + I(center(log(w))**2)"


@pytest.fixture(scope="module")
def data():
    rng, n = np.random.default_rng(0), 250_000
    frame = pd.DataFrame(
        {"x": np.linspace(0, 9, n), "w": rng.uniform(1, 2, n), "g": rng.choice(["m", "z"], n)}
    )
    # The reference level first appears in the last batch.
    frame.loc[n - 5 :, ["g", "x"]] = [["a", x] for x in range(5)]
    frame["y"] = np.exp(1 + frame.x / 5 + rng.normal(size=n))
    frame.loc[[7, 200_000], "x"] = np.nan
    return frame


def model_of(source, formula=FORMULA):
    with pytest.warns(br.BayesregWarning, match="2 rows were dropped"):
        return br.Model(formula, source, weights="w")


@pytest.fixture(scope="module")
def in_memory(data):
    return model_of(data).fit(seed=1)


@pytest.fixture
def always_stream(monkeypatch):
    monkeypatch.setattr(files, "worth_streaming", lambda path: True)


@pytest.mark.usefixtures("always_stream")
@pytest.mark.parametrize("suffix", ["parquet", "csv"])
def test_a_streamed_file_gives_the_in_memory_fit(data, in_memory, tmp_path, suffix):
    path = tmp_path / f"data.{suffix}"
    getattr(data, f"to_{suffix}")(path, index=False)
    fit = model_of(path).fit(seed=1)
    assert fit.problem.design.streamed
    pd.testing.assert_frame_equal(fit.summary(), in_memory.summary(), rtol=1e-9)
    pd.testing.assert_frame_equal(fit.predict(data[-3:]), in_memory.predict(data[-3:]), rtol=1e-9)
    if suffix == "parquet":
        np.testing.assert_allclose(fit.loo().elpd_i, in_memory.loo().elpd_i, rtol=1e-7)
        np.testing.assert_allclose(
            *(each.update(data[:5]).log_evidence() for each in (fit, in_memory))
        )
        assert "posterior" in fit.idata


@pytest.mark.usefixtures("always_stream")
def test_what_streaming_cannot_do_is_refused_by_name(data, tmp_path):
    path = tmp_path / "data.parquet"
    data.to_parquet(path)
    with pytest.raises(br.BayesregError, match=r"poly\(x, 2\) needs all the rows in memory"):
        br.Model("y ~ poly(x, 2)", path)
    fit = model_of(path, "y ~ x").fit()
    with pytest.raises(br.BayesregError, match=r"check\(\) needs all the rows"):
        fit.check()
    data[:100].to_parquet(path)
    with pytest.raises(br.BayesregError, match="has changed"):
        fit.model.fit().loo()


def die_once(partition, marker, partition_info=None):
    if partition_info["number"] == 5 and not marker.exists():
        marker.touch()
        os._exit(1)
    return partition


def test_dask_workers_give_the_in_memory_fit_even_if_one_is_killed(data, in_memory, tmp_path):
    marker = tmp_path / "killed"
    frame = dd.from_pandas(data, npartitions=11)
    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": None,
    }
    with LocalCluster(processes=True, **options) as cluster, Client(cluster):
        whole = model_of(frame).fit(seed=1)
        wounded = model_of(frame.map_partitions(die_once, marker, meta=frame._meta)).fit(seed=1)
    assert marker.exists()
    for fit in (whole, wounded):
        pd.testing.assert_frame_equal(fit.summary(), in_memory.summary(), rtol=1e-9)


@pytest.fixture(params=["stream", "dask"])
def in_batches(request, tmp_path, monkeypatch):
    """Puts a table in a file, and gives what reads it ten rows at a time."""
    path = tmp_path / "data.parquet"
    monkeypatch.setattr(files, "worth_streaming", lambda path: True)
    monkeypatch.setattr(reading, "BATCH_ROWS", 10)

    def write(table):
        options = {"compression": None, "use_dictionary": ["g"], "write_statistics": False}
        table.to_parquet(path, index=False, row_group_size=10, **options)
        return path if request.param == "stream" else dd.read_parquet(path, split_row_groups=True)

    return write


@pytest.fixture
def thirty():
    rng = np.random.default_rng(0)
    x = np.linspace(3, -2, 30)
    return pd.DataFrame({"x": x, "y": 1 / (x + rng.normal(0, 0.1, 30)), "g": ["a", "b"] * 15})


def test_a_sign_is_learnt_from_every_batch_and_from_later_rows(thirty, in_batches):
    prior = br.Prior.reference()
    streamed = br.Model("I(1 / y) ~ x", in_batches(thirty), prior=prior).fit()
    updated = br.Model("I(1 / y) ~ x", thirty[:10], prior=prior).fit().update(thirty[10:])
    expected = 1 / np.polyval(np.polyfit(thirty.x, 1 / thirty.y, 1), -2)
    for fit in (streamed, updated):
        assert fit.predict({"x": [-2]}, original_scale=True)["median"].item() == approx(expected)


@pytest.mark.parametrize("levels", [["A1", "B2", "3"], ["3", "B2", "A1"]])
def test_a_batch_of_levels_that_look_like_numbers_is_not_refused(thirty, in_batches, levels):
    table = thirty.assign(g=np.repeat(levels, 10))
    found = br.Model("y ~ 0 + g", in_batches(table)).problem.design.system.coefficients
    assert found == approx(table.groupby("g").y.mean().to_numpy())


def test_numbers_stored_as_text_are_refused_though_they_start_with_words(thirty, in_batches):
    with pytest.raises(br.BayesregError, match="numbers stored as text"):
        br.Model("y ~ g", in_batches(thirty.assign(g=np.repeat(["low", "1,5", "2,5"], 10))))


@pytest.mark.parametrize("right", ["g", "I(g == 'b')", "C(g)"])
def test_text_may_be_missing_from_whole_batches(thirty, in_batches, right):
    table = thirty.assign(g=thirty.g.where(thirty.index // 10 == 1))
    with pytest.warns(br.BayesregWarning, match="20 rows were dropped"):
        model = br.Model(f"y ~ {right}", in_batches(table))
    a, b = table.groupby("g").y.mean()
    assert model.problem.design.system.coefficients == approx([a, b - a])


@pytest.mark.parametrize(
    "change",
    [
        lambda d: d.assign(y=d.y.mask(d.index == 29, 1.0)),
        lambda d: d.assign(x=-d.x, y=-d.y),
        lambda d: d.assign(y=d.y.to_numpy()[[1, 0, *range(2, 30)]]),
        lambda d: d.assign(g=["b", "a"] * 15),
        lambda d: d[:20],
        lambda d: d.rename(columns={"x": "z"}),
    ],
)
def test_a_file_rewritten_under_its_old_date_is_noticed(thirty, in_batches, tmp_path, change):
    fit = br.Model("y ~ x + g", in_batches(thirty)).fit()
    before = (path := tmp_path / "data.parquet").stat()
    in_batches(change(thirty))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert path.stat().st_size == before.st_size or len(change(thirty)) < 30
    with pytest.raises(br.BayesregError, match="has changed"):
        fit.loo()


def test_a_declared_order_survives_batches_that_lack_some_levels(thirty, in_batches):
    g = pd.Categorical(np.repeat(["high", "low", "mid"], 10), ["low", "mid", "high"])
    model = br.Model("y ~ g", in_batches(thirty.assign(g=g)))
    assert model.coefficients == ("Intercept", "g[T.mid]", "g[T.high]")


def test_dasks_own_failure_comes_with_its_advice(thirty, tmp_path):
    thirty.assign(g=["3"] * 29 + ["A1"]).to_csv(tmp_path / "data.csv")
    with pytest.raises(br.BayesregError, match=r"(?s)Dask could not compute.*dtype="):
        br.Model("y ~ g", dd.read_csv(tmp_path / "data.csv"))
