from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from pytest import approx

import bayesreg as br


def means(model):
    return model.with_prior(br.Prior.reference()).fit().summary()["mean"][:-2].tolist()


@pytest.mark.parametrize(
    "convert",
    [
        lambda frame: frame.to_dict("list"),
        lambda frame: frame.convert_dtypes(),
        lambda frame: frame.convert_dtypes(dtype_backend="pyarrow"),
        lambda frame: frame.astype(object),
        lambda frame: frame.assign(y=[Decimal(str(value)) for value in frame.y]),
        lambda frame: frame.astype({"g": "category"}),
        pl.from_pandas,
        pa.Table.from_pandas,
    ],
)
def test_any_table_gives_the_same_fit(six_rows, convert):
    data = six_rows.assign(g=["a", "b", "a", None, "b", "a"])
    with pytest.warns(br.BayesregWarning, match="1 row was dropped"):
        model = br.Model("y ~ x + g", convert(data))
    kept = data.dropna()
    assert means(model) == approx(
        np.linalg.lstsq(np.c_[np.ones(5), kept.x, kept.g == "b"], kept.y)[0]
    )


@pytest.mark.parametrize("formula", ["y ~ x", "y ~ center(x)"])
@pytest.mark.parametrize("index", [list("abcdef"), ["c"] * 6])
def test_exactly_the_incomplete_row_is_dropped(six_rows, formula, index):
    data = six_rows.assign(y=six_rows.y.mask(six_rows.x == 3), unused=np.nan).set_axis(index)
    with pytest.warns(
        br.BayesregWarning, match=r"1 row was dropped for missing values \(c\), leaving 5"
    ):
        model = br.Model(formula, data)
    assert means(model) == approx(means(br.Model(formula, six_rows.drop(2))))
    assert "1 row was dropped" in repr(model)
    assert "1 row was dropped" in repr(model.fit())


@pytest.mark.parametrize(
    ("column", "message"),
    [
        ([1, 2, np.inf, 4, 5, 6], "Column 'x' is infinite at row 2"),
        (["3,5", "4,1", "5", "6,2", "7", "8,0"], "numbers stored as text: row 0 has '3,5'"),
        (["3,5", "4,1", "n/a", "n/a", "-", "3,5"], "numbers stored as text"),
        ([1, 2, "3O", 4, 5, 6], "numbers stored as text: row 2 has '3O'"),
        (pd.date_range("2024-01-01", periods=6), "dates or times"),
        ([f"0{day}/01/2024" for day in range(1, 7)], "dates or times"),
        (list("abcdef"), "identifies rows"),
        (["a"] * 6, "only one level"),
        ([np.nan] * 6, "No rows are left"),
        (np.arange(6) * 1e200, "values of x lie outside"),
        (np.arange(6) * 1j, "real numbers"),
    ],
)
def test_columns_that_are_refused(six_rows, column, message):
    with pytest.raises(br.BayesregError, match=message):
        br.Model("y ~ x", six_rows.assign(x=column))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda d: br.Model("y ~ x", d[:0]), "no rows"),
        (lambda d: br.rls("x", "y"), "values themselves"),
        (lambda d: br.rls([[1, 2], [3]], [1, 2]), "differ in length"),
        (lambda d: br.Model(d, "y ~ x"), "formula comes first"),
        (lambda d: br.Model("y ~ x", d).sensitivity(br.Prior.vague()), "Give a list"),
        (lambda d: br.Model("y ~ x", d).fit().check({"a": 3}), "must be a function"),
        (lambda d: br.Model("y ~ x", d).fit().density("x", "abc"), "finite numbers"),
        (lambda d: br.Model("y ~ x", d).fit().probability("x", np.ones(2)), "finite number"),
        (lambda d: br.Prior(sigma=1e200), "must lie between"),
        (lambda d: br.rls([], []), "no rows"),
        (lambda d: br.rls(d.x, d.y[:5]), "'y' has 5 rows and 'x' has 6"),
        (lambda d: br.rls(np.ones((5, 2)), d.y), "'x1' has 5 rows and 'y' has 6"),
        (lambda d: br.rls(d.x, d.y[::-1]), "different indexes"),
        (lambda d: br.Model("y ~ x", d, weights=d.x[::-1]), "different indexes"),
        (lambda d: br.Model("y ~ x", d, weights=d.x - 1), "weight is not positive at row 0"),
        (lambda d: br.Model("y ~ x", d, weights="w"), "No column named 'w'"),
        (lambda d: br.rls(d.x, np.ones((6, 2))), "one column"),
        (lambda d: br.Model("y ~ x", d.to_numpy()), "must be a pandas"),
        (lambda d: br.Model("y ~ x", d[["x", "x", "y"]]), "more than one column named 'x'"),
        (lambda d: br.Model("y ~ x", d).fit("hmc"), "method must be one of"),
        (lambda d: br.Model("y ~ x", d).fit(draws=2.5), "whole number"),
        (lambda d: br.Model("y ~ x", d).fit(draws=10**9), "Too many draws"),
        (lambda d: br.Model("y ~ x", d).fit().summary(95), "between 0 and 1"),
        (lambda d: br.Model("y ~ C(id)", {"id": range(5000), "y": range(5000)}), "Too many levels"),
    ],
)
def test_other_bad_input(six_rows, make, message):
    with pytest.raises(br.BayesregError, match=message):
        make(six_rows)


