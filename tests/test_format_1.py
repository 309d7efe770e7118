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
