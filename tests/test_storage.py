"""A loaded fit answers as the original did."""

import datetime
from dataclasses import replace

import arviz as az
import dask.dataframe as dd
import numpy as np
import pandas as pd
import preliz as pz
import pytest
from pandas.testing import assert_frame_equal, assert_index_equal

import bayesreg as br
from bayesreg.storage import distributions

N = 12


@pytest.fixture
def data():
    rng = np.random.default_rng(0)
    x, z = rng.uniform(1, 9, (2, N))
    g = pd.Categorical(["low", "mid", "high"] * (N // 3), ["low", "mid", "high"])
    y = 5 + 2 * x + g.codes + rng.normal(size=N)
    return pd.DataFrame({"y": y, "x": x, "z": z, "g": g, "w": rng.uniform(0.5, 2, N)})


@pytest.fixture
def reloaded(tmp_path):
    def round_trip(fit):
        fit.save(tmp_path / "fit.nc")
        return br.load(tmp_path / "fit.nc")

    return round_trip


def quick(model, **settings):
    return model.fit(**{"draws": 10, "chains": 2, "seed": 1, **settings})


def assert_same(loaded, fit, new):
    assert repr(loaded) == repr(fit)
    assert repr(loaded.model) == repr(fit.model)
    assert repr(loaded.problem.stated) == repr(fit.problem.stated)
    assert loaded.settings == fit.settings
    assert loaded.posterior.identical(fit.posterior)
    assert_frame_equal(loaded.summary(), fit.summary(), rtol=1e-12)
    assert_frame_equal(loaded.predict(new), fit.predict(new), rtol=1e-12)


@pytest.mark.parametrize(
    "formula",
    [
        "y ~ 1",
        "y ~ .",
        "y ~ log(z) + . - w",
        "y ~ . - x - z - g - w",
        "y ~ 0 + g / x",
        "log(y) ~ scale(x) + C(g, Sum) + offset(z / 100)",
        "y ~ poly(x, 2) + bs(z, df=4) + I(g == 'low')",
        "y ~ center(x) * C(g, reference='high')",
    ],
)
def test_formulas(formula, data, reloaded):
    fit = quick(br.Model(formula, data))
    loaded = reloaded(fit)
    assert_same(loaded, fit, data[:1])
    assert loaded.log_evidence() == fit.log_evidence()


@pytest.mark.parametrize(
    "prior",
    [
        br.Prior(),
        br.Prior.vague(),
        br.Prior.reference(),
        br.Prior.zellner(),
        br.Prior.zellner(7),
        br.Prior.conjugate(0, 100, br.InverseGamma(2, 3)),
        br.Prior.conjugate([5, 2, 0], [10, 3, 7], 1.5),
        br.Prior.conjugate(1, np.eye(3) + 2, br.InverseGamma(2, 3)),
        br.Prior(intercept=br.Flat(), slopes={"x": br.Normal(2, precision=3)}, sigma=br.Flat()),
        br.Prior(slopes=[br.Normal(2, sd=1), br.Flat()], sigma=1.1),
        br.Prior(slopes=br.MultivariateNormal([2, 0], [[2, 1], [1, 3]]), sigma2=br.Flat()),
        br.Prior(sigma=pz.Truncated(pz.Normal(1, 2), 0.1, None)),
    ],
    ids=repr,
)
def test_priors(prior, data, reloaded):
    fit = quick(br.Model("y ~ x + z", data, prior=prior))
    loaded = reloaded(fit)
    assert_same(loaded, fit, data[:2])
    assert type(loaded.problem.stated) is type(prior)
    np.testing.assert_array_equal(loaded.model.prior.covariance, fit.model.prior.covariance)


@pytest.mark.parametrize(
    "distribution",
    [
        pz.Gamma(mu=2, sigma=1),
        pz.InverseGamma(3, 2),
        pz.Exponential(scale=2),
        pz.StudentT(3, 1, 2),
        pz.TruncatedNormal(0, 1, 0, np.inf),
        pz.Mixture([pz.Normal(0, 1), pz.Normal(1, 5)], [0.25, 0.75]),
    ],
    ids=lambda each: type(each).__name__,
)
def test_preliz_families(distribution):
    back = distributions.decode(distributions.encode(distribution))
    assert type(back) is type(distribution)
    assert back.params_dict == distribution.params_dict


def test_sampler_statistics_and_preliz_coefficients(data, reloaded):
    """As NUTS leaves them, without the time that it takes to compile."""
    drawn = quick(br.Model("y ~ x", data))
    stats = {"diverging": drawn.draws.sigma2 > 1, "n_steps": np.arange(20).reshape(2, 10)}
    model = drawn.model.with_prior(br.Prior(slopes=pz.Laplace(0, 3)))
    fit = br.Fit(model, replace(drawn.draws, stats=stats), replace(drawn.settings, method="nuts"))
    loaded = reloaded(fit)
    assert_same(loaded, fit, data[:2])
    assert loaded.model.prior.others[1].params_dict == {"mu": 0, "b": 3}
    for name, values in stats.items():
        np.testing.assert_array_equal(loaded.draws.stats[name], values, strict=True)


@pytest.mark.parametrize("errors", [None, br.StudentT(), br.StudentT(4)])
def test_gibbs(errors, data, reloaded):
    model = br.Model("y ~ x", data, weights="w", errors=errors)
    fit = model.fit("gibbs", draws=1000, chains=2, burn_in=50, thin=3, seed=2**70)
    loaded = reloaded(fit)
    assert_same(loaded, fit, data[:2])
    assert loaded.model.sample(loaded.settings).posterior.identical(fit.posterior)


def test_updates_and_comparisons(data, reloaded):
    first = quick(br.Model("y ~ scale(x) + g", data[:6]))
    updated = first.update(data[6:9])
    loaded = reloaded(updated)
    assert_same(loaded, updated, data)
    assert_same(loaded.update(data[9:]), updated.update(data[9:]), data)
    rival = quick(br.Model("y ~ x", data[:9]))
    assert_frame_equal(
        br.compare({"a": loaded, "b": rival}), br.compare({"a": updated, "b": rival})
    )


def test_arrays_with_any_names(data, reloaded):
    x = data[["x", "z", "w"]].set_axis(["a`b ~ (c)", "chain", "mg/kg σ"], axis=1)
    fit = quick(br.rpo(x, data.y.rename("$array"), weights=data.w.to_numpy()))
    loaded = reloaded(fit)
    assert loaded.model.coefficients == tuple(x.columns)
    assert_frame_equal(loaded.predict(x, weights=2), fit.predict(x, weights=2))


DAYS = pd.date_range("2024-03-25", periods=N)


@pytest.mark.parametrize(
    "index",
    [
        pd.Index(list("abcdefghijké"), name="who"),
        pd.Index([7, 7, 3] * 4),
        pd.Index([0.5, np.nan, 2] * 4),
        pd.Index(["a", 1, ("b", 2), datetime.date(2024, 1, 2)] * 3),
        DAYS,
        DAYS.tz_localize("Europe/Lisbon"),
        DAYS.to_period("M"),
        DAYS - DAYS[0],
        pd.interval_range(0, N),
        pd.CategoricalIndex(list("bca") * 4, list("cba"), ordered=True),
        pd.MultiIndex.from_arrays([list("ab") * 6, DAYS], names=["site", "day"]),
    ],
    ids=lambda index: str(index.dtype),
)
def test_row_labels_and_dropped_rows(index, data, reloaded):
    data.loc[2, "x"] = np.nan
    with pytest.warns(br.BayesregWarning, match="1 row was dropped"):
        fit = quick(br.Model("y ~ x", data.set_axis(index)))
    loaded = reloaded(fit)
    assert_index_equal(loaded.predict().index, index.delete(2), exact=True)
    assert loaded.problem.design.rows("").columns.dropped == [index[2]]
    assert repr(loaded) == repr(fit)


def test_warnings_are_kept_and_not_raised_again(reloaded):
    with pytest.warns(br.BayesregWarning, match="perfect fit"):
        fit = quick(br.rls([1, 2, 3, 4], [3, 5, 7, 9]))
    loaded = reloaded(fit)
    assert loaded.warnings == fit.warnings
    assert loaded.predict(10)["mean"].item() == pytest.approx(21)


def test_a_streamed_fit_keeps_its_reduction_and_no_rows(data, reloaded):
    fit = quick(br.Model("y ~ scale(x) + g", dd.from_pandas(data, npartitions=2)))
    loaded = reloaded(fit)
    assert_same(loaded, fit, data)
    assert_same(reloaded(loaded.update(data[:3])), fit.update(data[:3]), data)
    assert loaded.bayes_factor("g") == fit.bayes_factor("g")
    for needs_rows in (loaded.loo, loaded.predict, loaded.check):
        with pytest.raises(br.BayesregError, match="saved without them"):
            needs_rows()


def test_an_average(data, reloaded):
    options = {"prior": br.Prior.zellner(20), "model_prior": "beta-binomial", "always": "z"}
    averaged = br.average("y ~ x + z + g", data, draws=50, seed=1, **options)
    loaded = reloaded(averaged)
    assert_same(loaded, averaged, data)
    assert loaded.inclusion.equals(averaged.inclusion)


def test_arviz_works_on_the_file(tmp_path):
    fit = br.Model("time ~ dose", br.datasets.allergy()).fit(seed=1)
    fit.save(tmp_path / "fit.nc")
    with az.from_netcdf(tmp_path / "fit.nc") as tree:
        for name, group in fit.idata.children.items():
            assert tree[name].to_dataset().equals(group.to_dataset()), name
        assert_frame_equal(az.summary(tree), az.summary(fit.idata))
        assert az.loo(tree).elpd == pytest.approx(fit.loo().elpd, abs=0.3)


def test_many_rows_are_saved_without_draws_for_each(tmp_path):
    x, noise = np.random.default_rng(1).normal(size=(2, 50_000))
    fit = br.rls(x, x + noise).fit(seed=1)
    fit.save(tmp_path / "fit.nc")
    assert (tmp_path / "fit.nc").stat().st_size < 4e6
    with az.from_netcdf(tmp_path / "fit.nc") as tree:
        assert "log_likelihood" not in tree.children
    original, loaded = (
        each.idata["log_likelihood"]["y"].isel(obs=[0, -1])
        for each in (fit, br.load(tmp_path / "fit.nc"))
    )
    assert loaded.equals(original)