def test_arrays_of_any_shape(six_rows):
    x, y = six_rows.to_numpy().T
    for model in (
        br.rls(x, y[:, None]),
        br.rls(x[:, None], list(y)),
        br.rls(six_rows[["x"]], six_rows[["y"]]),
        br.rls(pl.Series("x", x), y),
    ):
        assert model.coefficients == ("Intercept", "x")
        assert means(model) == approx([9.173333, 0.96])
    assert br.rpo(np.c_[x, x**2], y).coefficients == ("x1", "x2")


def test_an_unused_level_gets_no_column_and_declared_order_is_kept(six_rows):
    g = pd.Categorical(["low", "high"] * 3, categories=["none", "low", "high"])
    assert br.Model("y ~ g", six_rows.assign(g=g)).coefficients == ("Intercept", "g[T.high]")


def test_changing_the_data_afterwards_changes_nothing(six_rows):
    x, y = six_rows.x.to_numpy(copy=True), six_rows.y.to_numpy(copy=True)
    expected, model = br.rls(x, y).fit().loo().elpd, br.rls(x, y)
    x[0] = y[1] = 99
    assert model.fit().loo().elpd == expected


def test_many_blocks_reduce_to_the_same_answer():
    rng = np.random.default_rng(0)
    X, w = rng.normal(100, 1, (50_000, 12)), rng.uniform(0.1, 9, 50_000)
    y = X.sum(axis=1) + rng.normal(size=50_000)
    expected = np.linalg.lstsq(np.c_[np.ones(len(y)), X] * np.sqrt(w)[:, None], y * np.sqrt(w))[0]
    assert means(br.rls(X, y, weights=w)) == approx(expected, rel=1e-8)


def test_rows_of_a_file_go_by_the_line_that_a_spreadsheet_shows(tmp_path):
    path = tmp_path / "data.csv"
    path.write_text("Results\n\nx,y\n1,2\n2,\n3,5\n4,4\n5,9\n")
    with pytest.warns(br.BayesregWarning, match=r"missing values \(5\)"):
        assert br.Model("y ~ x", path).fit().predict().index.tolist() == [4, 6, 7, 8]


def test_levels_that_differ_only_in_case_are_pointed_out(six_rows):
    with pytest.warns(br.BayesregWarning, match="both 'Maio' and 'maio'"):
        br.Model("y ~ g", six_rows.assign(g=["Maio", "maio", "junho"] * 2))


