"""Model probabilities and averaged moments, against published figures and brute force."""

import json
from collections import Counter
from itertools import combinations

import mpmath
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from scipy import integrate, stats
from scipy.special import softmax

import bayesreg as br
from bayesreg.averaging.shrinkage import Shrinkage

SIOW = br.Prior.zellner_siow()


def published(reference, name):
    folder = reference / "published" / name
    return pd.read_csv(folder / f"{name}.csv"), json.loads((folder / "reference.json").read_text())


def sample(n=30, seed=0):
    rng = np.random.default_rng(seed)
    data = pd.DataFrame(rng.normal(3, 1, (n, 3)), columns=["a", "b", "c"])
    data["group"], data["w"] = np.resize(["p", "q", "r"], n), rng.uniform(0.5, 3, n)
    signal = 5 + 0.6 * data.a + 0.3 * data.b + 0.7 * (data.group == "q")
    return data.assign(y=signal + rng.normal(size=n))


def subsets(terms):
    return [each for size in range(len(terms) + 1) for each in combinations(terms, size)]


def mixed(probability, means, sds):
    mean = probability @ means
    return mean, np.sqrt(probability @ (sds**2 + (means - mean) ** 2))


def over_g(n, k, unexplained, quantity=lambda g: 1.0):
    """The log of ∫ quantity(g)·BF(g)·p(g) dg under Zellner–Siow, as Liang et al. write it."""

    def log_integrand(t):
        g = np.exp(t)
        log_bf = (n - 1 - k) / 2 * np.log1p(g) - (n - 1) / 2 * np.log1p(g * unexplained)
        return log_bf + np.log(n / (2 * np.pi * g)) / 2 - n / (2 * g)

    grid = np.linspace(-8, 160, 2000)
    top = grid[log_integrand(grid).argmax()]
    value, _ = integrate.quad(
        lambda t: quantity(np.exp(t)) * np.exp(log_integrand(t) - log_integrand(top)),
        *grid[[0, -1]],
        points=[top - 3, top, top + 3],
        epsabs=0,
        epsrel=max(1e-11, n * 1e-13),
        limit=200,
    )
    return log_integrand(top) + np.log(value)


def test_hald_matches_the_published_figures(reference):
    data, known = published(reference, "hald")
    found = br.average("Y ~ .", data, prior=br.Prior.zellner(13), model_prior="beta-binomial")
    assert_allclose(found.inclusion, known["published"]["inclusion"], rtol=0, atol=1e-6)
    for model, log_bf in known["published"]["log_bf_against_null"].items():
        assert found.models(16).log_bf[model.replace("+", " + ")] == pytest.approx(log_bf, abs=1e-5)


@pytest.mark.parametrize(
    ("case", "prior"),
    [("g47_uniform_models", br.Prior.zellner(47)), ("zellner_siow_uniform_models", SIOW)],
)
def test_us_crime_matches_the_reference(reference, case, prior):
    data, known = published(reference, "uscrime")
    logged = np.log(data.drop(columns="So")).assign(So=data.So)
    found, wanted = br.average("y ~ .", logged, prior=prior), known[case]["recomputed"]
    assert_allclose(found.inclusion[known["terms"]], wanted["inclusion"], rtol=0, atol=1e-6)
    assert found.models(1).log_bf.item() == pytest.approx(wanted["best_log_bf"], abs=1e-6)


@pytest.mark.parametrize("weights", [None, "w"])
def test_the_g_prior_average_is_the_mixture_of_separate_fits(weights):
    data, prior, terms = sample(), br.Prior.zellner(7), ["a", "group", "poly(b, 2)"]
    found = br.average(f"y ~ {' + '.join(terms)}", data, prior=prior, weights=weights)
    names = [" + ".join(each) or "1" for each in subsets(terms)]
    fits = [br.Model(f"y ~ {name}", data, prior=prior, weights=weights).fit() for name in names]
    evidence = np.array([fit.problem.exact.log_evidence for fit in fits])
    assert_allclose(found.models(8).log_bf[names], evidence - evidence[0], atol=1e-8)

    summary = found.summary()
    each = np.array([fit.summary().reindex(summary.index, fill_value=0) for fit in fits])
    mean, sd = mixed(softmax(evidence), each[..., 0], each[..., 1])
    assert_allclose(summary[["mean", "sd"]].T, [mean, sd], rtol=1e-7)


