import html

import numpy as np
import pytest
from oracle import example
from pytest import approx
from scipy import special, stats

import bayesreg as br


@pytest.mark.parametrize("errors", [None, br.StudentT(5), br.StudentT()])
def test_gelmans_follows_its_definition(errors):
    data = example(40)
    fit = br.Model("y ~ x + z", data, errors=errors).fit(seed=1)
    fitted = fit.posterior.beta.values[..., 1:] @ data[["x", "z"]].to_numpy().T
    explained, variance = fitted.var(axis=-1, ddof=1), fit.posterior.sigma2.values
    if errors:
        nu = errors.df or fit.posterior.nu.values
        variance = variance * nu / (nu - 2)
    found = fit.r2(kind="gelman").loc["r2_gelman", "mean"]
    assert found == approx(np.mean(explained / (explained + variance)))


def test_a_small_clear_share_gets_the_noncentral_f_interval():
    x, noise = np.random.default_rng(0).normal(size=(2, 2000))
    model = br.rls(x, x / 4 + noise)
    found, f = model.fit(seed=1).r2().loc["r2"], model.ols().summary().f
    ends = special.ncfdtrinc(1, 1998, [0.975, 0.025], f)
    # The two constructions agree to first order, which here is a tenth of the interval's width.
    width = found.upper - found.lower
    assert [found.lower, found.upper] == approx(ends / (ends + 1999), abs=width / 10)


@pytest.mark.parametrize("share", [0, 0.3, 0.9])
def test_the_interval_covers_the_true_share(share):
    rng, covered = np.random.default_rng(0), 0
    X = rng.normal(size=(50, 10))
    line = X[:, 0] / X[:, 0].std(ddof=1) * np.sqrt(share)
    for seed in range(200):
        y = line + rng.normal(size=50) * np.sqrt(1 - share)
        found = br.rls(X, y).fit(seed=seed, draws=250).r2().loc["r2"]
        covered += found.lower < share < found.upper
    assert covered >= stats.binom.ppf(0.01, 200, 0.95)


def findings(fit, tmp_path):
    fit.report(tmp_path / "report.html", nuts=False)
    return html.unescape((tmp_path / "report.html").read_text("utf-8"))


def test_an_outlier_that_t_errors_discount_is_not_accounted_for(tmp_path):
    x = np.arange(30.0)
    y = x + np.random.default_rng(0).normal(size=30) + 70 * (x == 15)
    fit = br.rls(x, y, errors=br.StudentT()).fit(seed=1)
    share = 1 - np.mean((y - fit.predict()["mean"]) ** 2) / y.var()
    assert share < 0.35
    assert fit.r2()["lower"].item() < share < fit.r2()["upper"].item() < 0.6
    assert f"accounts for about {share:.0%} of" in findings(fit, tmp_path)


def test_a_line_that_is_worse_than_the_mean_accounts_for_nothing(tmp_path):
    x = np.arange(1.0, 21)
    fit = br.rpo(x, 100 + np.random.default_rng(0).normal(size=20)).fit(seed=1)
    assert fit.r2()["upper"].item() < 0
    assert "fits y no better than its mean does" in findings(fit, tmp_path)


@pytest.mark.parametrize(("effect", "doubted"), [(0, True), (0.4, False)])
def test_a_share_is_put_down_to_chance_only_where_the_f_test_would(effect, doubted, tmp_path):
    level = np.arange(100) % 5
    data = {"g": level, "y": effect * level + np.random.default_rng(2).normal(size=100)}
    model = br.Model("y ~ C(g)", data)
    assert (model.ols().summary().p > 0.05) == doubted
    assert ("chance alone could give" in findings(model.fit(), tmp_path)) == doubted
