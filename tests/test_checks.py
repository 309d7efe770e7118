import re

import misfits
import numpy as np
import pandas as pd
import preliz as pz
import pytest
from scipy import signal, stats

import bayesreg as br
from bayesreg.analyses.checks.priors import line_check


def simulated(rng, n, misfit=None):
    x, z, e = rng.uniform(0, 4, n), rng.normal(size=n), rng.normal(size=n)
    errors = {
        None: e,
        "curvature": e + (x - 2) ** 2,
        "unequal spread": e * (0.2 + x),
        "skew": rng.exponential(size=n),
        "heavy tails": rng.standard_t(2, n),
        "serial correlation": signal.lfilter([1], [1, -0.7], e),
    }
    return np.c_[x, z], 1 + 2 * x + z + errors[misfit]


@pytest.mark.parametrize("n", [150, 12_000])
@pytest.mark.parametrize(
    "misfit", ["curvature", "unequal spread", "skew", "heavy tails", "serial correlation"]
)
def test_each_misfit_is_flagged(misfit, n):
    result = br.rls(*simulated(np.random.default_rng(1), n, misfit)).fit(seed=1).check()
    assert result.loc[misfit, "alarm"]
    assert not result.ok
    assert ("StudentT" in repr(result)) == result.loc["heavy tails", "alarm"]


@pytest.mark.parametrize(
    ("n", "runs"),
    [(6, 200), (10, 200), (60, 200), pytest.param(10_000, 300, marks=pytest.mark.calibration)],
)
def test_sound_data_rarely_raises_an_alarm(n, runs):
    rng, results = np.random.default_rng(n), []
    for seed in range(runs):
        (X, y), w = simulated(rng, n), rng.uniform(0.5, 2, n)
        y = X.sum(axis=1) + rng.normal(size=n) / np.sqrt(w)
        results.append(br.rls(X, y, weights=w).fit(seed=seed, draws=50).check())
    assert np.mean([not each.ok for each in results]) <= 0.1
    for name in ("skew", "serial correlation"):
        assert (
            stats.kstest([each.loc[name, "p_value"] for each in results], "uniform").pvalue > 0.001
        )


@pytest.mark.parametrize(
    ("prior", "alarm"),
    [
        (br.Prior(slopes=br.Normal(0, sd=0.01)), "line"),
        (br.Prior(sigma=0.3), "sigma"),
        (br.Prior(sigma=4), "sigma"),
    ],
)
def test_a_prior_that_forces_a_misfit_is_flagged(prior, alarm):
    assert (
        br.rls(*simulated(np.random.default_rng(1), 50), prior=prior)
        .fit(seed=1)
        .check()
        .loc[alarm, "alarm"]
    )


def test_the_users_own_statistics():
    X, y = simulated(np.random.default_rng(1), 100)
    fit = br.rls(X, y.round()).fit(seed=1)
    result = fit.check({"distinct": lambda y: len(np.unique(y)), "mean": np.mean})
    assert result.loc[["distinct", "mean"], "alarm"].tolist() == [True, False]
    assert result.loc["mean", "statistic"] == y.round().mean()
    with pytest.raises(br.BayesregError, match="one finite number"):
        fit.check({"sorted": np.sort})


def test_a_model_of_groups_has_no_curvature_to_find():
    y = np.random.default_rng(1).normal(size=30)
    result = br.Model("y ~ g", {"y": y, "g": list("abc") * 10}).fit(seed=1).check()
    assert result.loc["curvature", "p_value"] == 1


def checked(misfit, setting, seed=0):
    return misfits.simulated(misfit, setting, seed).fit(seed=1).check()


