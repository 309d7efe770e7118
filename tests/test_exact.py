"""The exact engine against a slow, obvious one, and at its extremes."""

import mpmath as mp
import numpy as np
import preliz as pz
import pytest
import statsmodels.api as sm
from oracle import PRIORS, Oracle, example, oracle_for, two_modes
from pytest import approx
from scipy import stats

import bayesreg as br

COLUMNS = ["mean", "sd", "lower", "upper"]


@pytest.mark.parametrize("n", [12, 600])
@pytest.mark.parametrize("name", PRIORS)
def test_every_prior_family_matches_the_oracle(name, n):
    data = example(n)
    fit, oracle = (
        br.Model("y ~ x + z", data, prior=PRIORS[name], weights="w").fit(),
        oracle_for(name, data),
    )
    summary = fit.summary()
    for j, row in enumerate(np.eye(3)):
        assert list(summary[COLUMNS].iloc[j]) == approx(oracle.linear(row), rel=1e-7)
    assert summary.loc["sigma", "mean"] == approx(oracle.weights @ oracle.sigma2**0.5, rel=1e-8)
    predicted = fit.predict({"x": [9], "z": [-2]}, weights=0.25).iloc[0]
    assert list(predicted[COLUMNS]) == approx(oracle.linear(np.array([1, 9, -2]), 4), rel=1e-7)
    if fit.model.prior.proper:
        assert fit.log_evidence() == approx(oracle.log_evidence, abs=1e-7)


@pytest.mark.parametrize("name", PRIORS)
def test_draws_follow_the_exact_marginals(name):
    fit = br.Model("y ~ x + z", example(), prior=PRIORS[name]).fit(seed=1, draws=5000)
    summary, draws = fit.summary(0.5), fit.posterior
    columns = np.dstack([draws.beta, draws.sigma]).reshape(-1, 4)[:, : 3 + (name != "known sigma")]
    for level, cut in [(0.25, "lower"), (0.5, "median"), (0.75, "upper")]:
        below = (columns <= summary[cut].to_numpy()[: columns.shape[1]]).mean(axis=0)
        assert np.abs(below - level).max() < 4 * np.sqrt(level * (1 - level) / len(columns))


@pytest.mark.parametrize("prob", [0.5, 0.95, 0.9999])
@pytest.mark.parametrize("n", [4, 12, 5000])
def test_reference_intervals_are_confidence_intervals(n, prob):
    data = example(n + 1)
    summary = (
        br.Model("y ~ x + z", data, prior=br.Prior.reference(), weights="w").fit().summary(prob)
    )
    classical = sm.WLS(data.y, sm.add_constant(data[["x", "z"]]), data.w).fit()
    np.testing.assert_allclose(
        summary[["lower", "upper"]][:3], classical.conf_int(1 - prob), rtol=1e-8
    )
    variance = stats.invgamma(classical.df_resid / 2, scale=classical.ssr / 2)
    assert list(summary.loc["sigma2", ["lower", "upper"]]) == approx(
        variance.interval(prob), rel=1e-7
    )


@pytest.mark.parametrize(
    ("prior", "log_density", "support"),
    [
        (
            {"sigma": pz.HalfCauchy(2)},
            lambda s: stats.halfcauchy(0, 2).logpdf(s**0.5) - np.log(4 * s) / 2,
            (-12, 25),
        ),
        (
            {"sigma": pz.HalfNormal(0.1)},
            lambda s: stats.halfnorm(0, 0.1).logpdf(s**0.5) - np.log(4 * s) / 2,
            (-12, 5),
        ),
        ({"sigma2": pz.Exponential(0.5)}, stats.expon(0, 2).logpdf, (-12, 8)),
        ({"sigma2": pz.Uniform(0.9, 1.2)}, lambda s: -np.log(0.3) + 0 * s, np.log([0.9, 1.2])),
        ({"sigma": pz.Uniform(0, 0.5)}, lambda s: -np.log(s) / 2, (-5, np.log(0.25))),
    ],
)
def test_any_prior_on_sigma_stays_exact(prior, log_density, support):
    data = example()
    model = br.Model("y ~ x", data, prior=br.Prior(coefficients=br.Normal(0, sd=3), **prior))
    fit, edges = model.fit(), np.linspace(*support, 100_001)
    X = np.column_stack([np.ones(12), data.x])
    midpoints = (edges[1:] + edges[:-1]) / 2
    oracle = Oracle(
        X, data.y.values, np.ones(12), np.zeros(2), np.eye(2) / 9, log_density, grid=midpoints
    )
    assert fit.method == "exact"
    assert fit.log_evidence() == approx(oracle.log_evidence, abs=1e-6)
    assert list(fit.summary().loc["beta[x]", COLUMNS]) == approx(
        oracle.linear(np.array([0, 1])), rel=1e-6
    )
    assert (
        np.exp(support[0])
        <= fit.posterior.sigma2.min()
        < fit.posterior.sigma2.max()
        <= np.exp(support[1])
    )
    refits = [
        br.Model("y ~ x", data.drop(i), prior=model.prior).fit().log_evidence() for i in data.index
    ]
    np.testing.assert_allclose(fit.loo().elpd_i, fit.log_evidence() - np.array(refits), atol=1e-7)


