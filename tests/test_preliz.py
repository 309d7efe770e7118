"""Whatever is sampled under a PreliZ prior has the density that was stated."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import preliz as pz
import pymc as pm
import pytest
from preliz_families import FAMILIES, VARIANTS
from pytest import approx
from scipy import integrate, stats

import bayesreg as br
from bayesreg.priors import preliz_calls

STATED = FAMILIES | VARIANTS
QUICK = ("AsymmetricLaplace", "LogLogistic")
SMOOTH = [name for name in STATED if name != "Mixture with steps"]
POSITIVE = [name for name, (_, law) in STATED.items() if law.support()[0] >= 0]
X, Y = np.array([0.3, 0.5, 0.6, 0.9]), np.array([0.9, -0.2, 1.1, 0.4])


def each_of(names, quick=QUICK):
    """PreliZ compiles each family when it is first used, so most wait for the long run."""
    slow = pytest.mark.calibration
    return [name if name in quick else pytest.param(name, marks=slow) for name in names]


def points_within(law):
    lower, upper = np.clip(law.support(), -9, 9)
    return np.linspace(lower, upper, 9)[1:-1]


def prior_density(model, name):
    """The log density of one variable in the PyMC model, as a function of its own value."""
    variable = model.to_pymc()[name]
    value = variable.type()
    logp = pm.logp(variable, value)
    return lambda at: logp.eval({value: at}, mode="FAST_COMPILE").sum()


def mean_of(log_density, lower, upper):
    grid = np.linspace(lower, upper, 200_001)[1:-1]
    density = np.exp(log_density(grid))
    return integrate.trapezoid(grid * density) / integrate.trapezoid(density)


def test_no_family_is_left_untested():
    assert set(FAMILIES) == {each.__name__ for each in pz.distributions.all_continuous}


@pytest.mark.parametrize("name", each_of(STATED))
def test_pymc_has_the_stated_density_on_a_coefficient(name):
    stated, law = STATED[name]
    density = prior_density(br.rpo(X, Y, prior=br.Prior(slopes=stated, sigma=1)), "beta")
    lower, upper = law.support()
    points = [*points_within(law), *filter(np.isfinite, [lower - 1, upper + 1])]
    assert [density([each]) for each in points] == approx(law.logpdf(np.array(points)), rel=1e-9)


@pytest.mark.parametrize("parameter", ["sigma", "sigma2"])
@pytest.mark.parametrize("name", each_of(POSITIVE))
def test_pymc_has_the_stated_density_on_the_noise(name, parameter):
    stated, law = STATED[name]
    density = prior_density(br.rpo(X, Y, prior=br.Prior(**{parameter: stated})), parameter)
    points = points_within(law)
    assert [density(each) for each in points] == approx(law.logpdf(points), rel=1e-9)


@pytest.mark.parametrize("name", each_of(SMOOTH, quick=["AsymmetricLaplace"]))
def test_nuts_finds_the_posterior_of_a_coefficient(name):
    stated, law = STATED[name]
    model = br.rpo(X, Y, prior=br.Prior(slopes=stated, sigma=1))
    slope = model.fit("nuts", seed=1, draws=2500, target_accept=0.95).summary().loc["beta[x]"]
    likelihood = stats.norm(X @ Y / (X @ X), (X @ X) ** -0.5)
    expected = mean_of(
        lambda b: law.logpdf(b) + likelihood.logpdf(b), *np.clip(law.support(), -9, 9)
    )
    assert abs(slope["mean"] - expected) < 4 * slope["mcse_mean"]


@pytest.mark.calibration
@pytest.mark.parametrize("name", POSITIVE)
def test_both_engines_find_the_posterior_of_sigma(name):
    stated, law = STATED[name]
    x, y = np.tile(X, 3), 2 * np.tile(Y, 3)
    model = br.rpo(x, y, prior=br.Prior(slopes=br.Flat(), sigma=stated))
    rss = y @ y - (x @ y) ** 2 / (x @ x)
    expected = mean_of(
        lambda s: law.logpdf(s) - (len(y) - 1) * np.log(s) - rss / (2 * s**2),
        *np.clip(law.support(), 0, 20),
    )
    assert model.fit().summary().loc["sigma", "mean"] == approx(expected, rel=1e-4)
    if name in SMOOTH:
        sigma = model.fit("nuts", seed=1, draws=2500, target_accept=0.95).summary().loc["sigma"]
        assert abs(sigma["mean"] - expected) < 4 * sigma["mcse_mean"]


@pytest.mark.parametrize("name", each_of(STATED, quick=["Mixture of Normals"]))
def test_draws_from_the_prior_have_the_stated_law_in_any_stretch(name):
    stated, law = STATED[name]
    first = preliz_calls.draw(stated, np.random.default_rng(0), 8000)[:2000]
    assert stats.kstest(first, law.cdf).pvalue > 1e-4


def test_pymc_simulates_a_prior_on_sigma():
    stated, law = STATED["LogLogistic"]
    sigma = br.rpo(X, Y, prior=br.Prior(sigma=stated)).to_pymc()["sigma"]
    assert stats.kstest(pm.draw(sigma, 500, 1, mode="FAST_COMPILE"), law.cdf).pvalue > 1e-3


def test_threads_get_their_own_answers():
    stated, law = STATED["AsymmetricLaplace"]

    def worst_error(offset):
        points = offset + np.arange(3.0)
        found = [preliz_calls.log_density(stated, points) for _ in range(5000)]
        return np.abs(found - law.logpdf(points)).max()

    with ThreadPoolExecutor(4) as pool:
        assert max(pool.map(worst_error, range(4))) < 1e-12


@pytest.mark.calibration
def test_nuts_says_so_when_steps_in_a_density_hold_it_back():
    prior = br.Prior(slopes=STATED["Mixture with steps"][0], sigma=1)
    with pytest.warns(br.BayesregWarning, match="too few effective draws"):
        br.rpo(X, Y, prior=prior).fit(seed=1, draws=2500, target_accept=0.95)


@pytest.mark.parametrize(
    "components",
    [
        [pz.Normal(2, 0.05), pz.Normal(-1, 0.05)],
        pytest.param([pz.Uniform(2, 3), pz.Uniform(0, 1)], marks=pytest.mark.calibration),
    ],
    ids=["valley", "gap"],
)
def test_a_mixture_that_nuts_cannot_cross_is_refused(components):
    with pytest.raises(br.BayesregError, match="no mass between its components"):
        br.rpo(X, Y, prior=br.Prior(slopes=pz.Mixture(components, [1, 1]))).fit()


@pytest.mark.parametrize(
    ("stated", "cause"),
    [
        (pz.Mixture([pz.Censored(pz.Normal(0, 1), 0, 1), pz.Normal(0, 1)], [1, 1]), "Censored"),
        (pz.Mixture([pz.Normal(0, 1), pz.Normal(0, 2)], [2, -1]), "out of range"),
        (pz.Mixture([pz.Normal(0, 1), pz.Normal(0, 2)], [1]), "out of range"),
        (pz.Truncated(pz.Normal(0, 1), lower=8), "keeps too little"),
        (pz.Triangular(0, 5, 1), "out of range"),
        (pz.Laplace(np.nan, 1), "out of range"),
        (pz.Laplace(0, 1e300), "out of range"),
        (pz.Laplace([0, 1], 1), "for one number"),
        (pz.MvNormal([0, 0], np.eye(2)), "for one number"),
        pytest.param(
            pz.Truncated(pz.VonMises(0, 1), lower=0), "VonMises", marks=pytest.mark.calibration
        ),
    ],
    ids=lambda each: each if isinstance(each, str) else type(each).__name__,
)
def test_what_is_no_density_is_refused_by_name(stated, cause):
    with pytest.raises(br.BayesregError, match=cause):
        br.Prior(slopes=stated)


def test_coefficients_under_one_mixture_are_drawn_independently():
    apart = pz.Mixture([pz.Normal(-5, 1), pz.Normal(5, 1)], [1, 1])
    prior = br.rls(X, Y, prior=br.Prior(coefficients=apart, sigma=1)).prior
    beta = prior.draw(np.random.default_rng(0), np.ones(4000))
    assert abs(np.corrcoef(beta.T)[0, 1]) < 4 / 4000**0.5
