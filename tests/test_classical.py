"""Least squares against R 4 with lmtest, against NIST, and against statsmodels' own solver."""

import json
import subprocess
import sys

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from statsmodels.regression.linear_model import OLS, WLS, RegressionResultsWrapper

import bayesreg as br
from bayesreg.analyses.classical import metrics

DATA = pd.DataFrame(
    {
        "x": [1.2, 2.3, 2.9, 4.1, 5.5, 6.0, 7.2, 8.1, 9.4, 10.3, 11.0, 15.5],
        "z": [3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8],
        "g": ["a", "b", "c"] * 4,
        "w": [1, 2, 0.5, 1, 3, 1, 2, 1, 0.25, 1, 2, 1],
        "y": [4.1, 5.9, 9.2, 6.8, 12.4, 16.1, 10.9, 15.8, 18.3, 14.2, 19.9, 23],
    }
)
NEW = {"x": [5], "z": [2], "g": ["b"]}


def ols(formula, data=DATA, **options):
    return br.Model(formula, data, **options).ols()


def same_as_r(found, expected):
    """R's figures were taken to ten digits."""
    assert_allclose(np.asarray(found, dtype=float), expected, rtol=1e-8)


@pytest.fixture(scope="module")
def weighted():
    return ols("y ~ x + z + g", weights="w")


def test_weighted_coefficients(weighted):
    table = weighted.coefficients(0.9)
    assert list(table.index) == ["Intercept", "x", "z", "g[T.b]", "g[T.c]"]
    same_as_r(table["estimate"], [1.317532994, 1.087220744, 0.6996102477, 1.913361976, 1.08290616])
    same_as_r(
        table.loc["z"],
        [0.6996102477, 0.2266606288, 3.086598018, 0.01765107831, 0.2701838697, 1.129036626],
    )


def test_weighted_summary(weighted):
    summary = weighted.summary()
    same_as_r(
        summary.residuals, [-1.84924266, -0.5562186454, -0.04474284275, 0.6697512518, 1.713497374]
    )
    same_as_r(
        [weighted.sigma, weighted.r2, weighted.adj_r2], [1.232560344, 0.976635371, 0.9632841544]
    )
    same_as_r([summary.f, *summary.f_df], [73.14954145, 4, 7])
    same_as_r([weighted.aic, weighted.bic], [43.50620057, 46.41564047])


def test_sequential_anova(weighted):
    table = weighted.anova()
    assert table["df"].to_dict() == {"x": 1, "z": 1, "g": 2, "Residuals": 7}
    same_as_r(table["sum_sq"], [389.0247092, 45.79908279, 9.692804725, 10.63443501])
    same_as_r(table["f"], [256.0712405, 30.14674304, 3.190091107, np.nan])
    same_as_r(table["p"], [9.037812575e-07, 0.0009156090795, 0.1035681081, np.nan])


def test_nested_models_in_either_order(weighted):
    small = br.Model("y ~ x", DATA, weights="w")
    for table in weighted.anova(small), weighted.anova(small.fit()), small.ols().anova(weighted):
        same_as_r(table.iloc[1], [7, 10.63443501, 3, 55.49188752, 12.17564175, 0.003631943182])


def test_nesting_goes_by_values_and_not_by_names():
    line = ols("y ~ x")
    same_as_r(line.anova(ols("y ~ poly(x, 2)")).iloc[1, -2:], [0.8975667742, 0.3681768321])
    same_as_r(line.anova(ols("y ~ offset(x)")).iloc[1, -2:], [3.05306699, 0.1111648226])


@pytest.mark.parametrize(
    ("other", "cause"),
    [
        (lambda: ols("y ~ z + g"), "not a special case"),
        (lambda: ols("y ~ x + g + offset(z)"), "not a special case"),
        (lambda: ols("y ~ x + z", DATA.assign(x=DATA.x**2)), "not a special case"),
        (lambda: ols("y ~ z"), "same number"),
        (lambda: ols("log(y) ~ x + z"), "left sides"),
        (lambda: ols("y ~ x + z", weights="w"), "weights"),
        (lambda: ols("y ~ x + z", DATA[1:]), "different rows"),
        (lambda: "y ~ 1", "Expected a Model"),
    ],
)
def test_models_that_are_not_nested_are_refused(other, cause):
    with pytest.raises(br.BayesregError, match=cause):
        ols("y ~ x").anova(other())


def test_influence_from_both_sides(weighted):
    theirs = weighted.results.get_influence()
    columns = [theirs.hat_matrix_diag, theirs.resid_studentized_internal]
    columns += [theirs.resid_studentized_external, theirs.cooks_distance[0]]
    for table in weighted.influence().to_numpy().T, np.array(columns):
        same_as_r(
            table[:, [0, 4, 11]],
            [
                [0.4363715502, 0.505348988, 0.5842597126],
                [-0.671130502, -0.6167139272, -2.326883591],
                [-0.6423559472, -0.5871396512, -4.526387356],
                [0.06974409968, 0.07771234361, 1.521819478],
            ],
        )


