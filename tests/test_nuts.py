"""The PyMC model, NUTS, and the validation that sets the engines against each other."""

import arviz as az
import numpy as np
import pandas as pd
import preliz as pz
import pymc as pm
import pytest
from oracle import NOISE, PRIORS, example, two_modes
from pytest import approx
from scipy import integrate, stats

import bayesreg as br
from bayesreg.engines import nuts


def textbook_point(pymc_model, beta, sigma2, nu=None):
    """The value of each of the model's free variables, as PyMC transforms them."""
    t = np.log(sigma2)
    values = {"beta": beta, "sigma2_log__": t, "sigma_log__": t / 2, "nu_interval__": nu}
    return {each.name: values[each.name] for each in pymc_model.value_vars}


@pytest.mark.parametrize(
    ("name", "errors"),
    [*((name, None) for name in PRIORS), ("joint", br.StudentT()), ("default", br.StudentT(4))],
)
def test_nuts_samples_the_textbook_density(name, errors):
    model = br.Model(
        "y ~ x + z + offset(w)", example(), prior=PRIORS[name], weights="w", errors=errors
    )
    problem, textbook, rng = model.problem, model.to_pymc(), np.random.default_rng(0)
    whitened, data = (
        nuts.whitened_model(3, model.problem.df_prior, name != "known sigma"),
        nuts.whitened_data(problem, 3),
    )
    pm.set_data(data, model=whitened)
    theirs, ours = (each.compile_logp(mode="FAST_COMPILE") for each in (textbook, whitened))
    rotation, gaps = problem.normal_twin.rotation, []
    for _ in range(4):
        point = {
            each.name: rng.normal(size=3 if each.name == "w" else ())
            for each in whitened.value_vars
        }
        sigma2 = np.exp(data["constants"][-2] + data["constants"][-1] * point.get("v", 0))
        mean, variance = rotation.conditional(np.array(sigma2))
        beta = rotation.base + rotation.basis @ (mean + np.sqrt(variance) * point["w"])
        at = textbook_point(textbook, beta, sigma2, point.get("nu_interval__"))
        gaps.append(ours(point) - np.log(variance).sum() / 2 - theirs(at))
    assert np.ptp(gaps) < 1e-8


def test_the_pymc_model_is_an_ordinary_one():
    model = br.Model("time ~ dose", br.datasets.allergy(), prior=br.Prior.vague())
    with model.to_pymc() as pymc_model:
        assert [each.name for each in pymc_model.free_RVs] == ["sigma2", "beta"]
        trace = pm.sample(1000, chains=2, random_seed=1, progressbar=False, quiet=True)
        pm.set_data({"X": [[1, 10], [1, 0], [1, 5]]})
        new = pm.sample_posterior_predictive(trace, random_seed=1, progressbar=False)

    exact = model.fit().predict([10, 0, 5])
    draws = new.posterior_predictive.y
    assert (np.abs(draws.mean(("chain", "draw")) - exact["mean"].values) < 4 * az.mcse(draws)).all()


@pytest.mark.parametrize("name", PRIORS)
def test_all_engines_agree_under_every_prior_family(name):
    result = br.Model("y ~ x + z", example(), prior=PRIORS[name], weights="w").validate(seed=1)
    assert result.ok, result
    assert list(result.diagnostics.index) == ["gibbs", "nuts"]


@pytest.mark.parametrize(("x_unit", "y_unit"), [(1e-9, 1e9), (1e9, 1e-12)])
def test_validation_holds_in_any_units(x_unit, y_unit):
    data = example()
    assert br.rls((data[["x", "z"]] + 2000) * x_unit, data.y * y_unit).validate(seed=1).ok


def test_the_table_sets_least_squares_beside_the_engines():
    result = br.rpo(*br.datasets.allergy().to_numpy().T, prior=br.Prior.vague()).validate(seed=1)
    mean = result.table.loc["beta[x]", "mean"]
    assert mean["least_squares"] == approx(1003 / 389)  # Σxy / Σx²
    assert mean[["gibbs", "nuts", "exact"]].tolist() == approx([2.578406] * 3, abs=4 * 0.155 / 70)
    assert "Verdict: OK" in repr(result)


