"""Student-t errors."""

from contextlib import suppress

import arviz as az
import matplotlib.pyplot as plt
import numpy as np
import pytest
from calibration import calibration_p_value
from oracle import PRIORS, example
from pytest import approx
from scipy import stats

import bayesreg as br


def thirty_rows(seed, outlier=0.0, row=29):
    x = np.linspace(0, 10, 30)
    y = 1 + 2 * x + 0.5 * np.random.default_rng(seed).normal(size=30)
    y[row] += outlier
    return x, y


def test_gibbs_agrees_with_nuts():
    data = example(25)
    data.loc[3, "y"] += 15
    for name in ("default", "conjugate", "reference"):
        result = br.Model(
            "y ~ x + z", data, prior=PRIORS[name], weights="w", errors=br.StudentT()
        ).validate(seed=1)
        assert result.ok, result


def test_gibbs_agrees_with_a_grid():
    x, y = thirty_rows(0, 20)
    fit = br.rpo(x, y, prior=br.Prior.reference(), errors=br.StudentT(4)).fit(seed=1)
    slope, sigma = np.meshgrid(np.linspace(1.9, 2.4, 300), np.geomspace(0.2, 3, 300))
    density = stats.t.pdf(y, 4, slope[..., None] * x, sigma[..., None]).prod(axis=-1)
    summary = fit.summary()[:2]
    expected = [np.average(each, weights=density) for each in (slope, sigma)]
    assert (np.abs(summary["mean"] - expected) < 4 * summary["mcse_mean"]).all()


@pytest.mark.parametrize("runs", [150, pytest.param(3000, marks=pytest.mark.calibration)])
@pytest.mark.parametrize("df", [None, 4])
def test_simulation_based_calibration(df, runs):
    assert calibration_p_value("gibbs", runs, br.StudentT(df)) > 0.001


@pytest.mark.parametrize("df", [None, 4])
@pytest.mark.parametrize(
    ("seed", "outlier", "row"), [(0, 10, 29), (1, -1e3, 15), (2, 1e9, 0), (3, 1e30, 29)]
)
def test_one_outlier_hardly_moves_the_fit(seed, outlier, row, df):
    clean, spoilt = (
        br.rls(*thirty_rows(seed, size, row), errors=br.StudentT(df)).fit(seed=1)
        for size in (0, outlier)
    )
    before, after = (each.summary().loc[["beta[x]", "sigma"]] for each in (clean, spoilt))
    assert (np.abs(after["mean"] - before["mean"]) < before["sd"]).all()
    assert spoilt.row_weights().idxmin() == row
    assert f"Discounted rows, with their weights: {row} (" in repr(spoilt)


@pytest.mark.parametrize("outlier", [10, 1e6])
def test_compare_prefers_robust_errors(outlier):
    x, y = thirty_rows(0, outlier)
    fits = {"normal": br.rls(x, y).fit(), "t": br.rls(x, y, errors=br.StudentT()).fit(seed=1)}
    table = br.compare(fits)
    assert table.index[0] == "t"
    assert "t predicts best" in repr(table)
    assert "PSIS" in repr(table)
    assert "PSIS" in repr(fits["t"].loo())
    with pytest.raises(br.BayesregError, match="cannot take Student-t errors"):
        fits["t"].log_evidence()


def test_the_rest_of_the_interface_works():
    data = example(60)
    fit = (
        br.Model("y ~ x + z", data[:50], weights="w", errors=br.StudentT())
        .fit(seed=1)
        .update(data[50:])
    )
    draw = fit.posterior.isel(chain=1, draw=2)
    line = draw.beta.values @ np.array([np.ones(60), data.x, data.z])
    expected = stats.t.logpdf(data.y, draw.nu.item(), line, draw.sigma.item() / np.sqrt(data.w))
    assert fit.idata.log_likelihood.y[1, 2].values == approx(expected)
    below = (fit.idata.posterior_predictive.y <= fit.predict(prob=0.5)["lower"].values).mean()
    assert below == approx(0.25, abs=4 * np.sqrt(0.25 * 0.75 / 4000))
    assert fit.check().ok
    assert fit.loo().elpd == approx(az.loo(fit.idata).elpd, abs=0.02)


