"""Default Bayes factors: their values, what they ignore, and how often they mislead."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from oracle import example
from pytest import approx
from scipy import integrate, optimize, stats

import bayesreg as br
from bayesreg.priors.g_prior import log_factor


def factor(formula, data, term, **options):
    return br.Model(formula, data, **options).fit(draws=4).bayes_factor(term)


@pytest.fixture
def data():
    return example(30).assign(g=list("abc") * 10).assign(y=lambda d: d.y + (d.g == "b"))


@pytest.mark.parametrize("case", range(3))
def test_they_are_near_those_of_rs_bayesfactor(reference, case):
    known = json.loads((reference / "r/expected.json").read_text())["BayesFactor"][case]
    data, term = pd.read_csv(reference / f"r/{known['data']}.csv"), known["term"]
    full = br.Model(known["formula"], data).fit()
    found = full.bayes_factor(term)
    assert 1 / 4 < found / known["bf"] < 4

    table = br.compare(
        {"with": full, "without": br.Model(f"{known['formula']} - {term}", data).fit()}
    )
    assert table.probability["with"] / table.probability["without"] == approx(found)
    assert "evidence for with," in repr(table)
    swept = full.model.sensitivity(term=term, elpd=False)
    assert swept.loc[1, "bayes_factor"] == approx(found)
    assert all("the default test prior" in repr(each) for each in (found, table, swept))


def test_the_value_is_a_ratio_of_dense_evidences(data):
    """With y projected off the shared columns, its covariance is σ²(I + g·P)."""
    X = smf.ols("y ~ x + g", data).exog * np.sqrt(data.w.to_numpy())[:, None]
    Q = np.linalg.qr(X[:, [0, 3, 1, 2]], mode="complete")[0][:, 2:]
    y, P = Q.T @ (data.y * np.sqrt(data.w)), np.diag(np.arange(28) < 2)

    def evidence(g):
        covariance = np.eye(28) + g * P
        return np.linalg.det(covariance) ** -0.5 * (y @ np.linalg.solve(covariance, y)) ** -14

    prior = stats.invgamma(0.5, scale=29 / 16)
    wanted = integrate.quad(lambda g: evidence(g) / evidence(0) * prior.pdf(g), 0, np.inf)[0]
    assert factor("y ~ x + g", data, "g", weights="w") == approx(wanted, rel=1e-7)


def test_stated_priors_beside_the_tested_term_keep_their_meaning(data):
    prior = br.Prior(intercept=br.Normal(0, sd=1), slopes={"x": br.Normal(1, sd=0.2)}, sigma=2)
    X = np.column_stack([np.ones(30), data.x, data.z])
    null = 4 * np.eye(30) + (X[:, :2] * [1, 0.04]) @ X[:, :2].T
    effect = 4 * np.linalg.inv(X.T @ X)[2, 2] * np.outer(data.z, data.z)

    def ratio(log_g):
        logs = [
            stats.multivariate_normal(data.x, null + g * effect).logpdf(data.y)
            for g in (np.exp(log_g), 0)
        ]
        return np.exp(logs[0] - logs[1] + log_g) * stats.invgamma.pdf(
            np.exp(log_g), 0.5, scale=29 / 8
        )

    wanted = integrate.quad(ratio, -4, 18)[0]
    assert factor("y ~ x + z", data, "z", prior=prior) == approx(wanted, rel=1e-6)


@pytest.mark.filterwarnings("ignore:Only the prior separates")
def test_collinear_columns_beside_a_stated_prior_do_not_bring_the_wide_default_back(data):
    with pytest.raises(br.BayesregError, match="needs independent columns"):
        factor("y ~ x + I(12 * x) + g", data, "g", prior=br.Prior(sigma=1))


def test_a_term_that_is_stated_in_part_does_not_pay_for_the_wide_default(data):
    data["y"] += 2 * (data.g == "c")
    prior = br.Prior(slopes={"g[T.b]": br.Normal(0, sd=1)})
    assert (
        0.2
        < factor("y ~ x + z + g", data, "g", prior=prior) / factor("y ~ x + z + g", data, "g")
        < 5
    )


@pytest.mark.parametrize(
    "formula",
    [
        "I(y / 1e6) ~ I(x * 1e9) + z + g",
        "I(y + 1e5 * x - 7) ~ x + z + g",
        "y ~ 0 + g + poly(x, 1) + z",
        "y ~ x + z + I(x - z) + g",
        "y ~ x + z + C(g, Sum)",
    ],
)
@pytest.mark.filterwarnings("ignore:Only the prior separates")
def test_units_coding_and_other_terms_strength_do_not_matter(data, formula):
    data["u"], term = data.x, "C(g, Sum)" if "Sum" in formula else "g"
    formula = formula.replace("1e5 * x", "1e5 * u")
    assert factor(formula, data, term) == approx(factor("y ~ x + z + g", data, "g"), rel=1e-6)


@pytest.mark.parametrize("q", [1, 2, 5, 10, 20, 50])
@pytest.mark.parametrize("df", [1, 2, 3, 8, 30, 200, 949])
def test_they_agree_with_a_clear_f_test_and_seldom_mislead(q, df):
    """The factor rises with F, whose distribution under a true null is known."""
    assert log_factor(q, df, stats.f.isf(0.001, q, df) * q / df) > 0
    at_three = optimize.brentq(lambda t: log_factor(q, df, np.exp(t)) - np.log(3), -9, 60)
    assert stats.f.sf(np.exp(at_three) * df / q, q, df) <= 0.05


def test_a_clear_intercept_is_found_beside_a_steep_slope():
    x, clear = np.linspace(1, 10, 8), 0
    for seed in range(100):
        model = br.rls(x, 0.6 + 10 * x + np.random.default_rng(seed).normal(0, 0.2, 8))
        if model.ols().results.pvalues.iloc[0] < 0.01:
            assert model.fit(draws=4).bayes_factor("Intercept") > 3
            clear += 1
    assert clear > 30


def test_a_main_effect_is_tested_with_its_interactions(reference):
    data = pd.read_csv(reference / "posteriordb/earnings.csv")
    found = factor("log(earn) ~ height * male", data, "male")
    assert found == approx(factor("log(earn) ~ center(height) * male", data, "male"))
    assert found > 1000
    assert "male together with height:male" in str(found)
    assert float(f"{found}") == found


def test_one_level_is_tested_with_its_own_slope(data):
    found = factor("y ~ x * g", data, "g[T.b]")
    assert found.interactions == ("x:g[T.b]",)
    assert found == approx(factor("y ~ x * g", data.assign(x=data.x + 50), "g[T.b]"))


def test_a_stated_prior_tests_only_what_was_asked(data):
    found = factor("y ~ x * g", data, "g", prior=br.Prior.vague())
    assert (found.tested, found.prior) == ("g", "the model's own prior")


def test_the_result_serves_as_a_plain_number(data):
    found = factor("y ~ x + z", data, "z")
    assert float(f"{found}") == json.loads(json.dumps(found)) == found
    assert repr(pickle.loads(pickle.dumps(found))) == repr(found)


def test_a_default_held_from_another_model_is_tested_in_the_same_way(data):
    held = br.Model("y ~ x + g", data[:20]).prior
    assert factor("y ~ x + g", data, "g", prior=held) == approx(factor("y ~ x + g", data, "g"))