def test_through_the_origin_nothing_is_centred():
    data = sample().assign(y=lambda d: d.y - 5)
    found = br.average("y ~ 0 + a + b", data, prior=br.Prior.zellner(7))
    y, fits = data.y.to_numpy(), found.models()

    def log_evidence(columns):
        X = data[list(columns)].to_numpy()
        covariance = np.eye(len(y)) + 7 * X @ np.linalg.pinv(X)
        squares = y @ np.linalg.solve(covariance, y)
        return -np.linalg.slogdet(covariance)[1] / 2 - len(y) / 2 * np.log(squares)

    for each in subsets(["a", "b"]):
        wanted = log_evidence(each) - log_evidence([])
        assert fits.log_bf[" + ".join(each) or "0"] == pytest.approx(wanted, abs=1e-9)
    alone = br.average("y ~ 0 + a + b", data, prior=br.Prior.zellner(7), always=["a", "b"])
    single = br.Model("y ~ 0 + a + b", data, prior=br.Prior.zellner(7)).fit()
    assert_allclose(alone.summary()[["mean", "sd"]], single.summary()[["mean", "sd"]], rtol=1e-7)


@pytest.mark.parametrize("n", [5, 6, 47, 10**4, 10**7])
def test_the_zellner_siow_integral_holds_at_every_size(n):
    unexplained = np.array([1, 1 - 0.3 / n, 0.7, 0.013, 1e-9, 1e-24])
    shrinkage = Shrinkage(None, n, n - 1, unexplained[-1])
    for k in [k for k in (1, 3, 20, 45) if k < n - 1]:
        found = shrinkage.expectations(np.full(len(unexplained), k), unexplained)
        wanted = np.array([over_g(n, k, u) for u in unexplained])
        # The brute force subtracts two numbers of about n·log(g), and loses digits by it.
        assert_allclose(found.log_bf, wanted, rtol=0, atol=1e-8 + n * 1e-13)
        h = np.exp([over_g(n, k, u, lambda g: 1 / (1 + g)) for u in unexplained] - wanted)
        assert_allclose(found.h, h, rtol=1e-7 + n * 1e-13)


def test_zellner_siow_moments_match_integration_over_g():
    n, data = 8, sample(8, seed=3)
    total = ((data.y - data.y.mean()) ** 2).sum()
    root_mean = stats.invgamma((n - 1) / 2, scale=0.5).expect(np.sqrt)
    log_bf, means, sds = [], [], []
    for terms in subsets(["a", "b"]):
        ols = smf.ols(f"y ~ {' + '.join(terms) or 1}", data).fit()
        log_bf.append(over_g(n, len(terms), 1 - ols.rsquared))

        def expected(of_s, of_squares, ols=ols):
            def quantity(g):
                s = g / (1 + g)
                return s**of_s * (total * (1 - s * ols.rsquared)) ** of_squares

            return np.exp(over_g(n, ols.df_model, 1 - ols.rsquared, quantity) - log_bf[-1])

        slope = ols.params.get("a", 0)
        unit_variance = ols.bse.get("a", 0) ** 2 / ols.scale
        mean = [slope * expected(1, 0), root_mean * expected(0, 0.5), expected(0, 1) / (n - 3)]
        square = [
            slope**2 * expected(2, 0) + unit_variance * expected(1, 1) / (n - 3),
            mean[2],
            expected(0, 2) / (n - 3) / (n - 5),
        ]
        means.append(mean)
        sds.append(np.sqrt(square - np.square(mean)))
    found = br.average("y ~ a + b", data, prior=SIOW).summary().loc[["beta[a]", "sigma", "sigma2"]]
    wanted = mixed(softmax(log_bf), np.array(means), np.array(sds))
    assert_allclose(found[["mean", "sd"]].T, wanted, rtol=1e-7)


@pytest.mark.parametrize("model_prior", ["uniform", "beta-binomial"])
@pytest.mark.parametrize("always", [[], ["c"], ["group : a"]])
def test_interactions_come_with_their_main_effects(model_prior, always):
    data, terms = sample(40), ["a", "group", "b", "c", "a:group", "a:b"]
    forced = {"c": {"c"}, "group : a": {"a", "group", "a:group"}}.get("".join(always), set())
    allowed = [
        each
        for each in subsets(terms)
        if forced <= set(each)
        and all(set(term.split(":")) <= set(each) for term in each if ":" in term)
    ]
    fits = [smf.ols(f"y ~ {' + '.join(each) or 1}", data).fit() for each in allowed]
    log_bf = np.array([over_g(40, fit.df_model, 1 - fit.rsquared) for fit in fits])
    sizes = Counter(map(len, allowed))
    prior = np.array([1 if model_prior == "uniform" else 1 / sizes[len(each)] for each in allowed])
    prior = prior / prior.sum()
    has = np.array([[term in each for term in terms] for each in allowed])
    before, after = prior @ has, softmax(log_bf + np.log(prior)) @ has

    found = br.average(
        f"y ~ {' + '.join(terms)}", data, prior=SIOW, model_prior=model_prior, always=always
    )
    assert len(found.models(100)) == len(allowed)
    assert_allclose(found.inclusion[terms], after, rtol=1e-8)
    assert_allclose(found.prior_inclusion[terms], before, rtol=1e-12)
    odds = after[-1] / (1 - after[-1]) / (before[-1] / (1 - before[-1]))
    assert found.bayes_factor("b:a") == pytest.approx(odds, rel=1e-7)


