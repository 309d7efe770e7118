import formulaic
import numpy as np
import pandas as pd
import pytest
from pytest import approx

import bayesreg as br


@pytest.fixture
def data():
    rng = np.random.default_rng(0)
    numbers = {name: rng.uniform(1, 3, 72) for name in "xzy"}
    return pd.DataFrame(
        {**numbers, "g": list("abc") * 24, "h": list("uuuvvv") * 12, "k": [1, 2, 3, 4] * 18}
    )


def design_matrix(model):
    return pd.DataFrame(model.problem.design.rows().X, columns=model.coefficients)


@pytest.mark.parametrize(
    "right",
    [
        *("x", "0 + x", "x - 1", "1", "x * z", "g", "0 + g", "g * h", "g:h", "0 + g:h", "g:x"),
        *("x + g:x", "g / x", "g * h * x", "h + g:h", "(x + z + g)**2", "C(k) + x", "x + z - z"),
        *("log(x) + np.exp(z) + I(x ** 2 / z)", "center(x):scale(z)", "poly(x, 3)", "bs(x, df=5)"),
        *("C(g, contr.treatment('b'))", "C(g, contr.sum)", "C(g, levels=['c', 'b', 'a'])"),
    ],
)
def test_columns_and_names_match_formulaic(data, right):
    expected = formulaic.model_matrix(right, data)
    found = design_matrix(br.Model(f"y ~ {right}", data))
    assert sorted(found.columns) == sorted(expected.columns)
    np.testing.assert_allclose(found[expected.columns], expected, atol=1e-12)


def test_a_dot_stands_for_the_other_columns_but_not_the_weights(data):
    assert br.Model("log(y) ~ . - h - k", data, weights="k").coefficients == (
        "Intercept",
        "x",
        "z",
        "g[T.b]",
        "g[T.c]",
    )


def test_models_with_no_intercept_or_no_slope(six_rows):
    def means(formula):
        data = six_rows.assign(g=list("aabbcc"))
        return (
            br.Model(formula, data, prior=br.Prior.reference())
            .fit()
            .summary()["mean"][:-2]
            .tolist()
        )

    assert means("y ~ 0 + x") == approx([3.076923])
    assert means("y ~ 0 + g") == approx([10.55, 12.55, 14.5])
    assert means("y ~ 1") == approx([six_rows.y.mean()])
    assert means("y ~ x + offset(2 * x)") == approx([9.173333, 0.96 - 2])


@pytest.mark.parametrize(
    "name",
    [
        "dose (mg)",
        "mg/kg",
        "duração",
        "2x",
        "class",
        "C",
        "sigma",
        "chain",
        "y",
        "µg",
        "a~b",
        "_0_",
        "x^2",
        "log",
        "it's",
    ],
)
def test_awkward_names_work_and_are_kept(six_rows, name):
    data = pd.DataFrame({name: six_rows.x, "out": six_rows.y})
    spellings = [f"`{name}`", *[name] * name.isalnum()]
    for model in [
        *(br.Model(f"out ~ {each}", data) for each in spellings),
        br.rls(data[name], six_rows.y.values),
    ]:
        fit = model.fit()
        assert fit.summary().loc[f"beta[{name}]", "mean"] == approx(0.96, abs=1e-3)
        assert fit.idata.posterior.coef.values.tolist() == ["Intercept", name]
    assert design_matrix(br.Model(f"out ~ log(`{name}`)", data)).iloc[:, 1].tolist() == approx(
        np.log(six_rows.x).tolist()
    )


def test_only_a_real_clash_of_names_is_an_error(six_rows):
    data = six_rows.rename(columns={"x": "Intercept"})
    assert br.Model("y ~ 0 + Intercept", data).coefficients == ("Intercept",)
    with pytest.raises(br.BayesregError, match="Two coefficients would be named 'Intercept'"):
        br.Model("y ~ Intercept", data)


def test_powers_are_powers_even_of_integers():
    data = pd.DataFrame(
        {"x": [1, 2, 3, 5], "t": 1_700_000_000 + 10**7 * np.arange(4), "y": [1, 3, 2, 5]}
    )
    found = design_matrix(br.Model("y ~ 0 + I(2 * x^2 + 1) + I(t**3)", data))
    assert found.iloc[:, 0].tolist() == [3, 9, 19, 51]
    assert found.iloc[:, 1].tolist() == approx([int(t) ** 3 for t in data.t])


def test_comparisons_make_indicators(data):
    found = design_matrix(br.Model("y ~ 0 + I(x > 2) + I((g == 'a') & (z < 2))", data))
    np.testing.assert_array_equal(found.T, [data.x > 2, (data.g == "a") & (data.z < 2)])


def test_one_side_can_settle_a_test_whose_other_side_is_undefined(data):
    formula = "y ~ 0 + I(x > 2 & log(x - 2) > -1) + I(x < 2 | log(x - 2) < -1)"
    high = data.x > 2 + np.exp(-1)
    np.testing.assert_array_equal(design_matrix(br.Model(formula, data)).T, [high, ~high])


def test_python_spells_options_too(data):
    pairs = [("bs(x, knots=[1.5, 2])", "bs(x, knots=c(1.5, 2))"), ("I(k % 2)", "I(k %% 2)")]
    for pair in pairs:
        np.testing.assert_array_equal(*(design_matrix(br.Model(f"y ~ {e}", data)) for e in pair))


