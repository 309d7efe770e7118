"""How numbers are spelled: decimal marks, percentages and codes for a missing value."""

import pytest

from bayesreg.files.numerals import is_number


@pytest.mark.parametrize(
    "text",
    ["7", " -1.5e3 ", "1.234,5", "1\xa0234", ",5", "−R$ 3,00", "$-3", "3,1 %", "(12)", "5 €"],
)
def test_number(text):
    assert is_number(text)


@pytest.mark.parametrize("text", ["", "-", "A1", "1.2.3", "10-20", "01/2020", "5 kg", "%"])
def test_no_number(text):
    assert not is_number(text)