def test_a_row_of_leverage_one_has_no_scaled_residual():
    table = ols("y ~ x + g", DATA.assign(g=["a"] * 11 + ["b"])).influence()
    assert_allclose(table.iloc[-1], [1, np.nan, np.nan, np.nan])
    assert_allclose(table["studentized"][:-1], ols("y ~ x", DATA[:-1]).influence()["studentized"])
    assert "leverage 1" in repr(table)


def test_variance_inflation(weighted):
    same_as_r(weighted.vif()["vif"], [1.483575396, 2.947183273, 1.730424096, 2.907860212])
    cosine = DATA.x @ DATA.z / np.sqrt((DATA.x @ DATA.x) * (DATA.z @ DATA.z))
    assert_allclose(ols("y ~ 0 + x + z").vif()["vif"], 1 / (1 - cosine**2))


K = np.arange(1.0, 151)
LONG = {"x": K, "y": K / 10 + np.sin(K**2) * (1 + K / 200)}


@pytest.mark.parametrize(
    ("formula", "options", "statistics", "p"),
    [
        ("y ~ x + z + g", {}, [0.9549339, 7.810380, 2.101671], [0.7098140, 0.09877644, 0.5636966]),
        ("y ~ 0 + x", {}, [0.9449918, 0.08440233, 1.738771], [0.5652978, 0.7714179, 0.3220722]),
        ("y ~ 0 + g", {}, [0.9329870, 0.6926001, 0.2163277], [0.4128508, 0.7073002, 2.859731e-6]),
        (
            "y ~ x",
            {"data": LONG},
            [0.9345678, 25.60798, 2.024877],
            [2.093135e-6, 4.183056e-7, 0.5279378],
        ),
        (
            "y ~ x",
            {"weights": "w"},
            [0.9446319, 0.03155110, 2.829153],
            [0.5602910, 0.8590165, 0.8996764],
        ),
    ],
)
def test_residual_tests(formula, options, statistics, p):
    table = ols(formula, **options).tests()
    assert_allclose(table["statistic"], statistics, rtol=1e-6)
    assert_allclose(table["p"], p, rtol=1e-6)


def test_tests_that_do_not_apply_say_why():
    table = br.Model("y ~ 1", {"y": np.random.default_rng(0).normal(size=5001)}).ols().tests()
    assert table["p"].isna().tolist() == [True, True, False]
    assert "5,000 rows" in repr(table)
    assert "needs a predictor" in repr(table)
    with pytest.raises(br.BayesregError, match="one degree of freedom"):
        ols("y ~ x", DATA[:3]).tests()


def test_weighted_bands(weighted):
    same_as_r(
        weighted.predict(NEW, 0.9, weights=4).iloc[0, :6],
        [10.06621918, 8.909598715, 11.22283965, 8.422735023, 11.70970334, 0.6104895648],
    )
    with pytest.raises(br.BayesregError, match="need weights"):
        weighted.predict(NEW)


def test_bands_take_and_give_what_the_posterior_does():
    model = br.Model("I(1 / y) ~ x", DATA, prior=br.Prior.reference())
    new = pd.Series([5, np.nan, 2], index=["a", "b", "a"])
    for original_scale in (False, True):
        ours = model.ols().predict(new, original_scale=original_scale)
        theirs = model.fit().predict(new, original_scale=original_scale)
        assert list(ours.columns) == list(theirs.columns)
        assert list(ours.index) == ["a", "b", "a"]
        assert_allclose(ours.iloc[:, :5], theirs.iloc[:, :5], rtol=1e-6)
    assert model.ols().predict([np.nan]).isna().all(axis=None)


def test_transformed_response_and_offset():
    bands = ols("log(y) ~ x").predict(5, original_scale=True)
    same_as_r(bands.loc[0, ["median", "lower", "upper"]], [9.344756308, 5.024619666, 17.37931948])
    fit = ols("y ~ x + offset(z)")
    same_as_r(
        fit.predict(NEW).loc[0, ["mean", "lower", "upper"]], [8.791061538, 5.491246075, 12.090877]
    )
    same_as_r(
        [*fit.results.params, fit.aic, fit.fitted[0]],
        [1.874622912, 0.9832877252, 46.10980534, 6.054568182],
    )


def test_r2_through_the_origin_is_given_both_ways():
    data = {"x": range(1, 7), "y": [10.2, 9.8, 10.4, 9.9, 10.3, 10.1]}
    assert round(ols("y ~ x", data).r2, 4) == 0.0133
    fit = ols("y ~ 0 + x", data)
    assert (round(fit.r2, 4), round(fit.r2_centred, 2)) == (0.8092, -435.74)
    assert "Uncentred R², as R gives it through the origin: 0.8092" in repr(fit)
    assert "Centred R², the one to set against a model with an intercept: -435.74" in repr(fit)


