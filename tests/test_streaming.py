"""Files read in batches, and Dask frames, against the same data in memory."""

import os

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster

import bayesreg as br
from bayesreg import files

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
