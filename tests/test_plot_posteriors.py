import re

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.contour import ContourSet
from numpy.testing import assert_allclose
from scipy import stats

import bayesreg as br

ALLERGY = br.datasets.allergy()
X = np.c_[np.ones(10), ALLERGY.dose]
ESTIMATE, (RSS,), *_ = np.linalg.lstsq(X, ALLERGY.time)
COVARIANCE = RSS / 8 * np.linalg.inv(X.T @ X)


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    plt.close("all")


def allergy(prior=None):
    return br.Model("time ~ dose", ALLERGY, prior=prior)


def two_modes():
    x = np.linspace(1, 10, 40)
    prior = br.Prior(slopes=br.Normal(21.3, sd=1), sigma2=br.InverseGamma(0.001, 0.001))
    return br.rpo(x, 2 * x + 1.4 * np.sin(2.4 * np.arange(40)), prior=prior)


def drawn_prior(fit, name):
    """The curve, with the magnification that its legend states taken out."""
    (ax,) = br.plot.prior_posterior(fit, name).axes
    factor = re.search(r"× (.*)", ax.get_legend().get_texts()[1].get_text())
    x, heights = ax.lines[1].get_data()
    assert heights.max() > 0.05 * ax.lines[0].get_ydata().max(), "too low to see"
    return x, heights / (float(factor[1].replace(",", "")) if factor else 1)


def test_the_posterior_curves_are_exact():
    figure = br.plot.prior_posterior(allergy(br.Prior.reference()).fit(seed=1))
    assert [ax.get_xlabel() for ax in figure.axes] == ["beta[Intercept]", "beta[dose]", "sigma"]
    x, density = figure.axes[1].lines[0].get_data()
    assert_allclose(density, stats.t(8, ESTIMATE[1], COVARIANCE[1, 1] ** 0.5).pdf(x), rtol=1e-6)
    x, density = figure.axes[2].lines[0].get_data()
    assert_allclose(density, 2 * x * stats.invgamma(4, scale=RSS / 2).pdf(x**2), rtol=1e-6)
    assert "improper" in figure.axes[2].get_legend().get_texts()[1].get_text()
    assert np.ptp(figure.axes[2].lines[1].get_ydata() * x) < 1e-12  # p(σ) ∝ 1/σ


@pytest.mark.parametrize(
    ("prior", "name", "density"),
    [
        (br.Prior.vague(), "dose", stats.norm(0, 1000).pdf),
        (br.Prior.vague(), "sigma2", stats.invgamma(0.001, scale=0.001).pdf),
        (br.Prior.vague(), "sigma", lambda s: 2 * s * stats.invgamma(0.001, scale=0.001).pdf(s**2)),
        (br.Prior(slopes=br.Normal(0, sd=1e12)), "dose", stats.norm(0, 1e12).pdf),
        (br.Prior(slopes=br.Normal(1, sd=0.5)), "dose", stats.norm(1, 0.5).pdf),
        (br.Prior.conjugate(1, 2, br.InverseGamma(3, 6)), "dose", stats.t(6, 1, 2).pdf),
        (br.Prior.conjugate(1, 4, 9), "dose", stats.norm(1, 6).pdf),
    ],
)
def test_the_prior_curve_is_exact_and_can_be_seen(prior, name, density):
    x, heights = drawn_prior(allergy(prior).fit(seed=1), name)
    assert_allclose(heights, density(x))


def test_the_default_intercepts_prior_is_drawn_for_the_value_at_zero():
    x, heights = drawn_prior(allergy().fit(seed=1), "Intercept")
    sd = 25 * ALLERGY.time.std() * np.sqrt(10 * np.linalg.inv(X.T @ X)[0, 0])
    assert_allclose(heights, stats.norm(ALLERGY.time.mean(), sd).pdf(x))


def test_both_modes_are_drawn_with_their_mass():
    (ax,) = br.plot.prior_posterior(two_modes().fit(seed=1), "x").axes
    x, density = ax.lines[0].get_data()
    assert np.trapezoid(density, x) == pytest.approx(1, abs=0.02)
    assert np.trapezoid(x * density, x) == pytest.approx(12.66, abs=0.05)


def test_the_joint_regions_are_the_f_ellipses():
    (ax,) = br.plot.joint(allergy(br.Prior.reference()).fit(seed=1)).axes
    (regions,) = (each for each in ax.collections if isinstance(each, ContourSet))
    for path, mass in zip(regions.get_paths(), (0.95, 0.5), strict=True):
        gaps = path.vertices - ESTIMATE
        inside = stats.f(2, 8).cdf((gaps @ np.linalg.inv(COVARIANCE) * gaps).sum(axis=1) / 2)
        # The levels come from 4,000 draws: allow three standard errors.
        assert_allclose(inside, mass, atol=3 * np.sqrt(mass * (1 - mass) / 4000))