def test_long_codes_stay_distinct(six_rows):
    model = br.Model("y ~ C(id)", six_rows.assign(id=[2**53, 2**53 + 1] * 3))
    assert model.coefficients[1] == f"C(id)[T.{2**53 + 1}]"


def test_a_model_mistaken_for_its_fit_says_so(six_rows):
    with pytest.raises(AttributeError, match=r"Call \.fit\(\) first"):
        br.Model("y ~ x", six_rows).summary()


@pytest.fixture
def single():
    """In float32, s is a + b and kelvin is a + 273.15, but for rounding."""
    a, b, y, other = np.random.default_rng(0).uniform(1, 9, (4, 40)).astype(np.float32)
    columns = {"a": a, "b": b, "s": a + b, "kelvin": a + np.float32(273.15), "ab": a * b}
    return pd.DataFrame({**columns, "y": y, "other": other, "g": ["u", "v"] * 20})


@pytest.mark.parametrize(
    ("right", "names"),
    [
        ("a + b + s + other", "a, b, s"),
        ("0 + a + b + s", "a, b, s"),
        ("scale(a) + scale(kelvin) + b", r"scale\(a\), scale\(kelvin\)"),
        ("log(a) + log(b) + log(ab)", r"log\(a\), log\(b\), log\(ab\)"),
        ("g:(a + b + s)", r"g\[u\]:a, g\[v\]:a, g\[u\]:b"),
    ],
)
def test_columns_are_collinear_at_their_own_precision(single, right, names):
    with pytest.warns(br.BayesregWarning, match=f"Only the prior separates {names}.*collinear"):
        br.Model(f"y ~ {right}", single).fit()


def test_single_precision_gives_the_fit_of_exactly_collinear_columns(single):
    exact = single.assign(s=single.a.astype(float) + single.b.astype(float))
    with pytest.warns(br.BayesregWarning, match="collinear"):
        fits = [br.Model("y ~ a + b + s", d[:30]).fit().update(d[30:]) for d in (single, exact)]
    pd.testing.assert_frame_equal(*(each.summary() for each in fits), rtol=1e-4)


@pytest.mark.parametrize("right", ["a + b + near", "year + I(year^2) + I(year^3)", "a + b + whole"])
def test_sound_single_precision_columns_are_left_alone(single, right):
    near, year = single.s + 1e-5 * single.other, 2000.1 + 3 * single.other
    data = single.assign(near=near, year=year, whole=9e6 + single.other.round())
    assert br.Model(f"y ~ {right}", data).problem.design.system.full_rank


def test_large_codes_that_happen_to_fit_in_float32_are_exact(six_rows):
    model = br.Model("y ~ x", six_rows.assign(x=20_200_100 + 2 * six_rows.x))
    assert model.problem.design.system.coefficients[1] == approx(0.48)


@pytest.mark.parametrize(("x", "y"), [(1e80, 1e-85), (1e-80, 1e85)])
def test_a_slope_too_extreme_to_square_is_refused(six_rows, x, y):
    with pytest.raises(br.BayesregError, match="y and x differ in size"):
        br.Model("y ~ x", six_rows * [x, y])


@pytest.mark.parametrize(("x", "y"), [(1e64, 1e-65), (1e-64, 1e65)])
def test_a_slope_just_within_the_limit_is_right(six_rows, x, y):
    found, plain = (
        br.Model("y ~ x", d).fit().summary().iloc[1] for d in (six_rows * [x, y], six_rows)
    )
    assert (found[["mean", "sd"]] * x / y).tolist() == approx(plain[["mean", "sd"]].tolist())


def test_an_empty_cell_is_named():
    data = pd.DataFrame({"g": list("aabbcc") * 2, "h": list("uvuvuu") * 2, "y": np.arange(12) % 5})
    sentence = br.Model("y ~ g * h", data).problem.design.empty_cells
    assert sentence.startswith("No row has g = c and h = v, so the data cannot give all of g:h.")
    assert not br.Model("y ~ g + h", data).problem.design.empty_cells