def test_information_criteria_count_sigma(six_rows):
    fit = ols("y ~ x", six_rows)
    assert_allclose([fit.aic, fit.bic], [1.477956, 0.853234], atol=5e-7)
    assert_allclose([fit.results.aic, fit.results.bic], [fit.aic - 2, fit.bic - np.log(6)])


@pytest.mark.parametrize(("times", "plus"), [(1e-9, 0), (1e15, 0), (1, 1.7e9)])
def test_the_scale_of_x_changes_nothing(six_rows, times, plus):
    plain = OLS(six_rows.y, six_rows[["x"]].assign(one=1)).fit()
    fit = ols("y ~ x", six_rows.assign(x=six_rows.x * times + plus))
    assert_allclose(
        [fit.coefficients()["t"]["x"], fit.results.tvalues["x"]], plain.tvalues["x"], 1e-12
    )
    assert_allclose([fit.residuals, fit.results.resid], [plain.resid] * 2, 1e-11)
    assert_allclose([fit.results.aic, fit.results.rsquared], [plain.aic, plain.rsquared], 1e-11)
    studentized = plain.get_influence().resid_studentized_external
    assert_allclose(fit.influence()["studentized"], studentized, 1e-11)
    # statsmodels multiplies the raw x into its leverages, which costs as many digits as x has.
    assert_allclose(fit.results.get_influence().resid_studentized_external, studentized, 1e-6)


@pytest.mark.parametrize("weights", [None, "w"])
@pytest.mark.parametrize("intercept", [0, 1])
def test_results_are_those_of_statsmodels(weights, intercept):
    data = DATA.set_axis(list("aabcdefghijk")).assign(Intercept=1.0)
    X = data[["Intercept"] * intercept + ["x", "z"]]
    theirs = (WLS(data.y, X, data.w) if weights else OLS(data.y, X)).fit()
    ours = ols(f"y ~ {intercept} + x + z", data, weights=weights).results
    assert isinstance(ours, RegressionResultsWrapper)
    for name in ("params", "bse", "pvalues", "resid", "fittedvalues", "HC3_se"):
        pd.testing.assert_series_equal(getattr(ours, name), getattr(theirs, name), rtol=1e-9)
    for name in ("rsquared_adj", "fvalue", "aic", "bic", "condition_number"):
        assert_allclose(getattr(ours, name), getattr(theirs, name))
    assert_allclose(ours.conf_int(), theirs.conf_int())
    assert_allclose(ours.model.fit(cov_type="HC1").bse, theirs.HC1_se)


@pytest.mark.parametrize(
    ("name", "digits"),
    [
        *dict.fromkeys(
            ["Norris", "Pontius", "NoInt1", "NoInt2", "Longley", "Wampler2"], 11
        ).items(),
        *{"Filip": 6.5, "Wampler1": 8.5, "Wampler3": 8.5, "Wampler4": 7, "Wampler5": 5}.items(),
    ],
)
def test_nist_certified_values(reference, name, digits):
    """R's `lm` gets 7.0 digits of Filip, and 9.8, 9.3, 7.5 and 5.5 of these Wamplers."""
    certified = json.loads((reference / "nist/certified.json").read_text())[name]
    values = np.loadtxt(reference / f"nist/{name}.dat", skiprows=60)
    terms = (f"I({term})" if "^" in term else term for term in certified["terms"])
    fit = ols(f"y ~ 0 + {' + '.join(terms)}", pd.DataFrame(values, columns=certified["columns"]))
    table, results, tolerance = fit.coefficients(), fit.results, 10**-digits
    assert_allclose([table["estimate"], results.params], [certified["coef"]] * 2, tolerance)
    assert_allclose([fit.r2, results.rsquared], certified["r_squared"], tolerance)
    assert_allclose(table["std_error"], certified["se"], tolerance)
    assert_allclose(results.bse, certified["se"], tolerance, 0 if fit.rss else tolerance)
    if fit.rss:
        leverage = fit.influence()["leverage"]
        assert_allclose(results.get_influence().hat_matrix_diag, leverage, atol=tolerance * 10)


def test_streamed_data_has_all_that_needs_no_rows(weighted):
    frame = dd.from_pandas(DATA, npartitions=3)
    fit = ols("y ~ x + z + g", frame, weights="w")
    assert_allclose(fit.coefficients(), weighted.coefficients())
    assert_allclose(fit.predict(NEW, weights=1), weighted.predict(NEW, weights=1))
    same_as_r(fit.anova(ols("y ~ x", frame, weights="w")).iloc[1]["f"], 12.17564175)
    assert "Residual standard error: 1.233 on 7" in repr(fit)
    with pytest.raises(br.BayesregError, match="streams"):
        fit.influence()