@pytest.mark.parametrize("right", ["z + x", "z + x + I(2 * z)"])
@pytest.mark.parametrize(("x_scale", "x_origin"), [(1e-9, 0), (1e15, 0), (1, 1.7e9), (1, 2000)])
@pytest.mark.filterwarnings("ignore:The prior on", "ignore:Only the prior")
def test_a_stated_prior_is_obeyed_however_badly_scaled(x_scale, x_origin, right):
    data = example().round(2)
    data["x"] = data.x.round(0) * x_scale + x_origin
    prior = br.Prior(coefficients=br.Normal(0, sd=1000), sigma=1)
    summary = br.Model(f"y ~ {right}", data, prior=prior).fit().summary()[:-2]
    p = len(summary)
    with mp.workdps(80):
        X = mp.matrix(np.column_stack([np.ones(12), data.z, data.x, 2 * data.z])[:, :p].tolist())
        covariance = (X.T * X + mp.eye(p) / 10**6) ** -1
        mean = covariance * X.T * mp.matrix(data.y.tolist())
        expected = [[float(mean[j]), float(covariance[j, j] ** 0.5)] for j in range(p)]
    np.testing.assert_allclose(summary[["mean", "sd"]], expected, rtol=1e-6)


def test_a_moment_that_barely_exists_includes_its_far_tail():
    x, y = [1, 2, 3, 4], [1.1, 1.9, 3.4, 3.9]
    prior = br.Prior(coefficients=br.Flat(), sigma2=br.InverseGamma(0.001, 0.001))
    summary, rss = (
        br.rls(x, y, prior=prior).fit().summary(),
        sm.OLS(y, sm.add_constant(x)).fit().ssr,
    )
    mean = stats.invgamma(1.001, scale=0.001 + rss / 2).mean()
    assert summary.loc["sigma2", "mean"] == approx(mean, rel=1e-7)
    assert summary.loc["beta[x]", "sd"] == approx(np.sqrt(mean / 5), rel=1e-7)
    assert summary.loc["sigma2", "sd"] == np.inf
    assert "tails are too heavy" in repr(summary)


def test_moments_that_do_not_exist_are_not_numbers():
    with pytest.warns(br.BayesregWarning, match="no mean"):
        summary = br.rls([1, 2, 3], [1, 3, 4], prior=br.Prior.reference()).fit().summary()
    assert np.isnan(summary.loc["beta[x]", "mean"])
    assert summary.loc["beta[x]", "sd"] == summary.loc["sigma", "mean"] == np.inf
    cauchy = stats.t(1, 1.5, np.sqrt(1 / 12))
    assert list(summary.loc["beta[x]", ["lower", "median"]]) == approx(cauchy.ppf([0.025, 0.5]))


def test_the_spike_of_ten_million_rows():
    rng = np.random.default_rng(0)
    y = rng.normal(5, 2, 10**7)
    summary = br.Model("y ~ 1", {"y": y}, prior=br.Prior.reference()).fit().summary()
    variance = stats.invgamma((len(y) - 1) / 2, scale=y.var() * len(y) / 2)
    assert list(summary.loc["sigma2", COLUMNS]) == approx(
        [variance.mean(), variance.std(), *variance.interval(0.95)], rel=1e-7
    )


@pytest.mark.parametrize("scaled", [False, True])
def test_more_coefficients_than_rows(scaled):
    rng = np.random.default_rng(1)
    X, y, noise = rng.normal(size=(6, 9)), rng.normal(size=6), br.InverseGamma(3, 2)
    prior = (
        br.Prior.conjugate(0.5, 4, noise)
        if scaled
        else br.Prior(slopes=br.Normal(0.5, sd=2), sigma2=noise)
    )
    with pytest.warns(br.BayesregWarning, match="fewer rows than coefficients"):
        fit = br.rpo(X, y, prior=prior).fit(seed=1, draws=10_000)
    grid, log_prior = np.linspace(-8, 14, 881), stats.invgamma(3, scale=2).logpdf
    oracle = Oracle(
        X, y, np.ones(6), np.full(9, 0.5), np.eye(9) / 4, log_prior, scaled=scaled, grid=grid
    )
    expected = np.array([oracle.linear(row) for row in np.eye(9)])
    np.testing.assert_allclose(fit.summary()[COLUMNS][:9], expected, rtol=1e-7)
    assert fit.log_evidence() == approx(oracle.log_evidence, abs=1e-8)
    below = (fit.posterior.beta <= expected[:, 2]).mean(("chain", "draw"))
    assert np.abs(below - 0.025).max() < 4 * np.sqrt(0.025 * 0.975 / 40_000)


