import numpy as np
import pandas as pd
import preliz as pz
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracle import NOISE, example
from pytest import approx
from scipy import optimize, stats

import bayesreg as br

units = st.integers(-9, 9).map(lambda power: 10.0**power)
origins = st.integers(-300, 300)


@given(units, units, origins, origins, st.sampled_from(["x", "x + I(x**2)", "poly(x, 3) + z"]))
def test_the_default_follows_units_and_origins(x_unit, y_unit, x_origin, y_origin, right):
    data = example()
    moved = data.assign(x=(data.x + x_origin) * x_unit, y=(data.y + y_origin) * y_unit)
    before, after = (br.Model(f"y ~ {right}", each).fit() for each in (data, moved))
    expected = before.predict()[["mean", "mean_lower", "upper"]]
    np.testing.assert_allclose(
        after.predict()[expected.columns] / y_unit - y_origin, expected, atol=1e-7
    )
    assert after.log_evidence() + 12 * np.log(y_unit) == approx(before.log_evidence(), abs=1e-7)
    last = before.model.coefficients[-1]
    assert after.bayes_factor(last) == approx(before.bayes_factor(last), rel=1e-7)


@given(units, units)
def test_the_default_follows_units_through_the_origin(x_unit, y_unit):
    x, y = br.datasets.allergy().to_numpy().T
    before, after = br.rpo(x, y).fit().summary(), br.rpo(x * x_unit, y * y_unit).fit().summary()
    factors = np.array([[y_unit / x_unit], [y_unit], [y_unit**2]])
    np.testing.assert_allclose(after / factors, before, rtol=1e-9)


@pytest.mark.parametrize(("scale", "origin"), [(1e-9, 0), (1e15, 0), (1, 1.7e9)])
def test_extreme_units_keep_the_t_ratio(six_rows, scale, origin):
    fit = br.rls(six_rows.x * scale + origin, six_rows.y, prior=br.Prior.reference()).fit()
    slope = fit.summary().loc["beta[x]"]
    assert slope["mean"] / slope["sd"] * np.sqrt(2) == approx(19.753, abs=5e-4)  # t₄ has variance 2
    printed = next(line for line in repr(fit).splitlines() if line.startswith("beta[x]"))
    assert float(printed.split()[1]) == approx(0.96 / scale, rel=1e-4, abs=0)


@pytest.mark.parametrize("builder", [br.rls, br.rpo])
def test_default_intervals_cover_at_ten_rows(builder):
    rng, x, runs, covered = np.random.default_rng(5), np.arange(1.0, 11), 1500, 0
    for _ in range(runs):
        slope, sigma = rng.normal(0, 1), np.exp(rng.normal())
        summary = builder(x, slope * x + sigma * rng.normal(size=10)).fit(draws=4).summary()
        covered += summary.at["beta[x]", "lower"] < slope < summary.at["beta[x]", "upper"]
    assert 0.93 <= covered / runs <= 0.97


def test_the_default_can_be_simulated():
    draws = br.Model("time ~ dose", br.datasets.allergy()).prior_predictive(100_000, seed=1)
    assert np.isfinite(draws.prior_predictive.y).all()
    assert np.isfinite(draws.prior.sigma2).all()


def test_prior_predictive_has_the_priors_moments(six_rows):
    prior = br.Prior(intercept=br.Normal(1, sd=2), slopes=br.Normal(-1, sd=0.5), sigma=3)
    y = (
        br.Model("y ~ x", six_rows, prior=prior)
        .prior_predictive(40_000, seed=1)
        .prior_predictive.y[0]
    )
    sd = np.sqrt(4 + 0.25 * six_rows.x**2 + 9).to_numpy()
    assert np.abs((y.mean("draw") - (1 - six_rows.x.values)) / sd).max() < 4 / np.sqrt(40_000)
    assert np.abs(y.std("draw") / sd - 1).max() < 4 / np.sqrt(80_000)


