"""Train/test comparison, against the slow way: a new Model for each training set."""

import itertools

import numpy as np
import pandas as pd
import preliz as pz
import pytest
from numpy.testing import assert_allclose

import bayesreg as br
from bayesreg.analyses.classical.posterior_mean import posterior_mean

RNG = np.random.default_rng(4)
DATA = pd.DataFrame({"x": RNG.uniform(1, 9, 24), "z": RNG.normal(size=24), "g": list("abc") * 8})
DATA = DATA.assign(y=5 + 2 * DATA.x + RNG.normal(size=24), w=RNG.uniform(0.5, 2, 24))
DATA.index = DATA.index[::-1] * 10
SPLITS = [np.arange(16), np.arange(6, 24), np.arange(0, 24, 2)]
TIGHT = br.Prior(slopes=br.Normal(0, sd=0.3))


def model(formula="y ~ x", data=DATA, **options):
    return br.Model(formula, data, **options)


def slow_mse(formula, train, method, **options):
    trained, test = model(formula, DATA.iloc[train], **options), DATA.drop(DATA.index[train])
    fit = trained.ols() if method == "least_squares" else trained.fit(seed=1)
    return ((fit.predict(test, original_scale=True).iloc[:, 0] - test.y) ** 2).mean()


@pytest.mark.parametrize(
    ("formula", "options"),
    [
        ("y ~ x", {}),
        ("y ~ 0 + x", {"prior": br.Prior.vague()}),
        ("y ~ x + offset(z)", {"weights": "w", "prior": br.Prior.zellner(2)}),
        ("y ~ scale(x) + poly(z, 2) + g", {"weights": "w", "prior": TIGHT}),
        ("y ~ x", {"prior": br.Prior(sigma=pz.HalfNormal(1))}),
        ("scale(y) ~ x", {"prior": br.Prior.reference()}),
        ("log(y) ~ x", {"prior": br.Prior.reference()}),
    ],
)
def test_each_replicate_is_a_fit_to_its_training_rows_alone(formula, options):
    scores = model(formula, **options).holdout(splits=SPLITS).scores()[formula]
    for method in ("least_squares", "bayes"):
        expected = [slow_mse(formula, train, method, **options) for train in SPLITS]
        assert_allclose(scores[method], expected, rtol=1e-7)


@pytest.mark.parametrize("n", [7, 40, 5000])
@pytest.mark.parametrize(
    "prior",
    [None, TIGHT, br.Prior(slopes=br.Normal(21.3, sd=1), sigma=br.Flat()), br.Prior.vague()],
)
def test_the_quick_mean_is_the_exact_engines(n, prior):
    x = np.linspace(1, 10, n)
    for build in br.rls, br.rpo:
        problem = build(x, 2 * x + 1.4 * np.sin(2.4 * np.arange(n)), prior=prior).problem
        assert_allclose(posterior_mean(problem, 0), problem.exact.centre, rtol=1e-7)


def test_the_quick_mean_sees_both_modes():
    x = np.linspace(1, 10, 40)
    prior = br.Prior(slopes=br.Normal(21.3, sd=1), sigma2=br.InverseGamma(0.001, 0.001))
    problem = br.rpo(x, 2 * x + 1.4 * np.sin(2.4 * np.arange(40)), prior=prior).problem
    assert_allclose(posterior_mean(problem, 0), 12.65863237, rtol=1e-7)  # by dense quadrature


def test_seeded_splits_repeat_and_are_shared():
    result = model().holdout({"twin": model("y ~ I(2 * x)")}, train=15, replicates=5, seed=3)
    assert [len(set(each)) for each in result.splits] == [15] * 5
    assert len({tuple(each) for each in result.splits}) == 5
    assert_allclose(result.paired(), np.zeros((5, 2)), atol=1e-12)
    for again in {"train": 15 / 24, "replicates": 5, "seed": 3}, {"splits": result.splits}:
        assert_allclose(model().holdout(**again).scores(), result.scores()["y ~ x"])
    other = model().holdout(train=15, replicates=5, seed=4)
    assert not np.allclose(other.scores(), result.scores()["y ~ x"])