@pytest.mark.parametrize(
    ("names", "blocked", "style"),
    [
        (("Intercept", "dose"), False, "steps-post"),
        (("dose", "Intercept"), False, "steps-pre"),
        (("Intercept", "dose"), True, "default"),
        (("sigma", "dose"), True, "steps-pre"),
    ],
)
def test_the_path_is_the_fits_own_and_turns_as_gibbs_does(names, blocked, style):
    fit = allergy().fit("gibbs", seed=1, draws=8000, blocked=blocked)
    path = br.plot.joint(fit, *names, sweeps=5).axes[0].lines[0]
    chain = fit.posterior.isel(chain=0, draw=slice(6))
    expected = [chain.sigma if name == "sigma" else chain.beta.sel(coef=name) for name in names]
    assert_allclose(path.get_data(), expected)
    assert path.get_drawstyle() == style


def test_an_exact_fit_gets_a_fresh_chain_that_visits_the_posterior():
    fit = allergy().fit(seed=1)
    x, y = br.plot.joint(fit, sweeps=2000).axes[0].lines[0].get_data()
    assert np.corrcoef(y[1:], y[:-1])[0, 1] > 0.8  # one coefficient at a time mixes slowly
    assert np.mean(x + 5.9 * y) == pytest.approx(15.1, abs=0.1)


def test_each_engine_is_drawn_from_its_own_draws():
    validation = allergy(br.Prior.reference()).validate(1, nuts=False)
    (ax,) = br.plot.engines(validation, "dose").axes
    heights, edges, _ = ax.patches[0].get_data()
    slopes = validation.draws["gibbs"].beta[..., 1]
    assert_allclose(heights * np.diff(edges), np.histogram(slopes, edges)[0] / slopes.size)
    x, density = ax.collections[0].get_paths()[0].vertices.T
    exact = stats.t(8, ESTIMATE[1], COVARIANCE[1, 1] ** 0.5).pdf(x)
    assert_allclose(density[density > 0], exact[density > 0], rtol=1e-6)


def test_sensitivity_draws_the_tables_numbers_in_order_of_scale():
    table = allergy().sensitivity(scales=[10, 0.1, 1])
    estimate, factor, elpd = br.plot.sensitivity(table).axes
    table = table.sort_index()
    assert_allclose(estimate.lines[0].get_data(), [[0.1, 1, 10], table["mean"]])
    assert_allclose(10 ** factor.lines[0].get_ydata(), table["bayes_factor"])
    assert_allclose(elpd.lines[0].get_ydata(), table["elpd"])
    assert estimate.get_ylabel() == "beta[dose]"


def test_sensitivity_leaves_out_what_is_undefined():
    table = allergy().sensitivity({"flat": br.Prior.reference()}, elpd=False)
    (ax,) = br.plot.sensitivity(table).axes
    reach = stats.t(8).ppf(0.975) * COVARIANCE[1, 1] ** 0.5
    assert_allclose(ax.collections[0].get_segments()[0][:, 1], ESTIMATE[1] + [-reach, reach])
    assert ax.get_xticklabels()[0].get_text() == "flat"


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda fit: br.plot.prior_posterior(fit, "Dose"), "Did you mean 'dose'"),
        (lambda fit: br.plot.prior_posterior(fit, []), "list is empty"),
        (lambda fit: br.plot.prior_posterior(fit, "sigma"), "sigma is known"),
        (lambda fit: br.plot.prior_posterior(fit, ax=plt.gca()), "holds one panel"),
        (lambda fit: br.plot.joint(fit, "dose", "dose"), "two different parameters"),
        (lambda fit: br.plot.joint(fit, sweeps=-1), "sweeps must be a whole number"),
        (lambda fit: br.plot.joint(br.rls([1, 2, 3], [2, 4, 6]).fit()), "one point"),
        (lambda fit: br.plot.engines(fit), "takes a Validation"),
        (lambda fit: br.plot.sensitivity(pd.DataFrame()), "model.sensitivity"),
    ],
)
@pytest.mark.filterwarnings("ignore:This is a perfect fit")
def test_mistakes_are_named(draw, message):
    with pytest.raises(br.BayesregError, match=message):
        draw(allergy(br.Prior(sigma=3)).fit(seed=1))
