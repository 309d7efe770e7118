"""A saved formula keeps the meaning that it had, and its text is rewritten to say so."""

import json

import numpy as np
import pytest
from format_1 import FOLDER as PLAIN
from format_1_formulas import FOLDER, answers, data

import bayesreg as br

SAVED = json.loads((FOLDER / "answers.json").read_text())


@pytest.mark.parametrize("name", SAVED)
def test_a_fit_answers_as_it_did_even_when_saved_again(name, tmp_path):
    fit = br.load(FOLDER / f"{name}.nc")
    fit.save(tmp_path / "again.nc")
    for found in (answers(fit), answers(br.load(tmp_path / "again.nc"))):
        for question, expected in SAVED[name].items():
            np.testing.assert_allclose(found[question], expected, rtol=1e-8, err_msg=question)


def test_the_text_says_what_was_fitted():
    assert br.load(FOLDER / "model.nc").model.formula == (
        "y / (1 + ((t & k) == 1)) ~ x + g + center((t | k - 1) > 0) + bs(w, 3, degree=2) + {x ** 2}"
        " + I(log(x - 2) > 0) + C(code) + g:z + offset((t & k) == 0)"
    )
    assert br.load(FOLDER / "average.nc").model.formula == "y ~ x + t + k + I((t & k - 1) == 1)"


def test_a_text_that_means_the_same_is_left_alone():
    assert br.load(PLAIN / "boolean_column.nc").model.formula == "y ~ x * t"


def test_priors_follow_their_coefficients_to_the_new_names():
    model = br.load(FOLDER / "model.nc").model
    renamed = {"center((t | k - 1) > 0)", "C(code)[T.2000000000000000]"}
    assert set(model.problem.stated.slopes) == renamed
    assert set(model.coefficients) - model.prior.defaults == renamed


def test_a_dot_that_left_out_a_column_named_pi_loads(tmp_path):
    br.Model("y ~ . - pi", data()[["y", "x", "pi"]]).fit(draws=5).save(tmp_path / "fit.nc")
    assert br.load(tmp_path / "fit.nc").model.coefficients == ("Intercept", "x")