def test_a_row_that_psis_cannot_score_is_refitted():
    x, y = thirty_rows(0, 500)
    fit = br.rls(x, y, errors=br.StudentT()).fit(seed=1, draws=5000)
    rest = br.rls(x[:-1], y[:-1], errors=br.StudentT(), prior=fit.model.prior)
    draws = rest.fit(seed=2, draws=5000).posterior
    line = draws.beta.values @ [1, x[-1]]
    density = stats.t.pdf(y[-1], draws.nu, line, draws.sigma)
    error = np.sqrt(2) * az.mcse(density / density.mean())
    assert fit.loo().elpd_i[-1].item() == approx(np.log(density.mean()), abs=4 * error)
    assert fit.check().influential == []  # however hard to predict, it hardly moves the line


def test_influence_under_t_errors_is_moving_the_line():
    x, y = thirty_rows(0)
    x[-1], y[-1] = 60, 1 + 2 * 60 + 4
    fit = br.rls(x, y, errors=br.StudentT(100)).fit(seed=1)
    cooks = fit.model.ols().influence()["cooks_distance"]
    assert fit.check().influential == cooks.index[cooks > 1].tolist() == [29]
    assert fit.check().rows["influence"][:29].to_numpy() == approx(cooks[:29], abs=0.05)


def test_too_few_draws_for_psis_are_refused():
    with pytest.warns(br.BayesregWarning, match="too few effective draws"):
        fit = br.rls(*thirty_rows(0), errors=br.StudentT()).fit(draws=5)
    with pytest.raises(br.BayesregError, match="at least 25 draws, and this fit has 20"):
        fit.loo()


@pytest.mark.parametrize(("n", "floor"), [(10, 1), (20, 2), (30, 3), (300, 3)])
def test_the_prior_of_nu_is_the_stated_one_wherever_it_shows(n, floor):
    fit = br.Model("y ~ x", example(n), errors=br.StudentT()).fit(seed=1)
    stated = stats.expon(floor, 10)
    assert f"nu ~ {floor} + Exponential(mean=10)" in repr(fit)
    assert fit.idata.log_prior.nu.values == approx(stated.logpdf(fit.posterior.nu.values))
    assert stats.kstest(fit.idata.prior.nu.values.ravel(), stated.cdf).pvalue > 0.001
    figure = br.plot.prior_posterior(fit, "nu")
    (ax,), (x, heights) = figure.axes, figure.axes[0].lines[1].get_data()
    magnified = ax.get_legend().get_texts()[1].get_text().partition("× ")[2]
    assert heights / float(magnified.replace(",", "") or 1) == approx(stated.pdf(x))
    plt.close(figure)


@pytest.mark.parametrize("seed", range(40))
def test_an_outlier_of_high_leverage_does_not_scale_the_default(seed):
    rng = np.random.default_rng(seed)
    x = np.sort(rng.lognormal(size=30))
    y = 1 + 2 * x + rng.normal(size=30)
    clean, spoilt = (
        br.rls(x, y + size * (x == x[-1]), errors=br.StudentT()).prior for size in (0, 1e6)
    )
    assert spoilt.sigma2.scale == approx(clean.sigma2.scale, rel=0.5)
    assert spoilt.gamma_sd == approx(clean.gamma_sd, rel=0.5)


def test_rows_on_an_exact_line_leave_no_scale():
    x = np.arange(30.0)
    with pytest.raises(br.BayesregError, match="exactly on one line"):
        br.rls(x, 2 * x + 100 * (x == 9), errors=br.StudentT()).fit()


def test_errors_with_no_variance_predict_none():
    fit = br.rls(*thirty_rows(0), errors=br.StudentT(2)).fit(seed=1, draws=2000)
    assert fit.predict([1]).loc[0, "sd"] == np.inf


@pytest.mark.parametrize("n", [12, 60])
@pytest.mark.parametrize("runs", [12, pytest.param(150, marks=pytest.mark.calibration)])
def test_tied_values_do_not_shrink_sigma_to_nothing(runs, n, recwarn):
    treated, covered = np.arange(n) % 2, []
    for seed in range(runs):
        y = np.round(4 + 0.3 * treated + 0.5 * np.random.default_rng(seed).normal(size=n))
        with suppress(br.BayesregError):  # so many ties that no scale is left
            summary = br.rls(treated, y, errors=br.StudentT()).fit(seed=seed).summary()
            assert summary.loc["sigma", "median"] > 0.1
            covered.append(summary.lower["beta[x]"] < 0.3 < summary.upper["beta[x]"])
    assert len(covered) > 0.7 * runs
    assert len(recwarn) <= 0.01 * runs  # as for any correct sampler
    assert sum(covered) >= stats.binom.ppf(0.01, len(covered), 0.9)
