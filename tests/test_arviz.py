import pickle
import tracemalloc

import arviz as az
import matplotlib.pyplot as plt
import numpy as np
import pytest
import xarray as xr
from oracle import NOISE, example
from pytest import approx
from scipy import stats

import bayesreg as br

PROPER = br.Prior(coefficients=br.Normal(0, sd=10), sigma2=NOISE)


@pytest.fixture(scope="module", params=["exact", "gibbs", "nuts"])
def fit(request):
    return br.Model("y ~ x + z", example(60), prior=PROPER).fit(request.param, seed=1, draws=500)


def test_the_layout_is_the_same_for_every_engine(fit):
    idata = fit.idata
    assert type(idata) is xr.DataTree
    assert set(idata.children) - {"sample_stats"} == {
        *("posterior", "log_likelihood", "posterior_predictive", "observed_data"),
        *("constant_data", "log_prior", "prior", "prior_predictive"),
    }
    assert ("sample_stats" in idata) == (fit.method == "nuts")
    assert dict(idata.posterior.beta.sizes) == {"chain": 4, "draw": 500, "coef": 3}
    assert (
        idata.log_likelihood.y.dims == idata.posterior_predictive.y.dims == ("chain", "draw", "obs")
    )
    assert list(idata.constant_data) == ["x", "z"]


def test_densities_are_right(fit):
    data, draw = example(60), fit.idata.isel(chain=0, draw=7)
    beta, sigma2 = draw.posterior.beta.values, draw.posterior.sigma2.item()
    line = beta[0] + beta[1] * data.x + beta[2] * data.z
    assert draw.log_likelihood.y.values == approx(stats.norm.logpdf(data.y, line, sigma2**0.5))
    assert draw.log_prior.beta.item() == approx(stats.norm.logpdf(beta, 0, 10).sum())
    assert draw.log_prior.sigma2.item() == approx(
        stats.invgamma.logpdf(sigma2, 2, scale=3) + np.log(sigma2)
    )


def test_arviz_statistics_agree_with_ours(fit):
    theirs, exact = az.summary(fit.idata, round_to="none"), fit.model.fit().summary()
    assert sorted(theirs.index) == sorted(exact.index)
    assert (np.abs(theirs["mean"] - exact["mean"]) < 4 * theirs["mcse_mean"]).all()
    assert az.loo(fit.idata).elpd == approx(fit.loo().elpd, abs=0.3)
    assert np.abs(
        az.loo_pit(fit.idata).y - fit.check().rows["pit"].values
    ).max() < 5 * 0.5 / np.sqrt(2000)
    assert (az.psense_summary(fit.idata, var_names="beta")["diagnosis"] == "✓").all()
    small = br.Model("y ~ x", example(60), prior=PROPER).fit(seed=1)
    for form in (lambda each: each.idata, lambda each: each.loo()):
        assert az.compare({"small": form(small), "large": form(fit)}).index[0] == "large"


@pytest.mark.parametrize(
    "plot",
    [
        "trace_dist",
        "forest",
        "ppc_dist",
        "loo_pit",
        "ppc_tstat",
        "ppc_pit",
        "prior_posterior",
        "lm",
    ],
)
def test_arviz_plots_need_no_further_step(fit, plot):
    getattr(az, f"plot_{plot}")(fit.idata)
    assert any(ax.has_data() for ax in plt.gcf().axes)
    plt.close("all")


def test_exact_loo_goes_into_plot_compare():
    loos = {f: br.Model(f, example()).fit().loo() for f in ("y ~ x", "y ~ x + z")}
    az.plot_compare(az.compare(loos))
    assert {label.get_text() for label in plt.gca().get_yticklabels()} == set(loos)
    plt.close("all")


def test_power_scaling_does_not_blame_the_vague_prior():
    idata = br.Model("time ~ dose", br.datasets.allergy(), prior=br.Prior.vague()).fit(seed=1).idata
    assert (az.psense_summary(idata)["prior"] < 0.05).all()


def test_lazy_groups_give_the_same_values_however_they_are_read():
    def replicates():
        return br.Model("y ~ x", example(200)).fit(seed=1, draws=50).idata.posterior_predictive.y

    whole = replicates().values
    np.testing.assert_allclose(
        replicates()[1:, ::7, [150, 3, 3, 64]], whole[1:, ::7][..., [150, 3, 3, 64]], rtol=1e-12
    )
    assert replicates()[2, 5, 99].item() == approx(whole[2, 5, 99])
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(replicates())), whole)


def test_idata_holds_nothing_of_draws_by_rows():
    fit = br.Model("y ~ x", example(200_000)).fit(seed=1)
    tracemalloc.start()
    idata = fit.idata
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 40e6  # one such group would take 6.4 GB
    assert idata.log_likelihood.y.isel(obs=[0, -1]).values.shape == (4, 1000, 2)
    with pytest.raises(br.BayesregError, match="Too many draws × rows"):
        idata.log_likelihood.y.load()


def test_awkward_names_and_labels_survive_netcdf(tmp_path):
    data = example().rename(columns={"x": "mg/kg", "z": "chain"}).assign(g=list("ab") * 6)
    idata = (
        br.Model("y ~ g + `mg/kg` + chain", data.set_axis(list("abcdefghijkl"))).fit(draws=10).idata
    )
    idata.to_netcdf(tmp_path / "fit.nc")
    with az.from_netcdf(tmp_path / "fit.nc") as again:
        assert again.observed_data.y.sel(obs="c") == data.y[2]
        assert [each.attrs["long_name"] for each in again.constant_data.values()] == [
            "mg/kg",
            "chain",
            "g",
        ]


def test_each_group_and_printout_names_its_scale():
    fit = br.Model("log(time) ~ dose", br.datasets.allergy()).fit(seed=1, draws=50)
    groups = ("observed_data", "posterior_predictive", "prior_predictive", "log_likelihood")
    assert [fit.idata[each].y.attrs["scale"] for each in groups] == ["log(time)"] * 3 + ["time"]
    assert "On the scale of time: the Jacobian of log(time) is included." in repr(fit.loo())
    plain = br.Model("time ~ dose", br.datasets.allergy()).fit()
    assert "on the scale of time" in repr(br.compare({"log": fit, "plain": plain}))


@pytest.mark.filterwarnings("ignore:In a future version of xarray the default value for coords")
@pytest.mark.parametrize("group", ["posterior_predictive", "predictions"])
def test_draws_on_different_scales_are_not_pooled(group):
    plain, origin, logged = (
        br.Model(formula, br.datasets.allergy()).fit(seed=1, draws=50).predict_draws([4, 5])
        for formula in ("time ~ dose", "time ~ 0 + dose", "log(time) ~ dose")
    )
    assert list(az.weight_predictions([plain, origin], group=group)[group].data_vars) == ["y"]
    with pytest.raises(br.BayesregError, match=r"different scales, time, log\(time\)"):
        az.weight_predictions([plain, logged], group=group)
    assert abs((np.exp(logged[group].y) - plain[group].y).median()) < 2
    assert len(az.summary(logged, group=group)) == logged[group].sizes["obs"]
