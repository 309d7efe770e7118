"""The default average, in which each term has a scale of its own."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from scipy import stats

import bayesreg as br

FORMULA = "y ~ x + z + g + u + v"


def five_groups(seed, strength):
    """The groups lie one σ apart, z is real and goes with x, and u and v are noise."""
    x, z, u, v, e = np.random.default_rng(seed).normal(size=(5, 40))
    level, z = np.arange(40) % 5, 0.6 * x + 0.8 * z
    data = pd.DataFrame({"x": x, "z": z, "u": u, "v": v, "g": np.array(list("abcde"))[level]})
    return data.assign(y=strength * x + 0.8 * z + level + e)


def test_dropping_one_term_has_its_default_bayes_factor():
    data = five_groups(0, 1)
    log_bf = br.average("y ~ x * g + u", data).models(20).log_bf
    for larger, term in [("x + g + u + x:g", "x:g"), ("x + g + u + x:g", "u"), ("x + g + u", "x")]:
        smaller = " + ".join(each for each in larger.split(" + ") if each != term)
        wanted = br.Model(f"y ~ {larger}", data).fit().bayes_factor(term, log=True)
        assert log_bf[larger] - log_bf[smaller] == pytest.approx(wanted)


def test_the_average_is_the_mixture_of_flat_fits():
    data = five_groups(1, 0.3).assign(w=np.linspace(0.5, 2, 40))
    found = br.average("y ~ x + u + g", data, weights="w")
    models, summary = found.models(8), found.summary()
    fits = [
        br.Model(f"y ~ {name}", data, prior=br.Prior.reference(), weights="w").fit()
        for name in models.index
    ]
    each = np.array([fit.summary().reindex(summary.index, fill_value=0) for fit in fits])
    mean = models.probability @ each[..., 0]
    sd = np.sqrt(models.probability @ (each[..., 1] ** 2 + (each[..., 0] - mean) ** 2))
    assert_allclose(summary[["mean", "sd"]].T, [mean, sd], rtol=1e-7)

    # On orthonormal columns, each term adds the same amount to every model that has it.
    volumes = [np.linalg.slogdet(fit.problem.design.system.R)[1] for fit in fits]
    heights = models.log_bf - [fit.problem.exact.log_evidence for fit in fits] - volumes
    has = pd.DataFrame({term: models.index.str.contains(term) for term in "xug"})
    assert smf.ols("h ~ x + u + g", has.assign(h=heights.to_numpy())).fit().ssr < 1e-16


def test_the_origin_of_an_interacting_predictor_does_not_matter():
    data = five_groups(2, 0.3)
    near, far = (br.average("y ~ x * g", data.assign(x=data.x + shift)) for shift in (0, 500))
    assert_allclose(far.inclusion, near.inclusion, rtol=1e-7)


@pytest.mark.parametrize("seed", range(10))
def test_a_stronger_term_drives_no_other_out(seed):
    clear, huge = (br.average(FORMULA, five_groups(seed, b), draws=4).inclusion for b in (2, 2000))
    assert min(clear["x"], huge["g"]) > 0.99
    assert (clear - huge).abs().max() < 0.05


@pytest.mark.parametrize("strength", [2, 2000])
@pytest.mark.parametrize("runs", [100, pytest.param(1000, marks=pytest.mark.calibration)])
def test_real_effects_are_covered_and_noise_is_left_out(runs, strength):
    truth = pd.Series({"x": strength, "z": 0.8, "g[T.b]": 1, "g[T.e]": 4}).add_prefix("beta[")
    truth, covered, noise = truth.add_suffix("]"), 0, []
    for seed in range(runs):
        found = br.average(FORMULA, five_groups(seed, strength), draws=250, seed=seed)
        summary = found.summary().loc[truth.index]
        covered += (summary.lower < truth) & (truth < summary.upper)
        noise += found.inclusion[["u", "v"]].tolist()
    least = 0.9 * runs if runs > 100 else stats.binom.ppf(0.01, runs, 0.93)
    assert covered.min() >= least
    assert np.mean(np.less(noise, 0.5)) > 0.85


@pytest.mark.parametrize("seed", range(5))
def test_terms_that_are_nearly_alike_do_not_hide_the_effect_that_they_share(seed):
    year = np.arange(1981.0, 2021)
    data = {"year": year, "y": 0.08 * (year - 2000) + np.random.default_rng(seed).normal(size=40)}
    alone = br.average("y ~ year", data).models().probability["1"]
    crowded = br.average("y ~ year + I(year**2) + I(year**3)", data).models().probability["1"]
    assert crowded < alone < 0.1


def test_a_category_in_place_of_the_intercept_must_stay_in():
    data = five_groups(0, 1)
    with pytest.raises(br.BayesregError, match="sets every level's mean to 0"):
        br.average("y ~ 0 + g + x", data)
    forced, plain = (br.average(f"y ~ {c} + g + u", data, always="g").inclusion for c in "01")
    assert forced["u"] == pytest.approx(plain["u"])


def test_the_heaviest_tails_say_which_moments_exist():
    data = five_groups(0, 2)[:6]
    found = br.average("y ~ x + z + u", data).summary()
    wanted = br.Model("y ~ x + z + u", data, prior=br.Prior.reference()).fit().summary()
    assert np.isfinite(found).equals(np.isfinite(wanted))
    assert "tails are too heavy" in repr(found)


def test_zellner_siow_is_for_averages_and_survives_saving(tmp_path):
    data, prior = five_groups(0, 2), br.Prior.zellner_siow()
    with pytest.raises(br.BayesregError, match=r"is for average\(\)"):
        br.Model(FORMULA, data, prior=prior)
    for each in (prior, None):
        first = br.average(FORMULA, data, prior=each, draws=10)
        first.save(tmp_path / "average.nc")
        assert repr(br.load(tmp_path / "average.nc")) == repr(first)
