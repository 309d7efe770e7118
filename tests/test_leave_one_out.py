import numpy as np
import pandas as pd
import preliz as pz
import pytest
import statsmodels.api as sm
from oracle import PRIORS, example, two_modes
from pytest import approx
from scipy import stats

import bayesreg as br
from bayesreg.analyses import leave_one_out


def refits(formula, data, model, rows=None, weights=None):
    """Each row's log predictive density, as the evidence with it less the evidence without."""

    def log_evidence(part):
        return br.Model(
            formula, part, prior=model.prior, weights=weights
        ).problem.exact.log_evidence

    return log_evidence(data) - np.array([log_evidence(data.drop(i)) for i in rows or data.index])


@pytest.mark.parametrize("outlier", [0, 1e5])
@pytest.mark.parametrize("n", [9, 800])
@pytest.mark.parametrize("name", PRIORS)
def test_loo_equals_refits(name, n, outlier):
    data = example(n)
    data.loc[2, "y"] += outlier
    data.loc[3, "x"] = 40
    model = br.Model("y ~ x + z", data, prior=PRIORS[name], weights="w")
    found = leave_one_out.pointwise(model.problem)["elpd"][:9]
    np.testing.assert_allclose(
        found, refits("y ~ x + z", data, model, range(9), "w"), rtol=1e-8, atol=1e-6
    )


def test_loo_and_pit_are_students_t_under_the_reference_prior():
    data = example(15)
    data.loc[4, "y"] = 1e4
    fit = br.Model("y ~ x + z", data, prior=br.Prior.reference()).fit()
    X, expected = sm.add_constant(data[["x", "z"]]), []
    for i in data.index:
        new = sm.OLS(data.y.drop(i), X.drop(i)).fit().get_prediction(X.loc[[i]])
        law = stats.t(11, new.predicted_mean[0], new.se_obs[0])
        expected.append([law.logpdf(data.y[i]), law.cdf(data.y[i])])
    np.testing.assert_allclose(fit.check().rows[["elpd", "pit"]], expected, rtol=1e-8)


def test_a_far_row_is_scored_exactly_and_named(six_rows):
    data = six_rows.assign(x=[1, 2, 3, 4, 5, 30]).set_axis(list("abcdef"))
    model = br.Model("y ~ x", data)
    fit = model.fit()
    np.testing.assert_allclose(fit.loo().elpd_i, refits("y ~ x", data, model), rtol=1e-9)
    assert fit.check().influential == ["f"]
    assert "Influential rows: f" in repr(fit.check())


@pytest.mark.parametrize("name", ["default", "vague"])
def test_a_row_of_leverage_one(name):
    data = example().assign(g=["a"] * 11 + ["b"])
    model = br.Model("y ~ x + g", data, prior=PRIORS[name])
    found = model.fit().loo().elpd_i
    np.testing.assert_allclose(found[:11], refits("y ~ x + g", data, model, range(11)), rtol=1e-7)
    columns = data.assign(**{"g[T.b]": data.g == "b"})
    np.testing.assert_allclose(found, refits("y ~ x + `g[T.b]`", columns, model), rtol=1e-7)
    with pytest.raises(br.BayesregError, match="undefined without row 11"):
        model.with_prior(br.Prior.reference()).fit().loo()


@pytest.mark.filterwarnings("ignore:Only the prior separates")
def test_loo_of_a_wide_model():
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(7, 12)), columns=list("abcdefghijky"))
    for prior in (None, br.Prior.vague()):
        model = br.Model("y ~ .", data, prior=prior)
        np.testing.assert_allclose(
            model.fit().loo().elpd_i, refits("y ~ .", data, model), rtol=1e-7
        )


def test_leaving_an_outlier_out_can_revive_a_buried_mode():
    model = two_modes()
    data = model.problem.design.rows().columns.frame()
    data.loc[5, "y"] += 150
    shifted = br.Model("y ~ 0 + x", data, prior=model.prior)
    np.testing.assert_allclose(
        shifted.fit().loo().elpd_i, refits("y ~ 0 + x", data, shifted), rtol=1e-8
    )


def test_the_default_prior_does_not_let_an_outlier_score_itself():
    data = br.datasets.allergy()
    data.loc[9, "time"] = 60
    afresh = 0
    for i in data.index:
        without = br.Model("time ~ dose", data.drop(i)).fit()
        whole = br.Model("time ~ dose", data, prior=without.model.prior).fit()
        afresh += whole.log_evidence() - without.log_evidence()
    assert br.Model("time ~ dose", data).fit().loo().elpd == approx(afresh, abs=0.5)


def test_loo_is_exact_whichever_engine_drew():
    model = br.Model("y ~ x", example())
    result = model.fit("gibbs", seed=1).loo()
    assert result.elpd == model.fit().loo().elpd
    assert "Exact leave-one-out" in repr(result)


@pytest.mark.parametrize("sigma", [pz.LogNormal(0, 2.4), pz.HalfNormal(1), pz.Uniform(0, 20)])
def test_an_outlier_under_a_preliz_prior(sigma):
    data = example()
    data.loc[11, "y"] += 1e4
    model = br.Model("y ~ x", data, prior=br.Prior(slopes=br.Normal(0, sd=5), sigma=sigma))
    found = model.fit().loo().elpd_i
    np.testing.assert_allclose(found, refits("y ~ x", data, model), rtol=1e-7, atol=1e-6)


def test_one_row_cannot_be_left_out():
    with pytest.raises(br.BayesregError, match="at least two rows"):
        br.rpo([1], [2], prior=br.Prior(slopes=br.Flat(), sigma=1)).fit().loo()