def test_a_gap_that_the_prior_causes_is_explained_and_not_failed():
    prior = br.Prior(slopes=br.Normal(1, sd=0.2), sigma2=NOISE)
    result = br.rpo(*br.datasets.allergy().to_numpy().T, prior=prior).validate(seed=1)
    assert result.ok
    assert "The prior moves x by" in repr(result)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("chains", [1, 4])
def test_two_modes_fail_validation_with_the_reason(chains, seed):
    result = two_modes().validate(seed=seed, chains=chains, draws=1000)
    assert not result.ok
    assert "more than one mode" in result.faults[0]


def test_nuts_speaks_up():
    with pytest.warns(br.BayesregWarning, match="more than one mode"):
        two_modes().fit("nuts", seed=1)
    model = br.rpo(*br.datasets.allergy().to_numpy().T)
    with pytest.warns(br.BayesregWarning, match="too few effective draws"):
        model.fit("nuts", seed=1, draws=20)
    with pytest.warns(br.BayesregWarning, match="divergences"):
        model.fit("nuts", seed=1, target_accept=0.05)


def test_a_preliz_prior_on_sigma_is_validated_by_nuts():
    model = br.rpo(*br.datasets.allergy().to_numpy().T, prior=br.Prior(sigma=pz.Uniform(1, 2.5)))
    assert model.validate(seed=1).ok
    with pytest.raises(
        br.BayesregError, match=r"Gibbs does not apply\. Use method='exact' or method='nuts'"
    ):
        model.fit("gibbs")


@pytest.mark.parametrize(
    "distribution",
    [pz.Laplace(0, 0.1), pz.Truncated(pz.StudentT(3, 0, 1), None, 0.9)],
    ids=["Laplace", "truncated"],
)
def test_a_preliz_prior_on_a_coefficient_goes_to_nuts(six_rows, distribution):
    model = br.rls(
        six_rows.x + 100,
        six_rows.y,
        prior=br.Prior(intercept=br.Flat(), slopes=distribution, sigma=0.5),
    )
    fit = model.fit(seed=1)
    grid = np.linspace(-1, min(2, distribution.support[1]), 20_001)
    density = distribution.pdf(grid) * stats.norm.pdf(grid, 0.96, 0.5 / np.sqrt(17.5))
    expected = integrate.trapezoid(grid * density) / integrate.trapezoid(density)
    slope = fit.summary().loc["beta[x]"]
    assert fit.method == "nuts"
    assert abs(slope["mean"] - expected) < 4 * slope["mcse_mean"]
    assert "NUTS" in repr(fit)
    for method in ("exact", "gibbs"):
        with pytest.raises(br.BayesregError, match="Use method='nuts'"):
            model.fit(method)


@pytest.mark.calibration
@pytest.mark.parametrize(
    "prior", [None, br.Prior.vague(), br.Prior.reference()], ids=["default", "vague", "reference"]
)
@pytest.mark.parametrize("n", [5, 6, 10])
def test_correct_samplers_rarely_fail_or_warn(n, prior, recwarn):
    rng, x, runs, failed = np.random.default_rng(n), np.arange(1.0, n + 1), 200, 0
    for seed in range(runs):
        model = br.rls(x, 1 + 2 * x + 3 * rng.normal(size=n), prior=prior)
        failed += not model.validate(seed=seed).ok
        model.fit("gibbs", seed=seed)
        model.fit("nuts", seed=seed)
    warned = [str(each.message) for each in recwarn]
    print(f"n = {n}: {failed} of {runs} validations failed; warnings: {warned}")
    assert failed <= runs / 100
    for engine in ("Gibbs", "NUTS"):
        assert sum(engine in each for each in warned) <= runs / 100


SIGNED = br.Prior(slopes={"z": pz.Truncated(pz.Laplace(0, 2), upper=0)}, sigma2=NOISE)


@pytest.mark.parametrize(
    ("prior", "errors"),
    [(PRIORS["reference"], None), (PRIORS["zellner"], None), (SIGNED, None), (None, br.StudentT())],
)
def test_a_fits_idata_holds_every_free_variable_of_the_pymc_model(prior, errors):
    free = br.Model("y ~ x + z", example(), prior=prior, errors=errors).to_pymc().free_RVs
    assert {each.name for each in free} == {"beta", "sigma2", *["nu"] * bool(errors)}


