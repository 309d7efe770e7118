import numpy as np
import pandas as pd
import polars as pl
import pytest
import statsmodels.formula.api as smf
from oracle import PRIORS, example
from pytest import approx
from scipy import special

import bayesreg as br

BANDS = ["mean", "mean_lower", "mean_upper", "lower", "upper"]


@pytest.fixture
def data():
    return example(18).assign(g=list("abc") * 6)


def test_reference_bands_are_the_classical_ones(data):
    fit = br.Model("y ~ x + g", data, prior=br.Prior.reference(), weights="w").fit()
    new = pd.DataFrame({"x": [0, 9], "g": ["c", "a"], "w": [0.1, 3]}, index=["p", "q"])
    expected = smf.wls("y ~ x + g", data, weights=data.w).fit().get_prediction(new, weights=new.w)
    found = fit.predict(new, 0.9)
    np.testing.assert_allclose(
        found[BANDS], expected.summary_frame(0.1).drop(columns="mean_se"), rtol=1e-8
    )
    assert found.index.tolist() == ["p", "q"]
    assert found.equals(fit.predict(new.drop(columns="w"), 0.9, weights=[0.1, 3]))
    with pytest.raises(br.BayesregError, match="need weights"):
        fit.predict(new.drop(columns="w"))


def test_one_row_out_for_each_row_in(data):
    fit = br.Model("y ~ scale(x) + poly(z, 2) + g", data).fit()
    whole = fit.predict()
    np.testing.assert_allclose(fit.predict(data.loc[[4]]), whole.loc[[4]])
    new = data.loc[[7, 3, 5]].assign(x=[data.x[7], np.nan, data.x[5]])
    new["g"] = pd.Categorical(new.g, categories=["c", "unused", "b", "a"])
    found = fit.predict(new)
    assert found.loc[3].isna().all()
    np.testing.assert_allclose(found.loc[[7, 5]], whole.loc[[7, 5]])
    assert fit.predict(new[:0]).shape == (0, 7)
    assert fit.predict(new.loc[[3]]).isna().all(axis=None)


@pytest.mark.parametrize(
    ("new", "message"),
    [
        ({"x": [1], "g": ["d"]}, "has 'd' at row 0.*only these levels: a, b, c"),
        ({"x": [1], "g": [2]}, "has the number 2"),
        ({"x": ["a"], "g": ["a"]}, "must hold numbers"),
        ({"x": [np.inf], "g": ["a"]}, "infinite"),
        ({"x": [1]}, "No column named 'g'"),
        ([1, 2, 3], "one value for each"),
    ],
)
def test_new_rows_that_are_refused(data, new, message):
    with pytest.raises(br.BayesregError, match=message):
        br.Model("y ~ x + g", data).fit().predict(new)


@pytest.mark.parametrize(
    ("left", "back"),
    [("log(y)", np.exp), ("I(100 / y)", lambda v: 100 / v), ("sqrt(y + 1)", lambda v: v**2 - 1)],
)
def test_transforming_back(six_rows, left, back):
    fit = br.Model(f"{left} ~ x", six_rows, prior=br.Prior.reference()).fit()
    plain, original = fit.predict([3.5]), fit.predict([3.5], original_scale=True)
    assert plain.attrs["scale"] == left
    assert left in repr(plain)
    assert original.loc[0, "median"] == approx(back(plain.loc[0, "mean"]))
    assert original.loc[0, ["lower", "upper"]].tolist() == approx(
        sorted(back(plain.loc[0, ["lower", "upper"]]))
    )


def test_an_offset_comes_back_in_predictions(data):
    with_offset = br.Model("y ~ x + offset(z)", data).fit().predict(data)
    subtracted = br.Model("y ~ x", data.assign(y=data.y - data.z)).fit().predict(data)
    np.testing.assert_allclose(with_offset[BANDS], subtracted[BANDS].add(data.z, axis=0))


def test_predictive_draws_match_the_bands(data):
    fit, new = br.Model("y ~ x + g", data, weights="w").fit(seed=1, draws=5000), data[:3]
    draws = fit.predict_draws(new).predictions.y
    below = (draws <= fit.predict(new, 0.5)["lower"].to_numpy()).mean(("chain", "draw"))
    assert np.abs(below - 0.25).max() < 4 * np.sqrt(0.25 * 0.75 / 20_000)
    assert "predictions" not in fit.idata