@pytest.mark.parametrize("n", [1, 2, 3])
@pytest.mark.parametrize("name", ["default", "vague", "reference", "zellner", "known sigma"])
@pytest.mark.parametrize("builder", [br.rls, br.rpo])
def test_very_few_rows_give_an_answer_or_an_error(builder, name, n, recwarn):
    def fitted():
        return builder([1, 2, 4][:n], [1.5, 2.5, 2.8][:n], prior=PRIORS[name]).fit(seed=1)

    p = 2 if builder is br.rls else 1
    if n < {"default": p, "reference": p + 1, "zellner": p}.get(name, 1):
        with pytest.raises(br.BayesregError, match=r"row|independent"):
            fitted()
        return
    fit = fitted()
    summary = fit.summary()
    assert np.isfinite(summary[["lower", "median", "upper"]]).all(axis=None)
    assert np.isfinite(fit.posterior.beta).all()
    assert {each.category for each in recwarn} <= {br.BayesregWarning}
    assert not summary["mean"].isna().any() or "no mean" in repr(fit)


@pytest.mark.parametrize("prior", [None, br.Prior.reference(), br.Prior(sigma=pz.HalfCauchy(1))])
def test_a_perfect_fit_gives_the_line(prior):
    x = np.arange(1.0, 7)
    model = br.rls(x, 2 * x, prior=prior)
    with pytest.warns(br.BayesregWarning, match="perfect fit"):
        fit = model.fit()
    np.testing.assert_allclose(
        fit.summary()[["mean", "lower", "upper"]].T, [[0, 2, 0, 0]] * 3, atol=1e-12
    )
    assert fit.predict([10]).loc[0, "upper"] == approx(20)
    assert fit.idata.posterior_predictive.y[0, 0].values == approx(2 * x)
    for undefined in (fit.loo, fit.log_evidence, lambda: model.fit("nuts")):
        with pytest.raises(br.BayesregError, match="perfect fit"):
            undefined()


def test_collinear_columns_are_named(six_rows):
    data = six_rows.assign(z=2 * six_rows.x, a=[0, 1] * 3, b=[1, 0] * 3, c=7.0)
    for formula, names in {
        "y ~ x + z": "x, z",
        "y ~ x + a + b": "Intercept, a, b",
        "y ~ x + c": "Intercept, c",
    }.items():
        with pytest.raises(br.BayesregError, match=f"no posterior for {names}:"):
            br.Model(formula, data, prior=br.Prior.reference()).fit()
        for prior in (None, br.Prior.vague()):
            with pytest.warns(br.BayesregWarning, match=f"Only the prior separates {names}:"):
                fit = br.Model(formula, data, prior=prior).fit()
            if "z" in formula:
                assert fit.contrast({"x": 1, "z": 2})["mean"].item() == approx(0.96, abs=1e-3)


def test_questions_about_the_posterior_match_students_t(six_rows):
    fit = br.Model("y ~ x", six_rows, prior=br.Prior.reference()).fit(seed=1)
    classical = sm.OLS(six_rows.y, sm.add_constant(six_rows.x)).fit()
    slope = stats.t(4, classical.params["x"], classical.bse["x"])
    variance = stats.invgamma(2, scale=classical.ssr / 2)
    assert fit.probability("x", lower=1) == approx(slope.sf(1))
    assert fit.probability("sigma", 0.1, 0.3) == approx(variance.cdf(0.09) - variance.cdf(0.01))
    assert fit.rope("x", 0.9, 1).loc["x"].tolist() == approx(
        np.diff(slope.cdf([-np.inf, 0.9, 1, np.inf]))
    )
    density = fit.density("x")
    np.testing.assert_allclose(density, slope.pdf(density.index), rtol=1e-7)
    assert fit.density("sigma2", [0.05]).item() == approx(variance.pdf(0.05))
    contrast = fit.contrast({"Intercept": 1, "x": -2})
    assert contrast[["lower", "upper"]].iloc[0].tolist() == approx(
        classical.t_test([1, -2]).conf_int()[0]
    )
    lower, upper = fit.summary(hdi=True).loc["sigma2", ["lower", "upper"]]
    assert variance.cdf(upper) - variance.cdf(lower) == approx(0.95)
    assert variance.pdf(lower) == approx(variance.pdf(upper), rel=1e-3)


def test_draws_visit_both_modes_in_proportion():
    fit = two_modes().fit(seed=1, draws=10_000)
    share = fit.probability("x", lower=10)
    assert share == approx((12.6586 - 2) / (19 - 2), abs=0.02)  # the mean, between the two modes
    assert (fit.posterior.beta > 10).mean() == approx(share, abs=4 * 0.5 / 200)


def test_a_prior_in_absurd_units_is_refused(six_rows):
    with pytest.raises(br.BayesregError, match="response's units"):
        br.rls(six_rows.x, six_rows.y * 1e16, prior=br.Prior(sigma=pz.HalfNormal(0.1))).fit()