SAMPLED_BY_PYMC = PRIORS | {
    "flat sigma": br.Prior(sigma=br.Flat()),
    "PreliZ": br.Prior(slopes=pz.BetaScaled(2, 2, -9, 9), sigma2=pz.LogLogistic(2, 3)),
}


@pytest.mark.parametrize(
    "name",
    [
        name if name == "zellner" else pytest.param(name, marks=pytest.mark.calibration)
        for name in SAMPLED_BY_PYMC
    ],
)
def test_pymc_samples_the_model_under_every_prior(name):
    model = br.Model("y ~ x + z", example().rename(index=str), prior=SAMPLED_BY_PYMC[name])
    with model.to_pymc():
        trace = pm.sample(2000, chains=2, random_seed=1, progressbar=False, quiet=True)
    ours = model.fit(seed=1, draws=4000).posterior.beta
    theirs, sample = trace.posterior.beta, ("chain", "draw")
    error = np.hypot(az.mcse(ours), az.mcse(theirs))
    assert (np.abs(ours.mean(sample) - theirs.mean(sample)) < 4 * error).all()


@pytest.mark.parametrize(
    "index",
    [list("fedcba"), [9, 7, 5, 3, 2, 1], [0] * 6, pd.date_range("2020-01-01", periods=6)],
    ids=["text", "numbers", "repeated", "dates"],
)
def test_pymc_labels_the_rows_as_idata_does(six_rows, index):
    model = br.Model("y ~ x", six_rows.set_axis(index))
    idata = model.fit(seed=1, draws=100).idata
    with model.to_pymc():
        simulated = pm.sample_posterior_predictive(idata, progressbar=False, random_seed=1)
    assert simulated.posterior_predictive.obs.equals(idata.log_likelihood.obs)


def test_pymc_takes_new_rows_with_or_without_labels(six_rows):
    model = br.Model("y ~ x", six_rows, weights=np.ones(6))
    idata, new = model.fit(seed=1, draws=10).idata, {"weights": [1.0, 2.0], "X": np.eye(2)}
    for coords, expected in [(None, [0, 1]), ({"obs": ["a", "b"]}, ["a", "b"])]:
        with model.to_pymc():
            pm.set_data(new, coords=coords)
            found = pm.sample_posterior_predictive(idata, predictions=True, progressbar=False)
        assert found.predictions.obs.values.tolist() == expected


def test_no_model_joins_one_that_is_open_around_it(six_rows):
    model = br.Model("y ~ x", six_rows)
    with pm.Model() as users:
        model.to_pymc()
        nuts.whitened_model(3, None, True)
    assert not users.named_vars


@pytest.mark.calibration
def test_nuts_runs_within_the_block_of_a_pymc_model(six_rows):
    model = br.Model("y ~ x", six_rows)
    outside = model.fit("nuts", seed=1)
    nuts._compiled_once.cache_clear()
    with model.to_pymc() as pymc_model:
        names = set(pymc_model.named_vars)
        assert model.fit("nuts", seed=1).posterior.equals(outside.posterior)
        assert set(model.to_pymc().named_vars) == set(pymc_model.named_vars) == names


def test_pymc_predicts_from_a_fits_idata():
    model = br.Model("y ~ x + z", example(), prior=PRIORS["zellner"])
    fit = model.fit(seed=1)
    with model.to_pymc():
        pm.set_data({"X": [[1, 9, 0]]})
        new = pm.sample_posterior_predictive(
            fit.idata, predictions=True, progressbar=False, random_seed=1
        )
    expected = fit.predict({"x": [9], "z": [0]}).iloc[0]
    assert new.predictions.y.mean() == approx(expected["mean"], abs=4 * expected["sd"] / 4000**0.5)


def test_a_prior_of_several_kinds_keeps_its_density_and_bounds_in_pymc():
    model = br.Model("y ~ x + z", example(), prior=SIGNED)
    beta, point = model.to_pymc()["beta"], np.array([1.0, 2.0, -0.5])
    expected = model.prior.log_density(point[None], np.ones(1))[0]
    assert pm.logp(beta, point).eval(mode="FAST_COMPILE") == approx(expected)
    assert pm.draw(beta, 200, random_seed=1, mode="FAST_COMPILE")[:, 2].max() <= 0
    with model.to_pymc():
        trace = pm.sample(300, chains=1, random_seed=1, progressbar=False, quiet=True)
    assert trace.posterior.beta.sel(coef="z").max() < 0
