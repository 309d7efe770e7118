"""What the first release saved keeps its own numbers, whatever the defaults are now."""

import json

import numpy as np
import pytest
from format_1 import FOLDER, answers

import bayesreg as br

SAVED = json.loads((FOLDER / "answers.json").read_text())


def assert_as_saved(fit, name):
    found = answers(fit)
    for question, expected in SAVED[name].items():
        np.testing.assert_allclose(found[question], expected, rtol=1e-8, err_msg=question)


@pytest.mark.parametrize("name", SAVED)
def test_a_fit_answers_as_it_did(name):
    assert_as_saved(br.load(FOLDER / f"{name}.nc"), name)


@pytest.mark.parametrize("name", SAVED)
def test_saving_it_again_changes_no_answer(name, tmp_path):
    br.load(FOLDER / f"{name}.nc").save(tmp_path / "again.nc")
    assert_as_saved(br.load(tmp_path / "again.nc"), name)


def test_an_old_default_says_when_its_bayes_factor_misleads():
    old = br.load(FOLDER / "streamed.nc")
    with pytest.warns(br.BayesregWarning, match="earlier default prior"):
        assert old.bayes_factor("g") < 1
    assert old.model.with_prior(None).fit().bayes_factor("g") > 3
    assert "earlier default prior" in repr(old.model.sensitivity(term="g", elpd=False))


def test_an_old_student_t_fit_keeps_its_floor_until_it_is_updated():
    old = br.load(FOLDER / "student_t.nc")
    assert "nu ~ 3 + Exponential" in repr(old)
    assert "nu ~ 3 + Exponential" in repr(old.model.fit(seed=1))
    assert "nu ~ 1 + Exponential" in repr(old.model.fit().update({"x": [3], "y": [9]}))