@pytest.mark.parametrize(
    ("misfit", "setting", "alarms"),
    [
        ("sds 8, 1, 1, 8", "plain", ["unequal spread"]),
        ("sds 8, 1, 1, 8", "t, an outlier", ["unequal spread"]),
        ("line", "plain", ["line"]),
        ("line", "t, an outlier", ["line"]),
        ("sound", "t, a slipped x", []),
        ("sound", "t, an outlier", []),
        ("sound", "sorted by y", []),
        ("curvature", "t, an outlier", ["curvature"]),
        ("curvature", "an outlier", ["curvature", "skew", "heavy tails"]),
    ],
)
def test_a_misfit_raises_its_own_alarm_and_no_other(misfit, setting, alarms):
    result = checked(misfit, setting, seed=1)
    assert result.index[result.alarm].tolist() == alarms


@pytest.mark.calibration
@pytest.mark.parametrize("n", [10, 30, 96])
@pytest.mark.parametrize("setting", [each for each in misfits.SETTINGS if each != "an outlier"])
def test_at_most_one_sound_analysis_in_ten_has_an_alarm(setting, n):
    if (setting, n) == ("t, a slipped x", 10):
        n = 14  # in ten such rows the fit often follows the slipped one, and an alarm is right
    assert misfits.rates("sound", setting, 300, n)["any"] <= 0.1


@pytest.mark.calibration
@pytest.mark.parametrize(
    ("misfit", "setting", "runs"),
    [
        ("sds 8, 1, 1, 8", "plain", 100),
        ("sds 8, 1, 1, 8", "t errors", 100),
        ("sds 2, 1, 1, 1", "plain", 1000),
        ("line", "plain", 100),
        ("curvature", "t, an outlier", 100),
        ("curvature", "t, a slipped x", 100),
    ],
)
def test_a_misfit_is_found_nine_times_in_ten(misfit, setting, runs):
    assert misfits.rates(misfit, setting, runs)[misfits.looked_for(misfit)] >= 0.9


@pytest.mark.parametrize("right", ["x + C(g, reference='c')", "0 + g + scale(x)", "x + C(g, Sum)"])
def test_the_checks_ignore_the_coding(right):
    data = misfits.simulated("sds 2, 1, 1, 1", "plain", 0).problem.design.rows().columns.frame()
    plain, other = (br.Model(f"y ~ {each}", data).fit().check()[:5] for each in ("x + g", right))
    np.testing.assert_allclose(other.statistic, plain.statistic, rtol=1e-6)


def test_spread_is_found_along_any_of_many_predictors():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(400, 30))
    y = X[:, 0] + rng.normal(size=400) * np.exp(X[:, -1] / 3)
    assert "spread grows with x30" in repr(br.rls(X, y).fit().check())


def test_wrong_weights_are_named():
    rng = np.random.default_rng(0)
    X, y = simulated(rng, 150)
    result = br.rls(X, y, weights=rng.lognormal(size=150)).fit().check()
    assert "heavier rows scatter more than their weights say" in repr(result)


@pytest.mark.parametrize("intercept", [br.Normal(3, sd=0.3), pz.Uniform(3, 4)])
def test_the_prior_that_is_at_odds_is_named(intercept):
    prior = br.Prior(intercept=intercept, slopes=br.Normal(2, sd=1))
    problem = br.rls(*simulated(np.random.default_rng(1), 100), prior=prior).problem
    found = line_check(problem.prior, problem.system)
    assert (found.where, found.p_value < 0.01) == ("Intercept", True)
    assert "The prior on Intercept, Normal(3.04, sd=0.3), is at" in repr(checked("line", "plain"))


def test_true_priors_seldom_raise_an_alarm():
    rng, x, p_values = np.random.default_rng(0), np.linspace(0, 4, 12), []
    prior = br.Prior(coefficients=br.Normal(1, sd=0.5))
    for _ in range(1000):
        a, b = rng.normal(1, 0.5, 2)
        problem = br.rls(x, a + b * x + rng.normal(size=12), prior=prior).problem
        p_values.append(line_check(problem.prior, problem.system).p_value)
    assert np.mean(np.less(p_values, 0.01)) <= 0.01