def test_nearly_collinear_columns_and_a_nearly_perfect_fit_keep_their_digits():
    rng = np.random.default_rng(1)
    a, gap, noise = rng.normal(size=(3, 12))
    data = pd.DataFrame({"a": 100 + a, "b": 100 + a + 1e-8 * gap, "y": a + 1e-8 * (gap + noise)})
    found = br.average("y ~ a + b", data, prior=br.Prior.zellner(1e18)).models()
    with mpmath.workdps(60):
        y = mpmath.matrix(data.y.tolist())

        def rss(terms):
            X = mpmath.matrix(data[list(terms)].assign(one=1.0).to_numpy().tolist())
            return mpmath.qr_solve(X, y)[1] ** 2

        for terms in subsets(["a", "b"])[1:]:
            left = mpmath.log(1 + 1e18 * rss(terms) / rss([]))
            wanted = (11 - len(terms)) / 2 * mpmath.log(1e18) - 11 / 2 * left
            assert found.log_bf[" + ".join(terms)] == pytest.approx(float(wanted), abs=1e-5)


def test_the_units_do_not_matter():
    data = sample()
    plain = br.average("y ~ a + b", data)
    scaled = br.average("y ~ a + b", data.assign(a=data.a * 1e-60, y=data.y * 1e60))
    assert_allclose(scaled.inclusion, plain.inclusion, rtol=1e-10)
    units = np.array([[1e60], [1e120], [1e60], [1e60], [1e120]])
    moments = ["mean", "sd"]
    assert_allclose(scaled.summary()[moments] / units, plain.summary()[moments], rtol=1e-10)


def test_twenty_terms_match_least_squares_on_the_best_models():
    rng = np.random.default_rng(2)
    X = pd.DataFrame(rng.normal(size=(80, 20))).add_prefix("x")
    y = X.x0 + X.x7 - 0.4 * X.x19 + rng.normal(size=80)
    found = br.average("y ~ .", X.assign(y=y), prior=SIOW, draws=10)
    assert "1,048,576 models" in found.model.description()
    for name, log_bf in found.models(5).log_bf.items():
        ols = sm.OLS(y, sm.add_constant(X[name.split(" + ")])).fit()
        assert log_bf == pytest.approx(over_g(80, ols.df_model, 1 - ols.rsquared), abs=1e-8)


def test_five_rows_leave_the_variance_without_an_sd():
    sd = br.average("y ~ a + b + c", sample(5), prior=SIOW).summary().sd
    assert sd["sigma2"] == np.inf
    assert np.isfinite(sd.drop("sigma2")).all()


def test_too_many_terms_are_refused_before_any_row_is_read():
    with pytest.raises(br.BayesregError, match="terms to average over: 23, and the limit is 22"):
        br.average("y ~ .", {name: [] for name in ["y", *(f"x{j}" for j in range(23))]})


def test_too_many_wide_categories_are_refused():
    rng = np.random.default_rng(0)
    data = {f"x{j}": rng.choice(list("abcdefghijklmnopqrst"), 600) for j in range(20)}
    with pytest.raises(br.BayesregError, match="steps to fit every model"):
        br.average("y ~ .", data | {"y": rng.normal(size=600)})


@pytest.mark.parametrize(
    ("formula", "rows", "options", "message"),
    [
        ("y ~ 1", 30, {}, "no terms"),
        ("y ~ a + b + I(a + b)", 30, {}, r"collinear or constant: a, b, I\(a \+ b\)"),
        ("y ~ a + b + c", 4, {}, "Too few rows.*It takes 5"),
        ("y ~ a", 3, {}, "Too few rows.*It takes 4"),
        ("exact ~ a + b", 30, {}, "perfectly"),
        ("y ~ 0 + group + half", 30, {}, "half are contrasts.*always='group'"),
        ("y ~ a:group + a:half", 30, {}, "Add a to the formula"),
        ("y ~ a + b", 30, {"always": ["A"]}, "No term named 'A'. Did you mean 'a'"),
        ("y ~ a + b", 30, {"model_prior": "flat"}, "model_prior must be one of"),
        ("y ~ a + b", 30, {"prior": br.Prior.vague()}, "Prior.zellner"),
        ("y ~ a + b", 30, {"draws": 0}, "draws must be"),
    ],
)
def test_what_cannot_be_averaged_is_explained(formula, rows, options, message):
    data = sample(rows).assign(exact=lambda d: 2 * d.a, half=np.resize(["u", "v"], rows))
    with pytest.raises(br.BayesregError, match=message):
        br.average(formula, data, **options)