@pytest.mark.parametrize(
    ("prior", "why"), [(br.Prior.vague(), "overflow"), (br.Prior.reference(), "improper")]
)
def test_priors_that_cannot_be_simulated_say_so(six_rows, prior, why):
    model = br.Model("y ~ x", six_rows, prior=prior)
    with pytest.raises(br.BayesregError, match=f"{why}.*default prior can"):
        model.prior_predictive()
    assert "prior_predictive" not in model.fit().idata


def test_a_vague_intercept_that_drives_the_answer_is_named(six_rows):
    years = six_rows.assign(x=six_rows.x + 2000)
    prior = br.Prior(coefficients=br.Normal(0, sd=100), sigma2=br.InverseGamma(0.01, 0.01))
    with pytest.warns(br.BayesregWarning, match="The prior on Intercept") as caught:
        fit = br.Model("y ~ x", years, prior=prior).fit()
    assert len(caught) == 1
    assert caught[0].filename == __file__
    assert fit.summary().loc["beta[x]", "mean"] == approx(0.019, abs=5e-4)
    assert br.Model("y ~ x", years).fit().summary().loc["beta[x]", "mean"] == approx(0.96, abs=1e-3)


@pytest.mark.parametrize(
    ("x_unit", "y_unit", "prior", "culprit"),
    [
        (1, 1e-3, br.Prior.vague(), "sigma2"),
        (1e-5, 1, br.Prior.vague(), "x"),
        (1e-4, 1, br.Prior.conjugate(0, 1e6, br.InverseGamma(0.001, 0.001)), "x"),
    ],
)
def test_other_vague_priors_that_drive_the_answer_are_named(
    six_rows, x_unit, y_unit, prior, culprit
):
    with pytest.warns(br.BayesregWarning, match=f"The prior on {culprit},"):
        br.rls(six_rows.x * x_unit, six_rows.y * y_unit, prior=prior).fit()


def test_the_intercepts_prior_is_at_zero(six_rows):
    prior = br.Prior(
        intercept=br.Normal(0, sd=1),
        slopes=br.Normal(0, sd=100),
        sigma2=br.InverseGamma(0.01, 0.01),
    )
    fit = br.Model("y ~ x", six_rows, prior=prior).fit()
    assert fit.summary().loc["beta[x]", "mean"] == approx(2.94, abs=0.005)


def test_what_is_left_out_keeps_its_default_margin():
    data = example()
    whole = br.Model("y ~ x + z", data).prior
    part = br.Model("y ~ x + z", data, prior=br.Prior(slopes={"x": br.Normal(5, sd=3)})).prior
    assert np.diag(part.covariance)[1:] == approx([9, whole.covariance[2, 2]])
    assert part.mean == approx([data.y.mean() - 5 * data.x.mean(), 5, 0])
    assert part.sigma2 == whole.sigma2


def test_a_term_gives_its_prior_to_all_its_columns():
    data = pd.DataFrame({"g": list("abcabc"), "y": [1, 2, 4, 2, 3, 4.5]})
    prior = br.Prior(slopes={"g[T.c]": br.Normal(2, sd=1), "g": br.Normal(7, sd=1)})
    assert br.Model("y ~ g", data, prior=prior).prior.mean[1:] == approx([7, 2])


def test_spreads_agree():
    assert br.Normal(1, sd=2) == br.Normal(1, variance=4) == br.Normal(1, precision=0.25)