def test_paired_differences():
    result = model().holdout({"flat": model("y ~ 1")}, name="line", splits=SPLITS)
    gaps = [slow_mse("y ~ 1", s, "bayes") - slow_mse("y ~ x", s, "bayes") for s in SPLITS]
    row = result.differences().loc["flat", "bayes"]
    assert_allclose(
        row[["min", "median", "max", "mean", "wins"]], [*sorted(gaps), np.mean(gaps), 0]
    )
    assert result.differences(baseline="flat")["wins"].tolist() == [1, 1]
    assert "mse less that of line" in repr(result)
    with pytest.raises(br.BayesregError, match="has: line, flat"):
        result.differences(baseline="other")
    with pytest.raises(br.BayesregError, match="two models"):
        model().holdout(splits=SPLITS).differences()


def test_a_level_missing_from_training_skips_that_split_for_every_model():
    data = DATA.assign(g=["a", "b"] * 11 + ["a", "rare"])
    with pytest.warns(br.BayesregWarning, match="2 of 3 splits.*'rare'"):
        result = model(data=data).holdout(model("y ~ x + g", data), splits=[*SPLITS[:2], range(20)])
    assert list(result.skipped) == [0, 2]
    assert list(result.scores().index) == [1]
    assert "left out" in repr(result)
    with pytest.raises(br.BayesregError, match=r"No split could be scored.*'rare'"):
        model("y ~ x + g", data).holdout(splits=SPLITS[:1])


def test_methods_that_cannot_be_scored_are_named():
    few = model("y ~ x + z + w").holdout(train=3, replicates=2, seed=1)
    assert list(few.scores()) == [("y ~ x + z + w", "bayes")]
    assert "fewer training rows" in repr(few)
    laplace = model(prior=br.Prior(slopes=pz.Laplace(0, 1))).holdout(splits=SPLITS)
    assert list(laplace.scores()) == [("y ~ x", "least_squares")]
    assert "PreliZ" in repr(laplace)


def test_a_default_prior_held_fixed_is_pointed_out():
    assert "held as it was given" in repr(model(prior=model().prior).holdout(splits=SPLITS))
    assert "held as it was given" not in repr(model().holdout(splits=SPLITS))


def test_student_t_errors_discount_an_outlier_in_training():
    data = DATA.assign(y=DATA.y + 200 * (np.arange(24) == 8))
    scores = model(data=data, errors=br.StudentT(3)).holdout(splits=SPLITS[:2], seed=1).scores()
    clean = [slow_mse("y ~ x", train, "least_squares") for train in SPLITS[:2]]
    assert_allclose(scores["y ~ x", "bayes"], clean, rtol=0.5)
    assert (scores["y ~ x", "least_squares"] > 50).all()


def test_a_zero_in_one_test_set_leaves_the_summary_of_mape_undefined():
    result = model(data=DATA.assign(y=DATA.y * (np.arange(24) > 0))).holdout(splits=SPLITS)
    assert result.scores("mape").iloc[:, 0].isna().tolist() == [False, True, False]
    assert result.summary().xs("mape", level="metric").isna().all(axis=None)
    assert "some y is 0" in repr(result)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"train": 24}, "each side"),
        ({"train": 0.001}, "each side"),
        ({"train": 2.5}, "whole number"),
        ({"replicates": 0}, "replicates"),
        ({"splits": []}, "each replicate"),
        ({"splits": 5}, "each replicate"),
        ({"splits": [1, 2, 3]}, "one list"),
        ({"splits": [[True, False] * 12]}, "one list"),
        ({"splits": [([0, 1, 2], [3])]}, "one list"),
        ({"splits": [range(5, 25)]}, "count from 0"),
        ({"splits": [[0, 1, 1, 2]]}, "twice"),
        ({"splits": [range(24)]}, "some to test"),
        ({"others": model("w ~ x")}, "same response"),
        ({"others": model("y ~ z", DATA[1:])}, "different rows"),
        ({"others": model("sin(y) ~ x")}, "one scale"),
    ],
)
def test_bad_input(options, cause):
    with pytest.raises(br.BayesregError, match=cause):
        model().holdout(**options)


def test_endless_splits_are_refused(six_rows):
    model = br.Model("y ~ x", six_rows)
    with pytest.raises(br.BayesregError, match="Too many replicates: 10,000,000,000"):
        model.holdout(replicates=10**10)
    with pytest.raises(br.BayesregError, match="Too many splits"):
        model.holdout(splits=itertools.repeat([0, 1, 2, 3]))