def test_the_summary_does_not_wait_for_statsmodels():
    code = (
        "import bayesreg, sys; print(bayesreg.rls([1, 2, 4], [1, 3, 4]).ols(), list(sys.modules))"
    )
    printed = subprocess.check_output([sys.executable, "-X", "utf8", "-c", code], encoding="utf-8")
    assert "'bayesreg.analyses.classical'" in printed
    assert "'statsmodels'" not in printed


def test_designs_without_an_answer_are_refused():
    with pytest.raises(br.BayesregError, match="cannot separate x, z"):
        ols("y ~ x + z + w", DATA.assign(z=2 * DATA.x))
    for rows in (2, 3):
        with pytest.raises(br.BayesregError, match=f"got {rows} for 3"):
            ols("y ~ x + z", DATA[:rows])


def test_a_perfect_fit_has_estimates_and_no_tests():
    fit = ols("y ~ x", DATA.assign(y=1 + 2 * DATA.x))
    assert_allclose(fit.coefficients().loc["x"], [2, 0, np.nan, np.nan, 2, 2])
    assert (fit.sigma, fit.r2, fit.aic) == (0, 1, -np.inf)
    assert "perfect fit" in repr(fit)
    assert "perfect fit" in repr(fit.anova())
    for method in fit.influence, fit.tests:
        with pytest.raises(br.BayesregError, match="perfect fit"):
            method()
    assert "does not vary" in repr(ols("y ~ x", DATA.assign(y=0.1)))


def test_metrics_by_hand():
    values = metrics([2, 4, -5], [3, 2, -5])["value"]
    assert list(values.index) == ["mse", "rmse", "mae", "mape", "smape"]
    assert_allclose(values, [5 / 3, (5 / 3) ** 0.5, 1, 1 / 3, (2 / 5 + 4 / 6) / 3])
    assert_allclose(ols("y ~ x").metrics().loc["mse"], 57.86315716 / 12)


def test_a_zero_leaves_mape_undefined_and_says_so():
    table = metrics([0, 0, 2], [0, 1, 2])
    assert_allclose(table["value"][2:], [1 / 3, np.nan, 2 / 3])
    assert "some y is 0" in repr(table)


@pytest.mark.parametrize(
    ("predicted", "cause"),
    [([1], "lengths differ"), ([1, np.nan], "missing at row 1"), (["a", "b"], "number")],
)
def test_metrics_refuse_bad_input(predicted, cause):
    with pytest.raises(br.BayesregError, match=cause):
        metrics([1, 2], predicted)


@pytest.mark.parametrize("formula", ["y ~ x", "y ~ 0 + x", "y ~ x + z + g", "y ~ 1"])
@pytest.mark.parametrize("weights", [None, "w"])
def test_each_step_of_the_working_adds_up(formula, weights):
    steps = ols(formula, weights=weights).working().steps
    sums = [s.split(" = ") for s in steps if isinstance(s, str) and "P(" not in s and ", " not in s]
    sums = [each for each in sums if len(each) == 4]
    assert len(sums) >= 5
    spelling = str.maketrans({"×": "*", "−": "-", "²": "**2", "√": "sqrt"})
    for name, _, numbers, value in sums:
        by_hand = eval(numbers.translate(spelling), {"sqrt": np.sqrt})
        assert by_hand == pytest.approx(float(value), rel=1e-4), name


def test_a_line_from_either_fit(six_rows):
    model = br.Model("y ~ x", six_rows, prior=br.Prior(slopes=br.Normal(3, sd=1e-6)))
    assert_allclose(model.ols().line()([0, 1]), [9.173333, 10.133333], rtol=1e-7)
    assert br.Line.of(model.fit()).slope == pytest.approx(3)
    assert ols("y ~ 1", six_rows).line().general == pytest.approx((0, -1, six_rows.y.mean()))
    assert ols("y ~ 0 + x", six_rows).line().general == pytest.approx((3.076923, -1, 0))


@pytest.mark.parametrize(
    ("attempt", "cause"),
    [
        (lambda: br.Line.through((1, 2), (1, 3)), "x = 1"),
        (lambda: br.Line.through(1, (1, 3)), "pair"),
        (lambda: br.Line(0, 2).intercepts, "origin"),
        (lambda: br.Line(2, 0).intercepts, "horizontal"),
        (lambda: ols("y ~ x + z").line(), "has: x, z"),
        (lambda: br.Line.of(br.Model("y ~ x", DATA)), "got Model"),
    ],
)
def test_lines_that_do_not_exist(attempt, cause):
    with pytest.raises(br.BayesregError, match=cause):
        attempt()
