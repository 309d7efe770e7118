"""Formulas against R's model.matrix, whose answers r_formulas.R recorded."""

from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.linalg import orth

import bayesreg as br
from bayesreg.data import inputs

FOLDER = Path(__file__).parent / "fixtures" / "r_formulas"
DATA = pd.read_csv(FOLDER / "data.csv")
U, V = (DATA.pop(name).to_numpy() for name in "uv")
SPACES = pd.read_csv(FOLDER / "spaces.csv", index_col="formula")
CURVES = pd.read_csv(FOLDER / "curves.csv")


def rows_of(formula):
    return inputs.from_formula(formula, DATA, None, {}).rows()


def assert_as_in_r(formula, in_r=None):
    rows, expected = rows_of(formula), SPACES.loc[in_r or formula]
    Q = orth(rows.X / np.linalg.norm(rows.X, axis=0), rcond=1e-11)
    residuals = rows.target - Q @ (Q.T @ rows.target)
    found = [Q.shape[1], (U @ Q) @ (U @ Q), (U @ Q) @ (V @ Q), residuals @ residuals]
    assert found == approx(expected[["rank", "uPu", "uPv", "rss"]].tolist(), rel=1e-7)


@pytest.mark.parametrize("formula", SPACES.index[SPACES.sound])
def test_a_sound_formula_gives_the_model_that_r_gives(formula):
    assert_as_in_r(formula)


@pytest.mark.parametrize("formula", SPACES.index[~SPACES.sound])
def test_a_doubtful_formula_gives_that_model_or_an_error(formula):
    with suppress(br.BayesregError):
        assert_as_in_r(formula)


@pytest.mark.parametrize(
    "formula", SPACES.index[SPACES.sound & SPACES.index.str.contains(r"~ (?:poly|bs|ns)[^*:]*$")]
)
def test_a_basis_has_the_very_columns_of_r(formula):
    assert (U @ rows_of(formula).X).sum() == approx(SPACES.uX[formula], rel=1e-8)


@pytest.mark.parametrize(
    ("formula", "in_r"),
    [
        ("y ~ x:z + x:g", "y ~ x:z + x + x:g"),  # R's own columns change with the reference level
        ("y ~ 0 + t", "y ~ 0 + I(1 * t)"),  # R takes true and false for a category
        ("y ~ x:I(z > 3)", "y ~ I(x * (z > 3))"),
    ],
)
def test_the_two_departures_from_r(formula, in_r):
    assert_as_in_r(formula, in_r)


@pytest.mark.parametrize("formula", CURVES.formula.unique())
def test_a_saved_curve_goes_on_as_in_r(formula, tmp_path):
    expected = CURVES[CURVES.formula == formula]
    fit = br.Model(formula, DATA, prior=br.Prior.reference()).fit(draws=5)
    fit.save(tmp_path / "fit.nc")
    found = br.load(tmp_path / "fit.nc").predict(expected[["x"]])["mean"]
    assert found.tolist() == approx(expected.line.tolist(), rel=1e-8)


@pytest.mark.parametrize(
    "formula", SPACES.index[SPACES.sound & SPACES.index.str.contains(r"~ I\(")]
)
def test_a_name_reads_back_as_the_same_column(formula):
    rows = rows_of(formula)
    again = rows_of(f"y ~ {rows.coding.names[1]}")
    assert again.coding.names[1] == rows.coding.names[1]
    np.testing.assert_array_equal(again.X[:, 1], rows.X[:, 1])
