"""Student-t errors where a row far out in x may be on the line or an outlier."""

import arviz as az
import numpy as np
import pytest
from scipy import special, stats

import bayesreg as br


def slipped(n, seed):
    """The line is 1 + 2x, and the tenth x was typed ten times too large."""
    x = np.arange(1.0, n + 1)
    y = 1 + 2 * x + np.random.default_rng(seed).normal(size=n)
    x[9] *= 10
    return x, y


def importance_sample(x, y, prior, df, size=200_000):
    """Slopes and their weights, from wide proposals round the lines with and without that row."""
    rng, X = np.random.default_rng(0), np.column_stack([np.ones_like(x), x])
    proposals = []
    for rows in (np.arange(len(x)), np.delete(np.arange(len(x)), 9)):
        beta, (rss,), *_ = np.linalg.lstsq(X[rows], y[rows])
        variance, shape = rss / (len(rows) - 2), np.eye(3) / 4
        shape[:2, :2] = 2 * variance * np.linalg.inv(X[rows].T @ X[rows])
        proposals.append(stats.multivariate_t([*beta, np.log(variance) / 2 - 0.2], shape, df=3))
    points = np.vstack([each.rvs(size // 2, rng) for each in proposals])
    points = points[np.abs(points[:, 2]) < 20]
    beta, sigma = points[:, :2], np.exp(points[:, 2])
    logs = -special.logsumexp([each.logpdf(points) for each in proposals], axis=0)
    nu = np.full(len(points), df)
    if df is None:
        excess = stats.loguniform(1e-4, 150)
        nu = 1 + excess.rvs(len(points), rng)
        logs += stats.expon(1, 10).logpdf(nu) - excess.logpdf(nu - 1)
    logs += stats.t.logpdf(y, nu[:, None], beta @ X.T, sigma[:, None]).sum(axis=1)
    logs += stats.multivariate_normal(prior.mean, prior.covariance).logpdf(beta)
    logs += stats.invgamma.logpdf(sigma**2, prior.sigma2.shape, scale=prior.sigma2.scale)
    return beta[:, 1], special.softmax(logs + 2 * np.log(sigma))


@pytest.mark.parametrize(
    ("n", "seed", "df"), [(10, 2, None), (10, 3, None), (10, 3, 3), (12, 3, None), (12, 3, 3)]
)
def test_both_modes_get_their_true_shares(n, seed, df):
    x, y = slipped(n, seed)
    fit = br.rls(x, y, errors=br.StudentT(df)).fit(seed=1)
    slopes, weights = importance_sample(x, y, fit.model.prior, df)
    assert 0.002 < weights @ (slopes > 1) < 0.998
    drawn = fit.posterior.beta.sel(coef="x").values
    for statistic in (lambda b: b > 1, lambda b: b > 2, lambda b: b < 0.1, lambda b: b):
        expected = weights @ statistic(slopes)
        their_error = np.linalg.norm(weights * (statistic(slopes) - expected))
        error = np.hypot(their_error, az.mcse(statistic(drawn) * 1.0))
        assert statistic(drawn).mean() == pytest.approx(expected, abs=4 * error)


@pytest.mark.calibration
@pytest.mark.parametrize("n", [10, 12, 17, 27])
def test_intervals_cover_the_true_slope(n):
    """Warnings are errors, so this also shows that every run mixes."""
    fits = (br.rls(*slipped(n, k), errors=br.StudentT()).fit(seed=k) for k in range(150))
    covered = [0.025 < fit.probability("x", lower=2) < 0.975 for fit in fits]
    assert np.mean(covered) >= 0.85


def test_the_printout_names_the_row_in_doubt():
    fit = br.rls(*slipped(10, 3), errors=br.StudentT()).fit(seed=1)
    chance = int(repr(fit).partition("the chance that they are: 9 (")[2].partition("%")[0])
    assert chance / 100 == pytest.approx(fit.probability("x", lower=1), abs=0.1)
    assert set(fit.check().influential) <= {9}
    assert "may or may not" not in repr(br.rls(*slipped(40, 1), errors=br.StudentT()).fit(seed=1))


@pytest.mark.calibration
def test_nuts_does_not_sit_in_one_mode_silently():
    with pytest.warns(br.BayesregWarning, match="more than one mode"):
        br.rls(*slipped(10, 3), errors=br.StudentT()).fit("nuts", seed=1)


def test_a_level_whose_two_rows_disagree_has_a_mode_at_each():
    y = np.random.default_rng(0).normal(size=42)
    y[-2:] = -40, 40
    data = {"y": y, "g": ["a"] * 40 + ["b"] * 2}
    fit = br.Model("y ~ g", data, errors=br.StudentT()).fit(seed=1)
    above = (fit.posterior.beta.sel(coef="g[T.b]").values > 0) * 1.0
    assert above.mean() == pytest.approx(0.5, abs=4 * az.mcse(above))