def test_a_column_named_pi_comes_before_the_constant(data):
    found = design_matrix(br.Model("y ~ 0 + I(pi * x)", data.assign(pi=data.z), weights="pi"))
    np.testing.assert_array_equal(found.iloc[:, 0], data.z * data.x)


def test_a_test_is_named_as_it_was_typed(data):
    for name in ("I(x > 2 & k == 1)", "I((x > 2) & (k == 1))", "I((x & k) == 1)"):
        assert br.Model(f"y ~ {name}", data).coefficients[1] == name


def test_a_spline_with_tied_quantiles_has_the_columns_of_formulaic(data):
    data = data.assign(x=data.x.clip(upper=2))
    found = br.Model("y ~ bs(x, df=5)", data).problem.design.rows().X
    np.testing.assert_allclose(found, formulaic.model_matrix("bs(x, df=5)", data), atol=1e-12)


def test_a_base_of_a_logarithm_is_undone(six_rows):
    any_base, natural = (
        br.Model(f"{left} ~ x", six_rows).fit() for left in ("log(y, 3)", "log(y)")
    )
    found, expected = (each.predict(original_scale=True) for each in (any_base, natural))
    np.testing.assert_allclose(found, expected, rtol=1e-7)
    assert any_base.log_evidence() == approx(natural.log_evidence())


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("y ~ x + x^2", r"I\(x\*\*2\)"),
        ("y ~ log(x)**2", r"I\(x\*\*2\)"),
        ("y ~ (x + 1)^2", r"I\(x\*\*2\)"),
        ("y ~ x * x", "crossed with itself"),
        ("y ~ x / z", "For a ratio"),
        ("y ~ x - z", "there is no z"),
        ("y ~ . - Z", "No column named 'Z'"),
        ("y ~ x * z - x:g", "there is no x:g"),
        ("y ~ ordered(k)", r"Write C\(x\)"),
        ("y ~ x²", r"I\(x\*\*2\)"),
        ("y ~ 2 * x", "no arithmetic"),
        ("y ~ x + 2", "Cannot read|constant"),
        ("y ~ I(x - x.mean())", r"cannot call x.mean\(\).*center\(x\)"),
        ("y ~ print(x)", "cannot call print"),
        ("y ~ I(x[0])", "not allowed"),
        ("y ~ I([x for x in z])", "Cannot read"),
        ("y ~ sqrt(x, 2)", "takes: nothing"),
        ("y ~ log(x, 2, 3)", "takes: base"),
        ("y ~ g:(x - 1)", "A 1 or 0 sets the intercept"),
        ("y ~ g:(1 + x)", "A 1 or 0 sets the intercept"),
        ("y ~ I(1 < x < 2)", r"Write I\(1 < x & x < 3\)"),
        ("y ~ I(log(x - 2) > 0)", "undefined or infinite at row 1"),
        ("y ~ I(!(z > 9 | log(x - 2) > 0))", "undefined or infinite at row 1"),
        ("y ~ I(k = 1)", "write =="),
        ("y ~ I(k == '1')", "compares numbers with text"),
        ("y ~ bs(x, 5, 2)", "both df and knots"),
        ("y ~ bs(x, knots=[2, 9])", "strictly between"),
        ("y ~ ns(x, knots=quantile(x))", "Write the value out"),
        ("y ~ poly(x, 2, raw='no')", "TRUE or FALSE"),
        ("y ~ poly(I(x * 1e80), 3)", "too extreme"),
        ("y ~ I(" + "x + " * 360 + "x)", "Too many nested operations"),
        ("y ~ " + "-" * 5000 + "x", "nested too deeply"),
        ("y ~ " + ":".join(["(a + b + c + d + e + f + g + h + i + j + k + l)^12"] * 2), "steps"),
        ("y ~ X", "No column named 'X'. Did you mean 'x'"),
        ("y ~ x + y", "also a predictor"),
        ("g ~ x", "'g' must hold numbers"),
        ("y ~ log(g)", "arithmetic on text"),
        ("y ~ x + (1 | g)", "Group effects"),
        ("y ~ 0", "no coefficient"),
        ("y x", "Cannot read"),
        ("y ~ x z", "Cannot read"),
        ("y ~ x +", "Cannot read"),
        ("y ~ (x", "Cannot read"),
        (
            "y ~ log(x - 2)",
            r"log\(x - 2\) is undefined or infinite at row 1 and \d+ more. There, x = 1.5",
        ),
        ("y ~ C(g, reference='q')", "no level 'q'"),
        ("y ~ poly(x, 1000)", "Too many columns"),
        ("y ~ " + "I(" * 40 + "x" + ")" * 40, "Too many nested brackets"),
        ("y ~ x" + " + x" * 6000, "Too many characters"),
        (f"y ~ ({' + '.join('abcdefghijklmnopqrstuvwxz')})**20", "Too many terms"),
        ("y ~ " + " * ".join("abcdefghijklmnopqrstuvwxz"), "Too many terms"),
    ],
    ids=lambda value: value[:30],
)
def test_formulas_that_are_refused(data, formula, message):
    with pytest.raises(br.BayesregError, match=message):
        br.Model(formula, data)


def test_a_formula_runs_no_code(data, tmp_path):
    marker = tmp_path / "ran"
    for formula in (f"y ~ I(open('{marker}', 'w'))", f"y ~ C(g, Treatment(open('{marker}', 'w')))"):
        with pytest.raises(br.BayesregError):
            br.Model(formula, data)
    assert not marker.exists()