def test_preliz_normal_and_inverse_gamma_suit_every_engine(six_rows):
    theirs = br.Prior(coefficients=pz.Normal(1, 5), sigma2=pz.InverseGamma(2, 3))
    ours = br.Prior(coefficients=br.Normal(1, sd=5), sigma2=NOISE)
    first, second = (
        br.Model("y ~ x", six_rows, prior=p).fit("gibbs", seed=1) for p in (theirs, ours)
    )
    assert first.posterior.equals(second.posterior)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: br.Normal(0, 1e6), "by keyword.*sd=1000000"),
        (lambda: br.Normal(0, sd=1, variance=1), "one spread"),
        (lambda: br.Normal(0, sd=0), "sd must be positive; got 0"),
        (lambda: br.Normal(np.nan, sd=1), "mean must be a finite number"),
        (lambda: br.InverseGamma(0, 1), "shape must be positive"),
        (lambda: br.MultivariateNormal([0, 0], [[1, 2], [2, 1]]), "positive definite"),
        (lambda: br.MultivariateNormal([0, 0], [[1, 0.5], [0, 1]]), "symmetric"),
        (lambda: br.MultivariateNormal([0, 0, 0], np.eye(2)), "one row for each mean"),
        (lambda: br.Prior(sigma=NOISE), "pass it as sigma2"),
        (lambda: br.Prior(sigma=1, sigma2=1), "not both"),
        (lambda: br.Prior(sigma=pz.Normal(0, 1)), "positive values"),
        (lambda: br.Prior(sigma=pz.HalfNormal(-1)), "out of range"),
        (lambda: br.Prior(slopes=pz.TruncatedNormal(0, 1, 0)), "needs all of.*upper"),
        (lambda: br.Prior(slopes=3), "must be Normal"),
        (lambda: br.Prior(slopes=pz.Poisson(2)), "continuous"),
        (lambda: br.Prior(slopes=br.Flat(), coefficients=br.Flat()), "not both"),
        (lambda: br.Prior.zellner(-1), "g must be positive"),
        (lambda: br.StudentT(0), "df must be positive"),
    ],
)
def test_bad_priors(make, message):
    with pytest.raises(br.BayesregError, match=message):
        make()


@pytest.mark.parametrize(
    ("formula", "prior", "message"),
    [
        (
            "y ~ x",
            br.Prior(slopes={"X": br.Flat()}),
            "No coefficient named 'X' in the prior.*Intercept, x",
        ),
        ("y ~ 0 + x", br.Prior(intercept=br.Flat()), "through the origin. This model has: x"),
        ("y ~ x", br.Prior(slopes={"Intercept": br.Flat()}), "not a slope"),
        ("y ~ x", br.Prior(coefficients=[br.Flat()]), "for 1 coefficients.*has 2: Intercept, x"),
        ("y ~ x", "vague", "must be a Prior"),
    ],
)
def test_priors_that_do_not_suit_the_model(six_rows, formula, prior, message):
    with pytest.raises(br.BayesregError, match=message):
        br.Model(formula, six_rows, prior=prior)


def test_a_model_prints_its_priors_in_numbers():
    data = br.datasets.allergy()
    text = repr(br.Model("time ~ dose", data))
    assert f"Normal(15.1, sd={25 * data.time.std():.6g})" in text
    assert "InverseGamma(shape=0.1, scale=0.0079566)" in text


@pytest.mark.parametrize("slope", [0, 5])
@pytest.mark.parametrize("df", [1, 2, 3, 4, 8, 30])
def test_default_intervals_cover_from_one_residual_up(df, slope):
    """Given the residuals, an interval covers if its estimate falls near enough to the truth."""
    rng, x = np.random.default_rng(df), np.arange(df + 2.0)
    X = np.column_stack([np.ones_like(x), x])
    noise = rng.normal(size=df + 2)
    residuals = noise - X @ np.linalg.lstsq(X, noise)[0]
    t, sd = stats.t(df), np.sqrt(np.linalg.inv(X.T @ X)[1, 1] * (residuals @ residuals) / df)

    def mass_below_the_truth(ratio):
        y = 3 + slope * x + ratio * sd * (x - x.mean()) + residuals
        return br.rls(x, y).fit(draws=4).probability("x", upper=slope)

    ends = [
        optimize.brentq(lambda r, p=p: mass_below_the_truth(r) - p, -30, 30) for p in (0.975, 0.025)
    ]
    assert 0.93 <= t.cdf(ends[1]) - t.cdf(ends[0]) <= 0.97