@pytest.mark.parametrize("n", [60, 12_000])
@pytest.mark.parametrize("order", [["y"], ["g", "y"]])
@pytest.mark.parametrize("ascending", [True, False])
def test_sorting_by_the_response_is_not_serial_correlation(ascending, order, n):
    rng = np.random.default_rng(n)
    data = misfits.base(rng, n).assign(y=lambda d: d.x / 4 + rng.normal(size=n))
    result = br.Model("y ~ x + g", data.sort_values(order, ascending=ascending)).fit().check()
    assert not result.loc["serial correlation", "alarm"]


def test_sorted_whole_numbers_are_not_serial_correlation():
    x, noise = np.random.default_rng(0).normal(size=(2, 200))
    data = pd.DataFrame({"x": x, "y": np.round(x / 2 + noise)}).sort_values("y")
    assert not br.Model("y ~ x", data).fit().check().loc["serial correlation", "alarm"]


def test_an_s_shaped_curve_is_found_and_its_remedy_works():
    x = np.linspace(-2, 2, 96)[np.random.default_rng(0).permutation(96)]
    data = {"x": x, "y": x**3 + np.random.default_rng(1).normal(0, 0.5, 96)}
    assert "adding I(x**2) + I(x**3)" in repr(br.Model("y ~ x", data).fit().check())
    assert "adding I(x**3)" in repr(br.Model("y ~ x + I(x^2)", data).fit().check())
    assert br.Model("y ~ x + I(x**2) + I(x**3)", data).fit().check().ok


def test_a_spread_that_is_wide_at_both_ends_is_found():
    dose = np.arange(96) % 4
    y = dose + np.random.default_rng(0).normal(size=96) * np.array([8, 1, 1, 8])[dose]
    result = br.Model("y ~ dose", {"y": y, "dose": dose}).fit().check()
    assert result.index[result.alarm].tolist() == ["unequal spread"]
    assert "differs between the levels of dose, cut in four" in repr(result)


def test_a_series_that_always_rises_is_still_tested():
    x, errors = np.arange(80.0), np.random.default_rng(0).normal(size=80)
    result = br.rls(x, 5 * x + signal.lfilter([1], [1, -0.8], errors)).fit().check()
    assert result.loc["serial correlation", "alarm"]
    assert "If the rows are in time order" in repr(result)


@pytest.mark.parametrize(
    ("shift", "advised"),
    [(lambda y: 0, {"log(y)"}), (np.min, {"log1p(y)"}), (np.mean, set()), (lambda y: -1e4, set())],
)
def test_a_logarithm_is_advised_only_where_it_exists_and_helps(shift, advised):
    rng = np.random.default_rng(1)
    x = rng.uniform(0, 4, 150)
    y = np.exp(x + rng.normal(0, 0.3, 150))
    said = " ".join(br.Model("y ~ x", {"x": x, "y": y - shift(y)}).fit().check().notes)
    assert set(re.findall(r"log\w*\(y\)", said)) == advised
    assert "adding I(x**2)" in said


@pytest.mark.parametrize("errors", [None, br.StudentT()])
def test_one_data_set_gets_one_verdict(errors):
    model = br.rls(*simulated(np.random.default_rng(3), 40), errors=errors)
    first, second = model.fit(seed=1), model.fit("gibbs", seed=2, draws=1500)
    assert first.check(np.max).equals(second.check(np.max))


@pytest.mark.parametrize(("rho", "alarm"), [(0.012, False), (0.04, True)])
def test_a_trivial_misfit_in_many_rows_is_no_alarm(rho, alarm):
    x, errors = np.random.default_rng(0).normal(size=(2, 200_000))
    result = br.rls(x, x + signal.lfilter([1], [1, -rho], errors)).fit().check()
    assert result.loc["serial correlation", "p_value"] < 0.01
    assert result.loc["serial correlation", "alarm"] == alarm
    assert ("Too slight to matter" in repr(result)) != alarm