@pytest.mark.parametrize("name", PRIORS)
def test_update_equals_one_fit_under_the_same_prior(name):
    data = example(20)
    first = br.Model("y ~ x + z", data[:8], prior=PRIORS[name], weights="w").fit()
    updated = first.update(data[8:9]).update(data[9:])
    prior = PRIORS[name] if first.model.prior.defaults else first.model.prior
    once = br.Model("y ~ x + z", data, prior=prior, weights="w").fit()
    np.testing.assert_allclose(updated.summary(), once.summary(), rtol=1e-8)
    np.testing.assert_allclose(updated.loo().elpd_i, once.loo().elpd_i, rtol=1e-8)
    assert first.model.n == 8


@pytest.mark.filterwarnings("ignore:With as many coefficients as rows")
@pytest.mark.parametrize("prior", [None, br.Prior(slopes=br.Normal(0, sd=1000))])
def test_update_forgets_a_default_that_two_rows_scaled(prior):
    x = np.r_[0.0, 100, np.linspace(1, 99, 28)]
    data = pd.DataFrame({"x": x, "y": 2 * x + np.random.default_rng(0).normal(size=30)})
    updated = br.Model("y ~ x", data[:2], prior=prior).fit().update(data[2:])
    assert updated.summary().loc["sigma", "median"] == approx(1, abs=0.3)
    once = br.Model("y ~ x", data, prior=prior).fit()
    np.testing.assert_allclose(updated.summary(), once.summary(), rtol=1e-8)
    assert updated.bayes_factor("x", log=True) == approx(once.bayes_factor("x", log=True))


def test_update_keeps_the_coding(data):
    first = br.Model("y ~ center(x) + g", data[:9], prior=br.Prior.reference()).fit()
    updated = first.update(data[9:].reset_index(drop=True))
    expected = smf.ols("y ~ g + c", data.assign(c=data.x - data.x[:9].mean())).fit().params
    assert updated.summary().loc["beta[Intercept]", "mean"] == approx(expected["Intercept"])
    assert updated.predict().index.tolist() == list(range(18))
    with pytest.raises(br.BayesregError, match="only these levels"):
        first.update(data[9:].assign(g="new"))


def test_the_weights_column_can_be_a_predictor_too(six_rows):
    model = br.Model("y ~ x", six_rows, weights="x", prior=br.Prior.reference())
    expected = smf.wls("y ~ x", six_rows, weights=six_rows.x).fit().params @ [[1, 1], [3, 9]]
    assert model.fit().predict({"x": [3, 9]}, weights=1)["mean"].tolist() == approx(list(expected))
    assert model.fit().update(six_rows).model.n == 12
    with pytest.raises(br.BayesregError, match="leave weights= out"):
        model.fit().update(six_rows, weights=1)


@pytest.mark.parametrize("name", PRIORS)
def test_a_seed_gives_the_same_draws_however_the_rows_were_reduced(name):
    data = example(20)
    first = br.Model("y ~ x + z", data, prior=PRIORS[name]).fit(seed=1)
    second = br.Model("y ~ x + z", data[::-1], prior=PRIORS[name]).fit(seed=1)
    np.testing.assert_allclose(first.posterior.beta, second.posterior.beta, atol=1e-8)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(
    "left", ["-1 / y", "1 / y", "y**2", "y**3", "y**-2", "logit(y / 40 + 0.5)"]
)
def test_transforming_back_keeps_to_the_datas_branch(six_rows, left, sign):
    fit = br.Model(
        f"I({left}) ~ x", six_rows.assign(y=sign * six_rows.y), prior=PRIORS["reference"]
    ).fit()
    found = fit.predict([3], original_scale=True).iloc[0]
    assert found["lower"] < found["median"] < found["upper"]
    again = eval(left, {"y": found["median"], "logit": special.logit})
    assert again == approx(fit.predict([3]).loc[0, "mean"])
    assert np.sign(found["median"]) == sign


def test_every_way_of_giving_new_rows(data):
    fit = br.Model("y ~ x", data).fit()
    expected = fit.predict(data[:1]).to_numpy()
    for new in (
        data.x[0],
        data.x[:1],
        data.loc[0],
        pl.Series(data.x[:1]),
        pd.DataFrame([data.x[0]]),
    ):
        np.testing.assert_allclose(fit.predict(new), expected)
    with pytest.raises(br.BayesregError, match="this Series is 'z'"):
        fit.predict(data.z)
    weighted = br.Model("y ~ x", data, weights="w").fit()
    assert weighted.predict(weights=4).equals(weighted.predict(data, weights=4))
    flags = br.Model("y ~ b", data.assign(b=pd.Categorical(data.z > 0))).fit()
    np.testing.assert_allclose(flags.predict({"b": data.z > 0}), flags.predict())
