"""Real files, against coefficients that were computed from them by other means."""

import json

import numpy as np
import pytest

from bayesreg.errors import BayesregError
from bayesreg.files import read_table

STATE_NAMES = ["estado", "pop", "percap", "analf", "expvida", "crime", "estud", "ndias", "area"]
PLAIN = [
    "Consumo.csv",
    "Taxa_Desemprego_PME.csv",
    "MotherDaughterHeights.txt",
    "cows.dat",
    "Exemplo_Tab-6_2.xlsx",
]


def assert_gives_expected(reference, name, **options):
    expected = json.loads((reference / "files/expected.json").read_text("utf-8"))[name]
    response = expected["formula"].split("~")[0].strip(" `")
    predictors = list(expected["coef"])[1:]
    frame = read_table(reference / "files" / name, columns=[response, *predictors], **options)
    design = np.column_stack([np.ones(len(frame)), frame[predictors]])
    assert len(frame) == expected["n"]
    np.testing.assert_allclose(
        np.linalg.lstsq(design, frame[response])[0], list(expected["coef"].values()), rtol=1e-9
    )


@pytest.mark.parametrize("name", PLAIN)
def test_file_gives_its_coefficients(reference, name):
    assert_gives_expected(reference, name)


@pytest.mark.parametrize(
    ("name", "message", "options"),
    [
        ("Consumo_cerveja.csv", r"line 2 has 25\.461.*--decimal ,", {"decimal": ","}),
        ("reg3.txt", r"no header.*line 2.*--names", {"names": STATE_NAMES}),
    ],
)
def test_ambiguous_file_names_the_option_that_settles_it(reference, name, message, options):
    with pytest.raises(BayesregError, match=message):
        assert_gives_expected(reference, name)
    assert_gives_expected(reference, name, **options)


@pytest.mark.parametrize(
    ("name", "names"),
    [
        ("Consumo.csv", ["year", "consumo", "renda", "riqueza", "juros"]),
        ("MotherDaughterHeights.txt", ["daughter_height", "mother_height"]),
        ("Exemplo_Tab-6_2.xlsx", ["Year", "IIPBBL", "IIPBM", "PIBB", "PIBM"]),
    ],
)
def test_notes_and_row_names_are_not_columns(reference, name, names):
    assert list(read_table(reference / "files" / name)) == names
